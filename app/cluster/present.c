#include "app/cluster/present.h"

/* A job that the stop cuts off sooner than this has too few whole iterations to be judged by. */
static const double LEAST_ITERATIONS = 10;

static double running_s(const rdr_cluster_job *job) {
    return job->state == RDR_QUEUED ? 0 : rdr_seconds(job->end - job->start);
}

static double wait_s(const rdr_cluster_job *job) {
    const rdr_time until = job->state == RDR_QUEUED ? job->cluster->driver.now : job->start;
    return until < job->def->arrival ? NAN : rdr_seconds(until - job->def->arrival);
}

static double completion_s(const rdr_cluster_job *job) {
    return job->state == RDR_ENDED ? rdr_seconds(job->end - job->def->arrival) : NAN;
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

/* Iterations completed, over those that it would have completed alone since it started. */
static double progress_of(const rdr_cluster_job *job) {
    return ratio((double)job->done * job->profile->alone_s, running_s(job));
}

/* The share to which a job's pace is known: what skipping may have missed, the iteration that the
 * stop cut off, and with random draws two standard errors. Successive differences give the
 * variance, since a change of co-runners is no noise. */
static double doubt_of(const rdr_cluster_job *job) {
    if (job->done == 0) return 0;
    const bool is_random = rdr_graph_describe(job->def->graph)->is_usually_random;
    const double noise_s = is_random ? 2 * sqrt(job->steps_s2 / 2) : 0;
    return (job->error_s + noise_s) / running_s(job) +
           (job->state == RDR_ENDED ? 0 : 1 / (double)job->done);
}

/* False if no job has run for so long. */
static bool sum_progress(const rdr_cluster *cluster, double least_iterations,
                         rdr_cluster_figures *figures) {
    double total = 0, doubt = 0, judged = 0;
    figures->least_progress = NAN;
    for (int32_t i = 0; i < cluster->started; i++) {
        const rdr_cluster_job *job = &cluster->jobs[i];
        if (job->state != RDR_ENDED && running_s(job) <= least_iterations * job->profile->alone_s)
            continue;
        if (!(figures->least_progress <= progress_of(job))) figures->progress_doubt = doubt_of(job);
        figures->least_progress = fmin(figures->least_progress, progress_of(job));
        total += progress_of(job);
        doubt += progress_of(job) * doubt_of(job);
        judged++;
    }
    figures->mean_progress = ratio(total, judged);
    figures->mean_progress_doubt = ratio(doubt, total);
    return judged > 0;
}

rdr_cluster_figures rdr_cluster_sum_up(const rdr_cluster *cluster) {
    rdr_cluster_figures sum = {.duration_s = rdr_seconds(cluster->driver.now)};
    double held_s = 0, computing_s = 0, all_running_s = 0;
    for (int32_t i = 0; i < cluster->arrived; i++) {
        const rdr_cluster_job *job = &cluster->jobs[i];
        held_s += running_s(job) * job->def->gpus;
        computing_s += (double)job->done * job->profile->compute_s;
        sum.utilisation_doubt += (double)job->done * job->profile->compute_s * doubt_of(job);
        all_running_s += running_s(job);
        sum.mean_wait_s += wait_s(job);
        sum.stalled_s += job->stalled_s;
        sum.skipped += job->skipped_s;
        sum.skip_error = fmax(sum.skip_error, ratio(job->error_s, running_s(job)));
        sum.migrations += job->migrations;
        sum.completed += job->state == RDR_ENDED;
        if (job->state != RDR_ENDED) continue;
        sum.mean_completion_s += completion_s(job);
        // Its wait is made of other jobs' running, which is taken to be known as well as its own.
        sum.completion_doubt += completion_s(job) * doubt_of(job);
    }
    sum.utilisation = ratio(computing_s, held_s);
    sum.utilisation_doubt = ratio(sum.utilisation_doubt, computing_s);
    sum.occupancy = ratio(held_s, sum.duration_s * cluster->def.gpus);
    sum.skip_error = round(sum.skip_error * 1e5) / 1e5;
    sum.skipped = ratio(sum.skipped, all_running_s);
    sum.mean_wait_s = ratio(sum.mean_wait_s, cluster->arrived);
    sum.completion_doubt = ratio(sum.completion_doubt, sum.mean_completion_s);
    sum.mean_completion_s = ratio(sum.mean_completion_s, (double)sum.completed);
    if (!sum_progress(cluster, LEAST_ITERATIONS, &sum)) sum_progress(cluster, 0, &sum);
    return sum;
}

typedef struct {
    const char *name, *label;
    rdr_dimension dimension; /* A count has none. */
    double value;
    bool has_interval;
    double doubt;
} cell;

enum { JOB_CELLS = 10, POLICY_CELLS = 6 };

typedef struct {
    cell cells[JOB_CELLS];
} cell_row;

static cell_row job_cells(const rdr_cluster_job *job) {
    return (cell_row){{
        {"gpus", "GPUs", RDR_DIM_NONE, job->def->gpus, false, 0},
        {"arrival_s", "Arrival", RDR_DIM_TIME, rdr_seconds(job->def->arrival), false, 0},
        {"wait_s", "Queued", RDR_DIM_TIME, wait_s(job), false, 0},
        {"completion_s", "Completion", RDR_DIM_TIME, completion_s(job), false, 0},
        {"iterations", "Iterations", RDR_DIM_NONE, (double)job->done, false, 0},
        {"iteration_s", "Each", RDR_DIM_TIME, ratio(running_s(job), (double)job->done), true,
         doubt_of(job)},
        {"alone_s", "Alone", RDR_DIM_TIME, job->profile->alone_s, false, 0},
        {"progress", "Progress", RDR_DIM_FRACTION, progress_of(job), true, doubt_of(job)},
        {"stalled_s", "Stalled", RDR_DIM_TIME, job->stalled_s, false, 0},
        {"migrations", "Moved", RDR_DIM_NONE, job->migrations, false, 0},
    }};
}

static cell_row policy_cells(const rdr_cluster_figures *of) {
    return (cell_row){{
        {"utilisation", "GPU utilisation", RDR_DIM_FRACTION, of->utilisation, true,
         of->utilisation_doubt},
        {"least_progress", "Least progress", RDR_DIM_FRACTION, of->least_progress, true,
         of->progress_doubt},
        {"mean_progress", "Mean progress", RDR_DIM_FRACTION, of->mean_progress, true,
         of->mean_progress_doubt},
        {"mean_completion_s", "Mean completion", RDR_DIM_TIME, of->mean_completion_s, true,
         of->completion_doubt},
        {"stalled_s", "Stalled", RDR_DIM_TIME, of->stalled_s, false, 0},
        {"migrations", "Migrations", RDR_DIM_NONE, (double)of->migrations, false, 0},
    }};
}

static void put_cells(rdr_group *group, cell_row row, size_t count) {
    for (const cell *each = row.cells; each < row.cells + count; each++)
        if (each->dimension == RDR_DIM_NONE)
            rdr_put_integer(group, each->name, (int64_t)each->value);
        else if (each->has_interval)
            rdr_put_estimate(group, each->name, rdr_within(each->value, each->doubt));
        else
            rdr_put_number(group, each->name, each->value);
}

static void add_columns(rdr_sheet *sheet, cell_row row, size_t count) {
    for (const cell *each = row.cells; each < row.cells + count; each++)
        (each->has_interval ? rdr_sheet_estimate_column
                            : rdr_sheet_column_as)(sheet, each->name, each->label, each->dimension);
}

static void add_cells(rdr_sheet *sheet, cell_row row, size_t count) {
    for (const cell *each = row.cells; each < row.cells + count; each++)
        if (each->dimension == RDR_DIM_NONE)
            rdr_sheet_integer(sheet, (int64_t)each->value);
        else if (each->has_interval)
            rdr_sheet_estimate(sheet, rdr_within(each->value, each->doubt));
        else
            rdr_sheet_number(sheet, each->value);
}

void rdr_put_cluster(rdr_group *group, const rdr_cluster *cluster) {
    const rdr_cluster_figures figures = rdr_cluster_sum_up(cluster);
    rdr_put_text(group, "policy", cluster->def.policy.name);
    put_cells(group, policy_cells(&figures), POLICY_CELLS);
    rdr_put_integer(group, "completed", figures.completed);
    rdr_put_number(group, "mean_wait_s", figures.mean_wait_s);
    rdr_put_number(group, "occupancy", figures.occupancy);
    rdr_put_number(group, "duration_s", figures.duration_s);
    rdr_put_number(group, "skipped", figures.skipped);
    rdr_put_number(group, "skip_error", figures.skip_error);
    for (int32_t i = 0; i < cluster->def.job_count; i++) {
        rdr_group *entry = rdr_group_append(group, "jobs");
        rdr_put_text(entry, "name", cluster->def.jobs[i].name);
        put_cells(entry, job_cells(&cluster->jobs[i]), JOB_CELLS);
    }
}

rdr_sheet *rdr_job_sheet_start(rdr_result *result, const char *name, const rdr_cluster *cluster) {
    rdr_sheet *sheet = rdr_result_add_sheet(result, name);
    rdr_sheet_column(sheet, "policy", "Policy");
    rdr_sheet_column(sheet, "job", "Job");
    add_columns(sheet, job_cells(&cluster->jobs[0]), JOB_CELLS);
    return sheet;
}

void rdr_job_sheet_add(rdr_sheet *sheet, const rdr_cluster *cluster) {
    for (int32_t i = 0; i < cluster->def.job_count; i++) {
        rdr_sheet_text(sheet, cluster->def.policy.name);
        rdr_sheet_text(sheet, cluster->def.jobs[i].name);
        add_cells(sheet, job_cells(&cluster->jobs[i]), JOB_CELLS);
    }
}

void rdr_present_policies(rdr_result *result, const rdr_policy *policies,
                          const rdr_cluster_figures *figures, size_t count) {
    rdr_sheet *sheet = rdr_result_add_sheet(result, "policies");
    if (count > 1) rdr_sheet_show(sheet, "Policies");
    rdr_sheet_column(sheet, "policy", "Policy");
    add_columns(sheet, policy_cells(figures), POLICY_CELLS);
    rdr_sheet_column_as(sheet, "skip_error", "Skip error", RDR_DIM_FRACTION);
    for (size_t i = 0; i < count; i++) {
        rdr_sheet_text(sheet, policies[i].name);
        add_cells(sheet, policy_cells(&figures[i]), POLICY_CELLS);
        rdr_sheet_number(sheet, figures[i].skip_error);
    }
}
