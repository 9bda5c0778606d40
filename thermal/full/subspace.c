/* Rational Krylov projection. At each shift s the projected model is solved, the full model
 * corrects that answer to (A + s) u = b, and the correction joins the vectors. */
#include "thermal/full/subspace.h"

#include "thermal/kernels.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <string.h>

enum { MAX_SHIFTS = RDR_MAX_ORDER - 3 };
static const double SHIFT_RATIO = 3.0, FIRST_SHIFT_IN_SLOW_RATES = 0.25;
/* A correction may be rough, since the projection then makes the best of it. */
static const double RESIDUAL = 5e-4, STEADY_RESIDUAL = 1e-6, ROUGHEST = 0.1;

rdr_status rdr_subspace_init(rdr_subspace *space, const rdr_volumes *volumes, rdr_error *err) {
    const rdr_system *system = space->system = &volumes->system;
    rdr_arena *arena = &space->arena;
    space->sensed = RDR_NEW(arena, double, (RDR_MAX_ORDER + 1) * system->sensor_count);
    space->power_w = RDR_NEW(arena, double, system->package->input_count + 1);
    space->b = RDR_NEW(arena, double, system->mesh.count);
    space->u = RDR_NEW(arena, double, system->mesh.count);
    space->residual = RDR_NEW(arena, double, system->mesh.count);
    if (arena->failed) return rdr_out_of_memory(err);
    return rdr_linear_init(&space->linear, system, &volumes->basis, err);
}

void rdr_subspace_clear(rdr_subspace *space) {
    rdr_linear_clear(&space->linear);
    rdr_arena_clear(&space->arena);
    *space = (rdr_subspace){0};
}

/** Leaves in `vector` what is new in it, and returns the length of that; 0 if it is only rounding.
 */
static double orthogonalise(const rdr_subspace *space, double *vector) {
    const size_t count = space->system->mesh.count;
    const double first = sqrt(rdr_dot(vector, vector, count));
    double length = first;
    for (int pass = 0; pass < 2; pass++) {
        const double before = length;
        double known[RDR_MAX_ORDER];
        rdr_dots(known, space->vectors, space->order, vector, count);
        rdr_set_scaled(known, -1.0, known, space->order);
        rdr_add_combination(vector, known, space->vectors, space->order, count);
        length = sqrt(rdr_dot(vector, vector, count));
        if (length > 0.01 * before) break;
    }
    return length > 1e-10 * first ? length : 0.0;
}

static rdr_status add_vector(rdr_subspace *space, const double *candidate, rdr_error *err) {
    const rdr_system *system = space->system;
    const size_t count = system->mesh.count, last = space->order;
    if (!space->vectors[last]) {
        space->vectors[last] = RDR_NEW(&space->arena, double, count);
        space->images[last] =
            system->is_symmetric ? space->residual : RDR_NEW(&space->arena, double, count);
    }
    if (space->arena.failed) return rdr_out_of_memory(err);
    double *vector = memcpy(space->vectors[last], candidate, count * sizeof *candidate);
    const double length = orthogonalise(space, vector);
    if (length == 0.0) return RDR_OK;
    rdr_set_scaled(vector, 1.0 / length, vector, count);
    rdr_system_apply(system, 1.0, 0.0, vector, NULL, space->images[last]);
    double column[RDR_MAX_ORDER];
    rdr_dots(column, space->vectors, last + 1, space->images[last], count);
    for (size_t i = 0; i <= last; i++)
        space->matrix[i][last] = space->matrix[last][i] = column[i];
    if (!system->is_symmetric) rdr_dots(space->matrix[last], space->images, last, vector, count);
    space->drive[last] = rdr_dot(vector, space->b, count);
    rdr_system_sense(system, vector, &space->sensed[last * system->sensor_count]);
    space->order++;
    return RDR_OK;
}

static gsl_matrix_view copy_matrix(const rdr_subspace *space, double shift_per_s, double *room) {
    const size_t order = space->order;
    for (size_t i = 0; i < order; i++)
        for (size_t j = 0; j < order; j++)
            room[i * order + j] = space->matrix[i][j] + (i == j ? shift_per_s : 0.0);
    return gsl_matrix_view_array(room, order, order);
}

/** Leaves the projected model's answer in `u`. */
static void guess(rdr_subspace *space, double shift_per_s) {
    const size_t count = space->system->mesh.count;
    double room[RDR_MAX_ORDER * RDR_MAX_ORDER], weight[RDR_MAX_ORDER];
    size_t swaps[RDR_MAX_ORDER];
    int sign = 0;
    gsl_matrix_view matrix = copy_matrix(space, shift_per_s, room);
    gsl_vector_view weights =
        gsl_vector_view_array(memcpy(weight, space->drive, sizeof weight), space->order);
    gsl_permutation permutation = {space->order, swaps};
    gsl_linalg_LU_decomp(&matrix.matrix, &permutation, &sign);
    gsl_linalg_LU_svx(&matrix.matrix, &permutation, &weights.vector);
    rdr_set_scaled(space->u, weight[0], space->vectors[0], count);
    rdr_add_combination(space->u, weight + 1, space->vectors + 1, space->order - 1, count);
}

/** Returns the residual of the projected model's answer, relative to b. */
static double find_residual(rdr_subspace *space, double shift_per_s) {
    const size_t count = space->system->mesh.count;
    guess(space, shift_per_s);
    rdr_system_apply(space->system, -1.0, shift_per_s, space->u, space->b, space->residual);
    return sqrt(rdr_dot(space->residual, space->residual, count) /
                rdr_dot(space->b, space->b, count));
}

static rdr_status match_shift(rdr_subspace *space, double shift_per_s, rdr_error *err) {
    const double residual = find_residual(space, shift_per_s);
    if (residual <= RESIDUAL) return RDR_OK;
    RDR_TRY(rdr_linear_solve(&space->linear, shift_per_s, space->residual,
                             fmin(ROUGHEST, RESIDUAL / residual), space->u, err));
    return add_vector(space, space->u, err);
}

/** The largest magnitude that a probe reads in `u`. */
static double largest_probe(const rdr_subspace *space) {
    double *sensors = &space->sensed[RDR_MAX_ORDER * space->system->sensor_count], largest = 0.0;
    rdr_system_sense(space->system, space->u, sensors);
    for (size_t i = 0; i + RDR_ENERGY_SENSORS < space->system->sensor_count; i++)
        largest = fmax(largest, fabs(sensors[i]));
    return largest;
}

static rdr_status measure(rdr_subspace *space, const double *shifts_per_s, size_t count,
                          double *error, rdr_error *err) {
    guess(space, 0.0);
    const double steady = largest_probe(space);
    for (size_t i = 0; steady > 0.0 && i + 1 < count; i += 2) {
        const double between_per_s = sqrt(shifts_per_s[i] * shifts_per_s[i + 1]);
        find_residual(space, between_per_s);
        RDR_TRY(
            rdr_linear_solve(&space->linear, between_per_s, space->residual, 1e-2, space->u, err));
        *error = fmax(*error, largest_probe(space) / steady);
    }
    return RDR_OK;
}

static bool find_poles(const rdr_subspace *space, rdr_poles *poles) {
    const size_t order = poles->order = space->order, sensors = space->system->sensor_count;
    double room[RDR_MAX_ORDER * RDR_MAX_ORDER];
    double complex shape[RDR_MAX_ORDER * RDR_MAX_ORDER], excited[RDR_MAX_ORDER];
    gsl_matrix_view matrix = copy_matrix(space, 0.0, room);
    gsl_matrix_complex_view shapes = gsl_matrix_complex_view_array((double *)shape, order, order);
    gsl_vector_complex_view rates =
        gsl_vector_complex_view_array((double *)poles->rate_per_s, order);
    gsl_vector_complex_view weights = gsl_vector_complex_view_array((double *)excited, order);
    gsl_eigen_nonsymmv_workspace *work = gsl_eigen_nonsymmv_alloc(order);
    if (!work) return false;
    bool found = gsl_eigen_nonsymmv(&matrix.matrix, &rates.vector, &shapes.matrix, work) == 0;
    gsl_eigen_nonsymmv_free(work);
    if (!found) return false;
    for (size_t j = 0; j < order; j++) {
        excited[j] = space->drive[j];
        for (size_t sensor = 0; sensor < sensors; sensor++)
            for (size_t i = 0; i < order; i++)
                poles->residue[sensor * RDR_MAX_ORDER + j] +=
                    space->sensed[i * sensors + sensor] * shape[i * order + j];
    }
    size_t swaps[RDR_MAX_ORDER];
    int sign = 0;
    gsl_permutation permutation = {order, swaps};
    found = gsl_linalg_complex_LU_decomp(&shapes.matrix, &permutation, &sign) == 0 &&
            gsl_linalg_complex_LU_svx(&shapes.matrix, &permutation, &weights.vector) == 0;
    for (size_t j = 0; j < order; j++) {
        found = found && creal(poles->rate_per_s[j]) > 0.0 && isfinite(cabs(excited[j]));
        for (size_t sensor = 0; sensor < sensors; sensor++)
            poles->residue[sensor * RDR_MAX_ORDER + j] *= excited[j];
    }
    return found;
}

/** From below the drive's slowest rate to that of the first instant, which b itself shows. */
static size_t choose_shifts(const rdr_subspace *space, double slow_per_s, double *shifts_per_s) {
    const double first = FIRST_SHIFT_IN_SLOW_RATES * slow_per_s;
    double last = 1e3 * slow_per_s;
    for (size_t i = 0; i < space->order; i++)
        last = fmax(last, 10 * space->matrix[i][i]);
    const size_t count = (size_t)fmin(MAX_SHIFTS, 1 + ceil(log(last / first) / log(SHIFT_RATIO)));
    rdr_log_space(first, last, count, shifts_per_s);
    return count;
}

rdr_status rdr_subspace_project(rdr_subspace *space, size_t drive, rdr_poles *poles, double *error,
                                rdr_error *err) {
    const rdr_system *system = space->system;
    space->power_w[drive] = 1.0;
    rdr_system_heat(system, space->power_w, space->power_w[system->package->input_count], space->b);
    space->power_w[drive] = 0.0;
    space->order = 0;
    RDR_TRY(rdr_linear_solve(&space->linear, 0.0, space->b, STEADY_RESIDUAL, space->u, err));
    const double slow_per_s = rdr_slow_rate_per_s(space->b, space->u, system->mesh.count);
    if (!(slow_per_s > 0.0)) return RDR_OK; /* The drive has no power. */
    /* These make exact the conservation of energy, the first slope and the steady state. */
    RDR_TRY(add_vector(space, system->root_capacity, err));
    RDR_TRY(add_vector(space, space->b, err));
    RDR_TRY(add_vector(space, space->u, err));
    double shifts_per_s[MAX_SHIFTS];
    const size_t count = choose_shifts(space, slow_per_s, shifts_per_s);
    for (size_t i = 0; i < count; i++)
        RDR_TRY(match_shift(space, shifts_per_s[i], err));
    if (error) RDR_TRY(measure(space, shifts_per_s, count, error, err));
    if (find_poles(space, poles)) return RDR_OK;
    return rdr_fail_key(err, "thermal.layers",
                        "the package's time constants lie too far apart to reduce; check the "
                        "thicknesses, the materials and the cooling");
}
