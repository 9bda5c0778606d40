#include "app/command/command.h"
#include "app/command/outputs.h"
#include "app/present/headline.h"
#include "app/present/package.h"
#include "app/present/present.h"
#include "app/present/wear.h"

#include <inttypes.h>

static void headline(const rdr_session *session, const rdr_stall_study *study) {
    const rdr_stall_log *log = &study->observer.stalls;
    const char *tuner = rdr_photonics_describe(session->photonics)->tuner;
    const char *replay =
        session->thermal && session->settings->thermal.solver == RDR_SOLVER_COARSE_STEPS
            ? " (replayed with coarse steps)"
            : "";
    const double length_s = rdr_seconds(study->end - study->start);
    if (log->steady_count > 0)
        rdr_result_headline(session->result,
                            "The %s tuner stalls %" PRId64
                            " times in %s, for a steady mean of %s%s.",
                            tuner, log->count, RDR_TIME_TEXT(length_s),
                            RDR_TIME_TEXT(rdr_stall_log_steady_mean_s(log)), replay);
    else if (log->count + log->open_count > 0)
        rdr_result_headline(
            session->result,
            "With the %s tuner the rings are out of lock for %s in all, over a trace of %s%s.",
            tuner, RDR_TIME_TEXT(rdr_stall_log_out_of_lock_s(log, study->end)),
            RDR_TIME_TEXT(length_s), replay);
    else if (study->heating.trace.is_averaged)
        rdr_result_headline(session->result,
                            "This log cannot show whether the %s tuner stalls: its power is a "
                            "one-second average. Log power.draw.instant.",
                            tuner);
    else
        rdr_result_headline(session->result, "The %s tuner never stalls in %s%s.", tuner,
                            RDR_TIME_TEXT(length_s), replay);
    if (log->open_count > 0)
        rdr_note(rdr_result_notes(session->result),
                 "%" PRId64 " stall window%s still open at the end, and in stalls.csv only",
                 log->open_count, log->open_count == 1 ? " is" : "s are");
}

static rdr_status present(const rdr_session *session, const rdr_stall_study *study,
                          rdr_wear_study *wear, const rdr_package_study *package, rdr_error *err) {
    headline(session, study);
    rdr_tell_life(session, wear);
    rdr_tell_depth(session->result, session->graph);
    rdr_present_stalls(session, &study->observer, study->required_rate_k_per_s);
    if (wear->devices) rdr_present_wear(session, wear);
    rdr_energy energy;
    RDR_TRY(rdr_stall_study_energy(session, study, &energy, err));
    RDR_TRY(rdr_present_optics(session, &energy, err));
    rdr_present_temperatures(session, &study->observer);
    RDR_TRY(rdr_present_package(session, package, err));
    RDR_TRY(rdr_present_heating(session, &study->heating, err));
    return rdr_plot_stall_study(session, study, "timeline", err);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    rdr_stall_study study = {0};
    rdr_package_study package = {0};
    rdr_wear_study wear = {0};
    rdr_status status = rdr_wear_study_of_stalls(session, &study, &wear, err);
    if (status == RDR_OK)
        status =
            rdr_package_study_of_heating(session, &study.heating, &study.observer, &package, err);
    if (status == RDR_OK) status = present(session, &study, &wear, &package, err);
    rdr_wear_study_clear(&wear);
    rdr_package_study_clear(&package);
    rdr_stall_study_clear(&study);
    return status;
}

static bool heats(const rdr_settings *settings, const char *folder) {
    (void)folder;
    return !settings->photonics.temperature_trace;
}

const rdr_command rdr_command_stalls = {
    .name = "stalls",
    .summary = "Stall windows under a power trace or a temperature trace",
    RDR_OUTPUTS(RDR_HEAT_OUTPUTS, {.files = "stalls.csv"}, {.files = "power.csv", .when = heats}),
    .run = run};
