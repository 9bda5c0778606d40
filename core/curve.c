/* A curve's values, derivatives and integrals, in vector lanes. */
#include "core/curve.h"

#include "core/runtime.h"

#include <stddef.h>
#include <string.h>

/* Sums run in four lanes whatever the processor's width, so their order never changes. With eight,
 * AVX2 spills every vector to memory. */
enum { LANES = 4 };
typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t lane_bits __attribute__((vector_size(LANES * sizeof(double))));

#define INLINED static inline __attribute__((always_inline))
#define MAGNITUDE(x) ((lanes)((lane_bits)(x) & (UINT64_MAX >> 1)))

/* A term counts as nil after this many time constants, well before it would turn subnormal. */
static const double FADED = 100.0;

/* Multiplies by exp(-x), x >= 0, to a few ulp. libm's exp is not vectorised, and its last bit
 * depends on the processor. */
INLINED void decay(lanes *amount, const lanes *x) {
    const double ln2_head = 0x1.62e42feep-1, ln2_tail = 0x1.a39ef35793c76p-33;
    const double to_integer = 0x1.8p52;
    const lane_bits alive = ((lane_bits)(FADED - *x) >> 63) - 1;
    const lanes held = (lanes)((lane_bits)*x & alive);

    // exp(-x) = 2^n exp(r), with |r| <= ln(2)/2.
    const lanes rounded = to_integer - held * M_LOG2E;
    const lanes n = rounded - to_integer;
    const lanes r = (n * -ln2_head - held) - n * ln2_tail;
    const lanes power = (lanes)((((lane_bits)rounded + 1023) << 52) & alive);

    // Taylor's series, grouped so that few steps wait for one another.
    const lanes r2 = r * r, r4 = r2 * r2;
    const lanes low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    const lanes middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    const lanes high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600);
    *amount *= (1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power;
}

INLINED void load(lanes *to, const double *from, int32_t available) {
    if (available >= LANES) {
        memcpy(to, from, sizeof *to);
        return;
    }
    *to = (lanes){from[0], available > 1 ? from[1] : 0.0, available > 2 ? from[2] : 0.0, 0.0};
}

INLINED double total(const lanes *x) {
    return ((*x)[0] + (*x)[2]) + ((*x)[1] + (*x)[3]);
}

/* Each exponential and each of its derivatives is monotone, so what is left of their magnitudes
 * tells how far they have travelled. */
RDR_VECTORISED static void add_exponentials(const rdr_curve *curve, double elapsed_s,
                                            rdr_sample *sample) {
    lanes sum[RDR_SAMPLE_ORDERS] = {{0}}, left[RDR_SAMPLE_ORDERS] = {{0}};
    for (int32_t k = 0; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= FADED; k += LANES) {
        lanes rate, term;
        load(&rate, curve->rate_per_s + k, curve->terms - k);
        load(&term, curve->weight_k + k, curve->terms - k);
        if (elapsed_s > 0.0) {
            const lanes x = rate * elapsed_s;
            decay(&term, &x);
        }
#pragma GCC unroll 4
        for (int n = 0; n < RDR_SAMPLE_ORDERS; n++) {
            sum[n] += term;
            left[n] += MAGNITUDE(term);
            term *= -rate;
        }
    }
#pragma GCC unroll 4
    for (int n = 0; n < RDR_SAMPLE_ORDERS; n++) {
        sample->derivative[n] += total(&sum[n]);
        sample->travel[n] -= total(&left[n]);
    }
}

INLINED void differentiate_cubic(double c0, double c1, double c2, double c3, double s,
                                 double derivative[RDR_SAMPLE_ORDERS]) {
    derivative[0] = c0 + s * (c1 + s * (c2 + s * c3));
    derivative[1] = c1 + s * (2.0 * c2 + s * 3.0 * c3);
    derivative[2] = 2.0 * c2 + s * 6.0 * c3;
    derivative[3] = 6.0 * c3;
}

static void evaluate(const rdr_curve *curve, double elapsed_s, rdr_sample *sample) {
    const double *c = curve->polynomial;
    differentiate_cubic(c[0], c[1], c[2], c[3], elapsed_s, sample->derivative);
    differentiate_cubic(0.0, fabs(c[1]), fabs(c[2]), fabs(c[3]), elapsed_s, sample->travel);
    if (curve->terms > 0) add_exponentials(curve, elapsed_s, sample);
}

rdr_curve_point rdr_curve_at(const rdr_curve *curve, double elapsed_s) {
    rdr_sample sample;
    evaluate(curve, elapsed_s, &sample);
    return (rdr_curve_point){sample.derivative[0], sample.derivative[1]};
}

void rdr_curve_sample(const rdr_curve *curve, rdr_time time, rdr_sample *sample) {
    sample->time = time;
    evaluate(curve, rdr_seconds(time - curve->start), sample);
}

/* Loads the terms from `k` on, as they are after `elapsed_s`. */
INLINED void load_terms(const rdr_curve *curve, int32_t k, double elapsed_s, lanes *rate,
                        lanes *term) {
    load(rate, curve->rate_per_s + k, curve->terms - k);
    load(term, curve->weight_k + k, curve->terms - k);
    const lanes x = *rate * elapsed_s;
    if (elapsed_s > 0.0) decay(term, &x);
}

static rdr_curve shift_polynomial(const rdr_curve *curve, rdr_time start) {
    const double *c = curve->polynomial;
    double d[RDR_SAMPLE_ORDERS];
    differentiate_cubic(c[0], c[1], c[2], c[3], rdr_seconds(start - curve->start), d);
    return (rdr_curve){.start = start, .polynomial = {d[0], d[1], 0.5 * d[2], c[3]}};
}

RDR_VECTORISED static int32_t decay_weights(const rdr_curve *curve, double elapsed_s,
                                            double *weight_k) {
    int32_t k = 0;
    for (; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= FADED; k += LANES) {
        lanes rate, term;
        load_terms(curve, k, elapsed_s, &rate, &term);
        for (int i = 0; i < LANES && k + i < curve->terms; i++)
            weight_k[k + i] = term[i];
    }
    return k < curve->terms ? k : curve->terms;
}

rdr_curve rdr_curve_rebase(const rdr_curve *curve, rdr_time start, double *weight_k) {
    rdr_curve moved = shift_polynomial(curve, start);
    moved.terms = decay_weights(curve, rdr_seconds(start - curve->start), weight_k);
    moved.rate_per_s = curve->rate_per_s;
    moved.weight_k = weight_k;
    return moved;
}

RDR_VECTORISED static double stride_exponentials(const rdr_curve *curve, double elapsed_s,
                                                 double step_s, int32_t count, double *value_c) {
    enum { GROUPS = 2 * RDR_CURVE_MAX_TERMS / LANES };
    lanes term[GROUPS], ratio[GROUPS], sag = {0};
    int32_t groups = 0;
    for (int32_t k = 0; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= FADED; k += LANES) {
        lanes rate;
        load_terms(curve, k, elapsed_s, &rate, &term[groups]);
        const lanes x = rate * step_s, square = x * x;
        ratio[groups] = (lanes){1.0, 1.0, 1.0, 1.0};
        decay(&ratio[groups], &x);
        // Above how far exp(-x s) sags below its chord over s from 0 to 1, for any x.
        sag += MAGNITUDE(term[groups]) * square / (square + 8.0);
        groups++;
    }
    for (int32_t i = 0; i < count; i++) {
        while (groups > 0 &&
               curve->rate_per_s[(ptrdiff_t)(groups - 1) * LANES] * (elapsed_s + i * step_s) > 40.0)
            groups--;
        lanes sum = {0};
        for (int32_t g = 0; g < groups; g++) {
            sum += term[g];
            term[g] *= ratio[g];
        }
        value_c[i] += total(&sum);
    }
    return total(&sag);
}

double rdr_curve_stride(const rdr_curve *curve, rdr_time from, rdr_time step, int32_t count,
                        double *value_c) {
    const rdr_curve cubic = shift_polynomial(curve, from);
    const double *c = cubic.polynomial, step_s = rdr_seconds(step);
    for (int32_t i = 0; i < count; i++) {
        const double s = i * step_s;
        value_c[i] = c[0] + s * (c[1] + s * (c[2] + s * c[3]));
    }
    const double bend = 2.0 * fabs(c[2]) + 6.0 * fabs(c[3]) * count * step_s;
    return bend * step_s * step_s / 8.0 +
           stride_exponentials(curve, rdr_seconds(from - curve->start), step_s, count, value_c);
}

typedef struct {
    double integral, ends, travel; /**< `ends` is the sum of the first and the last value. */
} area_sums;

RDR_VECTORISED static void integrate_exponentials(const rdr_curve *curve, double elapsed_s,
                                                  double span_s, area_sums *sums) {
    lanes integral = {0}, ends = {0}, travel = {0};
    for (int32_t k = 0; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= FADED; k += LANES) {
        lanes rate, first;
        load_terms(curve, k, elapsed_s, &rate, &first);
        lanes last = first;
        const lanes x = rate * span_s;
        decay(&last, &x);
        const lanes fall = first - last;
        integral += fall / (rate + 1e-300); // A spare lane's rate is 0.
        ends += first + last;
        travel += MAGNITUDE(fall);
    }
    sums->integral += total(&integral);
    sums->ends += total(&ends);
    sums->travel += total(&travel);
}

rdr_curve_area rdr_curve_integrate(const rdr_curve *curve, rdr_time from, rdr_time to) {
    const rdr_curve cubic = shift_polynomial(curve, from);
    const double *c = cubic.polynomial, s = rdr_seconds(to - from);
    area_sums sums = {s * (c[0] + s * (c[1] / 2 + s * (c[2] / 3 + s * c[3] / 4))),
                      2.0 * c[0] + s * (c[1] + s * (c[2] + s * c[3])),
                      s * (fabs(c[1]) + s * (fabs(c[2]) + s * fabs(c[3])))};
    if (curve->terms > 0) integrate_exponentials(curve, rdr_seconds(from - curve->start), s, &sums);
    return (rdr_curve_area){sums.integral,
                            {0.5 * (sums.ends - sums.travel), 0.5 * (sums.ends + sums.travel)}};
}
