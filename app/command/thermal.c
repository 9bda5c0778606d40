#include "app/command/command.h"
#include "app/command/outputs.h"
#include "app/present/package.h"
#include "app/present/present.h"
#include "app/result/sheet.h"
#include "app/session/thermometer.h"

enum { MOST_SHOWN_PROBES = 32 };

static void show_probes(const rdr_session *session, const rdr_observer *observer) {
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "probes");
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
        rdr_result_headline(session->result, "The hottest probe is %s, at %.2f C%s.", hottest->name,
                            hottest->extremes.max_c,
                            session->settings->thermal.solver == RDR_SOLVER_COARSE_STEPS
                                ? " (replayed with coarse steps)"
                                : "");
    rdr_result_show(session->result, "Steepest slope", "thermal.peak_slope_k_per_s");
    rdr_result_show(session->result,
                    session->settings->thermal.grid[0] ? "Grid error, in z alone"
                                                       : "Grid error, estimated",
                    "thermal.grid_error_k");
    rdr_result_show(session->result, "Reduced model's error", "thermal.reduced_error_k");
}

static rdr_status solve(rdr_session *session, rdr_heating *heating, rdr_observer *observer,
                        rdr_package_study *study, rdr_error *err) {
    RDR_TRY(rdr_heating_open(session, NULL, heating, err));
    const rdr_thermal_info *info = rdr_thermal_describe(session->thermal);
    RDR_TRY(rdr_observer_init(observer, info, heating->packages,
                              rdr_session_output_interval(session), NULL, err));
    rdr_thermometer thermometer = {.observer = observer, .end = heating->end};
    for (int32_t package = 0; package < heating->packages; package++) {
        thermometer.first_probe = package * info->probe_count;
        RDR_TRY(
            rdr_heating_solve(session, heating, package, rdr_thermometer_sink(&thermometer), err));
    }
    return rdr_package_study_of_heating(session, heating, observer, study, err);
}

static rdr_status present(const rdr_session *session, const rdr_heating *heating,
                          const rdr_observer *observer, const rdr_package_study *study,
                          rdr_error *err) {
    rdr_present_temperatures(session, observer);
    show_probes(session, observer);
    RDR_TRY(rdr_present_heating(session, heating, err));
    RDR_TRY(rdr_plot_heating(session, heating, observer, err));
    return rdr_present_package(session, study, err);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    rdr_heating heating = {0};
    rdr_observer observer = {0};
    rdr_package_study study = {0};
    rdr_thermal_model *steady = NULL;
    RDR_TRY(rdr_thermal_steady_model_create(&session->settings->thermal,
                                            rdr_result_notes(session->result), &steady, err));
    /* It serves this command alone, so the session only borrows it. */
    if (steady) {
        rdr_scenario_assumptions(session->scenario, "thermal",
                                 rdr_result_assumptions(session->result));
        session->thermal = steady;
    }
    rdr_status status = solve(session, &heating, &observer, &study, err);
    if (status == RDR_OK) status = present(session, &heating, &observer, &study, err);
    rdr_package_study_clear(&study);
    if (steady) session->thermal = NULL;
    rdr_thermal_model_free(steady);
    rdr_observer_clear(&observer);
    rdr_heating_clear(&heating);
    return status;
}

const rdr_command rdr_command_thermal = {
    .name = "thermal",
    .summary = "Temperatures under a power trace",
    RDR_OUTPUTS(RDR_HEAT_OUTPUTS, {.files = "power.csv|probes.csv"}),
    .run = run};
