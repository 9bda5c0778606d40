/** What a tuner implements. Drift and correction are both temperatures: the ring's, and the one at
 *  which the tuned ring would be on its wavelength. The residual is the first less the second.
 *  Ferroelectric writes, feed-forward and lock loss are the bank's, which adds them to any tuner.
 */
#ifndef RDR_PHOTONICS_TUNER_TUNER_H
#define RDR_PHOTONICS_TUNER_TUNER_H

#include "photonics/photonics.h"
#include "photonics/tuner/controller.h"
#include "photonics/tuner/curve_sum.h"
#include "photonics/tuner/guard.h"

/** What crosstalk multiplies a heater's shift by, since all rings of a row drift together. A tuner
 *  gets its rate and gains with this in them; its messages quote the scenario's, without it. */
static inline double rdr_crosstalk_gain(const rdr_tuner_params *params) {
    return 1.0 + 2.0 * params->heater.crosstalk;
}

/** Plain data, which is copied by assignment. A tuner may use every field. The bank moves the three
 *  temperatures along with a leap in temperature, and replaces the whole by `rdr_tuner_aligned` at
 *  the start, after a scan and after a shortcut. */
typedef struct {
    rdr_time since;
    double correction_c;          /**< At `since`. */
    double integral_c, command_c; /**< A PI loop's state; a user's law aims at `integral_c`. */
    int32_t mode;                 /**< The tuner's own; 0 when it has just been aligned. */
    int32_t saturated;            /**< 1 with the heater off, -1 with it at full power, or 0. */
} rdr_tuner_state;

typedef struct {
    const rdr_curve *curve;
    const rdr_sample *drift; /**< `curve` and its derivatives at the present time. */
    rdr_time until;          /**< No segment is run beyond it. */
    rdr_range reach_c;       /**< The corrections that the heater's range allows. */
    double linewidth_k;      /**< As a dithered sensor sees it; infinite for a linear sensor. */
    const rdr_control_port *control; /**< For a user's law. */
} rdr_tuner_input;

/** A stretch of time over which the correction has one closed form. `plan` is given one that does
 *  not follow the drift, has no bounds and never ends. */
typedef struct {
    bool follows;              /**< The correction equals the drift. */
    rdr_curve correction;      /**< Used unless `follows` is set. */
    const rdr_curve *residual; /**< If the tuner has it as one curve, which is quicker to search. */
    /** The segment ends when the residual, or the drift if the tuner follows it, leaves this band.
     * The signal must start inside. */
    rdr_band band;
    rdr_time end;          /**< The segment ends here at the latest. */
    rdr_curve_sum room[2]; /**< For the arrays of its curves. */
} rdr_tuner_segment;

/** The stretch that a tuner's `skip` has run. */
typedef struct {
    rdr_time end;
    double correction_c_s; /**< The correction's integral. */
    int64_t events;
} rdr_skipped;

typedef struct {
    const char *name;
    uint32_t parts; /**< A set of `rdr_tuner_part` flags. */
    bool never_stalls;
    bool wears; /**< It writes a ferroelectric in service. */
    /** Refuses bad parameters by their key. May be NULL. */
    rdr_status (*check)(const rdr_tuner_params *params, rdr_error *err);
    /** Takes any change of mode that is due, and gives the segment from there. It is also called in
     * the middle of a segment, and must then give the same correction. */
    void (*plan)(const rdr_tuner_params *params, rdr_tuner_state *state,
                 const rdr_tuner_input *input, rdr_tuner_segment *segment);
    /** Records where a segment stopped, given the residual there. May be NULL. */
    void (*arrive)(const rdr_tuner_params *params, rdr_tuner_state *state,
                   const rdr_tuner_segment *segment, const rdr_sample *residual);
    /** An optional shortcut. If the drift's slope stays in the returned range for `span_s`, the
     *  residual only shrinks and the tuner ends aligned, so no event need be found. */
    rdr_range (*catches_up)(const rdr_tuner_params *params, double residual_k, double span_s);
    /** An optional shortcut. For how long the residual surely stays within `allowed_k`. */
    double (*time_within_s)(const rdr_tuner_params *params, const rdr_tuner_state *state,
                            const rdr_tuner_input *input, rdr_range allowed_k);
    /** An optional shortcut. Runs whole segments while the residual is surely within `allowed_k`.
     */
    rdr_skipped (*skip)(const rdr_tuner_params *params, rdr_tuner_state *state,
                        const rdr_tuner_input *input, rdr_range allowed_k);
    /** The correction after one coarse step that ends at `drift_c`. If NULL, the tuner follows a
     *  straight line over the step. */
    double (*step)(const rdr_tuner_params *params, double correction_c, double drift_c,
                   double span_s);
    /** A clause on why the ring stays out of lock. May be NULL. */
    void (*explain_loss)(const rdr_tuner_params *params, char *why, size_t why_size);
} rdr_tuner_ops;

extern const rdr_tuner_ops rdr_tuner_none, rdr_tuner_ideal, rdr_tuner_thermo_optic,
    rdr_tuner_ferroelectric, rdr_tuner_pi, rdr_tuner_pi_sampled, rdr_tuner_pi_dithered,
    rdr_tuner_quantised, rdr_tuner_hybrid, rdr_tuner_trim_only, rdr_tuner_linear, rdr_tuner_custom,
    rdr_tuner_ferroelectric_linear, rdr_tuner_ferroelectric_custom;

/** NULL if there is none of that name. */
const rdr_tuner_ops *rdr_tuner_find(const char *name);
/** The selected tuner, or the feedback tuner under feed-forward; NULL if that is unknown. */
const rdr_tuner_ops *rdr_tuner_acting(const rdr_tuner_params *params);

static inline rdr_tuner_state rdr_tuner_aligned(rdr_time now, double drift_c) {
    return (rdr_tuner_state){
        .since = now, .correction_c = drift_c, .integral_c = drift_c, .command_c = drift_c};
}

/** How far a ferroelectric's shift is short of what a user's law asks. */
static inline double rdr_tuner_unwritten_k(const rdr_tuner_state *state, double written_k) {
    return state->integral_c - state->correction_c - written_k;
}

/** Residuals this small are rounding error. Opposite guards are set this far apart, so that a
 *  signal that rests on one cannot chatter. */
static inline double rdr_tuner_noise_k(const rdr_tuner_state *state) {
    return 1e-11 + 1e-14 * fabs(state->correction_c);
}

static inline rdr_tuner_state rdr_tuner_saturated(const rdr_tuner_input *input, int32_t side) {
    rdr_tuner_state state =
        rdr_tuner_aligned(input->drift->time, side > 0 ? input->reach_c.high : input->reach_c.low);
    state.saturated = side;
    return state;
}

/** Ends a saturation once the drift has come back to the correction. */
static inline bool rdr_tuner_stays_saturated(rdr_tuner_state *state, double drift_c) {
    if (state->saturated * (drift_c - state->correction_c) < -rdr_tuner_noise_k(state))
        state->saturated = 0;
    return state->saturated != 0;
}

/** Holds the correction; if it is saturated, until the drift comes back to it. */
void rdr_hold_plan(const rdr_tuner_params *params, rdr_tuner_state *state,
                   const rdr_tuner_input *input, rdr_tuner_segment *segment);

/* What the continuous and the sampled loops share. */
rdr_status rdr_loop_check(const rdr_tuner_params *params, rdr_error *err);
void rdr_loop_explain_loss(const rdr_tuner_params *params, char *why, size_t why_size);

#endif
