/* Assembles the full model: each cell's heat capacity, and its conductances to its neighbours and
 * to the coolant. */
#include "thermal/full/system.h"
#include "thermal/kernels.h"

static void mix(rdr_medium *medium, double share, const rdr_medium *in, const rdr_medium *out) {
    medium->lateral_w_per_m_k += share * (in->lateral_w_per_m_k - out->lateral_w_per_m_k);
    medium->vertical_w_per_m_k += share * (in->vertical_w_per_m_k - out->vertical_w_per_m_k);
    medium->capacity_j_per_m3_k += share * (in->capacity_j_per_m3_k - out->capacity_j_per_m3_k);
}

/** Lays a patch under those already laid: it takes its share of what is left `open` of a cell. */
static void add_patch(const rdr_mesh *mesh, const rdr_patch *patch, const rdr_covered_cells *under,
                      const rdr_medium *fill, double *open, rdr_medium *media) {
    for (size_t j = 0; j < under->count[1]; j++)
        for (size_t i = 0; i < under->count[0]; i++) {
            const size_t x = under->first[0] + i, y = under->first[1] + j;
            const size_t cell = y * mesh->cells[0] + x;
            const double share = rdr_area_m2(patch->span) / mesh->copies * under->share[0][i] *
                                 under->share[1][j] /
                                 (rdr_mesh_width_m(mesh, 0, x) * rdr_mesh_width_m(mesh, 1, y));
            const double taken = fmin(share, open[cell]);
            mix(&media[cell], taken, &patch->medium, fill);
            open[cell] -= taken;
        }
}

/** A layer's materials, [y][x]. A cell that an edge cuts gets their mean by area. */
static rdr_medium *layer_materials(const rdr_system *system, int32_t index, rdr_arena *scratch) {
    const rdr_package_layer *layer = &system->package->layers[index];
    const rdr_mesh *mesh = &system->mesh;
    rdr_medium *media = RDR_NEW(scratch, rdr_medium, mesh->plane);
    double *open = RDR_NEW(scratch, double, mesh->plane);
    if (scratch->failed) return NULL;
    for (size_t i = 0; i < mesh->plane; i++) {
        media[i] = layer->patch_count > 0 ? layer->fill : layer->own;
        open[i] = 1.0;
    }
    for (int32_t i = layer->patch_count - 1; i >= 0; i--) {
        const rdr_patch *patch = &layer->patches[i];
        rdr_covered_cells under;
        if (!rdr_mesh_cover(mesh, &(rdr_region){index, {patch->span[0], patch->span[1]}}, scratch,
                            &under))
            return NULL;
        add_patch(mesh, patch, &under, &layer->fill, open, media);
    }
    return media;
}

/** Fills a plane's capacities and lateral conductances. Its vertical couplings get the resistance
 *  of half a cell, for now. */
static void fill_plane(rdr_system *system, size_t z, const rdr_medium *media) {
    const rdr_mesh *mesh = &system->mesh;
    const size_t row = mesh->cells[0];
    const double depth_m = rdr_mesh_width_m(mesh, RDR_Z, z);
    for (size_t y = 0, at = 0; y < mesh->cells[1]; y++)
        for (size_t x = 0; x < row; x++, at++) {
            const size_t cell = z * mesh->plane + at;
            const double dx = rdr_mesh_width_m(mesh, 0, x), dy = rdr_mesh_width_m(mesh, 1, y);
            const double k = media[at].lateral_w_per_m_k;
            const double capacity = media[at].capacity_j_per_m3_k * dx * dy * depth_m;
            system->capacity_j_per_k += capacity;
            system->root_capacity[cell] = sqrt(capacity);
            system->inverse_root[cell] = 1.0 / system->root_capacity[cell];
            system->coupling[RDR_Z][cell] = depth_m / (2 * media[at].vertical_w_per_m_k * dx * dy);
            if (x + 1 < row)
                system->coupling[0][cell] =
                    2 * dy * depth_m /
                    (dx / k + rdr_mesh_width_m(mesh, 0, x + 1) / media[at + 1].lateral_w_per_m_k);
            if (y + 1 < mesh->cells[1])
                system->coupling[1][cell] =
                    2 * dx * depth_m /
                    (dy / k + rdr_mesh_width_m(mesh, 1, y + 1) / media[at + row].lateral_w_per_m_k);
        }
}

static bool fill_layers(rdr_system *system) {
    for (int32_t layer = 0; layer < system->package->layer_count; layer++) {
        rdr_arena scratch = {0};
        const rdr_medium *media = layer_materials(system, layer, &scratch);
        const bool has_media = media != NULL;
        for (size_t z = system->mesh.first_cell[layer];
             has_media && z < system->mesh.first_cell[layer + 1]; z++)
            fill_plane(system, z, media);
        rdr_arena_clear(&scratch);
        if (!has_media) return false;
    }
    return true;
}

static void cool_face(rdr_system *system, rdr_face which) {
    const rdr_package *package = system->package;
    const rdr_mesh *mesh = &system->mesh;
    const double *flow_w_per_k =
        (which == RDR_FACE_TOP ? &package->top_variation : &package->bottom_variation)
            ->flow_w_per_k;
    rdr_cooled_face *face = &system->faces[which];
    face->first_cell = which == RDR_FACE_TOP ? 0 : mesh->count - mesh->plane;
    face->axis = flow_w_per_k[1] != 0.0;
    face->flow_w_per_m_k = flow_w_per_k[face->axis] / package->size_m[1 - face->axis];
    system->is_symmetric &= face->flow_w_per_m_k == 0.0;
    for (size_t at = 0; at < mesh->plane; at++) {
        const size_t x = at % mesh->cells[0], y = at / mesh->cells[0];
        const rdr_extent span[RDR_AXES] = {{mesh->edges_m[0][x], mesh->edges_m[0][x + 1]},
                                           {mesh->edges_m[1][y], mesh->edges_m[1][y + 1]}};
        const rdr_cooling cooling = rdr_package_cooling_over(package, which, span);
        const double width_m[] = {rdr_mesh_width_m(mesh, 0, x), rdr_mesh_width_m(mesh, 1, y)};
        const double film = cooling.h_w_per_m2_k * width_m[0] * width_m[1];
        double conductance = film / (1.0 + film * system->coupling[RDR_Z][face->first_cell + at]);
        /* Against the coolant as it enters the cell: it nears the wall's temperature on the way. */
        const double lane_w_per_k = fabs(face->flow_w_per_m_k) * width_m[1 - face->axis];
        if (lane_w_per_k > 0.0) conductance = -lane_w_per_k * expm1(-conductance / lane_w_per_k);
        face->conductance_w_per_k[at] = conductance;
        face->coolant_c[at] = cooling.temperature_c;
        system->diagonal[face->first_cell + at] += conductance;
        system->cooling_w_per_k += conductance;
    }
}

static void find_lateral_rate(rdr_system *system) {
    const rdr_mesh *mesh = &system->mesh;
    for (size_t at = 0; at < mesh->plane; at++) {
        double conductance = 0.0, capacity = 0.0;
        for (size_t cell = at; cell < mesh->count; cell += mesh->plane) {
            conductance += system->coupling[0][cell] + system->coupling[1][cell];
            capacity += system->root_capacity[cell] * system->root_capacity[cell];
        }
        system->lateral_per_s = fmax(system->lateral_per_s, 2 * conductance / capacity);
    }
}

/** Turns conductances into the entries of A. */
static void join_cells(rdr_system *system) {
    const rdr_mesh *mesh = &system->mesh;
    const size_t stride[] = {1, mesh->cells[0], mesh->plane};
    double *vertical = system->coupling[RDR_Z];
    for (size_t cell = 0; cell < mesh->count; cell++)
        vertical[cell] = cell + mesh->plane < mesh->count
                             ? 1.0 / (vertical[cell] + vertical[cell + mesh->plane])
                             : 0.0;
    const double *inverse = system->inverse_root;
    for (int axis = 0; axis < RDR_DIMENSIONS; axis++)
        for (size_t cell = 0; cell + stride[axis] < mesh->count; cell++) {
            double *coupling = &system->coupling[axis][cell];
            system->diagonal[cell] += *coupling;
            system->diagonal[cell + stride[axis]] += *coupling;
            *coupling *= inverse[cell] * inverse[cell + stride[axis]];
        }
    rdr_multiply(system->diagonal, system->diagonal, inverse, mesh->count);
    rdr_multiply(system->diagonal, system->diagonal, inverse, mesh->count);
}

/** The material that carries most of a layer's heat. */
static rdr_medium main_medium(const rdr_package *package, const rdr_package_layer *layer) {
    if (layer->patch_count == 0) return layer->own;
    rdr_medium sum = {0};
    double patched_m2 = 0.0;
    for (int32_t i = 0; i < layer->patch_count; i++)
        patched_m2 += rdr_area_m2(layer->patches[i].span);
    for (int32_t i = 0; i < layer->patch_count; i++)
        mix(&sum, rdr_area_m2(layer->patches[i].span) / patched_m2, &layer->patches[i].medium,
            &(rdr_medium){0});
    const double filled_m2 = package->size_m[0] * package->size_m[1] - patched_m2;
    return sum.lateral_w_per_m_k * patched_m2 > layer->fill.lateral_w_per_m_k * filled_m2
               ? sum
               : layer->fill;
}

static rdr_status build_column(const rdr_resolution *resolution, rdr_system *system,
                               rdr_error *err) {
    rdr_package uniform = *system->package;
    rdr_package_layer layers[RDR_MAX_LAYERS];
    for (int32_t i = 0; i < uniform.layer_count; i++) {
        layers[i] = (rdr_package_layer){.thickness_m = uniform.layers[i].thickness_m,
                                        .own = main_medium(&uniform, &uniform.layers[i]),
                                        .cells = resolution->cells[i]};
    }
    uniform.layers = layers;
    return rdr_column_build(&uniform, 0, &system->arena, &system->column, err);
}

static bool allocate(rdr_system *system) {
    const rdr_package *package = system->package;
    const rdr_mesh *mesh = &system->mesh;
    rdr_arena *arena = &system->arena;
    system->root_capacity = RDR_NEW(arena, double, mesh->count);
    system->inverse_root = RDR_NEW(arena, double, mesh->count);
    system->diagonal = RDR_NEW(arena, double, mesh->count);
    for (int axis = 0; axis < RDR_DIMENSIONS; axis++) {
        double *padded = RDR_NEW(arena, double, mesh->plane + mesh->count);
        system->coupling[axis] = padded ? padded + mesh->plane : NULL;
    }
    for (size_t i = 0; i < RDR_FACES; i++) {
        system->faces[i].conductance_w_per_k = RDR_NEW(arena, double, mesh->plane);
        system->faces[i].coolant_c = RDR_NEW(arena, double, mesh->plane);
    }
    system->blocks = RDR_NEW(arena, rdr_covered_cells, package->block_count);
    system->probes = RDR_NEW(arena, rdr_covered_cells, package->probe_count);
    for (int32_t i = 0; !arena->failed && i < package->block_count; i++)
        rdr_mesh_cover(mesh, &package->blocks[i].region, arena, &system->blocks[i]);
    for (int32_t i = 0; !arena->failed && i < package->probe_count; i++)
        rdr_mesh_cover(mesh, &package->probe_regions[i], arena, &system->probes[i]);
    return !arena->failed;
}

rdr_status rdr_system_build(const rdr_package *package, const rdr_resolution *resolution,
                            rdr_system *system, rdr_error *err) {
    system->package = package;
    system->sensor_count = (size_t)package->probe_count + RDR_ENERGY_SENSORS;
    system->is_symmetric = true;
    const rdr_mesh *mesh = &system->mesh;
    RDR_TRY(rdr_mesh_build(package, resolution, &system->arena, &system->mesh, err));
    if (mesh->count > RDR_MAX_MESH_CELLS)
        return rdr_fail_key(err, "thermal.grid",
                            "too many cells for the full model: %zu x %zu x %zu, and the limit is "
                            "%d in all",
                            mesh->cells[0], mesh->cells[1], mesh->cells[RDR_Z], RDR_MAX_MESH_CELLS);
    if (!allocate(system) || !fill_layers(system)) return rdr_out_of_memory(err);
    cool_face(system, RDR_FACE_TOP);
    cool_face(system, RDR_FACE_BOTTOM);
    find_lateral_rate(system);
    join_cells(system);
    return build_column(resolution, system, err);
}
