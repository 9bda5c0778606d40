#include "tests/bench/measure.h"

#define ON_256_GPUS "--set", "workload.plan={dp: 16, ep: 16}"

int main(void) {
    table_start("Near-data experts");
    const measurement prefill = MEASURE(1, "optimize", "offload", "offload-wafer", ON_256_GPUS);
    row_at_most("`optimize offload offload-wafer`, 256 GPUs, a prefill of 1 prompt a GPU",
                prefill.wall_s, 60, "s");
    const measurement decode = MEASURE(1, "optimize", "offload", "offload-wafer", ON_256_GPUS,
                                       "--set", "workload.inference={phase: decode, batch: 16}");
    row_at_most("The same, decoding", decode.wall_s, 60, "s");
    const measurement stalling = MEASURE(1, "optimize", "offload", "offload-wafer", ON_256_GPUS,
                                         "--set", "workload.inference.batch=16");
    row_at_most("The same, a prefill of 16 prompts whose bursts stall the links", stalling.wall_s,
                60, "s");
    return table_end();
}
