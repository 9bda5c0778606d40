#include "thermal/full/precondition.h"

#include "core/runtime.h"
#include "thermal/kernels.h"

/* Columns are swept in strips that stay in the cache between the way down and the way up. */
enum { STRIP = 512 };
/* Columns alone do while heat moves sideways less than this many times faster than the shift. */
static const double LATERAL_STIFFNESS = 30.0;

/** Takes the diagonals in `inverse_pivot` and the couplings in `ratio`. */
RDR_VECTORISED static void factorise(const rdr_mesh *mesh, const rdr_column_factors *factors) {
    for (size_t at = 0; at < mesh->count; at += mesh->plane) {
        double *pivot = &factors->inverse_pivot[at], *ratio = &factors->ratio[at];
        /* The last plane's couplings are zero, so it may stand in for the one below it. */
        double *below = at + mesh->plane < mesh->count ? pivot + mesh->plane : pivot;
#pragma omp simd
        for (size_t i = 0; i < mesh->plane; i++) {
            const double inverse = 1.0 / pivot[i], coupling = ratio[i];
            below[i] -= coupling * coupling * inverse;
            ratio[i] = coupling * inverse;
            pivot[i] = inverse;
        }
    }
}

RDR_VECTORISED static void sweep_strip(const rdr_mesh *mesh, const rdr_column_factors *factors,
                                       size_t first, size_t width, const double *b, double *u) {
    const size_t plane = mesh->plane, last = first + mesh->count - plane;
    const double *ratio = factors->ratio, *inverse = factors->inverse_pivot;
    rdr_set_scaled(&u[first], 1.0, &b[first], width);
    for (size_t at = first; at < last; at += plane) {
#pragma omp simd
        for (size_t i = at; i < at + width; i++)
            u[i + plane] = b[i + plane] + ratio[i] * u[i];
    }
    rdr_multiply(&u[last], &u[last], &inverse[last], width);
    for (size_t at = last; at > first; at -= plane) {
#pragma omp simd
        for (size_t i = at - plane; i < at - plane + width; i++)
            u[i] = u[i] * inverse[i] + ratio[i] * u[i + plane];
    }
}

/** `u` may be `b`. */
static void sweep(const rdr_mesh *mesh, const rdr_column_factors *factors, const double *b,
                  double *u) {
#pragma omp parallel for if (mesh->count >= RDR_THREADED_CELLS)
    for (size_t first = 0; first < mesh->plane; first += STRIP)
        sweep_strip(mesh, factors, first, first + STRIP < mesh->plane ? STRIP : mesh->plane - first,
                    b, u);
}

RDR_VECTORISED static void factorise_cells(rdr_preconditioner *self, double shift_per_s) {
    const rdr_system *system = self->system;
    double *pivot = self->cells.inverse_pivot, *ratio = self->cells.ratio;
    const double *diagonal = system->diagonal, *coupling = system->coupling[RDR_Z];
#pragma omp simd
    for (size_t i = 0; i < system->mesh.count; i++) {
        pivot[i] = diagonal[i] + shift_per_s;
        ratio[i] = coupling[i];
    }
    factorise(&system->mesh, &self->cells);
    self->cells.shift_per_s = shift_per_s;
}

static void factorise_modes(rdr_preconditioner *self, double shift_per_s) {
    const rdr_mesh *mesh = &self->system->mesh;
    const rdr_column *column = &self->system->column;
    double *const *squared = self->basis->wavenumber_squared;
    const double scale = 1.0 / self->basis->round_trip, *face = column->face_w_per_m2_k;
    for (size_t z = 0, at = 0; z < column->cells; z++) {
        const double own = face[z] + face[z + 1] + shift_per_s * column->capacity_j_per_m2_k[z];
        const double coupling = z + 1 < column->cells ? scale * face[z + 1] : 0.0;
        for (size_t y = 0; y < mesh->cells[1]; y++)
            for (size_t x = 0; x < mesh->cells[0]; x++, at++) {
                self->modes.inverse_pivot[at] =
                    scale * (own + column->sheet_w_per_k[z] * (squared[0][x] + squared[1][y]));
                self->modes.ratio[at] = coupling;
            }
    }
    factorise(mesh, &self->modes);
    self->modes.shift_per_s = shift_per_s;
}

static void solve_columns(rdr_preconditioner *self, double shift_per_s, const double *b,
                          double *u) {
    if (self->cells.shift_per_s != shift_per_s) factorise_cells(self, shift_per_s);
    sweep(&self->system->mesh, &self->cells, b, u);
}

static void solve_layers(rdr_preconditioner *self, double shift_per_s, const double *b, double *u) {
    const rdr_system *system = self->system;
    if (self->modes.shift_per_s != shift_per_s) factorise_modes(self, shift_per_s);
    rdr_multiply(u, b, system->root_capacity, system->mesh.count);
    rdr_basis_forward(self->basis, u, self->scratch);
    sweep(&system->mesh, &self->modes, u, u);
    rdr_basis_backward(self->basis, u, self->scratch);
    rdr_multiply(u, u, system->root_capacity, system->mesh.count);
}

typedef void (*stage)(rdr_preconditioner *self, double shift_per_s, const double *b, double *u);

static void correct(rdr_preconditioner *self, stage solve, double shift_per_s, const double *b,
                    double *u) {
    rdr_system_apply(self->system, -1.0, shift_per_s, u, b, self->residual);
    solve(self, shift_per_s, self->residual, self->residual);
    rdr_add_scaled(u, 1.0, self->residual, self->system->mesh.count);
}

void rdr_precondition(rdr_preconditioner *self, double shift_per_s, const double *b, double *u) {
    if (self->system->lateral_per_s <= LATERAL_STIFFNESS * shift_per_s) {
        solve_columns(self, shift_per_s, b, u);
    } else if (rdr_package_is_uniform(self->system->package)) {
        solve_layers(self, shift_per_s, b, u);
    } else {
        solve_columns(self, shift_per_s, b, u);
        correct(self, solve_layers, shift_per_s, b, u);
        correct(self, solve_columns, shift_per_s, b, u);
    }
}

bool rdr_preconditioner_init(rdr_preconditioner *self, const rdr_system *system,
                             const rdr_basis *basis, rdr_arena *arena) {
    *self = (rdr_preconditioner){
        .system = system, .basis = basis, .cells.shift_per_s = -1.0, .modes.shift_per_s = -1.0};
    double **vectors[] = {&self->cells.inverse_pivot, &self->cells.ratio, &self->residual,
                          &self->modes.inverse_pivot, &self->modes.ratio, &self->scratch};
    for (size_t i = 0; i < RDR_COUNT(vectors); i++)
        *vectors[i] = RDR_NEW(arena, double, system->mesh.count);
    return !arena->failed;
}
