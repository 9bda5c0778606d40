#include "cosim/replicas.h"

#include <stdlib.h>

void rdr_replicas_clear(rdr_replicas *replicas) {
    for (size_t i = 0; i < RDR_MOST_REPLICAS; i++) {
        free(replicas->pairs[i]);
        rdr_power_log_clear(&replicas->ideal_power[i]);
    }
    *replicas = (rdr_replicas){0};
}

static rdr_time moving_time(const rdr_iteration *iteration) {
    return iteration->path.parts[RDR_PART_TRANSFER] + iteration->path.parts[RDR_PART_QUEUEING];
}

rdr_iteration_pair rdr_pair_iterations(rdr_iteration real, rdr_iteration ideal) {
    rdr_time *parts = real.path.parts;
    const rdr_time unexplained =
        (real.end - real.start) - (ideal.end - ideal.start) - real.path.stalled;
    rdr_time left = rdr_earlier(unexplained, moving_time(&real) - moving_time(&ideal));
    static const rdr_part moving[] = {RDR_PART_QUEUEING, RDR_PART_TRANSFER};
    for (size_t i = 0; i < RDR_COUNT(moving) && left > 0; i++) {
        const rdr_time extra = parts[moving[i]] - ideal.path.parts[moving[i]];
        const rdr_time moved = rdr_later(0, rdr_earlier(left, extra));
        parts[moving[i]] -= moved;
        parts[RDR_PART_STALL] = real.path.stalled += moved;
        left -= moved;
    }
    return (rdr_iteration_pair){real, ideal};
}

typedef struct {
    const rdr_replicas *replicas, *rival;
    size_t first;
    rdr_measure measure;
} reading;

static double measure_of(const rdr_iteration_pair *pair, rdr_measure measure) {
    switch (measure) {
    case RDR_MEASURE_IDEAL_TIME:
        return rdr_iteration_s(&pair->ideal);
    case RDR_MEASURE_BLOCKED:
        return rdr_seconds(pair->real.path.stalled);
    case RDR_MEASURE_GPU_ENERGY:
        return pair->real.gpu_j;
    case RDR_MEASURE_IDEAL_GPU_ENERGY:
        return pair->ideal.gpu_j;
    case RDR_MEASURE_TUNING_ENERGY:
    case RDR_MEASURE_TUNING_POWER:
        return pair->real.tuning_j;
    default:
        return rdr_iteration_s(&pair->real);
    }
}

static double observe(const void *context, size_t replica, size_t index, double *base) {
    const reading *self = context;
    const rdr_iteration_pair *pair = &self->replicas->pairs[replica][self->first + index];
    if (self->rival)
        *base = measure_of(&self->rival->pairs[replica][self->first + index], self->measure);
    if (self->measure == RDR_MEASURE_SLOWDOWN) *base = rdr_iteration_s(&pair->ideal);
    if (self->measure == RDR_MEASURE_TUNING_POWER) *base = rdr_iteration_s(&pair->real);
    return measure_of(pair, self->measure);
}

static bool is_of_the_baseline(rdr_measure measure) {
    return measure == RDR_MEASURE_IDEAL_TIME || measure == RDR_MEASURE_IDEAL_GPU_ENERGY;
}

static rdr_series series_of(const reading *self) {
    const rdr_replicas *replicas = self->replicas;
    return (rdr_series){replicas->count, replicas->length - self->first, replicas->period, observe,
                        self};
}

static rdr_estimate from_the_sample(const rdr_replicas *replicas, rdr_series series) {
    const rdr_estimate mean = rdr_estimate_mean(&series);
    if (replicas->verdict.how == RDR_SETTLED_IN_A_CYCLE) return rdr_exactly(mean.value);
    return (rdr_estimate){mean.value, mean.low < 0 ? 0 : mean.low, mean.high};
}

/* The probes' shares are of `whole`. Energy and wear move by no larger a share than the time does.
 */
static rdr_estimate with_the_probes(const rdr_replicas *replicas, rdr_estimate mean, double whole) {
    return rdr_estimate_widened(
        mean, fmax(0, mean.value + whole * fmin(replicas->cliff.low, replicas->unseen.low)),
        mean.value + whole * fmax(replicas->cliff.high, replicas->unseen.high));
}

rdr_estimate rdr_replicas_estimate_of(const rdr_replicas *replicas, rdr_series series) {
    const rdr_estimate sampled = from_the_sample(replicas, series);
    return with_the_probes(replicas, sampled, sampled.value);
}

rdr_estimate rdr_replicas_estimate(const rdr_replicas *replicas, rdr_measure measure) {
    const reading own = {replicas, NULL, (size_t)replicas->verdict.first, measure};
    const rdr_estimate sampled = from_the_sample(replicas, series_of(&own));
    if (is_of_the_baseline(measure)) return sampled;
    rdr_estimate mean = with_the_probes(
        replicas, sampled,
        measure == RDR_MEASURE_BLOCKED ? rdr_replicas_estimate(replicas, RDR_MEASURE_TIME).value
                                       : sampled.value);
    if (measure == RDR_MEASURE_TIME) { // Stalls only add time.
        const double least_s = rdr_replicas_estimate(replicas, RDR_MEASURE_IDEAL_TIME).low;
        if (mean.low < least_s && least_s < mean.value) mean.low = least_s;
    }
    if (measure != RDR_MEASURE_SLOWDOWN) return mean;
    if (isnan(mean.value)) return rdr_exactly(1); // An iteration takes no time.
    if (mean.low < 1) mean.low = fmin(1, mean.value);
    return mean;
}

static bool rests_on_its_sample(const rdr_replicas *replicas, rdr_measure measure) {
    return replicas->verdict.how != RDR_SETTLED_IN_A_CYCLE &&
           (is_of_the_baseline(measure) || (replicas->cliff.low == replicas->cliff.high &&
                                            replicas->unseen.low == replicas->unseen.high));
}

/* Iteration by iteration where both samples allow it, and then after the longer warm-up. */
static rdr_estimate ratio_of(const rdr_replicas *over, const rdr_replicas *under,
                             rdr_measure measure) {
    if (over->count != under->count || over->length != under->length ||
        !rests_on_its_sample(over, measure) || !rests_on_its_sample(under, measure))
        return rdr_estimate_ratio(rdr_replicas_estimate(over, measure),
                                  rdr_replicas_estimate(under, measure));
    const int32_t first =
        over->verdict.first > under->verdict.first ? over->verdict.first : under->verdict.first;
    const reading both = {over, under, (size_t)first, measure};
    return from_the_sample(over, series_of(&both));
}

rdr_estimate rdr_replicas_compare(const rdr_replicas *over, const rdr_replicas *under) {
    if (over == under) return rdr_exactly(1);
    const rdr_estimate ratio = ratio_of(over, under, RDR_MEASURE_TIME);
    // The warm-ups may differ, and the figure stays the ratio of the two means that are reported.
    const double reported = rdr_replicas_estimate(over, RDR_MEASURE_TIME).value /
                            rdr_replicas_estimate(under, RDR_MEASURE_TIME).value;
    return rdr_estimate_widened((rdr_estimate){reported, ratio.low, ratio.high}, reported,
                                reported);
}

rdr_estimate rdr_replicas_excess(const rdr_replicas *over, const rdr_replicas *under,
                                 rdr_measure measure) {
    const double base = rdr_replicas_estimate(under, measure).value;
    if (base == 0) return rdr_replicas_estimate(over, measure);
    const rdr_estimate ratio = ratio_of(over, under, measure);
    return (rdr_estimate){base * (ratio.value - 1), base * (ratio.low - 1),
                          base * (ratio.high - 1)};
}
