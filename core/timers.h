/** A fixed set of numbered timers that are set again and again. Unlike a queue, it holds no stale
 *  events. It is a tournament tree: setting a timer costs O(log n), without branches. */
#ifndef RDR_CORE_TIMERS_H
#define RDR_CORE_TIMERS_H

#include "core/clock.h"
#include "core/memory.h"

typedef struct {
    rdr_time
        *nodes; /**< Node i is the earlier of nodes 2i and 2i + 1. The timers are the leaves. */
    size_t first_leaf;
} rdr_timers;

/** All start at RDR_NEVER. False if out of memory. */
static inline bool rdr_timers_init(rdr_timers *timers, size_t count, rdr_arena *arena) {
    for (timers->first_leaf = 1; timers->first_leaf < count;)
        timers->first_leaf *= 2;
    timers->nodes = RDR_NEW(arena, rdr_time, 2 * timers->first_leaf);
    for (size_t i = 0; timers->nodes && i < 2 * timers->first_leaf; i++)
        timers->nodes[i] = RDR_NEVER;
    return timers->nodes != NULL;
}

static inline void rdr_timers_set(const rdr_timers *timers, size_t timer, rdr_time time) {
    size_t at = timers->first_leaf + timer;
    for (; at > 1; at /= 2) {
        timers->nodes[at] = time;
        time = rdr_earlier(time, timers->nodes[at ^ 1]);
    }
    timers->nodes[at] = time;
}

static inline rdr_time rdr_timers_next(const rdr_timers *timers) {
    return timers->nodes[1];
}

/** The lowest-numbered of the earliest timers. */
static inline size_t rdr_timers_first(const rdr_timers *timers) {
    size_t at = 1;
    while (at < timers->first_leaf)
        at = 2 * at + (timers->nodes[2 * at] != timers->nodes[1]);
    return at - timers->first_leaf;
}

#endif
