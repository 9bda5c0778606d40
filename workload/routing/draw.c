#include "workload/routing/draw.h"

#include "core/random.h"
#include "workload/plan/mapping.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>
#include <string.h>

enum { FINE_TOKENS = 1 << 24 }; /* So many give the experts' shares, as top-k routing caps them. */

struct rdr_draw {
    const rdr_mapping *mapping;
    rdr_rank_load *ranks; /* [layer * ep + rank] */
    int64_t *matrices;    /* ep x ep for each layer */
    double *weights;      /* by expert, as is `copies` */
    int64_t *copies;
    unsigned *counts;
    int32_t number; /* of the latest draw */
    rdr_pool transfers;
    rdr_arena memory, drawn;
};

rdr_draw *rdr_draw_create(const rdr_mapping *mapping) {
    rdr_draw *draw = calloc(1, sizeof *draw);
    if (!draw) return NULL;
    draw->mapping = mapping;
    draw->ranks =
        RDR_NEW(&draw->memory, rdr_rank_load, (size_t)mapping->layers * (size_t)mapping->plan.ep);
    draw->matrices = RDR_NEW(&draw->memory, int64_t,
                             (ptrdiff_t)mapping->layers * mapping->plan.ep * mapping->plan.ep);
    draw->weights = RDR_NEW(&draw->memory, double, mapping->routing.experts);
    draw->copies = RDR_NEW(&draw->memory, int64_t, mapping->routing.experts);
    draw->counts = RDR_NEW(&draw->memory, unsigned, mapping->routing.experts);
    if (!draw->memory.failed) return draw;
    rdr_draw_free(draw);
    return NULL;
}

void rdr_draw_free(rdr_draw *draw) {
    if (!draw) return;
    rdr_pool_clear(&draw->transfers);
    rdr_arena_clear(&draw->drawn);
    rdr_arena_clear(&draw->memory);
    free(draw);
}

static int64_t *matrix_of(const rdr_draw *draw, int32_t layer) {
    return draw->matrices + (ptrdiff_t)layer * draw->mapping->plan.ep * draw->mapping->plan.ep;
}

static bool spread(rdr_draw *draw, const double *weights) {
    const rdr_mapping *mapping = draw->mapping;
    return rdr_spread_tokens(weights, mapping->routing.experts, rdr_routed_tokens(&mapping->plan),
                             mapping->model.shape.experts_per_token, draw->copies);
}

/* The relative variance of an expert's share between batches, beyond that of single tokens. Between
 * web text and code, shares differ by 9.5% among Mixtral's 8 experts and by 75% among OLMoE's 64.
 * Each sequence is assumed to differ as much. */
static double variance_between_batches(const rdr_mapping *mapping) {
    const double spread = fmin(0.75, 0.012 * mapping->routing.experts);
    return mapping->draw == RDR_DRAW_USUAL
               ? spread * spread / ((double)mapping->plan.ep * mapping->plan.microbatch_size)
               : 0;
}

/* Dirichlet shares have the mean and the spread of a multinomial draw of all ranks' tokens. */
static bool draw_layer(rdr_draw *draw, int32_t layer, int32_t set, double gain, gsl_rng *rng) {
    const rdr_mapping *mapping = draw->mapping;
    const int32_t experts = mapping->routing.experts, ep = mapping->plan.ep;
    if (!spread(draw, mapping->routing.weights + (ptrdiff_t)set * experts)) return false;
    for (int32_t expert = 0; expert < experts; expert++) {
        const double mean = (double)draw->copies[expert] * ep,
                     scale = 1 + mean * gain * gain * variance_between_batches(mapping);
        draw->weights[expert] = mean > 0 ? gsl_ran_gamma(rng, mean / scale, scale) : 0;
    }
    if (mapping->draw == RDR_DRAW_SHUFFLED)
        gsl_ran_shuffle(rng, draw->weights, (size_t)experts, sizeof *draw->weights);
    if (!spread(draw, draw->weights)) return false;
    rdr_rank_load *ranks = draw->ranks + (ptrdiff_t)layer * ep;
    rdr_place_experts(draw->copies, mapping->loads[layer].layout, ep, ranks);
    rdr_mapping_dispatch_matrix(mapping, ranks, matrix_of(draw, layer));
    return true;
}

/* A pass of inference may have fewer tokens than there are experts, so they are drawn one by one,
 * for all ranks together. A sequence that gives a single token adds no variance of its own. */
static bool draw_served_layer(rdr_draw *draw, int32_t layer, int32_t set, double gain,
                              gsl_rng *rng) {
    const rdr_mapping *mapping = draw->mapping;
    const int32_t experts = mapping->routing.experts, ep = mapping->plan.ep;
    if (!rdr_spread_tokens(mapping->routing.weights + (ptrdiff_t)set * experts, experts,
                           FINE_TOKENS, mapping->model.shape.experts_per_token, draw->copies))
        return false;
    const double variance =
        gain * gain * variance_between_batches(mapping) * (1 - 1.0 / mapping->plan.sequence);
    for (int32_t expert = 0; expert < experts; expert++)
        draw->weights[expert] = (double)draw->copies[expert] *
                                (variance > 0 ? gsl_ran_gamma(rng, 1 / variance, variance) : 1);
    gsl_ran_multinomial(rng, (size_t)experts, (unsigned)rdr_served_copies(mapping), draw->weights,
                        draw->counts);
    for (int32_t expert = 0; expert < experts; expert++)
        draw->copies[expert] = draw->counts[expert];
    rdr_rank_load *ranks = draw->ranks + (ptrdiff_t)layer * ep;
    rdr_place_experts(draw->copies, mapping->loads[layer].layout, ep, ranks);
    for (int32_t to = 0, next = 0; to < ep; to++)
        rdr_mapping_deal_column(mapping, to, ranks[to].copies, &next, matrix_of(draw, layer));
    return true;
}

bool rdr_draw_anew(rdr_draw *draw, uint64_t seed, double gain) {
    const rdr_mapping *mapping = draw->mapping;
    rdr_pool_clear(&draw->transfers);
    rdr_arena_clear(&draw->drawn);
    draw->number++;
    rdr_rng rng = rdr_rng_seeded(seed);
    for (int32_t layer = 0, routed = 0; layer < mapping->layers; layer++)
        if (mapping->loads[layer].ranks &&
            !(mapping->plan.trains ? draw_layer : draw_served_layer)(
                draw, layer, routed++ % mapping->routing.sets, gain, rdr_rng_gsl(&rng)))
            return false;
    return true;
}

/* With the copies from all ranks. Training draws those from one. */
static rdr_rank_load load_of(const rdr_draw *draw, int32_t layer, int32_t gpu) {
    const rdr_mapping *mapping = draw->mapping;
    rdr_rank_load load =
        draw->ranks[layer * mapping->plan.ep + rdr_grid_expert_rank(&mapping->grid, gpu)];
    if (mapping->plan.trains) load.copies *= mapping->plan.ep;
    return load;
}

rdr_time rdr_draw_duration(const rdr_draw *draw, const rdr_work *work, int32_t gpu) {
    const rdr_rank_load load = load_of(draw, work->layer, gpu);
    const rdr_kernel_call call = {.kernel = RDR_KERNEL_EXPERTS,
                                  .backward = work->backward,
                                  .gradients = (rdr_gradients)work->gradients,
                                  .layer = work->layer,
                                  .tokens = load.copies,
                                  .experts = load.busy_experts};
    return call.tokens > 0 ? rdr_mapping_work(draw->mapping, call, NULL).duration : 0;
}

const rdr_transfer *rdr_draw_transfer(rdr_draw *draw, const rdr_work *work) {
    const rdr_mapping *mapping = draw->mapping;
    rdr_transfer drawn;
    memcpy(&drawn, work->transfer, sizeof drawn); /* With its zero padding, for the pool. */
    drawn.draw = draw->number;
    if (work->kind != RDR_TASK_TENSOR_REDUCE) {
        drawn.bytes = 0;
        drawn.matrix = matrix_of(draw, work->layer);
        drawn.transposed = (work->kind == RDR_TASK_COMBINE) != (work->backward != 0);
    } else {
        const int64_t tokens = load_of(draw, work->layer, drawn.members[0]).copies;
        drawn.bytes = rdr_copy_bytes(&mapping->model, tokens, 1);
    }
    return rdr_pool_find(&draw->transfers, &draw->drawn, &drawn, sizeof drawn, 0);
}
