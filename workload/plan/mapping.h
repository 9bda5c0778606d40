/** A model laid out on GPUs: all that is known before its tasks are made. */
#ifndef RDR_WORKLOAD_PLAN_MAPPING_H
#define RDR_WORKLOAD_PLAN_MAPPING_H

#include "workload/kernel/accelerator.h"
#include "workload/kernel/kernel_times.h"
#include "workload/plan/grid.h"
#include "workload/plan/plan.h"
#include "workload/routing/placement.h"
#include "workload/routing/routing.h"

/** 1 GiB of all-to-all matrices. */
enum { RDR_MAX_MATRIX_CELLS = 1 << 27 };

/** Where an MoE layer's tokens go. */
typedef struct {
    const rdr_rank_load *ranks; /**< By EP rank; NULL for a dense layer. */
    const int64_t *matrix;      /**< The dispatch's bytes; NULL if every pair has `pair_bytes`. */
    int64_t pair_bytes;
    int32_t set;           /**< Of the routing's weights. */
    const int64_t *copies; /**< By expert, from one rank. */
    rdr_expert_layout layout;
} rdr_layer_load;

typedef struct rdr_mapping {
    rdr_model model;
    rdr_plan plan;
    int32_t layers;
    rdr_accelerator accelerator;
    rdr_routing routing;
    rdr_routing_draw draw; /**< Unless fixed, `loads` are the means. */
    rdr_kernel_times kernel_times;
    rdr_grid grid;
    int32_t chunk_starts[RDR_MAX_MODEL_LAYERS + 3]; /**< Each chunk's first layer, and the end. */
    rdr_layer_load loads[RDR_MAX_MODEL_LAYERS];
} rdr_mapping;

/** A block of weights is the embedding, a layer, or the head, which is numbered after the last
 *  layer. */
enum { RDR_EMBEDDING = -1 };

typedef struct {
    int32_t first, end;
} rdr_blocks;

static inline rdr_blocks rdr_chunk_blocks(const rdr_mapping *mapping, int32_t chunk) {
    return (rdr_blocks){mapping->chunk_starts[chunk] - (chunk == 0),
                        mapping->chunk_starts[chunk + 1] +
                            (chunk == rdr_chunk_count(&mapping->plan) - 1)};
}

/** The copies of tokens that all expert-parallel ranks route in one pass of inference. */
static inline int64_t rdr_served_copies(const rdr_mapping *mapping) {
    return rdr_microbatch_tokens(&mapping->plan) * mapping->plan.ep *
           mapping->model.shape.experts_per_token;
}

/** Whether the whole layer runs forward again before its backward pass. */
static inline bool rdr_recomputes_layer(const rdr_mapping *mapping, int32_t chunk, int32_t layer) {
    const rdr_plan *plan = &mapping->plan;
    return plan->recompute == RDR_RECOMPUTE_FULL &&
           (!plan->recompute_layers ||
            layer - mapping->chunk_starts[chunk] < plan->recompute_layers);
}

/** Whether every pass gathers weights and scatters gradients. In a pipeline they stay whole until
 *  the iteration ends, as in PyTorch. */
static inline bool rdr_shards_each_pass(const rdr_plan *plan) {
    return plan->sharding >= RDR_SHARD_GRADIENTS && plan->pp == 1;
}

/** Reads and checks everything. The mapping lives in `scratch`, and points into `builder`. */
rdr_status rdr_mapping_create(const rdr_workload_params *params, const rdr_accelerator *accelerator,
                              rdr_builder *builder, rdr_arena *scratch, rdr_notes *notes,
                              const rdr_mapping **mapping, rdr_error *err);
/** Where ranks' experts get unequal loads: says so if the measured times hide that. */
void rdr_mapping_note_uneven_load(const rdr_mapping *mapping, rdr_notes *notes);

/** A task's work, with its measured time or else the estimate. `*launches`, unless NULL, gains the
 *  kernels that the host must launch for it. */
rdr_work rdr_mapping_work(const rdr_mapping *mapping, rdr_kernel_call call, double *launches);
/** The all-to-all that takes a layer's tokens to the experts, or back from them. */
rdr_transfer rdr_mapping_exchange(const rdr_mapping *mapping, const int32_t *members, bool back,
                                  int64_t pair_bytes, const int64_t *matrix);

/** Fills the zeroed ep x ep `matrix` with the bytes of a dispatch to `ranks`. */
void rdr_mapping_dispatch_matrix(const rdr_mapping *mapping, const rdr_rank_load *ranks,
                                 int64_t *matrix);
/** The same in inference, for one rank that gets `copies` in all. They are dealt to the ranks in
 * turn from `*next` on, so that each is the home of equally many. */
void rdr_mapping_deal_column(const rdr_mapping *mapping, int32_t to, int64_t copies, int32_t *next,
                             int64_t *matrix);

#endif
