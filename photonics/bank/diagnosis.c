/* Whether a stalled bank will ever recover, and why it is out. */
#include "photonics/bank/rings.h"

#include <stdio.h>

/* A bank that has not come up after so many events chatters, and is not waited for. */
enum { MOST_EVENTS = 100000 };

typedef struct {
    char text[64];
} ring_name;

static ring_name name_ring(const rdr_tuned_rings *rings, rdr_limit_kind kind) {
    ring_name name = {"the ring"};
    const int32_t ring = rings->population->limits[kind].first_ring,
                  row = rings->model->wavelengths;
    if (rings->model->population.enabled)
        snprintf(name.text, sizeof name.text, "ring %d of row %d", ring % row, ring / row);
    return name;
}

static void explain_range(const rdr_tuned_rings *rings, bool hot, char *why, size_t size) {
    const rdr_ring_model *model = rings->model;
    const rdr_heater_params *heater = &model->tuner_params.heater;
    if (!(model->parts & RDR_TUNER_HEATER))
        snprintf(
            why, size,
            "its ferroelectric is at the end of its range (photonics.tuner.ferroelectric.range "
            "is %g pm)",
            model->info.range_m * 1e12);
    else if (hot)
        snprintf(why, size,
                 "its heater is saturated: it is off, and cannot cool (photonics.tuner.heater.bias "
                 "is %g pm at a photonics.ring.design_temperature of %.4g C)",
                 heater->bias_m * 1e12, rings->design_c);
    else
        snprintf(why, size,
                 "its heater is saturated at full power (photonics.tuner.heater.range is %g pm)",
                 heater->range_m * 1e12);
}

static void explain_levels(const rdr_tuned_rings *rings, char *why, size_t size) {
    const rdr_ring_model *model = rings->model;
    const rdr_levels *levels = &model->levels;
    const double detuning_k = rdr_tuned_detuning_k(rings, rings->residual_k);
    if (rings->levels.level == (detuning_k > 0.0 ? levels->highest : levels->lowest) &&
        fabs(detuning_k) > 0.5 * levels->step_k)
        explain_range(rings, detuning_k > 0.0, why, size);
    else
        snprintf(why, size,
                 "its ferroelectric rests on a level %.4g pm away, too near to start a write: the "
                 "levels are %.4g pm apart (photonics.tuner.ferroelectric.states is %d, and %.0f "
                 "would do)",
                 fabs(detuning_k) * model->scale_m_per_k * 1e12,
                 levels->step_k * model->scale_m_per_k * 1e12, model->info.states,
                 model->states_needed);
}

/* After a scan the heater is at its limit, with the line beyond it. A user's law may hit a limit
 * because it is unstable, so there only the line counts. */
static int32_t saturated_side(const rdr_tuned_rings *rings) {
    const rdr_ring_model *model = rings->model;
    if (model->levels.driven) {
        const double shift_k = rdr_drift_shift_k(rings->drift, rings->residual_k);
        return (shift_k > model->law.levels_k.high) - (shift_k < model->law.levels_k.low);
    }
    if (!(model->parts & RDR_TUNER_USERS_LAW) && (rings->tuner.saturated || !rings->lock.held))
        return rings->tuner.saturated;
    const double needed_k = rings->population->bias_k + rings->design_c -
                            (rings->tuner.correction_c + rings->residual_k);
    return needed_k < 0.0 ? 1 : needed_k > model->heater.range_k ? -1 : 0;
}

static rdr_limit_kind find_cause(const rdr_tuned_rings *rings, char *why, size_t size) {
    const rdr_ring_model *model = rings->model;
    const bool hot = rings->lock.passed.of[RDR_LIMIT_HOT] > 0;
    if (hot || rings->lock.passed.of[RDR_LIMIT_COLD]) {
        explain_range(rings, hot, why, size);
        return hot ? RDR_LIMIT_HOT : RDR_LIMIT_COLD;
    }
    if (saturated_side(rings))
        explain_range(rings, saturated_side(rings) > 0, why, size);
    else if (rings->recovered != RDR_NEVER)
        snprintf(why, size,
                 "it stalls again before its link has recovered (photonics.link.recovery)");
    else if (rings->now < rings->trained)
        snprintf(why, size,
                 "it loses lock again before its link has trained (photonics.tuner.lock_loss)");
    else if (rings->lock.held)
        snprintf(why, size,
                 "it is written without pause, and reset for each write "
                 "(photonics.tuner.ferroelectric.reset)");
    else if (model->tuner->explain_loss)
        model->tuner->explain_loss(&model->tuner_params, why, size);
    else if (model->info.writes)
        explain_levels(rings, why, size);
    else
        snprintf(why, size, "the %s tuner does not bring it back", model->info.tuner);
    return RDR_LIMIT_BUDGET;
}

void rdr_tuned_explain(const rdr_tuned_rings *rings, char *why, size_t why_size) {
    const rdr_ring_model *model = rings->model;
    if (model->ring_free) {
        snprintf(why, why_size,
                 "its modulator is %.4g K from the temperature at which it was aligned, beyond its "
                 "tolerance of %.4g K",
                 fabs(rings->residual_k), model->budget_k);
        return;
    }
    char cause[256];
    const rdr_limit_kind kind = find_cause(rings, cause, sizeof cause);
    const double budget_k =
        kind == RDR_LIMIT_BUDGET ? rings->population->limits[kind].at_k[0] : model->budget_k;
    snprintf(why, why_size,
             "%s stays off its wavelength by more than the budget of %.4g pm, and %s",
             name_ring(rings, kind).text, budget_k * model->scale_m_per_k * 1e12, cause);
}

/* A user's function may be slow to call. Once the drift has ended it gets MOST_EVENTS samples, and
 * at least the time that a scan of its own might take. */
static bool has_had_its_chance(const rdr_tuned_rings *future, const rdr_curve *curve,
                               rdr_time start) {
    const rdr_ring_model *model = future->model;
    if (!(model->parts & RDR_TUNER_FUNCTION)) return false;
    const rdr_time since = future->now - rdr_ticks(fmax(MOST_EVENTS * model->law.period_s, 2.0));
    if (since < start) return false;
    const rdr_range rest_c = rdr_curve_integrate(curve, since, RDR_TIME_LIMIT).range_c;
    return rest_c.high - rest_c.low < 0.1 * model->budget_k;
}

/* Looks twice as far each time, so that a tuner with endless events can be given up on. */
static bool stays_down(rdr_tuned_rings *future, const rdr_curve *curve) {
    const int64_t last_event = future->events + MOST_EVENTS;
    const rdr_time start = future->now;
    rdr_error ignored;
    for (rdr_time stride = rdr_ticks(1e-6);
         future->now < RDR_TIME_LIMIT && future->events < last_event &&
         !has_had_its_chance(future, curve, start);
         stride = rdr_earlier(2 * stride, RDR_TIME_LIMIT)) {
        const rdr_time until = rdr_earlier(rdr_after(future->now, stride), RDR_TIME_LIMIT);
        if (rdr_tuned_advance(future, curve, until, &ignored) != RDR_OK || future->capacity > 0.0)
            return false;
    }
    return true;
}

bool rdr_tuned_is_lost(const rdr_tuned_rings *rings, const rdr_curve *curve, char *why,
                       size_t why_size) {
    if (rings->capacity > 0.0) return false;
    rdr_tuned_rings future = {0};
    rdr_tuned_copy(&future, rings);
    const bool lost = stays_down(&future, curve);
    if (lost) rdr_tuned_explain(&future, why, why_size);
    rdr_tuned_clear(&future);
    return lost;
}

rdr_status rdr_tuned_check_rest(const rdr_tuned_rings *rings, double temperature_c,
                                rdr_error *err) {
    const rdr_ring_model *model = rings->model;
    const rdr_levels *levels = &model->levels;
    if (!model->info.writes || levels->driven || (model->parts & RDR_TUNER_HEATER) ||
        model->mode != RDR_STALL_WHOLE)
        return RDR_OK;
    /* Which of the two nearest levels holds depends on the way that the temperature came. */
    const double steps =
        rdr_drift_shift_k(rings->drift, temperature_c - rings->design_c) / levels->step_k;
    if (steps < levels->lowest || steps > levels->highest) return RDR_OK;
    for (int above = 0; above < 2; above++) {
        const double detuning_k = (steps - floor(steps) - above) * levels->step_k;
        if (fabs(detuning_k) <= rdr_levels_guard_k(levels) &&
            rdr_tuned_is_beyond(rings, detuning_k, model->budget_k))
            return rdr_fail_key(err, RDR_STATES_KEY,
                                "%d states over %.4g pm are too few: once its GPU waits, a ring "
                                "can rest %.4g pm from a level, "
                                "beyond the budget of %.4g pm, and its links would never come up; "
                                "it needs %.0f states, or auto",
                                model->info.states, model->info.range_m * 1e12,
                                fabs(detuning_k) * model->scale_m_per_k * 1e12,
                                model->budget_k * model->scale_m_per_k * 1e12,
                                model->states_needed);
    }
    return RDR_OK;
}
