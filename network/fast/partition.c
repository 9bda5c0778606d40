/* Partitions: the sets of moving flows whose rates depend on one another. A change dissolves only
 * the partitions that it touches, and their flows are gathered anew before time moves on. */
#include "network/fast/state.h"

/* A step is this part of the time that the shortest round in a partition takes. */
#define STEP_PART 0.1
/* A partition of many rounds would be solved anew at the start and end of each, which would cost
 * the square of their number. So it keeps its rates for this part of a step at least. */
#define HELD_PART 0.25
enum { CROWDED_ROUNDS = 12, CROWDED_FLOWS = 2048 };
#define LEAST_STEP_TICKS 1000.0
/* Less than this is what rounding has left of a queue. */
#define DUST_BYTES 1e-3
#define DUST_PART 1e-11

/* Moves a flow's data on by some steps; returns whether any is left. */
static bool move_flow(rdr_fluid_flow *flow, double steps, rdr_time now) {
    const bool all = flow->sent_at <= now;
    const double dust = DUST_BYTES + DUST_PART * flow->bytes;
    double in = 0, left = 0;
    for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
        const double here = hop->queued_bytes + in, out = steps * hop->step_bytes;
        in = all || (out > 0 && out > here - dust) ? here : out;
        left += hop->queued_bytes = here - in;
        *hop->link->sent_bytes += hop->weight * in;
    }
    if (flow->held_part > 0 && in > 0) rdr_outlets_take(flow, flow->hops->weight * in, now);
    return left > 0;
}

static void retire(rdr_fluid *engine, rdr_partition *partition) {
    partition->until = RDR_NEVER;
    rdr_pointers_add(&engine->spare_partitions, partition);
}

void rdr_partition_dissolve(rdr_fluid *engine, rdr_partition *partition) {
    const double steps = (double)(engine->now - partition->since) / partition->step_ticks;
    for (uint32_t i = 0; i < partition->links.count; i++)
        ((rdr_fluid_link *)partition->links.items[i])->partition = NULL;
    for (uint32_t i = 0; i < partition->flows.count; i++) {
        rdr_fluid_flow *flow = partition->flows.items[i];
        flow->partition = NULL;
        const bool goes_on = move_flow(flow, steps, engine->now);
        rdr_pointers_add(goes_on ? &engine->unsolved : &engine->ending, flow);
    }
    if (engine->ending.count > 0) rdr_end_flows(engine, partition);
    retire(engine, partition);
}

/* A round is taken to last as long as was expected, or as it has been running if that is longer. */
static double step_for(const rdr_fluid *engine, const rdr_fluid_round *round) {
    const rdr_stall_clock *stalls = round->round->stalls;
    const rdr_time running = (stalls->holds > 0 ? stalls->since : engine->now) -
                             round->round->start - (stalls->total - round->stalled_before);
    const double ticks = MAX(round->expected_ticks, (double)running);
    return MAX(STEP_PART * ticks, LEAST_STEP_TICKS);
}

/* Rates that are a mean over a long step misplace the queues within it, which a far shorter round
 * would feel. The step is then taken again, only as far as now. */
static void make_way(rdr_fluid *engine, rdr_partition *partition, const rdr_fluid_round *newcomer) {
    const double elapsed = (double)(engine->now - partition->since);
    if (!partition->steady && elapsed > 0 &&
        4 * step_for(engine, newcomer) < partition->step_ticks) {
        partition->step_ticks = elapsed;
        rdr_solve_rates(&engine->solver, partition);
        engine->states->totals.events++;
    }
    rdr_partition_dissolve(engine, partition);
}

/* Each link is taken to serve its present flows and the round's own alike. */
double rdr_expect_ticks(const rdr_fluid *engine, const rdr_round *round, rdr_time *start) {
    const rdr_flow_shape *shape = round->traffic.shape;
    double ticks = 0;
    rdr_time held_until = engine->now;
    for (uint32_t i = 0; i < shape->link_count; i++) {
        const rdr_fluid_link *link = engine->links[round->traffic.links[i]];
        const double crowding = 1 + (double)link->moving.count / shape->link_flows[i];
        ticks = MAX(ticks, crowding * (double)shape->link_bytes[i] / link->full_bytes_per_tick);
        if (link->partition) held_until = rdr_later(held_until, link->partition->held_until);
    }
    const bool can_wait =
        (double)(held_until - round->start) <= 1.5 * HELD_PART * STEP_PART * ticks;
    *start = can_wait ? held_until : engine->now;
    return ticks;
}

void rdr_flow_set_moving(rdr_fluid *engine, rdr_fluid_flow *flow) {
    for (rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
        rdr_fluid_link *link = hop->link;
        if (link->partition) make_way(engine, link->partition, flow->round);
        rdr_hop_list(&link->moving, hop);
    }
    rdr_pointers_add(&engine->unsolved, flow);
}

static rdr_partition *new_partition(rdr_fluid *engine) {
    rdr_pointers *spare = &engine->spare_partitions;
    rdr_partition *partition = spare->count ? spare->items[--spare->count] : NULL;
    if (!partition) rdr_pointers_add(&engine->partitions, partition = g_new0(rdr_partition, 1));
    partition->flows.count = partition->links.count = 0;
    partition->since = partition->held_until = engine->now;
    partition->step_ticks = INFINITY;
    partition->round_count = 0;
    return partition;
}

static void add_link(rdr_partition *partition, rdr_fluid_link *link) {
    link->partition = partition;
    rdr_pointers_add(&partition->links, link);
}

static void add_flow(rdr_partition *partition, rdr_fluid_flow *flow) {
    flow->partition = partition;
    rdr_pointers_add(&partition->flows, flow);
}

/* Empties the smaller into the larger, which it returns. */
static rdr_partition *merge(rdr_partition *one, rdr_partition *other) {
    rdr_partition *to = one->flows.count >= other->flows.count ? one : other;
    rdr_partition *from = to == one ? other : one;
    for (uint32_t i = 0; i < from->flows.count; i++)
        add_flow(to, from->flows.items[i]);
    for (uint32_t i = 0; i < from->links.count; i++)
        add_link(to, from->links.items[i]);
    from->flows.count = from->links.count = 0;
    return to;
}

/* Flows are taken in the order in which they lie in memory, and mostly stay in it. A search from
 * link to link would scatter them, which makes a large partition twice as slow. */
static void place_flow(rdr_fluid *engine, rdr_fluid_flow *flow) {
    rdr_partition *partition = NULL;
    for (const rdr_fluid_hop *hop = flow->hops; hop < flow->end && !partition; hop++)
        partition = hop->link->partition;
    if (!partition) rdr_pointers_add(&engine->gathered, partition = new_partition(engine));
    add_flow(partition, flow);
    for (const rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++)
        if (!hop->link->partition)
            add_link(partition, hop->link);
        else if (hop->link->partition != partition)
            partition = merge(partition, hop->link->partition);
}

static void choose_step(rdr_fluid *engine, rdr_partition *partition) {
    const uint64_t stamp = ++engine->solver.stamp;
    bool skewed = false, held = false;
    for (uint32_t i = 0; i < partition->flows.count; i++) {
        rdr_fluid_flow *flow = partition->flows.items[i];
        if (flow->round->stamp != stamp) {
            flow->round->stamp = stamp;
            partition->round_count++;
            const double step_ticks = step_for(engine, flow->round);
            partition->step_ticks = MIN(partition->step_ticks, step_ticks);
        }
        if (!flow->bundle) continue;
        rdr_outlets_weigh(flow);
        skewed |= flow->bundle->layout->skewed;
        held |= flow->held_part > 0;
    }
    partition->crowded =
        partition->round_count >= CROWDED_ROUNDS && partition->flows.count >= CROWDED_FLOWS;
    partition->step_ticks =
        (double)rdr_ticks_above(MIN(partition->step_ticks, (double)RDR_TIME_LIMIT));
    partition->weights_change = skewed && (held || partition->round_count > 1);
}

/* The rounds that came first expected idle links, and would keep the steps needlessly short. */
static void hold_crowded(const rdr_fluid *engine, rdr_partition *partition) {
    const double held_ticks = MIN(HELD_PART * partition->step_ticks, (double)RDR_TIME_LIMIT);
    partition->held_until = rdr_after(engine->now, (rdr_time)held_ticks);
    partition->until = rdr_later(partition->until, partition->held_until);
    for (uint32_t i = 0; i < engine->solver.rounds.count; i++) {
        rdr_fluid_round *round = engine->solver.rounds.items[i];
        const double left_ticks =
            partition->step_ticks * round->left_bytes / MAX(round->step_bytes, DUST_BYTES);
        if (round->step_bytes > 0)
            round->expected_ticks =
                CLAMP(left_ticks, round->expected_ticks, 2 * round->expected_ticks);
    }
}

static void solve(rdr_fluid *engine, rdr_partition *partition) {
    choose_step(engine, partition);
    rdr_solve_rates(&engine->solver, partition);
    engine->states->totals.events++;
    if (partition->crowded) hold_crowded(engine, partition);
    if (partition->needs_parking) rdr_park_flows(engine, partition);
}

void rdr_partitions_solve(rdr_fluid *engine) {
    for (uint32_t i = 0; i < engine->unsolved.count; i++) {
        rdr_fluid_flow *flow = engine->unsolved.items[i];
        if (!flow->partition && !flow->parked) place_flow(engine, flow);
    }
    engine->unsolved.count = 0;
    for (uint32_t i = 0; i < engine->gathered.count; i++) {
        rdr_partition *partition = engine->gathered.items[i];
        if (partition->flows.count > 0) solve(engine, partition);
        if (partition->flows.count == 0)
            retire(engine, partition);
        else if (partition->until != RDR_NEVER)
            engine->out_of_memory |=
                !rdr_queue_push(&engine->expiries, partition->until, (uintptr_t)partition);
    }
    engine->gathered.count = 0;
}
