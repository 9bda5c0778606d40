/* The closed loop on thousands of GPUs. Each run is of one iteration with the default variation,
 * and includes its set-up, its baseline and its required rate. */
#include "tests/bench/measure.h"
#include "tests/bench/scratch.h"

#define ONE_ITERATION "--set", "simulation.iterations=1", "-j", "2"

/* The batch is the smallest that the preset's pipeline allows on so many GPUs. */
static void deepseek(void) {
    table_start("A run of one iteration of `train-deepseek` on 2048 GPUs, with a batch of 2048");
    const measurement run = MEASURE(1, "run", "train-deepseek", "--set", "workload.plan.gpus=2048",
                                    "--set", "workload.plan.global_batch=2048", ONE_ITERATION);
    row_at_most("Time", run.wall_s, 5, "s");
    row_text("Tasks; flows; peak memory",
             text_of("%s million; %s million; %s MiB",
                     figure_of(measured_number(&run, "workload.tasks") / 1e6),
                     figure_of(measured_number(&run, "network.flows") / 1e6),
                     figure_of(run.peak_mib)),
             "", true);
}

static void growth(const char *what, double small, double large, const char *unit, double flows) {
    row_text(what,
             text_of("%s to %s %s, %s times", figure_of(small), figure_of(large), unit,
                     figure_of(large / small)),
             text_of("at most %s times, as the flows", figure_of(flows)), large <= flows * small);
}

static void many_wafers(void) {
    table_start("A run of one iteration of `qwen`, from 512 to 16,384 GPUs");
    const measurement small = MEASURE(3, "run", "qwen", ONE_ITERATION);
    const measurement large =
        MEASURE(1, "run", "qwen", "--set", "workload.plan.dp=64", ONE_ITERATION);
    const double flows =
        measured_number(&large, "network.flows") / measured_number(&small, "network.flows");
    growth("CPU time", small.cpu_s, large.cpu_s, "s", flows);
    growth("Peak memory", small.peak_mib, large.peak_mib, "MiB", flows);
}

int main(void) {
    scratch_enter();
    deepseek();
    many_wafers();
    return table_end();
}
