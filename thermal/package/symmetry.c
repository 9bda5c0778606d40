/* Sets of rectangles are compared by the sums of their hashes, which do not depend on the order. */
#include "thermal/package/symmetry.h"

#include "core/random.h"

#include <math.h>

/* A symmetry is a set of these bits, of which the first two are those of rdr_mirrors. */
enum { MIRROR_X = 1, MIRROR_Y = 2, SWAP_AXES = 4, SYMMETRIES = 8, IDENTITY = 0 };
/* Edges are rounded to this many places along the substrate, so that a mirror image is exact. */
enum { PLACES = 1 << 30 };

static uint64_t hash_of(const rdr_package *package, int symmetry, rdr_region region) {
    int64_t edges[RDR_AXES][2];
    for (int axis = 0; axis < RDR_AXES; axis++) {
        const int64_t low = llround(region.span[axis].low_m / package->size_m[axis] * PLACES);
        const int64_t high = llround(region.span[axis].high_m / package->size_m[axis] * PLACES);
        const bool is_mirrored = symmetry & (MIRROR_X << axis);
        int64_t *image = edges[symmetry & SWAP_AXES ? 1 - axis : axis];
        image[0] = is_mirrored ? PLACES - high : low;
        image[1] = is_mirrored ? PLACES - low : high;
    }
    return rdr_mix_bytes((uint64_t)region.layer, edges, sizeof edges);
}

static bool same_medium(const rdr_medium *a, const rdr_medium *b) {
    return a->lateral_w_per_m_k == b->lateral_w_per_m_k &&
           a->vertical_w_per_m_k == b->vertical_w_per_m_k &&
           a->capacity_j_per_m3_k == b->capacity_j_per_m3_k;
}

/** Patches may overlap, so only those within a run of one material may change places. */
static uint64_t hash_of_patches(const rdr_package *package, int symmetry) {
    uint64_t sum = 0;
    for (int32_t layer = 0, run = 0; layer < package->layer_count; layer++) {
        const rdr_patch *patches = package->layers[layer].patches;
        for (int32_t i = 0; i < package->layers[layer].patch_count; i++) {
            run += i == 0 || !same_medium(&patches[i].medium, &patches[i - 1].medium);
            sum += hash_of(package, symmetry,
                           (rdr_region){run, {patches[i].span[0], patches[i].span[1]}});
        }
    }
    return sum;
}

static uint64_t hash_of_map(const rdr_package *package, const rdr_face_variation *face,
                            int symmetry) {
    uint64_t sum = 0;
    for (int32_t i = 0; face->h_w_per_m2_k && i < face->cells[0] * face->cells[1]; i++) {
        const int32_t place[RDR_AXES] = {i % face->cells[0], i / face->cells[0]};
        rdr_region cell = {0};
        for (int axis = 0; axis < RDR_AXES; axis++) {
            const double width_m = package->size_m[axis] / face->cells[axis];
            cell.span[axis] = (rdr_extent){place[axis] * width_m, (place[axis] + 1) * width_m};
        }
        sum +=
            rdr_mix_bytes(hash_of(package, symmetry, cell), &face->h_w_per_m2_k[i], sizeof(double));
    }
    return sum;
}

static bool keeps_cooling(const rdr_package *package, const rdr_face_variation *face,
                          int symmetry) {
    for (int axis = 0; axis < RDR_AXES; axis++)
        if (face->flow_w_per_k[axis] != 0.0 && symmetry & (MIRROR_X << axis | SWAP_AXES))
            return false;
    return hash_of_map(package, face, symmetry) == hash_of_map(package, face, IDENTITY);
}

static bool keeps_package(const rdr_package *package, int symmetry) {
    const bool is_square = fabs(package->size_m[0] / package->size_m[1] - 1) < 1.0 / PLACES &&
                           package->grid[0] == package->grid[1];
    return (is_square || !(symmetry & SWAP_AXES)) &&
           keeps_cooling(package, &package->top_variation, symmetry) &&
           keeps_cooling(package, &package->bottom_variation, symmetry) &&
           hash_of_patches(package, symmetry) == hash_of_patches(package, IDENTITY);
}

static uint64_t hash_of_block(const rdr_package *package, int symmetry, const rdr_block *block,
                              double power_w) {
    return power_w == 0.0
               ? 0
               : rdr_mix_bytes(hash_of(package, symmetry, block->region), &power_w, sizeof power_w);
}

static uint64_t hash_of_heat(const rdr_package *package, int symmetry, const double *power_w,
                             double constant) {
    uint64_t sum = 0;
    for (int32_t i = 0; i < package->block_count; i++) {
        const rdr_block *block = &package->blocks[i];
        sum += hash_of_block(package, symmetry, block, rdr_block_w(block, power_w, constant));
    }
    return sum;
}

rdr_mirrors rdr_package_mirrors(const rdr_package *package, const double *power_w,
                                double constant) {
    const uint64_t heat = hash_of_heat(package, IDENTITY, power_w, constant);
    rdr_mirrors mirrors = 0;
    for (int axis = 0; axis < RDR_AXES; axis++)
        if (package->top_variation.warming_k[axis] == 0.0 &&
            package->bottom_variation.warming_k[axis] == 0.0 &&
            hash_of_heat(package, MIRROR_X << axis, power_w, constant) == heat &&
            keeps_package(package, MIRROR_X << axis))
            mirrors |= MIRROR_X << axis;
    return mirrors;
}

/** NULL if out of memory, like the next. */
static uint64_t *hash_inputs(const rdr_package *package, int symmetry, rdr_arena *arena) {
    uint64_t *hashes = RDR_NEW(arena, uint64_t, package->input_count);
    for (int32_t i = 0; hashes && i < package->block_count; i++) {
        const rdr_block *block = &package->blocks[i];
        if (block->input >= 0)
            hashes[block->input] += hash_of_block(package, symmetry, block, block->power_w);
    }
    return hashes;
}

static uint64_t *hash_probes(const rdr_package *package, int symmetry, rdr_arena *arena) {
    uint64_t *hashes = RDR_NEW(arena, uint64_t, package->probe_count);
    for (int32_t i = 0; hashes && i < package->probe_count; i++)
        hashes[i] = hash_of(package, symmetry, package->probe_regions[i]);
    return hashes;
}

/** `count` if it is absent. */
static int32_t index_of(uint64_t hash, const uint64_t *hashes, int32_t count) {
    int32_t i = 0;
    while (i < count && hashes[i] != hash)
        i++;
    return i;
}

rdr_mirror_image *rdr_package_mirror_images(const rdr_package *package, rdr_arena *arena) {
    const int32_t input_count = package->input_count, probe_count = package->probe_count;
    rdr_mirror_image *images = RDR_NEW(arena, rdr_mirror_image, input_count);
    const uint64_t *inputs = hash_inputs(package, IDENTITY, arena);
    const uint64_t *probes = hash_probes(package, IDENTITY, arena);
    for (int symmetry = IDENTITY; symmetry < SYMMETRIES; symmetry++) {
        if (!keeps_package(package, symmetry)) continue;
        const uint64_t *moved_inputs = hash_inputs(package, symmetry, arena);
        const uint64_t *moved_probes = hash_probes(package, symmetry, arena);
        int32_t *places = RDR_NEW(arena, int32_t, probe_count);
        if (arena->failed) return NULL;
        bool keeps_probes = true;
        for (int32_t i = 0; keeps_probes && i < probe_count; i++)
            keeps_probes =
                (places[i] = index_of(moved_probes[i], probes, probe_count)) < probe_count;
        for (int32_t i = 0; keeps_probes && i < input_count; i++) {
            const int32_t original = index_of(moved_inputs[i], inputs, input_count);
            if (symmetry == IDENTITY || original < images[i].original)
                images[i] = (rdr_mirror_image){original, places};
        }
    }
    return images;
}
