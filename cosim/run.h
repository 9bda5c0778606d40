/** One replica of a job's co-simulation: iterations on the driver, with the leaps, the records and
 *  the self-checks between them. In the closed loop, stalls hold transfers, waiting GPUs cool,
 *  and the rings move again. All of a run's state is its own, so threads may run several at once.
 */
#ifndef RDR_COSIM_RUN_H
#define RDR_COSIM_RUN_H

#include "cosim/ideal.h"
#include "cosim/settling.h"

typedef struct {
    int32_t iterations;     /**< 0: until settled, or `max_iterations`. */
    int32_t max_iterations; /**< Of all replicas together. 0: as many as a fixed work allows. */
    double precision;       /**< The share to which a settled mean is known. */
    double cliff_probe;     /**< The share by which the probes of a cliff change the data, or 0. */
    bool skips_probes;      /**< Of the cliff and of rare stalls, which only widen the intervals. */
    bool leaps; /**< A slow package may be taken straight to its settled temperatures. */
} rdr_run_length;

typedef struct {
    rdr_time interval;     /**< Between samples; 0 keeps no timelines. */
    bool keeps_all_power;  /**< The power log covers the whole run, with timelines or without. */
    rdr_listener listener; /**< May be zero. */
    bool skips_extremes;   /**< Of the temperatures. */
} rdr_recording;

typedef struct {
    const rdr_graph *graph;
    rdr_hardware hardware;
    rdr_job_site site;          /**< Its `driver` is not used. */
    const rdr_ideal_run *ideal; /**< Of this graph at this site. */
    rdr_draws draws;            /**< These two as in `rdr_job`. */
    double extra_data;
    /** The staged coupling's wait before each all-to-all, which counts as time blocked. */
    rdr_time all_to_all_stall;
    rdr_run_length length;
    rdr_recording recording;
    /** If not NULL, one for each replica, in place of the recording's. Threads call them. */
    const rdr_listener *listeners;
    rdr_progress progress;
    int32_t threads;
} rdr_run_def;

typedef struct {
    rdr_time start, end;
    rdr_critical_path path;
    double out_of_lock_s; /**< The mean over the ring banks; NaN on ideal links. */
    double tuning_j;      /**< Of one ring in each bank. */
    double gpu_j;         /**< Of the workload's GPUs. */
} rdr_iteration;

/** Zero-initialise, and clear after use even if the run failed. */
typedef struct {
    rdr_iteration *iterations;
    size_t iteration_count, iteration_capacity;
    rdr_verdict verdict;
    rdr_task_times tasks;      /**< Of the last iteration, if timelines are kept. */
    rdr_network_totals totals; /**< Over all iterations. */
    rdr_link_load *loads;      /**< Over all iterations, by link. */

    /* The rest are the closed loop's. */
    int32_t distinct_packages; /**< At the end, identical packages counted once. */
    int32_t leaps;
    double *start_w; /**< For each GPU, the power at which it started in a steady state. */
    /** Its statistics and windows cover the whole run. Its samples and `power` are bounded in size,
     *  and cover the iterations from `power.start` on. */
    rdr_observer observer;
    rdr_power_log power;
} rdr_run;

void rdr_run_clear(rdr_run *run);

/** Whether each iteration has draws of its own. */
bool rdr_run_is_random(const rdr_run_def *def);
/** Whether iterations differ even on ideal links. */
bool rdr_run_varies(const rdr_run_def *def);

/** Whether it may leap, if its iterations take `iteration_s`. */
bool rdr_run_may_leap(const rdr_run_def *def, double iteration_s);

/** A run that is under way. */
typedef struct rdr_stepper rdr_stepper;

/** Copies `def`. `run` must not move. Free the stepper even if this fails. */
rdr_status rdr_stepper_create(const rdr_run_def *def, rdr_run *run, rdr_stepper **stepper,
                              rdr_error *err);
void rdr_stepper_free(rdr_stepper *stepper);
/** Goes on until the run has `count` iterations. */
rdr_status rdr_stepper_extend(rdr_stepper *stepper, size_t count, rdr_error *err);
/** Records the run's totals. No iteration may follow. */
rdr_status rdr_stepper_finish(const rdr_stepper *stepper, rdr_error *err);
/** With random draws, a state is the mean over the banks. */
const rdr_settling *rdr_stepper_settling(const rdr_stepper *stepper);
/** Whether a leap may yet come. It needs at least one iteration. */
bool rdr_stepper_may_leap(const rdr_stepper *stepper);

#endif
