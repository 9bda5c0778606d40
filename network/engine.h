/** What a network engine provides. It is given rounds of flows and the rates of links, and says
 *  when each round has been delivered. It knows nothing of collectives. */
#ifndef RDR_NETWORK_ENGINE_H
#define RDR_NETWORK_ENGINE_H

#include "network/topology/topology.h"
#include "network/totals.h"
#include "network/traffic.h"

/** A flow or transfer that a stall catches with less than this part left is barely caught. */
#define RDR_BARELY_CAUGHT 0.01

/** The time in which any of a transfer's data waited at a stalled link. */
typedef struct {
    int64_t holds;       /**< The places at which it waits now. */
    rdr_time since, end; /**< Of the latest wait. */
    rdr_time total;
} rdr_stall_clock;

static inline void rdr_stall_clock_hold(rdr_stall_clock *clock, rdr_time now) {
    if (clock->holds++ == 0 || now < clock->since) clock->since = now;
}

static inline void rdr_stall_clock_release(rdr_stall_clock *clock, rdr_time now) {
    if (--clock->holds > 0) return;
    clock->end = now;
    clock->total += now - clock->since;
}

/** Traffic under way. The caller keeps it in place until the engine hands it back. */
typedef struct {
    rdr_flow_set traffic;
    uint32_t priority_class;
    rdr_time start;
    uint64_t serial; /**< Rounds are numbered in the order in which they start. */
    rdr_stall_clock *stalls;
} rdr_round;

/** What an engine shares with its caller. */
typedef struct {
    const rdr_fabric *fabric;
    double *shares;     /**< Of each link's bandwidth. The caller sets them. */
    double *sent_bytes; /**< By each link. Current for a round's links when it starts and ends. */
    rdr_network_totals totals;
} rdr_link_states;

/** Time never falls from call to call, and the engine has been advanced up to it. */
typedef struct {
    /** NULL if out of memory. */
    void *(*create)(rdr_link_states *links);
    void (*free)(void *engine);
    rdr_status (*start)(void *engine, rdr_round *round, rdr_error *err);
    /** Stores a link's new share in `shares`, after moving its data on at the old one. */
    rdr_status (*set_share)(void *engine, int32_t link, double share, rdr_time now, rdr_error *err);
    /** Runs until a round is delivered at `*finish`, or else up to `limit` and sets `*ended` to
     *  NULL. It may then set `*finish` to the time of its next event. Data does not move on from
     * the instant `limit` itself. */
    rdr_status (*advance)(void *engine, rdr_time limit, rdr_round **ended, rdr_time *finish,
                          rdr_error *err);
    /** Whether data is queued for a link. */
    bool (*has_queue)(const void *engine, int32_t link);
    /** Whether a link holds no data and has all its credit, as it must after the last round. */
    bool (*is_clear)(const void *engine, int32_t link);
} rdr_engine_ops;

/** Packet by packet; flow by flow; and the second behind a cache of the times of lone rounds. */
extern const rdr_engine_ops rdr_packet_engine, rdr_fluid_engine, rdr_cached_fluid_engine;

/** A link's queues go class by class, with one for each virtual channel. */
static inline uint32_t rdr_queues_per_link(const rdr_fabric *fabric) {
    return (uint32_t)(fabric->channels * fabric->classes);
}

static inline uint32_t rdr_queue_in_link(const rdr_fabric *fabric, const rdr_round *round,
                                         rdr_hop hop) {
    return round->priority_class * (uint32_t)fabric->channels + hop.channel;
}

static inline uint32_t rdr_queue_of(const rdr_fabric *fabric, const rdr_round *round, rdr_hop hop) {
    return (uint32_t)round->traffic.links[hop.link] * rdr_queues_per_link(fabric) +
           rdr_queue_in_link(fabric, round, hop);
}

#endif
