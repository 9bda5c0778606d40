/** Runs a task graph, an iteration at a time. The caller owns the clock and the network. */
#ifndef RDR_WORKLOAD_GRAPH_RUNNER_H
#define RDR_WORKLOAD_GRAPH_RUNNER_H

#include "workload/workload.h"

typedef struct rdr_runner rdr_runner; /**< One per run; must not outlive its graph. */

/** Called from `rdr_runner_advance` only. None may call back into the runner. */
typedef struct {
    /** A GPU's power differs from what was last reported; every GPU starts idle. */
    rdr_status (*power)(void *context, int32_t gpu, double power_w, rdr_time now, rdr_error *err);
    /** A transfer is ready. Answer with `rdr_runner_complete`, the token being `task`. */
    rdr_status (*transfer)(void *context, int32_t task, const rdr_transfer *transfer, rdr_time now,
                           rdr_error *err);
    void *context;
} rdr_runner_sink;

/** Where an iteration's time goes. */
typedef enum {
    RDR_PART_COMPUTE,
    RDR_PART_TRANSFER, /**< Neither queueing nor stalled. */
    RDR_PART_QUEUEING,
    RDR_PART_STALL,
    RDR_PART_BUBBLE, /**< Passes and sends elsewhere, while the busiest stage has nothing to do. */
    RDR_PART_PAUSE,  /**< Checkpoints, timed waits and late starts. */
    RDR_PART_COUNT
} rdr_part;

/** The critical path of an iteration: each task's last-ending predecessor, or the task that held
 *  its GPU, back from the last task. */
typedef struct {
    rdr_time compute, transfer, stalled; /**< `stalled` is part of `transfer`. */
    int32_t all_to_alls, barely_caught;
    /** Until its first task starts, and in timed waits. With `compute` and `transfer`, the
     * iteration. */
    rdr_time lead_in;
    rdr_time parts[RDR_PART_COUNT]; /**< They too add up to the iteration. */
} rdr_critical_path;

/** Which of a graph's random draws a runner makes. Zeros give those that its scenario asks for. */
typedef struct {
    int32_t replica;     /**< Each has draws of its own. */
    bool are_usual;      /**< They include the usual variation (variation.h). */
    double extra_jitter; /**< 2 makes the times and the batches vary three times as much. */
} rdr_draws;

rdr_status rdr_runner_create(const rdr_graph *graph, rdr_draws draws, rdr_runner_sink sink,
                             rdr_runner **runner, rdr_error *err);
void rdr_runner_free(rdr_runner *runner);

/** Makes an iteration's first tasks due at `now`. The iteration before must have finished.
 *  Random draws depend only on the graph's seed, the replica and the number of iterations begun.
 */
rdr_status rdr_runner_begin(rdr_runner *runner, rdr_time now, rdr_error *err);
/** When something is next due; RDR_NEVER if it only waits for transfers, or has finished. */
rdr_time rdr_runner_next(const rdr_runner *runner);
/** Does all that is due at `now`, which is `rdr_runner_next`. */
rdr_status rdr_runner_advance(rdr_runner *runner, rdr_time now, rdr_error *err);
/** Makes the end of a transfer due at its finish time. */
rdr_status rdr_runner_complete(rdr_runner *runner, const rdr_completion *completion,
                               rdr_error *err);
bool rdr_runner_finished(const rdr_runner *runner);
/** When a GPU's latest computation was due to end, as far as was known at its start. */
rdr_time rdr_runner_busy_until(const rdr_runner *runner, int32_t gpu);
/** The self-check that every task ran; otherwise names one that did not, and what it waits for. */
rdr_status rdr_runner_check(const rdr_runner *runner, rdr_error *err);

/** These describe a finished iteration, until the next begins. */
rdr_critical_path rdr_runner_critical_path(const rdr_runner *runner);
/** What all GPUs have drawn since time 0. */
double rdr_runner_energy_j(const rdr_runner *runner);
void rdr_runner_task_times(const rdr_runner *runner, int32_t task, rdr_time *start, rdr_time *end);

#endif
