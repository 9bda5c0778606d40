/* The fast engine: the packet engine's queues and credit, with data as a fluid.
 *
 * Flows that share links form a partition, whose rates are found for one short step of time. Those
 * rates then hold until a queue empties, a buffer fills, a link's rate changes or another flow
 * comes. So the cost follows the changes of rate, and not the bytes. Changes that come closer
 * together than a step are taken in one. */
#include "network/fast/state.h"

#include <stdlib.h>
#include <string.h>

static rdr_fluid_link *create_link(const rdr_fluid *engine, int32_t index) {
    const rdr_fabric *fabric = engine->states->fabric;
    const rdr_link_limits *limits = &fabric->limits[index];
    const rdr_time latency = fabric->info.links[index].latency;
    const uint32_t count = engine->solver.buffers_per_link;
    /* Too little credit for a round trip slows the link. */
    const double trip_ticks =
        2 * (double)latency + engine->solver.packet_bytes * limits->ticks_per_byte;
    const double rate = MIN(1 / limits->ticks_per_byte, (double)limits->credit_bytes / trip_ticks);
    rdr_fluid_link *link = g_malloc(sizeof *link + count * sizeof *link->buffers);
    *link = (rdr_fluid_link){.bytes_per_tick = engine->states->shares[index] * rate,
                             .full_bytes_per_tick = rate,
                             .sent_bytes = &engine->states->sent_bytes[index],
                             .latency = latency,
                             .level = INFINITY};
    for (uint32_t i = 0; i < count; i++)
        link->buffers[i] = (rdr_fluid_buffer){.link = link,
                                              .size_bytes = (double)limits->credit_bytes,
                                              .priority_class = i / (uint32_t)fabric->channels};
    return link;
}

static rdr_fluid_buffer *buffer_of(const rdr_fluid *engine, const rdr_round *round, rdr_hop hop) {
    return &engine->links[round->traffic.links[hop.link]]
                ->buffers[rdr_queue_in_link(engine->states->fabric, round, hop)];
}

static void lay_flow(rdr_fluid *engine, rdr_fluid_round *round, uint32_t index,
                     rdr_fluid_hop *hops) {
    const rdr_weighted_flow *given = &round->layout->flows[index];
    rdr_fluid_bundle *bundle = given->bundle ? &round->bundles[given->bundle - 1] : NULL;
    rdr_fluid_flow *flow = &round->flows[index];
    *flow = (rdr_fluid_flow){.hops = hops,
                             .end = hops + given->hop_count,
                             .round = round,
                             .bundle = bundle,
                             .bytes = given->bytes,
                             .open_outlets = bundle ? bundle->layout->outlet_count : 0};
    for (uint32_t i = 0; i < given->hop_count; i++) {
        rdr_fluid_buffer *buffer = buffer_of(engine, round->round, given->hops[i]);
        hops[i] = (rdr_fluid_hop){.queued_bytes = i == 0 ? flow->bytes : 0,
                                  .weight = given->weight,
                                  .link = buffer->link,
                                  .buffer = buffer,
                                  .flow = flow,
                                  .first = i == 0,
                                  .last = i == given->hop_count - 1};
    }
    rdr_flow_set_moving(engine, flow);
}

static rdr_pointers *bundles_at(const rdr_fluid_bundle *bundle, uint32_t outlet_link) {
    const int32_t *links = bundle->round->round->traffic.links;
    return &bundle->all_links[links[bundle->layout->links[outlet_link].link]]->bundles;
}

static void lay_bundle(rdr_fluid *engine, rdr_fluid_round *round, uint32_t index,
                       rdr_fluid_outlet *outlets) {
    const rdr_bundle *layout = &round->layout->bundles[index];
    rdr_fluid_bundle *bundle = &round->bundles[index];
    *bundle =
        (rdr_fluid_bundle){.layout = layout,
                           .round = round,
                           .all_links = engine->links,
                           .buffer = buffer_of(engine, round->round, layout->slow_hop),
                           .outlets = memset(outlets, 0, layout->outlet_count * sizeof *outlets)};
    for (uint32_t i = 0; i < layout->link_count; i++)
        rdr_pointers_add(bundles_at(bundle, i), bundle);
    rdr_outlets_review(bundle, engine->now);
}

static rdr_status open_round(rdr_fluid *engine, rdr_round *given, rdr_error *err) {
    for (uint32_t i = 0; i < given->traffic.shape->link_count; i++) {
        const int32_t index = given->traffic.links[i];
        if (!engine->links[index]) engine->links[index] = create_link(engine, index);
    }
    rdr_time start = 0;
    const double expected_ticks = rdr_expect_ticks(engine, given, &start);
    if (start > engine->now)
        return rdr_queue_push(&engine->starts, start, (uintptr_t)given) ? RDR_OK
                                                                        : rdr_out_of_memory(err);
    const rdr_bundles *layout = rdr_bundles_of(engine->states->fabric, given->traffic);
    if (!layout) return rdr_out_of_memory(err);
    rdr_fluid_round *round = malloc(sizeof *round + layout->flow_count * sizeof(rdr_fluid_flow) +
                                    layout->hop_count * sizeof(rdr_fluid_hop) +
                                    layout->bundle_count * sizeof(rdr_fluid_bundle) +
                                    layout->outlet_count * sizeof(rdr_fluid_outlet));
    if (!round) return rdr_out_of_memory(err);
    rdr_fluid_hop *hops = (rdr_fluid_hop *)&round->flows[layout->flow_count];
    *round = (rdr_fluid_round){.entry.data = round,
                               .round = given,
                               .layout = layout,
                               .expected_ticks = expected_ticks,
                               .bundles = (rdr_fluid_bundle *)&hops[layout->hop_count],
                               .stalled_before = given->stalls->total,
                               .open_flows = layout->flow_count};
    g_queue_push_tail_link(&engine->rounds, &round->entry);
    rdr_fluid_outlet *outlets = (rdr_fluid_outlet *)&round->bundles[layout->bundle_count];
    for (uint32_t i = 0; i < layout->bundle_count; outlets += layout->bundles[i++].outlet_count)
        lay_bundle(engine, round, i, outlets);
    for (uint32_t i = 0; i < layout->flow_count; hops += layout->flows[i++].hop_count)
        lay_flow(engine, round, i, hops);
    return RDR_OK;
}

static void close_round(rdr_fluid *engine, rdr_fluid_round *round) {
    const rdr_flow_set *traffic = &round->round->traffic;
    for (uint32_t i = 0; round->layout->outlet_bytes && i < traffic->shape->link_count; i++)
        engine->states->sent_bytes[traffic->links[i]] += round->layout->outlet_bytes[i];
    for (uint32_t i = 0; i < round->layout->bundle_count; i++)
        for (uint32_t j = 0; j < round->bundles[i].layout->link_count; j++) {
            rdr_pointers *listed = bundles_at(&round->bundles[i], j);
            uint32_t at = 0;
            while (listed->items[at] != &round->bundles[i])
                at++;
            listed->items[at] = listed->items[--listed->count];
        }
    g_queue_unlink(&engine->rounds, &round->entry);
    free(round);
}

/* A GPU's links change together, so each bundle is reviewed once for all of them. */
static void review_bundles(rdr_fluid *engine) {
    for (uint32_t i = 0; i < engine->in_review.count; i++) {
        rdr_fluid_bundle *bundle = engine->in_review.items[i];
        bundle->in_review = false;
        if (!rdr_outlets_review(bundle, engine->now)) continue;
        rdr_deliver_if_sent(engine, bundle->round);
        rdr_wake_flows(engine, bundle->buffer->link);
    }
    engine->in_review.count = 0;
}

/* Dissolves the partitions that expire now, and returns when the next one does. */
static rdr_time expire_partitions(rdr_fluid *engine) {
    while (engine->expiries.count > 0) {
        const rdr_event next = engine->expiries.events[0];
        rdr_partition *partition = rdr_event_pointer(next);
        if (partition->until == next.time && next.time > engine->now) return next.time;
        rdr_queue_pop(&engine->expiries);
        if (partition->until == next.time) rdr_partition_dissolve(engine, partition);
    }
    return RDR_NEVER;
}

/* NULL if a stall has caught some of the round's data since its delivery was queued. */
static rdr_round *deliver(rdr_fluid *engine) {
    const rdr_event event = rdr_queue_pop(&engine->deliveries);
    rdr_fluid_round *round = rdr_event_pointer(event);
    rdr_round *given = round->round;
    round->delivering = false;
    if (round->open_flows > 0 || round->finish > event.time) {
        rdr_deliver_if_sent(engine, round);
        return NULL;
    }
    close_round(engine, round);
    return given;
}

static rdr_status advance(void *self, rdr_time limit, rdr_round **ended, rdr_time *finish,
                          rdr_error *err) {
    rdr_fluid *engine = self;
    *ended = NULL;
    while (!engine->out_of_memory && !*ended) {
        const rdr_time expiry =
            rdr_earlier(expire_partitions(engine), rdr_queue_next(&engine->starts));
        if (expiry <= engine->now) {
            RDR_TRY(open_round(engine, rdr_event_pointer(rdr_queue_pop(&engine->starts)), err));
            continue;
        }
        const rdr_time delivery = rdr_queue_next(&engine->deliveries);
        const bool unsettled = engine->unsolved.count + engine->in_review.count > 0;
        *finish = unsettled ? engine->now : rdr_earlier(expiry, delivery);
        if (delivery > engine->now && engine->now >= limit) break;
        if (engine->in_review.count > 0) {
            review_bundles(engine);
        } else if (delivery <= engine->now) {
            *ended = deliver(engine);
            *finish = engine->now;
        } else if (unsettled) {
            rdr_partitions_solve(engine);
        } else {
            const rdr_time next = rdr_earlier(limit, rdr_earlier(expiry, delivery));
            if (next == RDR_NEVER) break;
            engine->now = next;
            if (next < *finish) break;
        }
    }
    return engine->out_of_memory ? rdr_out_of_memory(err) : RDR_OK;
}

/* A round may have started in the past, if nothing else has used its links since. It catches up by
 * itself, while the flows that have come at this instant stand aside. */
static rdr_status start(void *self, rdr_round *round, rdr_error *err) {
    rdr_fluid *engine = self;
    const rdr_time now = engine->now;
    if (round->start >= now) return open_round(engine, round, err);
    expire_partitions(engine);
    const rdr_pointers others = engine->unsolved;
    engine->unsolved = (rdr_pointers){0};
    engine->now = round->start;
    const rdr_status status = open_round(engine, round, err);
    while (engine->now < now) {
        rdr_partitions_solve(engine);
        engine->now = rdr_earlier(now, expire_partitions(engine));
        expire_partitions(engine);
    }
    for (uint32_t i = 0; i < others.count; i++)
        rdr_pointers_add(&engine->unsolved, others.items[i]);
    g_free(others.items);
    return status;
}

static int64_t count_barely_caught(const rdr_pointers *hops) {
    int64_t count = 0;
    for (uint32_t i = 0; i < hops->count; i++) {
        const rdr_fluid_hop *at = hops->items[i];
        double unsent = 0;
        for (const rdr_fluid_hop *hop = at->flow->hops; hop <= at; hop++)
            unsent += hop->queued_bytes;
        count += unsent > 0 && unsent < RDR_BARELY_CAUGHT * at->flow->bytes;
    }
    return count;
}

static rdr_status set_share(void *self, int32_t index, double share, rdr_time now, rdr_error *err) {
    (void)now;
    rdr_fluid *engine = self;
    rdr_fluid_link *link = engine->links[index];
    engine->states->shares[index] = share;
    if (!link) return RDR_OK;
    const bool was_stalled = link->bytes_per_tick == 0;
    if (link->partition) rdr_partition_dissolve(engine, link->partition);
    for (uint32_t i = 0; i < link->bundles.count; i++) {
        rdr_fluid_bundle *bundle = link->bundles.items[i];
        const rdr_fluid_link *slow = bundle->buffer->link;
        if (slow->partition) rdr_partition_dissolve(engine, slow->partition);
        if (!bundle->in_review) rdr_pointers_add(&engine->in_review, bundle);
        bundle->in_review = true;
    }
    if (share == 0) {
        rdr_catch_flights(engine, link);
        engine->states->totals.flows_barely_caught += count_barely_caught(&link->moving);
    }
    link->bytes_per_tick = share * link->full_bytes_per_tick;
    for (uint32_t i = 0; was_stalled != (share == 0) && i < link->parked.count; i++)
        rdr_flow_note_stalled(engine, ((rdr_fluid_hop *)link->parked.items[i])->flow);
    if (was_stalled) rdr_wake_flows(engine, link);
    return engine->out_of_memory ? rdr_out_of_memory(err) : RDR_OK;
}

static bool has_queue(const void *self, int32_t index) {
    const rdr_fluid_link *link = ((const rdr_fluid *)self)->links[index];
    if (!link) return false;
    for (uint32_t i = 0; i < link->moving.count; i++) {
        const rdr_fluid_hop *hop = link->moving.items[i];
        if (hop->queued_bytes > 0 || (!hop->first && hop[-1].step_bytes > 0)) return true;
    }
    for (uint32_t i = 0; link->bytes_per_tick == 0 && i < link->bundles.count; i++) {
        const rdr_fluid_bundle *bundle = link->bundles.items[i];
        if (bundle->round->round->stalls->holds > 0) return true;
    }
    return link->parked.count > 0;
}

static bool is_clear(const void *self, int32_t index) {
    const rdr_fluid *engine = self;
    const rdr_fluid_link *link = engine->links[index];
    if (!link) return true;
    for (uint32_t i = 0; i < engine->solver.buffers_per_link; i++)
        if (fabs(link->buffers[i].parked_bytes) > 1e-3 * link->buffers[i].size_bytes) return false;
    return link->moving.count + link->parked.count == 0;
}

static void destroy(void *self) {
    rdr_fluid *engine = self;
    for (int32_t i = 0; engine->links && i < engine->states->fabric->info.link_count; i++) {
        rdr_fluid_link *link = engine->links[i];
        if (!link) continue;
        g_free(link->moving.items);
        g_free(link->parked.items);
        g_free(link->bundles.items);
        g_free(link);
    }
    for (uint32_t i = 0; i < engine->partitions.count; i++) {
        rdr_partition *partition = engine->partitions.items[i];
        g_free(partition->flows.items);
        g_free(partition->links.items);
        g_free(partition);
    }
    while (engine->rounds.head)
        free(g_queue_pop_head_link(&engine->rounds)->data);
    const rdr_pointers lists[] = {engine->unsolved,        engine->ending,
                                  engine->waking,          engine->in_review,
                                  engine->partitions,      engine->spare_partitions,
                                  engine->solver.in_doubt, engine->solver.rounds,
                                  engine->solver.ending,   engine->gathered};
    for (size_t i = 0; i < RDR_COUNT(lists); i++)
        g_free(lists[i].items);
    g_free(engine->solver.limits);
    g_free(engine->flights);
    rdr_queue_clear(&engine->expiries);
    rdr_queue_clear(&engine->starts);
    rdr_queue_clear(&engine->deliveries);
    free((void *)engine->links);
    free(engine);
}

static void *create(rdr_link_states *states) {
    const rdr_fabric *fabric = states->fabric;
    const size_t count = (size_t)fabric->info.link_count;
    rdr_fluid *engine = calloc(1, sizeof *engine);
    if (!engine) return NULL;
    engine->states = states;
    engine->solver =
        (rdr_rate_solver){.classes = (uint32_t)fabric->classes,
                          .buffers_per_link = rdr_queues_per_link(fabric),
                          .packet_bytes = (double)(fabric->payload_bytes + fabric->header_bytes)};
    engine->links = (rdr_fluid_link **)calloc(count + 1, sizeof(rdr_fluid_link *));
    if (engine->links) return engine;
    destroy(engine);
    return NULL;
}

const rdr_engine_ops rdr_fluid_engine = {create,  destroy,   start,   set_share,
                                         advance, has_queue, is_clear};
