/** One package's heat and ring banks as a run goes on. Each bank predicts its next loss or recovery
 *  of lock, and a change of power voids the prediction. Packages may advance on different threads:
 *  what others must learn is left in a list of events. */
#ifndef RDR_COSIM_HEAT_PACKAGE_STATE_H
#define RDR_COSIM_HEAT_PACKAGE_STATE_H

#include "cosim/record/samples.h"
#include "thermal/thermal.h"

/** What all the packages of a machine have in common. It must outlive them. */
typedef struct {
    const rdr_thermal_model *thermal;
    const rdr_photonics_model *photonics; /**< NULL follows the temperatures alone. */
    const int32_t *input_of_gpu;
    bool may_stall;
    double idle_w;
    bool cold; /**< The packages start at the coolant's temperature. */
    rdr_time neighbour_lag;
    bool keeps_extremes, reports_pieces;
    rdr_samples *samples; /**< May be NULL. */
} rdr_package_config;

typedef struct {
    double power_w;
    /** When it will probably change again, or 0. It only saves predictions that would be voided. */
    rdr_time expected_end;
} rdr_new_power;

/** A probe, the curve that it follows and its ring bank. */
typedef struct {
    rdr_bank *bank, *predicted;
    rdr_time predicted_until; /**< The time of `predicted`; RDR_NEVER if it is void. */
    rdr_time horizon;         /**< How far its next prediction looks ahead. */
    rdr_time expected_end;    /**< Of its GPU's power. */
    double capacity;          /**< As last reported. */
    uint32_t condition;       /**< As last reported. */
    rdr_curve curve;
    double weight_k[RDR_CURVE_MAX_TERMS];
    rdr_extremes extremes, before_leaps;
    rdr_curve ended; /**< The curve before, if pieces are reported. */
    double ended_weight_k[RDR_CURVE_MAX_TERMS];
} rdr_probe_state;

typedef enum {
    RDR_PROBE_CAPACITY,
    RDR_PROBE_CONDITION, /**< Its links may carry more or less. */
    RDR_PROBE_PIECE      /**< Its `ended` curve held until now. */
} rdr_probe_event_kind;

typedef struct {
    rdr_probe_event_kind kind;
    int32_t probe; /**< Within the package. */
    rdr_time time;
    double capacity;
} rdr_probe_event;

typedef struct {
    const rdr_package_config *config;
    int32_t probe_count;
    int32_t first_series; /**< Its probes' samples go to this series and those after it. */
    bool has_leapt;
    rdr_time next; /**< The earliest of `wakes`. */
    /** By probe: when it next has something to do, and when it must take a new curve. These are
     *  apart from the probes since every event scans them. */
    rdr_time *wakes, *refreshes;
    rdr_thermal_state *heat;
    rdr_bank *scratch;
    rdr_probe_event *events; /**< Of the latest advance, in order of probe. */
    size_t event_count, event_capacity;
    rdr_probe_state probes[];
} rdr_package_state;

/** It starts steady at `start_w`, one value per GPU, and its GPUs then idle.
 *  @param first_probe  The number of its first probe in the whole system. */
rdr_status rdr_package_state_create(const rdr_package_config *config, const double *start_w,
                                    int32_t first_probe, rdr_package_state **package,
                                    rdr_error *err);
rdr_status rdr_package_state_clone(const rdr_package_state *from, rdr_package_state **package,
                                   rdr_error *err);
void rdr_package_state_free(rdr_package_state *package);

/** `gpu` counts within the package. */
void rdr_package_state_set_power(rdr_package_state *package, int32_t gpu, rdr_new_power power,
                                 rdr_time now);
/** Makes every probe due at `now`, with a new curve. */
void rdr_package_state_refresh(rdr_package_state *package, rdr_time now);
/** As `rdr_thermal_leap`; the tuners are shifted too. Every probe must just have been refreshed.
 *  A leap that needs another may have overshot, so the extremes since then are dropped. */
void rdr_package_state_leap(rdr_package_state *package, double share, rdr_time marked_at,
                            rdr_time now);
/** How many of its probes are due at `now`. */
int32_t rdr_package_state_due(const rdr_package_state *package, rdr_time now);
/** Wakes each probe that is due at `now` once. None may be due earlier. */
rdr_status rdr_package_state_advance(rdr_package_state *package, rdr_time now, rdr_error *err);

#endif
