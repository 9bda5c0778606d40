/** Communication among GPUs: what workload/ asks of network/, and what it gets back. */
#ifndef RDR_CORE_TRANSFER_H
#define RDR_CORE_TRANSFER_H

#include "core/clock.h"

#include <stdbool.h>

typedef enum {
    RDR_PATTERN_SEND, /**< From members[0] to members[1]. */
    RDR_PATTERN_ALL_TO_ALL,
    RDR_PATTERN_ALL_REDUCE,
    RDR_PATTERN_REDUCE_SCATTER,
    RDR_PATTERN_ALL_GATHER
} rdr_pattern;

/** One end of a send may be the near-data memory of the GPU at its other end: this plus that GPU.
 */
enum { RDR_MEMORY_OF = 1 << 24 };

/** How the tokens of an all-to-all chose their experts. It lets the network send a token once for
 *  each node, as DeepEP does. With a `top_k` of 0 the all-to-all is NCCL's. */
typedef struct {
    int32_t experts, top_k;
    int32_t node_limit; /**< The most nodes that one token may go to; 0 is any number. */
    int32_t returning;  /**< 1 if the data goes from the experts back to the tokens' GPUs. */
} rdr_expert_routing;

/** A view: its arrays belong to the task graph and outlive the transfer. */
typedef struct {
    rdr_pattern pattern;
    int32_t member_count;
    const int32_t *members; /**< GPU numbers, which are the fabric's hosts. */
    /** A send's payload, a collective's whole buffer, or without `matrix` each all-to-all pair's.
     */
    int64_t bytes;
    const int64_t *matrix; /**< All-to-all: [i * member_count + j] bytes from member i to j. */
    bool transposed;       /**< Read `matrix` as from j to i. */
    /** It runs just as it is written, without a collective library's choices and costs: an
     *  all-to-all pair by pair, and the others on one ring in the members' order. */
    bool bare;
    rdr_expert_routing routing;
    int32_t priority; /**< Its class; a lower one is served first. Beyond the last: the last. */
    /** Among equal paths: 0 leaves the choice to the fabric, and n takes the nth, counting round.
     */
    int32_t path;
    /** The draw of the routing that its sizes come from, counted from 1; or 0 if they are fixed. */
    int32_t draw;
} rdr_transfer;

typedef struct {
    uint64_t token; /**< As given when the transfer started. */
    rdr_time finish;
    /** For how long any of its data waited at a link that was stalled. */
    rdr_time stalled;
    /** How much of the rest of its time it lost to other transfers' traffic. */
    rdr_time queued;
    /** A stall caught it with under 1% of its time, or one train a hop, left: it is at the cliff.
     */
    bool barely_caught;
} rdr_completion;

static inline bool rdr_is_ring(const rdr_transfer *transfer) {
    return transfer->pattern != RDR_PATTERN_SEND && transfer->pattern != RDR_PATTERN_ALL_TO_ALL;
}

/** What one member of an all-to-all sends to another, by their ranks. */
static inline int64_t rdr_pair_bytes(const rdr_transfer *transfer, int64_t from, int64_t to) {
    if (!transfer->matrix) return transfer->bytes;
    const int64_t count = transfer->member_count;
    return transfer->matrix[transfer->transposed ? to * count + from : from * count + to];
}

#endif
