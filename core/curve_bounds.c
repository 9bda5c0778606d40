/* Bounds on a curve between two samples, and the search for its extremes. */
#include "core/curve.h"

#include <stdbool.h>

static const double WIDEN_TOLERANCE = 1e-9;
enum { MOST_GUESSES = 8 };

/* The furthest that a function can stray between two values: out at one extreme slope and back at
 * the other. */
static rdr_range reach(double first, double last, rdr_range slope, double span_s) {
    const rdr_range ends = {rdr_smaller(first, last), rdr_larger(first, last)};
    if (slope.low >= 0.0 || slope.high <= 0.0) return ends;
    const double rise = last - first, width = slope.high - slope.low;
    const double peak = first + slope.high / width * (rise - slope.low * span_s);
    const double trough = first + slope.low / width * (slope.high * span_s - rise);
    return (rdr_range){rdr_smaller(ends.low, trough), rdr_larger(ends.high, peak)};
}

void rdr_sample_ranges(const rdr_sample *from, const rdr_sample *to,
                       rdr_range ranges[RDR_SAMPLE_ORDERS]) {
    const double span_s = rdr_seconds(to->time - from->time);
    ranges[RDR_SAMPLE_ORDERS - 1] = rdr_sample_rough_range(from, to, RDR_SAMPLE_ORDERS - 1);
    for (int n = RDR_SAMPLE_ORDERS - 2; n >= 0; n--) {
        const rdr_range rough = rdr_sample_rough_range(from, to, n);
        const rdr_range fine = reach(from->derivative[n], to->derivative[n], ranges[n + 1], span_s);
        ranges[n] =
            (rdr_range){rdr_larger(fine.low, rough.low), rdr_smaller(fine.high, rough.high)};
    }
}

/* At any time the terms' decays fall from each to the next. So by Abel's summation, their weighted
 * sum is a mean of the weights' partial sums and 0. */
rdr_range rdr_curve_slopes(const rdr_curve *curve) {
    const double *c = curve->polynomial;
    if (c[2] != 0.0 || c[3] != 0.0) return (rdr_range){-INFINITY, INFINITY};
    double sum = c[1];
    rdr_range slopes = {sum, sum};
    for (int32_t k = 0; k < curve->terms; k++) {
        sum -= curve->weight_k[k] * curve->rate_per_s[k];
        slopes = rdr_range_including(slopes, sum);
    }
    return slopes;
}

rdr_time rdr_curve_split(const rdr_curve *curve, rdr_time from, rdr_time to) {
    const rdr_time half = (to - from) / 2;
    if (curve->terms == 0) return from + half;
    const double age = (double)(from - curve->start) + 1e12 / curve->rate_per_s[curve->terms - 1];
    const double span = (double)(to - from);
    if (!(span > 3.0 * age)) return from + half;
    return from + rdr_later(1, (rdr_time)(sqrt(age * (age + span)) - age));
}

static void include_sample(const rdr_sample *sample, rdr_extremes *extremes) {
    extremes->min_c = rdr_smaller(sample->derivative[0], extremes->min_c);
    extremes->max_c = rdr_larger(sample->derivative[0], extremes->max_c);
    extremes->peak_slope_k_per_s =
        rdr_larger(fabs(sample->derivative[1]), extremes->peak_slope_k_per_s);
}

static bool exceeds(rdr_range value, rdr_range slope, const rdr_extremes *extremes) {
    const double peak = extremes->peak_slope_k_per_s;
    return value.low < extremes->min_c - WIDEN_TOLERANCE ||
           value.high > extremes->max_c + WIDEN_TOLERANCE ||
           rdr_larger(-slope.low, slope.high) > peak + WIDEN_TOLERANCE * (1.0 + peak);
}

/* Newton's guess at where the value, or else the slope, turns between two samples; 0 if none. */
static rdr_time guess_turn(const rdr_sample *from, const rdr_sample *to) {
    for (int n = 1; n <= 2; n++) {
        if (!(from->derivative[n] * to->derivative[n] < 0.0)) continue;
        const rdr_sample *near = fabs(from->derivative[n]) < fabs(to->derivative[n]) ? from : to;
        const double ticks = (double)(near->time - from->time) -
                             1e12 * near->derivative[n] / near->derivative[n + 1];
        if (ticks >= 1.0 && ticks < (double)(to->time - from->time))
            return rdr_earlier(from->time + (rdr_time)ticks, to->time - 1);
    }
    return 0;
}

/* Branch and bound: only a span that might hold a new extreme is divided. Guesses need not halve a
 * span, so their number is limited. */
static void widen_between(const rdr_curve *curve, const rdr_sample *from, const rdr_sample *to,
                          int guesses, rdr_extremes *extremes) {
    if (to->time - from->time < 2) return;
    if (!exceeds(rdr_sample_rough_range(from, to, 0), rdr_sample_rough_range(from, to, 1),
                 extremes))
        return;
    rdr_range ranges[RDR_SAMPLE_ORDERS];
    rdr_sample_ranges(from, to, ranges);
    if (!exceeds(ranges[0], ranges[1], extremes)) return;
    const rdr_time turn = guesses > 0 ? guess_turn(from, to) : 0;
    rdr_sample middle;
    rdr_curve_sample(curve, turn ? turn : rdr_curve_split(curve, from->time, to->time), &middle);
    include_sample(&middle, extremes);
    widen_between(curve, from, &middle, guesses - (turn != 0), extremes);
    widen_between(curve, &middle, to, guesses - (turn != 0), extremes);
}

void rdr_curve_widen(const rdr_curve *curve, rdr_time until, rdr_extremes *extremes) {
    rdr_sample from, to;
    rdr_curve_sample(curve, curve->start, &from);
    rdr_curve_sample(curve, rdr_later(curve->start, rdr_earlier(until, RDR_TIME_LIMIT)), &to);
    include_sample(&from, extremes);
    include_sample(&to, extremes);
    widen_between(curve, &from, &to, MOST_GUESSES, extremes);
}
