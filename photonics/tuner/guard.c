#include "photonics/tuner/guard.h"

#include <stddef.h>

/* An enclosure may overlap a limit by this much, which is rounding error. Otherwise a signal that
 * runs along a limit would be divided down to single ticks. */
static const double OVERLAP = 1e-12;

enum { MOST_HALLEY_STEPS = 12 };

typedef struct {
    const rdr_signal *signal;
    const rdr_band *band;
    rdr_sample *exit; /**< NULL if it is enough to know that there is one. */
} search;

void rdr_signal_correct(const rdr_signal *signal, rdr_sample *sample) {
    if (!signal->correction) return;
    const double *c = signal->correction->polynomial;
    if (signal->correction->terms == 0 && c[2] == 0.0 && c[3] == 0.0) {
        const double elapsed_s = rdr_seconds(sample->time - signal->correction->start);
        sample->derivative[0] -= c[0] + elapsed_s * c[1];
        sample->derivative[1] -= c[1];
        sample->travel[0] += elapsed_s * fabs(c[1]);
        return;
    }
    rdr_sample correction;
    rdr_curve_sample(signal->correction, sample->time, &correction);
    for (int n = 0; n < RDR_SAMPLE_ORDERS; n++) {
        sample->derivative[n] -= correction.derivative[n];
        sample->travel[n] += correction.travel[n];
    }
}

static void sample_signal(const rdr_signal *signal, rdr_time time, rdr_sample *sample) {
    rdr_curve_sample(signal->drift, time, sample);
    rdr_signal_correct(signal, sample);
}

static bool is_outside(const rdr_band *band, int order, const rdr_sample *sample) {
    return sample->derivative[order] < band->derivative[order].low ||
           sample->derivative[order] > band->derivative[order].high;
}

static bool breaks_any_limit(const rdr_band *band, const rdr_sample *sample) {
    for (int n = 0; n < RDR_BAND_ORDERS; n++)
        if (is_outside(band, n, sample)) return true;
    return false;
}

static bool may_leave(rdr_range limits, rdr_range range) {
    return range.low < limits.low - OVERLAP || range.high > limits.high + OVERLAP;
}

/* Where a function crosses 0 between its ends, as a share of the way. The inverse is taken to be a
 * cubic with the ends' slopes, which are per whole way; a slope near 0 is held to what keeps the
 * cubic monotone. */
static double first_guess(double first, double last, double first_slope, double last_slope) {
    const double rise = last - first, u = -first / rise;
    const double a = rise / rdr_larger(first_slope, rise / 3),
                 b = rise / rdr_larger(last_slope, rise / 3);
    return u + u * (1.0 - u) * ((1.0 - u) * (a - 1.0) - u * (b - 1.0));
}

/* Moves `exit` back to the first tick outside, for a derivative that is monotone after `from`.
 * A sample holds the two further derivatives that Halley's method needs. Each step is kept within
 * the bracket, and where the method does not converge the bracket is halved. */
static void refine(const search *task, int order, const rdr_sample *from, rdr_sample *exit) {
    const rdr_range limits = task->band->derivative[order];
    const bool above = exit->derivative[order] > limits.high;
    const double limit = above ? limits.high : limits.low, outwards = above ? 1.0 : -1.0;
    const double width = (double)(exit->time - from->time), scale = outwards * width * 1e-12;
    rdr_time inside = from->time, origin = from->time;
    double ticks = width * first_guess(outwards * (from->derivative[order] - limit),
                                       outwards * (exit->derivative[order] - limit),
                                       scale * from->derivative[order + 1],
                                       scale * exit->derivative[order + 1]);
    for (int step = 0; exit->time - inside > 1; step++) {
        const bool is_sound = step < MOST_HALLEY_STEPS && ticks > (double)(inside - origin) - 2.0 &&
                              ticks < (double)(exit->time - origin) + 2.0;
        const rdr_time wanted =
            is_sound ? origin + (rdr_time)ticks : inside + (exit->time - inside) / 2;
        origin = rdr_later(inside + 1, rdr_earlier(wanted, exit->time - 1));
        rdr_sample sample;
        sample_signal(task->signal, origin, &sample);
        const double excess = sample.derivative[order] - limit,
                     slope = sample.derivative[order + 1];
        if (outwards * excess > 0.0)
            *exit = sample;
        else
            inside = origin;
        ticks =
            -1e12 * excess * slope / (slope * slope - 0.5 * excess * sample.derivative[order + 2]);
    }
}

static bool is_clearly_inside(const rdr_band *band, const rdr_sample *from, const rdr_sample *to) {
    for (int n = 0; n < RDR_BAND_ORDERS; n++)
        if (may_leave(band->derivative[n], rdr_sample_rough_range(from, to, n))) return false;
    return true;
}

/* Whether the span's end tells all: each derivative either keeps inside or is monotone. */
static bool is_isolated(const rdr_band *band, const rdr_sample *from, const rdr_sample *to) {
    if (to->time - from->time < 2) return true;
    rdr_range ranges[RDR_SAMPLE_ORDERS];
    rdr_sample_ranges(from, to, ranges);
    for (int n = 0; n < RDR_BAND_ORDERS; n++) {
        const bool monotone = !(ranges[n + 1].low < 0.0 && ranges[n + 1].high > 0.0);
        if (!monotone && (is_outside(band, n, to) || may_leave(band->derivative[n], ranges[n])))
            return false;
    }
    return true;
}

static bool leaves_between(const search *task, const rdr_sample *from, const rdr_sample *to) {
    const bool ends_outside = breaks_any_limit(task->band, to);
    if (ends_outside && !task->exit) return true;
    if (!ends_outside && is_clearly_inside(task->band, from, to)) return false;
    if (!is_isolated(task->band, from, to)) {
        rdr_sample middle;
        sample_signal(task->signal, rdr_curve_split(task->signal->drift, from->time, to->time),
                      &middle);
        return leaves_between(task, from, &middle) || leaves_between(task, &middle, to);
    }
    if (!ends_outside) return false;
    *task->exit = *to;
    for (int n = 0; n < RDR_BAND_ORDERS; n++)
        if (is_outside(task->band, n, task->exit)) refine(task, n, from, task->exit);
    return true;
}

bool rdr_guard_find_exit(const rdr_signal *signal, const rdr_band *band, const rdr_sample *from,
                         rdr_time until, rdr_sample *stop) {
    rdr_sample exit;
    sample_signal(signal, until, stop);
    if (!leaves_between(&(search){signal, band, &exit}, from, stop)) return false;
    *stop = exit;
    return true;
}

bool rdr_guard_holds(const rdr_signal *signal, const rdr_band *band, const rdr_sample *from,
                     rdr_time until, rdr_sample *stop) {
    if (breaks_any_limit(band, from)) return false;
    sample_signal(signal, until, stop);
    return !leaves_between(&(search){signal, band, NULL}, from, stop);
}
