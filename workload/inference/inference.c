/* One iteration of inference: every micro-batch forward through the stages, once for each step. */
#include "workload/inference/pass.h"
#include "workload/inference/serving.h"
#include "workload/plan/footprint.h"

#include <inttypes.h>

enum { TOKEN_ID_BYTES = 4, MAX_PASS_TOKENS = 1 << 26, MAX_TASKS_PER_LAYER = 10 };

typedef struct {
    const rdr_serving *serving;
    const rdr_mapping *mapping;
    rdr_program program;
    int32_t step, microbatch, stage, layer;
    const rdr_served_layer *holder; /* Whose experts' ranks have the tokens; NULL: their own. */
} cursor;

static rdr_groups groups_at(const cursor *at, rdr_group_kind kind) {
    return rdr_grid_groups(&at->mapping->grid, kind, at->stage);
}

static const rdr_served_rank *rank_in(const cursor *at, const rdr_served_layer *layer,
                                      int32_t gpu) {
    return &layer->ranks[rdr_grid_expert_rank(&at->mapping->grid, gpu)];
}

static int64_t tokens_on(const cursor *at, int32_t gpu) {
    if (!at->holder) return rdr_microbatch_tokens(&at->mapping->plan);
    const int64_t per_token = at->mapping->model.shape.experts_per_token;
    return (rank_in(at, at->holder, gpu)->copies + per_token - 1) / per_token;
}

static void compute(cursor *at, rdr_kernel_call call, const int32_t *gpus) {
    const rdr_mapping *mapping = at->mapping;
    if (call.tokens == 0) return;
    call.layer = at->layer;
    const rdr_inference_params *inference = &at->serving->inference;
    if (inference->phase == RDR_INFERENCE_DECODE)
        call.context = (double)inference->context + at->step;
    rdr_work plain = rdr_mapping_work(mapping, call, NULL);
    plain.stage = at->stage;
    plain.routed = call.kernel == RDR_KERNEL_EXPERTS;
    const rdr_work *work = rdr_builder_work(at->program.builder, plain);
    for (int32_t i = 0; i < mapping->plan.tp; i++)
        rdr_program_compute(&at->program, work, gpus[i], at->microbatch);
}

static const rdr_work *transfer_work(cursor *at, rdr_task_kind kind, bool routed,
                                     const rdr_transfer *transfer) {
    const rdr_work work = {.kind = (uint16_t)kind,
                           .layer = at->layer,
                           .stage = at->stage,
                           .routed = routed,
                           .transfer = transfer};
    return rdr_builder_work(at->program.builder, work);
}

static void collective(cursor *at, rdr_task_kind kind, bool routed, rdr_transfer transfer) {
    if (transfer.member_count == 1) return;
    const rdr_transfer *kept = rdr_builder_transfer(at->program.builder, transfer);
    rdr_program_collective(&at->program, transfer_work(at, kind, routed, kept), at->microbatch);
}

static void reduce(cursor *at, int64_t bytes, bool routed, const int32_t *gpus) {
    if (bytes == 0) return;
    collective(at, RDR_TASK_TENSOR_REDUCE, routed,
               (rdr_transfer){.pattern = RDR_PATTERN_ALL_REDUCE,
                              .member_count = at->mapping->plan.tp,
                              .members = gpus,
                              .bytes = bytes});
}

static void emit_kernel(cursor *at, rdr_kernel kernel) {
    const rdr_groups groups = groups_at(at, RDR_GROUP_TP);
    for (int32_t group = 0; group < groups.count; group++) {
        const int32_t *gpus = groups.members[group];
        /* Only a sequence's last token needs the head. */
        const int64_t tokens =
            kernel == RDR_KERNEL_HEAD ? at->serving->inference.batch : tokens_on(at, gpus[0]);
        compute(at, (rdr_kernel_call){.kernel = kernel, .tokens = tokens}, gpus);
        if (kernel == RDR_KERNEL_ATTENTION || kernel == RDR_KERNEL_MLP)
            reduce(at, rdr_activation_bytes(&at->mapping->model, tokens, 1), false, gpus);
    }
}

static void emit_all_to_all(cursor *at, rdr_task_kind kind, const int64_t *matrix) {
    const rdr_groups groups = groups_at(at, RDR_GROUP_EP);
    for (int32_t group = 0; group < groups.count; group++)
        collective(at, kind, true,
                   rdr_mapping_exchange(at->mapping, groups.members[group],
                                        kind == RDR_TASK_COMBINE, 0, matrix));
}

static void emit_experts(cursor *at, const rdr_served_layer *layer) {
    const rdr_groups groups = groups_at(at, RDR_GROUP_TP);
    for (int32_t group = 0; group < groups.count; group++) {
        const int32_t *gpus = groups.members[group];
        const rdr_served_rank *rank = rank_in(at, layer, gpus[0]);
        const rdr_kernel_call call = {
            .kernel = RDR_KERNEL_EXPERTS, .tokens = rank->copies, .experts = rank->busy.count};
        if (at->serving->offload.policy == RDR_OFFLOAD_NONE)
            compute(at, call, gpus);
        else
            for (int32_t i = 0; i < groups.size; i++)
                rdr_offload_emit(at->serving, &at->program,
                                 (rdr_work){.layer = at->layer, .stage = at->stage}, gpus[i],
                                 at->microbatch);
        reduce(at, rdr_copy_bytes(&at->mapping->model, rank->copies, 1), true, gpus);
    }
}

static void emit_layer(cursor *at) {
    const rdr_served_layer *layer = &at->serving->layers[at->layer];
    const rdr_model_layer *parts = &at->mapping->model.layers[at->layer];
    if (parts->mixer != RDR_NO_MIXER) {
        emit_kernel(at, RDR_KERNEL_ATTENTION);
        emit_kernel(at, RDR_KERNEL_ADD_NORM);
    }
    if (!layer->ranks && !parts->mlp_width) return;
    emit_kernel(at, layer->ranks ? RDR_KERNEL_GATE : RDR_KERNEL_MLP);
    if (layer->ranks) {
        emit_all_to_all(at, RDR_TASK_DISPATCH, at->holder ? layer->from_experts : layer->from_home);
        emit_experts(at, layer);
        at->holder = layer->goes_home ? NULL : layer;
        if (layer->goes_home) emit_all_to_all(at, RDR_TASK_COMBINE, layer->from_home);
        if (parts->mlp_width > 0) emit_kernel(at, RDR_KERNEL_SHARED_EXPERT);
    }
    emit_kernel(at, RDR_KERNEL_ADD_NORM);
}

/* Each GPU sends to its like in the next stage, or from the last stage to the first. Returns the
 * first of the sends, which are numbered in the order of the GPUs. */
static int32_t emit_sends(cursor *at, int64_t bytes) {
    const rdr_groups from = groups_at(at, RDR_GROUP_STAGE);
    const rdr_groups to = rdr_grid_groups(&at->mapping->grid, RDR_GROUP_STAGE,
                                          (at->stage + 1) % at->mapping->plan.pp);
    const int32_t first = at->program.builder->graph.info.tasks;
    for (int32_t i = 0; i < from.size; i++) {
        const rdr_transfer *send =
            rdr_builder_send(at->program.builder, from.members[0][i], to.members[0][i], bytes);
        rdr_program_post(&at->program, transfer_work(at, RDR_TASK_PIPELINE_SEND, false, send),
                         from.members[0][i], at->microbatch);
    }
    return first;
}

/* Takes the first of the sends that bring the stage its input, and returns that of its own. */
static int32_t emit_stage(cursor *at, int32_t input) {
    const rdr_mapping *mapping = at->mapping;
    const rdr_inference_params *inference = &at->serving->inference;
    const rdr_groups stage = groups_at(at, RDR_GROUP_STAGE);
    for (int32_t i = 0; input != RDR_NO_TASK && i < stage.size; i++)
        rdr_program_await(&at->program, stage.members[0][i], input + i);
    const int32_t end = mapping->chunk_starts[at->stage + 1];
    for (at->layer = mapping->chunk_starts[at->stage]; at->layer < end; at->layer++)
        emit_layer(at);
    at->layer = -1;
    if (at->stage < mapping->plan.pp - 1)
        return emit_sends(at, rdr_activation_bytes(&mapping->model,
                                                   rdr_microbatch_tokens(&mapping->plan),
                                                   mapping->plan.tp));
    emit_kernel(at, RDR_KERNEL_HEAD);
    if (mapping->plan.pp == 1 || at->step == inference->steps - 1) return RDR_NO_TASK;
    return emit_sends(at, (int64_t)inference->batch * TOKEN_ID_BYTES);
}

static rdr_status emit_iteration(const rdr_serving *serving, const rdr_source *source,
                                 rdr_error *err) {
    const rdr_plan *plan = &serving->mapping->plan;
    cursor at = {.serving = serving, .mapping = serving->mapping};
    RDR_TRY(rdr_program_start(&at.program, source->builder, at.mapping->grid.gpus, source->scratch,
                              err));
    int32_t *inputs = RDR_NEW(source->scratch, int32_t, plan->microbatches);
    if (!inputs) return rdr_out_of_memory(err);
    for (at.step = 0; at.step < serving->inference.steps; at.step++)
        for (at.microbatch = 0; at.microbatch < plan->microbatches; at.microbatch++) {
            int32_t *input = &inputs[at.microbatch];
            if (at.step == 0) *input = RDR_NO_TASK;
            for (at.stage = 0; at.stage < plan->pp && source->builder->status == RDR_OK; at.stage++)
                *input = emit_stage(&at, *input);
        }
    return RDR_OK;
}

static rdr_status check_size(const rdr_serving *serving, rdr_error *err) {
    const rdr_mapping *mapping = serving->mapping;
    const rdr_plan *plan = &mapping->plan;
    const int32_t cold = serving->offload.policy ? 3 + serving->offload.devices : 0;
    double each = (double)plan->ep * (MAX_TASKS_PER_LAYER * mapping->layers + plan->pp + 1);
    for (int32_t layer = 0; layer < mapping->layers; layer++)
        for (int32_t rank = 0; serving->layers[layer].ranks && rank < plan->ep; rank++)
            each += cold + 3 * serving->layers[layer].ranks[rank].hot;
    const double tasks = each * rdr_expert_data_ranks(plan) * plan->tp * plan->microbatches *
                         serving->inference.steps;
    if (tasks <= RDR_MAX_TASKS) return RDR_OK;
    return rdr_fail_key(err,
                        serving->inference.steps > 1 ? "workload.inference.steps" : "workload.plan",
                        "the plan makes up to %.0f tasks, and the limit is %d; use fewer steps, "
                        "micro-batches, GPUs or workload.layers",
                        tasks, RDR_MAX_TASKS);
}

static rdr_status create_mapping(rdr_serving *serving, const rdr_source *source, rdr_error *err) {
    const rdr_workload_params *params = source->params;
    const rdr_plan *given = &params->plan, pass = rdr_inference_plan(params);
    rdr_inference_params *inference = &serving->inference;
    inference->batch = pass.microbatch_size;
    if (inference->context == 0) inference->context = given->sequence;
    if (inference->steps == 0 || inference->phase != RDR_INFERENCE_DECODE) inference->steps = 1;
    if (rdr_always_draws(params->routing.draw))
        return rdr_fail_key(err, "workload.routing_draw", "inference takes auto or fixed");
    if (given->interleave > 1 || given->recompute || given->overlap.gradients ||
        given->overlap.all_to_all || given->schedule || given->precision)
        rdr_note(source->notes, "workload.precision, and workload.plan's schedule, interleave, "
                                "recompute and overlap, have no effect in inference");
    if (given->cp > 1)
        return rdr_fail_key(err, "workload.plan.cp", "inference has no context parallelism; use 1");
    const int64_t tokens = (int64_t)pass.microbatch_size * pass.sequence;
    if (tokens > MAX_PASS_TOKENS)
        return rdr_fail_key(err, "workload.inference.batch",
                            "%d sequences make %" PRId64 " tokens per pass; the limit is %d",
                            inference->batch, tokens, MAX_PASS_TOKENS);
    /* Runners size the experts' tasks from the mapping at each draw, so then the graph keeps it. */
    rdr_arena *home =
        params->routing.draw == RDR_DRAW_FIXED ? source->scratch : &source->builder->graph.shared;
    RDR_TRY(rdr_mapping_create(params, source->accelerator, source->builder, home, source->notes,
                               &serving->mapping, err));
    if (serving->mapping->plan.etp == serving->mapping->plan.tp) return RDR_OK;
    return rdr_fail_key(err, "workload.plan.etp",
                        "inference splits experts as it splits attention, so ep x tp must divide a "
                        "stage's GPUs, and etp must equal tp");
}

static bool has_uneven_load(const rdr_serving *serving) {
    for (int32_t layer = 0; layer < serving->mapping->layers; layer++) {
        const rdr_served_rank *ranks = serving->layers[layer].ranks;
        for (int32_t rank = 1; ranks && rank < serving->mapping->plan.ep; rank++)
            if (ranks[rank].copies != ranks[0].copies) return true;
    }
    return false;
}

/* A draw resizes tasks, and cannot make any. Which there are depends on the routing if experts are
 * offloaded, if tokens go on directly, or if a rank expects none. */
static bool usually_draws(const rdr_serving *serving, const rdr_workload_params *params) {
    const rdr_mapping *mapping = serving->mapping;
    for (int32_t layer = 0; layer < mapping->layers; layer++)
        for (int32_t rank = 0; serving->layers[layer].ranks && rank < mapping->plan.ep; rank++)
            if (serving->layers[layer].ranks[rank].copies == 0) return false;
    return mapping->draw == RDR_DRAW_USUAL && params->jitter != 0 && mapping->routing.experts > 0 &&
           serving->offload.policy == RDR_OFFLOAD_NONE &&
           serving->inference.path != RDR_TOKENS_DIRECT && rdr_served_copies(mapping) <= INT32_MAX;
}

static void note_expert_times(const rdr_serving *serving, const rdr_source *source) {
    const char *path = serving->mapping->kernel_times.source;
    if (!rdr_kernel_is_measured(&serving->mapping->kernel_times, RDR_KERNEL_EXPERTS)) return;
    if (serving->offload.policy != RDR_OFFLOAD_NONE)
        rdr_note(source->notes,
                 "%s: offloaded experts are on the roofline, so the experts' time is not used",
                 path);
    else if (has_uneven_load(serving))
        rdr_mapping_note_uneven_load(serving->mapping, source->notes);
}

static void describe(const rdr_serving *serving, rdr_graph_info *info) {
    rdr_mapping_describe(serving->mapping, info);
    info->tokens *= serving->inference.steps;
    info->inference.phase = serving->inference.phase;
}

rdr_status rdr_build_inference(const rdr_source *source, rdr_error *err) {
    rdr_serving serving = {.inference = source->params->inference,
                           .offload = source->params->offload};
    rdr_graph_info *info = &source->builder->graph.info;
    if (serving.inference.phase == RDR_INFERENCE_NONE)
        return rdr_fail_key(err, "workload.offload.policy",
                            "experts are offloaded only in inference; set "
                            "workload.inference.phase to prefill or decode");
    RDR_TRY(create_mapping(&serving, source, err));
    RDR_TRY(rdr_serving_route(&serving, source, err));
    if (serving.offload.policy != RDR_OFFLOAD_NONE)
        RDR_TRY(rdr_offload_plan(&serving, source, err));
    RDR_TRY(check_size(&serving, err));
    if (usually_draws(&serving, source->params))
        source->builder->graph.conditions.usual.redrawn = serving.mapping;
    note_expert_times(&serving, source);
    describe(&serving, info);
    RDR_TRY(rdr_serving_measure(&serving, source->notes, info, err));
    return emit_iteration(&serving, source, err);
}
