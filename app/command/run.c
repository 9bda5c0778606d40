#include "app/command/command.h"
#include "app/command/outputs.h"
#include "app/present/headline.h"
#include "app/present/inference.h"
#include "app/present/links.h"
#include "app/present/package.h"
#include "app/present/present.h"
#include "app/present/training.h"
#include "app/present/wear.h"
#include "app/result/estimate.h"

typedef struct {
    rdr_simulation simulation;
    rdr_wear_study wear;
    rdr_energy energy;
    rdr_mitigations mitigations;
    rdr_package_study package;
} outcome;

static rdr_status compute(rdr_session *session, outcome *out, rdr_error *err) {
    rdr_simulation *simulation = &out->simulation;
    RDR_TRY(rdr_wear_study_start(session, simulation, &out->wear, err));
    RDR_TRY(rdr_simulation_run(session, simulation, err));
    RDR_TRY(rdr_wear_study_finish(session, simulation, &out->wear, err));
    RDR_TRY(rdr_simulation_energy(session, simulation, &out->energy, err));
    RDR_TRY(rdr_mitigations_run(session, simulation, &out->mitigations, err));
    return rdr_package_study_of_simulation(session, simulation, &out->package, err);
}

static void headline(const rdr_session *session, const rdr_simulation *simulation) {
    const rdr_iteration_figures *figures = &simulation->figures;
    const char *tuner = rdr_photonics_describe(session->photonics)->tuner;
    if (simulation->omits_stalls) {
        rdr_result_headline(
            session->result,
            "The staged coupling leaves out the stalls of the %s tuner, so it gives "
            "no slowdown; without them %s takes %s.",
            tuner, rdr_name_iteration(session).text, RDR_TIME_TEXT(figures->mean_s));
        return;
    }
    rdr_result_headline(
        session->result,
        "With the %s tuner %s takes %s, against %s on ideal links: a slowdown of %s%s.", tuner,
        rdr_name_iteration(session).text,
        rdr_format_known(figures->known.mean_s, RDR_DIM_TIME).text,
        rdr_format_known(figures->known.baseline_s, RDR_DIM_TIME).text,
        rdr_tell_slowdown(simulation).text, simulation->staged ? " under staged coupling" : "");
}

static rdr_status present(const rdr_session *session, outcome *out, rdr_error *err) {
    const rdr_simulation *simulation = &out->simulation;
    const rdr_run *run = &simulation->run;
    const rdr_iteration_figures *figures = &simulation->figures;
    const rdr_time end = run->iterations[run->iteration_count - 1].end;
    const char *tuner = rdr_photonics_describe(session->photonics)->tuner;
    headline(session, simulation);
    rdr_tell_life(session, &out->wear);

    const rdr_iteration_figures bars[] = {
        *figures, {.mean_s = figures->baseline_s, .baseline_s = figures->baseline_s}};
    const char *const tuners[] = {tuner, "any that never stalls"};
    rdr_plot_iteration_times(session, tuners, bars, RDR_COUNT(bars));
    RDR_TRY(rdr_plot_simulation(session, simulation, "timeline", err));

    rdr_present_iterations(session, simulation);
    RDR_TRY(rdr_present_account(session, simulation, err));
    rdr_present_mitigations(session, &out->mitigations);
    rdr_present_workload(session);
    rdr_present_training(session, figures->known.mean_s, figures->baseline_s, figures->known.gpu_j);
    rdr_present_inference(session, figures->known.mean_s, figures->known.baseline_s);
    rdr_present_stalls(session, rdr_simulation_observer(simulation),
                       simulation->required_rate_k_per_s);

    RDR_TRY(rdr_present_optics(session, &out->energy, err));
    rdr_present_network(session, end, &run->totals, &run->tasks);
    RDR_TRY(rdr_present_links(session, run->loads, end, err));
    rdr_present_temperatures(session, rdr_simulation_observer(simulation));
    RDR_TRY(rdr_present_package(session, &out->package, err));
    if (out->wear.devices) rdr_present_wear(session, &out->wear);
    return simulation->staged ? rdr_present_heating(session, &simulation->stalls.heating, err)
                              : rdr_present_power(session, &run->power, 1, err);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    outcome out = {0};
    rdr_status status = compute(session, &out, err);
    if (status == RDR_OK) status = present(session, &out, err);
    rdr_package_study_clear(&out.package);
    rdr_wear_study_clear(&out.wear);
    rdr_simulation_clear(&out.simulation);
    return status;
}

const rdr_command rdr_command_run = {
    .name = "run",
    .summary = "The whole co-simulation: iteration time, stalls and temperatures",
    RDR_OUTPUTS(RDR_HEAT_OUTPUTS, RDR_ACCOUNT_OUTPUTS, RDR_LINK_OUTPUTS,
                {.files = "power.csv|stalls.csv|iterations.csv|mitigations.csv|endurance.csv",
                 .figures = "iteration-time|settling|survival"}),
    .run = run};
