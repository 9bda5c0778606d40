/** The state of the fluid engine, and the calls between its parts. */
#ifndef RDR_NETWORK_FAST_STATE_H
#define RDR_NETWORK_FAST_STATE_H

#include "core/queue.h"
#include "network/engine.h"
#include "network/fast/bundles.h"

#include <glib.h>

typedef struct rdr_fluid_flow rdr_fluid_flow;
typedef struct rdr_fluid_link rdr_fluid_link;
typedef struct rdr_fluid_round rdr_fluid_round;
typedef struct rdr_partition rdr_partition;

/** A list of pointers in no order, with an append that is inlined. Zero-initialise before use. */
typedef struct {
    void **items;
    uint32_t count, capacity;
} rdr_pointers;

static inline void rdr_pointers_add(rdr_pointers *list, void *item) {
    if (list->count == list->capacity) {
        list->capacity = MAX(4, 2 * list->capacity);
        list->items = g_renew(void *, list->items, list->capacity);
    }
    list->items[list->count++] = item;
}

/** The buffer at the far end of a link, for one virtual channel and class. It holds the data that
 *  has crossed the link and waits for its next one. */
typedef struct {
    rdr_fluid_link *link;
    double size_bytes;
    double parked_bytes; /**< What parked flows and stalled outlets hold of it. */
    uint32_t priority_class;
    /* For the step in hand. */
    bool limited, in_doubt;
    double used_bytes, gain_bytes;
    double level; /**< The most that one flow may send into it; or the least at which it fills. */
    double safe_level; /**< Below this it cannot be full, whatever limits are set meanwhile. */
} rdr_fluid_buffer;

/** A flow at one link of its route. The next hop of the flow is the next in memory. */
typedef struct {
    double queued_bytes; /**< That wait for this link. At the first hop, all that is unsent. */
    double step_bytes;   /**< That cross the link in one step. */
    double weight;       /**< The flows that it stands for. Its bytes are those of one. */
    rdr_fluid_link *link;
    rdr_fluid_buffer *buffer;
    rdr_fluid_flow *flow;
    uint32_t slot; /**< In its link's `moving` or `parked`. */
    bool first, last;
} rdr_fluid_hop;

struct rdr_fluid_link {
    rdr_pointers moving;      /**< The hops of the flows that are not parked. */
    rdr_partition *partition; /**< Of its moving flows; NULL while their rates are to be found. */
    double bytes_per_tick, full_bytes_per_tick;
    double *sent_bytes;
    rdr_time latency;
    /* For the step in hand. */
    double room_bytes, demand_bytes, flows, level;
    rdr_pointers parked;  /**< The hops of parked flows that have data here. */
    rdr_pointers bundles; /**< Whose outlets take this link. */
    rdr_fluid_buffer buffers[];
};

/** Whether the step in hand uses up its time. */
static inline bool rdr_link_is_saturated(const rdr_fluid_link *link) {
    return link->level < INFINITY;
}

typedef struct {
    /** The part of its data that counts against the slow link's buffer; 0 unless it is stalled. */
    double held_part;
    double held_bytes;
} rdr_fluid_outlet;

/** A bundle under way; see bundles.h. */
typedef struct {
    const rdr_bundle *layout;
    rdr_fluid_round *round;
    rdr_fluid_link *const *all_links; /**< The engine's. */
    rdr_fluid_buffer *buffer;         /**< Of its slow link. */
    rdr_fluid_outlet *outlets;
    uint32_t stalled_outlets;
    bool in_review;
    double most_bytes_per_tick; /**< That slowed outlets allow each of its flows. */
} rdr_fluid_bundle;

struct rdr_fluid_flow {
    rdr_fluid_hop *hops, *end;
    rdr_fluid_round *round;
    rdr_fluid_bundle *bundle; /**< Or NULL. */
    rdr_partition *partition;
    double bytes, left_bytes;
    /** The part of what it sends over its last link that stalled outlets keep in that buffer. */
    double held_part;
    rdr_time sent_at; /**< When its last byte leaves, if that is within the step; else RDR_NEVER. */
    rdr_time latency_spent;  /**< Of its route's, while it waited for a stall to end. */
    uint32_t open_outlets;   /**< Of its bundle, that it still sends to. */
    bool parked;             /**< None of its data can move until a stall ends. */
    bool moves, meets_stall; /**< In the step in hand. */
    bool stalled;            /**< Some of its data waits at a stalled link. */
};

struct rdr_fluid_round {
    GList entry;
    rdr_round *round;
    const rdr_bundles *layout;
    rdr_fluid_bundle *bundles;
    rdr_time stalled_before; /**< Its transfer's stalled time when it started. */
    double expected_ticks;
    rdr_time finish;
    uint32_t open_flows;
    bool delivering; /**< It has an event among the deliveries. */
    /* For the step in hand: when its flows in the partition have all been sent. */
    uint64_t stamp;
    rdr_time sent_at;
    double left_bytes, step_bytes; /**< Of those flows. */
    rdr_fluid_flow flows[];        /**< Their hops, the bundles and their outlets follow. */
};

/** Moving flows that are joined by the links that they share. Their rates hold from `since` to
 *  `until`, unless a link's rate changes or another flow comes. */
struct rdr_partition {
    rdr_pointers flows, links;
    rdr_time since, until;
    rdr_time held_until; /**< Long rounds wait for this time before they join it. */
    double step_ticks;
    bool crowded; /**< It has so many rounds and flows that it is not solved anew for each round. */
    bool steady;  /**< Its rates hold for longer than one step. */
    uint32_t round_count; /**< That its flows are of. */
    bool has_parked;      /**< Parked data holds some of its buffers. */
    bool needs_parking;   /**< Some flow does not move, or has begun or ceased to meet a stall. */
    bool weights_change;  /**< Those of its bundles do, in a way that matters. */
};

typedef struct {
    double level;
    rdr_fluid_link *link;     /**< That may be saturated at this level; or else NULL. */
    rdr_fluid_buffer *buffer; /**< That may be full at this level. */
} rdr_rate_limit;

/** Working memory. Zero-initialise and set the first three fields. */
typedef struct {
    uint32_t classes, buffers_per_link;
    double packet_bytes;
    rdr_rate_limit *limits; /**< A heap, lowest level first. */
    size_t limit_count, limit_capacity;
    rdr_pointers in_doubt, rounds, ending;
    uint64_t stamp;
} rdr_rate_solver;

/** A flow that has been sent, and is on its way. The flow may be freed once it has arrived. */
typedef struct {
    rdr_fluid_flow *flow;
    rdr_time arrival;
} rdr_flight;

typedef struct {
    rdr_link_states *states;
    /** NULL until a link is first used. Between many wafers, most gateways never are. */
    rdr_fluid_link **links;
    rdr_rate_solver solver;
    rdr_time now;
    rdr_pointers unsolved;       /**< Moving flows that are in no partition. */
    rdr_pointers ending, waking; /**< Working lists of flows. */
    rdr_pointers in_review;      /**< Bundles whose outlets have changed their rates just now. */
    rdr_pointers partitions, spare_partitions;
    rdr_pointers gathered; /**< The partitions that are about to be solved. */
    rdr_queue expiries;    /**< Of partitions; an event is stale unless it is at `until`. */
    rdr_queue starts;      /**< Rounds that wait for a partition's `held_until`. */
    rdr_queue deliveries;  /**< Of rounds that have been sent. */
    rdr_flight *flights;
    size_t flight_count, flight_capacity;
    GQueue rounds;
    bool out_of_memory;
} rdr_fluid;

#define RDR_NOT_LISTED UINT32_MAX

static inline void rdr_hop_list(rdr_pointers *list, rdr_fluid_hop *hop) {
    hop->slot = list->count;
    rdr_pointers_add(list, hop);
}

static inline void rdr_hop_unlist(rdr_pointers *list, rdr_fluid_hop *hop) {
    rdr_fluid_hop *moved = list->items[--list->count];
    list->items[hop->slot] = moved;
    moved->slot = hop->slot;
    hop->slot = RDR_NOT_LISTED;
}

/** Rounds up without a call, which `ceil` is on older processors. */
static inline rdr_time rdr_ticks_above(double ticks) {
    const rdr_time whole = (rdr_time)ticks;
    return whole + ((double)whole < ticks);
}

/** A buffer with less room than half a packet takes no more. */
static inline bool rdr_buffer_is_blocked(const rdr_rate_solver *solver,
                                         const rdr_fluid_buffer *buffer) {
    return buffer->parked_bytes > buffer->size_bytes - 0.5 * solver->packet_bytes;
}

/* rates.c */

/** Finds what each hop of a partition sends in a step of `step_ticks` from `since`, and sets
 *  `until`. It may shorten the step. */
void rdr_solve_rates(rdr_rate_solver *solver, rdr_partition *partition);

/* partition.c */

/** Brings a partition's flows up to now, and leaves their rates to be found again. */
void rdr_partition_dissolve(rdr_fluid *engine, rdr_partition *partition);
/** For how long a round that is about to start will run. Sets `*start` to when it should. */
double rdr_expect_ticks(const rdr_fluid *engine, const rdr_round *round, rdr_time *start);
/** Lists a flow on its links, and leaves the rates of all flows there to be found. */
void rdr_flow_set_moving(rdr_fluid *engine, rdr_fluid_flow *flow);
/** Puts every moving flow in a partition, with its rates. */
void rdr_partitions_solve(rdr_fluid *engine);

/* parking.c */

/** Keeps the clock of stalled time of a parked flow's transfer. */
void rdr_flow_note_stalled(const rdr_fluid *engine, rdr_fluid_flow *flow);
/** Takes the flows that cannot move out of a partition that has just been solved. */
void rdr_park_flows(rdr_fluid *engine, rdr_partition *partition);
/** For a link that has resumed, or whose buffer has room again. */
void rdr_wake_flows(rdr_fluid *engine, const rdr_fluid_link *link);

/* delivery.c */

/** For the flows in `ending`, which were of this partition. */
void rdr_end_flows(rdr_fluid *engine, const rdr_partition *partition);
/** Queues the delivery of a round that has no open flows. */
void rdr_deliver_if_sent(rdr_fluid *engine, rdr_fluid_round *round);
/** Takes back the ends of flows whose last bytes have yet to cross a link that is about to stall.
 */
void rdr_catch_flights(rdr_fluid *engine, const rdr_fluid_link *link);

/* outlets.c */

/** Brings the weight and `held_part` of a bundle's flow up to date. */
void rdr_outlets_weigh(rdr_fluid_flow *flow);
/** Gives stalled outlets their part of the bytes that a flow has sent over the slow link. An outlet
 *  that holds data counts as an open flow of its round. */
void rdr_outlets_take(const rdr_fluid_flow *flow, double bytes, rdr_time now);
/** For when the rate of an outlet's link has changed. Returns whether any held data has left. */
bool rdr_outlets_review(rdr_fluid_bundle *bundle, rdr_time now);

#endif
