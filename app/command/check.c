#include "app/cluster/jobs.h"
#include "app/command/command.h"
#include "app/present/present.h"
#include "app/session/constraint.h"
#include "app/sweep/choice.h"
#include "cosim/cluster/policy.h"

static rdr_status read_package_and_traces(rdr_session *session, rdr_error *err) {
    const rdr_settings *settings = session->settings;
    RDR_TRY(rdr_thermal_check(&settings->thermal, settings->network.rows, settings->network.columns,
                              rdr_result_notes(session->result), err));
    rdr_scenario_assumptions(session->scenario, "thermal", rdr_result_assumptions(session->result));
    const char *path = session->settings->photonics.temperature_trace;
    rdr_trace trace = {0};
    if (path) RDR_TRY(rdr_trace_read(path, RDR_DIM_TEMPERATURE, &trace, err));
    rdr_trace_clear(&trace);
    return RDR_OK;
}

static rdr_status read_cluster(const rdr_session *session, rdr_error *err) {
    const rdr_cluster_params *params = &session->settings->cluster;
    rdr_policy policies[RDR_MAX_POLICIES];
    size_t count = 0;
    RDR_TRY(rdr_policies_parse(params->policy, policies, &count, err));
    if (!params->jobs_file && params->job_count == 0 && params->generate.jobs == 0) return RDR_OK;
    rdr_job_list list = {0};
    const rdr_status status = rdr_job_list_load(session, &list, err);
    rdr_job_list_clear(&list);
    return status;
}

static rdr_status read_limit(const rdr_session *session, rdr_error *err) {
    const rdr_limit_params *params = &session->settings->limit;
    rdr_key_info info;
    if (rdr_scenario_key(session->scenario, params->key, &info, err) != RDR_OK)
        return rdr_fail_key(err, "limit.key", "%s", err->message);
    rdr_constraint target;
    return params->target ? rdr_constraint_parse(params->target, "limit.target", &target, err)
                          : RDR_OK;
}

/* Reads every file, but solves and simulates nothing. */
static rdr_status run(rdr_session *session, rdr_error *err) {
    rdr_arena scratch = {0};
    rdr_sweep_axis *axes = NULL;
    size_t axis_count = 0;
    const rdr_status status =
        rdr_scenario_axes(session->scenario, &scratch, &axes, &axis_count, err);
    rdr_arena_clear(&scratch);
    RDR_TRY(status);
    RDR_TRY(rdr_choice_check(&session->settings->explore, err));
    RDR_TRY(read_limit(session, err));
    RDR_TRY(read_cluster(session, err));
    RDR_TRY(rdr_session_photonics(session, err));
    if (rdr_workload_given(&session->settings->workload)) {
        RDR_TRY(rdr_session_fabric(session, err));
        rdr_present_workload(session);
        rdr_result_show(session->result, "GPUs", "workload.gpus");
        rdr_result_show(session->result, "Tasks", "workload.tasks");
    }
    RDR_TRY(read_package_and_traces(session, err));
    rdr_put_flag(rdr_result_summary(session->result), "valid", true);
    rdr_result_headline(session->result, "The scenario is valid.");
    return RDR_OK;
}

const rdr_command rdr_command_check = {.name = "check",
                                       .summary =
                                           "Validates a scenario and the files that it names",
                                       RDR_OUTPUTS({.files = ""}),
                                       .run = run};
