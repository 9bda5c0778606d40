/* A cache around the fluid engine, after Wormhole (NSDI 2026). A round that has its links to
 * itself, at their full rates, always takes the same time. Once that is known for its shape, such a
 * round only reserves its links and sets a timer. If other traffic comes or a rate changes before
 * the timer rings, the round is simulated from its start after all. The cache changes no result. */
#include "core/queue.h"
#include "network/engine.h"

#include <glib.h>
#include <stdlib.h>

typedef struct {
    rdr_round *round; /* NULL once it has been disturbed. */
    bool replayed;    /* Or else it is being simulated, to learn its time. */
} lone_round;

typedef struct {
    uint32_t rounds;
    lone_round *reserved_by;
} link_use;

typedef struct {
    rdr_link_states *states;
    void *inner;
    link_use *links;
    rdr_queue timers; /* Each owns a replayed `lone_round`. */
} round_cache;

static const rdr_engine_ops *const inner = &rdr_fluid_engine;

static void reserve(round_cache *cache, const rdr_round *round, lone_round *lone) {
    for (uint32_t i = 0; i < round->traffic.shape->link_count; i++)
        cache->links[round->traffic.links[i]].reserved_by = lone;
}

static rdr_status disturb(round_cache *cache, int32_t link, rdr_error *err) {
    lone_round *lone = cache->links[link].reserved_by;
    if (!lone) return RDR_OK;
    rdr_round *round = lone->round;
    reserve(cache, round, NULL);
    cache->states->totals.episodes_disturbed++;
    lone->round = NULL;
    if (lone->replayed) return inner->start(cache->inner, round, err);
    g_free(lone);
    return RDR_OK;
}

static rdr_status start(void *self, rdr_round *round, rdr_error *err) {
    round_cache *cache = self;
    const rdr_flow_shape *shape = round->traffic.shape;
    bool alone = true;
    for (uint32_t i = 0; i < shape->link_count; i++) {
        const int32_t link = round->traffic.links[i];
        RDR_TRY(disturb(cache, link, err));
        alone &= cache->links[link].rounds++ == 0 && cache->states->shares[link] == 1;
    }
    if (!alone) return inner->start(cache->inner, round, err);
    cache->states->totals.episodes++;
    const rdr_time end = shape->time_alone ? rdr_after(round->start, shape->time_alone) : RDR_NEVER;
    lone_round *lone = g_new(lone_round, 1);
    *lone = (lone_round){round, end != RDR_NEVER};
    if (lone->replayed && !rdr_queue_push(&cache->timers, end, (uintptr_t)lone)) {
        g_free(lone);
        return rdr_out_of_memory(err);
    }
    reserve(cache, round, lone);
    return lone->replayed ? RDR_OK : inner->start(cache->inner, round, err);
}

static rdr_status set_share(void *self, int32_t link, double share, rdr_time now, rdr_error *err) {
    round_cache *cache = self;
    RDR_TRY(disturb(cache, link, err));
    return inner->set_share(cache->inner, link, share, now, err);
}

static void end_round(round_cache *cache, const rdr_round *round, rdr_time finish) {
    rdr_flow_shape *shape = round->traffic.shape;
    lone_round *lone = cache->links[round->traffic.links[0]].reserved_by;
    for (uint32_t i = 0; i < shape->link_count; i++) {
        const int32_t link = round->traffic.links[i];
        cache->links[link] = (link_use){cache->links[link].rounds - 1, NULL};
        if (lone && lone->replayed) cache->states->sent_bytes[link] += (double)shape->link_bytes[i];
    }
    if (!lone) return;
    if (lone->replayed) cache->states->totals.packet_hops_replayed += shape->packet_hops;
    shape->time_alone = finish - round->start;
    g_free(lone);
}

static rdr_status advance(void *self, rdr_time limit, rdr_round **ended, rdr_time *finish,
                          rdr_error *err) {
    round_cache *cache = self;
    for (;;) {
        const rdr_time timer = rdr_queue_next(&cache->timers);
        RDR_TRY(inner->advance(cache->inner, rdr_earlier(limit, timer), ended, finish, err));
        if (*ended) break;
        *finish = rdr_earlier(*finish, timer);
        if (timer > limit || timer == RDR_NEVER) return RDR_OK;
        lone_round *lone = rdr_event_pointer(rdr_queue_pop(&cache->timers));
        *ended = lone->round;
        *finish = timer;
        if (*ended) break;
        g_free(lone);
    }
    end_round(cache, *ended, *finish);
    return RDR_OK;
}

static bool has_queue(const void *self, int32_t link) {
    return inner->has_queue(((const round_cache *)self)->inner, link);
}

static bool is_clear(const void *self, int32_t link) {
    const round_cache *cache = self;
    return cache->links[link].rounds == 0 && inner->is_clear(cache->inner, link);
}

static void destroy(void *self) {
    round_cache *cache = self;
    for (int32_t link = 0; cache->links && link < cache->states->fabric->info.link_count; link++) {
        lone_round *lone = cache->links[link].reserved_by;
        if (!lone || lone->replayed) continue;
        reserve(cache, lone->round, NULL);
        g_free(lone);
    }
    while (cache->timers.count > 0)
        g_free(rdr_event_pointer(rdr_queue_pop(&cache->timers)));
    if (cache->inner) inner->free(cache->inner);
    rdr_queue_clear(&cache->timers);
    free(cache->links);
    free(cache);
}

static void *create(rdr_link_states *states) {
    round_cache *cache = calloc(1, sizeof *cache);
    if (!cache) return NULL;
    cache->states = states;
    cache->links = calloc((size_t)states->fabric->info.link_count + 1, sizeof *cache->links);
    cache->inner = inner->create(states);
    if (cache->links && cache->inner) return cache;
    destroy(cache);
    return NULL;
}

const rdr_engine_ops rdr_cached_fluid_engine = {create,  destroy,   start,   set_share,
                                                advance, has_queue, is_clear};
