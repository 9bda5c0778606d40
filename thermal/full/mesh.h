/** The cells of the full model: a product of three axes, x fastest, z from the top face down. */
#ifndef RDR_THERMAL_FULL_MESH_H
#define RDR_THERMAL_FULL_MESH_H

#include "thermal/package/symmetry.h"

enum { RDR_Z = RDR_AXES, RDR_DIMENSIONS };
enum { RDR_MAX_MESH_CELLS = 40000000 };

typedef struct {
    /** An automatic axis has this many cells for each of its coarsest grading's. */
    int32_t lateral;
    int32_t cells[RDR_MAX_LAYERS]; /**< Through each layer. */
    /** If the temperatures are symmetric in these, the mesh may stop at them. */
    rdr_mirrors mirrors;
} rdr_resolution;

typedef struct {
    size_t cells[RDR_DIMENSIONS], plane, count;
    double *edges_m[RDR_DIMENSIONS];
    int32_t *layer;                        /**< Of each cell in z. */
    size_t first_cell[RDR_MAX_LAYERS + 1]; /**< Of each layer, and past the last. */
    bool is_halved[RDR_AXES];              /**< Such an axis has the edges of its other half too. */
    double copies;                         /**< Of the mesh that make up the package: 1, 2 or 4. */
} rdr_mesh;

/** Takes memory for the axes only. An axis without a uniform grid gets lines on the edges of the
 *  patches, blocks and probes, and cells that shrink towards them. */
rdr_status rdr_mesh_build(const rdr_package *package, const rdr_resolution *resolution,
                          rdr_arena *arena, rdr_mesh *mesh, rdr_error *err);

static inline double rdr_mesh_width_m(const rdr_mesh *mesh, int axis, size_t cell) {
    return mesh->edges_m[axis][cell + 1] - mesh->edges_m[axis][cell];
}

/** The cells under a region or under its mirror images, and each one's share of it. */
typedef struct {
    size_t first[RDR_DIMENSIONS], count[RDR_DIMENSIONS];
    double *share[RDR_AXES]; /**< From `first`. Each axis sums to 1. */
} rdr_covered_cells;

/** False if out of memory. */
bool rdr_mesh_cover(const rdr_mesh *mesh, const rdr_region *region, rdr_arena *arena,
                    rdr_covered_cells *footprint);

#endif
