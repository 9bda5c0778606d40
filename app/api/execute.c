/* The installed header's calls that run a command. */
#include <ringdrift/ringdrift.h>

#include "app/api/request.h"
#include "app/report/report.h"
#include "app/sweep/folder.h"

#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>

static const double PROGRESS_PERIOD_S = 0.05;

const char *rdr_version(void) {
    return RDR_VERSION;
}

const char *rdr_list_command(size_t index) {
    return rdr_command_name(index);
}

/* Thins out the engines' reports, which come by the thousand and from every thread. */
typedef struct {
    const rdr_execution *execution;
    pthread_mutex_t lock;
    double next_s;
    atomic_bool cancelled;
} relay;

static bool pass_on(void *context, const char *stage, double done, double total) {
    relay *self = context;
    if (pthread_mutex_trylock(&self->lock) == 0) {
        if (!self->cancelled && omp_get_wtime() >= self->next_s) {
            self->cancelled =
                !self->execution->progress(self->execution->progress_context, stage, done, total);
            self->next_s = omp_get_wtime() + PROGRESS_PERIOD_S;
        }
        pthread_mutex_unlock(&self->lock);
    }
    return !self->cancelled;
}

static rdr_options options_of(const rdr_execution *execution) {
    return (rdr_options){.folder = execution->folder,
                         .records = execution->records || execution->plots || execution->folder,
                         .plots = execution->plots,
                         .threads = execution->threads ? execution->threads : omp_get_max_threads(),
                         .operands = execution->files,
                         .operand_count = execution->file_count};
}

static rdr_status check_request(const rdr_request *request, rdr_error *err) {
    const rdr_command *command = request->command;
    const rdr_options *options = &request->options;
    if (command->operands && options->operand_count == 0)
        return rdr_fail(err, RDR_EINPUT, "%s takes %s, and was given none", command->name,
                        command->operands);
    if (!command->operands && options->operand_count > 0)
        return rdr_fail(err, RDR_EINPUT, "%s takes a scenario, and no files", command->name);
    if (command->shards && options->folder && rdr_has_manifest(options->folder) &&
        rdr_scenario_settings(request->loaded)->photonics.tuner.controller)
        return rdr_fail(
            err, RDR_EINPUT,
            "%s holds an earlier sweep, and ringdrift cannot tell whether the "
            "controller's function has changed since; give this one a folder of its own",
            options->folder);
    return RDR_OK;
}

rdr_status rdr_execute_with(const rdr_scenario *scenario, const char *command,
                            const rdr_execution *execution, rdr_result **result, rdr_error *err) {
    if (execution->threads < 0 || execution->threads > RDR_MOST_THREADS)
        return rdr_fail(err, RDR_EINPUT, "the number of threads must be from 1 to %d, not %d",
                        RDR_MOST_THREADS, execution->threads);
    rdr_request request = {.loaded = scenario, .options = options_of(execution)};
    RDR_TRY(rdr_request_command(command, &request.command, err));
    RDR_TRY(check_request(&request, err));
    RDR_TRY(rdr_request_complete(&request, err));
    relay reports = {.execution = execution, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (execution->progress) request.options.progress = (rdr_progress){pass_on, &reports};
    const int host_threads = omp_get_max_threads();
    omp_set_num_threads(request.options.threads);
    const rdr_status status = rdr_request_serve(&request, result, err);
    omp_set_num_threads(host_threads);
    return status;
}

rdr_status rdr_execute(const rdr_scenario *scenario, const char *command, const char *folder,
                       rdr_result **result, rdr_error *err) {
    const rdr_execution execution = {.folder = folder, .plots = folder != NULL};
    return rdr_execute_with(scenario, command, &execution, result, err);
}

rdr_status rdr_record(const rdr_scenario *scenario, const char *command, rdr_result **result,
                      rdr_error *err) {
    return rdr_execute_with(scenario, command, &(rdr_execution){.records = true}, result, err);
}

rdr_status rdr_simulate(const char *command, const char *scenario, const char *const *sets,
                        size_t set_count, const char *folder, char **summary_json, rdr_error *err) {
    rdr_request request = {
        .scenario = scenario,
        .sets = sets,
        .set_count = set_count,
        .options = options_of(&(rdr_execution){.folder = folder, .plots = folder != NULL})};
    RDR_TRY(rdr_request_command(command, &request.command, err));
    if (request.command->operands) {
        request.options.operands = &scenario;
        request.options.operand_count = scenario != NULL;
        request.scenario = NULL;
    }
    RDR_TRY(rdr_request_complete(&request, err));
    rdr_result *result = NULL;
    RDR_TRY(rdr_request_serve(&request, &result, err));
    const rdr_status status = rdr_report_json(result, summary_json, err);
    rdr_result_free(result);
    return status;
}
