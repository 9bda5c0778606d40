/* Laws that hold on any temperature history. */
#include "tests/photonics/fixtures.h"

#include <stdio.h>

static double random_rate(rdr_rng *rng) {
    return pow(10.0, rdr_rng_uniform(rng, 1.0, 4.0));
}

/* A plain tuner on steps that are short just after each piece's start, where the drift is fast. It
 * must agree with the windows wherever its residual is not within its own error of the budget. */
static void compare_with_fine_steps(const rdr_probe_history *history, double rate_k_per_s,
                                    const changes *seen, uint64_t seed) {
    enum { STEPS = 8000 };
    double correction_c = START_C;
    size_t passed = 0;
    for (size_t i = 0; i < history->count; i++) {
        const rdr_curve *piece = &history->pieces[i];
        const double length_s = rdr_seconds(piece_end(history, i) - piece->start);
        double last_s = 0.0;
        for (int step = 1; step <= STEPS; step++) {
            const double share = (double)step / STEPS, s = length_s * share * share * share;
            const double drift_c = rdr_curve_at(piece, s).value_c;
            const double reach_k = rate_k_per_s * (s - last_s);
            correction_c += fmax(-reach_k, fmin(reach_k, drift_c - correction_c));
            last_s = s;
            while (passed < seen->count && seen->at[passed] <= piece->start + rdr_ticks(s))
                passed++;
            const double beyond_k = fabs(drift_c - correction_c) - BUDGET_K;
            if (step < STEPS && fabs(beyond_k) > 1e-3 && (beyond_k > 0.0) != (passed % 2 == 1))
                FAIL("seed %d, piece %zu, %g s in: %g K beyond the budget after %zu changes",
                     (int)seed, i, s, beyond_k, passed);
        }
    }
}

static void windows_match_a_finely_stepped_tuner(void **state) {
    (void)state;
    size_t windows = 0, short_windows = 0;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        random_history made;
        fill_random_history(&rng, seed % 2 ? 0.0 : 0.1, &made);
        const double rate_k_per_s = seed % 10 == 0 ? 0.0 : random_rate(&rng);
        rdr_photonics_model *model = default_model("thermo-optic", rate_k_per_s);
        const changes seen = follow_history(model, &made.history);
        compare_with_fine_steps(&made.history, rate_k_per_s, &seen, seed);
        windows += seen.count / 2;
        for (size_t i = 1; i < seen.count; i += 2)
            short_windows += seen.at[i] - seen.at[i - 1] < rdr_ticks(50e-6);
        rdr_photonics_model_free(model);
    }
    if (windows < 500 || short_windows < 20)
        FAIL("only %zu windows, %zu of them short", windows, short_windows);
}

/* Stops at random, and each time looks ahead with a copy, as the closed loop does. */
static changes follow_in_fits(rdr_bank *bank, rdr_bank *scout, const rdr_probe_history *history,
                              rdr_rng *rng) {
    changes seen = {0};
    for (size_t i = 0; i < history->count; i++) {
        const rdr_time end = piece_end(history, i);
        while (rdr_bank_time(bank) < end) {
            rdr_bank_copy(scout, bank);
            ASSERT_OK(rdr_bank_advance(scout, &history->pieces[i], end, &test_error));
            const rdr_time stride = rdr_ticks(pow(10.0, rdr_rng_uniform(rng, -12.0, -3.0)));
            const rdr_time until = rdr_earlier(rdr_bank_time(bank) + stride, rdr_bank_time(scout));
            follow(bank, &history->pieces[i], until, &seen);
        }
    }
    return seen;
}

static void check_contract(const char *tuner, uint64_t seed) {
    char label[64];
    snprintf(label, sizeof label, "%s, seed %d", tuner, (int)seed);
    rdr_rng rng = rdr_rng_seeded(seed);
    random_history made;
    fill_random_history(&rng, seed % 2 ? 0.0 : 5e-4, &made);
    rdr_photonics_model *model = default_model(tuner, random_rate(&rng));
    const rdr_photonics_info *info = rdr_photonics_describe(model);
    rdr_bank *bank = bank_on(model, made.pieces), *scout = bank_on(model, made.pieces);
    assert_string_equal(info->tuner, tuner);
    ASSERT(rdr_bank_capacity(bank) == 1.0 && rdr_bank_detuning_m(bank) == 0.0);

    const changes whole = follow_history(model, &made.history);
    const changes parts = follow_in_fits(bank, scout, &made.history, &rng);
    ASSERT_NEAR(label, (double)parts.count, (double)whole.count, 0.0);
    for (size_t i = 0; i < whole.count; i++)
        ASSERT_NEAR(label, (double)(parts.at[i] - whole.at[i]), 0.0, 0.0);
    // A sampled loop stays out through its ripple, and has events for as long as the drift moves.
    const bool sampled = rdr_tuner_parts(&(rdr_tuner_params){.kind = tuner}) & RDR_TUNER_SAMPLER;
    const bool beyond = fabs(rdr_bank_detuning_m(bank)) > info->budget_m;
    if (beyond || !sampled) ASSERT(beyond == (rdr_bank_capacity(bank) == 0.0));
    if (info->never_stalls) ASSERT(whole.count == 0 && rdr_bank_detuning_m(bank) == 0.0);

    rdr_bank *stepped = bank_on(model, made.pieces);
    ASSERT_OK(rdr_bank_step(stepped, made.history.end, START_C + 1e3, &test_error));
    ASSERT(rdr_bank_capacity(stepped) ==
           (info->never_stalls || info->perfect_foresight ? 1.0 : 0.0));
    follow(bank, &made.pieces[made.history.count - 1],
           sampled ? made.history.end + rdr_ticks(0.02) : RDR_NEVER, &(changes){0});

    rdr_bank_free(stepped);
    rdr_bank_free(scout);
    rdr_bank_free(bank);
    rdr_photonics_model_free(model);
}

static void every_tuner_keeps_the_contract_wherever_calls_stop(void **state) {
    (void)state;
    for (size_t i = 0; rdr_tuner_name(i); i++)
        for (uint64_t seed = 1; seed <= seeds_for(rdr_tuner_name(i), 200); seed++)
            check_contract(rdr_tuner_name(i), seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_match_a_finely_stepped_tuner),
        cmocka_unit_test(every_tuner_keeps_the_contract_wherever_calls_stop),
    };
    return RUN_TESTS(tests);
}
