/* Answers that must not claim more than they know. The scenarios are in tests/data/answers. */
#include "tests/cli/program.h"

#include <glib.h>
#include <string.h>

static int enter(void **state) {
    (void)state;
    enter_copy_of("answers");
    return 0;
}

static const char *headline(void) {
    return json_string_value(summary_find("headline"));
}

static bool has_note(const char *part) {
    const json_t *notes = summary_find("notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (strstr(json_string_value(json_array_get(notes, i)), part)) return true;
    return false;
}

static bool interval_holds(const char *key, double value) {
    return summary_number(text_of("%s_low", key)) <= value &&
           value <= summary_number(text_of("%s_high", key));
}

static const char *cliff_with(int megabytes) {
    return text_of("workload.phases=[{compute: 50 ms, power: 700 W}, {all_to_all: %d MB}]",
                   megabytes);
}

static void a_machine_that_repeats_sees_the_far_side_of_its_cliff(void **state) {
    (void)state;
    SIMULATE("limit", "cliff.yaml", "--set", "simulation.cliff_probe=0", "--set",
             "limit={key: \"workload.phases[1].all_to_all\", from: 1 GB, to: 3 GB, points: 2}");
    const int edge_mb = (int)(summary_number("limit.value") / 1e6);
    SIMULATE("run", "cliff.yaml", "--set", cliff_with(edge_mb + 6));
    const double beyond = summary_number("iteration.slowdown");
    ASSERT(beyond > 1.5 && summary_number("iteration.slowdown_low") < 1.01);
    SIMULATE("run", "cliff.yaml", "--set", cliff_with(edge_mb));
    ASSERT(summary_number("iteration.slowdown") < 1.01 && summary_flag("iteration.near_cliff"));
    ASSERT(summary_number("iteration.uncertainty_s") > 0 &&
           interval_holds("iteration.slowdown", beyond));
    SIMULATE("run", "cliff.yaml", "--set", cliff_with(edge_mb / 2));
    ASSERT(summary_number("iteration.uncertainty_s") == 0 && !summary_flag("iteration.near_cliff"));
}

static void
a_run_goes_on_until_its_precision_and_gives_the_same_bytes_on_any_threads(void **state) {
    (void)state;
    const char *const same[] = {"--set", "workload.jitter=1%", "--set", "simulation.precision=4%"};
    g_autofree char *alone = g_strdup(
        RUN("run", "cliff.yaml", same[0], same[1], same[2], same[3], "--json", "-j", "1").out);
    assert_string_equal(
        alone,
        RUN("run", "cliff.yaml", same[0], same[1], same[2], same[3], "--json", "-j", "3").out);
    SIMULATE("run", "cliff.yaml", same[0], same[1], same[2], same[3]);
    const double slowdown = summary_number("iteration.slowdown"),
                 high = summary_number("iteration.slowdown_high");
    ASSERT(summary_flag("iteration.settled") && summary_number("iteration.replicas") == 4);
    ASSERT(high > slowdown && high <= 1.04 * slowdown);
    ASSERT(summary_number("energy.tuning_high_j") > summary_number("energy.tuning_j"));
    ASSERT_CONTAINS(headline(), "(95%: ");

    SIMULATE("run", "jitter.yaml", "--set", "simulation.max_iterations=60");
    ASSERT(!summary_flag("iteration.settled") && has_note("not settled after 60 iterations"));
    ASSERT(summary_number("iteration.slowdown_high") > 1.02 * summary_number("iteration.slowdown"));
}

/* Two dozen iterations mostly miss the stalls that a tuner of this rate has now and then. */
static void even_iterations_do_not_rule_out_rare_stalls(void **state) {
    (void)state;
    int without_stalls = 0;
    for (int seed = 1; seed <= 6; seed++) {
        SIMULATE("run", "jitter.yaml", "--set", "photonics.tuner.rate=0.17 K/ms", "--set",
                 text_of("simulation={seed: %d, max_iterations: 24}", seed));
        without_stalls += summary_number("iteration.blocked_s") == 0;
        ASSERT(!summary_flag("iteration.settled") &&
               summary_number("iteration.slowdown_high") > 1.02);
    }
    ASSERT(without_stalls > 0);
    SIMULATE("run", "jitter.yaml", "--set", "photonics.tuner.rate=0.17 K/ms", "--set",
             "simulation.max_iterations=8");
    ASSERT(summary_number("iteration.slowdown_high") > 1.02);
    SIMULATE("run", "jitter.yaml", "--set", "photonics.tuner.rate=1 K/ms", "--set",
             "simulation.max_iterations=400");
    ASSERT(summary_flag("iteration.settled") && summary_number("iteration.count") < 10);
}

static void a_run_that_ends_before_its_first_long_stall_has_no_upper_end(void **state) {
    (void)state;
    SIMULATE("run", "long-cycle.yaml", "--set", "workload.jitter=1%", "--set",
             "simulation.max_iterations=40");
    ASSERT(summary_number("iteration.max_s") < 0.02 && has_note("still move one way"));
    ASSERT(json_is_null(summary_find("iteration.slowdown_high")));
}

/* Each replica's batches are here as long as the cycle. */
static void replicas_in_step_do_not_make_a_long_cycle_look_known(void **state) {
    (void)state;
    SIMULATE("run", "long-cycle.yaml", "--set", "workload.jitter=0.1%", "--set",
             "simulation.iterations=4000");
    const double mean = summary_number("iteration.slowdown");
    SIMULATE("run", "long-cycle.yaml", "--set", "workload.jitter=0.1%", "--set",
             "simulation.max_iterations=400");
    ASSERT(interval_holds("iteration.slowdown", mean) && !summary_flag("iteration.settled"));
}

/* A quick form of tests/bench/bench_coverage.c. */
static void nine_intervals_in_ten_hold_the_long_run_mean(void **state) {
    (void)state;
    static const char *const files[] = {"cliff.yaml", "long-cycle.yaml"};
    for (size_t i = 0; i < RDR_COUNT(files); i++) {
        SIMULATE("run", files[i], "--set", "workload.jitter=1%", "--set",
                 "simulation={iterations: 600, seed: 0}");
        const double mean = summary_number("iteration.slowdown");
        SIMULATE(
            "sweep", files[i], "--set", "workload.jitter=1%", "--set",
            "simulation.max_iterations=64", "--set",
            "sweep.simulation.seed={from: 1, to: 20, step: 1}", "--set",
            text_of(
                "explore.constraints=[iteration.slowdown_low <= %f, iteration.slowdown_high >= %f]",
                mean, mean));
        ASSERT(summary_number("sweep.feasible") >= 18);
    }
}

static void the_staged_coupling_owns_up_to_the_stalls_that_it_leaves_out(void **state) {
    (void)state;
    static const char *const files[] = {"staged-out.yaml", "staged-dense.yaml", "staged-lone.yaml"};
    for (size_t i = 0; i < RDR_COUNT(files); i++) {
        SIMULATE("run", files[i], "--set", "simulation.coupling=staged");
        ASSERT(has_note("the staged coupling leaves out all"));
        ASSERT_CONTAINS(headline(), "gives no slowdown");
        ASSERT(json_is_null(summary_find("iteration.slowdown_high")));
    }
}

static void short_iterations_settle_only_at_the_steady_temperature(void **state) {
    (void)state;
    SIMULATE("run", "short-iterations.yaml", "--set", "thermal.start=mean");
    const double steady_c = summary_number("thermal.probes.pic0.final_c");
    SIMULATE("run", "short-iterations.yaml");
    ASSERT(summary_flag("iteration.settled"));
    ASSERT_NEAR("settled", summary_number("thermal.probes.pic0.final_c"), steady_c, 0.01);
    SIMULATE("run", "short-iterations.yaml", "--set", "simulation.iterations=100");
    ASSERT(!summary_flag("iteration.settled"));
}

static void a_tuner_that_writes_settles_at_its_long_run_slowdown(void **state) {
    (void)state;
    static const char *const kinds[] = {"photonics.tuner.kind=hybrid",
                                        "photonics.tuner.kind=ferroelectric-quantised"};
    for (size_t i = 0; i < RDR_COUNT(kinds); i++) {
        SIMULATE("run", "hybrid.yaml", "--set", kinds[i], "--set",
                 "simulation={iterations: 200, cliff_probe: 0}");
        const double long_run = summary_number("iteration.slowdown");
        SIMULATE("run", "hybrid.yaml", "--set", kinds[i]);
        ASSERT_RELATIVE(kinds[i], summary_number("iteration.slowdown"), long_run, 0.01);
        ASSERT_CONTAINS(headline(), "wears out in");
    }
}

static void no_simulated_iteration_stalls_at_the_required_rate(void **state) {
    (void)state;
    static const char *const lengths[] = {"simulation.iterations=100",
                                          "simulation={max_iterations: 100, precision: 1e-9}"};
    for (size_t i = 0; i < RDR_COUNT(lengths); i++) {
        SIMULATE("run", "jitter.yaml", "--set", lengths[i]);
        const double rate = summary_number("stalls.required_rate_k_per_s");
        for (int above = 0; above < 2; above++) {
            SIMULATE("run", "jitter.yaml", "--set", lengths[i], "--set",
                     text_of("photonics.tuner.rate=%f K/s", rate * (above ? 1.003 : 0.99)));
            ASSERT((summary_number("iteration.stall_windows") == 0) == above);
        }
    }
}

static void time_lost_behind_a_stalled_neighbour_is_stall_time(void **state) {
    (void)state;
    SIMULATE("run", "back-pressure.yaml", "--set", "thermal.grid=[16, 2]");
    const double ideal_s = summary_number("iteration.baseline_s"),
                 lost_s = summary_number("iteration.mean_s") - ideal_s;
    ASSERT(lost_s > ideal_s);
    ASSERT_RELATIVE("stall", summary_number("account.stall_s"), lost_s, 0.03);
    ASSERT(summary_number("account.transfer_s") <= ideal_s);
}

static void copper_has_no_ring_energy(void **state) {
    (void)state;
    SIMULATE("run", "two-gpus", "--set", "network.topology=flat");
    ASSERT(summary_number("energy.rings") == 0 && summary_number("energy.ring_w") == 0);
    ASSERT(summary_number("energy.tuning_j_per_bit") == 0 &&
           json_is_null(summary_find("energy.link_j_per_bit")));
}

static void skipping_follows_a_package_that_warms_slowly(void **state) {
    (void)state;
    SIMULATE("cluster", "slow-package.yaml", "--set", "cluster.skip=false");
    const double whole_s = summary_number("cluster.jobs.0.iteration_s");
    SIMULATE("cluster", "slow-package.yaml");
    ASSERT(summary_number("cluster.skipped") > 0.3);
    ASSERT_RELATIVE("skipping", summary_number("cluster.jobs.0.iteration_s"), whole_s, 0.02);
    ASSERT(summary_number("cluster.jobs.0.iteration_low_s") <= whole_s &&
           whole_s <= summary_number("cluster.jobs.0.iteration_high_s"));
}

static void a_tie_has_no_winner(void **state) {
    (void)state;
    SIMULATE("cluster", "two-gpus", "--set", "network.topology=flat", "--set",
             "cluster={policy: \"crux, fair\", duration: 10 s}");
    ASSERT_CONTAINS(headline(), "the policies tie on GPU utilisation");
    SIMULATE("compare", "jitter.yaml", "--set", "compare.tuners=[thermo-optic, ideal]", "--set",
             "photonics.tuner.rate=0.17 K/ms", "--set", "simulation.max_iterations=24");
    ASSERT_CONTAINS(headline(), "No tuner is surely faster");
}

static void a_headline_names_the_depth_and_the_life(void **state) {
    (void)state;
    SIMULATE("compare", "mixtral", "--set", "workload.plan={dp: 1, tp: 1, pp: 1, microbatches: 1}",
             "--set", "compare.tuners=[ferroelectric]", "--set", "simulation.iterations=1");
    ASSERT_CONTAINS(headline(), "4 of the model's 32 layers");
    SIMULATE("compare", "two-gpus", "--set", "compare.tuners=[thermo-optic, ferroelectric]");
    ASSERT_CONTAINS(headline(), "wears out in");
    SIMULATE("stalls", "two-gpus", "--set", "photonics.tuner.kind=ferroelectric");
    ASSERT_CONTAINS(headline(), "wears out in");
}

static void a_short_run_on_a_slow_package_has_an_interval(void **state) {
    (void)state;
    for (int budget = 8; budget <= 24; budget += 8) {
        SIMULATE("run", "slow-package.yaml", "--set", "workload.jitter=1%", "--set",
                 text_of("simulation.max_iterations=%d", budget));
        ASSERT(summary_number("iteration.leaps") > 0 && summary_number("iteration.counted") >= 3);
        ASSERT(summary_number("iteration.slowdown_low") < summary_number("iteration.slowdown"));
    }
}

static void assert_has_width(const char *name, const char *unit) {
    const double value = summary_number(text_of("%s%s", name, unit));
    ASSERT(summary_number(text_of("%s_low%s", name, unit)) < value);
    ASSERT(summary_number(text_of("%s_high%s", name, unit)) > value);
}

static void energies_and_costs_have_intervals(void **state) {
    (void)state;
    SIMULATE("run", "jitter.yaml", "--set", "workload.power.floor=300 W", "--set",
             "photonics.tuner.kind=ideal", "--set", "simulation.max_iterations=24");
    assert_has_width("mitigation.floor.added_energy", "_j");
    // A floor slows nothing, and both runs have the same draws.
    ASSERT(summary_number("mitigation.floor.added_time_low_s") == 0 &&
           summary_number("mitigation.floor.added_time_high_s") == 0);
    assert_has_width("energy.sent.link_j_per_bit", "");
    SIMULATE("run", "cliff.yaml", "--set", "workload.jitter=1%", "--set",
             "simulation.max_iterations=24");
    assert_has_width("energy.tuning_j_per_bit", "");
    assert_has_width("energy.link_j_per_bit", "");
    SIMULATE("cluster", "jitter.yaml", "--set", "network.topology=flat", "--set",
             "cluster.duration=1 s");
    assert_has_width("cluster.mean_progress", "");
}

/* A fixed number of iterations is the first replica alone. */
static void a_life_rests_on_every_replica(void **state) {
    (void)state;
    static const char key[] = "endurance.iterations_to_first_failure";
    const char *wears = "photonics.tuner.kind=ferroelectric";
    SIMULATE("run", "jitter.yaml", "--set", wears, "--set", "simulation.iterations=200");
    const double long_run = summary_number(key);
    SIMULATE("run", "jitter.yaml", "--set", wears, "--set", "simulation.iterations=10");
    const double first = summary_number(key);
    SIMULATE("run", "jitter.yaml", "--set", wears, "--set",
             "simulation={max_iterations: 40, precision: 1e-9}");
    ASSERT(summary_number(key) != first && interval_holds(key, long_run));
}

static double decoding_step_s(int batch, const char *draw) {
    SIMULATE("run", "two-gpus", "--set", "simulation.iterations=40", "--set",
             text_of("workload={model: qwen3-30b-a3b, layers: 2, routing_draw: %s, "
                     "plan: {dp: 1, tp: 1, pp: 1, ep: 1, microbatches: 1}, "
                     "inference: {phase: decode, batch: %d, context: 16}}",
                     draw, batch));
    assert_has_width("inference.tokens_per_second", "");
    return summary_number("iteration.baseline_s");
}

/* Decoding takes the time of reading the busy experts. Sixteen tokens that each choose 8 of 128
 * leave an expert idle with the chance (15/16)^16. */
static void random_routing_leaves_experts_idle_in_decoding(void **state) {
    (void)state;
    const double half_s = decoding_step_s(8, "fixed"), all_s = decoding_step_s(16, "fixed");
    const double busy = 64 + 64 * (decoding_step_s(16, "auto") - half_s) / (all_s - half_s);
    ASSERT_RELATIVE("busy experts", busy, 128 * (1 - pow(15.0 / 16, 16)), 0.04);
}

#define SMALL_MODEL \
    "olmoe-placement", "--set", "workload={layers: 1, plan: {dp: 1, ep: 4, microbatches: 1}}", \
        "--set", "network={rows: 2, columns: 2}"

static void a_model_varies_unless_its_jitter_is_zero(void **state) {
    (void)state;
    SIMULATE("run", SMALL_MODEL, "--set", "simulation.max_iterations=24");
    ASSERT(summary_number("iteration.replicas") == 4);
    ASSERT(summary_number("iteration.baseline_high_s") >
           summary_number("iteration.baseline_low_s"));
    SIMULATE("network", SMALL_MODEL);
    const double nominal_s = summary_number("network.makespan_s");
    SIMULATE("run", SMALL_MODEL, "--set", "workload.jitter=0");
    ASSERT(summary_number("iteration.replicas") == 1);
    ASSERT_RELATIVE("baseline", summary_number("iteration.baseline_high_s"), nominal_s, 1e-12);
    SIMULATE("run", "two-gpus");
    assert_string_equal(json_string_value(summary_find("iteration.settled_by")), "cycle");
}

static void an_optimisers_gain_is_measured_on_fresh_draws_or_tried_with_jitter(void **state) {
    (void)state;
    SIMULATE("optimize", "placement", SMALL_MODEL, "--set", "placement.iterations=12");
    const double before_s = summary_number("comparison.before_s");
    ASSERT(before_s != summary_number("placements.given.mean_s"));
    ASSERT_RELATIVE("given", before_s, summary_number("placements.given.mean_s"), 0.2);
    SIMULATE("optimize", "placement", SMALL_MODEL, "--set", "placement.iterations=12", "--set",
             "workload.jitter=0");
    ASSERT(summary_number("comparison.speedup_with_jitter_high") >
           summary_number("comparison.speedup_with_jitter_low"));
}

static void a_plans_gain_is_not_credited_to_the_topology(void **state) {
    (void)state;
    SIMULATE("optimize", "topology", "plan-gain.yaml", "--set", "simulation.iterations=1", "--set",
             "workload={layers: 1, plan: {dp: 1, sequence: 256}}");
    ASSERT_CONTAINS(headline(), "a new plan and topology");
    ASSERT(summary_number("comparison.plan_speedup") > 1);
    ASSERT_RELATIVE("split",
                    summary_number("comparison.plan_speedup") *
                        summary_number("comparison.topology_speedup"),
                    summary_number("comparison.speedup"), 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_machine_that_repeats_sees_the_far_side_of_its_cliff),
        cmocka_unit_test(a_run_goes_on_until_its_precision_and_gives_the_same_bytes_on_any_threads),
        cmocka_unit_test(even_iterations_do_not_rule_out_rare_stalls),
        cmocka_unit_test(a_run_that_ends_before_its_first_long_stall_has_no_upper_end),
        cmocka_unit_test(replicas_in_step_do_not_make_a_long_cycle_look_known),
        cmocka_unit_test(nine_intervals_in_ten_hold_the_long_run_mean),
        cmocka_unit_test(the_staged_coupling_owns_up_to_the_stalls_that_it_leaves_out),
        cmocka_unit_test(short_iterations_settle_only_at_the_steady_temperature),
        cmocka_unit_test(a_tuner_that_writes_settles_at_its_long_run_slowdown),
        cmocka_unit_test(no_simulated_iteration_stalls_at_the_required_rate),
        cmocka_unit_test(time_lost_behind_a_stalled_neighbour_is_stall_time),
        cmocka_unit_test(copper_has_no_ring_energy),
        cmocka_unit_test(skipping_follows_a_package_that_warms_slowly),
        cmocka_unit_test(a_tie_has_no_winner),
        cmocka_unit_test(a_headline_names_the_depth_and_the_life),
        cmocka_unit_test(a_short_run_on_a_slow_package_has_an_interval),
        cmocka_unit_test(energies_and_costs_have_intervals),
        cmocka_unit_test(a_life_rests_on_every_replica),
        cmocka_unit_test(random_routing_leaves_experts_idle_in_decoding),
        cmocka_unit_test(a_model_varies_unless_its_jitter_is_zero),
        cmocka_unit_test(an_optimisers_gain_is_measured_on_fresh_draws_or_tried_with_jitter),
        cmocka_unit_test(a_plans_gain_is_not_credited_to_the_topology),
    };
    return test_exit_status(cmocka_run_group_tests(tests, enter, NULL));
}
