#include "app/cluster/jobs.h"
#include "app/cluster/present.h"
#include "app/command/command.h"
#include "app/present/present.h"
#include "app/session/coupling.h"
#include "app/session/roles.h"
#include "network/topology/topology.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_SHOWN_ROWS = 24 };

typedef struct {
    rdr_session *session;
    rdr_settings settings; /* With as many priority classes as the policies need. */
    rdr_job_list list;
    rdr_cluster_def def;
    rdr_arena arena;
    rdr_policy policies[RDR_MAX_POLICIES];
    rdr_cluster clusters[RDR_MAX_POLICIES];
    rdr_cluster_figures figures[RDR_MAX_POLICIES];
    size_t count;
} cluster_study;

static rdr_status load_jobs(cluster_study *study, rdr_error *err) {
    rdr_settings *settings = &study->settings;
    RDR_TRY(rdr_policies_parse(settings->cluster.policy, study->policies, &study->count, err));
    bool ranks = false;
    for (size_t i = 0; i < study->count; i++)
        ranks |= study->policies[i].ops.rank != NULL;
    if (ranks && settings->cluster.levels > 0)
        settings->network.classes = settings->cluster.levels;
    else if (ranks && settings->network.classes <= 1)
        settings->network.classes = RDR_MAX_CLASSES;
    rdr_session with_classes = *study->session;
    with_classes.settings = settings;
    return rdr_job_list_load(&with_classes, &study->list, err);
}

static rdr_status load_heat(cluster_study *study, rdr_error *err) {
    rdr_session *session = study->session;
    if (!rdr_has_optical_links(study->list.fabric)) return RDR_OK;
    if (session->settings->simulation.coupling == RDR_COUPLING_STAGED)
        return rdr_fail_key(err, "simulation.coupling",
                            "jobs that share a fabric have no timeline in advance; use closed");
    if (session->settings->thermal.solver == RDR_SOLVER_COARSE_STEPS)
        return rdr_fail_key(err, "thermal.solver",
                            "coarse-steps needs the timeline in advance, and a cluster has none");
    RDR_TRY(rdr_session_check_photonics(session, err));
    RDR_TRY(rdr_session_thermal(session, err));
    RDR_TRY(rdr_require_ring_banks(session, err));
    rdr_gpu_power power = {.least_w = INFINITY};
    for (size_t i = 0; i < study->list.graph_count; i++) {
        power.least_w = fmin(power.least_w, rdr_graph_describe(study->list.graphs[i])->idle_w);
        power.full_w = fmax(power.full_w, rdr_full_power_w(study->list.graphs[i]));
    }
    power.mean_w = (power.least_w + power.full_w) / 2; // The jobs' own is not known in advance.
    RDR_TRY(rdr_couple_to_workload(session, study->list.fabric, power, err));
    return rdr_session_photonics(session, err);
}

static rdr_time choose_stop(const cluster_study *study) {
    const rdr_cluster_def *def = &study->def;
    if (study->settings.cluster.duration_s > 0)
        return rdr_ticks(study->settings.cluster.duration_s);
    double slowest_s = 0;
    for (int32_t i = 0; i < def->job_count; i++) {
        if (def->jobs[i].iterations > 0) return RDR_NEVER;
        slowest_s = fmax(slowest_s, def->profiles[i]->alone_s);
    }
    const rdr_time stop =
        rdr_earlier(RDR_TIME_LIMIT, rdr_after(def->jobs[def->job_count - 1].arrival,
                                              rdr_ticks(RDR_USUAL_ITERATIONS * slowest_s)));
    rdr_note(rdr_result_notes(study->session->result),
             "no job has a length and cluster.duration is not set, so the cluster stops at %s",
             RDR_TIME_TEXT(rdr_seconds(stop)));
    return stop;
}

static rdr_status prepare(cluster_study *study, rdr_error *err) {
    const rdr_session *session = study->session;
    const rdr_cluster_params *params = &study->settings.cluster;
    RDR_TRY(load_jobs(study, err));
    RDR_TRY(load_heat(study, err));
    rdr_scenario_assumptions(session->scenario, "cluster", rdr_result_assumptions(session->result));
    rdr_scenario_assumptions(session->scenario, "network", rdr_result_assumptions(session->result));
    study->def = (rdr_cluster_def){.jobs = study->list.jobs,
                                   .job_count = (int32_t)study->list.count,
                                   .gpus = study->list.gpus,
                                   .hardware = {rdr_session_heat(session), study->list.fabric},
                                   .placement = params->placement,
                                   .slices = params->slices,
                                   .migration = params->migration,
                                   .seed = (uint64_t)study->settings.simulation.seed,
                                   .skip_tolerance = params->skip_tolerance,
                                   .levels = study->settings.network.classes,
                                   .skips = params->skip,
                                   .progress = session->options.progress};
    RDR_TRY(rdr_cluster_profile(&study->def, rdr_session_run_length(session), &study->arena, err));
    study->def.stop = choose_stop(study);
    return RDR_OK;
}

static void warn(const cluster_study *study) {
    rdr_notes *notes = rdr_result_notes(study->session->result);
    if (study->list.synthetic)
        rdr_note(notes, "the jobs are synthetic: drawn from simulation.seed, not from a trace");
    int32_t unsettled = 0;
    for (int32_t i = 0; i < study->def.job_count; i++)
        unsettled += !study->def.profiles[i]->settled;
    if (unsettled > 0)
        rdr_note(notes,
                 "%d of the jobs did not settle when run alone, which makes their progress "
                 "uncertain; raise simulation.%s",
                 unsettled,
                 study->settings.simulation.iterations ? "iterations" : "max_iterations");
    for (size_t i = 0; i < study->count; i++) {
        if (study->def.hardware.heat.thermal && study->clusters[i].skipped_together)
            rdr_note(notes, "jobs that stall one another can settle into more than one stable "
                            "pattern, which cluster.skip_error leaves out; check one job's figures "
                            "with cluster.skip: false and other arrival times");
        const int32_t unstarted = study->def.job_count - study->clusters[i].started;
        if (unstarted > 0)
            rdr_note(notes, "under %s, %d of the jobs had not started when the cluster stopped",
                     study->policies[i].name, unstarted);
    }
}

/* Names the best policy only where its lead over every other is real. */
static rdr_phrase name_best(const cluster_study *study, const rdr_estimate *figures,
                            const char *what) {
    size_t best = 0;
    for (size_t i = 0; i < study->count; i++)
        if (figures[i].value > figures[best].value) best = i;
    size_t level = 0, rival = best;
    for (size_t i = 0; i < study->count; i++)
        if (i != best && !(rdr_estimate_ratio(figures[best], figures[i]).low > 1 + 1e-9) &&
            level++ == 0)
            rival = i;
    const rdr_phrase figure = rdr_format_known(figures[best], RDR_DIM_FRACTION);
    const char *first = study->policies[best < rival ? best : rival].name;
    rdr_phrase told;
    if (level == 0)
        snprintf(told.text, sizeof told.text, "%.40s gives the best %s, %.16s", first, what,
                 figure.text);
    else if (level + 1 == study->count)
        snprintf(told.text, sizeof told.text, "the policies tie on %s, at %.16s", what,
                 figure.text);
    else
        snprintf(told.text, sizeof told.text, "%.40s and %.40s%s tie for the best %s, %.16s", first,
                 study->policies[best < rival ? rival : best].name,
                 level > 1 ? ", among others," : "", what, figure.text);
    return told;
}

static void headline(const cluster_study *study) {
    rdr_result *result = study->session->result;
    const char *kind = study->list.synthetic ? " synthetic" : "";
    const char *plural = study->def.job_count == 1 ? "" : "s";
    rdr_estimate utilisation[RDR_MAX_POLICIES] = {0}, progress[RDR_MAX_POLICIES] = {0};
    for (size_t i = 0; i < study->count; i++) {
        const rdr_cluster_figures *own = &study->figures[i];
        utilisation[i] = rdr_within(own->utilisation, own->utilisation_doubt);
        progress[i] = rdr_within(own->least_progress, own->progress_doubt);
    }
    if (isnan(utilisation[0].value))
        rdr_result_headline(result, "No job runs before the cluster stops.");
    else if (study->count == 1)
        rdr_result_headline(result,
                            "With %d%s job%s on %d GPUs under the %s policy, GPU utilisation is "
                            "%s and the slowest job keeps %s of its pace alone.",
                            study->def.job_count, kind, plural, study->def.gpus,
                            study->policies[0].name,
                            rdr_format_known(utilisation[0], RDR_DIM_FRACTION).text,
                            rdr_format_known(progress[0], RDR_DIM_FRACTION).text);
    else
        rdr_result_headline(result, "With %d%s job%s on %d GPUs, %s, and %s.", study->def.job_count,
                            kind, plural, study->def.gpus,
                            name_best(study, utilisation, "GPU utilisation").text,
                            name_best(study, progress, "least progress").text);
}

static void show_figures(rdr_result *result) {
    rdr_result_show_as(result, "GPU utilisation", "cluster.utilisation", RDR_DIM_FRACTION);
    rdr_result_show_as(result, "Least progress", "cluster.least_progress", RDR_DIM_FRACTION);
    rdr_result_show_as(result, "Mean progress", "cluster.mean_progress", RDR_DIM_FRACTION);
    rdr_result_show(result, "Mean completion", "cluster.mean_completion_s");
    rdr_result_show(result, "Migrations", "cluster.migrations");
    rdr_result_show(result, "Simulated", "cluster.duration_s");
    rdr_result_show_as(result, "Skipped", "cluster.skipped", RDR_DIM_FRACTION);
    rdr_result_show_as(result, "Error of skipping", "cluster.skip_error", RDR_DIM_FRACTION);
}

static void tabulate(const cluster_study *study) {
    rdr_result *result = study->session->result;
    rdr_group *summary = rdr_result_summary(result);
    rdr_put_cluster(rdr_group_at(summary, "cluster"), &study->clusters[0]);
    rdr_put_integer(summary, "cluster.gpus", study->def.gpus);
    rdr_put_flag(summary, "cluster.synthetic", study->list.synthetic);
    if (study->count == 1) show_figures(result);
    rdr_present_policies(result, study->policies, study->figures, study->count);
    rdr_sheet *jobs = rdr_job_sheet_start(result, "cluster-jobs", &study->clusters[0]);
    if (study->count == 1 && study->list.count <= MOST_SHOWN_ROWS) rdr_sheet_show(jobs, "Jobs");
    for (size_t i = 0; i < study->count; i++) {
        rdr_job_sheet_add(jobs, &study->clusters[i]);
        if (study->count > 1)
            rdr_put_cluster(
                rdr_group_named(rdr_group_at(summary, "policies"), study->policies[i].name),
                &study->clusters[i]);
    }
}

static rdr_status plot(const cluster_study *study, rdr_error *err) {
    rdr_result *result = study->session->result;
    if (study->count > 1)
        rdr_plot_policies(result, study->policies, study->figures, study->count,
                          study->list.synthetic);
    rdr_figure *chart = rdr_job_chart_start(result, study->count, study->list.synthetic);
    double span_s = 0;
    for (size_t i = 0; i < study->count; i++)
        span_s = fmax(span_s, study->figures[i].duration_s);
    for (size_t i = 0; i < study->count; i++)
        RDR_TRY(rdr_job_chart_add(chart, &study->clusters[i], span_s, err));
    return RDR_OK;
}

static rdr_status simulate_all(cluster_study *study, rdr_error *err) {
    RDR_TRY(prepare(study, err));
    for (size_t i = 0; i < study->count; i++) {
        study->def.policy = study->policies[i];
        RDR_TRY(rdr_cluster_open(&study->clusters[i], &study->def, err));
        RDR_TRY(rdr_cluster_run(&study->clusters[i], err));
        study->figures[i] = rdr_cluster_sum_up(&study->clusters[i]);
    }
    warn(study);
    headline(study);
    tabulate(study);
    return study->session->options.plots ? plot(study, err) : RDR_OK;
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    cluster_study *study = calloc(1, sizeof *study);
    if (!study) return rdr_out_of_memory(err);
    study->session = session;
    study->settings = *session->settings;
    const rdr_status status = simulate_all(study, err);
    for (size_t i = 0; i < RDR_MAX_POLICIES; i++)
        rdr_cluster_close(&study->clusters[i]);
    rdr_job_list_clear(&study->list);
    rdr_arena_clear(&study->arena);
    free(study);
    return status;
}

const rdr_command rdr_command_cluster = {
    .name = "cluster",
    .summary = "Several jobs on one fabric, under fair sharing, Crux, LEVELLER or MonkeyTree",
    RDR_OUTPUTS({.files = "policies.csv|cluster-jobs.csv", .figures = "policies|jobs"}),
    .run = run};
