/** The wear of every ring bank over a scenario's run, and the lifetime that follows. */
#ifndef RDR_APP_SESSION_WEAR_STUDY_H
#define RDR_APP_SESSION_WEAR_STUDY_H

#include "app/session/optics.h"
#include "photonics/endurance/wear.h"

/** One kind of device in all the banks. */
typedef struct {
    rdr_wear_totals worst; /**< Per iteration: the largest of each figure over the banks. */
    rdr_wear_totals *banks;
    rdr_wear_demands demands;
} rdr_device_wear;

/** Zero-initialise, and clear after use even if the study failed. */
typedef struct {
    rdr_device_wear *devices; /**< The scenario's own, or those of `rdr_wear_study_of_tuners`. */
    double *rings;            /**< Of each probe. */
    int32_t probes;
    double ring_count;
    double simulated_s,
        iteration_s;      /**< An iteration's length: as run, and as `endurance` takes it. */
    rdr_range life_doubt; /**< By what shares the life may be shorter and longer. */
    bool from_trace;
    struct rdr_wear_counters *counters; /**< One listens to each replica. */
    rdr_arena arena;
} rdr_wear_study;

/** If the scenario's tuner wears, makes the study listen to a simulation that has yet to run. */
rdr_status rdr_wear_study_start(rdr_session *session, rdr_simulation *simulation,
                                rdr_wear_study *study, rdr_error *err);
/** Counts over the simulation's settled iterations. `devices` stays NULL if nothing wears. */
rdr_status rdr_wear_study_finish(const rdr_session *session, const rdr_simulation *simulation,
                                 rdr_wear_study *study, rdr_error *err);

/** Runs the scenario's trace if it has one, and then fills in only `simulation->stalls`; or else
 *  its co-simulation. */
rdr_status rdr_wear_study_run(rdr_session *session, rdr_simulation *simulation,
                              rdr_wear_study *study, rdr_error *err);
/** Runs the stall study, and counts its wear if the scenario's tuner wears. */
rdr_status rdr_wear_study_of_stalls(rdr_session *session, rdr_stall_study *stalls,
                                    rdr_wear_study *study, rdr_error *err);
/** Each of `tuners` follows the scenario's trace, or its workload on ideal links, on the nominal
 * ring. */
rdr_status rdr_wear_study_of_tuners(rdr_session *session, const rdr_tuner_params *tuners,
                                    size_t count, rdr_wear_study *study, rdr_error *err);
void rdr_wear_study_clear(rdr_wear_study *study);

/** The system's rings under one device and count. Its groups live as long as the study; NULL groups
 *  and none of them if out of memory, which sets `study->arena.failed`.
 *  @param weighted  Count cycles at the reference temperature, not plain events. */
rdr_wearing_rings rdr_wear_study_rings(const rdr_session *session, rdr_wear_study *study,
                                       size_t device, rdr_wear_count count, bool weighted);

/** The median number of iterations to the first lost row, by the scenario's count. */
double rdr_wear_study_life(const rdr_session *session, rdr_wear_study *study, size_t device,
                           double shape);
/** The first device's, from the least to the greatest of `rdr_weibull_shapes` and the scenario's
 * own. */
rdr_range rdr_wear_study_life_range(const rdr_session *session, rdr_wear_study *study);

/** The iterations of the training run that the rings should last. */
double rdr_training_iterations(const rdr_session *session);

/** Whether a simulation ended because its tuner cannot keep the links up, which a comparison of
 *  tuners reports and goes on from. */
bool rdr_tuner_has_failed(rdr_status status, const rdr_error *err);

/** That of the scenario's own device, with its interval. */
rdr_estimate rdr_wear_study_known_life(const rdr_session *session, rdr_wear_study *study);

/** A count's key in the summary. */
const char *rdr_wear_count_key(rdr_wear_count count);

#endif
