/* The lowest eigenvectors of the column's conductances against its sheets, by inverse iteration. */
#include "thermal/full/profiles.h"

#include "thermal/kernels.h"
#include "thermal/reduced/tridiagonal.h"

#include <gsl/gsl_sort.h>

enum { MAX_PROFILES = 32, INVERSE_ITERATIONS = 3 };
/* Keeps the matrix from being singular. */
static const double SHORT_OF_EIGENVALUE = 1 - 1e-4;

bool rdr_profiles_init(rdr_profiles *profiles, const rdr_column *column, rdr_arena *arena) {
    const size_t cells = column->cells, most = cells < MAX_PROFILES ? cells : MAX_PROFILES;
    *profiles = (rdr_profiles){.column = column,
                               .most = most,
                               .decay_per_m2 = RDR_NEW(arena, double, most),
                               .shape = RDR_NEW(arena, double, most *cells),
                               .diagonal = RDR_NEW(arena, double, cells),
                               .beside = RDR_NEW(arena, double, cells),
                               .pivot = RDR_NEW(arena, double, cells)};
    return !arena->failed;
}

static void fill_matrix(const rdr_profiles *profiles, double shift_per_s, double less_per_m2) {
    const rdr_column *column = profiles->column;
    const double *face = column->face_w_per_m2_k, *sheet = column->sheet_w_per_k;
    for (size_t z = 0; z < column->cells; z++) {
        profiles->diagonal[z] =
            (face[z] + face[z + 1] + shift_per_s * column->capacity_j_per_m2_k[z]) / sheet[z] -
            less_per_m2;
        if (z + 1 < column->cells)
            profiles->beside[z] = -face[z + 1] / sqrt(sheet[z] * sheet[z + 1]);
    }
}

static void find_shape(const rdr_profiles *profiles, double *shape) {
    const size_t cells = profiles->column->cells;
    const double *beside = profiles->beside;
    double *pivot = profiles->pivot;
    for (size_t z = 0; z < cells; z++) {
        pivot[z] = profiles->diagonal[z] - (z ? beside[z - 1] * beside[z - 1] / pivot[z - 1] : 0.0);
        shape[z] = sqrt((double)z + 1);
    }
    for (int i = 0; i < INVERSE_ITERATIONS; i++) {
        for (size_t z = 1; z < cells; z++)
            shape[z] -= beside[z - 1] / pivot[z - 1] * shape[z - 1];
        for (size_t z = cells; z-- > 0;)
            shape[z] = (shape[z] - (z + 1 < cells ? beside[z] * shape[z + 1] : 0.0)) / pivot[z];
        rdr_set_scaled(shape, 1.0 / sqrt(rdr_dot(shape, shape, cells)), shape, cells);
    }
    for (size_t z = 0; z < cells; z++)
        shape[z] /= sqrt(profiles->column->sheet_w_per_k[z]);
}

/** Rayleigh's quotient as a sum of squares, which rounding cannot make negative. */
static double decay_of(const rdr_column *column, double shift_per_s, const double *shape) {
    double sum = 0.0, above = 0.0;
    for (size_t z = 0; z < column->cells; above = shape[z++])
        sum += column->face_w_per_m2_k[z] * (shape[z] - above) * (shape[z] - above) +
               shift_per_s * column->capacity_j_per_m2_k[z] * shape[z] * shape[z];
    return sum + column->face_w_per_m2_k[column->cells] * above * above;
}

void rdr_profiles_find(rdr_profiles *profiles, double shift_per_s, double limit_per_m2) {
    const size_t cells = profiles->column->cells, most = profiles->most;
    double lowest[MAX_PROFILES];
    profiles->count = 0;
    fill_matrix(profiles, shift_per_s, 0.0);
    if (!rdr_diagonalise(
            &(rdr_tridiagonal){profiles->diagonal, profiles->beside, profiles->pivot, cells, 0}))
        return;
    gsl_sort_smallest(lowest, most, profiles->diagonal, 1, cells);
    for (size_t i = 0; i < most && lowest[i] < limit_per_m2; i++) {
        double *shape = &profiles->shape[profiles->count * cells];
        fill_matrix(profiles, shift_per_s, SHORT_OF_EIGENVALUE * lowest[i]);
        find_shape(profiles, shape);
        const double decay_per_m2 = decay_of(profiles->column, shift_per_s, shape);
        if (isfinite(decay_per_m2)) profiles->decay_per_m2[profiles->count++] = decay_per_m2;
    }
}
