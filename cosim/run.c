#include "cosim/run.h"

#include "cosim/heat/package_power.h"
#include "cosim/leap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Earlier iterations leave the timelines once these would hold more values than this. */
static const double KEPT_VALUES = 2e6;
/* One iteration for the tuners to settle, and three for an interval. */
enum { LEAST_AFTER_LEAP = 4 };

struct rdr_stepper {
    rdr_run_def def;
    rdr_run *run;
    rdr_arena arena;
    rdr_driver driver;
    rdr_job job;
    rdr_packages *packages; /* NULL on ideal links */
    rdr_settling settling;
    rdr_leaper leaper;
    double *state_k; /* as `rdr_settling_add` takes it */
    int32_t banks;
    double out_of_lock_s, tuning_j, gpu_j; /* totals up to the last iteration's end */
    size_t first_kept;                     /* the iteration with which the timelines start */
};

void rdr_run_clear(rdr_run *run) {
    free(run->iterations);
    free(run->loads);
    free(run->start_w);
    rdr_task_times_clear(&run->tasks);
    rdr_observer_clear(&run->observer);
    rdr_power_log_clear(&run->power);
    *run = (rdr_run){0};
}

bool rdr_run_is_random(const rdr_run_def *def) {
    const rdr_graph_info *graph = rdr_graph_describe(def->graph);
    return def->draws.are_usual ? graph->is_usually_random : graph->is_random;
}

bool rdr_run_varies(const rdr_run_def *def) {
    return rdr_run_is_random(def) || rdr_graph_describe(def->graph)->varies ||
           rdr_fabric_describe(def->hardware.fabric)->switched;
}

static rdr_status prepare_power(rdr_stepper *self, rdr_power_levels *levels, rdr_error *err) {
    const rdr_run_def *def = &self->def;
    const rdr_power_log *ideal = &def->ideal->power;
    const int32_t gpus = def->site.hosts ? def->site.gpus : ideal->gpus;
    double *start_w = self->run->start_w = calloc((size_t)gpus, sizeof *start_w);
    double *rank_w = RDR_NEW(&self->arena, double, ideal->gpus);
    if (!start_w || !rank_w) return rdr_out_of_memory(err);
    RDR_TRY(rdr_power_levels_of(ideal, def->hardware.heat.start, rank_w, levels, err));
    for (int32_t gpu = 0; gpu < gpus; gpu++)
        start_w[gpu] = ideal->idle_w;
    for (int32_t rank = 0; rank < ideal->gpus; rank++)
        start_w[def->site.hosts ? def->site.hosts[rank] : rank] = rank_w[rank];
    levels->gpus = gpus;
    levels->start_w = start_w;
    return RDR_OK;
}

static rdr_status prepare(rdr_stepper *self, rdr_error *err) {
    const rdr_run_def *def = &self->def;
    const rdr_thermal_model *thermal = def->hardware.heat.thermal;
    rdr_observer *observer = &self->run->observer;
    observer->listener = def->recording.listener;
    rdr_machine_def machine = {.hardware = def->hardware,
                               .all_to_all_delay = def->all_to_all_stall,
                               .observer = observer,
                               .sample_interval = def->recording.interval,
                               .skips_extremes = def->recording.skips_extremes};
    if (thermal) RDR_TRY(prepare_power(self, &machine.power, err));
    if (def->recording.keeps_all_power || (thermal && def->recording.interval > 0)) {
        self->job.power = &self->run->power;
        RDR_TRY(rdr_power_log_init(self->job.power, def->ideal->power.gpus,
                                   def->ideal->power.idle_w, err));
    }
    RDR_TRY(rdr_machine_create(&machine, &self->driver.machine, err));
    self->packages = rdr_machine_packages(self->driver.machine);

    for (int32_t probe = 0; probe < observer->probe_count; probe++)
        self->banks += observer->probes[probe].gpu >= 0;
    const rdr_graph_info *graph = rdr_graph_describe(def->graph);
    self->settling = (rdr_settling){
        .width =
            RDR_STATE_VALUES * (size_t)(rdr_run_is_random(def) && self->banks ? 1 : self->banks),
        .period = (size_t)graph->pause_every,
        .time_constant_s = thermal ? rdr_thermal_describe(thermal)->slowest_time_constant_s : 0};
    self->state_k = RDR_NEW(&self->arena, double, self->settling.width + 1);
    self->leaper = (rdr_leaper){.is_random = rdr_run_is_random(def),
                                .drift_k = RDR_NEW(&self->arena, double, self->settling.width + 1)};
    if (self->arena.failed) return rdr_out_of_memory(err);
    return rdr_job_attach(&self->job, &self->driver, err);
}

static double stored_heat_k(const rdr_curve *curve, double time_constant_s) {
    double sum_k = 0;
    for (int32_t k = 0; k < curve->terms; k++)
        sum_k += curve->weight_k[k] / (curve->rate_per_s[k] * time_constant_s);
    return sum_k;
}

/* Where the state is narrower than the banks' own, it is their mean. */
static void read_state(rdr_stepper *self) {
    const rdr_observer *observer = &self->run->observer;
    const size_t width = self->settling.width;
    const double share = (double)width / RDR_STATE_VALUES / self->banks;
    memset(self->state_k, 0, width * sizeof *self->state_k);
    size_t at = 0;
    for (int32_t probe = 0; probe < observer->probe_count; probe++) {
        const rdr_bank *bank = rdr_packages_bank(self->packages, probe);
        if (!bank) continue;
        double own_k[RDR_STATE_VALUES] = {
            [RDR_STATE_TEMPERATURE] = observer->probes[probe].final_c,
            [RDR_STATE_STORED_HEAT] = stored_heat_k(rdr_packages_curve(self->packages, probe),
                                                    self->settling.time_constant_s)};
        rdr_bank_state(bank, own_k + RDR_STATE_TUNER);
        for (size_t i = 0; i < RDR_STATE_VALUES; i++, at++)
            self->state_k[at % width] += share * own_k[i];
    }
}

static void trim_timelines(rdr_stepper *self) {
    const rdr_recording *recording = &self->def.recording;
    rdr_run *run = self->run;
    rdr_observer *observer = &run->observer;
    while (recording->interval > 0 && self->first_kept + 1 < run->iteration_count) {
        const double samples = (double)observer->samples.series[0].count * observer->probe_count;
        const double powers =
            recording->keeps_all_power
                ? 0
                : (double)rdr_power_log_instants(&run->power, 0, run->power.gpus) * run->power.gpus;
        if (fmax(samples, powers) <= KEPT_VALUES) return;
        const rdr_time start = run->iterations[++self->first_kept].start;
        if (!recording->keeps_all_power) rdr_power_log_forget(&run->power, start);
        rdr_samples_forget(&observer->samples, start);
    }
}

/* Adds the ring banks' part to the iteration that has just ended. */
static rdr_status record_banks(rdr_stepper *self, rdr_iteration *iteration, rdr_error *err) {
    const rdr_observer *observer = &self->run->observer;
    RDR_TRY(rdr_packages_sync(self->packages, iteration->end, err));
    read_state(self);
    const double out_of_lock_s = rdr_stall_log_out_of_lock_s(&observer->stalls, iteration->end);
    iteration->out_of_lock_s =
        self->banks ? (out_of_lock_s - self->out_of_lock_s) / self->banks : 0;
    iteration->tuning_j = observer->tuning_j - self->tuning_j;
    self->out_of_lock_s = out_of_lock_s;
    self->tuning_j = observer->tuning_j;
    trim_timelines(self);
    const rdr_listener *listener = &observer->listener;
    return listener->iteration_ended ? listener->iteration_ended(listener->context, err) : RDR_OK;
}

static rdr_status iterate(rdr_stepper *self, rdr_error *err) {
    rdr_run *run = self->run;
    char stage[64] = "ideal links";
    if (self->packages) snprintf(stage, sizeof stage, "iteration %zu", run->iteration_count + 1);
    const rdr_time start = self->driver.now;
    RDR_TRY(rdr_job_iterate(&self->job, self->def.progress, stage, err));

    if (!RDR_RESERVE(run->iterations, run->iteration_capacity, run->iteration_count + 1))
        return rdr_out_of_memory(err);
    const double gpu_j = rdr_runner_energy_j(self->job.runner);
    rdr_iteration *iteration = &run->iterations[run->iteration_count++];
    *iteration = (rdr_iteration){.start = start,
                                 .end = self->driver.now,
                                 .path = rdr_runner_critical_path(self->job.runner),
                                 .out_of_lock_s = NAN,
                                 .gpu_j = gpu_j - self->gpu_j};
    self->gpu_j = gpu_j;
    if (self->packages) RDR_TRY(record_banks(self, iteration, err));
    RDR_TRY(rdr_driver_check(&self->driver, err));
    return rdr_settling_add(&self->settling, rdr_seconds(iteration->end - start), self->state_k,
                            err);
}

bool rdr_run_may_leap(const rdr_run_def *def, double iteration_s) {
    const rdr_graph_info *graph = rdr_graph_describe(def->graph);
    const rdr_heat_model *heat = &def->hardware.heat;
    return heat->thermal && def->length.leaps && def->length.iterations == 0 &&
           graph->pause_every <= 1 && !graph->ramps &&
           rdr_photonics_describe(heat->photonics)->shiftable &&
           rdr_heat_is_slow(rdr_thermal_describe(heat->thermal)->slowest_time_constant_s,
                            iteration_s);
}

bool rdr_stepper_may_leap(const rdr_stepper *stepper) {
    const size_t most = (size_t)stepper->def.length.max_iterations;
    return rdr_run_may_leap(&stepper->def, stepper->settling.times_s[0]) &&
           rdr_leaper_is_active(&stepper->leaper, &stepper->settling) &&
           (most == 0 || stepper->settling.count + LEAST_AFTER_LEAP <= most);
}

static rdr_status leap_if_due(rdr_stepper *self, rdr_error *err) {
    rdr_run *run = self->run;
    const rdr_iteration *last = &run->iterations[run->iteration_count - 1];
    const double share = rdr_leaper_judge(&self->leaper, &self->settling);
    if (share > 0) {
        RDR_TRY(rdr_packages_leap(self->packages, share, last->start, last->end, err));
        read_state(self);
        rdr_settling_restart(&self->settling, self->state_k);
        run->leaps++;
    }
    rdr_packages_mark(self->packages, last->end);
    return RDR_OK;
}

rdr_status rdr_stepper_extend(rdr_stepper *stepper, size_t count, rdr_error *err) {
    while (stepper->run->iteration_count < count) {
        if (stepper->run->iteration_count > 0 && rdr_stepper_may_leap(stepper))
            RDR_TRY(leap_if_due(stepper, err));
        RDR_TRY(iterate(stepper, err));
    }
    return RDR_OK;
}

rdr_status rdr_stepper_finish(const rdr_stepper *stepper, rdr_error *err) {
    rdr_run *run = stepper->run;
    if (stepper->def.recording.interval > 0)
        RDR_TRY(rdr_job_task_times(&stepper->job, run->iterations[run->iteration_count - 1].start,
                                   &run->tasks, err));
    run->totals = rdr_network_count(rdr_machine_network(stepper->driver.machine));
    RDR_TRY(rdr_machine_link_loads(stepper->driver.machine, &run->loads, err));
    if (!stepper->packages) return RDR_OK;
    run->distinct_packages = rdr_packages_distinct(stepper->packages);
    return rdr_stall_log_finish(&run->observer.stalls, stepper->driver.now, err);
}

const rdr_settling *rdr_stepper_settling(const rdr_stepper *stepper) {
    return &stepper->settling;
}

rdr_status rdr_stepper_create(const rdr_run_def *def, rdr_run *run, rdr_stepper **stepper,
                              rdr_error *err) {
    rdr_stepper *made = *stepper = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    *made = (rdr_stepper){.def = *def,
                          .run = run,
                          .job = {.graph = def->graph,
                                  .hosts = def->site.hosts,
                                  .draws = def->draws,
                                  .extra_data = def->extra_data,
                                  .all_to_all_stall = def->all_to_all_stall}};
    return prepare(made, err);
}

void rdr_stepper_free(rdr_stepper *stepper) {
    if (!stepper) return;
    rdr_driver_clear(&stepper->driver);
    rdr_settling_clear(&stepper->settling);
    rdr_arena_clear(&stepper->arena);
    free(stepper);
}
