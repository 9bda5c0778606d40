/* Advances a bank from event to event. Its tuner plans a segment: a correction in closed form, and
 * a band in which that holds. The budget and the rules for writes and lock loss narrow the band,
 * and root finding gives the time at which the signal leaves it. */
#include "photonics/bank/rings.h"

/* The temperature and the tuner's input over one segment. Must not move once filled. */
typedef struct {
    const rdr_curve *curve;
    rdr_sample temperature;
    rdr_tuner_input input;
    const rdr_curve *applied; /**< What feed-forward takes off the tuner, or NULL. */
    rdr_sample disturbance;
    rdr_prediction prediction;
    rdr_control_port control;
} inputs;

static bool is_within(rdr_range range, double value) {
    return value >= range.low && value <= range.high;
}

static void gather_inputs(rdr_tuned_rings *rings, rdr_time until, inputs *view) {
    const rdr_ring_model *model = rings->model;
    while (rings->levels.due <= rings->now)
        rdr_levels_take_due(&model->levels, &rings->levels);
    view->applied = NULL;
    view->input = (rdr_tuner_input){
        view->curve, &view->temperature, until, rdr_tuned_reach_c(rings), INFINITY, &view->control};
    if (model->parts & RDR_TUNER_USERS_LAW)
        view->control =
            (rdr_control_port){&model->law, &rings->control, rings->drift, rings->levels.shift_k};
    if (model->parts & RDR_TUNER_DITHER)
        view->input.linewidth_k =
            model->ring.linewidth_m / (model->scale_m_per_k * fabs(rings->drift.slope));
    if (!(model->parts & RDR_TUNER_FEED_FORWARD)) return;
    rdr_feed_forward_predict(&rings->delay, &model->tuner_params.feed_forward, rings->start_c,
                             view->curve, rings->now, &view->prediction);
    view->applied = &view->prediction.applied.curve;
    view->input.curve = &view->prediction.disturbance.curve;
    view->input.drift = &view->disturbance;
    view->input.until = rdr_earlier(until, view->prediction.end);
    rdr_curve_sample(view->input.curve, rings->now, &view->disturbance);
}

static void plan(rdr_tuned_rings *rings, const inputs *view, rdr_tuner_segment *segment) {
    const rdr_tuner_input *input = &view->input;
    if (rings->scan_end <= rings->now) {
        rings->scan_end = RDR_NEVER;
        rings->tuner = rdr_tuner_aligned(
            rings->now, rdr_range_clamp(input->reach_c, input->drift->derivative[0]));
    }
    segment->follows = false;
    segment->residual = NULL;
    segment->band = (rdr_band){{RDR_UNBOUNDED, RDR_UNBOUNDED}};
    segment->end = RDR_NEVER;
    (rdr_tuned_is_scanning(rings) ? rdr_hold_plan : rings->model->tuner->plan)(
        &rings->model->tuner_params, &rings->tuner, input, segment);
}

static rdr_signal signal_of(const inputs *view, const rdr_tuner_segment *segment) {
    if (segment->residual) return (rdr_signal){.drift = segment->residual};
    return (rdr_signal){view->input.curve, segment->follows ? NULL : &segment->correction};
}

static void lose_lock(rdr_tuned_rings *rings, const inputs *view) {
    rings->tuner =
        rdr_tuner_aligned(rings->now, view->input.drift->derivative[0] - rings->residual_k);
    rings->scan_end =
        rdr_earlier(rdr_after(rings->now, rings->model->scan_time), RDR_TIME_LIMIT + 1);
    rings->trained = rdr_after(rings->scan_end, rings->model->train_time);
    rings->totals.lock_losses++;
}

static void write_if_due(rdr_tuned_rings *rings, const inputs *view, double detuning_k) {
    const rdr_ring_model *model = rings->model;
    const double wanted_k = model->levels.driven
                                ? rdr_tuner_unwritten_k(&rings->tuner, rings->levels.shift_k)
                                : detuning_k;
    if (is_within(rdr_levels_quiet_k(&model->levels, &rings->levels), wanted_k)) return;
    rdr_levels_write(&model->levels, &rings->levels, rings->now, wanted_k);
    rings->totals.writes++;
    rings->totals.write_j +=
        model->tuner_params.ferroelectric.write_j * rings->population->live_share;
    if (rings->listener)
        rings->listener(rings->listener_context, rings->now, view->temperature.derivative[0],
                        rings->levels.level * model->levels.step_k * model->scale_m_per_k);
}

/* A sampled loop's residual peaks at its samples. A bank that will be out again at the next one
 * stays out, or each stall would begin and end with a burst of slivers. */
static bool stalls_at_next_sample(const rdr_tuned_rings *rings, const inputs *view,
                                  const rdr_tuner_segment *segment) {
    const uint8_t passed = rings->lock.passed.of[RDR_LIMIT_BUDGET];
    if (!(rings->model->parts & RDR_TUNER_SAMPLER) || passed == 0 || rdr_tuned_is_scanning(rings))
        return false;
    const rdr_curve *drift = view->input.curve, *correction = &segment->correction;
    const double residual_k =
        rdr_curve_at(drift, rdr_seconds(segment->end - drift->start)).value_c -
        rdr_curve_at(correction, rdr_seconds(segment->end - correction->start)).value_c;
    return rdr_tuned_is_beyond(rings, rdr_tuned_detuning_k(rings, residual_k),
                               rings->population->limits[RDR_LIMIT_BUDGET].at_k[passed - 1]);
}

/* Returns whether the bank's links see a change. */
static bool update_condition(rdr_tuned_rings *rings, const inputs *view,
                             const rdr_tuner_segment *segment) {
    rdr_passed passed = rdr_tuned_thresholds_passed(rings, view->temperature.derivative[0]);
    const uint8_t before = rings->lock.passed.of[RDR_LIMIT_BUDGET];
    if (passed.of[RDR_LIMIT_BUDGET] < before && stalls_at_next_sample(rings, view, segment))
        passed.of[RDR_LIMIT_BUDGET] = before;
    const bool resetting = rings->levels.writing && rings->model->tuner_params.ferroelectric.reset;
    return rdr_tuned_set_lock(rings,
                              (rdr_lock_state){passed, resetting || rings->now < rings->trained});
}

/* Most curves start with a tiny jump, and when the tuner absorbs it does not matter. The energy
 * that it saves or spends meanwhile is under the square of the jump over the rate. */
static bool skip_catching_up(rdr_tuned_rings *rings, const inputs *view) {
    const double tiny_k = 2e-3;
    const rdr_ring_model *model = rings->model;
    const rdr_tuner_input *input = &view->input;
    if (!model->tuner->catches_up || rdr_tuned_condition(rings) || rings->levels.level != 0 ||
        fabs(rings->residual_k) > tiny_k)
        return false;
    const rdr_band band = {
        {input->reach_c, model->tuner->catches_up(&model->tuner_params, rings->residual_k,
                                                  rdr_seconds(input->until - rings->now))}};
    rdr_sample stop;
    if (!rdr_guard_holds(&(rdr_signal){.drift = input->curve}, &band, input->drift, input->until,
                         &stop))
        return false;
    rdr_heater_add_energy(rings, &(rdr_signal){.drift = view->curve}, stop.time);
    rdr_tuned_align(rings, stop.time, stop.derivative[0]);
    return true;
}

static bool skip_quiet_segments(rdr_tuned_rings *rings, const inputs *view) {
    const rdr_ring_model *model = rings->model;
    if (!model->tuner->skip || rdr_tuned_is_scanning(rings)) return false;
    rdr_skipped skipped = model->tuner->skip(&model->tuner_params, &rings->tuner, &view->input,
                                             rdr_tuned_quiet_residuals(rings, false));
    if (skipped.end == rings->now) return false;
    if (view->applied)
        skipped.correction_c_s -=
            rdr_curve_integrate(view->applied, rings->now, skipped.end).integral_c_s;
    rdr_heater_add_mean_energy(rings, skipped.correction_c_s, skipped.end);
    rings->now = skipped.end;
    rings->events += skipped.events / 32;
    return true;
}

/* Runs to the segment's end, an event or the end of its inputs. Returns whether an event stopped
 * it. */
static bool run_segment(rdr_tuned_rings *rings, const inputs *view,
                        const rdr_tuner_segment *segment, const rdr_sample *from) {
    const rdr_ring_model *model = rings->model;
    const rdr_signal signal = signal_of(view, segment);
    rdr_band band = segment->band;
    if (!segment->follows) {
        const rdr_range quiet =
            rdr_tuned_quiet_residuals(rings, stalls_at_next_sample(rings, view, segment));
        band.derivative[0] =
            rdr_range_common(band.derivative[0], rdr_range_including(quiet, rings->residual_k));
    }
    rdr_sample stop;
    const bool left = rdr_guard_find_exit(&signal, &band, from,
                                          rdr_earlier(view->input.until, segment->end), &stop);
    rdr_heater_add_energy(rings,
                          segment->follows ? &(rdr_signal){.drift = view->curve}
                                           : &(rdr_signal){&segment->correction, view->applied},
                          stop.time);
    rings->now = stop.time;
    if (segment->follows) {
        rings->tuner.since = stop.time;
        rings->tuner.correction_c = stop.derivative[0];
    } else {
        rings->residual_k = stop.derivative[0];
    }
    if (model->tuner->arrive && !rdr_tuned_is_scanning(rings))
        model->tuner->arrive(&model->tuner_params, &rings->tuner, segment, &stop);
    return left || stop.time == segment->end;
}

/* Takes what is due now, then one segment. Returns whether another must follow. */
static bool advance_one_segment(rdr_tuned_rings *rings, inputs *view, rdr_time until) {
    const rdr_ring_model *model = rings->model;
    rdr_tuner_segment segment;
    rings->events++;
    gather_inputs(rings, until, view);
    plan(rings, view, &segment);
    rdr_sample from = *view->input.drift;
    if (segment.residual)
        rdr_curve_sample(segment.residual, rings->now, &from);
    else if (!segment.follows)
        rdr_signal_correct(&(rdr_signal){.correction = &segment.correction}, &from);
    rings->residual_k = segment.follows ? 0.0 : from.derivative[0];

    const double detuning_k = rdr_tuned_detuning_k(rings, rings->residual_k);
    if (model->info.loses_lock && !rdr_tuned_is_scanning(rings) &&
        rdr_tuned_is_beyond(rings, detuning_k, model->capture_k)) {
        lose_lock(rings, view);
        return true;
    }
    if (model->info.writes && !rdr_tuned_is_scanning(rings)) write_if_due(rings, view, detuning_k);
    if (update_condition(rings, view, &segment) || rings->now >= until) return false;

    view->input.until =
        rdr_tuned_next_interruption(rings, view->curve, &view->temperature, view->input.until);
    const bool interrupted = view->input.until < until || !model->steps_itself;
    if (!segment.follows && skip_catching_up(rings, view)) return interrupted;
    return skip_quiet_segments(rings, view) || run_segment(rings, view, &segment, &from) ||
           interrupted;
}

rdr_status rdr_tuned_advance(rdr_tuned_rings *rings, const rdr_curve *curve, rdr_time until,
                             rdr_error *err) {
    if (until < rings->now || rings->now > RDR_TIME_LIMIT) return RDR_OK;
    if (curve->start > rings->now)
        return rdr_fail(err, RDR_ESIMULATION,
                        "ring bank %d has no temperature from %.12g to %.12g s", rings->id,
                        rdr_seconds(rings->now), rdr_seconds(curve->start));
    if (rings->model->parts & RDR_TUNER_FEED_FORWARD)
        RDR_TRY(rdr_delay_line_push(&rings->delay, curve, rings->now, err));
    const uint16_t before = rdr_tuned_condition(rings);
    inputs view;
    view.curve = curve;
    do {
        rdr_curve_sample(curve, rings->now, &view.temperature);
        if (!isfinite(view.temperature.derivative[0] + view.temperature.derivative[1]))
            return rdr_fail(err, RDR_ESOLVER,
                            "the temperature of ring bank %d is not finite at %g s", rings->id,
                            rdr_seconds(rings->now));
    } while (advance_one_segment(rings, &view, rdr_earlier(until, RDR_TIME_LIMIT)) &&
             !rings->control.fault);
    if (rings->control.fault) return rdr_control_report(&rings->control, err);
    if (rdr_tuned_condition(rings) == before) rings->now = until;
    return RDR_OK;
}

static void step_plainly(rdr_tuned_rings *rings, rdr_time now, double temperature_c) {
    const rdr_ring_model *model = rings->model;
    const double span_s = rdr_seconds(now - rings->now), before_c = rings->tuner.correction_c;
    const double correction_c =
        rdr_range_clamp(rdr_tuned_reach_c(rings),
                        model->tuner->step(&model->tuner_params, before_c, temperature_c, span_s));
    rdr_heater_add_mean_energy(rings, 0.5 * (before_c + correction_c) * span_s, now);
    rdr_tuned_align(rings, now, correction_c);
    rings->residual_k = temperature_c - correction_c;
    rdr_tuned_set_lock(rings,
                       (rdr_lock_state){rdr_tuned_thresholds_passed(rings, temperature_c), false});
}

rdr_status rdr_tuned_step(rdr_tuned_rings *rings, rdr_time now, double temperature_c,
                          rdr_error *err) {
    if (rings->model->steps_itself) {
        step_plainly(rings, now, temperature_c);
        return RDR_OK;
    }
    const double span_s = rdr_seconds(now - rings->now);
    const rdr_curve line =
        span_s > 0.0 ? (rdr_curve){.start = rings->now,
                                   .polynomial = {rings->stepped_c,
                                                  (temperature_c - rings->stepped_c) / span_s}}
                     : (rdr_curve){.start = now, .polynomial = {temperature_c}};
    rings->stepped_c = temperature_c;
    do
        RDR_TRY(rdr_tuned_advance(rings, &line, now, err));
    while (rings->now < now);
    return RDR_OK;
}
