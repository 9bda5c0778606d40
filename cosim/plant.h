/** All the packages and their ring banks, under power that is known only as it changes. Inside an
 *  OpenMP team, threads with nothing else to do share the packages that are due at one instant. */
#ifndef RDR_COSIM_PLANT_H
#define RDR_COSIM_PLANT_H

#include "cosim/observer.h"

typedef struct rdr_plant rdr_plant;

typedef struct {
    const rdr_thermal_model *thermal;
    const rdr_photonics_model *photonics; /**< NULL follows the temperatures alone. */
    int32_t gpus;                         /**< Those beyond them on the last package stay idle. */
    const double *start_w;                /**< For each GPU, the power at which it starts steady. */
    bool cold;                            /**< Start at the coolant's temperature instead. */
    double idle_w;
    rdr_time neighbour_lag; /**< From `rdr_neighbour_lag`; 0 is exact. */
    bool shares_twins;      /**< See twins.h. No result depends on it. */
} rdr_plant_def;

typedef struct {
    /** `rdr_plant_link_share` may have changed for this GPU's links. May be NULL. */
    rdr_status (*changed)(void *context, int32_t gpu, rdr_time now, rdr_error *err);
    void *context;
    rdr_curve_sink pieces;  /**< Its function may be NULL. */
    rdr_observer *observer; /**< Has as many packages as the plant; NULL without photonics. */
} rdr_plant_sink;

/** At time 0 every GPU draws idle power, whatever its temperature. */
rdr_status rdr_plant_create(const rdr_plant_def *def, int32_t packages, rdr_plant_sink sink,
                            rdr_plant **plant, rdr_error *err);
void rdr_plant_free(rdr_plant *plant);

/** The plant must have been advanced through all that was due before `now`. */
rdr_status rdr_plant_set_power(rdr_plant *plant, int32_t gpu, double power_w, rdr_time now,
                               rdr_error *err);
/** When something is next due; RDR_NEVER if no bank will change again under this power. */
rdr_time rdr_plant_next(rdr_plant *plant);
/** Does all that is due up to and including `until`. */
rdr_status rdr_plant_advance(rdr_plant *plant, rdr_time until, rdr_error *err);
/** The same, and then brings every probe and bank to `now`, so that they can be read. */
rdr_status rdr_plant_sync(rdr_plant *plant, rdr_time now, rdr_error *err);

/** As `rdr_thermal_mark` and `rdr_thermal_leap`, for every package, after a sync. The tuners go
 *  along, so the photonics must be `shiftable`. */
void rdr_plant_mark(rdr_plant *plant, rdr_time now);
rdr_status rdr_plant_leap(rdr_plant *plant, double share, rdr_time marked_at, rdr_time now,
                          rdr_error *err);

/** NULL for a probe without one. */
const rdr_bank *rdr_plant_bank(const rdr_plant *plant, int32_t probe);
/** How many packages are being simulated; the others are their twins. */
int32_t rdr_plant_distinct_packages(const rdr_plant *plant);
/** What the banks at its ends let a link carry. An end without a GPU is -1. */
double rdr_plant_link_share(const rdr_plant *plant, int32_t from_gpu, int32_t to_gpu);
/** For a link whose share is 0, says which bank is out of lock, since when and why. */
void rdr_plant_explain_stall(const rdr_plant *plant, int32_t from_gpu, int32_t to_gpu, char *text,
                             size_t size);
rdr_status rdr_plant_check_energy(rdr_plant *plant, rdr_time now, rdr_error *err);

#endif
