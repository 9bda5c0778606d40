/* Whole scenarios drawn from a seed. RINGDRIFT_SCENARIOS=N tries more of them. */
#include "core/random.h"
#include "tests/cli/program.h"

enum { USUAL_SCENARIOS = 12 };
/* The search for rare stalls would triple the time of checks that do not depend on it. */
#define TOO_SHORT_TO_PROBE "--set", "simulation.iterations=2"

static const char *one_of(rdr_rng *rng, const char *const *options, size_t count) {
    return options[rdr_rng_integer(rng, 0, (int64_t)count - 1)];
}
#define ONE_OF(...) \
    one_of(rng, (const char *const[]){__VA_ARGS__}, \
           sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

/* One draw a statement, since the order of a call's arguments is not fixed. */
static const char *draw_scenario(rdr_rng *rng) {
    const char *text = "workload.layers: 2\nworkload.plan.sequence: 1024\nnetwork.rows: 2\n"
                       "network.columns: 2\nnetwork.optical: true\nsimulation.iterations: 3\n";
#define DRAW(key, ...) text = text_of("%s%s: %s\n", text, key, ONE_OF(__VA_ARGS__))
    DRAW("workload.model", "mixtral-8x7b", "olmoe-1b-7b", "qwen1.5-moe-a2.7b");
    DRAW("workload.plan.dp", "1", "2");
    DRAW("workload.plan.tp", "1", "2");
    DRAW("workload.plan.pp", "1", "2");
    DRAW("workload.plan.ep", "2", "4");
    DRAW("workload.plan.microbatches", "2", "4");
    DRAW("workload.plan.schedule", "1f1b", "gpipe");
    DRAW("workload.plan.recompute", "none", "attention", "full");
    DRAW("workload.plan.overlap.gradients", "false", "true");
    DRAW("workload.plan.overlap.all_to_all", "none", "microbatch");
    DRAW("workload.routing", "uniform", "{zipf: 0.8}");
    DRAW("workload.routing_draw", "fixed", "fixed", "sampled");
    DRAW("workload.jitter", "0", "0", "3 %");
    DRAW("workload.power.floor", "null", "null", "300 W");
    DRAW("thermal.layout", "tile", "wafer");
    DRAW("photonics.ring.q", "7000", "8000", "9000");
    DRAW("photonics.stall.mode", "whole", "whole", "partial", "graded");
    DRAW("photonics.tuner.kind", "thermo-optic", "thermo-optic", "pi", "pi-sampled", "hybrid",
         "feed-forward", "ferroelectric");
    DRAW("network.topology", "wafer", "wafer", "wafer-mesh", "wafer-revised", "fat-tree", "flat",
         "full-mesh", "circuits");
    DRAW("network.all_to_all", "direct", "hierarchical");
    DRAW("simulation.coupling", "closed", "closed", "closed", "staged");
    DRAW("simulation.seed", "1", "2", "3");
    DRAW("photonics.budget", "10 %", "10 %", "25 pm", "{ber: 1e-12}", "fec");
    DRAW("photonics.link.recovery", "auto", "auto", "2 ms");
    DRAW("photonics.link.retrain_after", "never", "never", "20 ms");
    DRAW("photonics.link.self_heating", "0 %", "0 %", "20 %", "60 %");
    DRAW("photonics.receiver", "{}", "{}", "{q: 7500}", "{tuner: pi}");
    DRAW("thermal.leakage.power", "0 W", "0 W", "40 W");
#undef DRAW
    return text;
}

static void check_scenario(const char *text) {
    const char *path = test_file("drawn.yaml", text), *first = test_scratch("first"),
               *again = test_scratch("again");
    program_output output = RUN("run", path, "-o", first, "--no-plots", "-j", "2");
    if (output.status != 0) FAIL("%s%s", text, output.err);
    output = RUN("run", text_of("%s/scenario.yaml", first), "-o", again, "--no-plots", "-j", "1");
    if (output.status != 0) FAIL("resolved: %s%s", text, output.err);
    static const char *const files[] = {"scenario.yaml", "summary.json", "stalls.csv", "power.csv",
                                        "temperature.csv"};
    for (size_t i = 0; i < RDR_COUNT(files); i++)
        if (strcmp(file_text(text_of("%s/%s", first, files[i])),
                   file_text(text_of("%s/%s", again, files[i]))) != 0)
            FAIL("%s differs when run again:\n%s", files[i], text);

    SIMULATE("run", path, TOO_SHORT_TO_PROBE);
    const double makespan_s = summary_number("network.makespan_s"),
                 blocked_s = summary_number("iteration.blocked_s");
    SIMULATE("run", path, TOO_SHORT_TO_PROBE, "--set", "network.memoise=false", "--set",
             "simulation.share_twins=false");
    ASSERT_NEAR(text, summary_number("network.makespan_s"), makespan_s, 0);
    ASSERT_NEAR(text, summary_number("iteration.blocked_s"), blocked_s, 0);

    SIMULATE("run", path, TOO_SHORT_TO_PROBE, "--set", "photonics.tuner.kind=ideal", "--set",
             "photonics.stall.mode=whole");
    ASSERT_NEAR(text, summary_number("iteration.slowdown"), 1, 1e-9);
}

static void a_drawn_scenario_ends_repeats_and_is_not_slowed_by_an_ideal_tuner(void **state) {
    (void)state;
    const char *asked = getenv("RINGDRIFT_SCENARIOS");
    const uint64_t count = asked ? strtoull(asked, NULL, 10) : USUAL_SCENARIOS;
    for (uint64_t seed = 0; seed < count; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        check_scenario(draw_scenario(&rng));
    }
}

static void the_baseline_finds_its_circuits_standing_too(void **state) {
    (void)state;
    check_scenario(
        "workload.phases: [{compute: 10 ms}, {all_to_all: 1 MB}]\n"
        "network: {topology: circuits, rows: 2, columns: 2}\nsimulation.iterations: 3\n");
    ASSERT_NEAR("without the 25 ms of switching", summary_number("iteration.baseline_s"), 0.01,
                1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_drawn_scenario_ends_repeats_and_is_not_slowed_by_an_ideal_tuner),
        cmocka_unit_test(the_baseline_finds_its_circuits_standing_too),
    };
    return RUN_TESTS(tests);
}
