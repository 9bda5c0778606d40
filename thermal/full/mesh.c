#include "thermal/full/mesh.h"

#include <glib.h>
#include <string.h>

/* Past this many lines on an axis, near ones merge, and the edges that lose theirs cut cells. */
enum { MAX_LINES = 192 };
/* In the coarsest grading, a cell's width grows by this much for each metre from a line. */
static const double GROWTH = 1.5;

typedef struct {
    double at_m;
    double width_m; /**< Of the cells beside the line, in the coarsest grading. */
} line;

typedef struct {
    line lines[MAX_LINES]; /**< Rising, from one side of the substrate to the other. */
    size_t count;
    double merge_m, spreading_m;
    bool overflowed;
} grid_lines;

static void add_line(grid_lines *grid, double at_m, double width_m) {
    size_t next = 1;
    while (next + 1 < grid->count && grid->lines[next].at_m < at_m)
        next++;
    const double before_m = at_m - grid->lines[next - 1].at_m,
                 after_m = grid->lines[next].at_m - at_m;
    if (fmin(before_m, after_m) <= grid->merge_m) {
        const size_t near = before_m < after_m ? next - 1 : next;
        /* No heat crosses the substrate's sides, so they need no small cells. */
        if (near > 0 && near + 1 < grid->count)
            grid->lines[near].width_m = fmin(grid->lines[near].width_m, width_m);
    } else if (grid->count == MAX_LINES) {
        grid->overflowed = true;
    } else {
        memmove(&grid->lines[next + 1], &grid->lines[next], (grid->count++ - next) * sizeof(line));
        grid->lines[next] = (line){at_m, width_m};
    }
}

static void add_span(grid_lines *grid, rdr_extent span) {
    const double width_m =
        fmax(grid->merge_m, fmin(0.18 * grid->spreading_m, 0.15 * (span.high_m - span.low_m)));
    add_line(grid, span.low_m, width_m);
    add_line(grid, span.high_m, width_m);
}

static void add_map(grid_lines *grid, const rdr_face_variation *face, int axis, double length_m) {
    const int32_t cells = face->h_w_per_m2_k ? face->cells[axis] : 0;
    for (int32_t i = 1; i < cells; i++)
        add_line(grid, length_m * i / cells, grid->spreading_m);
}

static bool coolant_varies(const rdr_face_variation *face, int axis) {
    return face->warming_k[axis] != 0.0 || face->flow_w_per_k[axis] != 0.0;
}

/** Materials come first, so that theirs are the lines that stay when two merge. */
static void place_lines(const rdr_package *package, int axis, grid_lines *grid) {
    const double length_m = package->size_m[axis];
    grid->overflowed = false;
    grid->count = 2;
    grid->lines[0] = (line){0.0, length_m};
    grid->lines[1] = (line){length_m, length_m};
    for (int32_t i = 0; i < package->layer_count; i++)
        for (int32_t j = 0; j < package->layers[i].patch_count; j++)
            add_span(grid, package->layers[i].patches[j].span[axis]);
    for (int32_t i = 0; i < package->block_count; i++)
        if (package->blocks[i].power_w != 0.0) add_span(grid, package->blocks[i].region.span[axis]);
    for (int32_t i = 0; i < package->probe_count; i++)
        add_span(grid, package->probe_regions[i].span[axis]);
    add_map(grid, &package->top_variation, axis, length_m);
    add_map(grid, &package->bottom_variation, axis, length_m);
    if (coolant_varies(&package->top_variation, axis) ||
        coolant_varies(&package->bottom_variation, axis))
        grid->lines[0].width_m = grid->lines[grid->count - 1].width_m =
            fmin(grid->spreading_m, length_m / 4);
}

/** How many cells fit within `distance_m` of a line, and the inverse of that. */
static double cells_within(const line *from, double distance_m) {
    return log1p(GROWTH * distance_m / from->width_m) / GROWTH;
}

static double distance_of(const line *from, double cells) {
    return from->width_m * expm1(GROWTH * cells) / GROWTH;
}

/** Cuts up the interval after `low`, and returns its cells. `edges_m` may be NULL. */
static size_t grade(const line *low, size_t multiple, double *edges_m) {
    const line *high = low + 1;
    const double length_m = high->at_m - low->at_m;
    const double widest_m =
        fmax(0.0, fmin(length_m, (length_m + (high->width_m - low->width_m) / GROWTH) / 2));
    const double rising = cells_within(low, widest_m),
                 all = rising + cells_within(high, length_m - widest_m);
    const size_t cells = (size_t)fmax(1.0, round(all)) * multiple;
    for (size_t i = 0; edges_m && i < cells; i++) {
        const double place = all * (double)i / (double)cells;
        edges_m[i] = i == 0 || place < rising ? low->at_m + distance_of(low, place)
                                              : high->at_m - distance_of(high, all - place);
    }
    return cells;
}

static void build_graded(const rdr_package *package, int axis, size_t multiple, rdr_arena *arena,
                         rdr_mesh *mesh) {
    const double length_m = package->size_m[axis];
    grid_lines grid = {.merge_m = fmin(3e-6, 3e-4 * length_m),
                       .spreading_m = rdr_package_spreading_m(package)};
    for (place_lines(package, axis, &grid); grid.overflowed; place_lines(package, axis, &grid))
        grid.merge_m *= 2;
    if (grid.count == 2 && grid.lines[0].width_m == length_m) multiple = 1; /* Nothing varies. */
    for (size_t i = 0; i + 1 < grid.count; i++)
        mesh->cells[axis] += grade(&grid.lines[i], multiple, NULL);
    double *edges_m = mesh->edges_m[axis] = RDR_NEW(arena, double, mesh->cells[axis] + 1);
    if (!edges_m) return;
    for (size_t i = 0; i + 1 < grid.count; i++)
        edges_m += grade(&grid.lines[i], multiple, edges_m);
    *edges_m = length_m;
}

static void build_uniform(const rdr_package *package, int axis, rdr_arena *arena, rdr_mesh *mesh) {
    const size_t cells = mesh->cells[axis] = (size_t)package->grid[axis];
    double *edges_m = mesh->edges_m[axis] = RDR_NEW(arena, double, cells + 1);
    for (size_t i = 0; edges_m && i <= cells; i++)
        edges_m[i] = package->size_m[axis] * ((double)i / (double)cells);
}

/** Only if its lines are symmetric and one lies on the mirror, so that no temperature changes. */
static void halve(rdr_mesh *mesh, int axis) {
    const size_t cells = mesh->cells[axis];
    const double *edges_m = mesh->edges_m[axis];
    if (cells % 2 != 0) return;
    for (size_t i = 0; i <= cells / 2; i++)
        if (fabs((edges_m[i] + edges_m[cells - i]) / edges_m[cells] - 1) > 1e-12) return;
    mesh->cells[axis] /= 2;
    mesh->is_halved[axis] = true;
    mesh->copies *= 2;
}

rdr_status rdr_mesh_build(const rdr_package *package, const rdr_resolution *resolution,
                          rdr_arena *arena, rdr_mesh *mesh, rdr_error *err) {
    *mesh = (rdr_mesh){.copies = 1};
    for (int axis = 0; axis < RDR_AXES; axis++)
        if (package->grid[axis] > 0)
            build_uniform(package, axis, arena, mesh);
        else
            build_graded(package, axis, (size_t)resolution->lateral, arena, mesh);
    for (int32_t i = 0; i < package->layer_count; i++)
        mesh->first_cell[i + 1] = mesh->first_cell[i] + (size_t)resolution->cells[i];
    const size_t depth = mesh->cells[RDR_Z] = mesh->first_cell[package->layer_count];
    double *edges_m = mesh->edges_m[RDR_Z] = RDR_NEW(arena, double, depth + 1);
    mesh->layer = RDR_NEW(arena, int32_t, depth);
    if (arena->failed) return rdr_out_of_memory(err);
    for (int32_t i = 0; i < package->layer_count; i++)
        for (size_t z = mesh->first_cell[i]; z < mesh->first_cell[i + 1]; z++) {
            mesh->layer[z] = i;
            edges_m[z + 1] = edges_m[z] + package->layers[i].thickness_m / resolution->cells[i];
        }
    for (int axis = 0; axis < RDR_AXES; axis++)
        if (resolution->mirrors & (1 << axis)) halve(mesh, axis);
    mesh->plane = mesh->cells[0] * mesh->cells[1];
    mesh->count = mesh->plane * depth;
    return RDR_OK;
}

static bool cover_axis(const rdr_mesh *mesh, int axis, rdr_extent span, rdr_arena *arena,
                       rdr_covered_cells *footprint) {
    const double *edges_m = mesh->edges_m[axis];
    const size_t kept = mesh->cells[axis], all = mesh->is_halved[axis] ? 2 * kept : kept;
    size_t first = 0;
    while (first + 1 < all && edges_m[first + 1] <= span.low_m)
        first++;
    size_t end = first + 1;
    while (end < all && edges_m[end] < span.high_m)
        end++;
    const size_t low = end > kept ? MIN(first, all - end) : first;
    footprint->first[axis] = low;
    footprint->count[axis] = (first < kept ? MIN(end, kept) : all - first) - low;
    double *share = footprint->share[axis] = RDR_NEW(arena, double, footprint->count[axis]);
    for (size_t i = first; share && i < end; i++)
        share[(i < kept ? i : all - 1 - i) - low] +=
            ((i + 1 == end ? span.high_m : edges_m[i + 1]) -
             (i == first ? span.low_m : edges_m[i])) /
            (span.high_m - span.low_m);
    return share != NULL;
}

bool rdr_mesh_cover(const rdr_mesh *mesh, const rdr_region *region, rdr_arena *arena,
                    rdr_covered_cells *footprint) {
    footprint->first[RDR_Z] = mesh->first_cell[region->layer];
    footprint->count[RDR_Z] = mesh->first_cell[region->layer + 1] - footprint->first[RDR_Z];
    return cover_axis(mesh, 0, region->span[0], arena, footprint) &&
           cover_axis(mesh, 1, region->span[1], arena, footprint);
}
