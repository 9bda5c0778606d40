/** What a co-simulation has found, and how well: the iterations of its independent replicas, each
 *  beside the same iteration on ideal links, and the intervals that follow from them. */
#ifndef RDR_COSIM_REPLICAS_H
#define RDR_COSIM_REPLICAS_H

#include "core/estimate.h"
#include "core/range.h"
#include "cosim/run.h"

/** An iteration, and the one with the same draws on ideal links. */
typedef struct {
    rdr_iteration real, ideal;
} rdr_iteration_pair;

/** Zero-initialise, and clear after use. */
typedef struct {
    size_t count, length; /**< Of the replicas, and of each in iterations. */
    size_t period;        /**< Iterations from one pause to the next, or 0. */
    bool are_random;
    rdr_verdict verdict;
    rdr_iteration_pair *pairs[RDR_MOST_REPLICAS];
    rdr_power_log ideal_power[RDR_MOST_REPLICAS]; /**< If asked for, where iterations differ. */
    int64_t stall_windows;                        /**< In all replicas, open ones included. */
    /** By what shares the mean may be lower and higher than the iterations suggest: from the far
     *  side of a cliff, or from a rare jump or slow heating that none of them shows. Zeros without
     * either. */
    rdr_range cliff, unseen;
} rdr_replicas;

void rdr_replicas_clear(rdr_replicas *replicas);

typedef enum {
    RDR_MEASURE_TIME,
    RDR_MEASURE_IDEAL_TIME,
    RDR_MEASURE_SLOWDOWN,
    RDR_MEASURE_BLOCKED,
    RDR_MEASURE_GPU_ENERGY,
    RDR_MEASURE_IDEAL_GPU_ENERGY,
    RDR_MEASURE_TUNING_ENERGY, /**< Of one ring in each bank. */
    RDR_MEASURE_TUNING_POWER   /**< Likewise; a mean over time. */
} rdr_measure;

/** A mean per iteration, over those that the verdict covers. */
rdr_estimate rdr_replicas_estimate(const rdr_replicas *replicas, rdr_measure measure);
/** The same for any series of the replicas' first `count`, whose indices start at the verdict's. */
rdr_estimate rdr_replicas_estimate_of(const rdr_replicas *replicas, rdr_series series);
/** How many times as long the iterations of `over` are as those of `under`. Both must have one
 * seed. Runs of one length are compared iteration by iteration, which cancels most of the noise. */
rdr_estimate rdr_replicas_compare(const rdr_replicas *over, const rdr_replicas *under);
/** By how much a time or an energy per iteration is greater in `over`, compared likewise. */
rdr_estimate rdr_replicas_excess(const rdr_replicas *over, const rdr_replicas *under,
                                 rdr_measure measure);

static inline double rdr_iteration_s(const rdr_iteration *iteration) {
    return rdr_seconds(iteration->end - iteration->start);
}

/** Pairs an iteration with its baseline. What its critical path's transfers take beyond those of
 * the baseline, as behind a stalled neighbour or on a slowed link, is booked as stall. */
rdr_iteration_pair rdr_pair_iterations(rdr_iteration real, rdr_iteration ideal);

#endif
