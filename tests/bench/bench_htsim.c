/* One all-to-all on a three-tier fat-tree with ECMP, here and in Broadcom's csg-htsim with RoCE
 * over priority flow control. RINGDRIFT_HTSIM is the path of its htsim_roce. Times are of whole
 * runs. */
#include "tests/bench/measure.h"
#include "tests/bench/scratch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUS = 54 };

static const struct {
    const char *name;
    int pair_bytes;
    double fast_target;
} sizes[] = {{"64 KiB", 1 << 16, 100},
             {"256 KiB", 1 << 18, 300},
             {"1 MiB", 1 << 20, 1000},
             {"4 MiB", 1 << 22, 1000}};

static measurement run_ringdrift(int repeats, int pair_bytes, const char *engine) {
    return MEASURE(repeats, "network", "--set",
                   text_of("workload.phases=[{all_to_all: %d B}]", pair_bytes), "--set",
                   "network={topology: fat-tree, rows: 6, columns: 9}", "--set", engine);
}

static void write_traffic(int pair_bytes) {
    FILE *file = scratch_create("traffic.cm");
    fprintf(file, "Nodes %d\nConnections %d\n", GPUS, GPUS * (GPUS - 1));
    int flow = 0;
    for (int from = 0; from < GPUS; from++)
        for (int step = 1; step < GPUS; step++)
            fprintf(file, "%d->%d id %d start 0 size %d\n", from, (from + step) % GPUS, ++flow,
                    pair_bytes);
    scratch_close(file);
}

/* When the last flow ended; NaN unless every flow did. */
static double read_makespan_s(void) {
    static const char marker[] = " finished at ";
    FILE *file = fopen("htsim.txt", "r");
    if (!file) return NAN;
    int finished = 0;
    double latest_us = 0;
    char line[256];
    while (fgets(line, sizeof line, file)) {
        const char *at = strstr(line, marker);
        if (!at) continue;
        finished++;
        latest_us = fmax(latest_us, strtod(at + strlen(marker), NULL));
    }
    fclose(file);
    return finished == GPUS * (GPUS - 1) ? 1e-6 * latest_us : NAN;
}

static double run_htsim(const char *program, int pair_bytes) {
    const char *script =
        text_of("exec \"$0\" -nodes %d -tm traffic.cm -strat ecmp_host -paths 1 -linkspeed 400000 "
                "-mtu 4096 -q 1000 -pfc_thresholds 32 40 -end 100000 >htsim.txt",
                GPUS);
    write_traffic(pair_bytes);
    return measure(1, (const char *const[]){"sh", "-c", script, program, NULL}).cpu_s;
}

static const char *makespan_ms(const measurement *run) {
    return figure_of(1e3 * measured_number(run, "network.makespan_s"));
}

static void compare(const char *program, int pair_bytes, double fast_target) {
    const double peer_s = run_htsim(program, pair_bytes), peer_makespan_s = read_makespan_s();
    if (isnan(peer_makespan_s)) give_up(program, "did not finish every flow");
    const measurement exact = run_ringdrift(3, pair_bytes, "network.engine=exact");
    const measurement fast = run_ringdrift(21, pair_bytes, "network.engine=fast");
    row_text(
        "CPU time of csg-htsim; `exact`; `fast`",
        text_of("%s; %s; %s s", figure_of(peer_s), figure_of(exact.cpu_s), figure_of(fast.cpu_s)),
        "", true);
    row_text("Their makespans",
             text_of("%s; %s; %s ms", figure_of(1e3 * peer_makespan_s), makespan_ms(&exact),
                     makespan_ms(&fast)),
             "", true);
    row_at_least("`exact` is faster by", peer_s / exact.cpu_s, 10, "times");
    row_at_least("`fast` is faster by", peer_s / fast.cpu_s, fast_target, "times");
}

int main(void) {
    char *program = find_peer("RINGDRIFT_HTSIM");
    scratch_enter();
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const char *title = text_of("An all-to-all of %s a pair among %d GPUs, beside csg-htsim",
                                    sizes[i].name, GPUS);
        if (table_start_beside(title, program, "RINGDRIFT_HTSIM"))
            compare(program, sizes[i].pair_bytes, sizes[i].fast_target);
    }
    free(program);
    return table_end();
}
