/** The smoothest shapes that temperature takes through a stack of uniform layers. Heat in such a
 *  profile spreads sideways as in one cooled sheet, and dies away within 1 / sqrt(decay). */
#ifndef RDR_THERMAL_FULL_PROFILES_H
#define RDR_THERMAL_FULL_PROFILES_H

#include "thermal/reduced/column.h"

typedef struct {
    const rdr_column *column;
    size_t count, most;
    double *decay_per_m2; /**< [profile] */
    double *shape;        /**< [profile][cell]. Its squares, weighted by the sheets, sum to 1. */
    double *diagonal, *beside, *pivot; /**< Room for one matrix. */
} rdr_profiles;

/** False if out of memory. */
bool rdr_profiles_init(rdr_profiles *profiles, const rdr_column *column, rdr_arena *arena);

/** Finds those of the column with `shift_per_s` times its capacity added to its cooling, up to a
 *  decay of `limit_per_m2`, in O(cells^2). */
void rdr_profiles_find(rdr_profiles *profiles, double shift_per_s, double limit_per_m2);

#endif
