/** The coarse level of the preconditioner: the package as if its layers were uniform, and its
 *  temperature had only the smoothest profiles through the stack. Each profile makes one cooled
 *  sheet, which separates into a line along y for each mode along x. */
#ifndef RDR_THERMAL_FULL_SHEETS_H
#define RDR_THERMAL_FULL_SHEETS_H

#include "thermal/full/basis.h"
#include "thermal/full/lines.h"
#include "thermal/full/profiles.h"

/** For one thread. */
typedef struct {
    const rdr_basis *basis;
    rdr_profiles profiles;
    double *values;  /**< [profile][y][x] */
    double *scratch; /**< As large. */
    double *inverse_pivot, *ratio;
} rdr_sheets;

/** False if out of memory. */
bool rdr_sheets_init(rdr_sheets *sheets, const rdr_column *column, const rdr_basis *basis,
                     rdr_arena *arena);

/** Keeps the profiles for which the smallest cells' lateral conductance exceeds `stiffness` times
 *  the cooling. There may be none. */
void rdr_sheets_factorise(rdr_sheets *sheets, double shift_per_s, double stiffness);

/** Turns the heat in `values` into temperatures. */
void rdr_sheets_solve(const rdr_sheets *sheets);

#endif
