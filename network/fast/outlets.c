/* What a bundle's outlets do to its weighted flows.
 *
 * Data for a stalled outlet gathers in the buffers on its way, and once those are full the slow
 * link stops. So a part of all that crosses the slow link is counted as staying in its buffer. That
 * part is the stalled outlets' share of the data, divided by the number of buffers that it can
 * fill. */
#include "network/fast/state.h"

static rdr_fluid_link *link_of(const rdr_fluid_bundle *bundle, uint32_t index) {
    return bundle->all_links[bundle->round->round->traffic.links[index]];
}

/* The outlets that a sender still has data for. */
static uint32_t open_outlets(const rdr_fluid_flow *flow) {
    const rdr_bundle *layout = flow->bundle->layout;
    uint32_t count = layout->outlet_count;
    if (!layout->skewed) return count;
    double unsent_bytes = 0;
    for (const rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++)
        unsent_bytes += hop->queued_bytes;
    while (count > 1 && layout->outlets[count - 1].done_at <= 1 - unsent_bytes / flow->bytes)
        count--;
    return count;
}

void rdr_outlets_weigh(rdr_fluid_flow *flow) {
    const rdr_fluid_bundle *bundle = flow->bundle;
    const uint32_t open = open_outlets(flow);
    if (open != flow->open_outlets) {
        const double scale = (double)open / flow->open_outlets;
        flow->open_outlets = open;
        flow->bytes /= scale;
        for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
            hop->weight *= scale;
            hop->queued_bytes /= scale;
        }
    }
    flow->held_part = 0;
    for (uint32_t i = 0; bundle->stalled_outlets > 0 && i < open; i++)
        flow->held_part += bundle->outlets[i].held_part / open;
}

void rdr_outlets_take(const rdr_fluid_flow *flow, double bytes, rdr_time now) {
    rdr_fluid_bundle *bundle = flow->bundle;
    for (uint32_t i = 0; i < flow->open_outlets; i++) {
        rdr_fluid_outlet *outlet = &bundle->outlets[i];
        if (outlet->held_part == 0) continue;
        if (outlet->held_bytes == 0) {
            bundle->round->open_flows++;
            rdr_stall_clock_hold(bundle->round->round->stalls, now);
        }
        const double held_bytes = bytes * outlet->held_part / flow->open_outlets;
        outlet->held_bytes += held_bytes;
        bundle->buffer->parked_bytes += held_bytes;
    }
}

static void release(rdr_fluid_bundle *bundle, rdr_fluid_outlet *outlet, const rdr_fluid_link *last,
                    rdr_time now) {
    rdr_fluid_round *round = bundle->round;
    const double draining = outlet->held_bytes / outlet->held_part / last->bytes_per_tick;
    round->finish =
        rdr_later(round->finish,
                  rdr_after(now, last->latency + llround(MIN(draining, (double)RDR_TIME_LIMIT))));
    round->open_flows--;
    rdr_stall_clock_release(round->round->stalls, now);
    bundle->buffer->parked_bytes -= outlet->held_bytes;
    outlet->held_bytes = 0;
}

bool rdr_outlets_review(rdr_fluid_bundle *bundle, rdr_time now) {
    const rdr_bundle *layout = bundle->layout;
    bool released = false;
    bundle->stalled_outlets = 0;
    for (uint32_t i = 0; i < layout->outlet_count; i++) {
        const rdr_outlet *way = &layout->outlets[i];
        rdr_fluid_outlet *outlet = &bundle->outlets[i];
        uint32_t clear = 0;
        while (clear < way->hop_count && link_of(bundle, way->hops[clear].link)->bytes_per_tick > 0)
            clear++;
        const bool stalled = clear < way->hop_count;
        if (!stalled && outlet->held_bytes > 0) {
            release(bundle, outlet, link_of(bundle, way->hops[clear - 1].link), now);
            released = true;
        }
        outlet->held_part = stalled ? 1.0 / (clear + 1) : 0;
        bundle->stalled_outlets += stalled;
    }
    bundle->most_bytes_per_tick = INFINITY;
    for (uint32_t i = 0; i < layout->link_count; i++) {
        const rdr_fluid_link *link = link_of(bundle, layout->links[i].link);
        if (link->bytes_per_tick > 0 && link->bytes_per_tick < link->full_bytes_per_tick)
            bundle->most_bytes_per_tick =
                MIN(bundle->most_bytes_per_tick, link->bytes_per_tick / layout->links[i].flows);
    }
    return released;
}
