/* The closed coupling: stalls hold transfers, waiting GPUs cool, and the rings move again. */
#include "cosim/leap.h"
#include "cosim/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Earlier iterations leave the timelines once these would hold more values than this. */
static const double KEPT_VALUES = 2e6;

typedef struct {
    const rdr_run_def *def;
    rdr_run *run;
    rdr_arena arena;
    rdr_driver driver;
    rdr_settling settling;
    rdr_leaper leaper;
    double *state_k;
    int32_t banks;
    double out_of_lock_s, tuning_j; /* so far, over all banks */
    size_t first_kept;              /* the iteration that the timelines start with */
} closed_loop;

static rdr_status prepare(closed_loop *loop, rdr_error *err) {
    const rdr_run_def *def = loop->def;
    rdr_observer *observer = &loop->run->observer;
    rdr_plant_def plant;
    RDR_TRY(rdr_run_plant_def(def, &loop->arena, &plant, err));
    const int32_t packages = rdr_machine_packages(def->fabric, def->thermal, plant.gpus);
    RDR_TRY(rdr_observer_init(observer, rdr_thermal_describe(def->thermal), packages,
                              def->output_interval, def->photonics, err));
    for (int32_t probe = 0; probe < observer->probe_count; probe++)
        loop->banks += observer->probes[probe].gpu >= 0;
    loop->settling.width = RDR_STATE_VALUES * (size_t)loop->banks;
    loop->state_k = RDR_NEW(&loop->arena, double, loop->settling.width);
    loop->leaper =
        (rdr_leaper){.time_constant_s = rdr_thermal_describe(def->thermal)->slowest_time_constant_s,
                     .drift_k = RDR_NEW(&loop->arena, double, loop->settling.width)};
    loop->run->start_w = calloc((size_t)plant.gpus, sizeof *plant.start_w);
    if (loop->arena.failed || !loop->run->start_w) return rdr_out_of_memory(err);
    memcpy(loop->run->start_w, plant.start_w, (size_t)plant.gpus * sizeof *plant.start_w);

    loop->driver = (rdr_driver){.graph = def->graph, .progress = def->progress};
    if (def->output_interval > 0 || def->keeps_all_power) {
        RDR_TRY(rdr_power_log_init(&loop->run->power, plant.gpus, plant.idle_w, err));
        loop->driver.power = &loop->run->power;
    }
    const rdr_machine_def machine = {.fabric = def->fabric, .plant = &plant, .observer = observer};
    RDR_TRY(rdr_machine_create(&machine, &loop->driver.machine, err));
    return rdr_driver_open(&loop->driver, err);
}

static void read_state(closed_loop *loop, const rdr_plant *plant) {
    const rdr_observer *observer = &loop->run->observer;
    double *state_k = loop->state_k;
    for (int32_t probe = 0; probe < observer->probe_count; probe++) {
        const rdr_bank *bank = rdr_plant_bank(plant, probe);
        if (!bank) continue;
        *state_k++ = observer->probes[probe].final_c;
        *state_k++ = rdr_bank_residual_k(bank);
    }
}

static void trim_timelines(closed_loop *loop) {
    rdr_run *run = loop->run;
    rdr_observer *observer = &run->observer;
    while (loop->def->output_interval > 0 && loop->first_kept + 1 < run->iteration_count) {
        const double samples = (double)observer->samples.series[0].count * observer->probe_count;
        const double powers =
            loop->def->keeps_all_power
                ? 0
                : (double)rdr_power_log_instants(&run->power, 0, run->power.gpus) * run->power.gpus;
        if (fmax(samples, powers) <= KEPT_VALUES) return;
        const rdr_time start = run->iterations[++loop->first_kept].start;
        if (!loop->def->keeps_all_power) rdr_power_log_forget(&run->power, start);
        rdr_samples_forget(&observer->samples, start);
    }
}

static rdr_status iterate(closed_loop *loop, rdr_error *err) {
    rdr_run *run = loop->run;
    char stage[64];
    if (loop->def->iterations > 0)
        snprintf(stage, sizeof stage, "iteration %zu of %d", run->iteration_count + 1,
                 loop->def->iterations);
    else
        snprintf(stage, sizeof stage, "iteration %zu of at most %d", run->iteration_count + 1,
                 loop->def->max_iterations);
    RDR_TRY(rdr_driver_iterate(&loop->driver, stage, err));
    const rdr_time end = loop->driver.now;

    rdr_plant *plant = rdr_machine_plant(loop->driver.machine);
    RDR_TRY(rdr_plant_sync(plant, end, err));
    RDR_TRY(rdr_plant_check_energy(plant, end, err));
    read_state(loop, plant);
    const double out_of_lock_s = rdr_stall_log_out_of_lock_s(&run->observer.stalls, end);
    const rdr_iteration iteration = {
        .out_of_lock_s = loop->banks ? (out_of_lock_s - loop->out_of_lock_s) / loop->banks : 0,
        .tuning_j = run->observer.tuning_j - loop->tuning_j};
    RDR_TRY(rdr_run_record(run, &loop->driver, iteration, &loop->settling, loop->state_k, err));
    loop->out_of_lock_s = out_of_lock_s;
    loop->tuning_j = run->observer.tuning_j;
    trim_timelines(loop);
    const rdr_listener *listener = &run->observer.listener;
    return listener->iteration_ended ? listener->iteration_ended(listener->context, err) : RDR_OK;
}

/* A listener would take a leap for a real jump in temperature. */
static bool may_leap(const closed_loop *loop) {
    const rdr_run_def *def = loop->def;
    return def->leaps && def->iterations == 0 && !rdr_graph_describe(def->graph)->varies &&
           !loop->run->observer.listener.piece &&
           rdr_photonics_describe(def->photonics)->shiftable &&
           rdr_leaper_is_active(&loop->leaper, &loop->settling);
}

static rdr_status hasten(closed_loop *loop, rdr_error *err) {
    rdr_run *run = loop->run;
    rdr_plant *plant = rdr_machine_plant(loop->driver.machine);
    const rdr_iteration *last = &run->iterations[run->iteration_count - 1];
    const double share = rdr_leaper_judge(&loop->leaper, &loop->settling);
    if (share > 0) {
        RDR_TRY(rdr_plant_leap(plant, share, last->start, last->end, err));
        read_state(loop, plant);
        rdr_settling_restart(&loop->settling, loop->state_k);
        run->leaps++;
    }
    rdr_plant_mark(plant, last->end);
    return RDR_OK;
}

static rdr_status run_to_the_end(closed_loop *loop, rdr_error *err) {
    const rdr_run_def *def = loop->def;
    rdr_run *run = loop->run;
    RDR_TRY(prepare(loop, err));
    do {
        if (run->iteration_count > 0 && may_leap(loop)) RDR_TRY(hasten(loop, err));
        RDR_TRY(iterate(loop, err));
    } while (rdr_run_goes_on(def, run));
    RDR_TRY(rdr_run_conclude(def, &loop->driver, run, err));
    run->distinct_packages = rdr_plant_distinct_packages(rdr_machine_plant(loop->driver.machine));
    return rdr_stall_log_finish(&run->observer.stalls, loop->driver.now, err);
}

rdr_status rdr_run_closed(const rdr_run_def *def, rdr_run *run, rdr_error *err) {
    closed_loop loop = {.def = def, .run = run};
    const rdr_status status = run_to_the_end(&loop, err);
    rdr_driver_close(&loop.driver);
    rdr_machine_free(loop.driver.machine);
    rdr_settling_clear(&loop.settling);
    rdr_arena_clear(&loop.arena);
    return status;
}
