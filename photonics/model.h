/** The engine's model, private to photonics/. Detunings are in kelvin at `scale_m_per_k`. */
#ifndef RDR_PHOTONICS_MODEL_H
#define RDR_PHOTONICS_MODEL_H

#include "photonics/link/graded.h"
#include "photonics/link/self_heating.h"
#include "photonics/tuner/levels.h"
#include "photonics/tuner/tuner.h"

/** Keeps the budget far above the rounding error in a temperature. */
#define RDR_MIN_BUDGET_K 1e-7

/** Budgets are tabled at even steps of log Q, out to this many standard deviations. */
enum { RDR_Q_DEVIATIONS = 6, RDR_Q_POINTS = 193 };

typedef struct {
    double bias_k, range_k; /**< With every heater of a row at work. The range may be infinite. */
    double w_per_k;
} rdr_heater;

/** The rings of one role, or of both if they are alike. */
typedef struct {
    rdr_photonics_info info;
    bool has_role[RDR_ROLES];
    const rdr_tuner_ops *tuner;
    uint32_t parts;
    rdr_tuner_params tuner_params; /**< With the loop's gains resolved. */
    bool steps_itself;             /**< The tuner's own `step` is the whole of a coarse step. */
    bool ring_free;                /**< The link has neither ring modulators nor ring filters. */

    rdr_ring ring;
    double design_c; /**< NaN unless the scenario gives it. */
    rdr_self_heating self_heating;
    double scale_m_per_k;
    double ring_budget_k; /**< The nominal ring's detuning budget. */
    double budget_k;      /**< That less any dither; without rings, the modulator's tolerance. */

    rdr_heater heater;
    rdr_levels levels;
    rdr_control_law law;
    double states_needed;
    double capture_k; /**< The detuning at which lock is lost, if `info.loses_lock`. */
    rdr_time scan_time, train_time;
    rdr_time recovery, retrain_after, retraining;

    rdr_stall_mode mode;
    int32_t threshold_count; /**< The steps in which a link slows. */
    rdr_grades grades;

    rdr_population_params population;
    uint64_t seed;
    int32_t wavelengths;
    double spacing_m;
    double budget_k_by_q[RDR_Q_POINTS];
} rdr_ring_model;

struct rdr_photonics_model {
    rdr_photonics_info info;
    int32_t count;
    rdr_ring_model rings[RDR_ROLES]; /**< That with the tighter budget comes first. */
    int32_t receiving_bank, site_count;
    rdr_bank_site sites[];
};

/** Fills in the model's tuner, once its ring, budget and population are set. */
rdr_status rdr_model_set_tuner(rdr_ring_model *model, const rdr_tuner_params *params,
                               double steepest_m_per_s, rdr_notes *notes, rdr_error *err);

#endif
