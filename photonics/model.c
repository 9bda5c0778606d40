/* Builds the model of the sending and of the receiving rings, or one for both if they are alike. */
#include "photonics/model.h"
#include "core/runtime.h"
#include "photonics/link/modulator.h"

#include <stdlib.h>

enum { MOST_RINGS = 1 << 16 };
/* Two of Ethernet's lane markers, which a receiver needs to lock. */
static const double USUAL_RECOVERY_S = 0.5e-3;
/* Without a package to ask; the default tile reaches 0.39 K/ms. */
static const double USUAL_STEEPEST_K_PER_S = 500;

static rdr_status set_budget(double budget_m, rdr_notes *notes, rdr_ring_model *model,
                             rdr_error *err) {
    rdr_photonics_info *info = &model->info;
    const rdr_ring *ring = &model->ring;
    info->budget_m = budget_m;
    const bool linear = ring->curvature_m_per_k2 == 0.0 && ring->drift_m_per_k != 0.0;
    model->scale_m_per_k = linear ? fabs(ring->drift_m_per_k) : RDR_SILICON_DRIFT_M_PER_K;
    model->budget_k = model->ring_budget_k = info->budget_m / model->scale_m_per_k;
    if (model->budget_k < RDR_MIN_BUDGET_K)
        return rdr_fail_key(err, "photonics.budget",
                            "a budget of %g pm is only %g K of drift, and the least is %g K; check "
                            "it, photonics.ring.q and photonics.ring.drift",
                            info->budget_m * 1e12, model->budget_k, RDR_MIN_BUDGET_K);
    if (info->budget_m > 0.5 * info->linewidth_m)
        rdr_note(notes,
                 "photonics.budget is %.4g pm, over half the linewidth of %.4g pm: a ring that has "
                 "lost %.1f dB still counts as in lock",
                 info->budget_m * 1e12, info->linewidth_m * 1e12,
                 rdr_ring_loss_db(ring, info->budget_m));
    return RDR_OK;
}

/* A link without rings is modelled as an untuned ring whose budget is the modulator's tolerance. */
static void set_ring_free(const rdr_photonics_params *params, rdr_ring_model *model) {
    const rdr_modulator modulator = rdr_modulator_resolve(&params->link);
    model->ring_free = modulator.rings == 0;
    if (!model->ring_free) return;
    model->budget_k = fmax(modulator.tolerance_k, RDR_MIN_BUDGET_K);
    model->info.budget_m = model->budget_k * model->scale_m_per_k;
}

static rdr_status set_mode(const rdr_photonics_params *params, const rdr_ring *sending,
                           rdr_notes *notes, rdr_ring_model *model, rdr_error *err) {
    model->threshold_count = 1;
    if (model->ring_free) return RDR_OK;
    model->population = params->population;
    model->mode = params->stall.mode;
    if (model->mode == RDR_STALL_PARTIAL && !model->population.enabled) {
        rdr_note(notes, "photonics.stall.mode is partial, but identical rings all leave their "
                        "budget together; set photonics.population.enabled");
        model->mode = RDR_STALL_WHOLE;
    }
    if (model->mode == RDR_STALL_WHOLE) return RDR_OK;
    model->threshold_count = params->stall.levels;
    if (model->threshold_count < 1 || model->threshold_count > RDR_MAX_THRESHOLDS)
        return rdr_fail_key(err, "photonics.stall.levels", "must be from 1 to %d",
                            RDR_MAX_THRESHOLDS);
    if (model->mode != RDR_STALL_GRADED) return RDR_OK;
    const rdr_link_budget link = rdr_link_budget_at(params, sending, sending->q);
    RDR_TRY(rdr_grades_make(&params->stall, &link, &model->grades, err));
    for (int32_t i = 0; i < model->threshold_count; i++)
        model->grades.threshold_m[i] *= model->ring.linewidth_m / sending->linewidth_m;
    return RDR_OK;
}

static rdr_status set_population(const rdr_photonics_params *params, const rdr_ring *sending,
                                 rdr_role role, rdr_ring_model *model, rdr_error *err) {
    model->seed = params->seed;
    model->wavelengths = params->link.wavelengths;
    model->spacing_m = params->link.spacing_m;
    const double rings = 2.0 * model->population.waveguides * model->wavelengths;
    if (rings < 1 || rings > MOST_RINGS)
        return rdr_fail_key(err, "photonics.population.waveguides",
                            "%d waveguides of %d wavelengths each way are %.0f rings at a link's "
                            "end; the most is %d",
                            model->population.waveguides, model->wavelengths, rings, MOST_RINGS);
    const double dither_k = model->ring_budget_k - model->budget_k;
    for (int32_t i = 0; i < RDR_Q_POINTS; i++) {
        const double deviation = RDR_Q_DEVIATIONS * (2.0 * i / (RDR_Q_POINTS - 1) - 1.0);
        const double q = sending->q * exp(model->population.q_spread * deviation);
        const double budget_m = rdr_budgets_at_q(params, sending, q).of_m[role];
        model->budget_k_by_q[i] = budget_m / model->scale_m_per_k - dither_k;
    }
    return RDR_OK;
}

static void set_recovery(const rdr_photonics_params *params, rdr_ring_model *model) {
    const rdr_optical_link_params *link = &params->link;
    /* A share of the linewidth, as small as the wafer study's, costs too little to unlock a
     * receiver. */
    const double usual_s =
        params->budget.kind == RDR_BUDGET_LINEWIDTH_FRACTION ? 0 : USUAL_RECOVERY_S;
    model->info.recovery_s = link->recovery_s < 0 ? usual_s : link->recovery_s;
    model->retraining = model->recovery = rdr_ticks(model->info.recovery_s);
    model->retrain_after = link->retrain_after_s > 0 ? rdr_ticks(link->retrain_after_s) : RDR_NEVER;
    if (link->retrain_after_s > 0)
        model->retraining = rdr_later(model->recovery, rdr_ticks(link->retrain_s));
}

static rdr_tuner_params tuner_of(const rdr_photonics_params *params, rdr_role role) {
    rdr_tuner_params tuner = params->tuner;
    if (role == RDR_RECEIVING && params->receiver.tuner) tuner.kind = params->receiver.tuner;
    if (role == RDR_RECEIVING && params->receiver.rate_k_per_s > 0)
        tuner.rate_k_per_s = params->receiver.rate_k_per_s;
    return tuner;
}

uint32_t rdr_photonics_parts(const rdr_photonics_params *params) {
    const rdr_tuner_params receiving = tuner_of(params, RDR_RECEIVING);
    return rdr_tuner_parts(&params->tuner) | rdr_tuner_parts(&receiving);
}

bool rdr_photonics_wears(const rdr_photonics_params *params) {
    return rdr_tuner_find(params->tuner.kind)->wears ||
           rdr_tuner_find(tuner_of(params, RDR_RECEIVING).kind)->wears;
}

static rdr_status build_rings(const rdr_photonics_params *params, const rdr_ring *sending,
                              rdr_role role, rdr_notes *notes, rdr_ring_model *model,
                              rdr_error *err) {
    rdr_photonics_info *info = &model->info;
    model->has_role[role] = true;
    model->ring = *sending;
    if (role == RDR_RECEIVING && params->receiver.q > 0) {
        model->ring.q = params->receiver.q;
        model->ring.linewidth_m = sending->wavelength_m / params->receiver.q;
    }
    model->design_c = params->ring.design_c;
    info->q = model->ring.q;
    info->linewidth_m = model->ring.linewidth_m;
    rdr_detuning_budgets budgets;
    RDR_TRY(rdr_budgets_resolve(params, sending, &budgets, err));
    RDR_TRY(set_budget(budgets.of_m[role], notes, model, err));
    set_ring_free(params, model);
    set_recovery(params, model);
    if (role == RDR_SENDING) model->self_heating = rdr_self_heating_of(params, sending);
    RDR_TRY(set_mode(params, sending, notes, model, err));
    const rdr_tuner_params tuner = tuner_of(params, role);
    const double steepest_k_per_s =
        params->steepest_k_per_s > 0 ? params->steepest_k_per_s : USUAL_STEEPEST_K_PER_S;
    RDR_TRY(
        rdr_model_set_tuner(model, &tuner, steepest_k_per_s * model->scale_m_per_k, notes, err));
    info->budget_k = model->budget_k;
    info->has_population = model->population.enabled;
    if (info->has_population) RDR_TRY(set_population(params, sending, role, model, err));
    const bool still = sending->drift_m_per_k == 0.0 && sending->curvature_m_per_k2 == 0.0;
    info->never_stalls = model->tuner->never_stalls || (still && !model->ring_free);
    info->shiftable = (model->tuner->never_stalls || (model->parts & RDR_TUNER_HEATER)) &&
                      !(model->parts & (RDR_TUNER_FEED_FORWARD | RDR_TUNER_USERS_LAW)) &&
                      isinf(model->heater.range_k) && !info->writes && !info->loses_lock &&
                      !info->has_population;
    info->written_share = model->tuner->wears ? 1 : 0;
    return RDR_OK;
}

static bool roles_differ(const rdr_photonics_params *params) {
    const rdr_receiver_params *own = &params->receiver;
    return own->q > 0 || own->budget.value > 0 || own->tuner || own->rate_k_per_s > 0 ||
           own->bank > 0 || params->link.self_heating > 0;
}

static double narrower_side_m(const rdr_ring_model *model) {
    const double budget_m = model->info.budget_m;
    return fmin(rdr_self_heated_residual_m(&model->self_heating, budget_m),
                -rdr_self_heated_residual_m(&model->self_heating, -budget_m));
}

/* Orders the two roles, and describes them as one. */
static void join_roles(rdr_photonics_model *model) {
    const rdr_ring_model sending = model->rings[RDR_SENDING];
    if (narrower_side_m(&model->rings[RDR_RECEIVING]) < narrower_side_m(&sending)) {
        model->rings[0] = model->rings[RDR_RECEIVING];
        model->rings[1] = sending;
    }
    const rdr_photonics_info *first = &model->rings[0].info, *second = &model->rings[1].info;
    rdr_photonics_info *info = &model->info;
    info->budget_m = first->budget_m;
    info->budget_k = first->budget_k;
    info->states = (first->writes ? first : second)->states;
    info->range_m = (first->writes ? first : second)->range_m;
    info->never_stalls = first->never_stalls && second->never_stalls;
    info->shiftable = first->shiftable && second->shiftable;
    info->writes = first->writes || second->writes;
    info->perfect_foresight = first->perfect_foresight || second->perfect_foresight;
    info->loses_lock = first->loses_lock || second->loses_lock;
    info->restless = first->restless || second->restless;
    info->written_share = (first->written_share + second->written_share) / 2;
}

static rdr_status build(const rdr_photonics_params *params, rdr_notes *notes,
                        rdr_photonics_model *model, rdr_error *err) {
    rdr_ring ring;
    RDR_TRY(rdr_ring_resolve(&params->ring, &params->link, &ring, err));
    const int32_t ring_roles = rdr_modulator_resolve(&params->link).rings;
    if (ring_roles > 0) rdr_note_overlapping_orders(&params->link, &ring, notes);
    RDR_TRY(build_rings(params, &ring, ring_roles == 1 ? RDR_RECEIVING : RDR_SENDING, notes,
                        &model->rings[0], err));
    model->info = model->rings[0].info;
    model->count = ring_roles == RDR_ROLES && roles_differ(params) ? RDR_ROLES : 1;
    if (model->count == 1) {
        model->rings[0].has_role[RDR_SENDING] = model->rings[0].has_role[RDR_RECEIVING] = true;
        return RDR_OK;
    }
    model->receiving_bank = params->receiver.bank;
    RDR_TRY(build_rings(params, &ring, RDR_RECEIVING, notes, &model->rings[RDR_RECEIVING], err));
    join_roles(model);
    return RDR_OK;
}

rdr_status rdr_photonics_model_create(const rdr_photonics_params *params, rdr_notes *notes,
                                      rdr_photonics_model **model, rdr_error *err) {
    rdr_runtime_init();
    rdr_photonics_model *made =
        calloc(1, sizeof *made + (size_t)params->site_count * sizeof *made->sites);
    if (!made) return rdr_out_of_memory(err);
    for (; made->site_count < params->site_count; made->site_count++)
        made->sites[made->site_count] = params->sites[made->site_count];
    const rdr_status status = build(params, notes, made, err);
    if (status == RDR_OK)
        *model = made;
    else
        free(made);
    return status;
}

void rdr_photonics_model_free(rdr_photonics_model *model) {
    free(model);
}

const rdr_photonics_info *rdr_photonics_describe(const rdr_photonics_model *model) {
    return &model->info;
}
