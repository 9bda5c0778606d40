#include "thermal/full/basis.h"

#include "thermal/kernels.h"
#include "thermal/reduced/axis.h"
#include "thermal/reduced/tridiagonal.h"

#include <pthread.h>

/* Only FFTW's execute calls are safe on threads. */
static pthread_mutex_t planner = PTHREAD_MUTEX_INITIALIZER;

static rdr_cosine_axis uniform_axis(const rdr_mesh *mesh, int axis) {
    const size_t cells = mesh->cells[axis];
    return (rdr_cosine_axis){
        .length_m = mesh->edges_m[axis][cells], .cells = (int32_t)cells, .modes = cells};
}

static bool plan_cosines(rdr_basis *basis, int axis) {
    const rdr_mesh *mesh = basis->mesh;
    double *from = RDR_NEW(&basis->arena, double, 2 * mesh->plane);
    if (!from) return false;
    const rdr_cosine_axis side = uniform_axis(mesh, axis);
    for (size_t mode = 0; mode < side.modes; mode++)
        basis->wavenumber_squared[axis][mode] = rdr_axis_wavenumber_squared(&side, mode);
    basis->round_trip[axis] = 1.0 / (2 * side.length_m);
    const int row = (int)mesh->cells[0];
    const fftw_iodim sides[RDR_AXES] = {{row, 1, 1}, {(int)mesh->cells[1], row, row}};
    /* Measured plans could differ, and with them the last bits, from run to run. */
    const unsigned flags = FFTW_ESTIMATE | FFTW_UNALIGNED;
    pthread_mutex_lock(&planner);
    basis->forward[axis] =
        fftw_plan_guru_r2r(1, &sides[axis], 1, &sides[1 - axis], from, from + mesh->plane,
                           &(fftw_r2r_kind){FFTW_REDFT10}, flags);
    basis->backward[axis] =
        fftw_plan_guru_r2r(1, &sides[axis], 1, &sides[1 - axis], from, from + mesh->plane,
                           &(fftw_r2r_kind){FFTW_REDFT01}, flags);
    pthread_mutex_unlock(&planner);
    return basis->forward[axis] && basis->backward[axis];
}

static rdr_status find_eigenvectors(rdr_basis *basis, int axis, rdr_error *err) {
    const size_t cells = basis->mesh->cells[axis];
    double *diagonal = basis->wavenumber_squared[axis];
    double *beside = RDR_NEW(&basis->arena, double, cells);
    double *by_mode = basis->by_mode[axis] = RDR_NEW(&basis->arena, double, cells *cells);
    double *by_cell = basis->by_cell[axis] = RDR_NEW(&basis->arena, double, cells *cells);
    if (basis->arena.failed) return rdr_out_of_memory(err);
    for (size_t i = 0; i < cells; i++) {
        const double width_m = rdr_mesh_width_m(basis->mesh, axis, i);
        by_mode[i * cells + i] = 1.0 / sqrt(width_m);
        if (i + 1 == cells) break;
        const double next_m = rdr_mesh_width_m(basis->mesh, axis, i + 1);
        const double link = 2 / (width_m + next_m);
        diagonal[i] += link / width_m;
        diagonal[i + 1] += link / next_m;
        beside[i] = -link / sqrt(width_m * next_m);
    }
    if (!rdr_diagonalise(&(rdr_tridiagonal){diagonal, beside, by_mode, cells, cells}))
        return rdr_fail(err, RDR_ESOLVER, "the modes of the thermal grid do not converge");
    size_t flat = 0;
    for (size_t mode = 0; mode < cells; mode++) {
        if (diagonal[mode] < diagonal[flat]) flat = mode;
        for (size_t i = 0; i < cells; i++)
            by_cell[i * cells + mode] = by_mode[mode * cells + i];
    }
    diagonal[flat] = 0.0;
    basis->round_trip[axis] = 1.0;
    return RDR_OK;
}

rdr_status rdr_basis_build(const rdr_package *package, const rdr_mesh *mesh, rdr_basis *basis,
                           rdr_error *err) {
    basis->mesh = mesh;
    for (int axis = 0; axis < RDR_AXES; axis++)
        basis->wavenumber_squared[axis] = RDR_NEW(&basis->arena, double, mesh->cells[axis]);
    if (basis->arena.failed) return rdr_out_of_memory(err);
    if (package->grid[0] > 0 && package->grid[1] > 0)
        return plan_cosines(basis, 0) && plan_cosines(basis, 1) ? RDR_OK : rdr_out_of_memory(err);
    RDR_TRY(find_eigenvectors(basis, 0, err));
    return find_eigenvectors(basis, 1, err);
}

void rdr_basis_clear(rdr_basis *basis) {
    pthread_mutex_lock(&planner);
    for (int axis = 0; axis < RDR_AXES; axis++) {
        if (basis->forward[axis]) fftw_destroy_plan(basis->forward[axis]);
        if (basis->backward[axis]) fftw_destroy_plan(basis->backward[axis]);
    }
    pthread_mutex_unlock(&planner);
    rdr_arena_clear(&basis->arena);
    *basis = (rdr_basis){0};
}

/** `matrix` multiplies a plane from the right along x, and from the left along y. */
static void transform(const rdr_mesh *mesh, int axis, fftw_plan plan, const double *matrix,
                      size_t count, double *from, double *to) {
    const size_t columns = mesh->cells[0], rows = mesh->cells[1];
#pragma omp parallel for if (mesh->count >= RDR_THREADED_CELLS)
    for (size_t at = 0; at < count; at += mesh->plane) {
        if (plan)
            fftw_execute_r2r(plan, &from[at], &to[at]);
        else if (axis == 0)
            rdr_matrix_product(&to[at], &from[at], matrix, rows, columns, columns);
        else
            rdr_matrix_product(&to[at], matrix, &from[at], rows, rows, columns);
    }
}

void rdr_basis_forward(const rdr_basis *basis, int axis, size_t planes, double *from, double *to) {
    transform(basis->mesh, axis, basis->forward[axis], axis ? basis->by_mode[1] : basis->by_cell[0],
              planes * basis->mesh->plane, from, to);
}

void rdr_basis_backward(const rdr_basis *basis, int axis, size_t planes, double *from, double *to) {
    transform(basis->mesh, axis, basis->backward[axis],
              axis ? basis->by_cell[1] : basis->by_mode[0], planes * basis->mesh->plane, from, to);
}

void rdr_basis_means(const rdr_basis *basis, int axis, const rdr_region *region,
                     const rdr_covered_cells *under, double *means) {
    const rdr_cosine_axis side = uniform_axis(basis->mesh, axis);
    if (basis->forward[axis])
        rdr_axis_means(&side, region->span[axis], means);
    else
        rdr_matrix_product(means, under->share[axis],
                           &basis->by_cell[axis][under->first[axis] * side.modes], 1,
                           under->count[axis], side.modes);
}
