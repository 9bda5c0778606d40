#include "thermal/full/linear.h"

#include "thermal/kernels.h"

#include <omp.h>
#include <string.h>

/* Cells times threads. A thread takes about 300 bytes a cell. */
static const double MAX_CELLS_AT_ONCE = 1.2e7;

static int multiply(void *context, N_Vector u, N_Vector result) {
    const rdr_linear *linear = context;
    rdr_system_apply(linear->preconditioner.system, 1.0, linear->shift_per_s, NV_DATA_S(u), NULL,
                     NV_DATA_S(result));
    return 0;
}

static int precondition(void *context, N_Vector b, N_Vector u, sunrealtype tolerance, int side) {
    (void)tolerance, (void)side;
    rdr_linear *linear = context;
    rdr_precondition(&linear->preconditioner, linear->shift_per_s, NV_DATA_S(b), NV_DATA_S(u));
    return 0;
}

rdr_status rdr_linear_init(rdr_linear *linear, const rdr_system *system, const rdr_basis *basis,
                           rdr_error *err) {
    linear->context = rdr_sundials_context();
    if (!linear->context ||
        !rdr_preconditioner_init(&linear->preconditioner, system, basis, &linear->arena))
        return rdr_out_of_memory(err);
    linear->unknown = rdr_sundials_vector(system->mesh.count, NULL, linear->context);
    linear->known = rdr_sundials_vector(system->mesh.count, NULL, linear->context);
    if (!linear->unknown || !linear->known) return rdr_out_of_memory(err);
    linear->krylov = rdr_sundials_krylov(linear->unknown, system->is_symmetric, linear->context);
    if (!linear->krylov || SUNLinSolSetATimes(linear->krylov, linear, multiply) != 0 ||
        SUNLinSolSetPreconditioner(linear->krylov, linear, NULL, precondition) != 0 ||
        SUNLinSolInitialize(linear->krylov) != 0)
        return rdr_out_of_memory(err);
    return RDR_OK;
}

void rdr_linear_clear(rdr_linear *linear) {
    if (linear->krylov) SUNLinSolFree(linear->krylov);
    if (linear->unknown) N_VDestroy(linear->unknown);
    if (linear->known) N_VDestroy(linear->known);
    if (linear->context) SUNContext_Free(&linear->context);
    rdr_arena_clear(&linear->arena);
    *linear = (rdr_linear){0};
}

rdr_status rdr_linear_solve(rdr_linear *linear, double shift_per_s, double *b, double tolerance,
                            double *u, rdr_error *err) {
    const size_t count = linear->preconditioner.system->mesh.count;
    const double size = sqrt(rdr_dot(b, b, count));
    memset(u, 0, count * sizeof *u);
    if (size == 0.0) return RDR_OK;
    linear->shift_per_s = shift_per_s;
    N_VSetArrayPointer(u, linear->unknown);
    N_VSetArrayPointer(b, linear->known);
    SUNLinSolSetZeroGuess(linear->krylov, SUNTRUE);
    if (isfinite(size) &&
        SUNLinSolSolve(linear->krylov, NULL, linear->unknown, linear->known, tolerance * size) ==
            0 &&
        isfinite(rdr_dot(u, u, count)))
        return RDR_OK;
    return rdr_fail(err, RDR_ESOLVER,
                    "the full thermal model does not converge; check thermal.layers, the cooling "
                    "and the power for extreme values");
}

int rdr_solving_threads(size_t cells, size_t problems) {
    if (cells < 5000) return 1;
    const double most = fmin((double)problems, MAX_CELLS_AT_ONCE / (double)cells);
    return (int)fmax(1.0, fmin(omp_get_max_threads(), most));
}

rdr_status rdr_volumes_build(const rdr_package *package, const rdr_resolution *resolution,
                             rdr_volumes *volumes, rdr_error *err) {
    rdr_system *system = &volumes->system;
    RDR_TRY(rdr_system_build(package, resolution, system, err));
    RDR_TRY(rdr_basis_build(package, &system->mesh, &volumes->basis, err));
    volumes->b = RDR_NEW(&system->arena, double, system->mesh.count);
    volumes->u = RDR_NEW(&system->arena, double, system->mesh.count);
    volumes->sensors = RDR_NEW(&system->arena, double, system->sensor_count);
    if (system->arena.failed) return rdr_out_of_memory(err);
    return rdr_linear_init(&volumes->linear, system, &volumes->basis, err);
}

void rdr_volumes_clear(rdr_volumes *volumes) {
    rdr_linear_clear(&volumes->linear);
    rdr_basis_clear(&volumes->basis);
    rdr_arena_clear(&volumes->system.arena);
    *volumes = (rdr_volumes){0};
}

rdr_status rdr_volumes_settle(rdr_volumes *volumes, const double *power_w, rdr_error *err) {
    rdr_system_heat(&volumes->system, power_w, 1.0, volumes->b);
    return rdr_linear_solve(&volumes->linear, 0.0, volumes->b, RDR_STEADY_TOLERANCE, volumes->u,
                            err);
}

rdr_status rdr_volumes_unpowered(rdr_volumes *volumes, double *reference_c, rdr_error *err) {
    const rdr_package *package = volumes->system.package;
    *reference_c = (package->top.h_w_per_m2_k > 0.0 ? package->top : package->bottom).temperature_c;
    rdr_system_coolant_heat(&volumes->system, *reference_c, volumes->b);
    return rdr_linear_solve(&volumes->linear, 0.0, volumes->b, RDR_STEADY_TOLERANCE, volumes->u,
                            err);
}

rdr_status rdr_volumes_unpowered_probes(rdr_volumes *volumes, double *probe_c, rdr_error *err) {
    double reference_c = 0.0;
    RDR_TRY(rdr_volumes_unpowered(volumes, &reference_c, err));
    rdr_system_sense(&volumes->system, volumes->u, volumes->sensors);
    for (int32_t i = 0; i < volumes->system.package->probe_count; i++)
        probe_c[i] = reference_c + volumes->sensors[i];
    return RDR_OK;
}

double rdr_slow_rate_per_s(const double *b, const double *u, size_t count) {
    const double size = rdr_dot(u, u, count);
    return size > 0.0 ? rdr_dot(b, u, count) / size : 0.0;
}
