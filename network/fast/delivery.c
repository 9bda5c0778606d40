/* The end of a flow. A fluid crosses its whole route at once, so the time that real packets spend
 * on the way is added here, and a stall can still catch a flow until that time has passed. */
#include "network/fast/state.h"

/* The turns that a flow's last packet waits for are lost in the time of a longer flow than this. */
#define SHORT_FLOW_PACKETS 32

static double ticks_to_cross(const rdr_fluid_link *link, double packet_bytes) {
    return (double)link->latency + packet_bytes / link->full_bytes_per_tick;
}

/* What another flow sends ahead of a packet that comes to its link `ticks` from now. It is one
 * packet if it has a queue by then, and otherwise the part of a packet that it sends in each turn.
 * Its real data is behind the fluid by the time that it takes to get there. */
static double bytes_ahead(const rdr_fluid *engine, const rdr_fluid_hop *hop, double ticks,
                          double level, double step_ticks) {
    const double packet_bytes = MIN(hop->flow->bytes, engine->solver.packet_bytes);
    for (const rdr_fluid_hop *before = hop->flow->hops; before < hop; before++)
        ticks -= ticks_to_cross(before->link, packet_bytes);
    if (ticks < (double)(hop->flow->round->round->start - engine->now)) return 0;
    const double gain = (hop->first ? 0 : hop[-1].step_bytes) - hop->step_bytes;
    const double queued = hop->queued_bytes + gain * ticks / step_ticks;
    return hop->weight * MIN(packet_bytes, MAX(queued, packet_bytes * hop->step_bytes / level));
}

/* For how long a packet that comes `ticks` from now waits at a link, while the flows of other
 * rounds each take a turn. */
static double turn_ticks(const rdr_fluid *engine, const rdr_fluid_hop *own, double ticks,
                         double step_ticks) {
    const rdr_fluid_link *link = own->link;
    if (!own->buffer->limited || own->step_bytes == 0) return 0;
    const rdr_round *round = own->flow->round->round;
    const double level = rdr_link_is_saturated(link) ? link->level : own->buffer->level;
    double ahead_bytes = 0, sent_bytes = 0;
    for (uint32_t i = 0; i < link->moving.count; i++) {
        const rdr_fluid_hop *other = link->moving.items[i];
        if (other->buffer->priority_class != own->buffer->priority_class) continue;
        if (other->step_bytes == 0 ||
            (!rdr_link_is_saturated(link) && other->buffer != own->buffer))
            continue;
        sent_bytes += other->weight * other->step_bytes;
        const rdr_round *theirs = other->flow->round->round;
        const bool came_first = !other->first || !own->first || theirs->serial < round->serial;
        if (theirs != round && came_first)
            ahead_bytes += bytes_ahead(engine, other, ticks, level, step_ticks);
    }
    return ahead_bytes / sent_bytes * step_ticks;
}

/* From when a flow's last byte leaves its slowest link until it arrives. On the other links the
 * last packet waits for its turn, and is stored whole. */
static rdr_time latency_of(const rdr_fluid *engine, const rdr_fluid_flow *flow,
                           const rdr_partition *partition) {
    const double packet_bytes = MIN(flow->bytes, engine->solver.packet_bytes);
    const bool waits = partition->round_count > 1 &&
                       flow->bytes < SHORT_FLOW_PACKETS * engine->solver.packet_bytes;
    const rdr_time set_out = flow->bytes > packet_bytes ? flow->sent_at : flow->round->round->start;
    double ticks = flow->bundle ? (double)flow->bundle->layout->latency : 0, longest = 0;
    for (const rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
        const rdr_fluid_link *link = hop->link;
        const double comes = ticks + (double)(set_out - engine->now);
        ticks += (double)link->latency;
        if (link->bytes_per_tick == 0) continue;
        const double storing = packet_bytes / link->bytes_per_tick;
        const double waiting = waits ? turn_ticks(engine, hop, comes, partition->step_ticks) : 0;
        ticks += storing + waiting;
        longest = MAX(longest, storing + waiting * packet_bytes / engine->solver.packet_bytes);
    }
    return (rdr_time)MIN(ticks - longest + 0.5, (double)RDR_TIME_LIMIT) - flow->latency_spent;
}

void rdr_deliver_if_sent(rdr_fluid *engine, rdr_fluid_round *round) {
    if (round->open_flows > 0 || round->delivering) return;
    round->delivering = true;
    round->finish = rdr_later(round->finish, engine->now);
    engine->out_of_memory |= !rdr_queue_push(&engine->deliveries, round->finish, (uintptr_t)round);
}

static void forget_arrivals(rdr_fluid *engine) {
    size_t kept = 0;
    for (size_t i = 0; i < engine->flight_count; i++) {
        engine->flights[kept] = engine->flights[i];
        kept += engine->flights[i].arrival > engine->now;
    }
    engine->flight_count = kept;
}

static void note_flight(rdr_fluid *engine, rdr_fluid_flow *flow, rdr_time arrival) {
    if (flow->hops->last || arrival <= engine->now) return;
    if (engine->flight_count == engine->flight_capacity) {
        forget_arrivals(engine);
        engine->flight_capacity = MAX(engine->flight_capacity, 2 * engine->flight_count + 64);
        engine->flights = g_renew(rdr_flight, engine->flights, engine->flight_capacity);
    }
    engine->flights[engine->flight_count++] = (rdr_flight){flow, arrival};
}

void rdr_end_flows(rdr_fluid *engine, const rdr_partition *partition) {
    for (uint32_t i = 0; i < engine->ending.count; i++) {
        rdr_fluid_flow *flow = engine->ending.items[i];
        flow->sent_at = rdr_earlier(flow->sent_at, engine->now);
        const rdr_time arrival = rdr_after(flow->sent_at, latency_of(engine, flow, partition));
        flow->round->finish = rdr_later(flow->round->finish, arrival);
        note_flight(engine, flow, arrival);
    }
    for (uint32_t i = 0; i < engine->ending.count; i++) {
        rdr_fluid_flow *flow = engine->ending.items[i];
        for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++)
            rdr_hop_unlist(&hop->link->moving, hop);
        if (flow->stalled) rdr_stall_clock_release(flow->round->round->stalls, engine->now);
        flow->stalled = false;
        flow->round->open_flows--;
        rdr_deliver_if_sent(engine, flow->round);
    }
    engine->ending.count = 0;
}

/* The hop at which a flow's last bytes have yet to start over the link, or NULL. */
static rdr_fluid_hop *hop_ahead(const rdr_fluid *engine, const rdr_fluid_flow *flow,
                                const rdr_fluid_link *link, double *early_ticks) {
    const double packet_bytes = MIN(flow->bytes, engine->solver.packet_bytes);
    *early_ticks = (double)(flow->sent_at - flow->latency_spent - engine->now);
    for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
        const rdr_fluid_link *own = hop->link;
        if (own == link) return *early_ticks > 0 ? hop : NULL;
        *early_ticks += ticks_to_cross(own, packet_bytes);
    }
    return NULL;
}

/* What has not reached the link is queued for it again. */
static void catch_flow(rdr_fluid *engine, rdr_fluid_hop *at, double early_ticks) {
    rdr_fluid_flow *flow = at->flow;
    const double rate = flow->bytes / (double)(flow->sent_at - flow->round->round->start);
    at->queued_bytes = MIN(MAX(rate * early_ticks, engine->solver.packet_bytes), flow->bytes);
    for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
        hop->step_bytes = 0;
        if (hop >= at) *hop->link->sent_bytes -= hop->weight * at->queued_bytes;
    }
    flow->round->open_flows++;
    rdr_flow_set_moving(engine, flow);
}

/* Catching a flow may end others, which adds to the list meanwhile. */
void rdr_catch_flights(rdr_fluid *engine, const rdr_fluid_link *link) {
    forget_arrivals(engine);
    for (size_t i = 0; i < engine->flight_count;) {
        double early_ticks = 0;
        rdr_fluid_hop *at = hop_ahead(engine, engine->flights[i].flow, link, &early_ticks);
        i += !at;
        if (!at) continue;
        engine->flights[i] = engine->flights[--engine->flight_count];
        catch_flow(engine, at, early_ticks);
    }
}
