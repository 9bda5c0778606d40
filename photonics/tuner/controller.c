#include "photonics/tuner/controller.h"

#include "photonics/ring/ring.h"

#include <string.h>

/* A function is asked twice at one sample in so many, to find memory outside its state. A prime
 * does not keep step with a controller's own cycle. */
enum { CHECKED_EVERY = 61 };
/* The most that a scenario can give as an actuator's range. */
static const double LARGEST_DRIVE_M = 1e-6;

void rdr_control_restart(const rdr_control_port *port, double origin_k) {
    rdr_control_state *state = port->state;
    state->origin_k = origin_k;
    state->drive_m = 0.0;
    memcpy(state->values, port->law->given.initial_state, sizeof state->values);
}

static double ask_function(const rdr_control_law *law, rdr_control_state *state, rdr_time now,
                           double error_m, rdr_range limits_m) {
    const double drop = rdr_lorentzian(error_m, law->linewidth_m), time_s = rdr_seconds(now);
    const rdr_monitor monitor = {.error_m = error_m,
                                 .dithered_error_m = error_m * drop * drop,
                                 .drop = drop,
                                 .drive_m = state->drive_m,
                                 .least_drive_m = limits_m.low,
                                 .most_drive_m = limits_m.high,
                                 .period_s = law->period_s};
    const rdr_controller *given = &law->given;
    if (state->samples++ % CHECKED_EVERY != 0)
        return given->function(time_s, &monitor, state->values, given->context);

    rdr_control_state copy = *state;
    const double first_m = given->function(time_s, &monitor, copy.values, given->context);
    if (isnan(first_m)) return first_m;
    const double second_m = given->function(time_s, &monitor, state->values, given->context);
    bool same = first_m == second_m;
    for (size_t i = 0; i < RDR_CONTROLLER_STATE_VALUES; i++)
        same &= copy.values[i] == state->values[i] || isnan(copy.values[i]);
    if (!same && !isnan(second_m)) state->fault = RDR_CONTROL_REMEMBERS;
    return second_m;
}

double rdr_control_sample(const rdr_control_port *port, rdr_time now, double residual_k,
                          rdr_range reach_k, int32_t *saturated) {
    const rdr_control_law *law = port->law;
    rdr_control_state *state = port->state;
    if (state->fault) return state->origin_k;
    const double error_m =
        law->error_m_per_k * (rdr_drift_shift_k(port->drift, residual_k) - port->written_k);
    /* A red shift lowers the temperature at which the ring is on its wavelength. */
    const rdr_range limits_m = {(reach_k.high - state->origin_k) / law->drive_k_per_m,
                                (reach_k.low - state->origin_k) / law->drive_k_per_m};
    const double asked_m = law->given.function
                               ? ask_function(law, state, now, error_m, limits_m)
                               : rdr_filter_step(&law->filter, error_m, limits_m, state->values);
    state->drive_m = rdr_range_clamp(limits_m, asked_m);
    *saturated = (asked_m < limits_m.low) - (asked_m > limits_m.high);
    if (isnan(asked_m))
        state->fault = RDR_CONTROL_NOT_A_NUMBER;
    else if (!state->fault && fabs(state->drive_m) > LARGEST_DRIVE_M)
        state->fault = RDR_CONTROL_RUNS_AWAY;
    if (!state->fault) return state->origin_k + law->drive_k_per_m * state->drive_m;
    state->fault_time = now;
    return state->origin_k;
}

rdr_status rdr_control_report(const rdr_control_state *state, rdr_error *err) {
    const double time_s = rdr_seconds(state->fault_time);
    if (state->fault == RDR_CONTROL_NOT_A_NUMBER)
        return rdr_fail(err, RDR_ESIMULATION, "at %g s the controller's drive is not a number",
                        time_s);
    if (state->fault == RDR_CONTROL_RUNS_AWAY)
        return rdr_fail(err, RDR_ESIMULATION,
                        "at %g s the controller asks for a shift of %.3g m, which no ring has: its "
                        "loop is unstable or has the wrong sign, or its drive is not in metres",
                        time_s, state->drive_m);
    return rdr_fail(err, RDR_ESIMULATION,
                    "at %g s the controller answered the same reading and state in two ways; keep "
                    "all that it remembers in its state, a random generator's included, since one "
                    "function serves every ring bank and the copies that look ahead",
                    time_s);
}
