/* The speed of `ringdrift cluster`, and the error of skipping ahead. */
#include "tests/bench/measure.h"

#include <math.h>

static void time_day(const char *policy) {
    const measurement day =
        MEASURE(1, "cluster", "cluster-day", "--set", text_of("cluster.policy=%s", policy));
    row_at_most(text_of("`cluster-day`, `%s`: CPU time", policy), day.cpu_s, 300, "s");
    row_at_most("The same: peak memory", day.peak_mib, 4096, "MiB");
    row("The same: least progress", 100 * measured_number(&day, "cluster.least_progress"), "%");
}

/* Short jobs that share no link, on a cluster that grows with them. */
static double time_jobs_s(int jobs) {
    return MEASURE(
               3, "cluster", "--set", "network.topology=flat", "--set",
               text_of(
                   "cluster={gpus: %d, generate: {jobs: %d, span: 10 s, largest: 2, load: 30 %%}}",
                   2 * jobs, jobs))
        .cpu_s;
}

static void time_many_jobs(void) {
    const double few_s = time_jobs_s(1000), many_s = time_jobs_s(8000);
    row("8,000 short jobs on 16,000 GPUs, electrical links, `fair`: CPU time", many_s, "s");
    row_at_most("The same, over 1,000 jobs on 2,000 GPUs", many_s / few_s, 10, "times");
}

static double completion_s(const measurement *run, size_t job) {
    const json_t *jobs = json_object_get(json_object_get(run->summary, "cluster"), "jobs");
    return json_number_value(json_object_get(json_array_get(jobs, job), "completion_s"));
}

typedef struct {
    double job, cluster; /* The worst in a completion time, and in a figure of the whole. */
} difference;

static void widen(difference *worst, const measurement *run, const measurement *reference) {
    static const char *const keys[] = {"cluster.utilisation", "cluster.least_progress",
                                       "cluster.mean_completion_s"};
    for (size_t job = 0; job < (size_t)measured_number(run, "cluster.completed"); job++)
        worst->job =
            fmax(worst->job, fabs(completion_s(run, job) / completion_s(reference, job) - 1));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        worst->cluster =
            fmax(worst->cluster,
                 fabs(measured_number(run, keys[i]) / measured_number(reference, keys[i]) - 1));
}

/* Beside the error stands how far the full simulation moves when all arrivals are 0.02% later. */
static void compare_skipping(const char *what, const char *links, int seeds) {
    static const char *const policies[] = {"cluster.policy=fair", "cluster.policy=crux",
                                           "cluster.policy=leveller",
                                           "cluster.policy=monkeytree+leveller"};
    enum { FULL, SHIFTED, SKIPPED, WAYS, POLICIES = sizeof policies / sizeof *policies };
    static const char *const ways[WAYS] = {
        [FULL] = "cluster.skip=false",
        [SHIFTED] = "cluster={skip: false, generate: {jobs: 8, largest: 8, span: 1200.24 s}}",
        [SKIPPED] = "cluster.skip=true"};
    difference skipping = {0}, shifting = {0};
    double full_s = 0, skipped_s = 0;
    for (int seed = 1; seed <= seeds; seed++) {
        measurement runs[POLICIES][WAYS];
        for (int way = 0; way < WAYS; way++)
            for (int i = 0; i < POLICIES; i++)
                measure_start(&runs[i][way],
                              RINGDRIFT("cluster", "mix-wafers", "--set", links, "--set",
                                        text_of("simulation.seed=%d", seed), "--set", policies[i],
                                        "--set", ways[way], "-j", "1"));
        measure_finish();
        for (int i = 0; i < POLICIES; i++) {
            widen(&skipping, &runs[i][SKIPPED], &runs[i][FULL]);
            widen(&shifting, &runs[i][SHIFTED], &runs[i][FULL]);
            full_s += runs[i][FULL].cpu_s;
            skipped_s += runs[i][SKIPPED].cpu_s;
        }
    }
    table_start(text_of("Skipping ahead on %s, the worst of %d mixes", what, seeds));
    row_at_most("Error in a figure of the cluster", 100 * skipping.cluster, 2, "%");
    row_at_most("Error in one job's completion time", 100 * skipping.job, 2, "%");
    row_text("The same two without skipping, but with arrivals 0.02% later",
             text_of("%.3g%%; %.3g%%", 100 * shifting.cluster, 100 * shifting.job), "", true);
    row("Skipping is faster by", full_s / skipped_s, "times");
}

int main(void) {
    table_start("A shared cluster");
    row_at_most("`cluster contended`: CPU time", MEASURE(1, "cluster", "contended").cpu_s, 10, "s");
    time_day("fair");
    time_day("monkeytree+leveller");
    time_many_jobs();
    compare_skipping("electrical wafers", "network.optical=false", 6);
    compare_skipping("thermo-optic wafers", "network.optical=true", 2);
    return table_end();
}
