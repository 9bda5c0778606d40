/** Approximate inverses of A + shift. Columns of cells solved alone do for a large shift. Uniform
 *  layers are solved exactly, in their lateral modes. Any other package gets two levels: its
 *  columns, a correction from its sheets (sheets.h), and its columns again. */
#ifndef RDR_THERMAL_FULL_PRECONDITION_H
#define RDR_THERMAL_FULL_PRECONDITION_H

#include "thermal/full/sheets.h"
#include "thermal/full/system.h"

typedef enum { RDR_BY_COLUMNS, RDR_BY_MODES, RDR_BY_SHEETS } rdr_preconditioning;

/** For one thread. */
typedef struct {
    const rdr_system *system;
    const rdr_basis *basis;
    double shift_per_s; /**< For which the next three are made. */
    rdr_preconditioning method;
    rdr_lines columns; /**< Of cells, or of lateral modes. */
    rdr_sheets sheets;
    double *scratch; /**< A row of zeros lies before it and after it. */
} rdr_preconditioner;

/** False if out of memory. */
bool rdr_preconditioner_init(rdr_preconditioner *self, const rdr_system *system,
                             const rdr_basis *basis, rdr_arena *arena);

/** Symmetric and positive definite. It takes a flowing coolant as if heat did not warm it. */
void rdr_precondition(rdr_preconditioner *self, double shift_per_s, const double *b, double *u);

#endif
