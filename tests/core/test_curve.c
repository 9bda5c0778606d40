#include "core/curve.h"
#include "core/decay.h"
#include "core/random.h"
#include "tests/support/support.h"

#include <float.h>

typedef struct {
    double rate_per_s[RDR_CURVE_MAX_TERMS], weight_k[RDR_CURVE_MAX_TERMS];
} term_storage;

static rdr_curve random_curve(rdr_rng *rng, term_storage *storage) {
    rdr_curve curve = {.start = rdr_rng_integer(rng, 0, 1000000),
                       .terms = (int32_t)rdr_rng_integer(rng, 0, RDR_CURVE_MAX_TERMS),
                       .rate_per_s = storage->rate_per_s,
                       .weight_k = storage->weight_k};
    for (int n = 0; n < 4; n++)
        curve.polynomial[n] = rdr_rng_uniform(rng, -5.0, 5.0);
    for (int32_t k = 0; k < curve.terms; k++) {
        const double place = (k + rdr_rng_uniform(rng, 0.0, 1.0)) / curve.terms;
        storage->rate_per_s[k] = 0.1 * pow(1e6, place);
        storage->weight_k[k] = rdr_rng_uniform(rng, -2.0, 2.0);
    }
    return curve;
}

static void one_term_matches_the_library_exponential(void **state) {
    (void)state;
    const double one = 1.0;
    const rdr_curve curve = {.terms = 1, .rate_per_s = &one, .weight_k = &one};
    for (int i = 0; i < 100000; i++) {
        const double x = i * 1e-3;
        ASSERT_RELATIVE("exp", rdr_curve_at(&curve, x).value_c, exp(-x), 4 * DBL_EPSILON);
    }
    ASSERT(rdr_curve_at(&curve, 0.0).value_c == 1.0);
    ASSERT(rdr_curve_at(&curve, 1e300).value_c == 0.0);
}

static void value_and_slope_match_a_plain_sum(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 2000; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        term_storage storage;
        const rdr_curve curve = random_curve(&rng, &storage);
        const double s = pow(10.0, rdr_rng_uniform(&rng, -7.0, 0.5)), *c = curve.polynomial;
        double value = c[0] + c[1] * s + c[2] * s * s + c[3] * s * s * s;
        double slope = c[1] + 2 * c[2] * s + 3 * c[3] * s * s;
        for (int32_t k = 0; k < curve.terms; k++) {
            const double term = curve.weight_k[k] * exp(-curve.rate_per_s[k] * s);
            value += term;
            slope -= curve.rate_per_s[k] * term;
        }
        ASSERT_NEAR("value", rdr_curve_at(&curve, s).value_c, value, 1e-12);
        ASSERT_NEAR("slope", rdr_curve_at(&curve, s).slope_k_per_s, slope, 1e-9);
    }
}

static void ranges_enclose_every_derivative(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 2000; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        term_storage storage;
        const rdr_curve curve = random_curve(&rng, &storage);
        const rdr_time first = curve.start + rdr_ticks(pow(10.0, rdr_rng_uniform(&rng, -7.0, 0.0)));
        const rdr_time span = rdr_ticks(pow(10.0, rdr_rng_uniform(&rng, -7.0, 0.0)));
        rdr_sample from, to, inner;
        rdr_range ranges[RDR_SAMPLE_ORDERS];
        rdr_curve_sample(&curve, first, &from);
        rdr_curve_sample(&curve, first + span, &to);
        rdr_sample_ranges(&from, &to, ranges);
        for (int i = 0; i <= 50; i++) {
            rdr_curve_sample(&curve, first + span * i / 50, &inner);
            for (int n = 0; n < RDR_SAMPLE_ORDERS; n++) {
                const double got = inner.derivative[n];
                const double noise = 1e-13 * (100.0 + fabs(from.travel[n]));
                if (!(got >= ranges[n].low - noise && got <= ranges[n].high + noise))
                    FAIL("seed %d: derivative %d is outside its range", (int)seed, n);
            }
        }
    }
}

/* Its times lie on both sides of the table's reach. */
static void a_table_gives_the_plain_sum_and_its_integral(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 40; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        term_storage storage;
        rdr_curve curve = random_curve(&rng, &storage);
        rdr_arena arena = {0};
        curve.terms -= curve.terms % RDR_DECAY_LANES;
        curve.polynomial[1] = curve.polynomial[2] = curve.polynomial[3] = 0.0;
        curve.table = rdr_decay_table_create(curve.rate_per_s, (size_t)curve.terms, &arena);
        for (int i = 0; i < 100; i++) {
            const rdr_time elapsed = rdr_ticks(pow(10.0, rdr_rng_uniform(&rng, -13.0, 0.5)));
            const double s = rdr_seconds(elapsed), half_s = rdr_seconds(elapsed / 2);
            double value = curve.polynomial[0], slope = 0.0, area = value * (s - half_s);
            for (int32_t k = 0; k < curve.terms; k++) {
                const double rate = curve.rate_per_s[k], term = curve.weight_k[k] * exp(-rate * s);
                value += term;
                slope -= rate * term;
                area += (curve.weight_k[k] * exp(-rate * half_s) - term) / rate;
            }
            rdr_sample got;
            rdr_curve_sample(&curve, curve.start + elapsed, &got);
            ASSERT_NEAR("value", got.derivative[0], value, 1e-12);
            ASSERT_NEAR("slope", got.derivative[1], slope, 1e-9);
            ASSERT_NEAR(
                "area",
                rdr_curve_integrate(&curve, curve.start + elapsed / 2, got.time).integral_c_s, area,
                1e-12);
        }
        rdr_arena_clear(&arena);
    }
}

static void the_slope_never_leaves_its_enclosure(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 500; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        term_storage storage;
        rdr_curve curve = random_curve(&rng, &storage);
        curve.polynomial[2] = curve.polynomial[3] = 0.0;
        const rdr_range slopes = rdr_curve_slopes(&curve);
        ASSERT(isfinite(slopes.high - slopes.low));
        for (int i = 0; i <= 100; i++) {
            const double slope = rdr_curve_at(&curve, pow(10.0, 0.1 * i - 8.0)).slope_k_per_s;
            if (!(slope >= slopes.low - 1e-9 && slope <= slopes.high + 1e-9))
                FAIL("seed %d: the slope %g is outside its enclosure", (int)seed, slope);
        }
    }
}

static void widening_finds_turning_points(void **state) {
    (void)state;
    // y - y^2, with y = exp(-100 s), peaks at 1/4.
    const rdr_curve bump = {.polynomial = {60.0},
                            .terms = 2,
                            .rate_per_s = (const double[]){100.0, 200.0},
                            .weight_k = (const double[]){1.0, -1.0}};
    rdr_extremes extremes = RDR_NO_EXTREMES;
    rdr_curve_widen(&bump, RDR_NEVER, &extremes);
    ASSERT_NEAR("min", extremes.min_c, 60.0, 1e-9);
    ASSERT_NEAR("max", extremes.max_c, 60.25, 1e-9);
    ASSERT_NEAR("slope", extremes.peak_slope_k_per_s, 100.0, 1e-7);

    // A falling smooth step is steepest halfway, at 3/2 of its mean slope.
    const rdr_curve step = {.start = 5, .polynomial = {60.0, 0.0, -300.0, 200.0}};
    rdr_curve_widen(&step, 5 + rdr_ticks(1.2), &extremes);
    ASSERT_NEAR("min", extremes.min_c, -40.0, 1e-9);
    ASSERT_NEAR("max", extremes.max_c, 60.25, 1e-9);
    ASSERT_RELATIVE("slope", extremes.peak_slope_k_per_s, 150.0, 2e-9);
}

static void widening_agrees_with_dense_samples(void **state) {
    (void)state;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        term_storage storage;
        const rdr_curve curve = random_curve(&rng, &storage);
        rdr_extremes got = RDR_NO_EXTREMES, want = RDR_NO_EXTREMES;
        rdr_curve_widen(&curve, curve.start + rdr_ticks(1.0), &got);
        for (int i = 0; i <= 5000; i++) {
            const rdr_curve_point point = rdr_curve_at(&curve, pow(i / 5000.0, 6.0));
            want.min_c = fmin(want.min_c, point.value_c);
            want.max_c = fmax(want.max_c, point.value_c);
            want.peak_slope_k_per_s = fmax(want.peak_slope_k_per_s, fabs(point.slope_k_per_s));
        }
        ASSERT(got.min_c <= want.min_c + 1e-9 && got.max_c >= want.max_c - 1e-9);
        ASSERT_NEAR("min", got.min_c, want.min_c, 1e-4);
        ASSERT_NEAR("max", got.max_c, want.max_c, 1e-4);
        ASSERT_RELATIVE("slope", got.peak_slope_k_per_s, want.peak_slope_k_per_s, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_term_matches_the_library_exponential),
        cmocka_unit_test(value_and_slope_match_a_plain_sum),
        cmocka_unit_test(ranges_enclose_every_derivative),
        cmocka_unit_test(a_table_gives_the_plain_sum_and_its_integral),
        cmocka_unit_test(the_slope_never_leaves_its_enclosure),
        cmocka_unit_test(widening_finds_turning_points),
        cmocka_unit_test(widening_agrees_with_dense_samples),
    };
    return RUN_TESTS(tests);
}
