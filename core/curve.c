/* A curve's values, derivatives and integrals, in vector lanes. */
#include "core/curve.h"

#include "core/decay.h"
#include "core/runtime.h"

#include <stddef.h>

enum { LANES = RDR_DECAY_LANES };

#define MAGNITUDE(x) ((rdr_lanes)((rdr_lane_bits)(x) & (UINT64_MAX >> 1)))

RDR_INLINED void load(rdr_lanes *to, const double *from, int32_t available) {
    if (available >= LANES) {
        memcpy(to, from, sizeof *to);
        return;
    }
    *to = (rdr_lanes){from[0], available > 1 ? from[1] : 0.0, available > 2 ? from[2] : 0.0, 0.0};
}

/* Loads the terms from `k` on, as they are after `elapsed_s`. */
RDR_INLINED void load_terms(const rdr_curve *curve, int32_t k, double elapsed_s, rdr_lanes *rate,
                            rdr_lanes *term) {
    load(rate, curve->rate_per_s + k, curve->terms - k);
    load(term, curve->weight_k + k, curve->terms - k);
    const rdr_lanes x = *rate * elapsed_s;
    if (elapsed_s > 0.0) rdr_decay_by_series(term, &x);
}

RDR_INLINED double total(const rdr_lanes *x) {
    return ((*x)[0] + (*x)[2]) + ((*x)[1] + (*x)[3]);
}

/* The total of each of four vectors, in one. */
RDR_INLINED void totals(const rdr_lanes x[4], rdr_lanes *result) {
    const rdr_lanes a = (rdr_lanes){x[0][0], x[1][0], x[0][2], x[1][2]} +
                        (rdr_lanes){x[0][1], x[1][1], x[0][3], x[1][3]};
    const rdr_lanes b = (rdr_lanes){x[2][0], x[3][0], x[2][2], x[3][2]} +
                        (rdr_lanes){x[2][1], x[3][1], x[2][3], x[3][3]};
    *result = (rdr_lanes){a[0], a[1], b[0], b[1]} + (rdr_lanes){a[2], a[3], b[2], b[3]};
}

/* Each exponential and each of its derivatives is monotone, so what is left of their magnitudes
 * tells how far they have travelled. The odd orders lack their sign. */
typedef struct {
    rdr_lanes sum[RDR_SAMPLE_ORDERS], left[RDR_SAMPLE_ORDERS];
} order_sums;

RDR_INLINED void add_orders(order_sums *sums, const rdr_lanes *rate, const rdr_lanes *value) {
    rdr_lanes term = *value;
#pragma GCC unroll 4
    for (int n = 0; n < RDR_SAMPLE_ORDERS; n++) {
        sums->sum[n] += term;
        sums->left[n] += MAGNITUDE(term);
        term *= *rate;
    }
}

RDR_INLINED void differentiate_cubic(double c0, double c1, double c2, double c3, double s,
                                     rdr_lanes *derivative) {
    *derivative = (rdr_lanes){c0 + s * (c1 + s * (c2 + s * c3)), c1 + s * (2.0 * c2 + s * 3.0 * c3),
                              2.0 * c2 + s * 6.0 * c3, 6.0 * c3};
}

RDR_INLINED void evaluate_cubic(const rdr_curve *curve, double elapsed_s, rdr_lanes *derivative,
                                rdr_lanes *travel) {
    const double *c = curve->polynomial;
    differentiate_cubic(c[0], c[1], c[2], c[3], elapsed_s, derivative);
    differentiate_cubic(0.0, fabs(c[1]), fabs(c[2]), fabs(c[3]), elapsed_s, travel);
}

RDR_INLINED void store_sample(const order_sums *sums, const rdr_lanes *cubic,
                              const rdr_lanes *cubic_travel, rdr_sample *sample) {
    rdr_lanes derivative, travel;
    totals(sums->sum, &derivative);
    totals(sums->left, &travel);
    derivative = *cubic + derivative * (rdr_lanes){1.0, -1.0, 1.0, -1.0};
    travel = *cubic_travel - travel;
    memcpy(sample->derivative, &derivative, sizeof derivative);
    memcpy(sample->travel, &travel, sizeof travel);
}

RDR_VECTORISED static void evaluate(const rdr_curve *curve, double elapsed_s, rdr_sample *sample) {
    order_sums sums = {{{0}}, {{0}}};
    for (int32_t k = 0; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= RDR_FADED;
         k += LANES) {
        rdr_lanes rate, term;
        load_terms(curve, k, elapsed_s, &rate, &term);
        add_orders(&sums, &rate, &term);
    }
    rdr_lanes cubic, travel;
    evaluate_cubic(curve, elapsed_s, &cubic, &travel);
    store_sample(&sums, &cubic, &travel, sample);
}

RDR_VECTORISED static void look_up(const rdr_curve *curve, rdr_time elapsed, rdr_sample *sample) {
    const rdr_decay_rows rows = rdr_decay_rows_of(curve->table, elapsed);
    order_sums sums = {{{0}}, {{0}}};
    for (size_t k = 0; k < (size_t)curve->terms; k += LANES) {
        rdr_lanes rate, term;
        memcpy(&rate, curve->rate_per_s + k, sizeof rate);
        memcpy(&term, curve->weight_k + k, sizeof term);
        if (elapsed > 0) rdr_decay_by_rows(&term, &rows, k);
        add_orders(&sums, &rate, &term);
    }
    store_sample(&sums, &(rdr_lanes){curve->polynomial[0]}, &(rdr_lanes){0}, sample);
}

rdr_curve_point rdr_curve_at(const rdr_curve *curve, double elapsed_s) {
    rdr_sample sample;
    evaluate(curve, elapsed_s, &sample);
    return (rdr_curve_point){sample.derivative[0], sample.derivative[1]};
}

void rdr_curve_sample(const rdr_curve *curve, rdr_time time, rdr_sample *sample) {
    const rdr_time elapsed = time - curve->start;
    sample->time = time;
    if (rdr_decay_is_tabled(curve->table, elapsed))
        look_up(curve, elapsed, sample);
    else
        evaluate(curve, rdr_seconds(elapsed), sample);
}

static rdr_curve shift_polynomial(const rdr_curve *curve, rdr_time start) {
    const double *c = curve->polynomial;
    rdr_lanes d;
    differentiate_cubic(c[0], c[1], c[2], c[3], rdr_seconds(start - curve->start), &d);
    return (rdr_curve){.start = start, .polynomial = {d[0], d[1], 0.5 * d[2], c[3]}};
}

RDR_VECTORISED static int32_t decay_weights(const rdr_curve *curve, double elapsed_s,
                                            double *weight_k) {
    int32_t k = 0;
    for (; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= RDR_FADED; k += LANES) {
        rdr_lanes rate, term;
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
    rdr_lanes term[GROUPS], ratio[GROUPS], sag = {0};
    int32_t groups = 0;
    for (int32_t k = 0; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= RDR_FADED;
         k += LANES) {
        rdr_lanes rate;
        load_terms(curve, k, elapsed_s, &rate, &term[groups]);
        const rdr_lanes x = rate * step_s, square = x * x;
        ratio[groups] = (rdr_lanes){1.0, 1.0, 1.0, 1.0};
        rdr_decay_by_series(&ratio[groups], &x);
        // Above how far exp(-x s) sags below its chord over s from 0 to 1, for any x.
        sag += MAGNITUDE(term[groups]) * square / (square + 8.0);
        groups++;
    }
    for (int32_t i = 0; i < count; i++) {
        while (groups > 0 &&
               curve->rate_per_s[(ptrdiff_t)(groups - 1) * LANES] * (elapsed_s + i * step_s) > 40.0)
            groups--;
        rdr_lanes sum = {0};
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

typedef struct {
    rdr_lanes integral, ends, travel;
} area_lanes;

RDR_INLINED void add_area(area_lanes *area, const rdr_lanes *rate, const rdr_lanes *first,
                          const rdr_lanes *last) {
    const rdr_lanes fall = *first - *last;
    area->integral += fall / (*rate + 1e-300); // A spare lane's rate is 0.
    area->ends += *first + *last;
    area->travel += MAGNITUDE(fall);
}

RDR_INLINED void add_totals(const area_lanes *area, area_sums *sums) {
    sums->integral += total(&area->integral);
    sums->ends += total(&area->ends);
    sums->travel += total(&area->travel);
}

RDR_VECTORISED static void integrate_exponentials(const rdr_curve *curve, double elapsed_s,
                                                  double span_s, area_sums *sums) {
    area_lanes area = {{0}, {0}, {0}};
    for (int32_t k = 0; k < curve->terms && curve->rate_per_s[k] * elapsed_s <= RDR_FADED;
         k += LANES) {
        rdr_lanes rate, first;
        load_terms(curve, k, elapsed_s, &rate, &first);
        rdr_lanes last = first;
        const rdr_lanes x = rate * span_s;
        rdr_decay_by_series(&last, &x);
        add_area(&area, &rate, &first, &last);
    }
    add_totals(&area, sums);
}

RDR_VECTORISED static void integrate_by_table(const rdr_curve *curve, rdr_time from, rdr_time to,
                                              area_sums *sums) {
    const rdr_decay_rows to_first = rdr_decay_rows_of(curve->table, from - curve->start),
                         to_last = rdr_decay_rows_of(curve->table, to - curve->start);
    area_lanes area = {{0}, {0}, {0}};
    for (size_t k = 0; k < (size_t)curve->terms; k += LANES) {
        rdr_lanes rate, first;
        memcpy(&rate, curve->rate_per_s + k, sizeof rate);
        memcpy(&first, curve->weight_k + k, sizeof first);
        rdr_lanes last = first;
        rdr_decay_by_rows(&first, &to_first, k);
        rdr_decay_by_rows(&last, &to_last, k);
        add_area(&area, &rate, &first, &last);
    }
    add_totals(&area, sums);
}

rdr_curve_area rdr_curve_integrate(const rdr_curve *curve, rdr_time from, rdr_time to) {
    const double s = rdr_seconds(to - from);
    area_sums sums = {s * curve->polynomial[0], 2.0 * curve->polynomial[0], 0.0};
    if (rdr_decay_is_tabled(curve->table, to - curve->start)) {
        integrate_by_table(curve, from, to, &sums);
    } else {
        const rdr_curve cubic = shift_polynomial(curve, from);
        const double *c = cubic.polynomial;
        sums = (area_sums){s * (c[0] + s * (c[1] / 2 + s * (c[2] / 3 + s * c[3] / 4))),
                           2.0 * c[0] + s * (c[1] + s * (c[2] + s * c[3])),
                           s * (fabs(c[1]) + s * (fabs(c[2]) + s * fabs(c[3])))};
        if (curve->terms > 0)
            integrate_exponentials(curve, rdr_seconds(from - curve->start), s, &sums);
    }
    return (rdr_curve_area){sums.integral,
                            {0.5 * (sums.ends - sums.travel), 0.5 * (sums.ends + sums.travel)}};
}
