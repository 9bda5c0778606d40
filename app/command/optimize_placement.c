#include "app/command/command.h"
#include "app/optimize/placement/candidates.h"

static rdr_status run(rdr_session *session, rdr_error *err) {
    rdr_placement_study study = {.problem.session = session};
    rdr_status status = rdr_placement_study_design(&study, err);
    if (status == RDR_OK) status = rdr_placement_study_simulate(&study, err);
    if (status == RDR_OK) status = rdr_placement_study_present(&study, err);
    rdr_placement_study_clear(&study);
    return status;
}

const rdr_command rdr_command_optimize_placement = {
    .name = "optimize placement",
    .summary = "Where experts and ranks should be: EPLB, MoETuner and thermal-aware, simulated",
    RDR_OUTPUTS({.files = "placements.csv|candidates.csv|programs.csv|gpus.csv|placement-*.csv",
                 .figures = "placements|gpus"},
                {.files = "proposal.yaml|contiguous.yaml|eplb.yaml|moetuner.yaml|thermal.yaml"}),
    .run = run};
