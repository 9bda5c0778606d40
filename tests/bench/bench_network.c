/* The fast engine at full size, on ideal links, with the variation that the closed loop has. The
 * targets are those of an iteration of that loop. */
#include "tests/bench/measure.h"

#define VARIED "--set", "workload={jitter: 1 %, routing: {zipf: 0.8}}"

static void deepseek(const char *plan) {
    const measurement run =
        MEASURE(1, "network", "qwen-full", VARIED, "--set", "workload.model=deepseek-v3", "--set",
                text_of("workload.plan={%s}", plan));
    row_at_most(text_of("DeepSeek-V3, 2048 GPUs, `%s`", plan), run.cpu_s, 5, "s");
    row_at_most("The same: peak memory", run.peak_mib, 500, "MiB");
}

int main(void) {
    table_start("An iteration with Zipf 0.8 and 1% jitter, in CPU time");
    row_at_most("`network qwen-full`, 512 GPUs", MEASURE(3, "network", "qwen-full", VARIED).cpu_s,
                0.7, "s");
    row("The same without memoisation",
        MEASURE(1, "network", "qwen-full", VARIED, "--set", "network.memoise=false").cpu_s, "s");
    deepseek("dp: 8, pp: 4, ep: 64");
    deepseek("dp: 2, pp: 4, ep: 256");
    return table_end();
}
