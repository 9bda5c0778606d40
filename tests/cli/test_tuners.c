/* The tuners and populations through the program, in both couplings. */
#include "core/memory.h"
#include "photonics/photonics.h"
#include "tests/cli/program.h"

#include <string.h>

#define SHORT_RUN "run", "two-gpus", "--set", "simulation.iterations=3"

static void every_tuner_runs_in_both_couplings(void **state) {
    (void)state;
    for (size_t i = 0; rdr_tuner_name(i / 2); i++) {
        const rdr_tuner_params tuner = {.kind = rdr_tuner_name(i / 2),
                                        .feed_forward.feedback = "thermo-optic"};
        const uint32_t parts = rdr_tuner_parts(&tuner);
        if (strcmp(tuner.kind, "none") == 0 || (parts & RDR_TUNER_FUNCTION)) continue;
        SIMULATE(SHORT_RUN, "--set", text_of("photonics.tuner.kind=%s", tuner.kind), "--set",
                 i % 2 ? "simulation.coupling=staged" : "simulation.coupling=closed", "--set",
                 "photonics.tuner.ferroelectric.range=3 nm", "--set",
                 ("photonics.tuner.transfer_function={domain: z, numerator: [1, 0], "
                  "denominator: [1, -1]}"));
        ASSERT(summary_number("iteration.slowdown") >= 1 &&
               summary_number("stalls.lock_losses") == 0);
        // The drift reaches 0.42 K/ms, which only the default slew rate cannot follow.
        if (parts & (RDR_TUNER_LOOP | RDR_TUNER_SAMPLER | RDR_TUNER_WRITES))
            ASSERT(summary_number("stalls.count") == 0);
        else if (parts & RDR_TUNER_SLEW)
            ASSERT(summary_number("stalls.count") > 0);
    }
}

static void lock_losses_are_counted(void **state) {
    (void)state;
    SIMULATE(SHORT_RUN, "--set", "photonics.tuner.lock_loss={enabled: true, capture: 15 %}");
    ASSERT(summary_number("stalls.lock_losses") > 0);
    ASSERT(summary_number("stalls.max_s") > 0.082);
}

static const char *quantised(const char *keys) {
    return text_of("photonics.tuner={kind: ferroelectric-quantised, ferroelectric: {%s}}", keys);
}

static void a_link_that_never_comes_up_is_diagnosed(void **state) {
    (void)state;
    const char *const kinds[] = {"thermo-optic", "pi", "pi-sampled", "feed-forward"};
    for (size_t i = 0; i < 2 * RDR_COUNT(kinds); i++)
        ASSERT_FAILS(1, "heater is saturated", SHORT_RUN, "--set",
                     "photonics.ring.design_temperature=45 C", "--set",
                     text_of("photonics.tuner={kind: %s, heater: {bias: 1 pm, range: 4 nm}, "
                             "lock_loss: {enabled: %s}}",
                             kinds[i / 2], i % 2 ? "true" : "false"));
    ASSERT_FAILS(2, "3 states over 1e+04 pm are too few", SHORT_RUN, "--set",
                 quantised("states: 3, range: 10 nm"));
    ASSERT_FAILS(1, "ring bank pic0", SHORT_RUN, "--set", "thermal.start=coolant", "--set",
                 quantised("states: 5, range: 400 pm, decay: 1 %"));
    ASSERT_FAILS(1, "no wavelength has a live ring", SHORT_RUN, "--set",
                 "photonics.population.enabled=true", "--set", quantised("range: 1 pm"));
    ASSERT_FAILS(2, "unstable", SHORT_RUN, "--set",
                 "photonics.tuner={kind: pi-sampled, loop: {integral_gain: 30 /ms}}");
}

static void dead_rings_slow_a_link_that_never_stalls(void **state) {
    (void)state;
    SIMULATE(SHORT_RUN, "--set", "photonics.population.enabled=true", "--set",
             "photonics.tuner={rate: 100 K/ms, heater: {range: 2200 pm}}", "--set",
             "workload.power.idle=700 W");
    const double yield = summary_number("population.yield");
    ASSERT(yield > 0.4 && yield < 0.9 && summary_number("population.rings") == 2 * 768);
    ASSERT(summary_number("stalls.count") == 0);
    const double longer = (summary_number("iteration.mean_s") - 0.05) /
                          (summary_number("iteration.baseline_s") - 0.05);
    ASSERT_NEAR("share of the rate", 1 / longer, yield * yield, 0.12);
}

static void partial_and_graded_links_lose_less_than_whole_ones(void **state) {
    (void)state;
    const char *const modes[] = {"whole", "partial", "graded"};
    double stall_s[3];
    for (size_t i = 0; i < RDR_COUNT(modes); i++) {
        SIMULATE(SHORT_RUN, "--set", "simulation.coupling=staged", "--set",
                 "photonics.population.enabled=true", "--set",
                 text_of("photonics.stall.mode=%s", modes[i]));
        stall_s[i] = summary_number("stalls.steady_mean_s");
        SIMULATE(SHORT_RUN, "--set", "photonics.population.enabled=true", "--set",
                 text_of("photonics.stall.mode=%s", modes[i]));
        ASSERT(summary_number("population.yield") == 1 &&
               summary_number("iteration.slowdown") >= 1);
    }
    ASSERT(stall_s[1] > 0 && stall_s[1] < stall_s[0] && stall_s[2] > 0 && stall_s[2] < stall_s[0]);
}

static void the_seed_picks_the_wafer(void **state) {
    (void)state;
    double bias_m[3];
    for (int i = 0; i < 3; i++) {
        SIMULATE(SHORT_RUN, "--set", "photonics.population.enabled=true", "--set",
                 text_of("simulation.seed=%d", i % 2));
        bias_m[i] = summary_number("population.mean_bias_m");
    }
    ASSERT(bias_m[0] == bias_m[2] && bias_m[0] != bias_m[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_tuner_runs_in_both_couplings),
        cmocka_unit_test(lock_losses_are_counted),
        cmocka_unit_test(a_link_that_never_comes_up_is_diagnosed),
        cmocka_unit_test(dead_rings_slow_a_link_that_never_stalls),
        cmocka_unit_test(partial_and_graded_links_lose_less_than_whole_ones),
        cmocka_unit_test(the_seed_picks_the_wafer),
    };
    return RUN_TESTS(tests);
}
