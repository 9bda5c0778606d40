#include "network/collective/plan.h"

#include "core/names.h"
#include "core/random.h"
#include "network/collective/choice.h"
#include "network/topology/near_memory.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* A store that has grown past this takes no more plans, and is freed after its last lease. Drawn
 * sizes do not come again, so their store is retired far sooner, with the next draw. */
enum { STORE_BYTES = 96 << 20, DRAWN_STORE_BYTES = 4 << 20 };
enum { RECENT_MATRICES = 256 };

typedef struct {
    const void *copy;
    size_t size;
} recent_matrix;

typedef struct rdr_plan_store {
    rdr_arena arena;
    rdr_pool lists, plans, shapes;
    recent_matrix recent[RECENT_MATRICES];
    size_t other_bytes;
    int64_t leases;
} plan_store;

struct rdr_planner {
    rdr_library library;
    const rdr_circuits *circuits;
    rdr_router router;
    rdr_collective_schedule schedule;
    plan_store *stores[2]; /* For fixed sizes, and for drawn ones. */
    plan_store *store;     /* Of the plan in hand. */
    int32_t draw;
};

static rdr_status check_members(const rdr_fabric *fabric, const rdr_transfer *transfer,
                                rdr_error *err) {
    if (transfer->pattern == RDR_PATTERN_SEND && transfer->member_count != 2)
        return rdr_fail(err, RDR_EINPUT, "a send needs two GPUs, not %d", transfer->member_count);
    if (transfer->member_count < 1 || transfer->member_count > RDR_MAX_HOSTS)
        return rdr_fail(err, RDR_EINPUT, "a collective needs from 1 to %d GPUs, not %d",
                        RDR_MAX_HOSTS, transfer->member_count);
    for (int32_t i = 0; i < transfer->member_count; i++)
        if ((transfer->members[i] < 0 || transfer->members[i] >= fabric->info.hosts) &&
            !(transfer->pattern == RDR_PATTERN_SEND &&
              rdr_is_near_memory(fabric, transfer->members[i])))
            return rdr_fail_at(err, RDR_EINPUT, (rdr_origin){.file = fabric->file},
                               "there is no host %d: the fabric has hosts 0 to %d",
                               transfer->members[i], fabric->info.hosts - 1);
    return RDR_OK;
}

static size_t matrix_cells(const rdr_transfer *transfer) {
    const size_t side = (size_t)transfer->member_count;
    return transfer->pattern == RDR_PATTERN_ALL_TO_ALL && transfer->matrix ? side * side : 0;
}

rdr_status rdr_transfer_check(const rdr_fabric *fabric, const rdr_transfer *transfer,
                              rdr_error *err) {
    if ((uint32_t)transfer->pattern > RDR_PATTERN_ALL_GATHER)
        return rdr_fail(err, RDR_EINPUT, "%d is no transfer pattern", (int)transfer->pattern);
    RDR_TRY(check_members(fabric, transfer, err));
    if (transfer->priority < 0 || transfer->path < 0)
        return rdr_fail(err, RDR_EINPUT, "a transfer's priority and path cannot be negative");
    const size_t cells = matrix_cells(transfer);
    const int64_t *sizes = cells > 0 ? transfer->matrix : &transfer->bytes;
    int64_t signs = *sizes;
    for (size_t i = 0; i < cells; i++)
        signs |= sizes[i];
    if (signs >= 0) return RDR_OK;
    while (*sizes >= 0)
        sizes++;
    return rdr_fail(err, RDR_EINPUT, "a transfer cannot have %lld bytes", (long long)*sizes);
}

rdr_status rdr_planner_create(const rdr_fabric *fabric, const rdr_circuits *circuits,
                              rdr_planner **planner, rdr_error *err) {
    rdr_library library;
    if (!rdr_library_for(fabric->collectives.gpu, &library)) {
        char known[256];
        rdr_name_join(rdr_collective_gpu_name, known, sizeof known);
        return rdr_fail_key(err, "network.collectives.gpu",
                            "the costs of collectives are not known for \"%.60s\"; choose %s",
                            fabric->collectives.gpu, known);
    }
    *planner = calloc(1, sizeof **planner);
    if (!*planner) return rdr_out_of_memory(err);
    **planner = (rdr_planner){.library = library, .circuits = circuits, .router.fabric = fabric};
    return RDR_OK;
}

static void free_if_unused(const rdr_planner *planner, plan_store *store) {
    if (!store || store == planner->stores[0] || store == planner->stores[1] || store->leases > 0)
        return;
    rdr_pool_clear(&store->lists);
    rdr_pool_clear(&store->plans);
    rdr_pool_clear(&store->shapes);
    rdr_arena_clear(&store->arena);
    free(store);
}

static void retire_store(rdr_planner *planner, bool drawn) {
    plan_store *store = planner->stores[drawn];
    planner->stores[drawn] = NULL;
    free_if_unused(planner, store);
}

void rdr_planner_free(rdr_planner *planner) {
    if (!planner) return;
    retire_store(planner, false);
    retire_store(planner, true);
    rdr_router_clear(&planner->router);
    rdr_schedule_clear(&planner->schedule);
    free(planner);
}

void rdr_planner_release(rdr_planner *planner, rdr_plan_lease lease) {
    lease.store->leases--;
    free_if_unused(planner, lease.store);
}

/* Leaves one round's part of each message. The sum over all messages stays within a round's byte.
 */
static size_t divide_messages(rdr_message *messages, size_t count, int32_t rounds) {
    size_t kept = 0;
    int64_t carry = rounds - 1;
    for (size_t i = 0; i < count; i++) {
        const int64_t bytes = messages[i].bytes + carry;
        carry = bytes % rounds;
        messages[kept] = messages[i];
        messages[kept].bytes = bytes / rounds;
        kept += messages[kept].bytes > 0;
    }
    return kept;
}

static rdr_status plan_stage(rdr_planner *planner, const rdr_stage *stage, rdr_path_choice choice,
                             rdr_planned_stage *planned, rdr_error *err) {
    rdr_router *router = &planner->router;
    plan_store *store = planner->store;
    rdr_message *messages = planner->schedule.messages + stage->first_message;
    choice.avoids_gateway_queues = stage->avoids_gateway_queues;
    RDR_TRY(rdr_router_route(router, messages, stage->message_count, choice, err));
    const rdr_stage_timing timing = rdr_time_stage(stage, router);
    if (stage->repeats <= 1 && timing.rounds > 1)
        RDR_TRY(rdr_router_route(router, messages,
                                 divide_messages(messages, stage->message_count, timing.rounds),
                                 choice, err));
    *planned = (rdr_planned_stage){.rounds = timing.rounds,
                                   .delay = rdr_ticks(timing.delay_s),
                                   .least_round = rdr_ticks(timing.least_round_s)};
    store->other_bytes += sizeof *planned + router->link_count * sizeof(int32_t);
    return rdr_router_keep(router, &store->shapes, &store->arena, &planned->traffic, err);
}

/* A stage without messages is left out, and passes its start-up time on to the next. */
static rdr_status plan_schedule(rdr_planner *planner, rdr_path_choice choice,
                                rdr_transfer_plan *plan, rdr_error *err) {
    const rdr_collective_schedule *schedule = &planner->schedule;
    rdr_arena *arena = &planner->store->arena;
    rdr_stage_chain *chains = RDR_NEW(arena, rdr_stage_chain, schedule->stage_count);
    rdr_planned_stage *next = RDR_NEW(arena, rdr_planned_stage, schedule->stage_count);
    if (!chains || !next || schedule->failed) return rdr_out_of_memory(err);
    plan->most_paths = 1;
    rdr_planned_stage *last = NULL;
    double start_s = 0;
    for (size_t i = 0; i < schedule->stage_count; i++) {
        rdr_stage stage = schedule->stages[i];
        if (stage.begins_chain) last = NULL;
        stage.costs.start_s += stage.begins_chain ? 0 : start_s;
        start_s = stage.message_count > 0 ? 0 : stage.costs.start_s;
        if (stage.message_count == 0) continue;
        RDR_TRY(plan_stage(planner, &stage, choice, next, err));
        *(last ? &last->next : &chains[plan->chain_count++].first) = next;
        last = next++;
        rdr_stage_chain *chain = &chains[plan->chain_count - 1];
        chain->most_links = MAX(chain->most_links, planner->router.link_count);
        plan->most_paths = MAX(plan->most_paths, planner->router.most_paths);
    }
    for (size_t i = 0; i < plan->chain_count; i++)
        plan->most_links += chains[i].most_links;
    plan->chains = chains;
    return RDR_OK;
}

static rdr_status make_plan(rdr_planner *planner, const rdr_transfer *transfer,
                            const rdr_circuits *circuits, rdr_transfer_plan *plan, rdr_error *err) {
    *plan = (rdr_transfer_plan){0};
    if (transfer->pattern == RDR_PATTERN_SEND) {
        rdr_schedule_reset(&planner->schedule);
        rdr_schedule_add_stage(&planner->schedule, (rdr_stage){0});
        rdr_schedule_send(&planner->schedule, transfer->members[0], transfer->members[1],
                          (double)transfer->bytes);
    } else {
        RDR_TRY(rdr_choose_schedule(&planner->library, transfer, &planner->router,
                                    &planner->schedule, &plan->algorithm, err));
    }
    return plan_schedule(planner, (rdr_path_choice){.path = transfer->path, .circuits = circuits},
                         plan, err);
}

/* Comparing is far quicker than hashing, so the copy last found for an address is tried first. */
static const void *find_matrix(plan_store *store, const int64_t *matrix, size_t cells) {
    const size_t size = cells * sizeof *matrix;
    recent_matrix *recent = &store->recent[rdr_mix(0, (uintptr_t)matrix) % RECENT_MATRICES];
    if (recent->size != size || memcmp(recent->copy, matrix, size) != 0) {
        recent->copy = rdr_pool_find(&store->lists, &store->arena, matrix, size, 0);
        recent->size = recent->copy ? size : 0;
    }
    return recent->copy;
}

/* The place of a transfer's plan, which has no `chains` until it is made. Arrays are compared by
 * their contents, since callers reuse their memory. */
static rdr_transfer_plan *find_plan(plan_store *store, const rdr_transfer *transfer) {
    const size_t cells = matrix_cells(transfer);
    const void *members = rdr_pool_find(&store->lists, &store->arena, transfer->members,
                                        (size_t)transfer->member_count * sizeof(int32_t), 0);
    const void *matrix = cells > 0 ? find_matrix(store, transfer->matrix, cells) : NULL;
    const rdr_expert_routing *routing = &transfer->routing;
    const int64_t key[] = {(intptr_t)members,
                           (intptr_t)matrix,
                           transfer->bytes,
                           transfer->path,
                           transfer->pattern * 4 + transfer->transposed * 2 + transfer->bare,
                           routing->experts,
                           routing->top_k,
                           INT64_C(2) * routing->node_limit + routing->returning};
    return store->arena.failed ? NULL
                               : rdr_pool_find(&store->plans, &store->arena, key, sizeof key,
                                               sizeof(rdr_transfer_plan));
}

/* NULL if out of memory. */
static plan_store *store_for(rdr_planner *planner, int32_t draw) {
    const bool drawn = draw != 0;
    const plan_store *store = planner->stores[drawn];
    const size_t most = drawn && draw != planner->draw ? DRAWN_STORE_BYTES : STORE_BYTES;
    if (drawn) planner->draw = draw;
    if (store &&
        store->lists.bytes + store->plans.bytes + store->shapes.bytes + store->other_bytes > most)
        retire_store(planner, drawn);
    if (!planner->stores[drawn]) planner->stores[drawn] = calloc(1, sizeof *store);
    return planner->stores[drawn];
}

rdr_status rdr_planner_lease(rdr_planner *planner, const rdr_transfer *transfer,
                             rdr_plan_lease *lease, rdr_error *err) {
    plan_store *store = planner->store = store_for(planner, transfer->draw);
    if (!store) return rdr_out_of_memory(err);
    /* Circuits change from one all-to-all to the next, so those are planned anew. */
    const rdr_circuits *circuits =
        transfer->pattern == RDR_PATTERN_ALL_TO_ALL ? planner->circuits : NULL;
    rdr_transfer_plan *plan =
        circuits ? RDR_NEW(&store->arena, rdr_transfer_plan, 1) : find_plan(store, transfer);
    if (!plan) return rdr_out_of_memory(err);
    if (!plan->chains) RDR_TRY(make_plan(planner, transfer, circuits, plan, err));
    store->leases++;
    *lease = (rdr_plan_lease){plan, store};
    return RDR_OK;
}
