/* The limits that a bank watches besides its tuner's: the budget, the tuning range, lock loss and
 * ferroelectric writes. */
#include "photonics/bank/rings.h"

/* Where a threshold on the true detuning lies on one side of the tuner's residual, as a magnitude.
 */
static double threshold_on_side(const rdr_ring_model *model, double side, double threshold_k) {
    if (model->self_heating.shift_m == 0) return threshold_k;
    const double scale_m_per_k = copysign(model->scale_m_per_k, side);
    return rdr_self_heated_residual_m(&model->self_heating, threshold_k * scale_m_per_k) /
           scale_m_per_k;
}

bool rdr_tuned_is_beyond(const rdr_tuned_rings *rings, double detuning_k, double threshold_k) {
    return fabs(detuning_k) > threshold_on_side(rings->model, detuning_k, threshold_k);
}

static rdr_range band_within(const rdr_ring_model *model, double threshold_k) {
    return (rdr_range){-threshold_on_side(model, -1, threshold_k),
                       threshold_on_side(model, 1, threshold_k)};
}

/* The values at which `passed` thresholds stay passed. */
static rdr_range between_thresholds(const rdr_thresholds *limit, int32_t passed, double noise_k) {
    return (rdr_range){passed > 0 ? limit->at_k[passed - 1] - noise_k : -INFINITY,
                       passed < limit->count ? limit->at_k[passed] : INFINITY};
}

/* The same for the magnitude of a detuning on the side of `detuning_k`. */
static rdr_range between_budgets(const rdr_tuned_rings *rings, int32_t passed, double detuning_k) {
    const rdr_range true_k =
        between_thresholds(&rings->population->limits[RDR_LIMIT_BUDGET], passed, 0);
    return (rdr_range){threshold_on_side(rings->model, detuning_k, true_k.low) -
                           rdr_tuner_noise_k(&rings->tuner),
                       threshold_on_side(rings->model, detuning_k, true_k.high)};
}

rdr_passed rdr_tuned_thresholds_passed(const rdr_tuned_rings *rings, double temperature_c) {
    const double detuning_k = rdr_tuned_detuning_k(rings, rings->residual_k),
                 rise_k = temperature_c - rings->design_c;
    const double values_k[RDR_LIMIT_KINDS] = {fabs(detuning_k), rise_k, -rise_k};
    rdr_passed passed = rings->lock.passed;
    for (int kind = 0; kind < RDR_LIMIT_KINDS; kind++) {
        const rdr_thresholds *limit = &rings->population->limits[kind];
        while (limit->count > 0) {
            const rdr_range stays =
                kind == RDR_LIMIT_BUDGET
                    ? between_budgets(rings, passed.of[kind], detuning_k)
                    : between_thresholds(limit, passed.of[kind], rdr_tuner_noise_k(&rings->tuner));
            if (values_k[kind] > stays.high)
                passed.of[kind]++;
            else if (values_k[kind] < stays.low)
                passed.of[kind]--;
            else
                break;
        }
    }
    return passed;
}

rdr_range rdr_tuned_quiet_residuals(const rdr_tuned_rings *rings, bool outwards_only) {
    const rdr_ring_model *model = rings->model;
    const uint8_t passed = rings->lock.passed.of[RDR_LIMIT_BUDGET];
    rdr_range quiet_k;
    if (passed == 0 || outwards_only) {
        quiet_k = band_within(
            model,
            between_thresholds(&rings->population->limits[RDR_LIMIT_BUDGET], passed, 0).high);
    } else {
        const double detuning_k = rdr_tuned_detuning_k(rings, rings->residual_k);
        quiet_k = between_budgets(rings, passed, detuning_k);
        if (detuning_k < 0.0) quiet_k = (rdr_range){-quiet_k.high, -quiet_k.low};
    }
    if (model->info.loses_lock && !rdr_tuned_is_scanning(rings))
        quiet_k = rdr_range_common(quiet_k, band_within(model, model->capture_k));
    if (model->info.writes && !model->levels.driven && !rdr_tuned_is_scanning(rings))
        quiet_k = rdr_range_common(quiet_k, rdr_levels_quiet_k(&model->levels, &rings->levels));
    const double shift_k = rings->levels.shift_k;
    return rdr_drift_rises(rings->drift, (rdr_range){quiet_k.low + shift_k, quiet_k.high + shift_k},
                           rings->residual_k);
}

rdr_time rdr_tuned_quiet_until(const rdr_tuned_rings *rings, const rdr_curve *curve) {
    const rdr_ring_model *model = rings->model;
    const rdr_thresholds *limits = rings->population->limits;
    if (!model->tuner->time_within_s || !model->steps_itself ||
        limits[RDR_LIMIT_HOT].count + limits[RDR_LIMIT_COLD].count > 0)
        return rings->now;
    rdr_sample drift;
    rdr_curve_sample(curve, rings->now, &drift);
    const rdr_tuner_input input = {
        .curve = curve, .drift = &drift, .reach_c = rdr_tuned_reach_c(rings)};
    const double quiet_s = model->tuner->time_within_s(&model->tuner_params, &rings->tuner, &input,
                                                       rdr_tuned_quiet_residuals(rings, false));
    // Rounding must not carry the bound past a crossing that it meets exactly.
    const rdr_time quiet = (rdr_time)(0.999e12 * rdr_smaller(quiet_s, RDR_TIME_LIMIT_S));
    return rdr_earlier(rdr_after(rings->now, quiet), rings->recovered);
}

rdr_time rdr_tuned_next_interruption(const rdr_tuned_rings *rings, const rdr_curve *curve,
                                     const rdr_sample *temperature, rdr_time until) {
    until = rdr_earlier(until, rdr_earlier(rings->levels.due, rings->scan_end));
    until = rdr_earlier(until, rings->recovered);
    if (rings->trained > rings->now) until = rdr_earlier(until, rings->trained);
    const rdr_thresholds *hot = &rings->population->limits[RDR_LIMIT_HOT];
    const rdr_thresholds *cold = &rings->population->limits[RDR_LIMIT_COLD];
    if (hot->count + cold->count == 0) return until;
    const double noise_k = rdr_tuner_noise_k(&rings->tuner), design_c = rings->design_c;
    const rdr_range rise = between_thresholds(hot, rings->lock.passed.of[RDR_LIMIT_HOT], noise_k);
    const rdr_range fall = between_thresholds(cold, rings->lock.passed.of[RDR_LIMIT_COLD], noise_k);
    const rdr_range quiet_c =
        rdr_range_common((rdr_range){design_c + rise.low, design_c + rise.high},
                         (rdr_range){design_c - fall.high, design_c - fall.low});
    const rdr_band band = {
        {rdr_range_including(quiet_c, temperature->derivative[0]), RDR_UNBOUNDED}};
    rdr_sample stop;
    rdr_guard_find_exit(&(rdr_signal){.drift = curve}, &band, temperature, until, &stop);
    return stop.time;
}
