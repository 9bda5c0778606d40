#include "app/cluster/present.h"

enum { MOST_NAMED_JOBS = 12 };

void rdr_plot_policies(rdr_result *result, const rdr_policy *policies,
                       const rdr_cluster_figures *figures, size_t count, bool synthetic) {
    static const char *const labels[] = {"GPU utilisation (%)", "Least progress (%)",
                                         "Mean completion (s)"};
    const char *names[RDR_MAX_POLICIES];
    rdr_estimate values[RDR_COUNT(labels)][RDR_MAX_POLICIES];
    bool any_completed = false;
    for (size_t i = 0; i < count; i++) {
        names[i] = policies[i].name;
        values[0][i] = rdr_within(100 * figures[i].utilisation, figures[i].utilisation_doubt);
        values[1][i] = rdr_within(100 * figures[i].least_progress, figures[i].progress_doubt);
        values[2][i] = rdr_within(figures[i].mean_completion_s, figures[i].completion_doubt);
        any_completed |= figures[i].completed > 0;
    }
    const rdr_figure_def def = {
        .name = "policies",
        .title =
            synthetic ? "What each policy achieves (synthetic jobs)" : "What each policy achieves",
        .caption = "Crux aims at utilisation, LEVELLER at the least progress, and MonkeyTree at "
                   "completion time.",
        .shared_x = true};
    rdr_figure *figure = rdr_result_add_figure(result, &def);
    for (size_t i = 0; i < RDR_COUNT(labels) - !any_completed; i++) {
        const rdr_panel_def axes = {.x = {.categories = names, .category_count = count},
                                    .y = {.label = labels[i]}};
        rdr_panel_estimates(rdr_figure_add_panel(figure, &axes), values[i], count, 1);
    }
}

rdr_figure *rdr_job_chart_start(rdr_result *result, size_t policies, bool synthetic) {
    const rdr_figure_def def = {
        .name = "jobs",
        .title = synthetic ? "Jobs over time (synthetic)" : "Jobs over time",
        .caption = "A job's running time is split into what its iterations would take alone and "
                   "what it lost by sharing, which in truth alternate.",
        .columns = policies > 3 ? 2 : 1};
    return rdr_result_add_figure(result, &def);
}

typedef enum { ALONE, LOST, QUEUED, MIGRATING, PARTS } part;

typedef struct {
    rdr_span *boxes[PARTS];
    size_t counts[PARTS];
    double unit_s;
} chart_boxes;

static void add_box(chart_boxes *all, part kind, double row, rdr_time start, rdr_time end) {
    if (end <= start) return;
    all->boxes[kind][all->counts[kind]++] = (rdr_span){rdr_seconds(start) / all->unit_s, row - 0.35,
                                                       rdr_seconds(end) / all->unit_s, row + 0.35};
}

static void add_job(chart_boxes *all, const rdr_cluster_job *job, double row) {
    const rdr_time now = job->cluster->driver.now;
    add_box(all, QUEUED, row, job->def->arrival, job->state == RDR_QUEUED ? now : job->start);
    if (job->state == RDR_QUEUED) return;
    const rdr_time alone = rdr_ticks((double)job->done * job->profile->alone_s);
    const rdr_time split = rdr_earlier(job->end, rdr_after(job->start, alone));
    add_box(all, ALONE, row, job->start, split);
    add_box(all, LOST, row, split, job->end);
    for (size_t i = 0; i < job->pause_count; i++)
        add_box(all, MIGRATING, row, job->pauses[i].start, rdr_earlier(now, job->pauses[i].end));
}

static rdr_status draw(rdr_figure *chart, const rdr_cluster *cluster, double span_s,
                       rdr_arena *arena, rdr_error *err) {
    static const char *const labels[PARTS] = {"Time alone", "Lost by sharing", "Queued",
                                              "Migrating"};
    const size_t jobs = (size_t)cluster->def.job_count;
    const bool in_hours = span_s > 7200, named = jobs <= MOST_NAMED_JOBS;
    size_t pauses = 0;
    for (size_t i = 0; i < jobs; i++)
        pauses += cluster->jobs[i].pause_count;
    chart_boxes all = {.unit_s = in_hours ? 3600 : 1};
    for (size_t kind = 0; kind < PARTS; kind++)
        all.boxes[kind] = RDR_NEW(arena, rdr_span, kind == MIGRATING ? pauses : jobs);
    const char **names = RDR_NEW(arena, const char *, jobs);
    if (arena->failed) return rdr_out_of_memory(err);
    for (size_t i = 0; i < jobs; i++) {
        names[i] = cluster->def.jobs[i].name;
        add_job(&all, &cluster->jobs[i], (double)i);
    }
    const rdr_panel_def axes = {
        .title = cluster->def.policy.name,
        .x = {.label = in_hours ? "Time (h)" : "Time (s)", .max = span_s / all.unit_s},
        .y = named ? (rdr_axis){.categories = names, .category_count = jobs}
                   : (rdr_axis){.label = "Job, by arrival",
                                .whole_numbers = true,
                                .min = -0.5,
                                .max = (double)jobs - 0.5}};
    rdr_panel *panel = rdr_figure_add_panel(chart, &axes);
    for (size_t kind = 0; kind < PARTS; kind++)
        if (all.counts[kind] > 0)
            rdr_panel_boxes(panel, labels[kind], RDR_FILLED, all.boxes[kind], all.counts[kind]);
    return RDR_OK;
}

rdr_status rdr_job_chart_add(rdr_figure *chart, const rdr_cluster *cluster, double span_s,
                             rdr_error *err) {
    rdr_arena arena = {0};
    const rdr_status status = draw(chart, cluster, span_s, &arena, err);
    rdr_arena_clear(&arena);
    return status;
}
