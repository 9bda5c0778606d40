#include "thermal/full/precondition.h"

#include "core/runtime.h"
#include "thermal/kernels.h"

/* Columns are swept in strips that stay in the cache between the way down and the way up. */
enum { STRIP = 512 };
/* Columns alone do for heat that moves sideways less than this many times faster than it leaves. */
static const double LATERAL_STIFFNESS = 15.0;

RDR_VECTORISED static void fill_cells(const rdr_preconditioner *self) {
    const rdr_system *system = self->system;
    double *pivot = self->columns.inverse_pivot, *ratio = self->columns.ratio;
    const double *diagonal = system->diagonal, *coupling = system->coupling[RDR_Z];
    const double shift_per_s = self->shift_per_s;
#pragma omp simd
    for (size_t i = 0; i < system->mesh.count; i++) {
        pivot[i] = diagonal[i] + shift_per_s;
        ratio[i] = coupling[i];
    }
}

static void fill_modes(const rdr_preconditioner *self) {
    const rdr_mesh *mesh = &self->system->mesh;
    const rdr_column *column = &self->system->column;
    double *const *squared = self->basis->wavenumber_squared;
    const double scale = 1.0 / (self->basis->round_trip[0] * self->basis->round_trip[1]);
    const double *face = column->face_w_per_m2_k;
    for (size_t z = 0, at = 0; z < column->cells; z++) {
        const double own =
            face[z] + face[z + 1] + self->shift_per_s * column->capacity_j_per_m2_k[z];
        const double coupling = z + 1 < column->cells ? scale * face[z + 1] : 0.0;
        for (size_t y = 0; y < mesh->cells[1]; y++)
            for (size_t x = 0; x < mesh->cells[0]; x++, at++) {
                self->columns.inverse_pivot[at] =
                    scale * (own + column->sheet_w_per_k[z] * (squared[0][x] + squared[1][y]));
                self->columns.ratio[at] = coupling;
            }
    }
}

static void factorise(rdr_preconditioner *self, double shift_per_s) {
    self->shift_per_s = shift_per_s;
    if (self->system->lateral_per_s <= LATERAL_STIFFNESS * shift_per_s) {
        self->method = RDR_BY_COLUMNS;
    } else if (rdr_package_is_uniform(self->system->package)) {
        self->method = RDR_BY_MODES;
    } else {
        self->method = RDR_BY_SHEETS;
        rdr_sheets_factorise(&self->sheets, shift_per_s, LATERAL_STIFFNESS);
    }
    if (self->method == RDR_BY_MODES)
        fill_modes(self);
    else
        fill_cells(self);
    rdr_lines_factorise(&self->columns);
}

/** What a step does to a strip of `width` columns. */
typedef void strip_step(const rdr_preconditioner *self, size_t first, size_t width, const double *b,
                        double *u);

static void take_step(const rdr_preconditioner *self, strip_step *step, const double *b,
                      double *u) {
    const rdr_mesh *mesh = &self->system->mesh;
#pragma omp parallel for if (mesh->count >= RDR_THREADED_CELLS)
    for (size_t first = 0; first < mesh->plane; first += STRIP)
        step(self, first, first + STRIP < mesh->plane ? STRIP : mesh->plane - first, b, u);
}

static void solve_columns(const rdr_preconditioner *self, size_t first, size_t width,
                          const double *b, double *u) {
    rdr_lines_solve(&self->columns, first, width, b, u);
}

/** What the four neighbours in its plane pass to cell i of a run. That is all that is left of the
 *  residual once each column is solved. */
typedef struct {
    const double *u, *along_x, *along_y;
    ptrdiff_t row;
} neighbours;

static neighbours neighbours_from(const rdr_preconditioner *self, size_t cell) {
    const rdr_system *system = self->system;
    return (neighbours){self->scratch + cell, system->coupling[0] + cell,
                        system->coupling[1] + cell, (ptrdiff_t)system->mesh.cells[0]};
}

static inline double inflow(neighbours at, ptrdiff_t i) {
    return (at.along_x[i - 1] * at.u[i - 1] + at.along_x[i] * at.u[i + 1]) +
           (at.along_y[i - at.row] * at.u[i - at.row] + at.along_y[i] * at.u[i + at.row]);
}

RDR_VECTORISED static void heat_sheets(const rdr_preconditioner *self, size_t first, size_t width,
                                       const double *b, double *sheets) {
    (void)b;
    const rdr_mesh *mesh = &self->system->mesh;
    const rdr_profiles *profiles = &self->sheets.profiles;
    for (size_t z = 0, cell = first; z < mesh->cells[RDR_Z]; z++, cell += mesh->plane) {
        const neighbours around = neighbours_from(self, cell);
        const double *root_capacity = &self->system->root_capacity[cell];
        double heat[STRIP];
#pragma omp simd
        for (size_t i = 0; i < width; i++)
            heat[i] = root_capacity[i] * inflow(around, (ptrdiff_t)i);
        for (size_t j = 0; j < profiles->count; j++)
            (z ? rdr_add_scaled : rdr_set_scaled)(&sheets[j * mesh->plane + first],
                                                  profiles->shape[j * mesh->cells[RDR_Z] + z], heat,
                                                  width);
    }
}

RDR_VECTORISED static void add_sheets(const rdr_preconditioner *self, size_t first, size_t width,
                                      const double *sheets, double *u) {
    const rdr_mesh *mesh = &self->system->mesh;
    const rdr_profiles *profiles = &self->sheets.profiles;
    for (size_t z = 0, cell = first; z < mesh->cells[RDR_Z]; z++, cell += mesh->plane) {
        const double *root_capacity = &self->system->root_capacity[cell];
        double rise[STRIP];
        rdr_set_scaled(rise, profiles->shape[z], &sheets[first], width);
        for (size_t j = 1; j < profiles->count; j++)
            rdr_add_scaled(rise, profiles->shape[j * mesh->cells[RDR_Z] + z],
                           &sheets[j * mesh->plane + first], width);
#pragma omp simd
        for (size_t i = 0; i < width; i++)
            u[cell + i] += root_capacity[i] * rise[i];
    }
}

RDR_VECTORISED static void solve_columns_again(const rdr_preconditioner *self, size_t first,
                                               size_t width, const double *b, double *u) {
    const rdr_mesh *mesh = &self->system->mesh;
    for (size_t cell = first; cell < mesh->count; cell += mesh->plane) {
        const neighbours around = neighbours_from(self, cell);
#pragma omp simd
        for (size_t i = 0; i < width; i++)
            u[cell + i] = b[cell + i] + inflow(around, (ptrdiff_t)i);
    }
    rdr_lines_solve(&self->columns, first, width, u, u);
}

static void solve_by_sheets(const rdr_preconditioner *self, const double *b, double *u) {
    take_step(self, solve_columns, b, self->scratch);
    if (self->sheets.profiles.count > 0) {
        take_step(self, heat_sheets, NULL, self->sheets.values);
        rdr_sheets_solve(&self->sheets);
        take_step(self, add_sheets, self->sheets.values, self->scratch);
    }
    take_step(self, solve_columns_again, b, u);
}

static void solve_by_modes(const rdr_preconditioner *self, const double *b, double *u) {
    const rdr_system *system = self->system;
    const size_t planes = system->mesh.cells[RDR_Z];
    rdr_multiply(u, b, system->root_capacity, system->mesh.count);
    rdr_basis_forward(self->basis, 0, planes, u, self->scratch);
    rdr_basis_forward(self->basis, 1, planes, self->scratch, u);
    take_step(self, solve_columns, u, u);
    rdr_basis_backward(self->basis, 0, planes, u, self->scratch);
    rdr_basis_backward(self->basis, 1, planes, self->scratch, u);
    rdr_multiply(u, u, system->root_capacity, system->mesh.count);
}

void rdr_precondition(rdr_preconditioner *self, double shift_per_s, const double *b, double *u) {
    if (self->shift_per_s != shift_per_s) factorise(self, shift_per_s);
    switch (self->method) {
    case RDR_BY_COLUMNS:
        take_step(self, solve_columns, b, u);
        break;
    case RDR_BY_MODES:
        solve_by_modes(self, b, u);
        break;
    case RDR_BY_SHEETS:
        solve_by_sheets(self, b, u);
        break;
    }
}

bool rdr_preconditioner_init(rdr_preconditioner *self, const rdr_system *system,
                             const rdr_basis *basis, rdr_arena *arena) {
    const rdr_mesh *mesh = &system->mesh;
    double *padded = RDR_NEW(arena, double, mesh->count + 2 * mesh->cells[0]);
    *self = (rdr_preconditioner){.system = system,
                                 .basis = basis,
                                 .shift_per_s = -1.0,
                                 .columns = {mesh->plane, mesh->count,
                                             RDR_NEW(arena, double, mesh->count),
                                             RDR_NEW(arena, double, mesh->count)},
                                 .scratch = padded ? padded + mesh->cells[0] : NULL};
    return !arena->failed && (rdr_package_is_uniform(system->package) ||
                              rdr_sheets_init(&self->sheets, &system->column, basis, arena));
}
