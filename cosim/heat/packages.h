/** All of a machine's packages and their ring banks, under power that is known only as it changes.
 *  Inside an OpenMP team, idle threads share the packages that are due at one instant. */
#ifndef RDR_COSIM_HEAT_PACKAGES_H
#define RDR_COSIM_HEAT_PACKAGES_H

#include "cosim/heat/package_state.h"
#include "cosim/record/observer.h"

typedef struct rdr_packages rdr_packages;

/** The models and settings that every package shares. */
typedef struct {
    const rdr_thermal_model *thermal;
    const rdr_photonics_model *photonics; /**< NULL follows the temperatures alone. */
    rdr_start start;
    double neighbour_tolerance_k; /**< See neighbours.h; 0 is exact. */
    bool shares_identical;        /**< See identical.h. No result depends on it. */
} rdr_heat_model;

/** What is known of the GPUs' power before a run. */
typedef struct {
    int32_t gpus;          /**< Any further GPUs on the last package stay idle. */
    const double *start_w; /**< For each GPU, the power at which it starts in a steady state. */
    double idle_w;
    double swing_w; /**< The largest step that any GPU's power can take. */
} rdr_power_levels;

typedef struct {
    rdr_heat_model model;
    rdr_power_levels power;
    rdr_time neighbour_lag;
} rdr_packages_def;

/** Works out the neighbours' lag. */
rdr_packages_def rdr_packages_define(rdr_heat_model model, rdr_power_levels power);

typedef struct {
    /** `rdr_packages_link_share` may have changed for this GPU's links. May be NULL. */
    rdr_status (*changed)(void *context, int32_t gpu, rdr_time now, rdr_error *err);
    void *context;
    rdr_curve_sink pieces;  /**< Its function may be NULL. */
    rdr_observer *observer; /**< Of the same number of packages; NULL without photonics. */
    bool skips_extremes;    /**< The observer does not need them. */
} rdr_packages_sink;

/** At time 0 every GPU draws idle power, whatever its temperature. */
rdr_status rdr_packages_create(const rdr_packages_def *def, int32_t count, rdr_packages_sink sink,
                               rdr_packages **all, rdr_error *err);
void rdr_packages_free(rdr_packages *all);

/** The packages must have been advanced through all that was due before `now`. */
rdr_status rdr_packages_set_power(rdr_packages *all, int32_t gpu, rdr_new_power power, rdr_time now,
                                  rdr_error *err);
/** When something is next due; RDR_NEVER if no bank will change again under this power. */
rdr_time rdr_packages_next(const rdr_packages *all);
/** Does all that is due up to and including `until`. */
rdr_status rdr_packages_advance(rdr_packages *all, rdr_time until, rdr_error *err);
/** Advances, and then brings every probe and bank to `now`, so that they can be read. */
rdr_status rdr_packages_sync(rdr_packages *all, rdr_time now, rdr_error *err);

/** As `rdr_thermal_mark` and `rdr_thermal_leap`, for every package, after a sync. A leap shifts
 *  the tuners with the temperatures, so the photonics must be `shiftable`. */
void rdr_packages_mark(rdr_packages *all, rdr_time now);
rdr_status rdr_packages_leap(rdr_packages *all, double share, rdr_time marked_at, rdr_time now,
                             rdr_error *err);

/** A probe's temperature from the last sync on, should the power stay as it is. */
const rdr_curve *rdr_packages_curve(const rdr_packages *all, int32_t probe);
/** NULL for a probe without a ring bank. */
const rdr_bank *rdr_packages_bank(const rdr_packages *all, int32_t probe);
/** How many packages are being simulated. Each of the others is identical to one of them. */
int32_t rdr_packages_distinct(const rdr_packages *all);
/** The share of its bandwidth that the banks at its ends let a link carry. An end without a GPU is
 *  -1. */
double rdr_packages_link_share(const rdr_packages *all, int32_t from_gpu, int32_t to_gpu);
/** For a link whose share is 0, says which bank is out of lock, since when and why. */
void rdr_packages_explain_stall(const rdr_packages *all, int32_t from_gpu, int32_t to_gpu,
                                char *text, size_t size);
rdr_status rdr_packages_check_energy(rdr_packages *all, rdr_time now, rdr_error *err);

#endif
