#include "app/command/command.h"
#include "app/sensitivity/study.h"

static rdr_status run(rdr_session *session, rdr_error *err) {
    rdr_sensitivity study = {.session = session};
    rdr_status status = rdr_sensitivity_run(&study, err);
    if (status == RDR_OK) status = rdr_sensitivity_present(&study, err);
    rdr_arena_clear(&study.arena);
    return status;
}

const rdr_command rdr_command_sensitivity = {
    .name = "sensitivity",
    .summary = "How far the answers move with the assumed inputs, and which to measure first",
    RDR_OUTPUTS(
        {.files = "tornado.csv|bands.csv|samples.csv|measure-first.csv", .figures = "tornado-*"}),
    .run = run};
