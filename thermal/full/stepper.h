/** Ways to carry the full model through time, one span of constant power after another. */
#ifndef RDR_THERMAL_FULL_STEPPER_H
#define RDR_THERMAL_FULL_STEPPER_H

#include "thermal/full/linear.h"

/** The sensors at one instant of a span. */
typedef struct {
    double elapsed_s;
    double *value, *slope; /**< [sensor] */
} rdr_sensor_reading;

/** Receives readings close enough for the cubic through two of them to hold between them. A span's
 *  first is at 0 s, and its last at its very length. */
typedef struct {
    rdr_status (*take)(void *context, const rdr_sensor_reading *reading, rdr_error *err);
    void *context;
} rdr_reading_sink;

typedef struct {
    /** Starts steady at `power_w`, or unpowered if that is NULL. Gives a stepper to destroy even
     *  when it fails. */
    rdr_status (*create)(rdr_volumes *volumes, const double *power_w, void **stepper,
                         rdr_error *err);
    rdr_status (*advance)(void *stepper, const double *power_w, double length_s,
                          rdr_reading_sink sink, rdr_error *err);
    void (*destroy)(void *stepper);
} rdr_stepper_ops;

/** CVODE, for any package. It keeps the state in the volumes' `u`, and may be given no sink. */
extern const rdr_stepper_ops rdr_stepper_bdf;
/** Exact exponentials of every mode, for uniform layers. */
extern const rdr_stepper_ops rdr_stepper_modal;

static inline double rdr_time_tolerance_k(const rdr_package *package) {
    return package->settings.time_tolerance_k > 0.0 ? package->settings.time_tolerance_k : 1e-3;
}

#endif
