/* A heater of limited rate. It tracks the drift until that is too steep, then
 * slews at its full rate until it has caught up. */
#include "photonics/tuner/tuner.h"

#include <stdio.h>

/* A mode is also the sign of the slew. */
enum { SLEW_DOWN = -1, TRACK = 0, SLEW_UP = 1 };

static const double TWO_TICKS_S = 2e-12;

static rdr_status check(const rdr_tuner_params *params, rdr_error *err) {
    if (params->rate_k_per_s >= 0.0 && isfinite(params->rate_k_per_s)) return RDR_OK;
    return rdr_fail_key(err, "photonics.tuner.rate",
                        "the tuner's rate must be finite and not negative, but is %g K/ms",
                        params->rate_k_per_s / rdr_crosstalk_gain(params) / 1e3);
}

/* A slope that equals the rate to within rounding is tracked. */
static double steepest_tracked(const rdr_tuner_params *params) {
    return params->rate_k_per_s * (1.0 + 1e-12) + 1e-12;
}

static rdr_tuner_state slewing(rdr_time now, double correction_c, double towards) {
    return (rdr_tuner_state){
        .since = now, .correction_c = correction_c, .mode = towards > 0.0 ? SLEW_UP : SLEW_DOWN};
}

/* The side on which `correction_c` has used up the heater's range with the drift beyond, or 0. */
static int32_t exhausted_side(rdr_range reach, double correction_c, double drift_c) {
    if (correction_c >= reach.high && drift_c > reach.high) return 1;
    return correction_c <= reach.low && drift_c < reach.low ? -1 : 0;
}

static double correction_at(const rdr_tuner_params *params, const rdr_tuner_state *state,
                            rdr_time now) {
    return state->correction_c +
           rdr_seconds(now - state->since) * (state->mode * params->rate_k_per_s);
}

static void change_mode(const rdr_tuner_params *params, rdr_tuner_state *state,
                        const rdr_tuner_input *input) {
    const rdr_sample *drift = input->drift;
    const double rate = params->rate_k_per_s, noise_k = rdr_tuner_noise_k(state);
    const double drift_c = drift->derivative[0], slope = drift->derivative[1];
    if (rdr_tuner_stays_saturated(state, drift_c)) return;
    const double correction_c = correction_at(params, state, drift->time);
    const int32_t side = exhausted_side(input->reach_c, correction_c, drift_c);
    if (side) {
        *state = rdr_tuner_saturated(input, side);
        return;
    }
    const double residual_k = drift_c - correction_c;
    if (state->mode != TRACK && state->mode * residual_k >= -noise_k) return;

    // A slew ends on a whole tick, a little past the drift. Any more is a jump in the drift.
    const double overshoot_k = state->mode == TRACK ? 0.0 : (rate + fabs(slope)) * TWO_TICKS_S;
    if (fabs(residual_k) > 2.0 * noise_k + overshoot_k)
        *state = slewing(drift->time, correction_c, residual_k);
    else if (fabs(slope) > steepest_tracked(params))
        *state = slewing(drift->time, drift_c, slope);
    else
        *state = rdr_tuner_aligned(drift->time, drift_c);
}

/* The first tick at which a slew is surely past the end of the heater's range. */
static rdr_time slew_end(const rdr_tuner_params *params, const rdr_tuner_state *state,
                         const rdr_tuner_input *input) {
    const double left_k = state->mode == SLEW_UP ? input->reach_c.high - state->correction_c
                                                 : state->correction_c - input->reach_c.low;
    if (isinf(left_k) || params->rate_k_per_s == 0.0) return RDR_NEVER;
    const rdr_time end =
        rdr_after(state->since, rdr_ticks(fmax(left_k, 0.0) / params->rate_k_per_s));
    return rdr_after(rdr_later(end, input->drift->time), 1);
}

static void plan(const rdr_tuner_params *params, rdr_tuner_state *state,
                 const rdr_tuner_input *input, rdr_tuner_segment *segment) {
    change_mode(params, state, input);
    if (state->saturated) {
        rdr_hold_plan(params, state, input, segment);
        return;
    }
    segment->follows = state->mode == TRACK;
    if (segment->follows) {
        const double steepest = steepest_tracked(params), drift_c = input->drift->derivative[0];
        segment->band =
            (rdr_band){{rdr_range_including(input->reach_c, drift_c), {-steepest, steepest}}};
        return;
    }
    const double noise_k = rdr_tuner_noise_k(state);
    segment->band.derivative[0] =
        state->mode == SLEW_UP ? (rdr_range){-noise_k, INFINITY} : (rdr_range){-INFINITY, noise_k};
    segment->end = slew_end(params, state, input);
    segment->correction =
        (rdr_curve){.start = state->since,
                    .polynomial = {state->correction_c, state->mode * params->rate_k_per_s}};
}

/* The drift must run away slowly enough to leave the rate that closes the gap in time. */
static rdr_range catches_up(const rdr_tuner_params *params, double residual_k, double span_s) {
    const double rate = params->rate_k_per_s, spare = rate - fabs(residual_k) / span_s;
    return residual_k > 0.0 ? (rdr_range){-rate, spare} : (rdr_range){-spare, rate};
}

/* The least time in which the residual rises to `limit_k`. The heater helps it up to 0, and works
 * against it from there. */
static double time_to_rise_s(double rate, double residual_k, double limit_k, double steepest) {
    const double below_k = rdr_smaller(limit_k, 0.0) - rdr_smaller(residual_k, 0.0),
                 above_k = rdr_larger(limit_k, 0.0) - rdr_larger(residual_k, 0.0);
    if (isinf(limit_k) || !(steepest > (above_k > 0.0 ? rate : -rate))) return INFINITY;
    return below_k / (steepest + rate) + (above_k > 0.0 ? above_k / (steepest - rate) : 0.0);
}

static double time_within_s(const rdr_tuner_params *params, const rdr_tuner_state *state,
                            const rdr_tuner_input *input, rdr_range allowed_k) {
    const double rate = params->rate_k_per_s,
                 correction_c = correction_at(params, state, input->drift->time),
                 residual_k = input->drift->derivative[0] - correction_c,
                 room_k = rdr_smaller(input->reach_c.high - correction_c,
                                      correction_c - input->reach_c.low);
    if (!(room_k > 0.0 && residual_k > allowed_k.low && residual_k < allowed_k.high)) return 0.0;
    const rdr_range slopes = rdr_curve_slopes(input->curve);
    return rdr_smaller(room_k / rate,
                       rdr_smaller(time_to_rise_s(rate, residual_k, allowed_k.high, slopes.high),
                                   time_to_rise_s(rate, -residual_k, -allowed_k.low, -slopes.low)));
}

static double step(const rdr_tuner_params *params, double correction_c, double drift_c,
                   double span_s) {
    const double reach_k = params->rate_k_per_s * span_s;
    return fmax(correction_c - reach_k, fmin(drift_c, correction_c + reach_k));
}

static void explain_loss(const rdr_tuner_params *params, char *why, size_t why_size) {
    snprintf(why, why_size, "its tuner is too slow to catch up (photonics.tuner.rate is %g K/ms)",
             params->rate_k_per_s / rdr_crosstalk_gain(params) / 1e3);
}

#define SLEW_OPS \
    .check = check, .plan = plan, .catches_up = catches_up, .time_within_s = time_within_s, \
    .step = step, .explain_loss = explain_loss

const rdr_tuner_ops rdr_tuner_thermo_optic = {
    .name = "thermo-optic", .parts = RDR_TUNER_HEATER | RDR_TUNER_SLEW, SLEW_OPS};
/* The heater tracks the drift as if it were alone, and a quantised ferroelectric takes what it
 * leaves. So the level is written back to the middle as the heater catches up. */
const rdr_tuner_ops rdr_tuner_hybrid = {.name = "hybrid",
                                        .wears = true,
                                        .parts =
                                            RDR_TUNER_HEATER | RDR_TUNER_SLEW | RDR_TUNER_WRITES,
                                        SLEW_OPS};
/* A ferroelectric is written once, against the fabrication offset, and the heater alone tracks. */
const rdr_tuner_ops rdr_tuner_trim_only = {
    .name = "trim-only", .parts = RDR_TUNER_HEATER | RDR_TUNER_SLEW | RDR_TUNER_TRIM, SLEW_OPS};
