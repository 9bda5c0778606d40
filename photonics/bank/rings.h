/** The rings of a bank that follow one tuner's trajectory. Private to photonics/. */
#ifndef RDR_PHOTONICS_BANK_RINGS_H
#define RDR_PHOTONICS_BANK_RINGS_H

#include "photonics/bank/population.h"
#include "photonics/tuner/feed_forward.h"

typedef struct {
    rdr_passed passed;
    bool held; /**< Down whatever the detuning. */
} rdr_lock_state;

typedef struct {
    const rdr_ring_model *model;
    rdr_population *population;
    int32_t id;
    double design_c; /**< Where the rings are on their wavelengths, with any heater at its bias. */
    double start_c;
    rdr_drift drift;

    rdr_time now;
    rdr_tuner_state tuner;
    double residual_k; /**< The temperature less the tuner's correction. */
    rdr_levels_state levels;

    rdr_time scan_end; /**< RDR_NEVER unless it has lost lock and scans for the line. */
    rdr_time trained;  /**< After a scan, its links are down until this time. */
    double stepped_c;  /**< The temperature at the last coarse step. */

    rdr_lock_state lock; /**< What the detuning allows now. */
    rdr_lock_state link; /**< What the links see, which is worse while they recover. */
    rdr_time outage_start;
    rdr_time recovered; /**< When `link` becomes `lock`, or RDR_NEVER. */
    double capacity;
    rdr_tuning_totals totals;
    int64_t events;

    /* A copy keeps its own listener, and takes the rest only if its tuner uses them. */
    rdr_write_listener listener;
    void *listener_context;
    rdr_delay_line delay;
    rdr_control_state control;
} rdr_tuned_rings;

/* These do for one group of rings what the `rdr_bank` functions of photonics.h do for a bank. */

/** @param full_power_c  NaN without a package. Clear `rings` after use, unless this fails. */
rdr_status rdr_tuned_start(const rdr_ring_model *model, int32_t id, rdr_time now,
                           double temperature_c, double full_power_c, rdr_tuned_rings *rings,
                           rdr_error *err);
void rdr_tuned_clear(rdr_tuned_rings *rings);
void rdr_tuned_copy(rdr_tuned_rings *to, const rdr_tuned_rings *from);
rdr_status rdr_tuned_advance(rdr_tuned_rings *rings, const rdr_curve *curve, rdr_time until,
                             rdr_error *err);
rdr_status rdr_tuned_step(rdr_tuned_rings *rings, rdr_time now, double temperature_c,
                          rdr_error *err);
void rdr_tuned_shift(rdr_tuned_rings *rings, double rise_k);
rdr_time rdr_tuned_quiet_until(const rdr_tuned_rings *rings, const rdr_curve *curve);
uint16_t rdr_tuned_condition(const rdr_tuned_rings *rings);
double rdr_tuned_link_share(const rdr_tuned_rings *sender, const rdr_tuned_rings *receiver);
void rdr_tuned_explain(const rdr_tuned_rings *rings, char *why, size_t why_size);
bool rdr_tuned_is_lost(const rdr_tuned_rings *rings, const rdr_curve *curve, char *why,
                       size_t why_size);
rdr_status rdr_tuned_check_rest(const rdr_tuned_rings *rings, double temperature_c, rdr_error *err);

/** The corrections that the tuner's heater can give. */
rdr_range rdr_tuned_reach_c(const rdr_tuned_rings *rings);

/** Puts the tuner on `temperature_c` at `now`. */
static inline void rdr_tuned_align(rdr_tuned_rings *rings, rdr_time now, double temperature_c) {
    rings->now = now;
    rings->tuner = rdr_tuner_aligned(now, temperature_c);
    rings->residual_k = 0.0;
}

/** The detuning that goes with a residual. */
static inline double rdr_tuned_detuning_k(const rdr_tuned_rings *rings, double residual_k) {
    return rdr_drift_shift_k(rings->drift, residual_k) - rings->levels.shift_k;
}

static inline bool rdr_tuned_is_scanning(const rdr_tuned_rings *rings) {
    return rings->scan_end != RDR_NEVER;
}

/** Whether a detuning is beyond a threshold, which self-heating moves outwards. */
bool rdr_tuned_is_beyond(const rdr_tuned_rings *rings, double detuning_k, double threshold_k);
/** At the bank's residual and `temperature_c`. */
rdr_passed rdr_tuned_thresholds_passed(const rdr_tuned_rings *rings, double temperature_c);
/** The residuals at which nothing happens. With `outwards_only`, no recovery counts. */
rdr_range rdr_tuned_quiet_residuals(const rdr_tuned_rings *rings, bool outwards_only);
/** The earliest of `until`, the bank's timers and the time at which a ring leaves or regains reach.
 *  @param temperature  `curve` at the bank's time. */
rdr_time rdr_tuned_next_interruption(const rdr_tuned_rings *rings, const rdr_curve *curve,
                                     const rdr_sample *temperature, rdr_time until);

/** Takes the state that now applies, and runs the links' recovery. Returns whether they see a
 * change. */
bool rdr_tuned_set_lock(rdr_tuned_rings *rings, rdr_lock_state lock);

/** Adds the heater's energy from the bank's time to `until`, while it corrects by `correction`. */
void rdr_heater_add_energy(rdr_tuned_rings *rings, const rdr_signal *correction, rdr_time until);
/** The same from the correction's integral, where the heater is taken not to reach a limit. */
void rdr_heater_add_mean_energy(rdr_tuned_rings *rings, double correction_c_s, rdr_time until);

#endif
