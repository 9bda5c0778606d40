/** Many symmetric tridiagonal systems side by side, solved as vectors. */
#ifndef RDR_THERMAL_FULL_LINES_H
#define RDR_THERMAL_FULL_LINES_H

#include <stddef.h>

/** L D L^T of `width` matrices, [unknown][matrix]; `count` numbers in all. */
typedef struct {
    size_t width, count;
    double *inverse_pivot, *ratio;
} rdr_lines;

/** Takes the diagonals in `inverse_pivot`, and in `ratio` minus each unknown's entry for the next,
 *  which is 0 for the last. */
void rdr_lines_factorise(const rdr_lines *lines);

/** Solves `width` of the systems, from the one numbered `first`. `u` may be `b`. */
void rdr_lines_solve(const rdr_lines *lines, size_t first, size_t width, const double *b,
                     double *u);

#endif
