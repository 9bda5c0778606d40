#include "app/session/wear_study.h"

#include <stdlib.h>
#include <string.h>

/* Listens to one replica of a run. Arrays are indexed by probe * devices + device. */
typedef struct rdr_wear_counters {
    const rdr_session *session;
    const rdr_tuner_params *tuners; /* NULL for the scenario's own, which is then the one device */
    size_t devices;
    rdr_wear_def *defs;
    rdr_photonics_model **models; /* those of `tuners`, or the study's tracker */
    rdr_wear **each;
    size_t count, capacity;
    rdr_wear_totals *ends; /* all counters' at each iteration's end */
    size_t end_count, end_capacity;
} wear_counters;

/* A tuner on the scenario's nominal rings. */
static rdr_status make_model(const rdr_session *session, rdr_tuner_params tuner, double recovery_s,
                             rdr_photonics_model **model, rdr_error *err) {
    rdr_photonics_params params = rdr_session_photonics_params(session);
    params.tuner = tuner;
    params.tuner.heater.range_m = params.receiver.rate_k_per_s = params.link.retrain_after_s = 0;
    params.tuner.lock_loss.enabled = params.population.enabled = false;
    params.receiver.tuner = NULL;
    params.link.recovery_s = recovery_s;
    params.stall.mode = RDR_STALL_WHOLE;
    return rdr_photonics_model_create(&params, NULL, model, err);
}

/* The rings' model is known only once the run has coupled them to their package. */
static rdr_status define_devices(wear_counters *self, rdr_error *err) {
    const rdr_session *session = self->session;
    const rdr_photonics_params *params = &session->settings->photonics;
    rdr_tuner_params tracker = params->tuner;
    tracker.kind = "thermo-optic";
    for (size_t i = 0; i < self->devices; i++) {
        RDR_TRY(self->tuners ? make_model(session, self->tuners[i], params->link.recovery_s,
                                          &self->models[i], err)
                             : make_model(session, tracker, 0, &self->models[i], err));
        self->defs[i] =
            (rdr_wear_def){.device = self->tuners ? self->models[i] : session->photonics,
                           .tracker = self->tuners ? NULL : self->models[i],
                           .params = session->settings->endurance};
        RDR_TRY(rdr_ring_resolve(&params->ring, &params->link, &self->defs[i].ring, err));
    }
    return RDR_OK;
}

static rdr_status on_piece(void *context, int32_t probe, const rdr_curve *curve, rdr_time until,
                           rdr_error *err) {
    wear_counters *self = context;
    if (self->count == 0) RDR_TRY(define_devices(self, err));
    const size_t first = (size_t)probe * self->devices;
    if (!RDR_RESERVE(self->each, self->capacity, first + self->devices))
        return rdr_out_of_memory(err);
    for (; self->count < first + self->devices; self->count++) {
        const size_t index = self->count;
        RDR_TRY(rdr_wear_create(&self->defs[index % self->devices],
                                (int32_t)(index / self->devices), &self->each[index], err));
    }
    for (size_t device = 0; device < self->devices; device++)
        RDR_TRY(rdr_wear_follow(self->each[first + device], curve, until, err));
    return RDR_OK;
}

static rdr_status on_iteration_end(void *context, rdr_error *err) {
    wear_counters *self = context;
    if (!RDR_RESERVE(self->ends, self->end_capacity, self->end_count + self->count))
        return rdr_out_of_memory(err);
    for (size_t i = 0; i < self->count; i++)
        self->ends[self->end_count++] = rdr_wear_count_so_far(self->each[i]);
    return RDR_OK;
}

static rdr_status listen_to(const rdr_session *session, const rdr_tuner_params *tuners,
                            size_t devices, rdr_listener *listeners, size_t count,
                            rdr_wear_study *study, rdr_error *err) {
    rdr_arena *arena = &study->arena;
    study->counters = RDR_NEW(arena, wear_counters, RDR_MOST_REPLICAS);
    for (size_t i = 0; study->counters && i < count; i++) {
        listeners[i] = (rdr_listener){on_piece, on_iteration_end, &study->counters[i]};
        study->counters[i] =
            (wear_counters){.session = session,
                            .tuners = tuners,
                            .devices = devices,
                            .defs = RDR_NEW(arena, rdr_wear_def, devices),
                            .models = RDR_NEW(arena, rdr_photonics_model *, devices)};
    }
    return arena->failed ? rdr_out_of_memory(err) : RDR_OK;
}

static void free_counters(wear_counters *self) {
    for (size_t i = 0; i < self->count; i++)
        rdr_wear_free(self->each[i]);
    for (size_t device = 0; self->models && device < self->devices; device++)
        rdr_photonics_model_free(self->models[device]);
    free(self->each);
    free(self->ends);
}

void rdr_wear_study_clear(rdr_wear_study *study) {
    for (size_t i = 0; study->counters && i < RDR_MOST_REPLICAS; i++)
        free_counters(&study->counters[i]);
    rdr_arena_clear(&study->arena);
    *study = (rdr_wear_study){0};
}

/* What is counted: each replica's iterations after the first `skipped`. */
typedef struct {
    size_t replicas, skipped;
    double iterations; /* of each */
} counted_part;

/* `index` is that of the bank's counter. */
static void add_bank(const wear_counters *replicas, counted_part part, size_t index,
                     rdr_device_wear *device, rdr_wear_totals *own) {
    const double iterations = part.iterations * (double)part.replicas;
    for (const wear_counters *self = replicas; self < replicas + part.replicas; self++) {
        const rdr_wear_totals end = rdr_wear_count_so_far(self->each[index]),
                              start = part.skipped && self->ends
                                          ? self->ends[(part.skipped - 1) * self->count + index]
                                          : (rdr_wear_totals){0};
        for (size_t kind = 0; kind < RDR_WEAR_COUNTS; kind++) {
            own->counts[kind] += (end.counts[kind] - start.counts[kind]) / iterations;
            own->cycles[kind] += (end.cycles[kind] - start.cycles[kind]) / iterations;
        }
        own->stalled_s += (end.stalled_s - start.stalled_s) / iterations;
        const rdr_wear_demands demands = rdr_wear_demands_so_far(self->each[index]);
        device->demands =
            (rdr_wear_demands){fmax(device->demands.reach_m, demands.reach_m),
                               fmax(device->demands.level_m, demands.level_m),
                               fmax(device->demands.steepest_m_per_s, demands.steepest_m_per_s)};
    }
    rdr_wear_totals *worst = &device->worst;
    for (size_t kind = 0; kind < RDR_WEAR_COUNTS; kind++) {
        worst->counts[kind] = fmax(worst->counts[kind], own->counts[kind]);
        worst->cycles[kind] = fmax(worst->cycles[kind], own->cycles[kind]);
    }
    worst->stalled_s = fmax(worst->stalled_s, own->stalled_s);
}

static rdr_status collect(const rdr_session *session, const rdr_observer *observer,
                          counted_part part, rdr_wear_study *study, rdr_error *err) {
    const wear_counters *self = study->counters;
    rdr_scenario_assumptions(session->scenario, "endurance",
                             rdr_result_assumptions(session->result));
    if (!(part.iterations > 0) || self->count < (size_t)observer->probe_count * self->devices)
        return rdr_fail(err, RDR_EINPUT,
                        "the timeline has no length, so there is no wear to count");
    study->probes = observer->probe_count;
    study->rings = RDR_NEW(&study->arena, double, study->probes);
    study->devices = RDR_NEW(&study->arena, rdr_device_wear, self->devices);
    if (!study->rings || !study->devices) return rdr_out_of_memory(err);
    RDR_TRY(rdr_count_rings(session, observer, study->rings, err));
    for (int32_t probe = 0; probe < study->probes; probe++)
        study->rings[probe] *= rdr_photonics_describe(self->defs[0].device)->written_share;
    for (size_t device = 0; device < self->devices; device++) {
        study->devices[device].banks = RDR_NEW(&study->arena, rdr_wear_totals, study->probes);
        if (!study->devices[device].banks) return rdr_out_of_memory(err);
        for (int32_t probe = 0; probe < study->probes; probe++) {
            const size_t index = (size_t)probe * self->devices + device;
            if (observer->probes[probe].gpu < 0) continue;
            add_bank(self, part, index, &study->devices[device],
                     &study->devices[device].banks[probe]);
            if (device == 0) study->ring_count += study->rings[probe];
        }
    }
    const double given_s = session->settings->endurance.iteration_s;
    study->iteration_s = given_s > 0 ? given_s : study->simulated_s;
    return RDR_OK;
}

rdr_status rdr_wear_study_start(rdr_session *session, rdr_simulation *simulation,
                                rdr_wear_study *study, rdr_error *err) {
    return rdr_photonics_wears(&session->settings->photonics)
               ? listen_to(session, NULL, 1, simulation->listeners, RDR_MOST_REPLICAS, study, err)
               : RDR_OK;
}

typedef struct {
    const rdr_wear_study *study;
    size_t first;
    rdr_wear_count count;
} wear_reading;

/* The cycles of all the rings together. */
static double wear_in_iteration(const void *context, size_t replica, size_t index, double *base) {
    (void)base;
    const wear_reading *reading = context;
    const wear_counters *self = &reading->study->counters[replica];
    const size_t iteration = reading->first + index;
    double cycles = 0;
    for (int32_t probe = 0; probe < reading->study->probes; probe++) {
        const size_t at = iteration * self->count + (size_t)probe * self->devices;
        const double before = iteration ? self->ends[at - self->count].cycles[reading->count] : 0;
        cycles += reading->study->rings[probe] * (self->ends[at].cycles[reading->count] - before);
    }
    return cycles;
}

rdr_status rdr_wear_study_finish(const rdr_session *session, const rdr_simulation *simulation,
                                 rdr_wear_study *study, rdr_error *err) {
    if (!study->counters) return RDR_OK;
    study->simulated_s = simulation->figures.mean_s;
    if (simulation->staged)
        return collect(session, &simulation->stalls.observer,
                       (counted_part){1, 0, rdr_iterations_in_staged(session, simulation)}, study,
                       err);
    const size_t skipped = (size_t)simulation->run.verdict.first;
    const size_t counted = simulation->run.iteration_count - skipped;
    const size_t replicas = simulation->replicas.count;
    RDR_TRY(collect(session, &simulation->run.observer,
                    (counted_part){replicas, skipped, (double)counted}, study, err));
    const wear_reading reading = {study, skipped, session->settings->endurance.count};
    const rdr_estimate wear = rdr_replicas_estimate_of(
        &simulation->replicas,
        (rdr_series){replicas, counted, simulation->replicas.period, wear_in_iteration, &reading});
    if (wear.value > 0)
        study->life_doubt = (rdr_range){wear.value / wear.high - 1, wear.value / wear.low - 1};
    return RDR_OK;
}

static bool has_trace(const rdr_settings *settings) {
    return rdr_has_power_trace(settings) || settings->photonics.temperature_trace ||
           !rdr_workload_given(&settings->workload);
}

static rdr_status run_open_loop(rdr_session *session, const rdr_tuner_params *tuners,
                                size_t devices, rdr_stall_study *open, rdr_wear_study *study,
                                rdr_error *err) {
    study->from_trace = has_trace(session->settings);
    RDR_TRY(listen_to(session, tuners, devices, &open->observer.listener, 1, study, err));
    if (rdr_workload_given(&session->settings->workload)) RDR_TRY(rdr_session_fabric(session, err));
    RDR_TRY(rdr_stall_study_run(session, NULL, open, err));
    const double iterations = rdr_iterations_in_trace(session, open);
    study->simulated_s = rdr_seconds(open->end - open->start) / iterations;
    return collect(session, &open->observer, (counted_part){1, 0, iterations}, study, err);
}

rdr_status rdr_wear_study_run(rdr_session *session, rdr_simulation *simulation,
                              rdr_wear_study *study, rdr_error *err) {
    simulation->stalls.skips_rate = has_trace(session->settings);
    if (has_trace(session->settings))
        return run_open_loop(session, NULL, 1, &simulation->stalls, study, err);
    RDR_TRY(listen_to(session, NULL, 1, simulation->listeners, RDR_MOST_REPLICAS, study, err));
    RDR_TRY(rdr_simulation_run_figures(session, simulation, err));
    return rdr_wear_study_finish(session, simulation, study, err);
}

rdr_status rdr_wear_study_of_stalls(rdr_session *session, rdr_stall_study *stalls,
                                    rdr_wear_study *study, rdr_error *err) {
    return rdr_photonics_wears(&session->settings->photonics)
               ? run_open_loop(session, NULL, 1, stalls, study, err)
               : rdr_stall_study_run(session, NULL, stalls, err);
}

rdr_status rdr_wear_study_of_tuners(rdr_session *session, const rdr_tuner_params *tuners,
                                    size_t count, rdr_wear_study *study, rdr_error *err) {
    rdr_stall_study open = {.skips_rate = true};
    const rdr_status status = run_open_loop(session, tuners, count, &open, study, err);
    rdr_stall_study_clear(&open);
    return status;
}

rdr_wearing_rings rdr_wear_study_rings(const rdr_session *session, rdr_wear_study *study,
                                       size_t device, rdr_wear_count count, bool weighted) {
    const rdr_endurance_params *params = &session->settings->endurance;
    rdr_ring_group *groups = RDR_NEW(&study->arena, rdr_ring_group, study->probes);
    for (int32_t probe = 0; groups && probe < study->probes; probe++) {
        const rdr_wear_totals *bank = &study->devices[device].banks[probe];
        groups[probe] = (rdr_ring_group){
            study->rings[probe], (weighted ? bank->cycles : bank->counts)[count] / params->cycles};
    }
    return (rdr_wearing_rings){groups, groups ? (size_t)study->probes : 0, params->shape,
                               session->settings->photonics.link.wavelengths, params->spares};
}

double rdr_wear_study_life(const rdr_session *session, rdr_wear_study *study, size_t device,
                           double shape) {
    rdr_wearing_rings rings =
        rdr_wear_study_rings(session, study, device, session->settings->endurance.count, true);
    rings.shape = shape;
    return rdr_rings_life(&rings, 0.5);
}

rdr_estimate rdr_wear_study_known_life(const rdr_session *session, rdr_wear_study *study) {
    const double life = rdr_wear_study_life(session, study, 0, session->settings->endurance.shape);
    return (rdr_estimate){life, life * (1 + study->life_doubt.low),
                          life * (1 + study->life_doubt.high)};
}

rdr_range rdr_wear_study_life_range(const rdr_session *session, rdr_wear_study *study) {
    const double own = rdr_wear_study_life(session, study, 0, session->settings->endurance.shape);
    rdr_range life = {own, own};
    for (size_t i = 0; i < RDR_SHAPES; i++)
        life = rdr_range_including(life,
                                   rdr_wear_study_life(session, study, 0, rdr_weibull_shapes[i]));
    return life;
}

double rdr_training_iterations(const rdr_session *session) {
    const double wafer_study_iterations = 1e6;
    const rdr_settings *settings = session->settings;
    const rdr_graph_info *graph = session->graph ? rdr_graph_describe(session->graph) : NULL;
    if (settings->endurance.iterations > 0) return settings->endurance.iterations;
    return graph && graph->model_flops > 0
               ? ceil(settings->workload.training_tokens / (double)graph->tokens)
               : wafer_study_iterations;
}

bool rdr_tuner_has_failed(rdr_status status, const rdr_error *err) {
    return status == RDR_ESIMULATION ||
           (status == RDR_EINPUT && strcmp(err->key, RDR_STATES_KEY) == 0);
}

const char *rdr_wear_count_key(rdr_wear_count count) {
    static const char *const keys[RDR_WEAR_COUNTS] = {"windows", "writes", "swing_weighted"};
    return keys[count];
}
