#include "core/random.h"
#include "tests/workload/harness.h"

#include <stdio.h>
#include <string.h>

/* Mixtral 8x7B, and an H100 at its default efficiencies. */
static const double HIDDEN = 4096, ATTENTION = 41943040, WIDTH = 8192, CACHED = 2048;
static const double FLOP_PER_S = 0.5 * 989e12, BYTES_PER_S = 0.8 * 3.35e12;

static rdr_workload_params decoding(const char *model, int32_t layers, int32_t batch) {
    rdr_workload_params params = test_params(model);
    params.layers = layers;
    params.inference =
        (rdr_inference_params){.phase = RDR_INFERENCE_DECODE, .batch = batch, .context = 1000};
    return params;
}

static int32_t count_tasks(const rdr_graph *graph, rdr_task_kind kind) {
    int32_t count = 0;
    for (int32_t task = 0; task < rdr_graph_describe(graph)->tasks; task++)
        count += rdr_graph_task(graph, task).kind == kind;
    return count;
}

static rdr_task nth_task(const rdr_graph *graph, rdr_task_kind kind, int32_t index) {
    for (int32_t task = 0; task < rdr_graph_describe(graph)->tasks; task++)
        if (rdr_graph_task(graph, task).kind == kind && index-- == 0)
            return rdr_graph_task(graph, task);
    FAIL("too few tasks of kind %s", rdr_task_kind_name(kind));
}

static double sum_flops(const rdr_graph *graph, rdr_task_kind kind) {
    double flops = 0;
    for (int32_t task = 0; task < rdr_graph_describe(graph)->tasks; task++)
        if (rdr_graph_task(graph, task).kind == kind) flops += rdr_graph_task(graph, task).flops;
    return flops;
}

static double iteration_s(const rdr_workload_params *params) {
    rdr_graph *graph = test_graph(params);
    test_run run = {0};
    const double time_s = rdr_seconds(test_iterate(&run, graph));
    ASSERT(rdr_runner_finished(run.runner));
    test_run_clear(&run);
    rdr_graph_free(graph);
    return time_s;
}

TEST(decoding_reads_the_weights_and_the_cache) {
    rdr_workload_params params = decoding("mixtral-8x7b", 1, 16);
    params.inference.steps = 3;
    rdr_graph *graph = test_graph(&params);
    for (int32_t step = 0; step < 3; step++) {
        const rdr_task task = nth_task(graph, RDR_TASK_ATTENTION, step);
        const double context = 1000 + step;
        /* Per token: the two projections' inputs and outputs, and 40 heads rotated in place. */
        const double activations = 3 * HIDDEN + (HIDDEN + CACHED) + 2 * 40 * 128;
        const double elements = ATTENTION + 16 * (activations + context * CACHED);
        ASSERT_SAME("FLOPs", task.flops, 16 * 2 * (ATTENTION + context * WIDTH));
        ASSERT_NEAR("time", rdr_seconds(task.duration), 2 * elements / BYTES_PER_S, 1e-12);
    }
    const rdr_graph_info *info = rdr_graph_describe(graph);
    ASSERT_SAME("tokens", info->tokens, 48);
    ASSERT_SAME("cache", info->inference.cache_bytes, 16 * 1003 * CACHED * 2);
    ASSERT_SAME("memory", info->memory_bytes,
                2 * (double)info->parameters + 16 * 1003 * CACHED * 2);
    rdr_graph_free(graph);
}

TEST(tensor_parallelism_divides_only_whole_heads_of_the_cache) {
    static const struct {
        const char *model;
        int32_t tp;
        double elements;
    } cases[] = {{"mixtral-8x7b", 4, 512}, {"mixtral-8x7b", 32, 256}, {"deepseek-v3", 8, 576}};
    for (size_t i = 0; i < RDR_COUNT(cases); i++) {
        rdr_workload_params params = decoding(cases[i].model, 1, 1);
        params.plan.tp = cases[i].tp;
        rdr_graph *graph = test_graph(&params);
        ASSERT_SAME(cases[i].model, rdr_graph_describe(graph)->inference.cache_bytes,
                    2 * 1001 * cases[i].elements);
        rdr_graph_free(graph);
    }
}

TEST(prefill_is_a_forward_pass_with_the_head_on_the_last_token) {
    rdr_workload_params params = test_params("mixtral-8x7b");
    params.inference.phase = RDR_INFERENCE_PREFILL;
    rdr_graph *graph = test_graph(&params);
    const double head = 2 * 32000 * HIDDEN;
    ASSERT_SAME("FLOPs", rdr_graph_describe(graph)->flops - sum_flops(graph, RDR_TASK_ADD_NORM),
                4096 * (26570915840 - head) + head);
    const rdr_task experts = nth_task(graph, RDR_TASK_EXPERTS, 0);
    ASSERT_NEAR("experts", rdr_seconds(experts.duration),
                8192 * 6 * 14336 * (HIDDEN / FLOP_PER_S + 1 / BYTES_PER_S), 1e-12);
    rdr_graph_free(graph);
}

/* A micro-batch's next token needs its last one, so alone it gains nothing from a pipeline. */
TEST(a_pipeline_needs_micro_batches_to_fill_it) {
    rdr_workload_params params = decoding("llama-3.1-8b", 2, 4);
    params.inference.steps = 3;
    const double whole_s = iteration_s(&params);
    params.plan.pp = 2;
    ASSERT_NEAR("alone", iteration_s(&params), whole_s, 1e-12);
    params.inference.steps = 1;
    const double one_s = iteration_s(&params);
    rdr_graph *graph = test_graph(&params);
    const double head_s = rdr_seconds(nth_task(graph, RDR_TASK_HEAD, 0).duration);
    rdr_graph_free(graph);
    params.plan.microbatches = 5;
    ASSERT_NEAR("five", iteration_s(&params), one_s + 4 * (one_s + head_s) / 2, 1e-11);
}

TEST(few_tokens_reach_all_ranks) {
    rdr_workload_params params = decoding("switch-large-128", 2, 1);
    params.plan.ep = 8;
    rdr_graph *graph = test_graph(&params);
    ASSERT_SAME("busy GPUs", count_tasks(graph, RDR_TASK_EXPERTS), 8);
    rdr_graph_free(graph);
}

TEST(direct_tokens_skip_the_combines) {
    rdr_workload_params params = decoding("mixtral-8x7b", 4, 16);
    params.plan.ep = 4;
    params.inference.path = RDR_TOKENS_DIRECT;
    rdr_graph *graph = test_graph(&params);
    ASSERT_SAME("dispatches", count_tasks(graph, RDR_TASK_DISPATCH), 4);
    ASSERT_SAME("combines", count_tasks(graph, RDR_TASK_COMBINE), 1);
    ASSERT_SAME("bytes", test_exchanged_bytes(nth_task(graph, RDR_TASK_DISPATCH, 2).transfer),
                12 * 8 * HIDDEN * 2);
    rdr_graph_free(graph);
}

/* Every token of expert e goes on to expert e + 4, modulo 8. */
TEST(direct_tokens_follow_the_transitions_and_the_placement) {
    char counts[512] = "layer,expert,tokens\n",
         moves[512] = "from_layer,to_layer,from_expert,to_expert,tokens\n";
    for (int expert = 0; expert < 8; expert++) {
        const size_t listed = strlen(counts), moved = strlen(moves);
        snprintf(counts + listed, sizeof counts - listed, "0,%d,10\n1,%d,10\n", expert, expert);
        snprintf(moves + moved, sizeof moves - moved, "0,1,%d,%d,10\n", expert, (expert + 4) % 8);
    }
    rdr_workload_params params = decoding("mixtral-8x7b", 2, 16);
    params.plan.ep = 2;
    params.inference.path = RDR_TOKENS_DIRECT;
    params.routing.counts = test_file("counts.csv", counts);
    params.routing.transitions = test_file("moves.csv", moves);
    static const int32_t low[] = {0, 1, 2, 3}, high[] = {4, 5, 6, 7};
    static const rdr_rank_experts swapped[] = {{high, 4}, {low, 4}};
    static const rdr_layer_placement second = {1, swapped, 2};
    for (size_t placed = 0; placed < 2; placed++) {
        params.placement = (rdr_expert_placement){.layers = &second, .layer_count = placed};
        rdr_graph *graph = test_graph(&params);
        ASSERT_SAME("bytes", test_exchanged_bytes(nth_task(graph, RDR_TASK_DISPATCH, 1).transfer),
                    placed ? 0 : 64 * HIDDEN * 2);
        rdr_graph_free(graph);
    }
}

TEST(replicas_share_their_experts_tokens) {
    static const int32_t low[] = {0, 1, 2, 3}, high[] = {4, 5, 6, 7, 0};
    static const rdr_rank_experts ranks[] = {{low, 4}, {high, 5}};
    static const rdr_layer_placement every = {-1, ranks, 2};
    rdr_workload_params params = decoding("mixtral-8x7b", 1, 16);
    params.plan.ep = 2;
    params.placement = (rdr_expert_placement){.layers = &every, .layer_count = 1};
    rdr_graph *graph = test_graph(&params);
    ASSERT_SAME("first", nth_task(graph, RDR_TASK_EXPERTS, 0).flops, 28 * 6 * HIDDEN * 14336);
    ASSERT_SAME("second", nth_task(graph, RDR_TASK_EXPERTS, 1).flops, 36 * 6 * HIDDEN * 14336);
    rdr_graph_free(graph);
}

static int32_t pick(rdr_rng *rng, int32_t most) {
    return 1 + (int32_t)rdr_rng_uniform(rng, 0, most);
}

TEST(every_copy_of_a_token_meets_one_expert) {
    for (uint64_t seed = 1; seed <= 150; seed++) {
        rdr_rng rng = rdr_rng_seeded(seed);
        rdr_workload_params params = decoding("qwen1.5-moe-a2.7b", 3, pick(&rng, 9));
        params.plan.ep = pick(&rng, 7);
        params.plan.tp = pick(&rng, 2);
        params.plan.pp = pick(&rng, 3);
        params.inference.steps = pick(&rng, 2);
        params.inference.path = seed % 2 ? RDR_TOKENS_HOME : RDR_TOKENS_DIRECT;
        params.routing.zipf = rdr_rng_uniform(&rng, 0, 3);
        params.offload =
            (rdr_offload_params){.policy = (rdr_offload_policy)(seed % 7),
                                 .hot = 2,
                                 .alpha = 1,
                                 .devices = pick(&rng, 3),
                                 .device = {2e12, 4e12, 1e12},
                                 .cpu = {1e12, 1e12, 1e12},
                                 .link.bandwidth_bps = rdr_rng_uniform(&rng, 1e11, 1e13)};
        rdr_graph *graph = test_graph(&params);
        const double copies = 3.0 * 4 * (double)rdr_graph_describe(graph)->tokens;
        const double flops = sum_flops(graph, RDR_TASK_EXPERTS) + sum_flops(graph, RDR_TASK_HOST);
        rdr_graph_free(graph);
        if (flops != copies * 6 * 2048 * 1408 || !(iteration_s(&params) > 0))
            FAIL("seed %d: %g FLOPs for %g copies", (int)seed, flops, copies);
    }
}

/* Two stacks share an embedding, and the second has cross-attention: 26.3 and 54.5 billion. */
TEST(the_translation_models_have_their_published_sizes) {
    static const struct {
        const char *model;
        double hidden, vocabulary, billions;
    } cases[] = {{"switch-large-128", 1024, 32128, 26.3}, {"nllb-moe", 2048, 256206, 54.5}};
    for (size_t i = 0; i < RDR_COUNT(cases); i++) {
        const rdr_workload_params params = decoding(cases[i].model, 0, 1);
        rdr_graph *graph = test_graph(&params);
        const double hidden = cases[i].hidden;
        const double whole = 2 * (double)rdr_graph_describe(graph)->parameters -
                             cases[i].vocabulary * hidden + 24 * 4 * hidden * hidden;
        ASSERT_NEAR(cases[i].model, whole / 1e9, cases[i].billions, 0.05);
        rdr_graph_free(graph);
    }
}

TEST(what_cannot_be_served_is_refused) {
    rdr_workload_params params = decoding("deepseek-v3", 0, 1);
    params.plan.ep = 256;
    params.inference.steps = 65536;
    ASSERT_CONTAINS(test_refusal(&params), "use fewer steps");
    params = decoding("mixtral-8x7b", 0, 1);
    ASSERT_CONTAINS(test_notes(&params), "key-value cache need");
    params.routing.draw = RDR_DRAW_SAMPLED;
    ASSERT_CONTAINS(test_refusal(&params), "takes auto or fixed");
}

TEST(notes_on_the_experts_measured_time_follow_the_real_load) {
    rdr_workload_params params = decoding("mixtral-8x7b", 1, 1);
    params.plan.ep = 8;
    params.kernel_times.table = test_file("times.csv", "kernel,time_ms\nexperts,1\n");
    /* Eight tokens give each of the eight experts two copies. */
    ASSERT(!strstr(test_notes(&params), "uneven"));
    params.routing.zipf = 1;
    ASSERT_CONTAINS(test_notes(&params), "load is uneven");

    const rdr_processor device = {1e12, 1e12, 1e12};
    params.offload = (rdr_offload_params){
        .policy = RDR_OFFLOAD_BEST, .devices = 1, .device = device, .link.bandwidth_bps = 1e11};
    ASSERT_CONTAINS(test_notes(&params), "the experts' time is not used");
    ASSERT(!strstr(test_notes(&params), "uneven"));

    params.offload = (rdr_offload_params){0};
    params.inference.phase = RDR_INFERENCE_NONE;
    ASSERT_CONTAINS(test_notes(&params), "load is uneven");
    params.routing.zipf = 0;
    ASSERT(!strstr(test_notes(&params), "uneven"));
    params.routing.draw = RDR_DRAW_SAMPLED;
    ASSERT_CONTAINS(test_notes(&params), "load is uneven");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decoding_reads_the_weights_and_the_cache),
        cmocka_unit_test(tensor_parallelism_divides_only_whole_heads_of_the_cache),
        cmocka_unit_test(prefill_is_a_forward_pass_with_the_head_on_the_last_token),
        cmocka_unit_test(a_pipeline_needs_micro_batches_to_fill_it),
        cmocka_unit_test(few_tokens_reach_all_ranks),
        cmocka_unit_test(direct_tokens_skip_the_combines),
        cmocka_unit_test(direct_tokens_follow_the_transitions_and_the_placement),
        cmocka_unit_test(replicas_share_their_experts_tokens),
        cmocka_unit_test(every_copy_of_a_token_meets_one_expert),
        cmocka_unit_test(the_translation_models_have_their_published_sizes),
        cmocka_unit_test(what_cannot_be_served_is_refused),
        cmocka_unit_test(notes_on_the_experts_measured_time_follow_the_real_load),
    };
    return RUN_TESTS(tests);
}
