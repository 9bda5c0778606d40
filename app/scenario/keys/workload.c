#include "app/scenario/keys.h"
#include "workload/kernel/accelerator.h"

#include <string.h>
#include <strings.h>

extern const rdr_key rdr_import_keys[], rdr_inference_keys[], rdr_offload_keys[], rdr_plan_keys[],
    rdr_model_forms[], rdr_software_forms[], rdr_roofline_keys[], rdr_kernel_time_forms[];

RDR_NAMES(export_name, "chakra", "cm")
RDR_NAMES(draw_name, "fixed", "sampled", "shuffled", "auto")
RDR_NAMES(uniform_name, "uniform")

static const char *without_model(const rdr_settings *settings) {
    return settings->workload.model ? NULL : "without workload.model";
}

static const char *without_model_or_file(const rdr_settings *settings) {
    return settings->workload.model || settings->workload.file ? NULL
                                                               : "without workload.model or file";
}

static const char *without_workload(const rdr_settings *settings) {
    const rdr_workload_params *workload = &settings->workload;
    return workload->model || workload->file || workload->phases
               ? NULL
               : "without workload.model, file or phases";
}

/* Built-in names hold dots too, so only a slash or the suffix marks a path. */
static size_t pick_model_form(const char *text) {
    const char *suffix = strrchr(text, '.');
    return strchr(text, '/') || (suffix && !strcasecmp(suffix, ".json"));
}

static const rdr_key phase_keys[] = {
    {RDR_QUANTITY("compute", TIME), RDR_IN(rdr_phase, compute_s), .group = 1, .absent = -1,
     .least = "0 s", .most = "1e5 s", .help = "Every GPU computes for this long."},
    {RDR_QUANTITY("power", POWER), RDR_IN(rdr_phase, power_w), .absent_word = "auto", .absent = -1,
     .least = "0 W", .most = "100 kW",
     .help = "A GPU's power while it computes; `auto` is `workload.power.experts`."},
    {RDR_QUANTITY("all_to_all", DATA), RDR_IN(rdr_phase, all_to_all_bytes), .group = 1,
     .absent = -1, .least = "0 B", .most = "1000 TB",
     .help = "In place of `compute`: each GPU sends this much to each other one."},
    {RDR_QUANTITY("all_reduce", DATA), RDR_IN(rdr_phase, all_reduce_bytes), .group = 1,
     .least = "1 B", .most = "1000 TB",
     .help = "Or all GPUs all-reduce a buffer of this size on a ring."},
    {0},
};

static rdr_status check_phase(const void *owner, rdr_error *err) {
    const rdr_phase *phase = owner;
    if (phase->compute_s < 0 && phase->all_to_all_bytes < 0 && phase->all_reduce_bytes == 0)
        return rdr_fail(err, RDR_EINPUT, "needs compute or all_to_all, or all_reduce");
    if (phase->compute_s < 0 && phase->power_w >= 0)
        return rdr_fail_key(
            err, "power", "goes only with compute; a transfer draws workload.power.communication");
    return RDR_OK;
}

static const rdr_key phase = {RDR_SECTION("phase", phase_keys), .check = check_phase};

static const rdr_key routing_keys[] = {
    {RDR_QUANTITY("zipf", NONE), RDR_AT(workload.routing.zipf), .group = 1, .least = "0",
     .most = "100",
     .help = "Expert e, from 0, has the weight (e + 1)^-zipf; a run takes at most 50."},
    {RDR_KEY(PATH, "counts"), RDR_AT(workload.routing.counts), .group = 1,
     .help = "In place of `zipf`: a measured table of layer, expert and tokens."},
    {RDR_KEY(PATH, "transitions"), RDR_AT(workload.routing.transitions),
     .help = "With `counts`: a table of from_layer, to_layer, from_expert, to_expert and tokens."},
    {0},
};

static const rdr_key routing_forms[] = {
    {RDR_KEY(CHOICE, "uniform"), .names = uniform_name},
    {RDR_SECTION("skewed", routing_keys)},
    {0},
};

static const rdr_key held_expert = {RDR_KEY(INTEGER, "expert"), .size = sizeof(int32_t),
                                    .least = "0", .most = "16383"};

static const rdr_key rank_experts = {
    RDR_KEY(LIST, "rank"), RDR_ITEMS_IN(rdr_rank_experts, experts, count), .item = &held_expert,
    .most_items = 16384, .may_be_empty = true};

static const rdr_key layer_placement_keys[] = {
    {RDR_KEY(INTEGER, "layer"), RDR_IN(rdr_layer_placement, layer), .absent_word = "all",
     .absent = -1, .least = "0", .most = "1023",
     .help = "From 0; `all` is every layer without an entry of its own."},
    {RDR_KEY(LIST, "ranks"), RDR_ITEMS_IN(rdr_layer_placement, ranks, rank_count),
     .item = &rank_experts, .most_items = 4096, .required = true,
     .help = "For each expert-parallel rank, its experts. One that is listed again is a replica."},
    {0},
};

static const rdr_key layer_placement = {RDR_SECTION("layer", layer_placement_keys)};

static const rdr_key rank_gpu = {RDR_KEY(INTEGER, "gpu"), .size = sizeof(int32_t), .least = "0",
                                 .most = "131071"};

static const rdr_key placement_keys[] = {
    {RDR_KEY(LIST, "experts"),
     RDR_ITEMS_AT(workload.placement.layers, workload.placement.layer_count),
     .item = &layer_placement, .most_items = 1025, .may_be_empty = true, .group = 1,
     .help = "Which experts each rank holds, by layer. In other layers they lie in order."},
    {RDR_KEY(PATH, "table"), RDR_AT(workload.placement.table), .group = 1,
     .help = "In place of `experts`: a table of layer, rank and expert."},
    {RDR_KEY(LIST, "gpus"), RDR_ITEMS_AT(workload.placement.gpus, workload.placement.gpu_count),
     .item = &rank_gpu, .most_items = 131072, .may_be_empty = true,
     .help =
         "For each of the plan's ranks, counted as `plan.order` says, the GPU that it sits on."},
    {0},
};

#define GPU_POWER(key_name, member) \
    RDR_QUANTITY(key_name, POWER), RDR_AT(workload.power.member), \
        .absent_word = "auto", .absent = -1, .least = "0 W", .most = "100 kW"

#define TASK_POWER(key_name, member) \
    GPU_POWER(key_name, member), \
        RDR_PLAUSIBLE(NULL, NULL, "From a fit to measured kernels to the wafer study's figure.")

static const char *without_ramp(const rdr_settings *settings) {
    return settings->workload.power.ramp_w_per_s > 0 ? NULL : "without workload.power.ramp";
}

RDR_NAMES(idle_name, "idle")

static const rdr_key communication_forms[] = {
    {RDR_QUANTITY("power", POWER), RDR_AT(workload.power.communication_w), .above = "0 W",
     .most = "100 kW"},
    {RDR_KEY(CHOICE, "idle"), .names = idle_name},
    {0},
};

static size_t pick_communication_form(const char *text) {
    return rdr_name_find(idle_name, text) == 0;
}

static rdr_power_params usual_power(const rdr_settings *settings) {
    rdr_workload_params workload = settings->workload;
    workload.power.idle_w = -1;
    workload.power.communication_w = workload.power.communication_form = 0;
    rdr_accelerator accelerator = {0};
    rdr_error unused; // An accelerator that is refused fails every run.
    rdr_accelerator_resolve(&workload, &accelerator, &unused);
    return accelerator.power;
}

static double usual_idle_w(const rdr_settings *settings) {
    return usual_power(settings).idle_w;
}

static double usual_communication_w(const rdr_settings *settings) {
    return usual_power(settings).communication_w;
}

static const rdr_key power_keys[] = {
    {TASK_POWER("attention", attention_w),
     .help = "A GPU's power in attention. Here and below, `auto` follows from the task's kernels."},
    {TASK_POWER("experts", experts_w), .help = "In experts, dense MLPs and the head."},
    {TASK_POWER("gate", gate_w), .help = "In the router and the permutation of tokens."},
    {TASK_POWER("add_norm", add_norm_w), .help = "In add-norm and the optimiser's step."},
    {GPU_POWER("idle", idle_w), .plausible.usual = usual_idle_w,
     RDR_PLAUSIBLE("x0.63", "x1.15",
                   "From the wafer study's 84 W to the 152 W of an H100 that waits in NCCL."),
     .help = "While it waits; `auto` is 133 W on an H100."},
    {RDR_KEY(UNION, "communication"), RDR_AT(workload.power.communication_form),
     .fields = communication_forms, .pick = pick_communication_form, .absent_word = "auto",
     .assumed = true, .plausible.usual = usual_communication_w,
     RDR_PLAUSIBLE("x0.57", "x1.5",
                   "Assumed: an H100 draws 152 W in a hung collective and 269 W in a large one, "
                   "and optics may add more."),
     .help = "In a transfer, stalled or not; `auto` is 269 W on an H100. A GPU that also computes "
             "draws the greater power."},
    {RDR_QUANTITY("floor", POWER), RDR_AT(workload.power.floor_w), .absent_word = "none",
     .least = "0 W", .most = "100 kW", .help = "A mitigation: no GPU draws less than this."},
    {RDR_QUANTITY("ramp", POWER_RATE), RDR_AT(workload.power.ramp_w_per_s), .absent_word = "none",
     .least = "1 W/s", .help = "A mitigation: the fastest that a GPU's power may rise or fall."},
    {RDR_QUANTITY("ramp_step", POWER), RDR_AT(workload.power.ramp_step_w), .initial = "25 W",
     .least = "1 W", .most = "100 kW", .assumed = true, .idle = without_ramp,
     RDR_PLAUSIBLE("5 W", "100 W", "Assumed."),
     .help = "The height of the stairs in which power ramps."},
    {0},
};

static const rdr_key straggler_keys[] = {
    {RDR_KEY(INTEGER, "gpu"), RDR_IN(rdr_straggler, gpu), .required = true, .least = "0",
     .most = "131071", .help = "Its number, from 0."},
    {RDR_QUANTITY("slowdown", NONE), RDR_IN(rdr_straggler, slowdown), .required = true,
     .least = "1", .most = "1e6", .help = "Its computations take this many times as long."},
    {0},
};

static const rdr_key straggler = {RDR_SECTION("straggler", straggler_keys)};

static const rdr_key checkpoint_keys[] = {
    {RDR_KEY(INTEGER, "every"), RDR_AT(workload.checkpoint.every), .absent_word = "never",
     .least = "1", .most = "1e6", .help = "One iteration in this many starts with a pause."},
    {RDR_QUANTITY("pause", TIME), RDR_AT(workload.checkpoint.pause_s), .absent_word = "none",
     .least = "1 ns", .most = "1e5 s", .help = "For how long all GPUs then idle."},
    {0},
};

static const char *with_one_class(const rdr_settings *settings) {
    return settings->network.classes > 1 ? without_workload(settings)
                                         : "where network.classes is 1";
}

#define PRIORITY(member) \
    RDR_KEY(INTEGER, #member), RDR_AT(workload.priority.member), .initial = "0", .least = "0", \
                                                                 .most = "7"

static const rdr_key priority_keys[] = {
    {PRIORITY(all_to_all), .help = "Dispatch and combine."},
    {PRIORITY(tensor), .help = "Tensor- and context-parallel collectives."},
    {PRIORITY(pipeline), .help = "Sends between stages."},
    {PRIORITY(gradients), .help = "Reductions of gradients, and gathers of weights."},
    {PRIORITY(other), .help = "Transfers of no known purpose."},
    {0},
};

static const rdr_key export_format = {RDR_KEY(CHOICE, "format"), .size = sizeof(rdr_export_format),
                                      .names = export_name};

const rdr_key rdr_workload_keys[] = {
    {RDR_KEY(UNION, "model"), .fields = rdr_model_forms, .pick = pick_model_form, .group = 1,
     .help =
         "A built-in model, a Hugging Face config.json, or the model's dimensions. A path holds "
         "a slash or ends in `.json`."},
    {RDR_KEY(PATH, "recipe"), RDR_AT(workload.recipe),
     .help =
         "A Megatron-LM launch script. Its arguments set the model, the plan and the precision, "
         "and keys beside it override them."},
    {RDR_KEY(PATH, "file"), RDR_AT(workload.file), .group = 1, .may_be_prefix = true,
     .help = "In place of `model`: a workload file, such as a CSV of src,dst,bytes,start_s; or the "
             "folder or prefix of a Chakra trace."},
    {RDR_KEY(LIST, "phases"), RDR_ITEMS_AT(workload.phases, workload.phase_count), .item = &phase,
     .most_items = 100000, .group = 1,
     .help = "In place of `model`: what one wafer's GPUs each run, in order, once per iteration."},
    {RDR_KEY(INTEGER, "layers"), RDR_AT(workload.layers), .absent_word = "all", .least = "1",
     .most = "10000", .idle = without_model,
     .help = "How many of the model's layers run; a model has at most 1024."},
    {RDR_SECTION("plan", rdr_plan_keys), .idle = without_model,
     .help = "How training is spread over the GPUs."},
    {RDR_SECTION("inference", rdr_inference_keys), .idle = without_model,
     .help = "Serving the model in place of training it: see [inference.md](inference.md)."},
    {RDR_SECTION("offload", rdr_offload_keys), .idle = without_model,
     .help = "Experts that live in near-data memory during inference."},
    {RDR_KEY(NAME, "accelerator"), RDR_AT(workload.accelerator), .initial = "h100",
     .names = rdr_accelerator_name, .idle = without_workload,
     .help = "The GPU, for its speed, memory and power."},
    {RDR_KEY(CHOICE, "precision"), RDR_AT(workload.plan.precision), .initial = "bf16",
     .names = rdr_precision_name, .idle = without_model,
     .help =
         "Of the layers' matrix products. `fp8-block` has a scale for each block, as MXFP8 has."},
    {RDR_KEY(UNION, "software"), .fields = rdr_software_forms, .initial = "megatron",
     .idle = without_model,
     .help = "The training software: a profile's name, or a profile with constants of your own."},
    {RDR_SECTION("roofline", rdr_roofline_keys), .idle = without_model_or_file,
     .help = "The GPU's limits, where they differ from the accelerator's."},
    {RDR_KEY(UNION, "kernel_times"), .fields = rdr_kernel_time_forms, .idle = without_model,
     .help = "Measured times of tasks, which replace the estimates: a table, or a list."},
    {RDR_KEY(UNION, "routing"), .fields = routing_forms, .initial = "uniform", .assumed = true,
     .idle = without_model,
     RDR_PLAUSIBLE(NULL, "{zipf: 0.8}", "Assumed: from even routing to a strong skew."),
     .help = "How tokens are spread over the experts."},
    {RDR_KEY(CHOICE, "routing_draw"), RDR_AT(workload.routing.draw), .initial = "auto",
     .names = draw_name, .assumed = true, .idle = without_model,
     RDR_PLAUSIBLE("fixed", NULL, "Assumed: batches may also be routed all alike."),
     .help =
         "`sampled` draws each layer's tokens anew each iteration; `shuffled` also moves the "
         "popular experts. `auto` is the [usual variation](../methods/intervals.md#variation)."},
    {RDR_SECTION("placement", placement_keys), .idle = without_model,
     .help = "Where experts and ranks are."},
    {RDR_QUANTITY("jitter", FRACTION), RDR_AT(workload.jitter), .absent_word = "auto", .absent = -1,
     .least = "0 %", .most = "100 %", .idle = without_workload,
     RDR_PLAUSIBLE("0.3 %", "1.6 %", "From the traces of an A100 and of a job of 128 ranks."),
     .help = "The standard deviation of each computation's time, over its mean. `auto` is 1% for a "
             "model in the closed loop, and otherwise 0. With 0, no `auto` adds any variation."},
    {RDR_QUANTITY("gpu_jitter", FRACTION), RDR_AT(workload.gpu_jitter), .absent_word = "auto",
     .absent = -1, .least = "0 %", .most = "100 %", .assumed = true, .idle = without_workload,
     RDR_PLAUSIBLE("0 %", "2 %", "Assumed: the default rests on one pair of GPUs."),
     .help = "The same for all of one GPU's computations in an iteration; `auto` is 0.7%."},
    {RDR_KEY(LIST, "stragglers"), RDR_ITEMS_AT(workload.stragglers, workload.straggler_count),
     .item = &straggler, .most_items = 131072, .may_be_empty = true, .idle = without_workload,
     .help = "GPUs that compute more slowly."},
    {RDR_SECTION("checkpoint", checkpoint_keys), .idle = without_workload,
     .help = "Pauses in training."},
    {RDR_QUANTITY("training_tokens", NONE), RDR_AT(workload.training_tokens), .initial = "1e12",
     .least = "1", .most = "1e18", .idle = without_model,
     .help = "The tokens of the whole training run, for the days that it takes."},
    {RDR_SECTION("priority", priority_keys), .idle = with_one_class,
     .help = "The class of each kind of transfer; links serve a lower one first."},
    {RDR_SECTION("power", power_keys), .help = "A GPU's power by kind of task."},
    {RDR_SECTION("import", rdr_import_keys), .help = "How `file` is read."},
    {RDR_KEY(LIST, "export"), RDR_ITEMS_AT(workload.exports, workload.export_count),
     .item = &export_format, .most_items = 16, .may_be_empty = true,
     .help = "Formats in which `ringdrift workload` also writes the task graph."},
    {0},
};
