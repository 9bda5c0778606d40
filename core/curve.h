/** A probe's temperature between two power changes: what thermal/ hands to photonics/. */
#ifndef RDR_CORE_CURVE_H
#define RDR_CORE_CURVE_H

#include "core/clock.h"
#include "core/range.h"
#include "core/status.h"

enum { RDR_CURVE_MAX_TERMS = 48 };

/** T(start + s) = sum_n polynomial[n] s^n + sum_k weight_k[k] exp(-rate_per_s[k] s), in Celsius,
 *  for s >= 0 seconds. The reduced model gives a constant and exponentials, a file a line, and the
 *  full solver a cubic. A curve is a view: it does not own its arrays. */
typedef struct {
    rdr_time start;
    double polynomial[4];
    int32_t terms;
    const double *rate_per_s; /**< Positive and rising. */
    const double *weight_k;
    /** Of these rates (decay.h), if the polynomial is a constant; or NULL, which is slower. */
    const struct rdr_decay_table *table;
} rdr_curve;

typedef struct {
    double value_c, slope_k_per_s;
} rdr_curve_point;

rdr_curve_point rdr_curve_at(const rdr_curve *curve, double elapsed_s);

/** The same function from a later `start`. `weight_k` gets its weights, less those that have faded.
 */
rdr_curve rdr_curve_rebase(const rdr_curve *curve, rdr_time start, double *weight_k);

/** The values at `from` + i * `step`, for i below `count`, at one multiplication per term and
 * value. The curve has at most twice RDR_CURVE_MAX_TERMS terms.
 *  @return How far the curve may stray from the chords between them. */
double rdr_curve_stride(const rdr_curve *curve, rdr_time from, rdr_time step, int32_t count,
                        double *value_c);

enum { RDR_SAMPLE_ORDERS = 4 };

/** A smooth function at one instant, with what it takes to bound it between two instants. */
typedef struct {
    rdr_time time;
    double derivative[RDR_SAMPLE_ORDERS]; /**< From the value up, per second. */
    /** A running bound on total variation: between two samples, `derivative[n]` moves, up and down
     *  together, by no more than `travel[n]` rises. Those of a sum or a difference add. */
    double travel[RDR_SAMPLE_ORDERS];
} rdr_sample;

/** `time` is not before the curve's start. Gives the same bits on every processor. */
void rdr_curve_sample(const rdr_curve *curve, rdr_time time, rdr_sample *sample);

/** Encloses each derivative between two samples. The excess over the true range falls with a power
 *  of their distance, and is nil where the next derivative is seen to keep its sign. */
void rdr_sample_ranges(const rdr_sample *from, const rdr_sample *to,
                       rdr_range ranges[RDR_SAMPLE_ORDERS]);

/** A looser enclosure of one derivative, at almost no cost. */
static inline rdr_range rdr_sample_rough_range(const rdr_sample *from, const rdr_sample *to,
                                               int order) {
    const double first = from->derivative[order], last = to->derivative[order];
    const double detour = 0.5 * (to->travel[order] - from->travel[order] - fabs(last - first));
    const double margin = rdr_larger(detour, 0.0);
    return (rdr_range){rdr_smaller(first, last) - margin, rdr_larger(last, first) + margin};
}

/** Encloses the slope at all times from the curve's start on, in one pass over its weights. For a
 *  package's curves the excess is about a third. Unbounded unless the polynomial is a line. */
rdr_range rdr_curve_slopes(const rdr_curve *curve);

typedef struct {
    double integral_c_s;
    rdr_range range_c; /**< A loose enclosure. */
} rdr_curve_area;

rdr_curve_area rdr_curve_integrate(const rdr_curve *curve, rdr_time from, rdr_time to);

/** Where to divide a span of two ticks or more when searching the curve. Exponentials change most
 *  just after the start, so a long span is divided on a logarithmic scale. */
rdr_time rdr_curve_split(const rdr_curve *curve, rdr_time from, rdr_time to);

typedef struct {
    double min_c, max_c, peak_slope_k_per_s;
} rdr_extremes;

#define RDR_NO_EXTREMES ((rdr_extremes){INFINITY, -INFINITY, 0.0})

/** Widens `extremes` to cover the curve from its start to `until`, turning points included.
 *  Cheap where the curve stays inside them. Good to 1 nK, and a relative 1e-9 in the slope, whose
 *  peak is a magnitude. */
void rdr_curve_widen(const rdr_curve *curve, rdr_time until, rdr_extremes *extremes);

/** Receives the pieces of each probe's temperature, in time order for each probe. A piece holds
 *  from `curve->start` to `until`, and is valid only during the call. */
typedef struct {
    rdr_status (*piece)(void *context, int32_t probe, const rdr_curve *curve, rdr_time until,
                        rdr_error *err);
    void *context;
} rdr_curve_sink;

#endif
