/* How much each hop of a partition sends in one step of time, under round robin and credit.
 *
 * This is progressive filling, in bytes. A level rises from 0, and each hop sends that much, or all
 * that reaches it if that is less. A link stops at the level that uses up its time. Data then
 * gathers before it, so the buffers of the links upstream fill, and each stops at the level at
 * which it is full. That holds back every flow through the buffer, which is back-pressure.
 *
 * The step is implicit: whatever its length, no queue falls below zero and no link or buffer is
 * overdrawn. Its cost is a few passes over the hops, and a heap of the links. */
#include "core/range.h"
#include "network/fast/state.h"

/* Sums of bytes that differ by less than this part are equal. */
#define ROUNDING 1e-9
/* A buffer that holds flows back is looked at again when this part of it has drained. */
#define DRAINED_PART 0.25

static void push_limit(rdr_rate_solver *solver, rdr_rate_limit limit) {
    if (solver->limit_count == solver->limit_capacity) {
        solver->limit_capacity = MAX(64, 2 * solver->limit_capacity);
        solver->limits = g_renew(rdr_rate_limit, solver->limits, solver->limit_capacity);
    }
    size_t at = solver->limit_count++;
    for (; at > 0 && solver->limits[(at - 1) / 2].level > limit.level; at = (at - 1) / 2)
        solver->limits[at] = solver->limits[(at - 1) / 2];
    solver->limits[at] = limit;
}

static rdr_rate_limit pop_limit(rdr_rate_solver *solver) {
    rdr_rate_limit *heap = solver->limits;
    const rdr_rate_limit top = heap[0], moved = heap[--solver->limit_count];
    size_t at = 0;
    for (size_t child = 1; child < solver->limit_count; at = child, child = 2 * at + 1) {
        child += child + 1 < solver->limit_count && heap[child + 1].level < heap[child].level;
        if (moved.level <= heap[child].level) break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    return top;
}

/* Marks a buffer that may fill sooner than was thought. */
static inline void doubt(rdr_rate_solver *solver, rdr_fluid_buffer *buffer) {
    if (buffer->limited || buffer->in_doubt) return;
    buffer->in_doubt = true;
    rdr_pointers_add(&solver->in_doubt, buffer);
}

/* Less then reaches the later hops, and more stays in the buffer before this one. */
static inline void limit_hop(rdr_rate_solver *solver, rdr_fluid_hop *hop, double level) {
    if (hop->step_bytes <= level) return;
    hop->step_bytes = level;
    if (!hop->first) doubt(solver, hop[-1].buffer);
    for (; !hop->last && hop[1].step_bytes > hop[1].queued_bytes + hop->step_bytes; hop++)
        hop[1].step_bytes = hop[1].queued_bytes + hop->step_bytes;
}

static void limit_buffer(rdr_rate_solver *solver, rdr_fluid_buffer *buffer, double level) {
    const rdr_pointers *hops = &buffer->link->moving;
    buffer->limited = true;
    buffer->level = level;
    for (uint32_t i = 0; i < hops->count; i++) {
        rdr_fluid_hop *hop = hops->items[i];
        if (hop->buffer == buffer) limit_hop(solver, hop, level);
    }
}

/* Stops a buffer if it is full at this level, and otherwise notes when it may be. */
static void check_buffer(rdr_rate_solver *solver, rdr_fluid_buffer *buffer, double level) {
    const rdr_pointers *hops = &buffer->link->moving;
    double gain = 0, filling = 0, next = INFINITY;
    bool holds_data = false;
    for (uint32_t i = 0; i < hops->count; i++) {
        const rdr_fluid_hop *hop = hops->items[i];
        if (hop->buffer != buffer) continue;
        if (hop->last) {
            const double held = hop->weight * hop->flow->held_part;
            gain += held * MIN(level, hop->step_bytes);
            filling += hop->step_bytes > level ? held : 0;
            holds_data |= held > 0;
            continue;
        }
        const double in = hop->step_bytes, out = hop[1].step_bytes;
        const bool is_held = out <= level;
        gain += hop->weight * (rdr_smaller(level, in) - rdr_smaller(out, level));
        filling += hop->weight * (is_held & (in > level));
        if (!is_held & (out < in)) next = rdr_smaller(next, out);
        holds_data |= is_held & (hop[1].queued_bytes + in > out);
    }
    const double room = buffer->size_bytes - buffer->used_bytes - gain;
    if (holds_data && room < 0.5 * solver->packet_bytes) {
        limit_buffer(solver, buffer, level);
        return;
    }
    buffer->safe_level = level + (room - 0.5 * solver->packet_bytes) / buffer->link->flows;
    next = rdr_larger(next, buffer->safe_level);
    buffer->level = filling > 0 ? rdr_smaller(next, level + room / filling) : next;
    if (buffer->level < INFINITY) push_limit(solver, (rdr_rate_limit){buffer->level, NULL, buffer});
}

/* Stops a link if it is saturated at this level, and otherwise notes when it may be. Limits set
 * elsewhere only put that off, so a level in the heap is never too high. */
static void check_link(rdr_rate_solver *solver, rdr_fluid_link *link, uint32_t priority_class,
                       double level) {
    double sent = 0, wanted = 0, rising = 0;
    for (uint32_t i = 0; i < link->moving.count; i++) {
        const rdr_fluid_hop *hop = link->moving.items[i];
        if (solver->classes > 1 && hop->buffer->priority_class != priority_class) continue;
        sent += hop->weight * MIN(level, hop->step_bytes);
        wanted += hop->weight * hop->step_bytes;
        rising += hop->weight * (hop->step_bytes > level);
    }
    if (rising == 0 || wanted <= link->room_bytes) return;
    const double full_at = level + (link->room_bytes - sent) / rising;
    if (full_at > level * (1 + ROUNDING)) {
        push_limit(solver, (rdr_rate_limit){full_at, link, NULL});
        return;
    }
    link->level = level;
    for (uint32_t i = 0; i < solver->buffers_per_link; i++)
        link->buffers[i].limited |= link->buffers[i].priority_class == priority_class;
    for (uint32_t i = 0; i < link->moving.count; i++) {
        rdr_fluid_hop *hop = link->moving.items[i];
        if (solver->classes == 1 || hop->buffer->priority_class == priority_class)
            limit_hop(solver, hop, level);
    }
}

/* Without its safe level, a buffer would be summed anew for each limit downstream. */
static void resolve_doubts(rdr_rate_solver *solver, double level) {
    while (solver->in_doubt.count > 0) {
        rdr_fluid_buffer *buffer = solver->in_doubt.items[--solver->in_doubt.count];
        buffer->in_doubt = false;
        if (buffer->limited) continue;
        if (level >= buffer->safe_level) {
            check_buffer(solver, buffer, level);
        } else if (buffer->level > buffer->safe_level) {
            buffer->level = buffer->safe_level;
            push_limit(solver, (rdr_rate_limit){buffer->level, NULL, buffer});
        }
    }
}

static void fill_up_to(rdr_rate_solver *solver, uint32_t priority_class, double most) {
    while (solver->limit_count > 0 && solver->limits[0].level <= most) {
        const rdr_rate_limit next = pop_limit(solver);
        if (next.link)
            check_link(solver, next.link, priority_class, next.level);
        else if (!next.buffer->limited && next.buffer->level == next.level)
            check_buffer(solver, next.buffer, next.level);
        resolve_doubts(solver, next.level);
    }
}

/* The link that fills first usually relieves most others, so they enter the heap only after it. */
static void fill_class(rdr_rate_solver *solver, const rdr_partition *partition,
                       uint32_t priority_class) {
    rdr_rate_limit first = {INFINITY, NULL, NULL};
    for (uint32_t i = 0; i < partition->links.count; i++) {
        rdr_fluid_link *link = partition->links.items[i];
        for (rdr_fluid_buffer *buffer = link->buffers;
             partition->has_parked && buffer < link->buffers + solver->buffers_per_link; buffer++)
            if (buffer->priority_class == priority_class && rdr_buffer_is_blocked(solver, buffer))
                limit_buffer(solver, buffer, 0);
        if (link->room_bytes == 0)
            check_link(solver, link, priority_class, 0);
        else if (link->demand_bytes > link->room_bytes &&
                 link->room_bytes < first.level * link->flows)
            first = (rdr_rate_limit){link->room_bytes / link->flows, link, NULL};
    }
    resolve_doubts(solver, 0);
    if (first.link) {
        push_limit(solver, first);
        fill_up_to(solver, priority_class, first.level);
        for (uint32_t i = 0; i < partition->links.count; i++) {
            rdr_fluid_link *link = partition->links.items[i];
            if (link != first.link && link->room_bytes > 0 && link->demand_bytes > link->room_bytes)
                check_link(solver, link, priority_class, first.level);
        }
        resolve_doubts(solver, first.level);
    }
    fill_up_to(solver, priority_class, INFINITY);
}

/* A class gets only the time that those before it leave. */
static void take_room(const rdr_partition *partition, uint32_t priority_class) {
    for (uint32_t i = 0; i < partition->links.count; i++) {
        rdr_fluid_link *link = partition->links.items[i];
        const double room = link->room_bytes;
        for (uint32_t j = 0; j < link->moving.count; j++) {
            const rdr_fluid_hop *hop = link->moving.items[j];
            if (hop->buffer->priority_class == priority_class)
                link->room_bytes -= hop->weight * hop->step_bytes;
        }
        if (link->room_bytes < 100 * ROUNDING * room) link->room_bytes = 0;
    }
}

static void begin_step(rdr_rate_solver *solver, rdr_partition *partition) {
    const double step_ticks = partition->step_ticks;
    const uint32_t buffers = solver->buffers_per_link;
    bool has_parked = false;
    for (uint32_t i = 0; i < partition->links.count; i++) {
        rdr_fluid_link *link = partition->links.items[i];
        link->level = INFINITY;
        link->room_bytes = link->bytes_per_tick * step_ticks;
        link->demand_bytes = link->flows = 0;
        for (rdr_fluid_buffer *buffer = link->buffers; buffer < link->buffers + buffers; buffer++) {
            has_parked |= rdr_buffer_is_blocked(solver, buffer);
            buffer->limited = false;
            buffer->used_bytes = buffer->parked_bytes;
            buffer->gain_bytes = buffer->safe_level = 0;
            buffer->level = INFINITY;
        }
    }
    partition->has_parked = has_parked;
    for (uint32_t i = 0; i < partition->flows.count; i++) {
        rdr_fluid_flow *flow = partition->flows.items[i];
        const double weight = flow->hops->weight;
        double bytes = 0;
        rdr_fluid_hop *hop = flow->hops;
        for (;; hop++) {
            hop->step_bytes = bytes += hop->queued_bytes;
            hop->link->demand_bytes += weight * bytes;
            hop->link->flows += weight;
            if (hop->last) break;
            hop->buffer->used_bytes += weight * hop[1].queued_bytes;
        }
        flow->left_bytes = bytes;
        if (!flow->bundle) continue;
        if (flow->held_part > 0) doubt(solver, hop->buffer);
        limit_hop(solver, hop, flow->bundle->most_bytes_per_tick * step_ticks);
    }
}

/* Notes what a flow does in the step, and lowers `*steps` to when one of its queues is empty. */
static inline void follow_flow(rdr_fluid_flow *flow, double *steps) {
    const double weight = flow->hops->weight;
    const rdr_fluid_hop *hop = flow->hops;
    double in = 0, most = 0;
    bool meets_stall = false;
    for (;; hop++) {
        const double out = hop->step_bytes, loss = out - in;
        if ((loss > ROUNDING * in) & (hop->queued_bytes < *steps * loss))
            *steps = hop->queued_bytes / loss;
        if (hop->link->bytes_per_tick == 0) meets_stall |= in > 0 || hop->queued_bytes > 0;
        hop->link->demand_bytes += weight * out;
        most = rdr_larger(most, in = out);
        if (hop->last) break;
        hop->buffer->gain_bytes += weight * (out - hop[1].step_bytes);
    }
    hop->buffer->gain_bytes += flow->held_part * weight * in;
    flow->moves = most > 0;
    flow->meets_stall = meets_stall | ((in > 0) & (flow->held_part > 0));
}

/* Sums each link's bytes into `demand_bytes`, and lists the rounds and the flows that end. Returns
 * the steps until some queue is empty. */
static double follow_flows(rdr_rate_solver *solver, rdr_partition *partition) {
    for (uint32_t i = 0; i < partition->links.count; i++)
        ((rdr_fluid_link *)partition->links.items[i])->demand_bytes = 0;
    solver->rounds.count = solver->ending.count = 0;
    const uint64_t stamp = ++solver->stamp;
    double steps = INFINITY;
    bool needs_parking = false;
    for (uint32_t i = 0; i < partition->flows.count; i++) {
        rdr_fluid_flow *flow = partition->flows.items[i];
        follow_flow(flow, &steps);
        needs_parking |= !flow->moves | (flow->meets_stall != flow->stalled);
        rdr_fluid_round *round = flow->round;
        if (round->stamp != stamp) {
            round->stamp = stamp;
            round->sent_at = 0;
            round->left_bytes = round->step_bytes = 0;
            rdr_pointers_add(&solver->rounds, round);
        }
        const double sent_bytes = flow->end[-1].step_bytes;
        round->left_bytes += flow->left_bytes;
        round->step_bytes += sent_bytes;
        flow->sent_at = RDR_NEVER;
        if (sent_bytes >= flow->left_bytes * (1 - ROUNDING))
            rdr_pointers_add(&solver->ending, flow);
        else
            round->sent_at = RDR_NEVER;
    }
    partition->needs_parking = needs_parking;
    return steps;
}

static double steps_until_a_buffer_changes(const rdr_rate_solver *solver,
                                           const rdr_partition *partition) {
    double steps = INFINITY;
    for (uint32_t i = 0; i < partition->links.count; i++) {
        const rdr_fluid_link *link = partition->links.items[i];
        for (uint32_t j = 0; j < solver->buffers_per_link; j++) {
            const rdr_fluid_buffer *buffer = &link->buffers[j];
            const double gain = buffer->gain_bytes, noise = 100 * ROUNDING * link->demand_bytes;
            if (gain > noise)
                steps = MIN(steps, (buffer->size_bytes - buffer->used_bytes) / gain);
            else if (gain < -noise && buffer->limited && !rdr_link_is_saturated(link))
                steps = MIN(steps, DRAINED_PART * buffer->size_bytes / -gain);
        }
    }
    return steps;
}

/* The part of the step after which a flow that ends within it has been sent. */
static double part_of_step(const rdr_partition *partition, const rdr_fluid_flow *flow) {
    double part = 0;
    for (const rdr_fluid_hop *hop = flow->hops; hop < flow->end; hop++) {
        const rdr_fluid_link *link = hop->link;
        if (hop->step_bytes == 0) continue;
        const double own = rdr_link_is_saturated(link)
                               ? hop->step_bytes / link->level
                               : MIN(link->demand_bytes, link->flows * hop->step_bytes) /
                                     (link->bytes_per_tick * partition->step_ticks);
        part = MAX(part, own);
        if (hop->buffer->limited) part = MAX(part, hop->step_bytes / hop->buffer->level);
    }
    return MIN(part, 1);
}

static rdr_time after_steps(const rdr_partition *partition, double steps) {
    const double ticks = steps * partition->step_ticks * (1 - 1e-13);
    if (!(ticks < (double)RDR_TIME_LIMIT)) return RDR_NEVER;
    return rdr_after(partition->since, rdr_later(1, rdr_ticks_above(ticks)));
}

/* The first time at which some round has sent all its flows in the partition, if within the step.
 */
static rdr_time find_ends(const rdr_rate_solver *solver, const rdr_partition *partition) {
    for (uint32_t i = 0; i < solver->ending.count; i++) {
        rdr_fluid_flow *flow = solver->ending.items[i];
        flow->sent_at = after_steps(partition, part_of_step(partition, flow));
        flow->round->sent_at = rdr_later(flow->round->sent_at, flow->sent_at);
    }
    rdr_time first = RDR_NEVER;
    for (uint32_t i = 0; i < solver->rounds.count; i++)
        first = rdr_earlier(first, ((const rdr_fluid_round *)solver->rounds.items[i])->sent_at);
    return first;
}

/* Returns when the first round ends, if within the step. */
static rdr_time solve_step(rdr_rate_solver *solver, rdr_partition *partition) {
    begin_step(solver, partition);
    for (uint32_t i = 0; i < solver->classes; i++) {
        if (i > 0) take_room(partition, i - 1);
        fill_class(solver, partition, i);
    }
    const double queue_steps = follow_flows(solver, partition);
    const double buffer_steps = steps_until_a_buffer_changes(solver, partition);
    const double steps = partition->weights_change ? 1 : MIN(queue_steps, buffer_steps);
    partition->steady = steps > 1 + 1e-6;
    const rdr_time end = find_ends(solver, partition);
    partition->until = rdr_earlier(after_steps(partition, MAX(1, steps)), end);
    return end;
}

/* A flow that has its one link to itself just runs at the link's rate. */
static bool solve_lone_hop(const rdr_rate_solver *solver, rdr_partition *partition) {
    rdr_fluid_flow *flow = partition->flows.items[0];
    rdr_fluid_hop *hop = flow->hops;
    if (partition->flows.count > 1 || !hop->last || flow->bundle) return false;
    rdr_fluid_buffer *buffer = hop->buffer;
    const double rate = rdr_buffer_is_blocked(solver, buffer) ? 0 : buffer->link->bytes_per_tick;
    buffer->limited = false;
    hop->step_bytes = rate * partition->step_ticks;
    partition->steady = true;
    flow->moves = rate > 0;
    flow->meets_stall = hop->link->bytes_per_tick == 0;
    partition->needs_parking = !flow->moves || flow->stalled;
    partition->until = flow->sent_at =
        rate > 0 ? after_steps(partition, hop->queued_bytes / hop->step_bytes) : RDR_NEVER;
    return true;
}

/* A step gives only mean rates. If one round ends early in it and others go on, it is cut there. */
void rdr_solve_rates(rdr_rate_solver *solver, rdr_partition *partition) {
    if (solve_lone_hop(solver, partition)) return;
    const rdr_time end = solve_step(solver, partition);
    if (partition->round_count == 1 || partition->crowded || end >= after_steps(partition, 0.9))
        return;
    partition->step_ticks = (double)(end - partition->since) + 1;
    solve_step(solver, partition);
}
