#include "thermal/full/sheets.h"

#include <gsl/gsl_statistics_double.h>

bool rdr_sheets_init(rdr_sheets *sheets, const rdr_column *column, const rdr_basis *basis,
                     rdr_arena *arena) {
    sheets->basis = basis;
    if (!rdr_profiles_init(&sheets->profiles, column, arena)) return false;
    double **vectors[] = {&sheets->values, &sheets->scratch, &sheets->inverse_pivot,
                          &sheets->ratio};
    for (size_t i = 0; i < RDR_COUNT(vectors); i++)
        *vectors[i] = RDR_NEW(arena, double, sheets->profiles.most * basis->mesh->plane);
    return !arena->failed;
}

static rdr_lines lines_of(const rdr_sheets *sheets, size_t profile) {
    const rdr_mesh *mesh = sheets->basis->mesh;
    return (rdr_lines){mesh->cells[0], mesh->plane, &sheets->inverse_pivot[profile * mesh->plane],
                       &sheets->ratio[profile * mesh->plane]};
}

static void factorise_sheet(const rdr_sheets *sheets, size_t profile) {
    const rdr_basis *basis = sheets->basis;
    const rdr_mesh *mesh = basis->mesh;
    const rdr_lines lines = lines_of(sheets, profile);
    const double scale = 1.0 / basis->round_trip[0],
                 decay_per_m2 = sheets->profiles.decay_per_m2[profile];
    double before = 0.0;
    for (size_t y = 0, at = 0; y < mesh->cells[1]; y++) {
        const double width_m = rdr_mesh_width_m(mesh, 1, y);
        const double after =
            y + 1 < mesh->cells[1] ? 2 / (width_m + rdr_mesh_width_m(mesh, 1, y + 1)) : 0.0;
        for (size_t x = 0; x < mesh->cells[0]; x++, at++) {
            lines.inverse_pivot[at] =
                scale *
                (before + after + width_m * (decay_per_m2 + basis->wavenumber_squared[0][x]));
            lines.ratio[at] = scale * after;
        }
        before = after;
    }
    rdr_lines_factorise(&lines);
}

void rdr_sheets_factorise(rdr_sheets *sheets, double shift_per_s, double stiffness) {
    const rdr_basis *basis = sheets->basis;
    double lateral_per_m2 = 0.0;
    for (int axis = 0; axis < RDR_AXES; axis++)
        lateral_per_m2 +=
            gsl_stats_max(basis->wavenumber_squared[axis], 1, basis->mesh->cells[axis]) / 2;
    rdr_profiles_find(&sheets->profiles, shift_per_s, lateral_per_m2 / stiffness);
    for (size_t profile = 0; profile < sheets->profiles.count; profile++)
        factorise_sheet(sheets, profile);
}

void rdr_sheets_solve(const rdr_sheets *sheets) {
    const rdr_basis *basis = sheets->basis;
    rdr_basis_forward(basis, 0, sheets->profiles.count, sheets->values, sheets->scratch);
    for (size_t profile = 0; profile < sheets->profiles.count; profile++) {
        const rdr_lines lines = lines_of(sheets, profile);
        double *modes = &sheets->scratch[profile * lines.count];
        rdr_lines_solve(&lines, 0, lines.width, modes, modes);
    }
    rdr_basis_backward(basis, 0, sheets->profiles.count, sheets->scratch, sheets->values);
}
