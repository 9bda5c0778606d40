/** A whole co-simulation, under the closed or the staged coupling. */
#ifndef RDR_COSIM_RUN_H
#define RDR_COSIM_RUN_H

#include "cosim/ideal.h"
#include "cosim/settling.h"

typedef struct {
    const rdr_graph *graph;
    const rdr_fabric *fabric;
    const rdr_thermal_model *thermal;
    const rdr_photonics_model *photonics;
    const rdr_ideal_run *ideal; /**< Of this graph on this fabric. */
    rdr_start start;
    int32_t iterations; /**< 0: until settled, or `max_iterations`. */
    int32_t max_iterations;
    /** If not NULL, it also ends once it has this many. Another thread may lower it. */
    const _Atomic size_t *enough;
    double neighbour_tolerance_k;
    bool shares_twins;
    bool leaps; /**< A slow package may be taken straight to its settled temperatures. */
    rdr_time output_interval; /**< 0 keeps no timelines. */
    bool keeps_all_power;     /**< `power` then covers the whole run, timelines or not. */
    rdr_progress progress;
} rdr_run_def;

typedef struct {
    rdr_time start, end;
    rdr_critical_path path;
    double out_of_lock_s; /**< The mean over the ring banks. */
    double tuning_j;      /**< Of all tuners. */
    double gpu_j;         /**< Of the workload's GPUs. */
} rdr_iteration;

/** Zero-initialise, and clear after use even if the run failed. */
typedef struct {
    rdr_iteration *iterations;
    size_t iteration_count, iteration_capacity;
    rdr_verdict verdict;
    double gpu_j;              /**< Over all iterations. */
    rdr_task_times tasks;      /**< Of the last iteration, if timelines are kept. */
    rdr_network_totals totals; /**< Over all iterations. */
    rdr_link_load *loads;      /**< Likewise, by link. */
    int32_t distinct_packages; /**< Closed: those that were no other's twin at the end. */
    int32_t leaps;
    double *start_w; /**< Closed: by GPU, the power at which it started steady. */
    /** Its statistics and windows cover the whole run. Its samples and `power` cover as many of the
     * last iterations as make files of a handy size: those from `power.start` on. */
    rdr_observer observer;
    rdr_power_log power;
} rdr_run;

rdr_status rdr_run_closed(const rdr_run_def *def, rdr_run *run, rdr_error *err);
void rdr_run_clear(rdr_run *run);

/** The slowest slew-limited tuner that never stalls, and so keeps to the ideal links' timeline. */
rdr_status rdr_run_required_rate(const rdr_run_def *def, double *rate_k_per_s, rdr_error *err);

/** The staged coupling's last step: iterations on ideal links with a wait before each all-to-all,
 *  which counts as time blocked. Without a wait it is the baseline, with the same draws as any
 * other run. One iteration runs if all are alike. */
rdr_status rdr_run_delayed(const rdr_run_def *def, rdr_time delay, rdr_run *run, rdr_error *err);
/** Whether iterations differ even on links that never stall. */
bool rdr_run_varies(const rdr_run_def *def);

/** Whether `run`, as judged so far, needs another iteration. */
bool rdr_run_goes_on(const rdr_run_def *def, const rdr_run *run);
/** Lists the iteration that `driver` has just ended, with its times, path and GPU energy filled in,
 *  and judges the run anew. `state_k` is as `rdr_settling_add` takes it. */
rdr_status rdr_run_record(rdr_run *run, const rdr_driver *driver, rdr_iteration iteration,
                          rdr_settling *settling, const double *state_k, rdr_error *err);
/** Notes the network's totals and, if timelines are kept, the last iteration's tasks. */
rdr_status rdr_run_conclude(const rdr_run_def *def, const rdr_driver *driver, rdr_run *run,
                            rdr_error *err);

/** The plant that a run starts from. `def->start_w` is allocated in `arena`. */
rdr_status rdr_run_plant_def(const rdr_run_def *run, rdr_arena *arena, rdr_plant_def *def,
                             rdr_error *err);

#endif
