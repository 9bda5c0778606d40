#include "api/request.h"

#include "core/file.h"
#include "core/names.h"
#include "report/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

rdr_status rdr_request_command(const char *name, const rdr_command **command, rdr_error *err) {
    const int32_t index = rdr_name_find(rdr_command_name, name);
    if (index < 0)
        return rdr_fail(err, RDR_EINPUT, "unknown command \"%.80s\"; did you mean \"%s\"?", name,
                        rdr_name_nearest(rdr_command_name, name));
    *command = rdr_command_at((size_t)index);
    return RDR_OK;
}

static bool redraws(const rdr_request *request) {
    return strcmp(request->command->name, "plot") == 0;
}

rdr_status rdr_request_complete(rdr_request *request, rdr_error *err) {
    rdr_options *options = &request->options;
    if (!redraws(request)) return RDR_OK;
    if (request->set_count > 0)
        return rdr_fail(err, RDR_EINPUT, "plot draws what the folder holds, and takes no --set");
    if (!options->folder && options->operand_count != 1)
        return rdr_fail(err, RDR_EINPUT, "plot takes one folder, or a sweep's shards and -o DIR");
    if (!options->folder) options->folder = options->operands[0];
    if (options->operand_count > 0 && access(options->operands[0], F_OK) != 0)
        return rdr_fail(err, RDR_EINPUT, "%s: no such folder", options->operands[0]);
    options->plots = true;
    request->command_line = NULL;
    return RDR_OK;
}

/* Before the work, so that a long run is not lost to a mistyped folder. */
static rdr_status prepare_folder(const char *folder, rdr_error *err) {
    RDR_TRY(rdr_make_folder(folder, err));
    if (access(folder, W_OK | X_OK) == 0) return RDR_OK;
    return rdr_fail(err, RDR_EIO, "%s: cannot write: %s", folder, strerror(errno));
}

rdr_status rdr_request_serve(const rdr_request *request, rdr_result **result, rdr_error *err) {
    const char *folder = request->options.folder;
    rdr_scenario *scenario = NULL;
    if (!request->loaded)
        RDR_TRY(rdr_scenario_load(request->scenario, request->sets, request->set_count, &scenario,
                                  err));
    const bool is_new = folder && access(folder, F_OK) != 0;
    rdr_result *made = NULL;
    rdr_status status = folder ? prepare_folder(folder, err) : RDR_OK;
    if (status == RDR_OK)
        status = rdr_command_execute(request->command, request->loaded ? request->loaded : scenario,
                                     request->options, &made, err);
    rdr_scenario_free(scenario);
    if (status == RDR_OK && folder) {
        /* A sweep is redrawn from its saved points. */
        const bool is_sweep = rdr_result_text(made, "sweep.fingerprint") != NULL;
        const rdr_report_options options = {.no_plots = !request->options.plots,
                                            .store = request->options.plots && !is_sweep,
                                            .command_line = request->command_line,
                                            .progress = request->options.progress};
        status = rdr_report_write(made, folder, &options, rdr_result_notes(made), err);
    }
    if (status != RDR_OK) {
        if (is_new) rmdir(folder);
        rdr_result_free(made);
        return status;
    }
    *result = made;
    return RDR_OK;
}
