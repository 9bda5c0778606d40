/** Steady and shifted solutions of the full model. */
#ifndef RDR_THERMAL_FULL_LINEAR_H
#define RDR_THERMAL_FULL_LINEAR_H

#include "thermal/full/precondition.h"
#include "thermal/full/sundials.h"

/** For one thread. Zero-initialise; it must not move. */
typedef struct {
    rdr_arena arena;
    rdr_preconditioner preconditioner;
    double shift_per_s;
    SUNContext context;
    N_Vector unknown, known;
    SUNLinearSolver krylov;
} rdr_linear;

rdr_status rdr_linear_init(rdr_linear *linear, const rdr_system *system, const rdr_basis *basis,
                           rdr_error *err);
void rdr_linear_clear(rdr_linear *linear);

/** Solves (A + shift) u = b until the residual is `tolerance` times b. */
rdr_status rdr_linear_solve(rdr_linear *linear, double shift_per_s, double *b, double tolerance,
                            double *u, rdr_error *err);

/** How many threads may each take some of these problems, on meshes of so many cells. */
int rdr_solving_threads(size_t cells, size_t problems);

#define RDR_STEADY_TOLERANCE 1e-8

/** The rate at which the steady state `u` under `b` is approached; 0 if it is nil. */
double rdr_slow_rate_per_s(const double *b, const double *u, size_t count);

/** A system with the means to solve it. Zero-initialise; it must not move. */
typedef struct {
    rdr_system system;
    rdr_basis basis;
    rdr_linear linear;
    double *b, *u; /**< Room for one problem. */
    double *sensors;
} rdr_volumes;

rdr_status rdr_volumes_build(const rdr_package *package, const rdr_resolution *resolution,
                             rdr_volumes *volumes, rdr_error *err);
void rdr_volumes_clear(rdr_volumes *volumes);

/** Leaves in `u` the steady state under the inputs' power and the constant blocks'. */
rdr_status rdr_volumes_settle(rdr_volumes *volumes, const double *power_w, rdr_error *err);

/** Leaves in `u` the state with no power at all, as a rise over `*reference_c`. */
rdr_status rdr_volumes_unpowered(rdr_volumes *volumes, double *reference_c, rdr_error *err);
rdr_status rdr_volumes_unpowered_probes(rdr_volumes *volumes, double *probe_c, rdr_error *err);

#endif
