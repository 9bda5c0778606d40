#include "workload/plan/mapping.h"

#include "workload/inference/pass.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int32_t count_moe_layers(const rdr_mapping *mapping) {
    int32_t count = 0;
    for (int32_t layer = 0; layer < mapping->layers; layer++)
        count += mapping->model.layers[layer].expert_width > 0;
    return count;
}

static bool is_even(const rdr_rank_load *ranks, int32_t count) {
    for (int32_t rank = 1; rank < count; rank++)
        if (ranks[rank].copies != ranks[0].copies) return false;
    return true;
}

void rdr_mapping_dispatch_matrix(const rdr_mapping *mapping, const rdr_rank_load *ranks,
                                 int64_t *matrix) {
    const size_t side = (size_t)mapping->plan.ep;
    for (size_t to = 0; to < side; to++) {
        const int64_t bytes = rdr_copy_bytes(&mapping->model, ranks[to].copies, mapping->plan.etp);
        for (size_t from = 0; from < side; from++)
            if (from != to) matrix[from * side + to] = bytes;
    }
}

void rdr_mapping_deal_column(const rdr_mapping *mapping, int32_t to, int64_t copies, int32_t *next,
                             int64_t *matrix) {
    const int32_t ep = mapping->plan.ep;
    for (int32_t i = 0; i < ep; i++) {
        const int32_t from = (*next + i) % ep;
        const int64_t share = from == to ? 0 : rdr_replica_share(copies, i, ep);
        matrix[from * ep + to] = rdr_copy_bytes(&mapping->model, share, mapping->plan.tp);
    }
    *next = (int32_t)((*next + copies) % ep);
}

static const int64_t *dispatch_matrix(const rdr_mapping *mapping, const rdr_rank_load *ranks,
                                      rdr_builder *builder) {
    int64_t *matrix = calloc((size_t)mapping->plan.ep * (size_t)mapping->plan.ep, sizeof *matrix);
    if (!matrix) return NULL;
    rdr_mapping_dispatch_matrix(mapping, ranks, matrix);
    const int64_t *shared = rdr_builder_matrix(builder, matrix, mapping->plan.ep);
    free(matrix);
    return shared;
}

static rdr_status load_from(const rdr_mapping *mapping, int32_t set, rdr_expert_layout layout,
                            rdr_builder *builder, rdr_arena *scratch, rdr_layer_load *load,
                            rdr_error *err) {
    const rdr_model_shape *shape = &mapping->model.shape;
    const int32_t experts = (int32_t)shape->experts;
    const double *weights = mapping->routing.weights + (ptrdiff_t)set * experts;
    int64_t *copies = RDR_NEW(scratch, int64_t, experts);
    rdr_rank_load *ranks = RDR_NEW(scratch, rdr_rank_load, mapping->plan.ep);
    if (!copies || !ranks ||
        !rdr_spread_tokens(weights, experts, rdr_routed_tokens(&mapping->plan),
                           shape->experts_per_token, copies))
        return rdr_out_of_memory(err);
    rdr_place_experts(copies, layout, mapping->plan.ep, ranks);
    *load = (rdr_layer_load){.ranks = ranks, .set = set, .copies = copies, .layout = layout};
    if (is_even(ranks, mapping->plan.ep)) {
        load->pair_bytes = rdr_copy_bytes(&mapping->model, ranks->copies, mapping->plan.etp);
        return RDR_OK;
    }
    load->matrix = dispatch_matrix(mapping, ranks, builder);
    if (!load->matrix) return rdr_out_of_memory(err);
    return RDR_OK;
}

/* A layer takes the loads of the last one with its routing, if their experts lie alike. */
static rdr_status place(rdr_mapping *mapping, const rdr_expert_placement *params,
                        rdr_builder *builder, rdr_arena *scratch, rdr_error *err) {
    const int32_t ep = mapping->plan.ep;
    const rdr_expert_layout contiguous =
        rdr_contiguous_layout(mapping->routing.experts, ep, scratch);
    rdr_expert_layout *layouts = RDR_NEW(scratch, rdr_expert_layout, mapping->model.shape.layers);
    rdr_layer_load *by_set = RDR_NEW(scratch, rdr_layer_load, mapping->routing.sets);
    if (!contiguous.slots || !layouts || !by_set) return rdr_out_of_memory(err);
    RDR_TRY(rdr_placement_read(params, &mapping->model, ep, scratch, layouts, err));
    for (int32_t layer = 0, routed = 0, made = 0; layer < mapping->layers; layer++) {
        if (mapping->model.layers[layer].expert_width == 0) continue;
        const int32_t set = routed++ % mapping->routing.sets;
        const rdr_expert_layout layout = layouts[layer].slots ? layouts[layer] : contiguous;
        if (by_set[set].layout.slots != layout.slots) {
            if ((int64_t)++made * ep * ep > RDR_MAX_MATRIX_CELLS)
                return rdr_fail_key(err, "workload.placement",
                                    "too many layers are placed for an ep of %d; the limit is %d",
                                    ep, RDR_MAX_MATRIX_CELLS / ep / ep);
            RDR_TRY(load_from(mapping, set, layout, builder, scratch, &by_set[set], err));
        }
        mapping->loads[layer] = by_set[set];
    }
    return RDR_OK;
}

static rdr_status route(rdr_mapping *mapping, const rdr_workload_params *workload,
                        rdr_builder *builder, rdr_arena *scratch, rdr_notes *notes,
                        rdr_error *err) {
    const rdr_routing_params *params = &workload->routing;
    rdr_routing routing;
    RDR_TRY(rdr_routing_create(params, &mapping->model.shape, scratch, notes, &routing, err));
    mapping->routing = routing;
    mapping->draw = params->draw;
    const int32_t moe_layers = count_moe_layers(mapping), ep = mapping->plan.ep;
    const int32_t sets = routing.sets < moe_layers ? routing.sets : moe_layers;
    if ((int64_t)sets * ep * ep > RDR_MAX_MATRIX_CELLS)
        return rdr_fail_key(err, "workload.routing.counts",
                            "%d measured layers are too many for an ep of %d; the limit is %d",
                            sets, ep, RDR_MAX_MATRIX_CELLS / ep / ep);
    if (rdr_always_draws(mapping->draw) &&
        (int64_t)mapping->layers * ep * ep > RDR_MAX_MATRIX_CELLS)
        return rdr_fail_key(err, "workload.routing_draw",
                            "%d layers are too many to draw for an ep of %d; the limit is %d",
                            mapping->layers, ep, RDR_MAX_MATRIX_CELLS / ep / ep);
    return place(mapping, &workload->placement, builder, scratch, err);
}

static bool runs_kernel(const rdr_mapping *mapping, rdr_kernel kernel) {
    bool runs[RDR_KERNEL_COUNT] = {[RDR_KERNEL_ADD_NORM] = true,
                                   [RDR_KERNEL_HEAD] = true,
                                   [RDR_KERNEL_OPTIMISER] = mapping->plan.trains};
    for (const rdr_model_layer *layer = mapping->model.layers;
         layer < mapping->model.layers + mapping->layers; layer++) {
        runs[RDR_KERNEL_ATTENTION] |= layer->mixer != RDR_NO_MIXER;
        runs[layer->expert_width ? RDR_KERNEL_SHARED_EXPERT : RDR_KERNEL_MLP] |=
            layer->mlp_width > 0;
        if (layer->expert_width) runs[RDR_KERNEL_GATE] = runs[RDR_KERNEL_EXPERTS] = true;
    }
    return runs[kernel];
}

static void note_kernel_times(const rdr_mapping *mapping, rdr_notes *notes) {
    const char *path = mapping->kernel_times.source;
    char estimated[128] = "";
    for (rdr_kernel kernel = 0; kernel < RDR_KERNEL_COUNT; kernel++) {
        const bool measured = rdr_kernel_is_measured(&mapping->kernel_times, kernel);
        if (measured == runs_kernel(mapping, kernel)) continue;
        const size_t used = strlen(estimated);
        if (measured)
            rdr_note(notes, "%s: these layers have no %s kernel, so its time is not used", path,
                     rdr_kernel_name(kernel));
        else
            snprintf(estimated + used, sizeof estimated - used, "%s%s", used ? ", " : "",
                     rdr_kernel_name(kernel));
    }
    if (*estimated) rdr_note(notes, "%s: not measured, so estimated: %s", path, estimated);
}

void rdr_mapping_note_uneven_load(const rdr_mapping *mapping, rdr_notes *notes) {
    if (rdr_kernel_ignores_load(&mapping->kernel_times, RDR_KERNEL_EXPERTS))
        rdr_note(notes,
                 "%s: the experts' load is uneven, but their time is the same on every GPU; "
                 "a tokens column scales it by load",
                 mapping->kernel_times.source);
}

static void note_idle_keys(const rdr_mapping *mapping, const rdr_workload_params *params,
                           rdr_notes *notes) {
    const rdr_plan *plan = &mapping->plan;
    const rdr_routing_params *routing = &params->routing;
    const bool dense = count_moe_layers(mapping) == 0;
    if (dense && (plan->ep > 1 || params->plan.ep > 1 || routing->counts || routing->zipf > 0 ||
                  rdr_always_draws(routing->draw)))
        rdr_note(notes,
                 "no simulated layer has experts, so workload.routing has no effect and "
                 "workload.plan.ep %s",
                 plan->folded ? "has none either" : "acts as more data parallelism");
    if (dense && (params->placement.table || params->placement.layer_count))
        rdr_note(notes, "no simulated layer has experts, so workload.placement places none");
    if (plan->overlap.all_to_all == RDR_OVERLAP_SHARED_EXPERT &&
        !runs_kernel(mapping, RDR_KERNEL_SHARED_EXPERT))
        rdr_note(notes, "no simulated layer has a shared expert, so "
                        "workload.plan.overlap.all_to_all hides nothing; microbatch would");
    if (plan->overlap.tensor && plan->tp > 1 && !plan->sequence_parallel)
        rdr_note(notes, "workload.plan.overlap.tensor has no effect without "
                        "workload.plan.sequence_parallel");
}

/* A mapping may outlive its scenario. */
static rdr_status resolve_plan(rdr_mapping *mapping, const rdr_workload_params *params,
                               rdr_arena *arena, rdr_error *err) {
    rdr_plan *plan = &mapping->plan;
    *plan = rdr_inference_plan(params);
    RDR_TRY(rdr_plan_resolve(plan, &mapping->model, mapping->layers, err));
    if (rdr_accelerator_peak(&mapping->accelerator, plan->precision) == 0)
        return rdr_fail_key(err, "workload.precision", "the %s has no FP8; use bf16",
                            mapping->accelerator.name);
    for (int32_t chunk = 0; chunk <= rdr_chunk_count(plan); chunk++)
        mapping->chunk_starts[chunk] = rdr_chunk_first_layer(plan, mapping->layers, chunk);
    if (plan->module_count)
        plan->modules =
            rdr_arena_copy(arena, plan->modules, plan->module_count, sizeof(rdr_module));
    return arena->failed ? rdr_out_of_memory(err) : RDR_OK;
}

rdr_status rdr_mapping_create(const rdr_workload_params *params, const rdr_accelerator *accelerator,
                              rdr_builder *builder, rdr_arena *scratch, rdr_notes *notes,
                              const rdr_mapping **mapping, rdr_error *err) {
    rdr_mapping *made = RDR_NEW(scratch, rdr_mapping, 1);
    if (!made) return rdr_out_of_memory(err);
    made->accelerator = *accelerator;
    RDR_TRY(rdr_plan_model(params, &made->model, &made->layers, err));
    RDR_TRY(resolve_plan(made, params, scratch, err));
    RDR_TRY(rdr_grid_create(&made->plan, params, builder, scratch, &made->grid, err));
    if (count_moe_layers(made) > 0) RDR_TRY(route(made, params, builder, scratch, notes, err));
    note_idle_keys(made, params, notes);
    RDR_TRY(rdr_kernel_times_load(&params->kernel_times, scratch, &made->kernel_times, err));
    if (made->kernel_times.source) note_kernel_times(made, notes);
    *mapping = made;
    return RDR_OK;
}

rdr_work rdr_mapping_work(const rdr_mapping *mapping, rdr_kernel_call call, double *launches) {
    const rdr_accelerator *accelerator = &mapping->accelerator;
    const rdr_cost cost = rdr_kernel_cost(accelerator, &mapping->model, &mapping->plan, call);
    const rdr_task_kind kind = rdr_kernel_task_kind(call.kernel);
    const bool measured = rdr_kernel_is_measured(&mapping->kernel_times, call.kernel);
    if (launches && !measured) *launches += cost.launches;
    return (rdr_work){
        .kind = (uint16_t)kind,
        .backward = call.backward,
        .gradients = (uint8_t)call.gradients,
        .layer = call.layer,
        .duration =
            rdr_ticks(measured ? rdr_kernel_measured_s(&mapping->kernel_times, call) : cost.time_s),
        .power_w = rdr_cost_power_w(accelerator, kind, cost),
        .flops = cost.flops,
    };
}

rdr_transfer rdr_mapping_exchange(const rdr_mapping *mapping, const int32_t *members, bool back,
                                  int64_t pair_bytes, const int64_t *matrix) {
    const rdr_model_shape *shape = &mapping->model.shape;
    const rdr_expert_routing routing = {(int32_t)shape->experts, (int32_t)shape->experts_per_token,
                                        (int32_t)shape->groups_per_token, back};
    const bool deepep = mapping->plan.dispatcher == RDR_DISPATCH_DEEPEP;
    return (rdr_transfer){.pattern = RDR_PATTERN_ALL_TO_ALL,
                          .routing = deepep ? routing : (rdr_expert_routing){0},
                          .member_count = mapping->plan.ep,
                          .members = members,
                          .bytes = pair_bytes,
                          .matrix = matrix,
                          .transposed = back};
}
