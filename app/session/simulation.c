#include "app/session/simulation.h"

#include "app/session/coupling.h"
#include "app/session/roles.h"
#include "cosim/required_rate.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const double UNNOTICED = 1.005; /* A smaller slowdown reads as 1.00. */

void rdr_simulation_clear(rdr_simulation *simulation) {
    rdr_run_clear(&simulation->run);
    rdr_replicas_clear(&simulation->replicas);
    rdr_stall_study_clear(&simulation->stalls);
    rdr_ideal_run_free(simulation->assumed);
    *simulation = (rdr_simulation){0};
}

const rdr_observer *rdr_simulation_observer(const rdr_simulation *simulation) {
    return simulation->staged ? &simulation->stalls.observer : &simulation->run.observer;
}

bool rdr_asks_for_maps(const rdr_session *session) {
    return rdr_scenario_changes(session->scenario, "thermal.maps");
}

bool rdr_asks_for_replay(const rdr_session *session) {
    const rdr_thermal_params *thermal = &session->settings->thermal;
    return thermal->replay || thermal->solver == RDR_SOLVER_FULL;
}

/* A run has no more than this many replicas and baselines, and waiting threads spin. */
static int32_t useful_threads(const rdr_session *session) {
    const int32_t threads = session->options.threads, most = 2 * RDR_MOST_REPLICAS;
    return threads < most ? threads : most;
}

static rdr_run_def define_run(const rdr_session *session, const rdr_simulation *simulation) {
    rdr_run_length length = rdr_session_run_length(session);
    length.skips_probes = simulation->skips_probes;
    return (rdr_run_def){.graph = session->graph,
                         .hardware = {rdr_session_heat(session), session->fabric},
                         .ideal = session->ideal,
                         .draws = {.replica = simulation->has_fresh_draws ? RDR_DRAWS_PER_RUN : 0,
                                   .are_usual = !simulation->staged},
                         .length = length,
                         .recording = {.interval = rdr_session_output_interval(session),
                                       .skips_extremes = simulation->skips_extremes},
                         .progress = session->options.progress,
                         .threads = useful_threads(session)};
}

typedef struct {
    const rdr_run_def *def;
    const rdr_replicas *replicas;
} rate_order;

static rdr_status build_required_rate(void *context, rdr_notes *notes, void **value,
                                      rdr_error *err) {
    (void)notes;
    const rate_order *order = context;
    double rate_k_per_s = 0;
    RDR_TRY(rdr_replicas_required_rate(order->def, order->replicas, &rate_k_per_s, err));
    double *kept = malloc(sizeof *kept);
    if (!kept) return rdr_out_of_memory(err);
    *kept = rate_k_per_s;
    *value = kept;
    return RDR_OK;
}

static rdr_status find_required_rate(rdr_session *session, rate_order order, double *rate_k_per_s,
                                     rdr_error *err) {
    static const rdr_recipe recipe = {build_required_rate, free};
    static const char *const inputs[] = {"workload",
                                         "thermal",
                                         "network",
                                         "simulation",
                                         "photonics.ring",
                                         "photonics.link",
                                         "photonics.budget",
                                         "photonics.receiver",
                                         "photonics.tuner.heater",
                                         NULL};
    char label[64];
    snprintf(label, sizeof label, "%" PRIx64 ", %zu of %zu", session->coupling.heat_hash,
             order.replicas->count, rdr_run_varies(order.def) ? order.replicas->length : 1);
    const void *value = NULL;
    RDR_TRY(rdr_session_share_part(session, &recipe, inputs, label, &order, &value, err));
    *rate_k_per_s = *(const double *)value;
    rdr_cache_release(session->cache, value);
    return RDR_OK;
}

static rdr_status run_closed(rdr_session *session, bool finds_rate, rdr_simulation *simulation,
                             rdr_error *err) {
    const rdr_settings *settings = session->settings;
    if (settings->thermal.solver == RDR_SOLVER_COARSE_STEPS)
        return rdr_fail_key(err, "thermal.solver",
                            "coarse-steps replays a timeline that is known in advance; use it with "
                            "simulation.coupling: staged, or with `ringdrift stalls`");
    if (rdr_has_power_trace(settings) || settings->photonics.temperature_trace ||
        settings->thermal.duration_s >= 0)
        rdr_note(rdr_result_notes(session->result),
                 "thermal.power_trace, thermal.duration and photonics.temperature_trace have no "
                 "effect in the closed loop, which makes its own timeline");
    RDR_TRY(rdr_session_thermal(session, err));
    RDR_TRY(rdr_require_ring_banks(session, err));
    RDR_TRY(rdr_session_ideal(session, err));
    rdr_gpu_power power;
    RDR_TRY(rdr_gpu_power_of(session->graph, &session->ideal->power, &power, err));
    RDR_TRY(rdr_couple_to_workload(session, session->fabric, power, err));
    RDR_TRY(rdr_session_photonics(session, err));
    rdr_run_def def = define_run(session, simulation);
    const bool replays = rdr_asks_for_replay(session), maps = rdr_asks_for_maps(session);
    def.listeners = simulation->listeners;
    def.recording.keeps_all_power = replays || (maps && session->options.records);
    /* A leap cannot be replayed, and a listener would take it for a real jump in temperature. No
     * figure may depend on whether the maps are recorded. */
    if (replays || maps || simulation->listeners->piece) def.length.leaps = false;
    RDR_TRY(rdr_cosimulate(&def, finds_rate, &simulation->run, &simulation->replicas, err));
    return finds_rate ? find_required_rate(session, (rate_order){&def, &simulation->replicas},
                                           &simulation->required_rate_k_per_s, err)
                      : RDR_OK;
}

/* A window that never closes enters no mean. */
static rdr_status check_recovery(const rdr_session *session, const rdr_stall_study *study,
                                 rdr_error *err) {
    const rdr_observer *observer = &study->observer;
    for (int32_t probe = 0; probe < observer->probe_count; probe++) {
        const rdr_bank_stalls *bank = &observer->stalls.banks[probe];
        const rdr_probe_record *record = &observer->probes[probe];
        if (bank->since >= study->start + (study->end - study->start) / 2) continue;
        if (bank->capacity == 0)
            return rdr_fail(
                err, RDR_ESIMULATION,
                "ring bank %s loses lock at %s and does not regain it in the %s of the staged "
                "timeline, so there is no mean stall; %s",
                record->name, RDR_TIME_TEXT(rdr_seconds(bank->since)),
                RDR_TIME_TEXT(rdr_seconds(study->end)),
                record->lost ? record->lost : "the tuner is too slow or has too little range");
        rdr_note(rdr_result_notes(session->result),
                 "some links stay slowed through the last half of the staged timeline, which the "
                 "mean stall leaves out; the closed coupling counts it");
    }
    return RDR_OK;
}

static rdr_status run_staged(rdr_session *session, rdr_simulation *simulation, rdr_error *err) {
    const rdr_settings *settings = session->settings;
    RDR_TRY(rdr_session_ideal(session, err));
    if (!rdr_has_power_trace(settings) && !settings->photonics.temperature_trace) {
        const rdr_ideal_def assumed = {.graph = session->graph,
                                       .fabric = session->fabric,
                                       .assumes_all_to_all = true,
                                       .assumed_all_to_all =
                                           rdr_ticks(settings->simulation.assumed_all_to_all_s),
                                       .progress = session->options.progress};
        RDR_TRY(rdr_run_ideal(&assumed, &simulation->assumed, err));
        rdr_ideal_run *sequence = NULL;
        RDR_TRY(rdr_heating_sequence(session, assumed, simulation->assumed, &sequence, err));
        if (sequence) {
            rdr_ideal_run_free(simulation->assumed);
            simulation->assumed = sequence;
        }
    }
    simulation->stalls.observer.listener = simulation->listeners[0];
    RDR_TRY(rdr_stall_study_run(session, simulation->assumed ? &simulation->assumed->power : NULL,
                                &simulation->stalls, err));
    simulation->required_rate_k_per_s = simulation->stalls.required_rate_k_per_s;
    const rdr_observer *observer = &simulation->stalls.observer;
    const bool optical = rdr_has_optical_links(session->fabric);
    if (optical) RDR_TRY(check_recovery(session, &simulation->stalls, err));
    rdr_run_def def = define_run(session, simulation);
    def.hardware.heat.thermal = NULL;
    def.all_to_all_stall = optical ? rdr_ticks(rdr_stall_log_steady_mean_s(&observer->stalls)) : 0;
    RDR_TRY(rdr_cosimulate(&def, false, &simulation->run, &simulation->replicas, err));
    simulation->omits_stalls =
        optical && observer->stalls.count + observer->stalls.open_count > 0 &&
        rdr_replicas_estimate(&simulation->replicas, RDR_MEASURE_SLOWDOWN).value < UNNOTICED;
    if (simulation->omits_stalls) simulation->replicas.unseen.high = INFINITY;
    return RDR_OK;
}

static rdr_iteration_figures summarise(const rdr_replicas *replicas) {
    rdr_iteration_figures figures = {
        .min_s = INFINITY,
        .known = {rdr_replicas_estimate(replicas, RDR_MEASURE_TIME),
                  rdr_replicas_estimate(replicas, RDR_MEASURE_IDEAL_TIME),
                  rdr_replicas_estimate(replicas, RDR_MEASURE_SLOWDOWN),
                  rdr_replicas_estimate(replicas, RDR_MEASURE_GPU_ENERGY),
                  rdr_replicas_estimate(replicas, RDR_MEASURE_BLOCKED)}};
    figures.mean_s = figures.known.mean_s.value;
    figures.baseline_s = figures.known.baseline_s.value;
    figures.slowdown = figures.known.slowdown.value;
    figures.gpu_j = figures.known.gpu_j.value;
    const size_t first = (size_t)replicas->verdict.first;
    const double count = (double)(replicas->count * (replicas->length - first));
    for (size_t replica = 0; replica < replicas->count; replica++)
        for (size_t i = first; i < replicas->length; i++) {
            const rdr_iteration *each = &replicas->pairs[replica][i].real;
            figures.min_s = fmin(figures.min_s, rdr_iteration_s(each));
            figures.max_s = fmax(figures.max_s, rdr_iteration_s(each));
            figures.out_of_lock_s += each->out_of_lock_s / count;
            figures.barely_caught += each->path.barely_caught / count;
            figures.baseline_gpu_j += replicas->pairs[replica][i].ideal.gpu_j / count;
            for (size_t part = 0; part < RDR_PART_COUNT; part++)
                figures.parts_s[part] += rdr_seconds(each->path.parts[part]) / count;
        }
    figures.blocked_s = figures.parts_s[RDR_PART_STALL] = figures.known.blocked_s.value;
    return figures;
}

static rdr_status simulate(rdr_session *session, bool finds_rate, rdr_simulation *simulation,
                           rdr_error *err) {
    simulation->staged = session->settings->simulation.coupling == RDR_COUPLING_STAGED;
    RDR_TRY(rdr_session_fabric(session, err));
    RDR_TRY(rdr_session_check_photonics(session, err));
    rdr_scenario_assumptions(session->scenario, "simulation",
                             rdr_result_assumptions(session->result));
    if (!rdr_has_optical_links(session->fabric))
        rdr_note(rdr_result_notes(session->result),
                 "this fabric's links are electrical, so the stalls block nothing");
    RDR_TRY(simulation->staged ? run_staged(session, simulation, err)
                               : run_closed(session, finds_rate, simulation, err));
    simulation->figures = summarise(&simulation->replicas);
    return RDR_OK;
}

rdr_status rdr_simulation_run_figures(rdr_session *session, rdr_simulation *simulation,
                                      rdr_error *err) {
    return simulate(session, false, simulation, err);
}

rdr_status rdr_simulation_run_times(rdr_session *session, rdr_simulation *simulation,
                                    rdr_error *err) {
    RDR_TRY(rdr_session_ideal(session, err));
    if (rdr_has_optical_links(session->fabric)) return simulate(session, false, simulation, err);
    simulation->staged = session->settings->simulation.coupling == RDR_COUPLING_STAGED;
    rdr_run_def def = define_run(session, simulation);
    def.hardware.heat.thermal = NULL;
    RDR_TRY(rdr_cosimulate(&def, false, &simulation->run, &simulation->replicas, err));
    simulation->figures = summarise(&simulation->replicas);
    return RDR_OK;
}

rdr_status rdr_simulation_run(rdr_session *session, rdr_simulation *simulation, rdr_error *err) {
    return simulate(session, true, simulation, err);
}
