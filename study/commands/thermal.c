#include "result/sheet.h"
#include "study/command.h"
#include "study/present_package.h"
#include "study/thermometer.h"

enum { MOST_SHOWN_PROBES = 32 };

static void show_probes(const rdr_job *job, const rdr_observer *observer) {
    rdr_sheet *sheet = rdr_result_add_sheet(job->result, "probes");
    if (observer->probe_count <= MOST_SHOWN_PROBES) rdr_sheet_show(sheet, "Probes");
    rdr_sheet_column(sheet, "probe", "Probe");
    rdr_sheet_column(sheet, "min_c", "Lowest");
    rdr_sheet_column(sheet, "max_c", "Highest");
    rdr_sheet_column(sheet, "final_c", "Final");
    const rdr_probe_record *hottest = NULL;
    for (int32_t i = 0; i < observer->probe_count; i++) {
        const rdr_probe_record *probe = &observer->probes[i];
        rdr_sheet_text(sheet, probe->name);
        rdr_sheet_number(sheet, probe->extremes.min_c);
        rdr_sheet_number(sheet, probe->extremes.max_c);
        rdr_sheet_number(sheet, probe->final_c);
        if (!hottest || probe->extremes.max_c > hottest->extremes.max_c) hottest = probe;
    }
    if (hottest)
        rdr_result_headline(job->result, "The hottest probe is %s, at %.2f C%s.", hottest->name,
                            hottest->extremes.max_c,
                            job->settings->thermal.solver == RDR_SOLVER_COARSE_STEPS
                                ? " (replayed with coarse steps)"
                                : "");
    rdr_result_show(job->result, "Steepest slope", "thermal.peak_slope_k_per_s");
    rdr_result_show(job->result,
                    job->settings->thermal.grid[0] ? "Grid error, in z alone"
                                                   : "Grid error, estimated",
                    "thermal.grid_error_k");
    rdr_result_show(job->result, "Reduced model's error", "thermal.reduced_error_k");
}

static rdr_status solve(rdr_job *job, rdr_heating *heating, rdr_observer *observer,
                        rdr_error *err) {
    RDR_TRY(rdr_heating_open(job, NULL, heating, err));
    const rdr_thermal_info *info = rdr_thermal_describe(job->thermal);
    RDR_TRY(rdr_observer_init(observer, info, heating->packages, rdr_job_output_interval(job), NULL,
                              err));
    rdr_thermometer thermometer = {.observer = observer, .end = heating->end};
    for (int32_t package = 0; package < heating->packages; package++) {
        thermometer.first_probe = package * info->probe_count;
        RDR_TRY(rdr_heating_solve(job, heating, package, rdr_thermometer_sink(&thermometer), err));
    }
    rdr_present_temperatures(job, observer);
    show_probes(job, observer);
    RDR_TRY(rdr_present_heating(job, heating, err));
    RDR_TRY(rdr_plot_heating(job, heating, observer, err));
    return rdr_present_package(job, heating, observer, err);
}

static rdr_status run(rdr_job *job, rdr_error *err) {
    rdr_heating heating = {0};
    rdr_observer observer = {0};
    rdr_thermal_model *steady = NULL;
    RDR_TRY(rdr_thermal_steady_model_create(&job->settings->thermal, rdr_result_notes(job->result),
                                            &steady, err));
    /* It serves this command alone, so the job only borrows it. */
    if (steady) {
        rdr_scenario_assumptions(job->scenario, "thermal", rdr_result_assumptions(job->result));
        job->thermal = steady;
    }
    const rdr_status status = solve(job, &heating, &observer, err);
    if (steady) job->thermal = NULL;
    rdr_thermal_model_free(steady);
    rdr_observer_clear(&observer);
    rdr_heating_clear(&heating);
    return status;
}

const rdr_command rdr_command_thermal = {
    .name = "thermal", .summary = "Temperatures under a power trace", .run = run};
