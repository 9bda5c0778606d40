/* Every tuner against a plain model of it that takes short fixed steps, on random histories. */
#include "tests/photonics/fixtures.h"

#include <stdio.h>

enum { PIECES = 4, STEPS_A_PIECE = 10000, STEPS = PIECES * STEPS_A_PIECE, STEPS_A_CHECK = 250 };
static const double STEP_S = 1e-6, SILICON = 80e-12;

typedef struct {
    const rdr_photonics_params *params;
    uint32_t parts;
    double budget_k, linewidth_k;
    double self_heating_k, bias_k; /**< Of a modulator that heats itself; else 0. */
    int32_t outage_start, up_from; /**< Steps. */
    bool stalled;
    double rise_k[STEPS + 1];
    double heater_k, integral_k, command_k, ferroelectric_k, written_k;
    int32_t write_ends, scan_ends, trained; /**< Steps. */
    rdr_tuning_totals totals;
} plain;

static int32_t steps_in(double span_s) {
    return (int32_t)lround(span_s / STEP_S);
}

static double clamp(double value, double low, double high) {
    return fmax(low, fmin(high, value));
}

static double line_at(const plain *model, double detuning_k) {
    return 1 / (1 + pow(2 * (model->bias_k + detuning_k) / model->linewidth_k, 2));
}

/* What a modulator's own heat leaves of the residual. It is too little here to be bistable. */
static double true_detuning_k(const plain *model, double residual_k) {
    double detuning_k = residual_k;
    for (int i = 0; model->self_heating_k > 0 && i < 12; i++)
        detuning_k =
            residual_k + model->self_heating_k * (line_at(model, detuning_k) - line_at(model, 0));
    return detuning_k;
}

/* How far the heater, at its bias, is from the starting temperature. */
static double design_k(const plain *model) {
    return model->params->ring.design_c - START_C;
}

/* By how much a modulator's own heat weakens the sensor's reading. */
static double sensed_share(const plain *model) {
    return 1 / (1 - model->self_heating_k * (line_at(model, 1e-6) - line_at(model, 0)) / 1e-6);
}

/* At a limit a transfer function goes on from the limited command; the others freeze. */
static void take_sample(plain *model, int32_t step, double reading_k, double low_k, double high_k) {
    const rdr_loop_params *loop = &model->params->tuner.loop;
    if (!(model->parts & RDR_TUNER_SAMPLER) || step % steps_in(loop->sample_period_s)) return;
    if (model->parts & RDR_TUNER_DITHER)
        reading_k /= pow(1 + pow(2 * reading_k / model->linewidth_k, 2), 2);
    reading_k *= sensed_share(model);
    const double integral_k =
        model->integral_k + loop->integral_gain_per_s * loop->sample_period_s * reading_k;
    const double command_k = integral_k + loop->proportional_gain * reading_k;
    model->command_k = clamp(command_k, low_k, high_k);
    if (model->command_k == command_k)
        model->integral_k = integral_k;
    else if (model->parts & RDR_TUNER_TRANSFER_FUNCTION)
        model->integral_k = model->command_k - loop->proportional_gain * reading_k;
}

static void move_heater(plain *model, int32_t step, double target_k, double before_k) {
    const rdr_tuner_params *tuner = &model->params->tuner;
    const rdr_loop_params *loop = &tuner->loop;
    const double high_k = model->parts & RDR_TUNER_FEED_FORWARD
                              ? INFINITY
                              : design_k(model) + tuner->heater.bias_m / SILICON;
    const double low_k =
        tuner->heater.range_m > 0 ? high_k - tuner->heater.range_m / SILICON : -INFINITY;
    if (model->scan_ends > step) return;
    if (model->scan_ends == step) {
        model->heater_k = model->integral_k = model->command_k = clamp(target_k, low_k, high_k);
    } else if (model->parts & RDR_TUNER_SLEW) {
        const double reach_k = tuner->rate_k_per_s * STEP_S;
        model->heater_k += clamp(target_k - model->heater_k, -reach_k, reach_k);
    } else if (!(model->parts & RDR_TUNER_SAMPLER)) {
        const double error_k =
            sensed_share(model) * (0.5 * (target_k + before_k) - model->heater_k);
        model->integral_k += loop->integral_gain_per_s * STEP_S * error_k;
        model->heater_k +=
            (loop->proportional_gain * error_k + model->integral_k - model->heater_k) * STEP_S /
            loop->heater_lag_s;
        if (model->heater_k > high_k || model->heater_k < low_k)
            model->integral_k = clamp(model->heater_k, low_k, high_k);
    } else {
        model->heater_k -=
            (model->command_k - model->heater_k) * expm1(-STEP_S / loop->heater_lag_s);
    }
    model->heater_k = clamp(model->heater_k, low_k, high_k);
    take_sample(model, step, target_k - model->heater_k, low_k, high_k);
}

static void react(plain *model, int32_t step, double residual_k) {
    const rdr_tuner_params *tuner = &model->params->tuner;
    const rdr_lock_loss_params *lock = &tuner->lock_loss;
    if (model->scan_ends > step) return;
    if (lock->enabled &&
        fabs(true_detuning_k(model, residual_k)) > lock->capture * model->linewidth_k) {
        const double range_m = tuner->heater.range_m > 0 ? tuner->heater.range_m : 4000e-12;
        model->scan_ends = step + steps_in(lock->detect_s + range_m / lock->scan_rate_m_per_s);
        model->trained = model->scan_ends + steps_in(lock->train_s);
        model->totals.lock_losses++;
        return;
    }
    const rdr_ferroelectric_params *film = &tuner->ferroelectric;
    const double level_k = film->range_m / SILICON / (film->states - 1);
    const int32_t below = (film->states - 1) / 2, above = film->states - 1 - below;
    if (!(model->parts & RDR_TUNER_WRITES)) return;
    take_sample(model, step, residual_k, -below * level_k, above * level_k);
    const double wanted_k =
        model->parts & RDR_TUNER_USERS_LAW ? model->command_k : model->ferroelectric_k + residual_k;
    if (model->write_ends > step ||
        fabs(wanted_k - model->ferroelectric_k) <= (0.5 + film->dead_band) * level_k)
        return;
    const double level = clamp(round(wanted_k / level_k), -below, above);
    if (level * level_k == model->ferroelectric_k) return;
    model->written_k = level * level_k;
    model->write_ends = step + steps_in(film->drive_s);
    model->totals.writes++;
}

static double foreseen_k(const plain *model, int32_t step) {
    const rdr_feed_forward_params *ahead = &model->params->tuner.feed_forward;
    const int32_t then = step - steps_in(ahead->lag_s);
    return (model->parts & RDR_TUNER_FEED_FORWARD) && then > 0 ? ahead->gain * model->rise_k[then]
                                                               : 0.0;
}

/* Returns the residual. */
static double take_step(plain *model, int32_t step) {
    const rdr_heater_params *heater = &model->params->tuner.heater;
    const double target_k = model->rise_k[step] - foreseen_k(model, step);
    const double before_k = model->rise_k[step - 1] - foreseen_k(model, step - 1);
    if (model->parts & RDR_TUNER_HEATER) {
        move_heater(model, step, target_k, before_k);
        const double shift_m = heater->bias_m + SILICON * (design_k(model) - model->heater_k -
                                                           foreseen_k(model, step));
        model->totals.heater_j += fmax(shift_m, 0.0) / heater->efficiency_m_per_w * STEP_S;
    }
    if (model->write_ends == step) model->ferroelectric_k = model->written_k;
    const double residual_k = target_k - model->heater_k - model->ferroelectric_k;
    react(model, step, residual_k);
    return residual_k;
}

/* Returns how far the detuning is beyond what the rings bear. */
static double judge_link(plain *model, int32_t step, double residual_k) {
    const rdr_optical_link_params *link = &model->params->link;
    double beyond_k = fabs(true_detuning_k(model, residual_k)) - model->budget_k;
    if (model->parts & RDR_TUNER_FEED_FORWARD) // The heater's limit is one on the temperature.
        beyond_k =
            fmax(beyond_k, model->rise_k[step] - design_k(model) -
                               model->params->tuner.heater.bias_m / SILICON - model->budget_k);
    const bool stalled = beyond_k > 0 || step < model->trained;
    if (stalled && !model->stalled && step >= model->up_from) model->outage_start = step;
    if (!stalled && model->stalled) {
        const bool long_outage = link->retrain_after_s > 0 &&
                                 step - model->outage_start > steps_in(link->retrain_after_s);
        model->up_from = step + steps_in(long_outage ? link->retrain_s : link->recovery_s);
    }
    model->stalled = stalled;
    return beyond_k;
}

static void vary_link(rdr_rng *rng, rdr_photonics_params *params) {
    const uint32_t parts = rdr_tuner_parts(&params->tuner);
    params->ring.design_c =
        START_C + (parts & RDR_TUNER_HEATER ? rdr_rng_uniform(rng, -0.5, 1.0) : 0.0);
    // A sampled loop's stall ends on a sample, which the plain model does not wait for.
    if (!(parts & RDR_TUNER_SAMPLER) && rdr_rng_integer(rng, 0, 1)) {
        params->link.recovery_s = rdr_rng_uniform(rng, 0.1e-3, 1e-3);
        params->link.retrain_after_s = rdr_rng_uniform(rng, 2e-3, 10e-3);
        params->link.retrain_s = 3e-3;
    }
    if (rdr_rng_integer(rng, 0, 3) > 0) return;
    params->receiver.q = rdr_rng_uniform(rng, 6000, 10000);
    params->link.self_heating = rdr_rng_uniform(rng, 0.05, 0.2);
}

static rdr_photonics_params random_params(const char *kind, rdr_rng *rng) {
    rdr_photonics_params params = default_params(kind, rdr_rng_uniform(rng, 30.0, 200.0));
    rdr_tuner_params *tuner = &params.tuner;
    tuner->loop = (rdr_loop_params){
        rdr_rng_uniform(rng, 100.0, 600.0), rdr_rng_uniform(rng, 0.0, 0.3),
        rdr_rng_uniform(rng, 30e-6, 200e-6), 20e-6 * (double)rdr_rng_integer(rng, 1, 8), 0.0};
    tuner->feed_forward = (rdr_feed_forward_params){
        rdr_feedback_name((size_t)rdr_rng_integer(rng, 0, 5)), rdr_rng_uniform(rng, 0.3, 1.2),
        1e-3 * (double)rdr_rng_integer(rng, 0, 15)};
    tuner->ferroelectric.states = (int32_t)rdr_rng_integer(rng, 6, 20);
    tuner->ferroelectric.range_m = rdr_rng_uniform(rng, 300e-12, 1000e-12);
    tuner->heater.bias_m = rdr_rng_uniform(rng, 50e-12, 200e-12);
    const uint32_t parts = rdr_tuner_parts(tuner);
    if (!(parts & RDR_TUNER_FEED_FORWARD) && rdr_rng_integer(rng, 0, 1))
        tuner->heater.range_m = 300e-12;
    if ((parts & RDR_TUNER_HEATER) && rdr_rng_integer(rng, 0, 2) == 0)
        tuner->lock_loss = (rdr_lock_loss_params){true, 0.4, 1e-3, 1e-4, 1e-3};
    vary_link(rng, &params);
    give_pi_law(tuner);
    return params;
}

typedef struct {
    int64_t checks, stalled, recovering, apart, writes, lock_losses;
} totals;

static void start_plain(const rdr_photonics_params *params, rdr_role role, plain *model) {
    const double linewidth_k =
        1550e-9 / SILICON / (role == RDR_SENDING ? params->ring.q : params->receiver.q);
    const double heat_w =
        role == RDR_SENDING ? params->link.self_heating * params->link.laser_w * 0.95 : 0;
    *model = (plain){.params = params,
                     .parts = rdr_tuner_parts(&params->tuner),
                     .budget_k = 0.1 * linewidth_k,
                     .linewidth_k = linewidth_k,
                     .self_heating_k = heat_w * params->tuner.heater.efficiency_m_per_w / SILICON,
                     .bias_k = 59.624e-12 / SILICON};
}

/* An event that falls within a step of a check, or that grazes its guard, sets the two apart for a
 * moment or for the rest of the history. Such checks are counted, and must be rare. */
static void compare(const char *kind, uint64_t seed, plain *fine, totals *sums) {
    static const double rate_per_s[] = {20.0, 150.0, 900.0};
    rdr_rng rng = rdr_rng_seeded(seed);
    const rdr_photonics_params params = random_params(kind, &rng);
    const int roles = params.receiver.q > 0 ? RDR_ROLES : 1;
    for (int role = 0; role < roles; role++)
        start_plain(&params, (rdr_role)role, &fine[role]);
    rdr_photonics_model *model = model_of(&params);
    const bool follows = rdr_photonics_describe(model)->never_stalls;
    rdr_curve curve = line_from(0.0, START_C, 0.0);
    rdr_bank *bank = bank_on(model, &curve);
    double weight_k[3];
    for (int32_t step = 1; step <= STEPS; step++) {
        if (step % STEPS_A_PIECE == 1) {
            curve = line_from((step - 1) * STEP_S, START_C + fine->rise_k[step - 1],
                              rdr_rng_uniform(&rng, -60, 60));
            curve.polynomial[2] = rdr_rng_uniform(&rng, -3e3, 3e3);
            curve.polynomial[3] = rdr_rng_uniform(&rng, -3e5, 3e5);
            curve.terms = 3, curve.rate_per_s = rate_per_s, curve.weight_k = weight_k;
            for (int k = 0; k < 3; k++) {
                weight_k[k] = rdr_rng_uniform(&rng, -1, 1) * 25.0 / sqrt(rate_per_s[k]);
                curve.polynomial[0] -= weight_k[k];
            }
        }
        const rdr_time now = step * rdr_ticks(STEP_S);
        const double rise_k =
            rdr_curve_at(&curve, rdr_seconds(now - curve.start)).value_c - START_C;
        const bool checks = step % STEPS_A_CHECK == 0;
        while (checks && rdr_bank_time(bank) < now)
            ASSERT_OK(rdr_bank_advance(bank, &curve, now, &test_error));
        double nearest_k = INFINITY;
        for (int role = 0; role < roles; role++) {
            plain *own = &fine[role];
            own->rise_k[step] = rise_k;
            const double residual_k = follows ? 0.0 : take_step(own, step),
                         beyond_k = judge_link(own, step, residual_k);
            if (!checks) continue;
            const bool down = own->stalled || step < own->up_from;
            const bool on_the_edge =
                fabs(beyond_k) < (own->parts & RDR_TUNER_SAMPLER ? 0.03 : 3e-3);
            const double share =
                role == RDR_SENDING ? rdr_link_share(bank, NULL) : rdr_link_share(NULL, bank);
            sums->stalled += down;
            sums->recovering += down && !own->stalled;
            sums->apart += !on_the_edge && down != (share == 0.0);
            nearest_k = fmin(nearest_k, fabs(rdr_bank_detuning_m(bank) / SILICON - residual_k));
        }
        sums->checks += checks;
        sums->apart += checks && nearest_k > 3e-3;
    }
    const rdr_tuning_totals spent = rdr_bank_totals(bank), *first = &fine[0].totals,
                            *last = &fine[roles - 1].totals;
    char label[64];
    snprintf(label, sizeof label, "%s, seed %d", kind, (int)seed);
    ASSERT_NEAR(label, spent.heater_j, (first->heater_j + last->heater_j) / 2,
                3e-3 * 0.32e-3 * STEPS * STEP_S);
    ASSERT_NEAR(label, (double)spent.writes, fmax((double)first->writes, (double)last->writes),
                0.0);
    ASSERT_NEAR(label, (double)spent.lock_losses,
                (double)(first->lock_losses + (roles - 1) * last->lock_losses), 0.0);
    sums->writes += spent.writes;
    sums->lock_losses += spent.lock_losses;
    rdr_bank_free(bank);
    rdr_photonics_model_free(model);
}

static void every_tuner_matches_its_plain_model(void **state) {
    (void)state;
    plain *fine = test_malloc(RDR_ROLES * sizeof *fine);
    totals all = {0};
    for (size_t i = 0; rdr_tuner_name(i); i++) {
        totals sums = {0};
        for (uint64_t seed = 1; seed <= seeds_for(rdr_tuner_name(i), 40); seed++)
            compare(rdr_tuner_name(i), seed, fine, &sums);
        if (sums.apart > sums.checks / 500)
            FAIL("%s: apart at %d of %d checks", rdr_tuner_name(i), (int)sums.apart,
                 (int)sums.checks);
        all.stalled += sums.stalled;
        all.recovering += sums.recovering;
        all.writes += sums.writes;
        all.lock_losses += sums.lock_losses;
    }
    if (all.stalled < 5000 || all.recovering < 200 || all.writes < 50 || all.lock_losses < 20)
        FAIL("only %d checks in a stall, %d in recovery, %d writes and %d lock losses",
             (int)all.stalled, (int)all.recovering, (int)all.writes, (int)all.lock_losses);
    test_free(fine);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_tuner_matches_its_plain_model)};
    return RUN_TESTS(tests);
}
