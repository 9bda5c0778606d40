/* Two iterations first show which inputs change anything at all, since most belong to parts that a
 * scenario does not use. The others are then run at both ends, and drawn as a Latin hypercube. */
#include "app/sensitivity/study.h"

#include "app/session/trial.h"
#include "app/session/wear_study.h"
#include "core/parallel.h"
#include "core/random.h"

#include <gsl/gsl_randist.h>
#include <stdio.h>
#include <string.h>

enum { COMMON_SETS = 1 };
enum { BUDGET_SHARE = 8, LEAST_BUDGET = 12 }; /* Each run gets 1 in this of the usual budget. */

typedef struct {
    const rdr_sensitivity *study;
    const char *stage;
    rdr_variation **runs;
    size_t count;
    _Atomic size_t finished;
} batch;

static bool report(void *context, const char *stage, double done, double total) {
    (void)stage, (void)done, (void)total;
    batch *work = context;
    rdr_error unused;
    return rdr_progress_update(work->study->session->options.progress, work->stage,
                               (double)work->finished, (double)work->count, &unused) == RDR_OK;
}

static rdr_status measure(rdr_trial *trial, rdr_wear_study *wear, rdr_variation *run,
                          rdr_error *err) {
    rdr_session *session = &trial->session;
    rdr_simulation *simulation = &trial->simulation;
    simulation->skips_probes = !run->has_intervals;
    simulation->skips_extremes = true;
    RDR_TRY(rdr_wear_study_start(session, simulation, wear, err));
    RDR_TRY(rdr_simulation_run(session, simulation, err));
    RDR_TRY(rdr_wear_study_finish(session, simulation, wear, err));
    run->answers[RDR_ANSWER_SLOWDOWN] = simulation->figures.known.slowdown;
    run->answers[RDR_ANSWER_RATE] = rdr_exactly(simulation->required_rate_k_per_s);
    run->answers[RDR_ANSWER_LIFE] =
        wear->devices ? rdr_wear_study_known_life(session, wear) : rdr_exactly(INFINITY);
    run->out_of_lock_s = rdr_simulation_observer(simulation)->stalls.total_s;
    return RDR_OK;
}

static rdr_status run_one(void *context, size_t index, rdr_error *err) {
    batch *work = context;
    rdr_variation *run = work->runs[index];
    rdr_session outer = *work->study->session;
    if (work->count > 1) outer.options.threads = 1;
    outer.options.progress = (rdr_progress){report, work};
    for (size_t i = 0; i < RDR_ANSWERS; i++)
        run->answers[i] = rdr_exactly(NAN);
    rdr_trial trial = {0};
    rdr_wear_study wear = {0};
    run->status = rdr_trial_open(
        &outer,
        &(rdr_proposal){.sets = run->sets, .set_count = run->set_count, .preset = run->preset},
        &trial, err);
    if (run->status == RDR_OK) run->status = measure(&trial, &wear, run, err);
    const bool is_given = run == &work->study->given;
    if (is_given && run->status == RDR_OK)
        rdr_notes_append(rdr_result_assumptions(outer.result),
                         rdr_result_assumptions(trial.session.result));
    rdr_wear_study_clear(&wear);
    rdr_trial_close(&trial);
    work->finished++;
    if (is_given || (run->status != RDR_ESIMULATION && run->status != RDR_EINPUT))
        return run->status;
    snprintf(run->failure, sizeof run->failure, "%.255s", err->message);
    if (run->status == RDR_ESIMULATION) run->answers[RDR_ANSWER_SLOWDOWN] = rdr_exactly(INFINITY);
    return RDR_OK;
}

static rdr_status run_batch(const rdr_sensitivity *study, const char *stage, rdr_variation **runs,
                            size_t count, rdr_error *err) {
    if (study->arena.failed) return rdr_out_of_memory(err);
    batch work = {.study = study, .stage = stage, .runs = runs, .count = count};
    const int32_t threads = study->session->options.threads;
    return rdr_run_parallel(count, count < (size_t)threads ? (int32_t)count : threads, run_one,
                            &work, err);
}

/* Only the tornado's runs are shown with their intervals. */
typedef enum { GLANCE, BAR, SAMPLE } purpose;

/* A run with room for `more` settings. */
static rdr_variation prepare(rdr_sensitivity *study, purpose use, size_t more) {
    const rdr_settings *settings = study->session->settings;
    rdr_variation run = {.sets = RDR_NEW(&study->arena, const char *, COMMON_SETS + more),
                         .has_intervals = use == BAR};
    if (!run.sets) return run;
    // The band gains more from many short runs than from a few precise ones.
    const int32_t budget =
        use == SAMPLE && study->budget >= 2 * LEAST_BUDGET ? study->budget / 2 : study->budget;
    if (use == GLANCE)
        run.sets[run.set_count++] = "simulation.iterations=2";
    else if (!settings->simulation.iterations && !settings->simulation.max_iterations)
        run.sets[run.set_count++] =
            rdr_arena_printf(&study->arena, "simulation.max_iterations=%d", budget);
    return run;
}

static void add_change(rdr_variation *run, rdr_input_change change) {
    if (run->sets && change.setting) run->sets[run->set_count++] = change.setting;
    if (change.preset) run->preset = change.preset;
}

static rdr_status run_ends(rdr_sensitivity *study, bool is_glance, const rdr_variation *given,
                           rdr_error *err) {
    rdr_variation **runs = RDR_NEW(&study->arena, rdr_variation *, RDR_ENDS * study->effect_count);
    size_t count = 0;
    for (size_t i = 0; runs && i < study->effect_count; i++)
        for (size_t end = 0; end < RDR_ENDS; end++) {
            rdr_input_effect *effect = &study->effects[i];
            effect->ends[end] = *given;
            if (!rdr_changes_input(effect->range->changes[end]) ||
                (is_glance && effect->range->is_package))
                continue;
            effect->ends[end] = prepare(study, is_glance ? GLANCE : BAR, 1);
            add_change(&effect->ends[end], effect->range->changes[end]);
            runs[count++] = &effect->ends[end];
        }
    return run_batch(study, is_glance ? "finding the inputs that matter" : "one input at a time",
                     runs, count, err);
}

static bool are_alike(const rdr_variation *one, const rdr_variation *other) {
    for (size_t i = 0; i < RDR_ANSWERS; i++)
        if (one->answers[i].value != other->answers[i].value) return false;
    return one->out_of_lock_s == other->out_of_lock_s;
}

/* A glance says nothing of stalls that come later than it looks. */
static rdr_status drop_inert_inputs(rdr_sensitivity *study, rdr_error *err) {
    rdr_variation glance = prepare(study, GLANCE, 0), *one = &glance;
    RDR_TRY(run_batch(study, "finding the inputs that matter", &one, 1, err));
    if (glance.out_of_lock_s == 0 && study->given.out_of_lock_s > 0) return RDR_OK;
    RDR_TRY(run_ends(study, true, &glance, err));
    size_t kept = 0;
    for (size_t i = 0; i < study->effect_count; i++) {
        const rdr_input_effect *effect = &study->effects[i];
        if (effect->range->is_package || !are_alike(&effect->ends[0], &glance) ||
            !are_alike(&effect->ends[1], &glance))
            study->effects[kept++] = *effect;
    }
    study->inert_count = study->effect_count - kept;
    study->effect_count = kept;
    return RDR_OK;
}

static rdr_status choose_inputs(rdr_sensitivity *study, rdr_error *err) {
    const rdr_sensitivity_params *params = &study->session->settings->sensitivity;
    rdr_input_range *ranges = NULL;
    size_t count = 0;
    RDR_TRY(rdr_scenario_ranges(study->session->scenario, &study->arena, &ranges, &count, err));
    study->effects = RDR_NEW(&study->arena, rdr_input_effect, count);
    bool *is_named = RDR_NEW(&study->arena, bool, count);
    if (study->arena.failed) return rdr_out_of_memory(err);
    for (size_t k = 0; k < params->input_count; k++) {
        bool found = false;
        for (size_t i = 0; i < count; i++)
            if (rdr_key_is_under(ranges[i].key, params->inputs[k])) found = is_named[i] = true;
        if (!found)
            return rdr_fail_key(
                err, "sensitivity.inputs",
                "\"%.100s\" names no key that has a range, holds its default or a "
                "preset's value, and bears on this scenario; `ringdrift keys` lists the ranges",
                params->inputs[k]);
    }
    for (size_t i = 0; i < count; i++)
        if (is_named[i] || params->input_count == 0)
            study->effects[study->effect_count++].range = &ranges[i];
    return RDR_OK;
}

static rdr_input_change usable_end(const rdr_input_effect *effect, size_t end) {
    return effect->ends[end].status == RDR_EINPUT ? (rdr_input_change){0}
                                                  : effect->range->changes[end];
}

/* A number is spread evenly over its logarithm, where it has one. Any other input is at either end
 * or as given. */
static rdr_input_change draw_input(rdr_sensitivity *study, const rdr_input_effect *effect,
                                   double share) {
    const double low = effect->range->numbers[0], high = effect->range->numbers[1];
    if (isnan(low) || effect->ends[0].status == RDR_EINPUT || effect->ends[1].status == RDR_EINPUT)
        return share < 1.0 / 3   ? usable_end(effect, 0)
               : share > 2.0 / 3 ? usable_end(effect, 1)
                                 : (rdr_input_change){0};
    const double value = low > 0 ? low * pow(high / low, share) : low + share * (high - low);
    return (rdr_input_change){.setting = rdr_range_setting(effect->range, value, &study->arena)};
}

/* The package is the given one, or one of those that have been built for the ends. */
static rdr_input_change draw_package(const rdr_sensitivity *study, double share) {
    size_t count = 0;
    for (size_t i = 0; i < RDR_ENDS * study->effect_count; i++)
        count += study->effects[i / RDR_ENDS].range->is_package &&
                 rdr_changes_input(usable_end(&study->effects[i / RDR_ENDS], i % RDR_ENDS));
    size_t wanted = (size_t)(share * (double)(count + 1));
    for (size_t i = 0; i < RDR_ENDS * study->effect_count; i++) {
        const rdr_input_effect *effect = &study->effects[i / RDR_ENDS];
        if (effect->range->is_package && rdr_changes_input(usable_end(effect, i % RDR_ENDS)) &&
            wanted-- == 0)
            return usable_end(effect, i % RDR_ENDS);
    }
    return (rdr_input_change){0};
}

static rdr_status run_samples(rdr_sensitivity *study, rdr_error *err) {
    const rdr_settings *settings = study->session->settings;
    const size_t count = study->sample_count = (size_t)settings->sensitivity.samples;
    study->samples = RDR_NEW(&study->arena, rdr_variation, count);
    rdr_variation **runs = RDR_NEW(&study->arena, rdr_variation *, count);
    double *shares = RDR_NEW(&study->arena, double, count);
    if (study->arena.failed) return rdr_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        shares[i] = ((double)i + 0.5) / (double)count;
        runs[i] = &study->samples[i];
        *runs[i] = prepare(study, SAMPLE, study->effect_count + 1);
        // In order, so that neighbouring runs share their thermal model.
        add_change(runs[i], draw_package(study, shares[i]));
    }
    rdr_rng rng = rdr_rng_seeded((uint64_t)settings->simulation.seed);
    for (size_t k = 0; count > 0 && k < study->effect_count; k++) {
        if (study->effects[k].range->is_package) continue;
        gsl_ran_shuffle(rdr_rng_gsl(&rng), shares, count, sizeof *shares);
        for (size_t i = 0; i < count; i++)
            add_change(runs[i], draw_input(study, &study->effects[k], shares[i]));
    }
    return run_batch(study, "all inputs together", runs, count, err);
}

static int32_t choose_budget(const rdr_session *session) {
    if (session->settings->sensitivity.iterations) return session->settings->sensitivity.iterations;
    const rdr_run_def usual = {
        .graph = session->graph, .ideal = session->ideal, .draws.are_usual = true};
    const size_t share = rdr_iteration_budget(&usual) / BUDGET_SHARE;
    return share > LEAST_BUDGET ? (int32_t)share : LEAST_BUDGET;
}

rdr_status rdr_sensitivity_run(rdr_sensitivity *study, rdr_error *err) {
    RDR_TRY(rdr_session_ideal(study->session, err));
    study->budget = choose_budget(study->session);
    RDR_TRY(choose_inputs(study, err));
    study->given = prepare(study, BAR, 0);
    rdr_variation *given = &study->given;
    RDR_TRY(run_batch(study, "as given", &given, 1, err));
    RDR_TRY(drop_inert_inputs(study, err));
    RDR_TRY(run_ends(study, false, given, err));
    return run_samples(study, err);
}
