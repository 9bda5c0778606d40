/* A loop that reads its sensor at even intervals; between them the heater relaxes towards the last
 * command. Its law is PI or the user's (photonics/tuner/controller.h), and may drive a
 * ferroelectric in place of the heater. The dithered sensor reads the slope of the line, which
 * fades off resonance. */
#include "photonics/tuner/tuner.h"

#include <stdio.h>

/* Each law gets its own copy of the loop over samples, in which the PI law stays in registers. */
#define FOR_EACH_LAW static inline __attribute__((always_inline))

enum { FIRST_BATCH = 12, LONGEST_BATCH = 192 };

/* A loop that moves less than this in a batch, under a drift with less than this to go, rests. */
static const double REST_K = 1e-9;

static rdr_time period_of(const rdr_tuner_params *params) {
    return rdr_ticks(params->loop.sample_period_s);
}

static rdr_status check_period(const rdr_tuner_params *params, rdr_error *err) {
    if (params->loop.sample_period_s >= 1e-9 && params->loop.sample_period_s <= 1e3) return RDR_OK;
    return rdr_fail_key(err, "photonics.tuner.loop.sample_period", "must be from 1 ns to 1000 s");
}

/* Jury's test on (z - a) (z - 1) + (1 - a) ((Kp + Ki Ts) z - Kp), with a the heater's memory. */
static rdr_status check_pi(const rdr_tuner_params *params, rdr_error *err) {
    RDR_TRY(rdr_loop_check(params, err));
    RDR_TRY(check_period(params, err));
    const rdr_loop_params *loop = &params->loop;
    const double memory = exp(-loop->sample_period_s / loop->heater_lag_s);
    const double gain =
        2.0 * loop->proportional_gain + loop->integral_gain_per_s * loop->sample_period_s;
    if ((1.0 - memory) * gain < 2.0 * (1.0 + memory)) return RDR_OK;
    return rdr_fail_key(err, "photonics.tuner.loop.integral_gain",
                        "the sampled loop is unstable: integral_gain x sample_period + 2 x "
                        "proportional_gain is %.4g, and must be below %.4g",
                        gain / rdr_crosstalk_gain(params),
                        2.0 * (1.0 + memory) / (1.0 - memory) / rdr_crosstalk_gain(params));
}

typedef struct {
    double proportional_gain, sample_gain, memory;
    double per_half_width; /**< 0 for a linear sensor. */
    rdr_range reach_c;
    const rdr_control_port *port;
} controller;

/* Sets the command from a sample. Returns whether the bank must act before the next one. */
typedef bool (*control_law)(const controller *loop, rdr_tuner_state *state, rdr_time now,
                            double residual_k);

static controller controller_of(const rdr_tuner_params *params, const rdr_tuner_input *input) {
    const rdr_loop_params *loop = &params->loop;
    return (controller){loop->proportional_gain,
                        loop->integral_gain_per_s * loop->sample_period_s,
                        exp(-loop->sample_period_s / loop->heater_lag_s),
                        2.0 / input->linewidth_k,
                        input->reach_c,
                        input->control};
}

/* The integral is frozen while the command is beyond the heater's range. */
static inline bool pi_law(const controller *loop, rdr_tuner_state *state, rdr_time now,
                          double residual_k) {
    (void)now;
    double reading_k = residual_k;
    if (loop->per_half_width > 0.0) {
        const double offset = reading_k * loop->per_half_width, line = 1.0 + offset * offset;
        reading_k /= line * line;
    }
    const double integral_c = state->integral_c + loop->sample_gain * reading_k;
    state->command_c = integral_c + loop->proportional_gain * reading_k;
    state->saturated = 0;
    if (__builtin_expect(
            state->command_c > loop->reach_c.high || state->command_c < loop->reach_c.low, 0)) {
        state->saturated = state->command_c > loop->reach_c.high ? 1 : -1;
        state->command_c = rdr_range_clamp(loop->reach_c, state->command_c);
    } else {
        state->integral_c = integral_c;
    }
    return false;
}

static bool users_law(const controller *loop, rdr_tuner_state *state, rdr_time now,
                      double residual_k) {
    const rdr_control_port *port = loop->port;
    const rdr_control_law *law = port->law;
    const bool heated = law->actuator == RDR_ACTUATOR_HEATER;
    if (state->mode == 0) rdr_control_restart(port, heated ? state->command_c : 0.0);
    state->mode = 1;
    const double asked_k = rdr_control_sample(
        port, now, residual_k, heated ? loop->reach_c : law->levels_k, &state->saturated);
    if (heated) {
        state->integral_c = state->command_c = asked_k;
        return port->state->fault;
    }
    state->integral_c = state->correction_c + asked_k;
    return port->state->fault || fabs(asked_k - port->written_k) > 0.5 * law->level_step_k;
}

FOR_EACH_LAW void plan(control_law law, const rdr_tuner_params *params, rdr_tuner_state *state,
                       const rdr_tuner_input *input, rdr_tuner_segment *segment) {
    const rdr_time period = period_of(params), now = input->drift->time;
    if (now >= (state->since / period + 1) * period) {
        const controller loop = controller_of(params, input);
        const double memory = exp(-rdr_seconds(now - state->since) / params->loop.heater_lag_s);
        state->correction_c = state->command_c + (state->correction_c - state->command_c) * memory;
        law(&loop, state, now, input->drift->derivative[0] - state->correction_c);
        state->since = now;
    }
    rdr_curve_sum *room = &segment->room[0];
    room->rate_per_s[0] = 1.0 / params->loop.heater_lag_s;
    room->weight_k[0] = state->correction_c - state->command_c;
    segment->correction = (rdr_curve){.start = state->since,
                                      .polynomial = {state->command_c},
                                      .terms = 1,
                                      .rate_per_s = room->rate_per_s,
                                      .weight_k = room->weight_k};
    segment->end = (state->since / period + 1) * period;
}

/* Runs up to `count` intervals, while they surely keep the residual in `allowed_k` and the bank
 * need not act. Returns whether another batch may follow. */
FOR_EACH_LAW bool run_batch(control_law law, const controller *loop, const rdr_tuner_params *params,
                            const rdr_curve *curve, rdr_range allowed_k, int32_t count,
                            rdr_tuner_state *state, rdr_skipped *skipped) {
    double drift_c[LONGEST_BATCH + 1], commands_c = 0.0;
    const rdr_time period = period_of(params);
    const double sag_k = rdr_curve_stride(curve, state->since, period, count + 1, drift_c);
    const double low_k = allowed_k.low + sag_k, high_k = allowed_k.high - sag_k;
    rdr_tuner_state next = *state;
    int32_t done = 0;
    bool acts = false;
    for (; done < count && !acts; done++) {
        const double first_c = next.correction_c;
        const double last_c = next.command_c + (first_c - next.command_c) * loop->memory;
        const rdr_range drift =
            rdr_range_including((rdr_range){drift_c[done], drift_c[done]}, drift_c[done + 1]);
        const rdr_range correction = rdr_range_including((rdr_range){first_c, first_c}, last_c);
        if (!(drift.low - correction.high > low_k && drift.high - correction.low < high_k)) break;
        commands_c += next.command_c;
        next.correction_c = last_c;
        acts = law(loop, &next, state->since + (done + 1) * period, drift_c[done + 1] - last_c);
    }
    skipped->correction_c_s +=
        commands_c * params->loop.sample_period_s -
        params->loop.heater_lag_s * (next.correction_c - state->correction_c);
    skipped->events += done;
    next.since += done * period;
    *state = next;
    return done == count && !acts;
}

static bool is_steady_from(const rdr_curve *curve, rdr_time from, rdr_time until) {
    const rdr_range range = rdr_curve_integrate(curve, from, until).range_c;
    return range.high - range.low < REST_K;
}

/* Only the PI law is known to rest; a user's may dither, or keep time. */
FOR_EACH_LAW rdr_skipped skip(control_law law, const rdr_tuner_params *params,
                              rdr_tuner_state *state, const rdr_tuner_input *input,
                              rdr_range allowed_k) {
    const rdr_time period = period_of(params);
    rdr_skipped skipped = {.end = input->drift->time};
    if (state->since != skipped.end || state->since % period != 0) return skipped;
    const controller loop = controller_of(params, input);
    // The sample at `until` is left to the next call, which may bring another curve.
    int64_t left = (input->until - 1 - state->since) / period;
    for (int32_t batch = FIRST_BATCH; left > 0; batch = LONGEST_BATCH) {
        const int32_t count = left < batch ? (int32_t)left : batch;
        const double before_c = state->command_c;
        if (!run_batch(law, &loop, params, input->curve, allowed_k, count, state, &skipped)) break;
        left -= count;
        if (law == pi_law && left > 0 && fabs(state->command_c - before_c) < REST_K &&
            fabs(state->command_c - state->correction_c) < REST_K &&
            is_steady_from(input->curve, state->since, input->until)) {
            skipped.correction_c_s += state->correction_c * rdr_seconds(left * period);
            state->since += left * period;
            break;
        }
    }
    skipped.end = state->since;
    return skipped;
}

static void plan_pi(const rdr_tuner_params *params, rdr_tuner_state *state,
                    const rdr_tuner_input *input, rdr_tuner_segment *segment) {
    plan(pi_law, params, state, input, segment);
}

static rdr_skipped skip_pi(const rdr_tuner_params *params, rdr_tuner_state *state,
                           const rdr_tuner_input *input, rdr_range allowed_k) {
    return skip(pi_law, params, state, input, allowed_k);
}

static void plan_users(const rdr_tuner_params *params, rdr_tuner_state *state,
                       const rdr_tuner_input *input, rdr_tuner_segment *segment) {
    plan(users_law, params, state, input, segment);
}

static rdr_skipped skip_users(const rdr_tuner_params *params, rdr_tuner_state *state,
                              const rdr_tuner_input *input, rdr_range allowed_k) {
    return skip(users_law, params, state, input, allowed_k);
}

static void explain_users_loss(const rdr_tuner_params *params, char *why, size_t why_size) {
    (void)params;
    snprintf(why, why_size,
             "its controller does not hold it there: it may be too weak, or unstable");
}

#define PI_PARTS (RDR_TUNER_HEATER | RDR_TUNER_LOOP | RDR_TUNER_SAMPLER)
#define PI_OPS \
    .check = check_pi, .plan = plan_pi, .skip = skip_pi, .explain_loss = rdr_loop_explain_loss

const rdr_tuner_ops rdr_tuner_pi_sampled = {.name = "pi-sampled", .parts = PI_PARTS, PI_OPS};
const rdr_tuner_ops rdr_tuner_pi_dithered = {
    .name = "pi-dithered", .parts = PI_PARTS | RDR_TUNER_DITHER, PI_OPS};

#define USERS_OPS(law_and_actuator) \
    .parts = RDR_TUNER_SAMPLER | (law_and_actuator), .check = check_period, .plan = plan_users, \
    .skip = skip_users, .explain_loss = explain_users_loss
#define FERROELECTRIC (RDR_TUNER_WRITES | RDR_TUNER_TRIM)

const rdr_tuner_ops rdr_tuner_linear = {.name = "linear",
                                        USERS_OPS(RDR_TUNER_TRANSFER_FUNCTION | RDR_TUNER_HEATER)};
const rdr_tuner_ops rdr_tuner_custom = {.name = "custom",
                                        USERS_OPS(RDR_TUNER_FUNCTION | RDR_TUNER_HEATER)};
const rdr_tuner_ops rdr_tuner_ferroelectric_linear = {
    .name = "ferroelectric-linear",
    .wears = true,
    USERS_OPS(RDR_TUNER_TRANSFER_FUNCTION | FERROELECTRIC)};
const rdr_tuner_ops rdr_tuner_ferroelectric_custom = {
    .name = "ferroelectric-custom", .wears = true, USERS_OPS(RDR_TUNER_FUNCTION | FERROELECTRIC)};
