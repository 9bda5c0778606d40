/* Flows that wait only for stalled links, or for buffers that other such flows fill, are parked.
 * They belong to no partition, and cost nothing until the stall ends. */
#include "network/fast/state.h"

static inline void set_stalled(const rdr_fluid *engine, rdr_fluid_flow *flow, bool stalled) {
    if (stalled == flow->stalled) return;
    flow->stalled = stalled;
    (stalled ? rdr_stall_clock_hold : rdr_stall_clock_release)(flow->round->round->stalls,
                                                               engine->now);
}

void rdr_flow_note_stalled(const rdr_fluid *engine, rdr_fluid_flow *flow) {
    bool stalled = false;
    for (const rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++)
        stalled |= (hop->link->bytes_per_tick == 0) & (hop->queued_bytes > 0);
    set_stalled(engine, flow, stalled);
}

static bool can_send(const rdr_fluid *engine, const rdr_fluid_buffer *buffer) {
    return buffer->link->bytes_per_tick > 0 && !rdr_buffer_is_blocked(&engine->solver, buffer);
}

static void hold_buffers(const rdr_fluid_flow *flow, double sign) {
    for (const rdr_fluid_hop *hop = flow->hops; !hop->last; hop++)
        hop->buffer->parked_bytes += sign * hop->weight * hop[1].queued_bytes;
}

static bool is_stuck(const rdr_fluid *engine, const rdr_fluid_flow *flow) {
    for (const rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++)
        if (hop->queued_bytes > 0 && can_send(engine, hop->buffer)) return false;
    return true;
}

/* A flow that waits for a moving one, or for a higher class, must stay in the partition. */
static void keep_only_stuck_flows_parked(const rdr_fluid *engine, const rdr_pointers *idle) {
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < idle->count; i++) {
            rdr_fluid_flow *flow = idle->items[i];
            if (!flow->parked || is_stuck(engine, flow)) continue;
            hold_buffers(flow, -1);
            flow->parked = false;
            changed = true;
        }
    }
}

static void remove_parked_flows(rdr_partition *partition) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < partition->flows.count; i++) {
        rdr_fluid_flow *flow = partition->flows.items[kept] = partition->flows.items[i];
        kept += !flow->parked;
        if (!flow->parked) continue;
        flow->partition = NULL;
        for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
            rdr_hop_unlist(&hop->link->moving, hop);
            if (hop->queued_bytes > 0) rdr_hop_list(&hop->link->parked, hop);
        }
    }
    partition->flows.count = kept;
    kept = 0;
    for (uint32_t i = 0; i < partition->links.count; i++) {
        rdr_fluid_link *link = partition->links.items[kept] = partition->links.items[i];
        kept += link->moving.count > 0;
        if (link->moving.count == 0) link->partition = NULL;
    }
    partition->links.count = kept;
}

void rdr_park_flows(rdr_fluid *engine, rdr_partition *partition) {
    rdr_pointers *idle = &engine->waking;
    for (uint32_t i = 0; i < partition->flows.count; i++) {
        rdr_fluid_flow *flow = partition->flows.items[i];
        set_stalled(engine, flow, flow->meets_stall);
        if (flow->moves) continue;
        flow->parked = true;
        hold_buffers(flow, 1);
        rdr_pointers_add(idle, flow);
    }
    if (idle->count == 0) return;
    keep_only_stuck_flows_parked(engine, idle);
    idle->count = 0;
    remove_parked_flows(partition);
}

static void find_waking(rdr_fluid *engine, const rdr_fluid_link *link) {
    for (uint32_t i = 0; i < link->parked.count; i++) {
        const rdr_fluid_hop *hop = link->parked.items[i];
        if (!hop->flow->parked || !can_send(engine, hop->buffer)) continue;
        hop->flow->parked = false;
        rdr_pointers_add(&engine->waking, hop->flow);
    }
}

/* Waking a flow frees the buffers that it holds, which wakes the flows that wait for those. */
void rdr_wake_flows(rdr_fluid *engine, const rdr_fluid_link *link) {
    find_waking(engine, link);
    for (uint32_t i = 0; i < engine->waking.count; i++) {
        rdr_fluid_flow *flow = engine->waking.items[i];
        rdr_time behind = 0;
        for (const rdr_fluid_hop *hop = flow->hops; hop->queued_bytes == 0; hop++)
            behind += hop->link->latency;
        flow->latency_spent = rdr_earlier(behind, engine->now - flow->round->round->start);
        for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++)
            if (hop->slot != RDR_NOT_LISTED) rdr_hop_unlist(&hop->link->parked, hop);
        rdr_flow_set_moving(engine, flow);
        for (const rdr_fluid_hop *hop = flow->hops; !hop->last; hop++) {
            const bool was_blocked = rdr_buffer_is_blocked(&engine->solver, hop->buffer);
            hop->buffer->parked_bytes -= hop->weight * hop[1].queued_bytes;
            if (was_blocked && can_send(engine, hop->buffer)) find_waking(engine, hop->link);
        }
    }
    engine->waking.count = 0;
}
