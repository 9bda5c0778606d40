#include "core/queue.h"

#include "core/memory.h"

#include <stdlib.h>

/* Without a branch, which could not be predicted. No time is near the least integer. */
static bool precedes(const rdr_event *a, const rdr_event *b) {
    return a->time - (a->serial < b->serial) < b->time;
}

bool rdr_queue_push(rdr_queue *queue, rdr_time time, uint64_t payload) {
    if (!RDR_RESERVE(queue->events, queue->capacity, queue->count + 1)) return false;
    const rdr_event event = {time, queue->next_serial++, payload};
    size_t at = queue->count++;
    while (at > 0 && precedes(&event, &queue->events[(at - 1) / 2])) {
        queue->events[at] = queue->events[(at - 1) / 2];
        at = (at - 1) / 2;
    }
    queue->events[at] = event;
    return true;
}

rdr_event rdr_queue_pop(rdr_queue *queue) {
    rdr_event *events = queue->events;
    const rdr_event first = events[0], last = events[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; child = 2 * at + 1) {
        // The place after the last event still holds `last`, which stops the descent.
        child += precedes(&events[child + 1], &events[child]);
        if (!precedes(&events[child], &last)) break;
        events[at] = events[child];
        at = child;
    }
    events[at] = last;
    return first;
}

void rdr_queue_clear(rdr_queue *queue) {
    free(queue->events);
    *queue = (rdr_queue){0};
}
