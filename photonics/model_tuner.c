/* Checks a scenario's tuner, and converts its heater and ferroelectric to the model's units. */
#include "photonics/model.h"

#include "core/names.h"

#include <stdio.h>

/* The span that a lost ring scans, where its heater has no stated range. */
static const double USUAL_RANGE_M = 4000e-12;
/* The states of the device as built. */
enum { BUILT_STATES = 16 };

static rdr_status refuse_name(const char *key, const char *name, rdr_name_list names,
                              rdr_error *err) {
    char choices[256];
    rdr_name_join(names, choices, sizeof choices);
    return rdr_fail_key(err, key, "\"%s\" is not a tuner; expected %s", name ? name : "", choices);
}

static rdr_status choose(rdr_ring_model *model, const rdr_tuner_params *params, rdr_error *err) {
    const rdr_tuner_ops *named = rdr_tuner_find(params->kind ? params->kind : "");
    if (!named) return refuse_name("photonics.tuner.kind", params->kind, rdr_tuner_name, err);
    model->tuner = model->ring_free ? &rdr_tuner_none : rdr_tuner_acting(params);
    if (!model->tuner)
        return refuse_name("photonics.tuner.feed_forward.feedback", params->feed_forward.feedback,
                           rdr_feedback_name, err);
    model->parts = model->ring_free ? 0 : rdr_tuner_parts(params);
    model->tuner_params = *params;
    model->info.tuner = model->tuner_params.kind =
        model->ring_free ? model->tuner->name : named->name;
    return RDR_OK;
}

static rdr_status set_heater(rdr_ring_model *model, rdr_error *err) {
    rdr_tuner_params *params = &model->tuner_params;
    const rdr_heater_params *heater = &params->heater;
    if (!(heater->crosstalk >= 0.0 && heater->crosstalk < 0.5))
        return rdr_fail_key(err, "photonics.tuner.heater.crosstalk",
                            "must be from 0 to below 50 %%");
    if (!(heater->efficiency_m_per_w > 0.0))
        return rdr_fail_key(err, "photonics.tuner.heater.efficiency", "must be above 0");
    const double help = rdr_crosstalk_gain(params), silicon = RDR_SILICON_DRIFT_M_PER_K;
    if (heater->range_m > 0.0 && heater->bias_m > help * heater->range_m)
        return rdr_fail_key(err, "photonics.tuner.heater.range",
                            "%g pm does not reach the heater's bias of %g pm",
                            heater->range_m * 1e12, heater->bias_m * 1e12);
    model->heater =
        (rdr_heater){.bias_k = heater->bias_m / silicon,
                     .range_k = heater->range_m > 0.0 ? help * heater->range_m / silicon : INFINITY,
                     .w_per_k = silicon / (help * heater->efficiency_m_per_w)};
    rdr_loop_params *loop = &params->loop;
    if (loop->proportional_gain < 0.0)
        loop->proportional_gain = loop->integral_gain_per_s * loop->heater_lag_s;
    const double stiffness = rdr_self_heating_stiffness(&model->self_heating);
    loop->proportional_gain *= help / stiffness;
    loop->integral_gain_per_s *= help / stiffness;
    params->rate_k_per_s *= help;
    return RDR_OK;
}

static rdr_status set_lock_loss(rdr_ring_model *model, rdr_error *err) {
    const rdr_lock_loss_params *params = &model->tuner_params.lock_loss;
    const double range_m = model->tuner_params.heater.range_m;
    // Unless lock loss is enabled, a ring loses its line only at the fold of its self-heating.
    model->capture_k =
        (params->enabled ? params->capture : 1e9) * model->ring.linewidth_m / model->scale_m_per_k;
    if (!(model->capture_k > model->budget_k))
        return rdr_fail_key(err, "photonics.tuner.lock_loss.capture",
                            "%.4g pm must be more than the budget of %.4g pm",
                            model->capture_k * model->scale_m_per_k * 1e12,
                            model->budget_k * model->scale_m_per_k * 1e12);
    if (!(params->scan_rate_m_per_s > 0.0))
        return rdr_fail_key(err, "photonics.tuner.lock_loss.scan_rate", "must be above 0");
    const double scan_s = (range_m > 0.0 ? range_m : USUAL_RANGE_M) / params->scan_rate_m_per_s;
    model->scan_time = rdr_later(1, rdr_ticks(params->detect_s + scan_s));
    model->train_time = rdr_ticks(params->train_s);
    model->info.loses_lock = model->info.restless = true;
    return RDR_OK;
}

/* A law that integrates hunts between two levels, so a whole step must fit the budget, and the ring
 * drifts on until the next sample. */
static double coarsest_step_m(const rdr_ring_model *model, double budget_m,
                              double steepest_m_per_s) {
    const rdr_tuner_params *params = &model->tuner_params;
    if (!(model->parts & RDR_TUNER_USERS_LAW))
        return rdr_coarsest_step_m(&params->ferroelectric, budget_m, steepest_m_per_s);
    return budget_m - steepest_m_per_s *
                          (params->loop.sample_period_s + rdr_write_time_s(&params->ferroelectric));
}

static void size_ferroelectric(rdr_ring_model *model, double steepest_m_per_s) {
    rdr_ferroelectric_params *params = &model->tuner_params.ferroelectric;
    const bool recentred = (model->parts & RDR_TUNER_HEATER) && (model->parts & RDR_TUNER_WRITES);
    /* A heater that still slews one way adds its rate to a drift that has turned. */
    if (recentred)
        steepest_m_per_s +=
            fmin(steepest_m_per_s, model->tuner_params.rate_k_per_s * model->scale_m_per_k);
    /* A population's tightest ring is about 3.5 standard deviations of Q from the nominal one. */
    const double tightest = model->population.enabled ? exp(-3.5 * model->population.q_spread) : 1;
    const double budget_m = tightest * model->budget_k * model->scale_m_per_k;
    double step_m = coarsest_step_m(model, budget_m, steepest_m_per_s);
    /* Where writes are too slow for any step, a ring at least comes to rest in lock. */
    if (step_m <= 0) step_m = coarsest_step_m(model, budget_m, 0);
    model->states_needed = 1 + ceil(params->range_m / step_m);
    if (params->states == 0)
        params->states = (int32_t)rdr_range_clamp((rdr_range){BUILT_STATES, RDR_MAX_STATES},
                                                  model->states_needed);
}

static void note_coarse_levels(const rdr_ring_model *model, rdr_notes *notes) {
    const int32_t states = model->tuner_params.ferroelectric.states;
    if (states >= model->states_needed) return;
    char remedy[96] = "a smaller photonics.tuner.ferroelectric.range";
    if (model->states_needed <= RDR_MAX_STATES)
        snprintf(remedy, sizeof remedy, "photonics.tuner.ferroelectric.states of %.0f or more",
                 model->states_needed);
    const rdr_levels *levels = &model->levels;
    const double off_k = levels->driven ? levels->step_k : rdr_levels_guard_k(levels);
    rdr_note(notes,
             "with %d states a write starts %.5g pm off the wavelength, and the ring drifts on "
             "while it lasts, "
             "so it may leave the budget of %.4g pm; %s avoids that",
             states, off_k * model->scale_m_per_k * 1e12,
             model->budget_k * model->scale_m_per_k * 1e12, remedy);
}

static rdr_status set_levels(rdr_ring_model *model, rdr_notes *notes, rdr_error *err) {
    const rdr_ferroelectric_params *params = &model->tuner_params.ferroelectric;
    if (params->states < 2)
        return rdr_fail_key(err, "photonics.tuner.ferroelectric.states", "must be 2 or more");
    if (!(params->range_m > 0.0))
        return rdr_fail_key(err, "photonics.tuner.ferroelectric.range", "must be above 0");
    rdr_levels *levels = &model->levels;
    *levels = rdr_levels_of(params, model->scale_m_per_k, model->budget_k);
    levels->driven = model->parts & RDR_TUNER_USERS_LAW;
    model->info.writes = true;
    model->info.restless |= params->decay_per_decade > 0.0;
    if (model->population.enabled && (model->parts & RDR_TUNER_TRIM)) {
        // Each ring has its own ends, according to its trim.
        levels->highest = params->states - 1;
        levels->lowest = -levels->highest;
    }
    if (model->mode != RDR_STALL_GRADED) note_coarse_levels(model, notes);
    return RDR_OK;
}

/* A curved ring's gain differs from bank to bank, so its loop is not judged here. */
static rdr_status set_filter(rdr_ring_model *model, rdr_error *err) {
    const rdr_tuner_params *params = &model->tuner_params;
    rdr_control_law *law = &model->law;
    RDR_TRY(rdr_filter_make(&params->transfer_function, law->period_s, &law->filter, err));
    const double gain = law->error_m_per_k * law->drive_k_per_m;
    if (law->actuator == RDR_ACTUATOR_FERROELECTRIC)
        return rdr_filter_check_loop(&law->filter, gain, 0.0, err);
    if (model->ring.curvature_m_per_k2 != 0.0) return RDR_OK;
    return rdr_filter_check_loop(&law->filter,
                                 gain * model->ring.drift_m_per_k / model->scale_m_per_k,
                                 exp(-law->period_s / params->loop.heater_lag_s), err);
}

static rdr_status set_law(rdr_ring_model *model, rdr_error *err) {
    const rdr_tuner_params *params = &model->tuner_params;
    const rdr_levels *levels = &model->levels;
    const bool heated = model->parts & RDR_TUNER_HEATER;
    model->law = (rdr_control_law){
        .actuator = heated ? RDR_ACTUATOR_HEATER : RDR_ACTUATOR_FERROELECTRIC,
        .period_s = params->loop.sample_period_s,
        .error_m_per_k = -model->scale_m_per_k / rdr_self_heating_stiffness(&model->self_heating),
        .drive_k_per_m = heated ? -rdr_crosstalk_gain(params) / RDR_SILICON_DRIFT_M_PER_K
                                : -1.0 / model->scale_m_per_k,
        .linewidth_m = model->ring.linewidth_m,
        .levels_k = {levels->lowest * levels->step_k, levels->highest * levels->step_k},
        .level_step_k = levels->step_k};
    model->info.restless = true;
    if (model->parts & RDR_TUNER_TRANSFER_FUNCTION) return set_filter(model, err);
    if (!params->controller)
        return rdr_fail_key(err, "photonics.tuner.kind",
                            "the %s tuner calls a function, which a scenario file cannot give; use "
                            "with_controller in Python or rdr_set_controller in C, or give the "
                            "linear tuner a transfer function",
                            model->tuner->name);
    model->law.given = *params->controller;
    return RDR_OK;
}

static rdr_status spend_dither(rdr_ring_model *model, rdr_error *err) {
    const double dither_m = model->tuner_params.loop.dither_m;
    model->budget_k -= dither_m / model->scale_m_per_k;
    if (model->budget_k > RDR_MIN_BUDGET_K) return RDR_OK;
    return rdr_fail_key(err, "photonics.tuner.loop.dither",
                        "a dither of %g pm leaves nothing of the budget of %.4g pm",
                        dither_m * 1e12, model->info.budget_m * 1e12);
}

static void describe(rdr_ring_model *model, rdr_notes *notes) {
    const rdr_tuner_params *params = &model->tuner_params;
    rdr_photonics_info *info = &model->info;
    info->range_m = params->ferroelectric.range_m;
    info->states = params->ferroelectric.states;
    info->write_time_s = rdr_write_time_s(&params->ferroelectric);
    const bool predicts = model->parts & RDR_TUNER_FEED_FORWARD;
    info->perfect_foresight = predicts && params->feed_forward.lag_s == 0.0;
    if (info->perfect_foresight)
        rdr_note(notes, "feed-forward without lag is perfect foresight, a bound that no real tuner "
                        "reaches; sweep photonics.tuner.feed_forward.lag");
    model->steps_itself = model->tuner->step && !predicts && !info->writes && !info->loses_lock &&
                          model->retraining == 0;
}

rdr_status rdr_model_set_tuner(rdr_ring_model *model, const rdr_tuner_params *params,
                               double steepest_m_per_s, rdr_notes *notes, rdr_error *err) {
    RDR_TRY(choose(model, params, err));
    model->heater.range_k = INFINITY;
    const bool heated = model->parts & RDR_TUNER_HEATER;
    if (heated) RDR_TRY(set_heater(model, err));
    if (model->tuner->check) RDR_TRY(model->tuner->check(&model->tuner_params, err));
    if (model->parts & RDR_TUNER_DITHER) RDR_TRY(spend_dither(model, err));
    const bool bistable = rdr_is_bistable(&model->self_heating);
    if (heated && (params->lock_loss.enabled || bistable)) RDR_TRY(set_lock_loss(model, err));
    if (bistable && !heated && !model->tuner->never_stalls)
        rdr_note(notes, "self-heating makes the modulators bistable, and without a heater the time "
                        "that one takes to find its line again is left out");
    size_ferroelectric(model, steepest_m_per_s);
    if (model->parts & RDR_TUNER_WRITES) RDR_TRY(set_levels(model, notes, err));
    if (model->parts & RDR_TUNER_USERS_LAW) RDR_TRY(set_law(model, err));
    describe(model, notes);
    return RDR_OK;
}
