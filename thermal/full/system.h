/** The finite volumes of a package: C dT/dt = -G T + heat, T being the rise over the unpowered
 *  state. The unknown is u = sqrt(C) T, so that du/dt = -A u + b, and A is symmetric unless coolant
 *  carries heat along. thermal/reduced/responses.h defines sensors and drives. */
#ifndef RDR_THERMAL_FULL_SYSTEM_H
#define RDR_THERMAL_FULL_SYSTEM_H

#include "thermal/full/mesh.h"
#include "thermal/reduced/column.h"
#include "thermal/reduced/responses.h"

enum { RDR_FACES = 2 };

typedef struct {
    size_t first_cell;
    double *conductance_w_per_k, *coolant_c; /**< [y][x] */
    int axis;                                /**< Along which the coolant flows. */
    double flow_w_per_m_k; /**< For each metre across it; 0 if the heat does not warm it. */
} rdr_cooled_face;

/** Zero-initialise, and free by clearing the arena. Threads may share one. */
typedef struct {
    rdr_arena arena;
    const rdr_package *package;
    rdr_mesh mesh;
    double *root_capacity, *inverse_root; /**< sqrt(C) and its inverse. */
    double *diagonal;
    /** Minus A's entry for the next cell along each axis; a plane of zeros comes before. */
    double *coupling[RDR_DIMENSIONS];
    rdr_cooled_face faces[RDR_FACES];
    rdr_covered_cells *blocks, *probes;
    rdr_column column; /**< The nearest stack of uniform layers. */
    size_t sensor_count;
    bool is_symmetric;
    double capacity_j_per_k, cooling_w_per_k; /**< Of the whole mesh. */
    double lateral_per_s; /**< The fastest rate at which a column of cells loses heat sideways. */
} rdr_system;

rdr_status rdr_system_build(const rdr_package *package, const rdr_resolution *resolution,
                            rdr_system *system, rdr_error *err);

/** result = scale (A + shift) u + base. `base` may be NULL or `result`. */
void rdr_system_apply(const rdr_system *system, double scale, double shift_per_s, const double *u,
                      const double *base, double *result);

/** b for a power at each input, and for `constant` times the constant blocks' power. */
void rdr_system_heat(const rdr_system *system, const double *power_w, double constant, double *b);

/** b for the coolants' departures from `reference_c`. */
void rdr_system_coolant_heat(const rdr_system *system, double reference_c, double *b);

void rdr_system_sense(const rdr_system *system, const double *u, double *sensors);

#endif
