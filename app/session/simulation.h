/** A scenario's whole co-simulation, under the coupling that it names. */
#ifndef RDR_APP_SESSION_SIMULATION_H
#define RDR_APP_SESSION_SIMULATION_H

#include "app/session/stall_study.h"
#include "cosim/cosimulate.h"

/** Means, and extremes, over the iterations that the verdict covers. */
typedef struct {
    double mean_s, min_s, max_s, baseline_s, slowdown;
    double blocked_s, out_of_lock_s;
    double barely_caught; /**< Transfers on the critical path, per iteration. */
    double gpu_j, baseline_gpu_j;
    double parts_s[RDR_PART_COUNT]; /**< They add up to `mean_s`. */
    struct {
        rdr_estimate mean_s, baseline_s, slowdown, gpu_j, blocked_s;
    } known; /**< The same with their intervals. */
} rdr_iteration_figures;

/** Zero-initialise, and clear after use even if the simulation failed. */
typedef struct {
    /* These may be set beforehand. */
    rdr_listener listeners[RDR_MOST_REPLICAS]; /**< They follow each replica's temperatures. */
    bool has_fresh_draws;                      /**< It shares none with an ordinary run. */
    bool skips_probes;                         /**< Its intervals will not be used. */
    bool skips_extremes; /**< The extremes of its temperatures will not be used. */

    rdr_run run; /**< The first replica, with the timelines and the totals. */
    rdr_replicas replicas;
    rdr_iteration_figures figures;
    double required_rate_k_per_s;
    bool staged;
    bool omits_stalls;      /**< Staged: there are stalls, and none of them delays anything. */
    rdr_ideal_run *assumed; /**< Staged: the timeline with all-to-alls of the assumed length. */
    rdr_stall_study stalls; /**< Staged: its windows. */
} rdr_simulation;

rdr_status rdr_simulation_run(rdr_session *session, rdr_simulation *simulation, rdr_error *err);
/** The same without the required rate, for when only the figures are wanted. */
rdr_status rdr_simulation_run_figures(rdr_session *session, rdr_simulation *simulation,
                                      rdr_error *err);
/** The same for when only times are wanted. On electrical links it builds no package and no rings.
 */
rdr_status rdr_simulation_run_times(rdr_session *session, rdr_simulation *simulation,
                                    rdr_error *err);
void rdr_simulation_clear(rdr_simulation *simulation);
const rdr_observer *rdr_simulation_observer(const rdr_simulation *simulation);

/* What the scenario asks to be done with the closed loop's power afterwards. */
bool rdr_asks_for_maps(const rdr_session *session);
bool rdr_asks_for_replay(const rdr_session *session);

#endif
