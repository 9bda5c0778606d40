/* The closed loop as users run it: with the default variation, until its answer is known. */
#include "tests/bench/measure.h"
#include "tests/bench/scratch.h"

#include <math.h>
#include <stdlib.h>

#define NO_SHORTCUTS \
    "--set", "network.memoise=false", "--set", "simulation.neighbour_tolerance=0", "--set", \
        "simulation.share_twins=false", "--set", "simulation.leap=false"

static void time_to_settle(const char *what, const measurement *run, double target_s) {
    const bool settled = measured_number(run, "iteration.settled") != 0;
    const double margin = (measured_number(run, "iteration.slowdown_high") -
                           measured_number(run, "iteration.slowdown_low")) /
                          2 / measured_number(run, "iteration.slowdown");
    row_text(what,
             text_of("%s s, %s ±%.1f%%", figure_of(run->wall_s), settled ? "to" : "unsettled at",
                     100 * margin),
             text_of("at most %g s", target_s), settled && run->wall_s <= target_s);
}

static void default_runs(void) {
    table_start("Default runs, to ±2%");
    const measurement mixtral = MEASURE(3, "run", "mixtral", "-j", "2");
    time_to_settle("`run mixtral`, 256 GPUs", &mixtral, 5);
    const measurement alone = MEASURE(3, "run", "mixtral", "-j", "1");
    row_at_least("The same: 2 threads against 1", alone.wall_s / mixtral.wall_s, 1.8, "times");
    const measurement plain = MEASURE(1, "run", "mixtral", "-j", "2", NO_SHORTCUTS);
    row_text("The same without the shortcuts of the coupling: time; change in the slowdown",
             text_of("%s s; %+.2f%%", figure_of(plain.wall_s),
                     100 * (measured_number(&plain, "iteration.slowdown") /
                                measured_number(&mixtral, "iteration.slowdown") -
                            1)),
             "", true);
    const measurement qwen = MEASURE(1, "run", "qwen-full", "-j", "2");
    time_to_settle("`run qwen-full`, 512 GPUs", &qwen, 30);
    row_at_most("The same: peak memory", qwen.peak_mib, 500, "MiB");
}

/* The two commands are those of scripts/demo. */
static void short_commands(void) {
    table_start("Other commands");
    const measurement wafers =
        MEASURE(1, "run", "train-mixtral", "--set", "simulation.iterations=1", "-o", "demo");
    const measurement nodes = MEASURE(1, "network", "train-mixtral-hgx", "-o", "demo-hgx");
    row_at_most("The demo, after the build", wafers.wall_s + nodes.wall_s, 60, "s");
    row_at_most("`stalls tile-mixtral`", 1e3 * MEASURE(21, "stalls", "tile-mixtral").wall_s, 20,
                "ms");
}

typedef struct {
    const char *title, *preset, *routing;
    int repeats;
} workload;

static double cpu_s_of(const char *program, const workload *load, int iterations) {
    return measure(1, (const char *const[]){program, "run", load->preset, "--set", load->routing,
                                            "--set", "workload.jitter=1 %", "--set",
                                            text_of("simulation.iterations=%d", iterations), "-j",
                                            "1", "--json", "--quiet", NULL})
        .cpu_s;
}

/* A run of two iterations less a run of one, which leaves out the set-up. The programs take turns,
 * and each time is the least of its repeats, since noise only adds. */
static void compare_iteration(const char *earlier, const workload *load) {
    const char *const programs[] = {earlier, RDR_PROGRAM};
    double least_s[2][2] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    for (int repeat = 0; repeat < load->repeats; repeat++)
        for (int which = 0; which < 2; which++)
            for (int more = 0; more < 2; more++)
                least_s[which][more] =
                    fmin(least_s[which][more], cpu_s_of(programs[which], load, 1 + more));
    const double before_s = least_s[0][1] - least_s[0][0], now_s = least_s[1][1] - least_s[1][0];
    row_text(load->title,
             text_of("%s s against %s s, %s times", figure_of(now_s), figure_of(before_s),
                     figure_of(before_s / now_s)),
             "at least 8 times", before_s >= 8 * now_s);
}

int main(void) {
    static const workload loads[] = {
        {"`mixtral`", "mixtral", "workload.routing=uniform", 7},
        {"`qwen-full` with Zipf 0.8", "qwen-full", "workload.routing={zipf: 0.8}", 2}};
    char *earlier = find_peer("RINGDRIFT_EARLIER");
    scratch_enter();
    default_runs();
    short_commands();
    if (table_start_beside("One more iteration with 1% jitter, in CPU time, beside version 0.1.0",
                           earlier, "RINGDRIFT_EARLIER"))
        for (size_t i = 0; i < sizeof loads / sizeof *loads; i++)
            compare_iteration(earlier, &loads[i]);
    free(earlier);
    return table_end();
}
