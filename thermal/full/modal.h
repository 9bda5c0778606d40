/** Every mode of a mesh of uniform layers, [mode in z][y][x]. Each relaxes at its own rate towards
 * a target that the power sets. */
#ifndef RDR_THERMAL_FULL_MODAL_H
#define RDR_THERMAL_FULL_MODAL_H

#include "thermal/full/stepper.h"

/** Some blocks, or some probes, of one layer. */
typedef struct {
    size_t count;
    int32_t *index;          /**< Among the package's. */
    double *means[RDR_AXES]; /**< [member][mode] */
} rdr_members;

/** A layer that is heated or read. */
typedef struct {
    double *share; /**< [mode] */
    rdr_members blocks, probes;
    double *value, *slope; /**< Its mean temperature, [y][x] in lateral modes. */
} rdr_modal_port;

/** Zero-initialise, and free by clearing the arena. */
typedef struct {
    rdr_arena arena;
    const rdr_system *system;
    size_t port_count;
    rdr_modal_port ports[RDR_MAX_LAYERS];
    double *rate_per_s, *target, *gap; /**< A mode is at target + gap exp(-rate t). */
    size_t flat;                       /**< The lateral mode that holds all the energy. */
    double *energy_share;              /**< [mode in z][energy sensor] */
    double *rows, *columns;            /**< Room for any members' means. */
} rdr_modal;

/** It starts unpowered. */
rdr_status rdr_modal_build(const rdr_volumes *volumes, rdr_modal *modes, rdr_error *err);

/** Changes the power `elapsed_s` after the last change, and counts time from there. */
void rdr_modal_set_power(rdr_modal *modes, double elapsed_s, const double *power_w);

/** Fills in the reading at its own time. */
void rdr_modal_read(rdr_modal *modes, rdr_sensor_reading *reading);

#endif
