/* The closed loop is not monotone, so the range is scanned first and every crossing bisected. */
#include "app/command/command.h"
#include "app/present/headline.h"
#include "app/result/estimate.h"
#include "app/result/key_unit.h"
#include "app/session/constraint.h"
#include "app/session/merit.h"
#include "app/sweep/view.h"
#include "core/names.h"
#include "core/runtime.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BISECTIONS = 60 };

typedef struct {
    double at;
    rdr_estimate result;
    bool met, is_undecided; /* Its interval then reaches across the target. */
    rdr_status status;
    rdr_error error;
} trial;

/* Closes in on a change between two trials. */
typedef struct {
    trial low, high;
    rdr_range sure; /* the nearest values on either side at which the outcome is decided */
} crossing;

typedef struct {
    const rdr_session *session;
    const rdr_command *command;
    const char *key, *target_text;
    rdr_key_info info;
    rdr_constraint target;
    bool log;
    rdr_arena arena;
    trial *scan;
    crossing *crossings;
    size_t scan_count, crossing_count;
} search;

static rdr_estimate merit_of(const search *self, const rdr_result *result) {
    const char *key = self->target.key;
    const rdr_estimate own = rdr_result_estimate(result, key);
    double closed = NAN, open = NAN;
    rdr_result_number(result, "stalls.count", &closed);
    rdr_result_number(result, "stalls.open_at_end", &open);
    const double merit = rdr_merit(self->command->name, key, own.value, closed == 0 && open > 0);
    return merit == own.value ? own : rdr_exactly(merit);
}

/* `budget` is a further setting, or NULL. */
static void try_once(const search *self, double at, const char *budget, bool keeps_assumptions,
                     trial *out) {
    char digits[40], setting[256];
    snprintf(digits, sizeof digits, "%.9g", self->info.type == RDR_KEY_INTEGER ? round(at) : at);
    snprintf(setting, sizeof setting, "%s=%s %s", self->key, digits,
             rdr_dimension_describe(self->info.dimension)->unit);
    *out = (trial){.result = rdr_exactly(NAN)};
    rdr_parse_number(digits, &out->at);
    rdr_result *result = NULL;
    out->status =
        rdr_command_vary(self->command, self->session, (const char *const[]){setting, budget},
                         budget ? 2 : 1, &result, &out->error);
    if (out->status != RDR_OK) return;
    out->result = merit_of(self, result);
    out->met = rdr_constraint_holds(&self->target, out->result.value);
    out->is_undecided = !rdr_constraint_is_decided(&self->target, out->result);
    if (keeps_assumptions)
        rdr_notes_append(rdr_result_assumptions(self->session->result),
                         rdr_result_assumptions(result));
    rdr_result_free(result);
}

/* Only the side of the target matters, so with random draws a short run is lengthened only if it
 * cannot tell. */
static void try_value(const search *self, double at, bool keeps_assumptions, trial *out) {
    const rdr_settings *settings = self->session->settings;
    const bool is_random =
        settings->workload.model ? settings->workload.jitter != 0 : settings->workload.jitter > 0;
    const bool chooses_length =
        is_random && !settings->simulation.iterations && !settings->simulation.max_iterations;
    try_once(self, at, chooses_length ? "simulation.max_iterations=24" : NULL, keeps_assumptions,
             out);
    if (chooses_length && out->is_undecided)
        try_once(self, at, "simulation.max_iterations=192", false, out);
}

static bool ends_the_search(const trial *each) {
    return each->status == RDR_ECANCELLED || each->status == RDR_ENOMEM;
}

static void bisect(const search *self, crossing *edge) {
    for (int step = 0; step < MOST_BISECTIONS; step++) {
        const double low = edge->low.at, high = edge->high.at;
        if (high - low <= self->session->settings->limit.tolerance * fmax(fabs(low), fabs(high)) ||
            (edge->low.is_undecided && edge->high.is_undecided))
            return;
        trial middle;
        try_value(self, self->log ? sqrt(low * high) : (low + high) / 2, false, &middle);
        if (ends_the_search(&middle)) edge->low = middle;
        if (ends_the_search(&middle) || middle.at <= low || middle.at >= high) return;
        if (!middle.is_undecided)
            *(middle.met == edge->low.met ? &edge->sure.low : &edge->sure.high) = middle.at;
        *(middle.met == edge->low.met ? &edge->low : &edge->high) = middle;
    }
}

static rdr_status read_end(const search *self, const char *text, const char *setting, double factor,
                           double *value, rdr_error *err) {
    if (text)
        return rdr_parse_quantity(text, self->info.dimension, (rdr_origin){0}, value, err) == RDR_OK
                   ? RDR_OK
                   : rdr_fail_key(err, setting, "%s", err->message);
    if (!self->info.has_number || !(self->info.number > 0) ||
        self->info.dimension == RDR_DIM_TEMPERATURE)
        return rdr_fail_key(
            err, setting,
            "is missing, and %s has no value to scan around; give limit.from and limit.to",
            self->key);
    *value = self->info.number * factor;
    return RDR_OK;
}

static rdr_status prepare(search *self, double *from, double *to, rdr_error *err) {
    const rdr_settings *settings = self->session->settings;
    const rdr_limit_params *params = &settings->limit;
    const bool has_workload = rdr_workload_given(&settings->workload);
    self->key = params->key;
    self->target_text = params->target ? params->target
                        : has_workload ? "iteration.slowdown <= 1.05"
                                       : "stalls.windows <= 0";
    RDR_TRY(rdr_constraint_parse(self->target_text, "limit.target", &self->target, err));
    const char *command = strcmp(settings->explore.command, "auto") != 0 ? settings->explore.command
                          : !strncmp(self->target.key, "endurance.", 10) ? "endurance"
                          : has_workload                                 ? "run"
                                                                         : "stalls";
    self->command = rdr_command_at((size_t)rdr_name_find(rdr_command_name, command));
    if (rdr_scenario_key(self->session->scenario, self->key, &self->info, err) != RDR_OK)
        return rdr_fail_key(err, "limit.key", "%s", err->message);
    if (self->info.type != RDR_KEY_QUANTITY && self->info.type != RDR_KEY_INTEGER)
        return rdr_fail_key(err, "limit.key", "%s is no number; sweep it instead", self->key);
    RDR_TRY(read_end(self, params->from, "limit.from", 1.0 / 16, from, err));
    RDR_TRY(read_end(self, params->to, "limit.to", 16, to, err));
    self->log = params->scale == RDR_SCAN_AUTO ? *from > 0 && *to >= 8 * *from
                                               : params->scale == RDR_SCAN_LOG;
    if (!(*to > *from)) return rdr_fail_key(err, "limit.to", "must be above limit.from");
    return self->log && !(*from > 0)
               ? rdr_fail_key(err, "limit.from", "a log scan must lie above 0")
               : RDR_OK;
}

static rdr_status fail_as(const trial *each, rdr_error *err) {
    *err = each->error;
    return each->status;
}

static rdr_status check_scan(const search *self, rdr_error *err) {
    const trial *failed = NULL;
    bool has_result = false, ran = false;
    for (size_t i = 0; i < self->scan_count; i++) {
        const trial *each = &self->scan[i];
        if (ends_the_search(each)) return fail_as(each, err);
        if (each->status != RDR_OK && !failed) failed = each;
        ran |= each->status == RDR_OK;
        has_result |= !isnan(each->result.value);
    }
    if (failed && !ran) return fail_as(failed, err);
    if (!has_result)
        return rdr_fail_key(err, "limit.target", "`ringdrift %s` gives no number \"%s\"",
                            self->command->name, self->target.key);
    if (failed)
        rdr_note(rdr_result_notes(self->session->result),
                 "a run that fails misses the target; the first: %s", failed->error.message);
    return RDR_OK;
}

static crossing crossing_before(const search *self, size_t index) {
    size_t below = index - 1, above = index;
    while (below > 0 && self->scan[below].is_undecided)
        below--;
    while (above + 1 < self->scan_count && self->scan[above].is_undecided)
        above++;
    return (crossing){
        self->scan[index - 1], self->scan[index], {self->scan[below].at, self->scan[above].at}};
}

static rdr_status find_crossings(search *self, rdr_error *err) {
    double from = 0, to = 0;
    RDR_TRY(prepare(self, &from, &to, err));
    const size_t count = self->scan_count = (size_t)self->session->settings->limit.points;
    self->scan = RDR_NEW(&self->arena, trial, count);
    self->crossings = RDR_NEW(&self->arena, crossing, count);
    if (!self->scan || !self->crossings) return rdr_out_of_memory(err);
#pragma omp parallel num_threads( \
    self->session->options.threads > 0 ? self->session->options.threads : 1)
    {
        const locale_t host = rdr_use_c_locale();
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < count; i++) {
            const double share = (double)i / (double)(count - 1);
            try_value(self, self->log ? from * pow(to / from, share) : from + (to - from) * share,
                      i == count / 2, &self->scan[i]);
        }
#pragma omp single
        for (size_t i = 1; i < count; i++)
            if (self->scan[i - 1].met != self->scan[i].met)
                self->crossings[self->crossing_count++] = crossing_before(self, i);
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < self->crossing_count; i++)
            bisect(self, &self->crossings[i]);
        uselocale(host);
    }
    for (size_t i = 0; i < self->crossing_count; i++)
        if (ends_the_search(&self->crossings[i].low)) return fail_as(&self->crossings[i].low, err);
    return check_scan(self, err);
}

static const trial *met_side(const crossing *edge) {
    return edge->low.met ? &edge->low : &edge->high;
}

/* The changes of outcome that noise cannot have made. */
static size_t count_real_crossings(const search *self) {
    const trial *before = NULL;
    size_t count = 0;
    for (const trial *each = self->scan; each < self->scan + self->scan_count; each++) {
        if (each->is_undecided) continue;
        count += before && before->met != each->met;
        before = each;
    }
    return count;
}

static rdr_estimate locate(const crossing *edge) {
    const bool is_sharp = edge->sure.low == edge->low.at && edge->sure.high == edge->high.at;
    const double at = met_side(edge)->at;
    return is_sharp ? rdr_exactly(at) : (rdr_estimate){at, edge->sure.low, edge->sure.high};
}

static void conclude(const search *self) {
    rdr_result *result = self->session->result;
    const rdr_dimension dimension = self->info.dimension;
    const trial *first = &self->scan[0], *last = &self->scan[self->scan_count - 1];
    const rdr_text from = rdr_format_quantity(first->at, dimension),
                   to = rdr_format_quantity(last->at, dimension);
    rdr_group *group = rdr_group_at(rdr_result_summary(result), "limit");
    rdr_put_text(group, "key", self->key);
    rdr_put_text(group, "target", self->target_text);
    rdr_put_flag(group, "met_at_from", first->met);
    rdr_put_flag(group, "met_at_to", last->met);
    rdr_put_integer(group, "crossing_count", (int64_t)self->crossing_count);
    if (self->crossing_count == 0) {
        rdr_put_number(group, "value", NAN);
        rdr_result_headline(result, "%s holds %s with %s from %s to %s.", self->target_text,
                            first->met ? "throughout" : "nowhere", self->key, from.text, to.text);
        return;
    }
    /* The safe answer is the edge of the stretch that reaches an end of the range. */
    const crossing *edge = &self->crossings[last->met ? self->crossing_count - 1 : 0];
    const rdr_estimate value = locate(edge);
    const double other = edge->low.met ? first->at : last->met ? last->at : met_side(edge + 1)->at;
    rdr_put_estimate(group, "value", value);
    rdr_result_headline(result, "%s holds with %s from %s %s to %s%s.", self->target_text,
                        self->key, rdr_format_estimate(value, dimension, "").text,
                        edge->low.met ? "down" : "up", rdr_format_quantity(other, dimension).text,
                        count_real_crossings(self) > (first->met || last->met ? 1U : 2U)
                            ? ", and in places beyond: the result is not monotone"
                            : "");
}

static void tabulate(const search *self) {
    rdr_result *result = self->session->result;
    rdr_sheet *sheet = rdr_result_add_sheet(result, "crossings"),
              *scan = rdr_result_add_sheet(result, "scan");
    if (self->crossing_count > 0) rdr_sheet_show(sheet, "Crossings");
    rdr_sheet_column_as(sheet, "met_at", "Met at", self->info.dimension);
    rdr_sheet_estimate_column(sheet, self->target.key, rdr_key_label(self->target.key),
                              rdr_key_dimension(self->target.key));
    rdr_sheet_column_as(sheet, "missed_at", "Missed at", self->info.dimension);
    rdr_sheet_estimate_column(sheet, "missed_with", "with", rdr_key_dimension(self->target.key));
    for (size_t i = 0; i < self->crossing_count; i++) {
        const crossing *edge = &self->crossings[i];
        const trial *met = met_side(edge), *missed = met == &edge->low ? &edge->high : &edge->low;
        rdr_group *entry = rdr_group_append(rdr_result_summary(result), "limit.crossings");
        rdr_put_number(entry, "met_at", met->at);
        rdr_put_number(entry, "missed_at", missed->at);
        rdr_put_estimate(entry, "result", met->result);
        rdr_sheet_number(sheet, met->at);
        rdr_sheet_estimate(sheet, met->result);
        rdr_sheet_number(sheet, missed->at);
        rdr_sheet_estimate(sheet, missed->result);
    }
    rdr_sheet_column(scan, self->key, NULL);
    rdr_sheet_estimate_column(scan, self->target.key, NULL, RDR_DIM_NONE);
    rdr_sheet_column(scan, "status", NULL);
    for (size_t i = 0; i < self->scan_count; i++) {
        rdr_sheet_number(scan, self->scan[i].at);
        rdr_sheet_estimate(scan, self->scan[i].result);
        rdr_sheet_text(scan, self->scan[i].status != RDR_OK ? self->scan[i].error.message
                             : self->scan[i].met            ? "met"
                                                            : "missed");
    }
}

static void plot(search *self) {
    const size_t count = self->scan_count;
    double *x = RDR_NEW(&self->arena, double, 2 * count), largest = fabs(self->target.bound);
    rdr_span *missed = RDR_NEW(&self->arena, rdr_span, count),
             *bars = RDR_NEW(&self->arena, rdr_span, count);
    size_t bar_count = 0;
    if (self->arena.failed) return;
    double *y = x + count;
    for (size_t i = 0; i < count; i++)
        if (isfinite(self->scan[i].result.value))
            largest = fmax(largest, fabs(self->scan[i].result.value));
    const rdr_shown across =
        rdr_show_key(&self->arena, self->key, self->info.dimension, self->scan[count - 1].at);
    const rdr_shown up =
        rdr_show_key(&self->arena, self->target.key, rdr_key_dimension(self->target.key), largest);
    for (size_t i = 0; i < count; i++) {
        x[i] = self->scan[i].at * across.per_si;
        const rdr_estimate result = rdr_estimate_scaled(self->scan[i].result, up.per_si);
        y[i] = result.value;
        if (rdr_estimate_has_width(result) && isfinite(result.high))
            bars[bar_count++] = (rdr_span){x[i], result.low, x[i], result.high};
    }
    size_t stretches = 0;
    for (size_t i = 0; i <= self->crossing_count; i++)
        if (!(i == 0 ? self->scan[0].met : self->crossings[i - 1].high.met))
            missed[stretches++] = (rdr_span){
                i == 0 ? -INFINITY : self->crossings[i - 1].low.at * across.per_si, -INFINITY,
                i == self->crossing_count ? INFINITY : self->crossings[i].high.at * across.per_si,
                INFINITY};
    const rdr_figure_def def = {
        .name = "limit", .title = rdr_arena_printf(&self->arena, "Where %s", self->target_text)};
    const rdr_panel_def axes = {
        .x = {.label = across.label, .log = self->log, .min = x[0], .max = x[count - 1]},
        .y = {.label = up.label}};
    rdr_panel *panel =
        rdr_figure_add_panel(rdr_result_add_figure(self->session->result, &def), &axes);
    rdr_panel_line(panel, NULL, RDR_LINE_POINTS, x, y, count);
    if (bar_count) rdr_panel_segments(panel, "95% interval", bars, NULL, bar_count);
    if (stretches) rdr_panel_boxes(panel, "target missed", RDR_SHADED, missed, stretches);
    rdr_panel_rule_y(panel, "target", self->target.bound * up.per_si);
    rdr_mark_published_rates(panel, self->key, across.per_si, (rdr_range){x[0], x[count - 1]},
                             true);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    search self = {.session = session};
    rdr_status status = find_crossings(&self, err);
    if (status == RDR_OK && session->settings->workload.model &&
        strncmp(self.key, "workload.", 9) != 0 && strcmp(self.command->name, "run") == 0)
        status = rdr_session_graph(session, err);
    if (status == RDR_OK) {
        conclude(&self);
        rdr_tell_depth(session->result, session->graph);
        tabulate(&self);
        if (session->options.plots) plot(&self);
        if (self.arena.failed) status = rdr_out_of_memory(err);
    }
    rdr_arena_clear(&self.arena);
    return status;
}

const rdr_command rdr_command_limit = {
    .name = "limit",
    .summary = "The value of one key at which a target is just met",
    RDR_OUTPUTS({.files = "crossings.csv|scan.csv", .figures = "limit"}),
    .run = run};
