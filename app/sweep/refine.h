/** Simulating only near the edges of a sweep's constraints. The first pass takes a coarse grid.
 *  Each later one halves the step along one axis, where the points on either side differ on a
 *  constraint, and interpolates elsewhere. Taking the axes in turn costs an edge that is parallel
 *  to a later axis only that axis's coarse values. */
#ifndef RDR_APP_SWEEP_REFINE_H
#define RDR_APP_SWEEP_REFINE_H

#include "app/sweep/sweep.h"

/** How often each step is halved; 0 if the sweep is not refined. */
int32_t rdr_refine_levels(const rdr_sweep *sweep);
size_t rdr_refine_passes(const rdr_sweep *sweep);
/** Interpolates what it can of one pass's points, once those of the earlier passes are done.
 *  @param missing  Unless NULL, gets the others that are not done; it has room for all points. */
rdr_status rdr_refine_pass(rdr_sweep *sweep, size_t pass, size_t *missing, size_t *missing_count,
                           rdr_error *err);
/** Interpolates all that it can, in a sweep that has been read back. */
rdr_status rdr_refine_all(rdr_sweep *sweep, rdr_error *err);

#endif
