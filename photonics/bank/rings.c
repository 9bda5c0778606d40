/* The start of a group of rings, and the share of their links' rate that they let through. */
#include "photonics/bank/rings.h"

#include <stddef.h>
#include <string.h>

static rdr_drift drift_about(const rdr_ring_model *model, double temperature_c) {
    if (model->ring_free) return (rdr_drift){.slope = 1.0};
    const rdr_ring *ring = &model->ring;
    return (rdr_drift){rdr_ring_slope_m_per_k(ring, temperature_c) / model->scale_m_per_k,
                       ring->curvature_m_per_k2 / model->scale_m_per_k};
}

/* With feed-forward or a population, the limits on the temperature stand for the heater's range. */
rdr_range rdr_tuned_reach_c(const rdr_tuned_rings *rings) {
    const rdr_ring_model *model = rings->model;
    if (model->population.enabled ||
        (model->parts & (RDR_TUNER_HEATER | RDR_TUNER_FEED_FORWARD)) != RDR_TUNER_HEATER)
        return RDR_UNBOUNDED;
    const double off_c = rings->design_c + model->heater.bias_k;
    return (rdr_range){off_c - model->heater.range_k, off_c};
}

rdr_status rdr_tuned_start(const rdr_ring_model *model, int32_t id, rdr_time now,
                           double temperature_c, double full_power_c, rdr_tuned_rings *rings,
                           rdr_error *err) {
    /* A heater only warms, so its rings are made for the hottest case. Others work either way. */
    const bool heated = model->parts & RDR_TUNER_HEATER;
    const double design_c = !isnan(model->design_c)          ? model->design_c
                            : heated && !isnan(full_power_c) ? full_power_c
                                                             : temperature_c;
    *rings = (rdr_tuned_rings){.model = model,
                               .id = id,
                               .design_c = design_c,
                               .start_c = temperature_c,
                               .drift = drift_about(model, design_c),
                               .levels = RDR_UNWRITTEN,
                               .scan_end = RDR_NEVER,
                               .stepped_c = temperature_c,
                               .recovered = RDR_NEVER,
                               .capacity = 1.0};
    rdr_tuned_align(rings, now,
                    heated ? rdr_range_clamp(rdr_tuned_reach_c(rings), temperature_c) : design_c);
    if (model->population.enabled && (model->parts & RDR_TUNER_TRIM))
        rings->totals =
            (rdr_tuning_totals){.writes = 1, .write_j = model->tuner_params.ferroelectric.write_j};
    return rdr_population_create(model, id, rings->drift, &rings->population, err);
}

void rdr_tuned_clear(rdr_tuned_rings *rings) {
    rdr_population_release(rings->population);
    rdr_delay_line_clear(&rings->delay);
}

void rdr_tuned_copy(rdr_tuned_rings *to, const rdr_tuned_rings *from) {
    if (to->population != from->population) {
        rdr_population_release(to->population);
        rdr_population_share(from->population);
    }
    memcpy(to, from, offsetof(rdr_tuned_rings, listener));
    if (from->model->parts & RDR_TUNER_USERS_LAW) to->control = from->control;
    if (from->model->parts & RDR_TUNER_FEED_FORWARD) rdr_delay_line_copy(&to->delay, &from->delay);
}

void rdr_tuned_shift(rdr_tuned_rings *rings, double rise_k) {
    const rdr_range reach_c = rdr_tuned_reach_c(rings);
    rdr_tuner_state *tuner = &rings->tuner;
    const double moved_c = tuner->correction_c + rise_k;
    if (tuner->saturated || rdr_range_clamp(reach_c, moved_c) != moved_c) {
        *tuner =
            rdr_tuner_aligned(rings->now, rdr_range_clamp(reach_c, moved_c + rings->residual_k));
        return;
    }
    tuner->correction_c = moved_c;
    tuner->integral_c += rise_k;
    tuner->command_c += rise_k;
}

uint16_t rdr_tuned_condition(const rdr_tuned_rings *rings) {
    enum { BASE = RDR_MAX_THRESHOLDS + 1 };
    const uint8_t *passed = rings->link.passed.of;
    if (rings->capacity == 0.0) return UINT16_MAX;
    return (uint16_t)(passed[0] + BASE * (passed[1] + BASE * passed[2]));
}

static rdr_link_end end_of(const rdr_tuned_rings *rings) {
    if (!rings) return (rdr_link_end){0};
    const bool by_ring = rings->model->mode == RDR_STALL_PARTIAL;
    return (rdr_link_end){rings->population, by_ring ? rings->link.passed : (rdr_passed){{0}}};
}

static double capacity_of(const rdr_tuned_rings *rings) {
    const rdr_ring_model *model = rings->model;
    const uint8_t *passed = rings->link.passed.of;
    const bool out_of_reach = passed[RDR_LIMIT_HOT] || passed[RDR_LIMIT_COLD];
    const uint8_t grade = passed[RDR_LIMIT_BUDGET];
    if (rings->link.held) return 0.0;
    if (!out_of_reach && !grade) return 1.0;
    const double sends = model->has_role[RDR_SENDING], receives = model->has_role[RDR_RECEIVING];
    if (model->mode == RDR_STALL_PARTIAL) {
        const rdr_link_end end = end_of(rings), none = {0};
        return (rdr_wavelengths_up(end, none) + rdr_wavelengths_up(none, end)) /
               (sends + receives) / rings->population->live_share;
    }
    if (model->mode == RDR_STALL_WHOLE || out_of_reach) return 0.0;
    return (sends * model->grades.share[grade][0] + receives * model->grades.share[0][grade]) /
           (sends + receives);
}

static bool is_same(rdr_lock_state a, rdr_lock_state b) {
    return a.held == b.held && memcmp(a.passed.of, b.passed.of, sizeof a.passed.of) == 0;
}

static rdr_lock_state worse_of(rdr_lock_state a, rdr_lock_state b) {
    a.held |= b.held;
    for (int kind = 0; kind < RDR_LIMIT_KINDS; kind++)
        if (b.passed.of[kind] > a.passed.of[kind]) a.passed.of[kind] = b.passed.of[kind];
    return a;
}

/* A receiver whose signal is back must find its clock and frames, and after a long outage train
 * again. A graded link that was only slowed has lost neither. */
static rdr_time recovery_time(const rdr_tuned_rings *rings) {
    const rdr_ring_model *model = rings->model;
    if (rings->capacity > 0.0) return model->mode == RDR_STALL_GRADED ? 0 : model->recovery;
    return rings->now - rings->outage_start > model->retrain_after ? model->retraining
                                                                   : model->recovery;
}

bool rdr_tuned_set_lock(rdr_tuned_rings *rings, rdr_lock_state lock) {
    if (is_same(lock, rings->lock) && rings->recovered > rings->now) return false;
    const uint16_t before = rdr_tuned_condition(rings);
    const bool improves = !is_same(worse_of(lock, rings->lock), lock);
    if (improves) rings->recovered = rdr_after(rings->now, recovery_time(rings));
    rings->lock = lock;
    rings->link = rings->recovered <= rings->now ? lock : worse_of(rings->link, lock);
    if (is_same(rings->link, lock)) rings->recovered = RDR_NEVER;
    if (rings->capacity > 0.0) rings->outage_start = rings->now;
    rings->capacity = capacity_of(rings);
    return rdr_tuned_condition(rings) != before;
}

static uint8_t grade_of(const rdr_tuned_rings *rings) {
    return rings ? rings->link.passed.of[RDR_LIMIT_BUDGET] : 0;
}

double rdr_tuned_link_share(const rdr_tuned_rings *sender, const rdr_tuned_rings *receiver) {
    if (!sender && !receiver) return 1.0;
    if ((sender && sender->capacity == 0.0) || (receiver && receiver->capacity == 0.0)) return 0.0;
    const rdr_ring_model *model = (sender ? sender : receiver)->model;
    const double up =
        model->population.enabled ? rdr_wavelengths_up(end_of(sender), end_of(receiver)) : 1.0;
    if (model->mode != RDR_STALL_GRADED) return up;
    return up * model->grades.share[grade_of(sender)][grade_of(receiver)];
}
