/* Routes one pass of inference. A decoding step has few tokens, so all ranks' go together. */
#include "workload/inference/serving.h"

#include <stdlib.h>
#include <string.h>

/* Parts of a token in an expert's share. */
enum { FINE = 1 << 10 };

typedef struct {
    rdr_serving *serving;
    rdr_builder *builder;
    rdr_arena *arena;
    int64_t *copies; /* By expert. */
    int64_t *matrix; /* ep x ep, as is `flows` */
    double *flows;
} router;

/* Rounds the running sum of the shares, so that rare experts get their part of the tokens too. */
static bool spread(const rdr_mapping *mapping, int32_t set, int64_t *copies) {
    const int32_t experts = mapping->routing.experts;
    if (!rdr_spread_tokens(mapping->routing.weights + (ptrdiff_t)set * experts, experts,
                           rdr_microbatch_tokens(&mapping->plan) * mapping->plan.ep * FINE,
                           mapping->model.shape.experts_per_token, copies))
        return false;
    int64_t carried = FINE / 2;
    for (int32_t expert = 0; expert < experts; expert++) {
        carried += copies[expert];
        copies[expert] = carried / FINE;
        carried %= FINE;
    }
    return true;
}

static int falling(const void *left, const void *right) {
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a < b) - (a > b);
}

/* NULL if out of memory. */
static rdr_served_rank *load_ranks(const router *with, const rdr_layer_load *load) {
    const int32_t ep = with->serving->mapping->plan.ep;
    const rdr_expert_layout layout = load->layout;
    rdr_served_rank *ranks = RDR_NEW(with->arena, rdr_served_rank, ep);
    int64_t **lists = RDR_NEW(with->arena, int64_t *, ep);
    for (int32_t rank = 0; lists && rank < ep; rank++)
        lists[rank] = RDR_NEW(with->arena, int64_t, load->ranks[rank].experts);
    if (!ranks || !lists || with->arena->failed) return NULL;
    for (int32_t first = 0, end = 0; first < layout.count; first = end) {
        end = rdr_layout_next(layout, first);
        for (int32_t i = first; i < end; i++) {
            const rdr_slot slot = layout.slots[i];
            const int64_t share =
                rdr_replica_share(with->copies[slot.expert], i - first, end - first);
            if (share == 0) break;
            rdr_served_rank *rank = &ranks[slot.rank];
            if (i == first || layout.slots[i - 1].rank != slot.rank) rank->busy.count++;
            lists[slot.rank][rank->busy.count - 1] += share;
            rank->copies += share;
        }
    }
    for (int32_t rank = 0; rank < ep; rank++) {
        qsort(lists[rank], (size_t)ranks[rank].busy.count, sizeof(int64_t), falling);
        ranks[rank].busy.tokens = lists[rank];
    }
    return ranks;
}

static const int64_t *from_home(const router *with, const rdr_served_rank *ranks) {
    const rdr_mapping *mapping = with->serving->mapping;
    const int32_t ep = mapping->plan.ep;
    for (int32_t to = 0, next = 0; to < ep; to++)
        rdr_mapping_deal_column(mapping, to, ranks[to].copies, &next, with->matrix);
    return rdr_builder_matrix(with->builder, with->matrix, ep);
}

/* Adds `share` of one expert's transitions to a row of ranks; replicas take equal parts. */
static void add_row(const double *onward, double share, rdr_expert_layout layout, double *row) {
    for (int32_t first = 0, end = 0; first < layout.count; first = end) {
        end = rdr_layout_next(layout, first);
        for (int32_t i = first; i < end; i++)
            row[layout.slots[i].rank] += share * onward[layout.slots[i].expert] / (end - first);
    }
}

/* Fills `flows` with the measured transitions between ranks, or zeros. */
static void sum_transitions(const router *with, int32_t before, int32_t layer) {
    const rdr_mapping *mapping = with->serving->mapping;
    const ptrdiff_t ep = mapping->plan.ep, experts = mapping->routing.experts;
    const rdr_expert_layout from = mapping->loads[before].layout;
    const double *shares = rdr_routing_transitions(&mapping->routing, mapping->loads[before].set,
                                                   mapping->loads[layer].set);
    memset(with->flows, 0, (size_t)(ep * ep) * sizeof *with->flows);
    for (int32_t first = 0, end = 0; shares && first < from.count; first = end) {
        end = rdr_layout_next(from, first);
        for (int32_t i = first; i < end; i++)
            add_row(shares + from.slots[i].expert * experts, 1.0 / (end - first),
                    mapping->loads[layer].layout, with->flows + from.slots[i].rank * ep);
    }
}

/* Each row is scaled to the copies that its rank holds, and then each column to those that its rank
 * gets. A column without transitions draws on all ranks in proportion. */
static const int64_t *from_experts(const router *with, int32_t before, int32_t layer) {
    const rdr_mapping *mapping = with->serving->mapping;
    const ptrdiff_t ep = mapping->plan.ep;
    const rdr_served_rank *sources = with->serving->layers[before].ranks,
                          *targets = with->serving->layers[layer].ranks;
    double *flows = with->flows, all = 0;
    sum_transitions(with, before, layer);
    for (ptrdiff_t from = 0; from < ep; from++) {
        double sum = 0;
        for (ptrdiff_t to = 0; to < ep; to++)
            sum += flows[from * ep + to];
        for (ptrdiff_t to = 0; sum > 0 && to < ep; to++)
            flows[from * ep + to] *= (double)sources[from].copies / sum;
        all += (double)sources[from].copies;
    }
    for (ptrdiff_t to = 0; to < ep; to++) {
        const double bytes =
            (double)rdr_copy_bytes(&mapping->model, targets[to].copies, mapping->plan.tp);
        double sum = 0;
        for (ptrdiff_t from = 0; from < ep; from++)
            sum += flows[from * ep + to];
        for (ptrdiff_t from = 0; from < ep; from++) {
            const double share =
                sum > 0 ? flows[from * ep + to] / sum : (double)sources[from].copies / all;
            with->matrix[from * ep + to] = from == to ? 0 : llround(share * bytes);
        }
    }
    return rdr_builder_matrix(with->builder, with->matrix, mapping->plan.ep);
}

static rdr_status route_stage(const router *with, int32_t stage, rdr_error *err) {
    const rdr_mapping *mapping = with->serving->mapping;
    rdr_served_layer *layers = with->serving->layers;
    const int32_t end = mapping->chunk_starts[stage + 1];
    int32_t before = -1;
    for (int32_t layer = mapping->chunk_starts[stage]; layer < end; layer++) {
        if (!mapping->loads[layer].ranks) continue;
        if (!spread(mapping, mapping->loads[layer].set, with->copies))
            return rdr_out_of_memory(err);
        rdr_served_rank *ranks = load_ranks(with, &mapping->loads[layer]);
        if (!ranks) return rdr_out_of_memory(err);
        layers[layer] = (rdr_served_layer){
            .ranks = ranks, .from_home = from_home(with, ranks), .goes_home = true};
        if (before >= 0 && with->serving->inference.path == RDR_TOKENS_DIRECT) {
            layers[before].goes_home = false;
            layers[layer].from_experts = from_experts(with, before, layer);
        }
        before = layer;
    }
    return RDR_OK;
}

rdr_status rdr_serving_route(rdr_serving *serving, const rdr_source *source, rdr_error *err) {
    const rdr_mapping *mapping = serving->mapping;
    const int64_t cells = (int64_t)mapping->plan.ep * mapping->plan.ep;
    if (cells * mapping->layers > RDR_MAX_MATRIX_CELLS)
        return rdr_fail_key(err, "workload.plan.ep",
                            "%d layers of inference are too many for an ep of %d; the limit is %d",
                            mapping->layers, mapping->plan.ep,
                            (int32_t)(RDR_MAX_MATRIX_CELLS / cells));
    rdr_arena *arena = source->scratch;
    serving->layers = RDR_NEW(arena, rdr_served_layer, mapping->layers);
    const router with = {serving,
                         source->builder,
                         arena,
                         RDR_NEW(arena, int64_t, mapping->routing.experts),
                         RDR_NEW(arena, int64_t, cells),
                         RDR_NEW(arena, double, cells)};
    if (arena->failed) return rdr_out_of_memory(err);
    for (int32_t stage = 0; stage < mapping->plan.pp; stage++)
        RDR_TRY(route_stage(&with, stage, err));
    return RDR_OK;
}
