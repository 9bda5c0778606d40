/** The symmetries of a package, which spare the solver parts of the mesh and whole inputs. */
#ifndef RDR_THERMAL_PACKAGE_SYMMETRY_H
#define RDR_THERMAL_PACKAGE_SYMMETRY_H

#include "thermal/package/package.h"

/** A set of axes: bit i stands for a mirror that halves axis i. */
typedef int32_t rdr_mirrors;
enum { RDR_MIRROR_SETS = 1 << RDR_AXES };

/** Those in which the temperatures are symmetric, with a power at each input and `constant` times
 *  the constant blocks' power. */
rdr_mirrors rdr_package_mirrors(const rdr_package *package, const double *power_w, double constant);

/** An input warms probe p as the input `original` warms `probes[p]`. */
typedef struct {
    int32_t original; /**< The first of its kind, which is its own original. */
    const int32_t *probes;
} rdr_mirror_image;

/** One for each input; NULL if out of memory. It tries the eight symmetries of a square, and uses
 *  those that leave the materials, the cooling and the set of probes as they are. */
rdr_mirror_image *rdr_package_mirror_images(const rdr_package *package, rdr_arena *arena);

#endif
