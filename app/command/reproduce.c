#include "app/command/reproduce/reproduce.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    rdr_study_row *items;
    size_t count, capacity;
} row_list;

static bool is_wanted(const rdr_reproduce_params *params, const rdr_study_part *part) {
    for (size_t i = 0; i < params->part_count; i++)
        if (strcmp(params->parts[i], part->name) == 0) return true;
    return params->part_count == 0;
}

static rdr_status add_rows(const rdr_study_part *part, row_list *rows, rdr_error *err) {
    for (const rdr_topic *topic = part->topics; topic->name; topic++)
        for (const rdr_subject *subject = topic->subjects; subject->label; subject++) {
            if (!RDR_RESERVE(rows->items, rows->capacity, rows->count + 1))
                return rdr_out_of_memory(err);
            rows->items[rows->count++] =
                (rdr_study_row){.part = part,
                                .topic = topic,
                                .subject = subject,
                                .published = rdr_published_find(topic->name, subject->label)};
        }
    return RDR_OK;
}

static void note_ignored(const rdr_session *session) {
    static const char *const sections[] = {"workload",   "thermal",   "photonics", "network",
                                           "simulation", "endurance", "sweep"};
    for (size_t i = 0; i < RDR_COUNT(sections); i++)
        if (rdr_scenario_changes(session->scenario, sections[i]))
            rdr_note(rdr_result_notes(session->result),
                     "the keys under %s have no effect: reproduce runs the study's presets",
                     sections[i]);
}

static rdr_status reproduce(const rdr_session *session, row_list *rows, rdr_error *err) {
    note_ignored(session);
    for (const rdr_study_part *part = rdr_study_parts; part->name; part++)
        if (is_wanted(&session->settings->reproduce, part)) RDR_TRY(add_rows(part, rows, err));
    RDR_TRY(rdr_reproduce_compute(session, rows->items, rows->count, err));
    rdr_reproduce_present(session, rows->items, rows->count);
    if (session->options.plots) rdr_reproduce_plot(session, rows->items, rows->count);
    return RDR_OK;
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    row_list rows = {0};
    const rdr_status status = reproduce(session, &rows, err);
    free(rows.items);
    return status;
}

const rdr_command rdr_command_reproduce = {
    .name = "reproduce",
    .summary = "The wafer study's figures beside ringdrift's, with reasons",
    .scenario_optional = true,
    RDR_OUTPUTS({.files = "reproduce.csv|legend.csv|table-*.csv|reasons-*.csv",
                 .figures = "published|delay"}),
    .run = run};
