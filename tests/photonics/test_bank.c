/* Stall windows against closed forms. */
#include "tests/photonics/fixtures.h"

static changes windows_of(const char *tuner, double rate_k_per_s, const rdr_curve *pieces,
                          size_t count) {
    rdr_photonics_model *model = default_model(tuner, rate_k_per_s);
    const changes seen = follow_history(model, &(rdr_probe_history){pieces, count, RDR_NEVER});
    rdr_photonics_model_free(model);
    return seen;
}

static double detuning_at(rdr_bank *bank, const rdr_curve *curve, double time_s) {
    follow(bank, curve, rdr_ticks(time_s), &(changes){0});
    return rdr_bank_detuning_m(bank);
}

static void a_heating_step_stalls_a_slewing_tuner_once(void **state) {
    (void)state;
    const changes seen = windows_of("thermo-optic", RATE_K_PER_S, &heating_step, 1);
    ASSERT(seen.count == 2);
    ASSERT_NEAR("stall", rdr_seconds(seen.at[0]), 2.2476e-3, 1e-7);
    ASSERT_NEAR("recovery", rdr_seconds(seen.at[1]), 48.6724e-3, 1e-7);
    for (size_t i = 0; i < seen.count; i++) {
        const double t = rdr_seconds(seen.at[i]);
        ASSERT_NEAR("residual", -3.6 * expm1(-50.0 * t) - RATE_K_PER_S * t, BUDGET_K, 2e-10);
    }

    rdr_photonics_model *model = default_model("thermo-optic", RATE_K_PER_S);
    rdr_bank *bank = bank_on(model, &heating_step);
    ASSERT_NEAR("peak", detuning_at(bank, &heating_step, 21.156e-3), 82.221e-12, 1e-15);
    ASSERT(detuning_at(bank, &heating_step, 53.6631e-3) > 0.0);
    ASSERT(detuning_at(bank, &heating_step, 53.6633e-3) == 0.0);
    rdr_bank_free(bank);
    rdr_photonics_model_free(model);

    ASSERT(windows_of("thermo-optic", 118.14, &heating_step, 1).count == 2);
    ASSERT(windows_of("thermo-optic", 118.16, &heating_step, 1).count == 0);
}

static void no_tuner_and_a_rate_of_zero_stall_for_good(void **state) {
    (void)state;
    const char *const tuners[] = {"none", "thermo-optic"};
    for (size_t i = 0; i < RDR_COUNT(tuners); i++) {
        const changes seen = windows_of(tuners[i], 0.0, &heating_step, 1);
        ASSERT(seen.count == 1);
        ASSERT_NEAR(tuners[i], rdr_seconds(seen.at[0]), -log1p(-BUDGET_K / 3.6) / 50.0, 2e-12);
    }
}

static void a_ramp_and_a_hold_give_the_closed_form(void **state) {
    (void)state;
    const double slopes[] = {100.0, -100.0, 1e3, -1e6}, starts_s[] = {0.0, 3e6}, ramp_s = 0.01;
    for (size_t i = 0; i < RDR_COUNT(slopes) * RDR_COUNT(starts_s); i++) {
        const double slope = slopes[i / 2];
        rdr_curve pieces[] = {line_from(starts_s[i % 2], START_C, slope),
                              line_from(0.0, START_C + slope * ramp_s, 0.0)};
        pieces[1].start = pieces[0].start + rdr_ticks(ramp_s);
        const changes seen = windows_of("thermo-optic", RATE_K_PER_S, pieces, 2);
        ASSERT(seen.count == 2);
        ASSERT_NEAR("stall", rdr_seconds(seen.at[0] - pieces[0].start),
                    BUDGET_K / (fabs(slope) - RATE_K_PER_S), 1e-11);
        ASSERT_NEAR("recovery", rdr_seconds(seen.at[1] - pieces[0].start),
                    (fabs(slope) * ramp_s - BUDGET_K) / RATE_K_PER_S, 1e-11);
    }
}

static void a_reversing_ramp_stalls_on_both_sides(void **state) {
    (void)state;
    const rdr_curve pieces[] = {line_from(0.0, START_C, 162.5),
                                line_from(0.01, START_C + 1.625, -187.5)};
    const changes seen = windows_of("thermo-optic", RATE_K_PER_S, pieces, 2);
    // 1 K behind at the turn; the gap closes at 250 K/s, then opens at 125 K/s.
    ASSERT(seen.count == 3);
    ASSERT_NEAR("recovery", rdr_seconds(seen.at[1]), 0.01 + (1.0 - BUDGET_K) / 250.0, 1e-11);
    ASSERT_NEAR("second stall", rdr_seconds(seen.at[2]), 0.014 + BUDGET_K / 125.0, 1e-11);
}

static void a_window_of_nanoseconds_is_found_in_an_endless_call(void **state) {
    (void)state;
    // h (y - y^2), with y = exp(-r t), is over the budget while |y - 1/2| < gap.
    const double gaps[] = {0.1, 1e-3, 1e-4}, rate = 1e5;
    for (size_t i = 0; i < RDR_COUNT(gaps); i++) {
        const double gap = gaps[i], height = BUDGET_K / (0.25 - gap * gap);
        const rdr_curve bump = {.polynomial = {START_C},
                                .terms = 2,
                                .rate_per_s = (const double[]){rate, 2.0 * rate},
                                .weight_k = (const double[]){height, -height}};
        const changes seen = windows_of("none", 0.0, &bump, 1);
        ASSERT(seen.count == 2);
        ASSERT_NEAR("stall", rdr_seconds(seen.at[0]), -log(0.5 + gap) / rate, 1e-11);
        ASSERT_NEAR("recovery", rdr_seconds(seen.at[1]), -log(0.5 - gap) / rate, 1e-11);
    }
}

static void signals_that_rest_on_a_guard_do_not_chatter(void **state) {
    (void)state;
    const double slopes[] = {RATE_K_PER_S, -RATE_K_PER_S, nextafter(RATE_K_PER_S, INFINITY), 0.0};
    for (size_t i = 0; i < RDR_COUNT(slopes); i++) {
        const rdr_curve ramp = line_from(0.0, START_C, slopes[i]);
        ASSERT(windows_of("thermo-optic", RATE_K_PER_S, &ramp, 1).count == 0);
    }
    const double rates[] = {50.0, 50.0};
    rdr_curve curve = {.polynomial = {START_C + BUDGET_K, 0.0},
                       .terms = 1,
                       .rate_per_s = rates,
                       .weight_k = (const double[]){-BUDGET_K}};
    ASSERT(windows_of("none", 0.0, &curve, 1).count <= 1);
    curve.polynomial[1] = RATE_K_PER_S;
    ASSERT(windows_of("thermo-optic", RATE_K_PER_S, &curve, 1).count <= 1);
    curve.terms = 2;
    curve.weight_k = (const double[]){1.0, -1.0};
    ASSERT(windows_of("thermo-optic", RATE_K_PER_S, &curve, 1).count == 0);
    curve.polynomial[1] = 0.0;
    ASSERT(windows_of("thermo-optic", 0.0, &curve, 1).count == 0);
}

static void a_jump_is_an_instant_drift(void **state) {
    (void)state;
    const rdr_curve pieces[] = {line_from(0.0, START_C, 0.0), line_from(1.0, START_C - 1.0, 0.0)};
    const changes seen = windows_of("thermo-optic", RATE_K_PER_S, pieces, 2);
    ASSERT(seen.count == 2 && seen.at[0] == pieces[1].start);
    ASSERT_NEAR("recovery", rdr_seconds(seen.at[1]), 1.0 + (1.0 - BUDGET_K) / RATE_K_PER_S, 1e-11);

    // Half a millikelvin is made up at 50 K/s, in 10 us.
    rdr_photonics_model *model = default_model("thermo-optic", RATE_K_PER_S);
    const rdr_curve nudged = line_from(0.0, START_C + 5e-4, 12.5);
    const double times_s[] = {4e-6, 9.9e-6, 10.1e-6, 1.0};
    for (size_t i = 0; i < RDR_COUNT(times_s); i++) {
        rdr_bank *bank = bank_on(model, &pieces[0]);
        ASSERT_NEAR("detuning", detuning_at(bank, &nudged, times_s[i]),
                    80e-12 * fmax(0.0, 5e-4 - 50.0 * times_s[i]), 1e-22);
        rdr_bank_free(bank);
    }
    rdr_photonics_model_free(model);
}

static void drift_may_be_negative_or_nil(void **state) {
    (void)state;
    const double drifts[] = {-80e-12, 0.0};
    for (size_t i = 0; i < RDR_COUNT(drifts); i++) {
        rdr_photonics_params params = default_params("thermo-optic", RATE_K_PER_S);
        params.ring.drift_m_per_k = drifts[i];
        rdr_photonics_model *model = model_of(&params);
        const bool athermal = drifts[i] == 0.0;
        ASSERT(rdr_photonics_describe(model)->never_stalls == athermal);
        rdr_bank *bank = bank_on(model, &heating_step);
        ASSERT_NEAR("peak", detuning_at(bank, &heating_step, 21.156e-3),
                    athermal ? 0.0 : -82.221e-12, 1e-15);
        ASSERT(rdr_bank_capacity(bank) == (athermal ? 1.0 : 0.0));
        rdr_bank_free(bank);
        rdr_photonics_model_free(model);
    }
}

static void a_coarse_step_moves_the_tuner_once(void **state) {
    (void)state;
    static const struct {
        double time_s, rise_k, residual_k, capacity;
    } steps[] = {
        {0.004, 0.2, 0.0, 1.0},  {0.008, 1.0, 0.55, 0.0},  {0.008, 1.0, 0.55, 0.0},
        {0.016, 1.0, 0.05, 1.0}, {0.020, 0.0, -0.70, 0.0}, {0.100, 0.0, 0.0, 1.0},
    };
    rdr_photonics_model *model = default_model("thermo-optic", RATE_K_PER_S);
    rdr_bank *bank = bank_on(model, &heating_step);
    for (size_t i = 0; i < RDR_COUNT(steps); i++) {
        ASSERT_OK(rdr_bank_step(bank, rdr_ticks(steps[i].time_s), START_C + steps[i].rise_k,
                                &test_error));
        ASSERT(rdr_bank_time(bank) == rdr_ticks(steps[i].time_s));
        ASSERT_NEAR("detuning", rdr_bank_detuning_m(bank), 80e-12 * steps[i].residual_k, 1e-22);
        ASSERT(rdr_bank_capacity(bank) == steps[i].capacity);
    }
    rdr_bank_free(bank);
    rdr_photonics_model_free(model);
}

static void a_bank_is_lost_only_if_it_never_recovers(void **state) {
    (void)state;
    const rdr_curve runaway = line_from(0.0, START_C, 100.0);
    const rdr_curve bump = {.polynomial = {START_C},
                            .terms = 2,
                            .rate_per_s = (const double[]){0.1, 100.0},
                            .weight_k = (const double[]){5.0, -5.0}};
    const struct {
        const char *tuner;
        double rate_k_per_s;
        const rdr_curve *curve;
        const char *cause;
    } cases[] = {
        {"none", 0.0, &heating_step, "no tuner"},
        {"none", 0.0, &bump, NULL},
        {"thermo-optic", 0.0, &heating_step, "photonics.tuner.rate is 0 K/ms"},
        {"thermo-optic", 1e-3, &heating_step, NULL},
        {"thermo-optic", RATE_K_PER_S, &runaway, "too slow"},
    };
    for (size_t i = 0; i < RDR_COUNT(cases); i++) {
        rdr_photonics_model *model = default_model(cases[i].tuner, cases[i].rate_k_per_s);
        rdr_bank *bank = bank_on(model, cases[i].curve);
        char why[256] = "";
        ASSERT(!rdr_bank_is_lost(bank, cases[i].curve, why, sizeof why));
        ASSERT_OK(rdr_bank_advance(bank, cases[i].curve, RDR_NEVER, &test_error));
        ASSERT(rdr_bank_capacity(bank) == 0.0);
        ASSERT(rdr_bank_is_lost(bank, cases[i].curve, why, sizeof why) == (cases[i].cause != NULL));
        if (cases[i].cause) ASSERT_CONTAINS(why, cases[i].cause);
        rdr_bank_free(bank);
        rdr_photonics_model_free(model);
    }
}

/* On a ramp the residual grows at the slope less the rate, which is just what the bound assumes. */
static void a_ramp_is_quiet_until_its_stall(void **state) {
    (void)state;
    rdr_photonics_model *model = default_model("thermo-optic", RATE_K_PER_S);
    for (int side = -1; side <= 1; side += 2) {
        const rdr_curve ramp = line_from(0.0, START_C, side * 200.0);
        rdr_bank *bank = bank_on(model, &ramp);
        ASSERT_RELATIVE("quiet", rdr_seconds(rdr_bank_quiet_until(bank, &ramp)),
                        BUDGET_K / (200.0 - RATE_K_PER_S), 2e-3);
        rdr_bank_free(bank);
    }
    rdr_photonics_model_free(model);
}

/* Returns how many of the history's quiet times were not nil. */
static int check_quiet_times(const rdr_photonics_model *model, const rdr_probe_history *history,
                             uint64_t seed) {
    rdr_bank *bank = bank_on(model, history->pieces);
    int slept = 0;
    for (size_t i = 0; i < history->count; i++) {
        const rdr_curve *piece = &history->pieces[i];
        while (rdr_bank_time(bank) < piece_end(history, i)) {
            const rdr_time quiet = rdr_bank_quiet_until(bank, piece);
            const uint32_t before = rdr_bank_condition(bank);
            slept += quiet > rdr_bank_time(bank);
            ASSERT_OK(rdr_bank_advance(bank, piece, piece_end(history, i), &test_error));
            if (rdr_bank_condition(bank) != before && rdr_bank_time(bank) < quiet)
                FAIL("seed %d: a bank changed within its quiet time", (int)seed);
        }
    }
    rdr_bank_free(bank);
    return slept;
}

static void no_bank_changes_within_its_quiet_time(void **state) {
    (void)state;
    static const char *const tuners[] = {"thermo-optic", "trim-only", "hybrid"};
    int slept = 0;
    for (uint64_t seed = 1; seed <= 600; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        rdr_photonics_params params = default_params(tuners[seed % RDR_COUNT(tuners)],
                                                     pow(10.0, rdr_rng_uniform(&rng, 1.0, 3.5)));
        if (seed % 2) params.link.recovery_s = 1e-4;
        if (seed % 5 == 0) params.stall.mode = RDR_STALL_GRADED;
        rdr_photonics_model *model = model_of(&params);
        random_history drift;
        fill_random_history(&rng, 0.1, &drift);
        slept += check_quiet_times(model, &drift.history, seed);
        rdr_photonics_model_free(model);
    }
    ASSERT(slept > 600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heating_step_stalls_a_slewing_tuner_once),
        cmocka_unit_test(no_tuner_and_a_rate_of_zero_stall_for_good),
        cmocka_unit_test(a_ramp_and_a_hold_give_the_closed_form),
        cmocka_unit_test(a_reversing_ramp_stalls_on_both_sides),
        cmocka_unit_test(a_window_of_nanoseconds_is_found_in_an_endless_call),
        cmocka_unit_test(signals_that_rest_on_a_guard_do_not_chatter),
        cmocka_unit_test(a_jump_is_an_instant_drift),
        cmocka_unit_test(drift_may_be_negative_or_nil),
        cmocka_unit_test(a_coarse_step_moves_the_tuner_once),
        cmocka_unit_test(a_bank_is_lost_only_if_it_never_recovers),
        cmocka_unit_test(a_ramp_is_quiet_until_its_stall),
        cmocka_unit_test(no_bank_changes_within_its_quiet_time),
    };
    return RUN_TESTS(tests);
}
