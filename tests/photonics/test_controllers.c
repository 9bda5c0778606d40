/* Users' control laws: transfer functions against closed forms, and what a function is given. */
#include "photonics/tuner/transfer_function.h"
#include "tests/photonics/fixtures.h"

#include <complex.h>

static double complex polynomial_at(const double *coefficients, size_t count, double complex x) {
    double complex sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = sum * x + coefficients[i];
    return sum;
}

/* Tustin's filter answers at the frequency w as the function of s does at (2 / T) tan(w T / 2). */
static void a_function_of_s_keeps_its_frequency_response(void **state) {
    (void)state;
    const double period_s = 50e-6;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        const size_t below = (size_t)rdr_rng_integer(&rng, 1, RDR_MAX_COEFFICIENTS),
                     above = (size_t)rdr_rng_integer(&rng, 1, (int64_t)below);
        double numerator[RDR_MAX_COEFFICIENTS], denominator[RDR_MAX_COEFFICIENTS];
        for (size_t i = 0; i < RDR_MAX_COEFFICIENTS; i++) {
            numerator[i] = rdr_rng_uniform(&rng, 0.1, 1) * pow(1e4, (double)i);
            denominator[i] = rdr_rng_uniform(&rng, 0.1, 1) * pow(1e4, (double)i);
        }
        const rdr_transfer_function given = {
            {numerator, above}, {denominator, below}, RDR_DOMAIN_S};
        rdr_filter filter;
        ASSERT_OK(rdr_filter_make(&given, period_s, &filter, &test_error));
        const double angle = rdr_rng_uniform(&rng, 0.3, 2.0);
        const double complex z = cexp(I * angle), s = I * 2 / period_s * tan(angle / 2);
        const double complex ratio =
            polynomial_at(filter.numerator, below, z) /
            polynomial_at(filter.denominator, below, z) /
            (polynomial_at(numerator, above, s) / polynomial_at(denominator, below, s));
        if (!(cabs(ratio - 1) < 1e-6)) FAIL("seed %d: off by %g", (int)seed, cabs(ratio - 1));
    }
}

static rdr_photonics_params linear(rdr_polynomial numerator, rdr_polynomial denominator,
                                   rdr_domain domain) {
    rdr_photonics_params params = default_params("linear", 0);
    params.tuner.transfer_function = (rdr_transfer_function){numerator, denominator, domain};
    return params;
}

#define POLYNOMIAL(...) \
    ((rdr_polynomial){(const double[]){__VA_ARGS__}, RDR_COUNT(((const double[]){__VA_ARGS__}))})

static double detuning_after(const rdr_photonics_params *params, const rdr_curve *curve) {
    rdr_photonics_model *model = model_of(params);
    rdr_bank *bank = bank_on(model, curve);
    follow(bank, curve, rdr_ticks(0.5), &(changes){0});
    const double detuning_m = rdr_bank_detuning_m(bank);
    rdr_bank_free(bank);
    rdr_photonics_model_free(model);
    return detuning_m;
}

static void steady_errors_are_those_of_the_final_value_theorem(void **state) {
    (void)state;
    const rdr_curve ramp = line_from(0, START_C, 10);
    rdr_photonics_params params = linear(POLYNOMIAL(0.5), POLYNOMIAL(1), RDR_DOMAIN_Z);
    ASSERT_RELATIVE("P", detuning_after(&params, &heating_step), 3.6 * 80e-12 / 1.5, 1e-6);
    params.tuner.heater.crosstalk = 0.25;
    ASSERT_RELATIVE("crosstalk", detuning_after(&params, &heating_step), 3.6 * 80e-12 / 1.75, 1e-6);
    params = linear(POLYNOMIAL(0, 0.1, 2000), POLYNOMIAL(1, 0), RDR_DOMAIN_S);
    ASSERT_RELATIVE("PI", detuning_after(&params, &ramp), 10 * 80e-12 / 2000, 1e-6);
    params = linear(POLYNOMIAL(2000, 1e6), POLYNOMIAL(1, 0, 0), RDR_DOMAIN_S);
    ASSERT_NEAR("two integrators", detuning_after(&params, &ramp), 0, 1e-18);
}

static void assert_refused(rdr_photonics_params params, const char *part) {
    rdr_photonics_model *model = NULL;
    ASSERT_REFUSED(rdr_photonics_model_create(&params, NULL, &model, &test_error), RDR_EINPUT,
                   part);
}

static void laws_that_cannot_work_are_refused(void **state) {
    (void)state;
    assert_refused(default_params("custom", 0), "a scenario file cannot give");
    assert_refused(default_params("linear", 0), "needs a coefficient");
    assert_refused(linear(POLYNOMIAL(1), POLYNOMIAL(0, 0), RDR_DOMAIN_S), "needs a coefficient");
    assert_refused(linear(POLYNOMIAL(1, 1, 1), POLYNOMIAL(1, 0), RDR_DOMAIN_S), "a filter");
    assert_refused(linear(POLYNOMIAL(1, 1), POLYNOMIAL(1), RDR_DOMAIN_Z), "from the future");
    assert_refused(linear(POLYNOMIAL(1), POLYNOMIAL(1, -2e4), RDR_DOMAIN_S), "without bound");
    assert_refused(linear(POLYNOMIAL(-3300), POLYNOMIAL(1, 0), RDR_DOMAIN_S), "unstable");
    // Round a heater this quick, an integrator is stable up to a gain of 2 in each sample.
    assert_refused(linear(POLYNOMIAL(2.01, 0), POLYNOMIAL(1, -1), RDR_DOMAIN_Z), "grows 1.01 ");
    const rdr_photonics_params stable =
        linear(POLYNOMIAL(1.99, 0), POLYNOMIAL(1, -1), RDR_DOMAIN_Z);
    ASSERT_NEAR("at rest", detuning_after(&stable, &heating_step), 0, 1e-18);
}

static double keep_reading(double time_s, const rdr_monitor *monitor, double *state,
                           void *context) {
    (void)time_s;
    *(rdr_monitor *)context = *monitor;
    return state[0];
}

static void a_monitor_reads_the_lorentzian_and_the_actuators_range(void **state) {
    (void)state;
    rdr_monitor seen;
    const rdr_controller holds = {keep_reading, &seen,
                                  .initial_state = {-3.6 * 80e-12 + 96.875e-12}};
    rdr_photonics_params params = default_params("custom", 0);
    params.tuner.controller = &holds;
    params.tuner.heater.range_m = 4000e-12;
    // The drive leaves half a linewidth of the drift.
    ASSERT_RELATIVE("detuning", detuning_after(&params, &heating_step), 96.875e-12, 1e-9);
    ASSERT_RELATIVE("error", seen.error_m, -96.875e-12, 1e-9);
    ASSERT_RELATIVE("drop", seen.drop, 0.5, 1e-9);
    ASSERT_RELATIVE("dithered", seen.dithered_error_m, -96.875e-12 / 4, 1e-9);
    ASSERT_RELATIVE("least", seen.least_drive_m, -1000e-12, 1e-12);
    ASSERT_RELATIVE("most", seen.most_drive_m, 3000e-12, 1e-12);
    ASSERT(seen.drive_m == holds.initial_state[0] && seen.period_s == 1e-4);

    // Of 16 levels 66.7 pm apart, the third to the blue is nearest.
    params.tuner.kind = "ferroelectric-custom";
    ASSERT_RELATIVE("level", detuning_after(&params, &heating_step), 288e-12 - 200e-12, 1e-9);
    ASSERT_RELATIVE("least level", seen.least_drive_m, -8 * 1000e-12 / 15, 1e-12);
    ASSERT_RELATIVE("most level", seen.most_drive_m, 7 * 1000e-12 / 15, 1e-12);
}

static double integrate_outside(double time_s, const rdr_monitor *monitor, double *state,
                                void *context) {
    (void)time_s, (void)state;
    return *(double *)context += 0.1 * monitor->error_m;
}

static void a_faulty_function_ends_the_run(void **state) {
    (void)state;
    rdr_monitor seen;
    double integral_m = 0;
    const struct {
        rdr_controller controller;
        const char *message;
    } cases[] = {
        {{keep_reading, &seen, .initial_state = {NAN}}, "at 0.0001 s the controller's drive"},
        {{keep_reading, &seen, .initial_state = {20}}, "not in metres"},
        {{.function = integrate_outside, .context = &integral_m}, "in two ways"}};
    for (size_t i = 0; i < 2 * RDR_COUNT(cases); i++) {
        rdr_photonics_params params = default_params("custom", 0);
        params.tuner.controller = &cases[i / 2].controller;
        rdr_photonics_model *model = model_of(&params);
        rdr_bank *bank = bank_on(model, &heating_step);
        ASSERT_REFUSED(i % 2 ? rdr_bank_step(bank, rdr_ticks(1), START_C + 1, &test_error)
                             : rdr_bank_advance(bank, &heating_step, RDR_NEVER, &test_error),
                       RDR_ESIMULATION, cases[i / 2].message);
        rdr_bank_free(bank);
        rdr_photonics_model_free(model);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_of_s_keeps_its_frequency_response),
        cmocka_unit_test(steady_errors_are_those_of_the_final_value_theorem),
        cmocka_unit_test(laws_that_cannot_work_are_refused),
        cmocka_unit_test(a_monitor_reads_the_lorentzian_and_the_actuators_range),
        cmocka_unit_test(a_faulty_function_ends_the_run),
    };
    return RUN_TESTS(tests);
}
