#include "app/optimize/placement/candidates.h"

#include "core/runtime.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The work of a closed-loop iteration is about its flows plus ten for each task. Each design
 * gets this much, some five seconds of one core. Counting work rather than time gives
 * the same answer on every machine. */
static const double WORK_PER_TASK = 10, MOST_WORK = 1e7;
enum { MOST_ITERATIONS = 100 };

rdr_status rdr_placement_study_design(rdr_placement_study *study, rdr_error *err) {
    static const char *const names[RDR_CANDIDATE_COUNT] = {
        "given",         "contiguous",      "eplb", "moetuner", "thermal-experts",
        "thermal-seats", "thermal-replicas"};
    rdr_placement_problem *problem = &study->problem;
    rdr_design designs[RDR_CANDIDATE_COUNT];
    RDR_TRY(rdr_placement_problem_open(problem, err));
    RDR_TRY(rdr_design_given(problem, &designs[RDR_CANDIDATE_GIVEN], err));
    RDR_TRY(rdr_design_contiguous(problem, &designs[RDR_CANDIDATE_CONTIGUOUS], err));
    RDR_TRY(rdr_design_eplb(problem, &designs[RDR_CANDIDATE_EPLB], err));
    RDR_TRY(rdr_design_moetuner(problem, &designs[RDR_CANDIDATE_MOETUNER], &study->clustering,
                                &study->assignment, err));
    designs[RDR_CANDIDATE_THERMAL_EXPERTS] = designs[RDR_CANDIDATE_MOETUNER];
    RDR_TRY(rdr_design_thermal_experts(problem, &designs[RDR_CANDIDATE_THERMAL_EXPERTS], err));
    designs[RDR_CANDIDATE_THERMAL_RANKS] = designs[RDR_CANDIDATE_THERMAL_EXPERTS];
    RDR_TRY(rdr_design_thermal_ranks(problem, &designs[RDR_CANDIDATE_THERMAL_RANKS], err));
    RDR_TRY(rdr_design_thermal_experts(problem, &designs[RDR_CANDIDATE_THERMAL_RANKS], err));
    designs[RDR_CANDIDATE_THERMAL_REPLICAS] = designs[RDR_CANDIDATE_EPLB];
    RDR_TRY(rdr_design_thermal_ranks(problem, &designs[RDR_CANDIDATE_THERMAL_REPLICAS], err));
    for (size_t i = 0; i < RDR_CANDIDATE_COUNT; i++) {
        study->entries[i] = (rdr_candidate){.name = names[i], .design = designs[i]};
        RDR_TRY(rdr_design_thermal_score(problem, designs[i], &study->entries[i].score_s, err));
    }
    return RDR_OK;
}

/* These two return malloc'ed text, or NULL. */
static char *layout_table(const rdr_expert_survey *survey, rdr_design design) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return NULL;
    fputs("layer,rank,expert\n", stream);
    for (int32_t i = 0; i < survey->layer_count; i++)
        for (int32_t slot = 0; slot < design.layouts[i].count; slot++)
            fprintf(stream, "%d,%d,%d\n", survey->layers[i].layer,
                    design.layouts[i].slots[slot].rank, design.layouts[i].slots[slot].expert);
    const bool failed = ferror(stream);
    if (fclose(stream) == 0 && !failed) return text;
    free(text);
    return NULL;
}

static char *position_setting(const rdr_expert_survey *survey, rdr_design design) {
    char *text = malloc(32 + 8 * (size_t)survey->gpus), *end = text;
    if (!text) return NULL;
    end += sprintf(end, "workload.placement.gpus=[");
    for (int32_t i = 0; i < survey->gpus; i++)
        end += sprintf(end, "%d%c", design.gpu_of[i], i + 1 < survey->gpus ? ',' : ']');
    return text;
}

static rdr_status simulate(const rdr_placement_study *study, const rdr_session *session,
                           rdr_candidate *entry, rdr_error *err) {
    const rdr_expert_survey *survey = &study->problem.survey;
    char bound[64], name[64];
    snprintf(bound, sizeof bound, "simulation.max_iterations=%d", study->most_iterations);
    snprintf(name, sizeof name, "placement-%s.csv", entry->name);
    char *table = layout_table(survey, entry->design),
         *positions = position_setting(survey, entry->design);
    const char *sets[2];
    const rdr_proposal_file file = {"workload.placement.table", name, table};
    rdr_proposal proposal = {.sets = sets, .files = &file, .file_count = entry != study->entries};
    if (!session->settings->simulation.iterations) sets[proposal.set_count++] = bound;
    if (memcmp(entry->design.gpu_of, survey->gpu_of, (size_t)survey->gpus * sizeof(int32_t)) != 0)
        sets[proposal.set_count++] = positions;
    const rdr_status status = table && positions
                                  ? rdr_trial_run(session, &proposal, &entry->trial, err)
                                  : rdr_out_of_memory(err);
    free(table);
    free(positions);
    return status;
}

typedef struct {
    const rdr_session *session;
    rdr_candidate *entries[RDR_CANDIDATE_COUNT];
    rdr_status statuses[RDR_CANDIDATE_COUNT];
    rdr_error errors[RDR_CANDIDATE_COUNT];
    int32_t count;
    atomic_int finished;
} queue;

static bool report_progress(void *context, const char *stage, double done, double total) {
    (void)stage, (void)done, (void)total;
    queue *work = context;
    rdr_error ignored;
    return rdr_progress_update(work->session->options.progress, "simulating designs",
                               work->finished, work->count, &ignored) == RDR_OK;
}

static void simulate_all(const rdr_placement_study *study, queue *work) {
    rdr_session session = *work->session;
    session.options.threads = 1;
    session.options.progress = (rdr_progress){report_progress, work};
#pragma omp parallel for schedule(dynamic) \
    num_threads(work->session->options.threads > 0 ? work->session->options.threads : 1)
    for (int32_t i = 0; i < work->count; i++) {
        const locale_t host = rdr_use_c_locale();
        work->statuses[i] = simulate(study, &session, work->entries[i], &work->errors[i]);
        work->finished++;
        uselocale(host);
    }
}

/* Thermal-aware candidates are checked in the order of their scores. */
static bool is_shortlisted(const rdr_placement_study *study, int32_t kind) {
    int32_t ahead = 0;
    for (int32_t other = RDR_CANDIDATE_THERMAL_EXPERTS; other < RDR_CANDIDATE_COUNT; other++) {
        const double lead_s = study->entries[kind].score_s - study->entries[other].score_s;
        ahead += lead_s > 0 || (lead_s == 0 && other < kind);
    }
    return kind < RDR_CANDIDATE_THERMAL_EXPERTS || ahead < study->candidates;
}

static void enlist(rdr_placement_study *study, rdr_candidate *entry, queue *work) {
    for (int32_t i = 0; i < work->count && !entry->checked; i++)
        if (rdr_designs_equal(&study->problem, entry->design, work->entries[i]->design))
            entry->checked = &work->entries[i]->trial;
    if (entry->checked) return;
    entry->checked = &entry->trial;
    work->entries[work->count++] = entry;
}

static rdr_status bound_work(rdr_placement_study *study, rdr_error *err) {
    rdr_session *session = study->problem.session;
    const rdr_simulation_params *simulation = &session->settings->simulation;
    const rdr_placement_params *params = &session->settings->placement;
    RDR_TRY(rdr_session_ideal(session, err));
    const double affordable =
        MOST_WORK / ((double)session->ideal->totals.flows +
                     WORK_PER_TASK * rdr_graph_describe(session->graph)->tasks);
    study->most_iterations = simulation->iterations ? simulation->iterations : params->iterations;
    if (!study->most_iterations)
        study->most_iterations =
            (int32_t)fmin(simulation->max_iterations ? simulation->max_iterations : MOST_ITERATIONS,
                          fmax(1, affordable));
    study->candidates = params->candidates ? params->candidates : RDR_CANDIDATE_COUNT;
    if (params->candidates || affordable >= 2) return RDR_OK;
    study->candidates = 1;
    rdr_note(rdr_result_notes(session->result),
             "the workload is large, so only the thermal-aware candidate with the best score is "
             "simulated; placement.candidates allows more");
    return RDR_OK;
}

rdr_status rdr_placement_study_simulate(rdr_placement_study *study, rdr_error *err) {
    queue work = {.session = study->problem.session};
    RDR_TRY(bound_work(study, err));
    for (int32_t kind = 0; kind < RDR_CANDIDATE_COUNT; kind++)
        if (is_shortlisted(study, kind)) enlist(study, &study->entries[kind], &work);
    simulate_all(study, &work);
    for (int32_t i = 0; i < work.count; i++) {
        if (work.statuses[i] == RDR_OK) continue;
        if (i == 0 || work.statuses[i] != RDR_ESIMULATION) {
            *err = work.errors[i];
            return work.statuses[i];
        }
        rdr_note(rdr_result_notes(work.session->result), "%s never finishes: %s",
                 work.entries[i]->name, work.errors[i].message);
        for (size_t kind = 0; kind < RDR_CANDIDATE_COUNT; kind++)
            if (study->entries[kind].checked == &work.entries[i]->trial)
                study->entries[kind].checked = NULL;
    }
    return RDR_OK;
}

void rdr_placement_study_clear(rdr_placement_study *study) {
    for (size_t i = 0; i < RDR_CANDIDATE_COUNT; i++)
        rdr_trial_close(&study->entries[i].trial);
    rdr_arena_clear(&study->problem.arena);
}
