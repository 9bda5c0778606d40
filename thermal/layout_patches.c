/* Where each layer is its own material, its fill, or a block's material. */
#include "thermal/layout.h"

/* The solvers need a conductivity above 0; this one carries no heat that shows. */
static const double NO_FLOW_W_PER_M_K = 1e-6;

typedef struct {
    rdr_patch *patches;
    int32_t count;
} patch_list;

static bool contains(const rdr_extent outer[RDR_AXES], const rdr_extent inner[RDR_AXES]) {
    for (int axis = 0; axis < RDR_AXES; axis++)
        if (inner[axis].low_m < outer[axis].low_m || inner[axis].high_m > outer[axis].high_m)
            return false;
    return true;
}

/* The dies of all layers, less those that lie within another. */
static patch_list find_footprint(rdr_layout_draft *draft) {
    patch_list list = {RDR_NEW(&draft->scratch, rdr_patch, draft->die_count), 0};
    for (size_t i = 0; list.patches && i < draft->die_count; i++) {
        const rdr_extent *span = draft->dies[i].region.span;
        bool hidden = false;
        for (size_t j = 0; j < draft->die_count && !hidden; j++) {
            const rdr_extent *other = draft->dies[j].region.span;
            hidden = j != i && contains(other, span) && (j < i || !contains(span, other));
        }
        if (!hidden) list.patches[list.count++] = (rdr_patch){.span = {span[0], span[1]}};
    }
    return list;
}

static bool dies_cover_substrate(const rdr_layout_draft *draft) {
    double area_m2[RDR_MAX_LAYERS] = {0};
    const double whole_m2 = draft->package->size_m[0] * draft->package->size_m[1];
    for (size_t i = 0; i < draft->die_count; i++) {
        const rdr_region *die = &draft->dies[i].region;
        area_m2[die->layer] += rdr_area_m2(die->span);
        if (area_m2[die->layer] >= whole_m2 * (1 - 1e-9)) return true;
    }
    return false;
}

static rdr_status centre_plate(const rdr_package *package, const rdr_layer_plan *plan,
                               rdr_patch *plate, rdr_error *err) {
    for (int axis = 0; axis < RDR_AXES; axis++) {
        const double size_m = package->size_m[axis], margin_m = (size_m - plan->plate_m[axis]) / 2;
        if (margin_m < -1e-9 * size_m)
            return rdr_fail_key(err, RDR_KEY_OF("%s.%s", plan->key, axis ? "height" : "width"),
                                "%g mm is more than the substrate's %g mm; enlarge "
                                "thermal.substrate",
                                plan->plate_m[axis] * 1e3, size_m * 1e3);
        plate->span[axis] = (rdr_extent){fmax(margin_m, 0), fmin(size_m - margin_m, size_m)};
    }
    return RDR_OK;
}

static bool is_insert(const rdr_insert *die, int32_t layer, rdr_medium own) {
    const rdr_medium medium = die->medium;
    return die->region.layer == layer && medium.capacity_j_per_m3_k > 0 &&
           (medium.capacity_j_per_m3_k != own.capacity_j_per_m3_k ||
            medium.lateral_w_per_m_k != own.lateral_w_per_m_k ||
            medium.vertical_w_per_m_k != own.vertical_w_per_m_k);
}

static rdr_status patch_layer(rdr_layout_draft *draft, int32_t index, patch_list footprint,
                              rdr_error *err) {
    rdr_package_layer *layer = &draft->package->layers[index];
    const rdr_medium own = rdr_own_medium(layer);
    size_t room = (size_t)footprint.count;
    for (size_t i = 0; i < draft->die_count; i++)
        room += is_insert(&draft->dies[i], index, own);
    rdr_patch *patches = RDR_NEW(draft->arena, rdr_patch, room);
    if (!patches) return rdr_out_of_memory(err);
    if (footprint.count == 0) layer->fill = own;
    for (int32_t i = 0; i < footprint.count; i++) {
        patches[layer->patch_count] = footprint.patches[i];
        patches[layer->patch_count++].medium = own;
    }
    for (size_t i = 0; i < draft->die_count; i++) {
        const rdr_insert *die = &draft->dies[i];
        if (is_insert(die, index, own))
            patches[layer->patch_count++] =
                (rdr_patch){{die->region.span[0], die->region.span[1]}, die->medium};
    }
    layer->patches = patches;
    if (draft->plans[index].lateral_flow) return RDR_OK;
    layer->lateral_w_per_m_k = layer->fill.lateral_w_per_m_k = NO_FLOW_W_PER_M_K;
    for (int32_t i = 0; i < layer->patch_count; i++)
        patches[i].medium.lateral_w_per_m_k = NO_FLOW_W_PER_M_K;
    return RDR_OK;
}

rdr_status rdr_layout_patches(rdr_layout_draft *draft, rdr_error *err) {
    const rdr_package *package = draft->package;
    const bool covered = dies_cover_substrate(draft);
    patch_list dies = {0};
    bool idle_fill = false;
    for (int32_t i = 0; i < package->layer_count; i++) {
        const rdr_layer_plan *plan = &draft->plans[i];
        patch_list footprint = {0};
        rdr_patch plate = {0};
        if (plan->plate_m[0] > 0) {
            RDR_TRY(centre_plate(package, plan, &plate, err));
            if (rdr_area_m2(plate.span) < package->size_m[0] * package->size_m[1] * (1 - 1e-9))
                footprint = (patch_list){&plate, 1};
        } else if (plan->has_fill && !covered) {
            if (!dies.patches) dies = find_footprint(draft);
            if (!dies.patches) return rdr_out_of_memory(err);
            footprint = dies;
        } else {
            idle_fill = idle_fill || plan->has_fill;
        }
        RDR_TRY(patch_layer(draft, i, footprint, err));
    }
    if (idle_fill)
        rdr_layout_note(draft, "a fill has no effect, since the blocks cover the whole substrate");
    return RDR_OK;
}
