/* A PI loop that reads its sensor at even intervals; between them the heater relaxes towards the
 * last command. The dithered sensor reads the slope of the line, which fades off resonance. */
#include "photonics/tuner/tuner.h"

enum { FIRST_BATCH = 12, LONGEST_BATCH = 192 };

/* A loop that moves less than this in a batch, under a drift with less than this to go, rests. */
static const double REST_K = 1e-9;

static rdr_time period_of(const rdr_tuner_params *params) {
    return rdr_ticks(params->loop.sample_period_s);
}

/* Jury's test on (z - a) (z - 1) + (1 - a) ((Kp + Ki Ts) z - Kp), with a the heater's memory. */
static rdr_status check(const rdr_tuner_params *params, rdr_error *err) {
    RDR_TRY(rdr_loop_check(params, err));
    const rdr_loop_params *loop = &params->loop;
    if (!(loop->sample_period_s >= 1e-9 && loop->sample_period_s <= 1e3))
        return rdr_fail_key(err, "photonics.tuner.loop.sample_period",
                            "must be from 1 ns to 1000 s");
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
} controller;

static controller controller_of(const rdr_tuner_params *params, const rdr_tuner_input *input) {
    const rdr_loop_params *loop = &params->loop;
    return (controller){loop->proportional_gain, loop->integral_gain_per_s * loop->sample_period_s,
                        exp(-loop->sample_period_s / loop->heater_lag_s), 2.0 / input->linewidth_k,
                        input->reach_c};
}

/* The integral is frozen while the command is beyond the heater's range. */
static inline void take_sample(const controller *loop, rdr_tuner_state *state, double correction_c,
                               double drift_c) {
    double reading_k = drift_c - correction_c;
    if (loop->per_half_width > 0.0) {
        const double offset = reading_k * loop->per_half_width, line = 1.0 + offset * offset;
        reading_k /= line * line;
    }
    const double integral_c = state->integral_c + loop->sample_gain * reading_k;
    state->correction_c = correction_c;
    state->command_c = integral_c + loop->proportional_gain * reading_k;
    state->saturated = 0;
    if (__builtin_expect(
            state->command_c > loop->reach_c.high || state->command_c < loop->reach_c.low, 0)) {
        state->saturated = state->command_c > loop->reach_c.high ? 1 : -1;
        state->command_c = rdr_range_clamp(loop->reach_c, state->command_c);
    } else {
        state->integral_c = integral_c;
    }
}

static void plan(const rdr_tuner_params *params, rdr_tuner_state *state,
                 const rdr_tuner_input *input, rdr_tuner_segment *segment) {
    const rdr_time period = period_of(params), now = input->drift->time;
    if (now >= (state->since / period + 1) * period) {
        const controller loop = controller_of(params, input);
        const double memory = exp(-rdr_seconds(now - state->since) / params->loop.heater_lag_s);
        take_sample(&loop, state,
                    state->command_c + (state->correction_c - state->command_c) * memory,
                    input->drift->derivative[0]);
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

/* Runs up to `count` intervals, and returns how many surely kept the residual in `allowed_k`. */
static int32_t run_batch(const controller *loop, const rdr_tuner_params *params,
                         const rdr_curve *curve, rdr_range allowed_k, int32_t count,
                         rdr_tuner_state *state, rdr_skipped *skipped) {
    double drift_c[LONGEST_BATCH + 1], commands_c = 0.0;
    const double sag_k =
        rdr_curve_stride(curve, state->since, period_of(params), count + 1, drift_c);
    const double low_k = allowed_k.low + sag_k, high_k = allowed_k.high - sag_k;
    rdr_tuner_state next = *state;
    int32_t done = 0;
    for (; done < count; done++) {
        const double first_c = next.correction_c;
        const double last_c = next.command_c + (first_c - next.command_c) * loop->memory;
        const rdr_range drift =
            rdr_range_including((rdr_range){drift_c[done], drift_c[done]}, drift_c[done + 1]);
        const rdr_range correction = rdr_range_including((rdr_range){first_c, first_c}, last_c);
        if (!(drift.low - correction.high > low_k && drift.high - correction.low < high_k)) break;
        commands_c += next.command_c;
        take_sample(loop, &next, last_c, drift_c[done + 1]);
    }
    skipped->correction_c_s +=
        commands_c * params->loop.sample_period_s -
        params->loop.heater_lag_s * (next.correction_c - state->correction_c);
    next.since += done * period_of(params);
    *state = next;
    return done;
}

static bool is_steady_from(const rdr_curve *curve, rdr_time from, rdr_time until) {
    const rdr_range range = rdr_curve_integrate(curve, from, until).range_c;
    return range.high - range.low < REST_K;
}

static rdr_skipped skip(const rdr_tuner_params *params, rdr_tuner_state *state,
                        const rdr_tuner_input *input, rdr_range allowed_k) {
    const rdr_time period = period_of(params);
    rdr_skipped skipped = {.end = input->drift->time};
    if (state->since != skipped.end || state->since % period != 0) return skipped;
    const controller loop = controller_of(params, input);
    // The sample at `until` is left to the next call, which may bring another curve.
    int64_t left = (input->until - 1 - state->since) / period;
    for (int32_t batch = FIRST_BATCH; left > 0; batch = LONGEST_BATCH) {
        const int32_t count = left < batch ? (int32_t)left : batch;
        const double before_c = state->command_c;
        const int32_t done =
            run_batch(&loop, params, input->curve, allowed_k, count, state, &skipped);
        left -= done;
        skipped.events += done;
        if (done < count) break;
        if (left > 0 && fabs(state->command_c - before_c) < REST_K &&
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

#define SAMPLED_PARTS (RDR_TUNER_HEATER | RDR_TUNER_LOOP | RDR_TUNER_SAMPLER)
#define SAMPLED_OPS \
    .check = check, .plan = plan, .skip = skip, .explain_loss = rdr_loop_explain_loss

const rdr_tuner_ops rdr_tuner_pi_sampled = {
    .name = "pi-sampled", .parts = SAMPLED_PARTS, SAMPLED_OPS};
const rdr_tuner_ops rdr_tuner_pi_dithered = {
    .name = "pi-dithered", .parts = SAMPLED_PARTS | RDR_TUNER_DITHER, SAMPLED_OPS};
