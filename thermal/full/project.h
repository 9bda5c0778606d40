/** The step responses of a package that is not uniform, from its full model. */
#ifndef RDR_THERMAL_FULL_PROJECT_H
#define RDR_THERMAL_FULL_PROJECT_H

#include "thermal/full/linear.h"

/** Zero-initialise, and free by clearing the arena. It must not move. */
typedef struct {
    rdr_arena arena;
    struct rdr_poles *poles; /**< [drive] */
    rdr_responses responses; /**< A table's rows are [sensor][drive]. */
    double error;            /**< Measured for the first and last drives, against their rise. */
} rdr_projection;

/** Drives are projected each alone, on as many threads as there are, and mirror images only once.
 *  `volumes` are those of the whole package, at `resolution`. */
rdr_status rdr_project(const rdr_volumes *volumes, const rdr_resolution *resolution,
                       rdr_projection *projection, rdr_error *err);

#endif
