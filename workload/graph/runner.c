/* Runs a task graph by discrete events. A task starts once its predecessors have ended and its GPU
 * is free. O(tasks + edges) per iteration, plus one heap operation per distinct instant. */
#include "workload/graph/runner_state.h"

#include "core/random.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>

rdr_status rdr_runner_create(const rdr_graph *graph, rdr_draws draws, rdr_runner_sink sink,
                             rdr_runner **runner, rdr_error *err) {
    rdr_runner *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    made->graph = graph;
    made->sink = sink;
    made->last_ended = RDR_NO_TASK;
    made->tasks = RDR_NEW(&made->memory, rdr_task_state, graph->info.tasks);
    made->transfers = RDR_NEW(&made->memory, rdr_transfer_state, graph->transfer_count);
    const int32_t units = graph->info.gpus + graph->resource_count;
    made->gpus = RDR_NEW(&made->memory, rdr_gpu_state, units);
    made->touched = RDR_NEW(&made->memory, int32_t, graph->info.gpus);
    const rdr_conditions *conditions = &graph->conditions;
    if (graph->info.stages > 1)
        made->stages = RDR_NEW(&made->memory, rdr_stage_state, graph->info.stages);
    made->draws = draws;
    made->sizes = draws.are_usual ? conditions->usual : conditions->given;
    made->sizes.call_sigma *= 1 + draws.extra_jitter;
    made->sizes.gpu_sigma *= 1 + draws.extra_jitter;
    if (made->sizes.gpu_sigma > 0) made->paces = RDR_NEW(&made->memory, double, graph->info.gpus);
    if (made->sizes.redrawn) made->draw = rdr_draw_create(made->sizes.redrawn);
    made->alters_times =
        rdr_is_varied(&made->sizes) || conditions->slowdown || conditions->power.ramp_w_per_s > 0;
    made->counts_transfers = conditions->power.communication_w != conditions->power.idle_w ||
                             graph->info.overlap_loss > 0;
    if (made->memory.failed || (made->sizes.redrawn && !made->draw)) {
        rdr_runner_free(made);
        return rdr_out_of_memory(err);
    }
    for (int32_t gpu = 0; gpu < units; gpu++)
        made->gpus[gpu] = (rdr_gpu_state){.reported_w = graph->info.idle_w,
                                          .before_w = graph->info.idle_w,
                                          .first_ready = RDR_NO_TASK};
    for (size_t i = 0; i < RDR_COUNT(made->batches); i++)
        made->batches[i].time = RDR_NEVER;
    *runner = made;
    return RDR_OK;
}

void rdr_runner_free(rdr_runner *runner) {
    if (!runner) return;
    for (int32_t i = 0; runner->stages && i < runner->graph->info.stages; i++)
        free(runner->stages[i].gaps);
    rdr_draw_free(runner->draw);
    rdr_queue_clear(&runner->ramps);
    rdr_queue_clear(&runner->queue);
    rdr_arena_clear(&runner->memory);
    free(runner);
}

static rdr_batch *batch_at(rdr_runner *runner, rdr_time time) {
    return &runner->batches[(uint64_t)time * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RDR_BATCH_BITS)];
}

/* Makes a task's start due or, if it has started, its end. */
static inline rdr_status make_due(rdr_runner *runner, int32_t task, rdr_time time, rdr_error *err) {
    if (time > RDR_TIME_LIMIT)
        return rdr_fail(err, RDR_ESIMULATION, "the run outlasts the clock's range of 46 days");
    rdr_batch *batch = batch_at(runner, time);
    runner->tasks[task].next = RDR_NO_TASK;
    if (batch->time == time)
        runner->tasks[batch->last].next = task;
    else if (!rdr_queue_push(&runner->queue, time, (uint64_t)task))
        return rdr_out_of_memory(err);
    *batch = (rdr_batch){time, task};
    return RDR_OK;
}

static inline int32_t unit_of(const rdr_graph *graph, const rdr_node *node) {
    return node->place + (node->work->holds == RDR_HOLDS_RESOURCE ? graph->info.gpus : 0);
}

/* A draw is keyed by its task or GPU, so it does not depend on the order of events. Its mean is 1.
 */
static double draw_factor(const rdr_runner *runner, uint64_t key, double sigma) {
    rdr_rng rng = rdr_rng_seeded(rdr_mix(runner->seed, key));
    return gsl_ran_lognormal(rdr_rng_gsl(&rng), -sigma * sigma / 2, sigma);
}

static rdr_time altered_duration(const rdr_runner *runner, int32_t task) {
    const rdr_conditions *conditions = &runner->graph->conditions;
    const rdr_node *node = &runner->graph->nodes[task];
    rdr_time duration = runner->draw && node->work->routed
                            ? rdr_draw_duration(runner->draw, node->work, node->place)
                            : node->work->duration;
    double factor = conditions->slowdown ? conditions->slowdown[node->place] : 1;
    if (runner->paces) factor *= runner->paces[node->place];
    if (runner->sizes.call_sigma > 0)
        factor *= draw_factor(runner, (uint64_t)task, runner->sizes.call_sigma);
    if (factor != 1) duration = rdr_ticks(factor * rdr_seconds(duration));
    return conditions->power.ramp_w_per_s > 0
               ? rdr_runner_ramped(runner, &runner->gpus[node->place], duration)
               : duration;
}

static inline rdr_time time_in_transfers(const rdr_gpu_state *gpu, rdr_time now) {
    return gpu->shared + (gpu->transfers > 0 ? now : 0);
}

/* A computation that is due makes up for the SMs that transfers took from it. That takes time in
 * which they may take more; once little is owed, they are assumed to stay as they are. */
static rdr_time overtime(rdr_runner *runner, const rdr_node *node) {
    const double loss = runner->graph->info.overlap_loss;
    if (loss == 0 || node->work->transfer || node->work->holds != RDR_HOLDS_GPU) return 0;
    rdr_gpu_state *gpu = &runner->gpus[node->place];
    const rdr_time shared = time_in_transfers(gpu, runner->now);
    if (shared <= gpu->paid_until) return 0;
    const double owed = loss * (double)(shared - gpu->paid_until);
    const bool settles = 16 * owed <= (double)node->work->duration;
    gpu->paid_until = settles ? RDR_NEVER : shared;
    return (rdr_time)(settles && gpu->transfers > 0 ? owed / (1 - loss) : owed);
}

static inline rdr_status compute(rdr_runner *runner, int32_t task, rdr_error *err) {
    const rdr_node *node = &runner->graph->nodes[task];
    rdr_gpu_state *gpu = &runner->gpus[unit_of(runner->graph, node)];
    gpu->busy = true;
    gpu->paid_until = time_in_transfers(gpu, runner->now);
    gpu->power_w = node->work->power_w;
    const bool altered = runner->alters_times && node->work->holds == RDR_HOLDS_GPU;
    runner->tasks[task].end = gpu->busy_until =
        rdr_after(runner->now, altered ? altered_duration(runner, task) : node->work->duration);
    return make_due(runner, task, runner->tasks[task].end, err);
}

static void count_transfer(rdr_runner *runner, const rdr_transfer *transfer, int32_t change) {
    const int32_t members =
        runner->graph->conditions.first_member_only ? 1 : transfer->member_count;
    for (int32_t i = 0; i < members; i++) {
        if (transfer->members[i] >= RDR_MEMORY_OF) continue;
        rdr_gpu_state *gpu = &runner->gpus[transfer->members[i]];
        gpu->shared = time_in_transfers(gpu, runner->now);
        gpu->transfers += change;
        if (gpu->transfers > 0) gpu->shared -= runner->now;
        rdr_runner_touch(runner, transfer->members[i]);
    }
}

static rdr_status communicate(rdr_runner *runner, int32_t task, const rdr_work *work,
                              rdr_error *err) {
    const rdr_transfer *transfer =
        runner->draw && work->routed ? rdr_draw_transfer(runner->draw, work) : work->transfer;
    if (!transfer) return rdr_out_of_memory(err);
    if (runner->counts_transfers) count_transfer(runner, transfer, 1);
    runner->tasks[task].end = RDR_IN_FLIGHT;
    return runner->sink.transfer(runner->sink.context, task, transfer, runner->now, err);
}

static inline bool is_in_a_pass(const rdr_runner *runner, const rdr_node *node) {
    return runner->stages && node->microbatch >= 0 && node->work->kind != RDR_TASK_PIPELINE_SEND;
}

/* False if out of memory. */
static inline bool enter_stage(rdr_stage_state *stage, rdr_time now) {
    if (stage->running++ > 0 || stage->idle_since == now) return true;
    if (!RDR_RESERVE(stage->gaps, stage->gap_capacity, stage->gap_count + 1)) return false;
    stage->gaps[stage->gap_count++] = (rdr_gap){stage->idle_since, now};
    stage->idle += now - stage->idle_since;
    return true;
}

static inline void leave_stage(rdr_stage_state *stage, rdr_time now) {
    stage->running--;
    stage->idle_since = now;
}

static void join_ready_queue(rdr_runner *runner, rdr_gpu_state *gpu, int32_t task) {
    runner->tasks[task].next = RDR_NO_TASK;
    if (gpu->first_ready == RDR_NO_TASK)
        gpu->first_ready = task;
    else
        runner->tasks[gpu->last_ready].next = task;
    gpu->last_ready = task;
}

static inline rdr_status start(rdr_runner *runner, int32_t task, rdr_error *err) {
    const rdr_node *node = &runner->graph->nodes[task];
    if (is_in_a_pass(runner, node) && !enter_stage(&runner->stages[node->work->stage], runner->now))
        return rdr_out_of_memory(err);
    if (node->work->transfer) return communicate(runner, task, node->work, err);
    if (node->work->holds == RDR_HOLDS_NOTHING) {
        runner->tasks[task].end = runner->now + node->work->duration;
        return make_due(runner, task, runner->tasks[task].end, err);
    }
    const int32_t unit = unit_of(runner->graph, node);
    if (runner->gpus[unit].busy) {
        join_ready_queue(runner, &runner->gpus[unit], task);
        return RDR_OK;
    }
    rdr_runner_touch(runner, unit);
    return compute(runner, task, err);
}

static rdr_status hand_over_gpu(rdr_runner *runner, int32_t holder, rdr_error *err) {
    const int32_t number = unit_of(runner->graph, &runner->graph->nodes[holder]);
    rdr_gpu_state *gpu = &runner->gpus[number];
    const int32_t next = gpu->first_ready;
    rdr_runner_touch(runner, number);
    gpu->busy = false;
    if (next == RDR_NO_TASK) return RDR_OK;
    gpu->first_ready = runner->tasks[next].next;
    runner->tasks[next].cause = holder;
    return compute(runner, next, err);
}

static rdr_status finish(rdr_runner *runner, int32_t task, rdr_error *err) {
    const rdr_graph *graph = runner->graph;
    const rdr_node *node = &graph->nodes[task];
    const rdr_time more = overtime(runner, node);
    if (more > 0) return make_due(runner, task, runner->tasks[task].end += more, err);
    runner->unfinished--;
    runner->last_ended = task;
    if (is_in_a_pass(runner, node)) leave_stage(&runner->stages[node->work->stage], runner->now);
    if (node->work->transfer && runner->counts_transfers)
        count_transfer(runner, node->work->transfer, -1);
    if (!node->work->transfer && node->work->holds != RDR_HOLDS_NOTHING)
        RDR_TRY(hand_over_gpu(runner, task, err));
    for (int32_t edge = node->first_successor; edge < node[1].first_successor; edge++) {
        const int32_t successor = graph->successors[edge];
        rdr_task_state *state = &runner->tasks[successor];
        if (state->end != RDR_NOT_READY || --state->waiting > 0) continue;
        state->end = RDR_NOT_STARTED;
        const rdr_time earliest = runner->began + graph->nodes[successor].work->earliest;
        if (earliest > runner->now) {
            RDR_TRY(make_due(runner, successor, earliest, err));
        } else {
            runner->tasks[successor].cause = task;
            RDR_TRY(start(runner, successor, err));
        }
    }
    return RDR_OK;
}

/* Takes any checkpoint's pause, and makes the iteration's draws. */
static rdr_status prepare(rdr_runner *runner, rdr_time now, rdr_error *err) {
    const rdr_graph *graph = runner->graph;
    const int32_t every = graph->info.pause_every;
    runner->iterations++;
    runner->now = now;
    runner->paused = every > 0 && runner->iterations % every == 0 ? graph->conditions.pause : 0;
    runner->began = rdr_after(now, runner->paused);
    runner->seed = rdr_mix(rdr_mix(0, graph->conditions.seed),
                           (uint64_t)runner->draws.replica << 32 | (uint64_t)runner->iterations);
    for (int32_t i = 0; runner->stages && i < graph->info.stages; i++) {
        runner->stages[i].idle_since = runner->began;
        runner->stages[i].idle = 0;
        runner->stages[i].gap_count = 0;
    }
    for (int32_t gpu = 0; runner->paces && gpu < graph->info.gpus; gpu++)
        runner->paces[gpu] = draw_factor(runner, (uint64_t)graph->info.tasks + (uint64_t)gpu,
                                         runner->sizes.gpu_sigma);
    const bool drawn =
        !runner->draw || rdr_draw_anew(runner->draw, rdr_mix(runner->seed, UINT64_MAX),
                                       1 + runner->draws.extra_jitter);
    return drawn ? RDR_OK : rdr_out_of_memory(err);
}

rdr_status rdr_runner_begin(rdr_runner *runner, rdr_time now, rdr_error *err) {
    const rdr_graph *graph = runner->graph;
    RDR_TRY(rdr_runner_check(runner, err));
    RDR_TRY(prepare(runner, now, err));
    runner->unfinished = graph->info.tasks;
    for (int32_t task = 0; task < graph->info.tasks; task++) {
        const rdr_node *node = &graph->nodes[task];
        runner->tasks[task] =
            (rdr_task_state){.end = node->predecessor_count ? RDR_NOT_READY : RDR_NOT_STARTED,
                             .cause = RDR_NO_TASK,
                             .waiting = node->predecessor_count};
        if (node->predecessor_count == 0)
            RDR_TRY(make_due(runner, task, rdr_after(runner->began, node->work->earliest), err));
    }
    return RDR_OK;
}

rdr_time rdr_runner_next(const rdr_runner *runner) {
    return rdr_earlier(rdr_queue_next(&runner->queue), rdr_queue_next(&runner->ramps));
}

rdr_status rdr_runner_advance(rdr_runner *runner, rdr_time now, rdr_error *err) {
    while (runner->queue.count > 0 && rdr_queue_next(&runner->queue) <= now) {
        const rdr_event event = rdr_queue_pop(&runner->queue);
        rdr_batch *batch = batch_at(runner, event.time);
        if (batch->time == event.time) batch->time = RDR_NEVER;
        runner->now = event.time;
        for (int32_t task = (int32_t)event.payload; task != RDR_NO_TASK;) {
            const rdr_task_state before = runner->tasks[task];
            RDR_TRY(before.end == RDR_NOT_STARTED ? start(runner, task, err)
                                                  : finish(runner, task, err));
            task = before.next;
        }
    }
    runner->now = now;
    return rdr_runner_report_power(runner, err);
}

rdr_status rdr_runner_complete(rdr_runner *runner, const rdr_completion *completion,
                               rdr_error *err) {
    const uint64_t task = completion->token;
    if (task >= (uint64_t)runner->graph->info.tasks || runner->tasks[task].end != RDR_IN_FLIGHT)
        return rdr_fail(err, RDR_ESIMULATION,
                        "the network finished a transfer that was not under way");
    if (completion->finish < runner->now)
        return rdr_fail(err, RDR_ESIMULATION, "the network finished a transfer in the past");
    runner->tasks[task].end = completion->finish;
    runner->transfers[runner->graph->nodes[task].place] =
        (rdr_transfer_state){completion->stalled, completion->queued, completion->barely_caught};
    return make_due(runner, (int32_t)task, completion->finish, err);
}

rdr_time rdr_runner_busy_until(const rdr_runner *runner, int32_t gpu) {
    return runner->gpus[gpu].busy_until;
}

bool rdr_runner_finished(const rdr_runner *runner) {
    return runner->unfinished == 0;
}
