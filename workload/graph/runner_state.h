/** A runner's state, shared by the code that advances it and the code that explains it. */
#ifndef RDR_WORKLOAD_GRAPH_RUNNER_STATE_H
#define RDR_WORKLOAD_GRAPH_RUNNER_STATE_H

#include "core/queue.h"
#include "workload/graph/runner.h"
#include "workload/routing/draw.h"

/** Values of a task's `end` before it is known. */
enum { RDR_NOT_STARTED = -1, RDR_IN_FLIGHT = -2, RDR_NOT_READY = -3 };

typedef struct {
    rdr_time end;
    /** The task at whose end it started; RDR_NO_TASK if it started at its earliest time. */
    int32_t cause;
    union {
        int32_t waiting; /**< Predecessors yet to end. */
        int32_t next;    /**< Once there are none: the next task in its batch or its GPU's queue. */
    };
} rdr_task_state;

typedef struct {
    rdr_time stalled, queued;
    bool barely_caught;
} rdr_transfer_state;

typedef struct {
    double power_w, reported_w;
    double before_w; /**< What it drew until `since`. */
    rdr_time since;
    rdr_time busy_until;             /**< When its latest task was due to end. */
    rdr_time held_until, wake;       /**< A power ramp's next step, and the event queued for it. */
    int32_t transfers;               /**< Under way; counted only if they cost power or speed. */
    int32_t first_ready, last_ready; /**< Ready tasks that wait for the GPU. */
    /** The time that it has spent in transfers, less the present time while one is under way. */
    rdr_time shared;
    /** That time when its task last paid for it; RDR_NEVER once the task owes no more. */
    rdr_time paid_until;
    bool busy, touched;
} rdr_gpu_state;

typedef struct {
    rdr_time start, end;
} rdr_gap;

/** When no GPU of a pipeline stage was in a pass. */
typedef struct {
    int32_t running;
    rdr_time idle_since, idle; /**< `idle` is the sum of the gaps. */
    rdr_gap *gaps;
    size_t gap_count, gap_capacity;
} rdr_stage_state;

/** A batch chains the tasks due at one instant behind one event, as GPUs mostly move in step. */
typedef struct {
    rdr_time time; /**< RDR_NEVER: no batch is open here. */
    int32_t last;
} rdr_batch;

enum { RDR_BATCH_BITS = 8 };

struct rdr_runner {
    const rdr_graph *graph;
    rdr_runner_sink sink;
    rdr_task_state *tasks;
    rdr_transfer_state *transfers;
    rdr_gpu_state *gpus; /**< And after them the other resources. */
    int32_t *touched;    /**< The GPUs whose power may have changed at this instant. */
    int32_t touched_count;
    rdr_queue queue;
    rdr_batch batches[1 << RDR_BATCH_BITS]; /**< By a hash of their time. */
    rdr_queue ramps;                        /**< GPUs whose power has further to go. */
    rdr_stage_state *stages;                /**< NULL without a pipeline. */
    rdr_draw *draw;                         /**< NULL if the routing is fixed. */
    int64_t iterations;                     /**< Begun so far. */
    uint64_t seed;                          /**< This iteration's. */
    bool alters_times, counts_transfers;
    rdr_draws draws;
    rdr_variation_sizes sizes;
    double *paces;   /**< By GPU: the factor on its times in this iteration. NULL if none varies. */
    double energy_j; /**< Up to each GPU's `since`. */
    rdr_time paused, began, now; /**< The tasks begin after any checkpoint's pause. */
    int32_t unfinished, last_ended;
    rdr_arena memory;
};

static inline void rdr_runner_touch(rdr_runner *runner, int32_t gpu) {
    if (runner->gpus[gpu].touched || gpu >= runner->graph->info.gpus) return;
    runner->gpus[gpu].touched = true;
    runner->touched[runner->touched_count++] = gpu;
}

/** Tells the sink of the touched GPUs' power. */
rdr_status rdr_runner_report_power(rdr_runner *runner, rdr_error *err);
/** How long `duration` of work that starts now takes while the GPU ramps up to its `power_w`. */
rdr_time rdr_runner_ramped(const rdr_runner *runner, const rdr_gpu_state *gpu, rdr_time duration);

#endif
