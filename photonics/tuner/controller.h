/** A user's control law, wired to a ring: from the ring's state to what a monitor reads, and from
 *  the drive to the tuner's command. A drive counts from the actuator's shift at the last lock, so
 *  a law whose state is zero starts without a bump. */
#ifndef RDR_PHOTONICS_TUNER_CONTROLLER_H
#define RDR_PHOTONICS_TUNER_CONTROLLER_H

#include "core/clock.h"
#include "photonics/ring/drift.h"
#include "photonics/tuner/transfer_function.h"

typedef struct {
    rdr_controller given; /**< Without a function, `filter` is the law. */
    rdr_filter filter;
    rdr_actuator actuator;
    double period_s;
    double error_m_per_k; /**< What a kelvin of detuning reads as. */
    double drive_k_per_m; /**< What the actuator corrects for its drive. */
    double linewidth_m;
    rdr_range levels_k; /**< The shifts of a ferroelectric's lowest and highest level. */
    double level_step_k;
} rdr_control_law;

typedef enum {
    RDR_CONTROL_SOUND,
    RDR_CONTROL_NOT_A_NUMBER,
    RDR_CONTROL_RUNS_AWAY,
    RDR_CONTROL_REMEMBERS
} rdr_control_fault;

/** Plain data, which is copied with its bank. */
typedef struct {
    double origin_k; /**< What the actuator corrected at the last lock. */
    double drive_m;
    uint32_t samples;
    rdr_control_fault fault; /**< After one, the law is not called again. */
    rdr_time fault_time;
    double values[RDR_CONTROLLER_STATE_VALUES];
} rdr_control_state;

/** One bank's side of its law. */
typedef struct {
    const rdr_control_law *law;
    rdr_control_state *state;
    rdr_drift drift;
    double written_k; /**< Its ferroelectric's shift. */
} rdr_control_port;

void rdr_control_restart(const rdr_control_port *port, double origin_k);

/** Takes one sample. Returns the correction that the law asks of its actuator, within `reach_k`.
 *  @param saturated  As in `rdr_tuner_state`. */
double rdr_control_sample(const rdr_control_port *port, rdr_time now, double residual_k,
                          rdr_range reach_k, int32_t *saturated);

/** Describes the state's fault, and returns RDR_ESIMULATION. */
rdr_status rdr_control_report(const rdr_control_state *state, rdr_error *err);

#endif
