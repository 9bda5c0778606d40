/** A control law of your own, for a sampled tuner. `rdr_set_controller` registers it. */
#ifndef RINGDRIFT_CONTROLLER_H
#define RINGDRIFT_CONTROLLER_H

#ifdef __cplusplus
extern "C" {
#endif

enum { RDR_CONTROLLER_STATE_VALUES = 32 };

/** What the sensors of a ring bank read at one sample, without noise, and how it is driven. */
typedef struct {
    double error_m;          /**< The laser's wavelength less the ring's resonance. */
    double dithered_error_m; /**< The error as a dither finds it: `error_m` times `drop` squared. */
    double drop;             /**< The power at the drop port, as a share of that on resonance. */
    double drive_m;          /**< The last drive, as far as the actuator's range allowed it. */
    double least_drive_m, most_drive_m; /**< That range; either end may be infinite. */
    double period_s;                    /**< The time between two samples. */
} rdr_monitor;

/** Returns the drive: the red shift that the actuator should add to the one that it gave when the
 *  ring was locked. A heater's is its extra power times `photonics.tuner.heater.efficiency`. NaN
 *  ends the run with RDR_ESIMULATION.
 *
 *  All memory belongs in `state`, which holds RDR_CONTROLLER_STATE_VALUES numbers for one bank.
 *  The simulator looks ahead on copies of it, so calls come out of order, more than once for one
 *  time, and from several threads at once. A function that answers one question in two ways is
 *  refused. */
typedef double (*rdr_control_function)(double time_s, const rdr_monitor *monitor, double *state,
                                       void *context);

typedef enum { RDR_ACTUATOR_HEATER, RDR_ACTUATOR_FERROELECTRIC } rdr_actuator;

typedef struct {
    rdr_control_function function;
    void *context; /**< For constants such as gains. It must outlive every run. */
    rdr_actuator actuator;
    /** The state at the start, and again after each scan for a lost line. */
    double initial_state[RDR_CONTROLLER_STATE_VALUES];
} rdr_controller;

#ifdef __cplusplus
}
#endif

#endif
