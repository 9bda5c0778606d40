#include "cosim/run.h"

#include "cosim/neighbours.h"
#include "cosim/packages.h"

#include <stdlib.h>

void rdr_run_clear(rdr_run *run) {
    free(run->iterations);
    free(run->loads);
    free(run->start_w);
    rdr_task_times_clear(&run->tasks);
    rdr_observer_clear(&run->observer);
    rdr_power_log_clear(&run->power);
    *run = (rdr_run){0};
}

rdr_status rdr_run_plant_def(const rdr_run_def *run, rdr_arena *arena, rdr_plant_def *def,
                             rdr_error *err) {
    const rdr_power_log *power = &run->ideal->power;
    double *start_w = RDR_NEW(arena, double, power->gpus);
    if (!start_w) return rdr_out_of_memory(err);
    RDR_TRY(rdr_starting_power(power, run->start, start_w, err));
    double least_w = power->idle_w, most_w = power->idle_w;
    for (size_t i = 0; i < power->count; i++) {
        least_w = fmin(least_w, power->changes[i].power_w);
        most_w = fmax(most_w, power->changes[i].power_w);
    }
    *def = (rdr_plant_def){.thermal = run->thermal,
                           .photonics = run->photonics,
                           .gpus = power->gpus,
                           .start_w = start_w,
                           .cold = run->start == RDR_START_COOLANT,
                           .idle_w = power->idle_w,
                           .shares_twins = run->shares_twins,
                           .neighbour_lag = rdr_neighbour_lag(run->thermal, most_w - least_w,
                                                              run->neighbour_tolerance_k)};
    return RDR_OK;
}

bool rdr_run_varies(const rdr_run_def *def) {
    return rdr_graph_describe(def->graph)->varies || rdr_fabric_describe(def->fabric)->switched;
}

bool rdr_run_goes_on(const rdr_run_def *def, const rdr_run *run) {
    if (def->enough && run->iteration_count >= *def->enough) return false;
    if (def->iterations > 0) return run->iteration_count < (size_t)def->iterations;
    return run->iteration_count < (size_t)def->max_iterations && run->verdict.how == RDR_UNSETTLED;
}

rdr_status rdr_run_record(rdr_run *run, const rdr_driver *driver, rdr_iteration iteration,
                          rdr_settling *settling, const double *state_k, rdr_error *err) {
    const rdr_graph_info *info = rdr_graph_describe(driver->graph);
    const double gpu_j = rdr_runner_energy_j(driver->runner);
    iteration.start = run->iteration_count ? run->iterations[run->iteration_count - 1].end : 0;
    iteration.end = driver->now;
    iteration.path = rdr_runner_critical_path(driver->runner);
    iteration.gpu_j = gpu_j - run->gpu_j;
    run->gpu_j = gpu_j;
    if (!RDR_RESERVE(run->iterations, run->iteration_capacity, run->iteration_count + 1))
        return rdr_out_of_memory(err);
    run->iterations[run->iteration_count++] = iteration;
    settling->is_random = info->is_random;
    settling->period = (size_t)info->pause_every;
    RDR_TRY(rdr_settling_add(settling, rdr_seconds(iteration.end - iteration.start), state_k, err));
    run->verdict = rdr_settling_judge(settling);
    return RDR_OK;
}

rdr_status rdr_run_conclude(const rdr_run_def *def, const rdr_driver *driver, rdr_run *run,
                            rdr_error *err) {
    run->totals = rdr_network_count(rdr_machine_network(driver->machine));
    RDR_TRY(rdr_driver_link_loads(driver, def->fabric, &run->loads, err));
    if (def->output_interval == 0) return RDR_OK;
    return rdr_driver_task_times(driver, run->iterations[run->iteration_count - 1].start,
                                 &run->tasks, err);
}

static rdr_status iterate_delayed(const rdr_run_def *def, rdr_driver *driver,
                                  rdr_settling *settling, rdr_run *run, rdr_error *err) {
    const rdr_machine_def machine = {.fabric = def->fabric,
                                     .all_to_all_delay = driver->all_to_all_stall};
    const bool varies = rdr_run_varies(def);
    const double no_state = 0;
    RDR_TRY(rdr_machine_create(&machine, &driver->machine, err));
    RDR_TRY(rdr_driver_open(driver, err));
    do {
        RDR_TRY(rdr_driver_iterate(driver, "ideal links", err));
        RDR_TRY(rdr_run_record(run, driver, (rdr_iteration){.out_of_lock_s = NAN}, settling,
                               &no_state, err));
    } while (varies && rdr_run_goes_on(def, run));
    if (!varies) run->verdict = (rdr_verdict){.how = RDR_SETTLED_IN_A_CYCLE};
    return rdr_run_conclude(def, driver, run, err);
}

rdr_status rdr_run_delayed(const rdr_run_def *def, rdr_time delay, rdr_run *run, rdr_error *err) {
    rdr_driver driver = {.graph = def->graph, .all_to_all_stall = delay, .progress = def->progress};
    rdr_settling settling = {0};
    const rdr_status status = iterate_delayed(def, &driver, &settling, run, err);
    rdr_settling_clear(&settling);
    rdr_driver_close(&driver);
    rdr_machine_free(driver.machine);
    return status;
}
