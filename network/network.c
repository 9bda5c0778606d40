/* Runs each transfer's plan on an engine, round after round, and keeps the accounts of the links
 * and transfers. The cost is that of the engine, and a pass over a round's links at each end. */
#include "network/network.h"

#include "network/collective/plan.h"
#include "network/engine.h"

#include "core/queue.h"

#include <glib.h>
#include <stdlib.h>

typedef struct {
    int64_t delivered_bytes; /* On the wire, of the rounds that have ended. */
    rdr_time share_since;
    /* These three are as of `share_since`. */
    double sent_bytes, busy_ticks, full_rate_ticks;
    bool used;
} link_account;

typedef struct {
    double sent_bytes, busy_ticks;
} link_reading;

typedef struct active_transfer active_transfer;

/* The progress of one chain of a plan's stages. */
typedef struct {
    rdr_round round; /* First, so that the engine's round is also its chain. */
    active_transfer *owner;
    const rdr_planned_stage *stage;
    int32_t rounds_done;
    link_reading *readings; /* Of the round's links when it started. */
    rdr_time queued, stalled_before;
} chain_run;

struct active_transfer {
    GList entry; /* In the network's `open` or `ended`. */
    rdr_transfer transfer;
    rdr_plan_lease lease;
    rdr_completion completion;
    uint64_t serial;
    rdr_time start, latency; /* The second is of its latest round's routes. */
    rdr_stall_clock stalls;
    int32_t open_chains;
    chain_run chains[];
};

struct rdr_network {
    rdr_arena arena;
    rdr_link_states links;
    link_account *accounts;
    const rdr_engine_ops *ops;
    void *engine;
    rdr_planner *planner;
    rdr_circuits *circuits;
    rdr_link_watcher watcher;
    rdr_time now, all_to_all_delay;
    rdr_time quiet_until; /* Nothing happens before, unless a transfer starts or a rate changes. */
    rdr_queue timers;     /* Chains that wait for their next round, or for their end. */
    GQueue open, ended;
    uint64_t next_serial;
};

static rdr_status assemble(rdr_network *network, rdr_error *err) {
    const rdr_fabric *fabric = network->links.fabric;
    const int32_t links = fabric->info.link_count;
    network->links.shares = RDR_NEW(&network->arena, double, links);
    network->links.sent_bytes = RDR_NEW(&network->arena, double, links);
    network->accounts = RDR_NEW(&network->arena, link_account, links);
    if (network->arena.failed) return rdr_out_of_memory(err);
    for (int32_t link = 0; link < links; link++)
        network->links.shares[link] = 1;
    network->ops = fabric->engine == RDR_ENGINE_EXACT ? &rdr_packet_engine
                   : fabric->memoise                  ? &rdr_cached_fluid_engine
                                                      : &rdr_fluid_engine;
    network->engine = network->ops->create(&network->links);
    if (!network->engine) return rdr_out_of_memory(err);
    RDR_TRY(rdr_circuits_create(fabric, &network->circuits, err));
    return rdr_planner_create(fabric, network->circuits, &network->planner, err);
}

rdr_status rdr_network_create(const rdr_fabric *fabric, rdr_time all_to_all_delay,
                              rdr_network **network, rdr_error *err) {
    if (all_to_all_delay < 0 || rdr_after(fabric->all_to_all_delay, all_to_all_delay) == RDR_NEVER)
        return rdr_fail(err, RDR_EINPUT, "the delay before an all-to-all must be from 0 to %g s",
                        RDR_TIME_LIMIT_S);
    rdr_network *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    made->links.fabric = fabric;
    made->all_to_all_delay = fabric->all_to_all_delay + all_to_all_delay;
    const rdr_status status = assemble(made, err);
    if (status == RDR_OK)
        *network = made;
    else
        rdr_network_free(made);
    return status;
}

static void free_transfer(rdr_network *network, GQueue *list) {
    active_transfer *active = g_queue_pop_head_link(list)->data;
    rdr_planner_release(network->planner, active->lease);
    free(active);
}

void rdr_network_free(rdr_network *network) {
    if (!network) return;
    if (network->engine) network->ops->free(network->engine);
    while (network->open.head)
        free_transfer(network, &network->open);
    while (network->ended.head)
        free_transfer(network, &network->ended);
    rdr_planner_free(network->planner);
    rdr_circuits_free(network->circuits);
    rdr_queue_clear(&network->timers);
    rdr_arena_clear(&network->arena);
    free(network);
}

/* Links. */

static link_reading read_link(const rdr_network *network, int32_t link) {
    const link_account *account = &network->accounts[link];
    const double sent_bytes = network->links.sent_bytes[link], share = network->links.shares[link];
    const double ticks =
        (sent_bytes - account->sent_bytes) * network->links.fabric->limits[link].ticks_per_byte;
    return (link_reading){sent_bytes, account->busy_ticks + (share > 0 ? ticks / share : ticks)};
}

static double full_rate_ticks(const rdr_network *network, int32_t link) {
    const link_account *account = &network->accounts[link];
    return account->full_rate_ticks +
           network->links.shares[link] * (double)(network->now - account->share_since);
}

static rdr_status set_share(rdr_network *network, int32_t link, double share, rdr_error *err) {
    const double before = network->links.shares[link];
    if (share == before) return RDR_OK;
    network->quiet_until = 0;
    link_account *account = &network->accounts[link];
    account->full_rate_ticks = full_rate_ticks(network, link);
    account->share_since = network->now;
    RDR_TRY(network->ops->set_share(network->engine, link, share, network->now, err));
    const double sent_bytes = network->links.sent_bytes[link] - account->sent_bytes;
    account->sent_bytes += sent_bytes;
    account->busy_ticks +=
        sent_bytes * network->links.fabric->limits[link].ticks_per_byte / (before > 0 ? before : 1);
    return RDR_OK;
}

static rdr_status use_link(rdr_network *network, int32_t link, rdr_error *err) {
    const rdr_link_watcher *watcher = &network->watcher;
    network->accounts[link].used = true;
    return watcher->first_use
               ? set_share(network, link, watcher->first_use(watcher->context, link), err)
               : RDR_OK;
}

/* Transfers. */

static rdr_status set_timer(rdr_network *network, chain_run *chain, rdr_time time, rdr_error *err) {
    if (time == RDR_NEVER)
        return rdr_fail(err, RDR_ESIMULATION, "a transfer goes on beyond the clock's %g s",
                        RDR_TIME_LIMIT_S);
    network->quiet_until = rdr_earlier(network->quiet_until, time);
    return rdr_queue_push(&network->timers, time, (uintptr_t)chain) ? RDR_OK
                                                                    : rdr_out_of_memory(err);
}

static rdr_status start_round(rdr_network *network, chain_run *chain, rdr_error *err) {
    const rdr_flow_set traffic = chain->stage->traffic;
    chain->round.traffic = traffic;
    chain->round.start = network->now;
    chain->round.serial = network->next_serial++;
    chain->stalled_before = chain->owner->stalls.total;
    for (uint32_t i = 0; i < traffic.shape->link_count; i++)
        if (!network->accounts[traffic.links[i]].used)
            RDR_TRY(use_link(network, traffic.links[i], err));
    RDR_TRY(network->ops->start(network->engine, &chain->round, err));
    for (uint32_t i = 0; i < traffic.shape->link_count; i++)
        chain->readings[i] = read_link(network, traffic.links[i]);
    return RDR_OK;
}

/* By how much other traffic raised the busy time of the round's busiest link. */
static rdr_time time_queued(const rdr_network *network, const chain_run *chain) {
    const rdr_flow_set *traffic = &chain->round.traffic;
    double busiest = 0, busiest_alone = 0;
    for (uint32_t i = 0; i < traffic->shape->link_count; i++) {
        const link_reading now = read_link(network, traffic->links[i]);
        const double bytes = now.sent_bytes - chain->readings[i].sent_bytes;
        const double busy = now.busy_ticks - chain->readings[i].busy_ticks;
        const double own_bytes = (double)traffic->shape->link_bytes[i];
        const double own = bytes > own_bytes * (1 + 1e-6) + 1 ? busy * own_bytes / bytes : busy;
        if (busy > busiest) busiest = busy;
        if (own > busiest_alone) busiest_alone = own;
    }
    const rdr_time running =
        network->now - chain->round.start - (chain->owner->stalls.total - chain->stalled_before);
    return rdr_later(0, llround(fmin(busiest, (double)running) - busiest_alone));
}

static rdr_status end_round(rdr_network *network, chain_run *chain, rdr_error *err) {
    const rdr_planned_stage *stage = chain->stage;
    const rdr_flow_shape *shape = stage->traffic.shape;
    network->links.totals.flows += shape->flow_count;
    network->links.totals.bytes += shape->payload_bytes;
    network->links.totals.packet_hops += shape->packet_hops;
    for (uint32_t i = 0; i < shape->link_count; i++)
        network->accounts[stage->traffic.links[i]].delivered_bytes += shape->link_bytes[i];
    chain->queued += time_queued(network, chain);
    chain->owner->latency = shape->latency;
    rdr_time next = rdr_later(network->now, rdr_after(chain->round.start, stage->least_round));
    if (++chain->rounds_done == stage->rounds) {
        chain->rounds_done = 0;
        chain->stage = stage->next;
        if (chain->stage) next = rdr_after(next, chain->stage->delay);
    }
    return set_timer(network, chain, next, err);
}

/* Transfers that end together are reported in the order in which they were started. */
static void end_transfer(rdr_network *network, active_transfer *active) {
    const rdr_stall_clock *stalls = &active->stalls;
    const rdr_time running = network->now - active->start - stalls->total;
    active->completion.finish = network->now;
    active->completion.stalled = stalls->total;
    active->completion.barely_caught =
        stalls->total > 0 && (double)(network->now - stalls->end - active->latency) <
                                 RDR_BARELY_CAUGHT * (double)running;
    rdr_circuits_release(network->circuits, &active->transfer, network->now);
    g_queue_unlink(&network->open, &active->entry);
    GList *before = network->ended.tail;
    for (; before; before = before->prev) {
        const active_transfer *other = before->data;
        if (other->completion.finish < network->now || other->serial < active->serial) break;
    }
    g_queue_insert_after_link(&network->ended, before, &active->entry);
}

static rdr_status ring_timer(rdr_network *network, rdr_error *err) {
    chain_run *chain = rdr_event_pointer(rdr_queue_pop(&network->timers));
    network->links.totals.events++;
    if (chain->stage) return start_round(network, chain, err);
    active_transfer *active = chain->owner;
    active->completion.queued = rdr_later(active->completion.queued, chain->queued);
    if (--active->open_chains == 0) end_transfer(network, active);
    return RDR_OK;
}

/* At each instant rounds end, then timers ring, and last of all data moves on. */
static rdr_status run(rdr_network *network, rdr_time limit, bool to_completion, rdr_error *err) {
    for (;;) {
        if (to_completion && network->ended.head) limit = rdr_earlier(limit, network->now);
        const rdr_time timer = rdr_queue_next(&network->timers), stop = rdr_earlier(limit, timer);
        rdr_round *ended = NULL;
        rdr_time finish = 0;
        RDR_TRY(network->ops->advance(network->engine, stop, &ended, &finish, err));
        network->quiet_until = ended ? 0 : rdr_earlier(finish, timer);
        if (!ended && stop == RDR_NEVER) return RDR_OK;
        network->now = rdr_later(network->now, ended ? finish : stop);
        if (!ended && timer > limit) return RDR_OK;
        RDR_TRY(ended ? end_round(network, (chain_run *)ended, err) : ring_timer(network, err));
    }
}

rdr_status rdr_network_advance(rdr_network *network, rdr_time limit, bool *completed,
                               rdr_completion *completion, rdr_error *err) {
    *completed = false;
    if (!network->ended.head && limit >= network->quiet_until)
        RDR_TRY(run(network, limit, true, err));
    if (!network->ended.head) return RDR_OK;
    *completed = true;
    *completion = ((const active_transfer *)network->ended.head->data)->completion;
    free_transfer(network, &network->ended);
    return RDR_OK;
}

static rdr_status move_to(rdr_network *network, rdr_time now, rdr_error *err) {
    if (now == network->now) return RDR_OK;
    if (now < network->now || now > RDR_TIME_LIMIT)
        return rdr_fail(err, RDR_ESIMULATION,
                        "the network's clock is at %.12g s and cannot go to %.12g s",
                        rdr_seconds(network->now), rdr_seconds(now));
    return run(network, now, false, err);
}

/* A plan without traffic still has one chain, which ends as it starts. */
static rdr_status open_transfer(rdr_network *network, const rdr_transfer *transfer, uint64_t token,
                                rdr_plan_lease lease, rdr_time start, rdr_error *err) {
    const rdr_transfer_plan *plan = lease.plan;
    const size_t chains = plan->chain_count > 0 ? plan->chain_count : 1;
    active_transfer *active = malloc(sizeof *active + chains * sizeof(chain_run) +
                                     plan->most_links * sizeof(link_reading));
    if (!active) {
        rdr_planner_release(network->planner, lease);
        return rdr_out_of_memory(err);
    }
    *active = (active_transfer){.entry.data = active,
                                .transfer = *transfer,
                                .lease = lease,
                                .completion.token = token,
                                .serial = network->next_serial++,
                                .start = start,
                                .open_chains = (int32_t)chains};
    g_queue_push_tail_link(&network->open, &active->entry);
    const int32_t last_class = network->links.fabric->classes - 1;
    link_reading *readings = (link_reading *)&active->chains[chains];
    for (size_t i = 0; i < chains; i++) {
        const rdr_stage_chain chain =
            plan->chain_count > 0 ? plan->chains[i] : (rdr_stage_chain){0};
        active->chains[i] =
            (chain_run){.round = {.priority_class = (uint32_t)MIN(transfer->priority, last_class),
                                  .stalls = &active->stalls},
                        .owner = active,
                        .stage = chain.first,
                        .readings = readings};
        readings += chain.most_links;
        RDR_TRY(set_timer(network, &active->chains[i],
                          rdr_after(start, chain.first ? chain.first->delay : 0), err));
    }
    return RDR_OK;
}

rdr_status rdr_network_start(rdr_network *network, const rdr_transfer *transfer, uint64_t token,
                             rdr_time now, rdr_error *err) {
    RDR_TRY(rdr_transfer_check(network->links.fabric, transfer, err));
    RDR_TRY(move_to(network, now, err));
    const bool all_to_all = transfer->pattern == RDR_PATTERN_ALL_TO_ALL;
    rdr_time start = rdr_after(now, all_to_all ? network->all_to_all_delay : 0);
    RDR_TRY(rdr_circuits_claim(network->circuits, transfer, now, &start, err));
    if (start == RDR_NEVER)
        return rdr_fail(err, RDR_ESIMULATION, "an all-to-all starts beyond the clock's %g s",
                        RDR_TIME_LIMIT_S);
    rdr_plan_lease lease;
    RDR_TRY(rdr_planner_lease(network->planner, transfer, &lease, err));
    rdr_network_totals *totals = &network->links.totals;
    if (transfer->pattern != RDR_PATTERN_SEND && lease.plan->chain_count > 0)
        (all_to_all ? totals->all_to_alls : totals->reductions)[lease.plan->algorithm]++;
    return open_transfer(network, transfer, token, lease, start, err);
}

void rdr_network_watch(rdr_network *network, rdr_link_watcher watcher) {
    network->watcher = watcher;
}

static bool has_link(const rdr_network *network, int32_t link) {
    return link >= 0 && link < network->links.fabric->info.link_count;
}

rdr_status rdr_network_set_rate(rdr_network *network, int32_t link, double share, rdr_time now,
                                rdr_error *err) {
    if (!has_link(network, link))
        return rdr_fail(err, RDR_EINPUT, "the fabric has no link %d", link);
    if (!(share >= 0 && share <= 1))
        return rdr_fail(err, RDR_EINPUT, "a link runs at 0 to 1 of its bandwidth, not %g", share);
    RDR_TRY(move_to(network, now, err));
    return set_share(network, link, share, err);
}

rdr_network_totals rdr_network_count(const rdr_network *network) {
    return network->links.totals;
}

rdr_link_load rdr_network_link_load(const rdr_network *network, int32_t link) {
    if (!has_link(network, link)) return (rdr_link_load){0};
    return (rdr_link_load){network->accounts[link].delivered_bytes,
                           llround(read_link(network, link).busy_ticks)};
}

bool rdr_network_link_blocks(const rdr_network *network, int32_t link) {
    return has_link(network, link) && network->links.shares[link] == 0 &&
           network->ops->has_queue(network->engine, link);
}

/* Self-checks. */

static rdr_status explain_unfinished(const rdr_network *network, rdr_error *err) {
    const rdr_fabric *fabric = network->links.fabric;
    for (int32_t link = 0; link < fabric->info.link_count; link++)
        if (rdr_network_link_blocks(network, link))
            return rdr_fail(err, RDR_ESIMULATION,
                            "the link %s stalled at %.9g s and never recovers; data waits for it",
                            rdr_fabric_label(fabric, link).text,
                            rdr_seconds(network->accounts[link].share_since));
    g_autoptr(GString) waiting = g_string_new("");
    for (int32_t link = 0; link < fabric->info.link_count && waiting->len < sizeof err->message;
         link++)
        if (network->ops->has_queue(network->engine, link))
            g_string_append_printf(waiting, "\n  %s", rdr_fabric_label(fabric, link).text);
    if (waiting->len == 0)
        return rdr_fail(err, RDR_ESIMULATION, "transfers that have not finished: %u",
                        network->open.length);
    return rdr_fail(err, RDR_ESIMULATION,
                    "data is left at these links, which are in a deadlock or too slow to send it "
                    "within the clock's %g s:%s",
                    RDR_TIME_LIMIT_S, waiting->str);
}

/* What is wrong with a link of a network that should be empty, or NULL. */
static const char *link_fault(const rdr_network *network, int32_t link) {
    const double bytes = (double)network->accounts[link].delivered_bytes;
    /* The fast engine lets a flow that ends within a step take its bytes a little early. */
    const double slack = network->ops == &rdr_packet_engine ? 1e-6 : 0.05;
    if (fabs(network->links.sent_bytes[link] - bytes) > 1e-6 * bytes + 1)
        return "did not send the bytes routed over it";
    if (bytes * network->links.fabric->limits[link].ticks_per_byte >
        full_rate_ticks(network, link) * (1 + slack) + 1)
        return "sent more than its rate allows";
    return network->ops->is_clear(network->engine, link)
               ? NULL
               : "still has data queued, or did not get its credit back";
}

rdr_status rdr_network_check(const rdr_network *network, rdr_error *err) {
    if (network->open.head) return explain_unfinished(network, err);
    for (int32_t link = 0; link < network->links.fabric->info.link_count; link++) {
        const char *fault = link_fault(network, link);
        if (fault)
            return rdr_fail(err, RDR_ESIMULATION, "self-check failed: the link %s %s",
                            rdr_fabric_label(network->links.fabric, link).text, fault);
    }
    return RDR_OK;
}
