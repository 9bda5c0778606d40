/* `optimize placement` on 256 GPUs, with every design's closed-loop check. */
#include "core/random.h"
#include "tests/bench/measure.h"
#include "tests/bench/scratch.h"

#include <gsl/gsl_randist.h>

/* Synthetic counts for DeepSeek-V3, log-normal and different in each of its 58 expert layers. */
static void write_counts(void) {
    FILE *stream = scratch_create("counts.csv");
    rdr_rng rng = rdr_rng_seeded(1);
    fputs("layer,expert,tokens\n", stream);
    for (int layer = 3; layer < 61; layer++)
        for (int expert = 0; expert < 256; expert++)
            fprintf(stream, "%d,%d,%.0f\n", layer, expert,
                    gsl_ran_lognormal(rdr_rng_gsl(&rng), 8, 0.6));
    scratch_close(stream);
}

static void report(const char *what, const measurement *run) {
    row_at_most(what, run->wall_s, 60, "s");
    table_details(true);
    row("The same: peak memory", run->peak_mib, "MiB");
    row("The same: iterations a design, at most", measured_number(run, "placement.most_iterations"),
        "");
    table_details(false);
}

int main(void) {
    table_start("`optimize placement`");
    const measurement mixtral =
        MEASURE(1, "optimize", "placement", "mixtral", "--set", "workload.routing={zipf: 0.8}");
    report("Mixtral, 256 GPUs, Zipf 0.8", &mixtral);

    scratch_enter();
    write_counts();
    const measurement deepseek =
        MEASURE(1, "optimize", "placement", "mixtral", "--set",
                "workload={model: deepseek-v3, layers: all, plan: {dp: 1, tp: 1, pp: 8, ep: 32}}",
                "--set", "workload.routing={counts: counts.csv}");
    report("DeepSeek-V3, 256 experts in 58 layers, synthetic counts, 256 GPUs", &deepseek);
    return table_end();
}
