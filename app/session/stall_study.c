#include "app/session/stall_study.h"

#include "app/session/roles.h"

#include "cosim/open_loop.h"

#include <inttypes.h>
#include <stdlib.h>

void rdr_stall_study_clear(rdr_stall_study *study) {
    rdr_heating_clear(&study->heating);
    rdr_observer_clear(&study->observer);
}

/* Each column of a temperature trace is the ring bank of a GPU of its own. */
static rdr_status observe_columns(const rdr_session *session, const rdr_trace *trace,
                                  rdr_observer *observer, rdr_error *err) {
    rdr_arena scratch = {0};
    rdr_thermal_probe *probes = RDR_NEW(&scratch, rdr_thermal_probe, trace->column_count);
    if (!probes) return rdr_out_of_memory(err);
    for (int32_t i = 0; i < trace->column_count; i++)
        probes[i] = (rdr_thermal_probe){.name = trace->names[i], .gpu = i};
    const rdr_thermal_info columns = {
        .gpus = trace->column_count, .probe_count = trace->column_count, .probes = probes};
    const rdr_status status = rdr_observer_init(
        observer, &columns, 1, rdr_session_output_interval(session), session->photonics, err);
    observer->samples.start = trace->times[0];
    rdr_arena_clear(&scratch);
    return status;
}

/* A temperature file, read once for all the runs that name it. */
typedef struct {
    rdr_trace trace;
    rdr_history *history;
} measured;

static void destroy_measured(void *value) {
    measured *file = value;
    rdr_history_free(file->history);
    rdr_trace_clear(&file->trace);
    free(file);
}

static rdr_status build_measured(void *context, rdr_notes *notes, void **value, rdr_error *err) {
    (void)notes;
    const rdr_session *session = context;
    measured *file = calloc(1, sizeof *file);
    if (!file) return rdr_out_of_memory(err);
    rdr_status status = rdr_trace_read(session->settings->photonics.temperature_trace,
                                       RDR_DIM_TEMPERATURE, &file->trace, err);
    if (status == RDR_OK) status = rdr_history_from_trace(&file->trace, &file->history, err);
    if (status == RDR_OK)
        *value = file;
    else
        destroy_measured(file);
    return status;
}

static rdr_status follow_file(rdr_session *session, rdr_open_loop *loop, rdr_stall_study *study,
                              rdr_error *err) {
    static const rdr_recipe recipe = {build_measured, destroy_measured};
    static const char *const inputs[] = {"photonics.temperature_trace", NULL};
    const void *value = NULL;
    RDR_TRY(rdr_session_photonics(session, err));
    loop->photonics = session->photonics;
    RDR_TRY(rdr_session_share(session, &recipe, inputs, &value, err));
    const measured *file = value;
    study->start = file->trace.times[0];
    study->end = file->trace.end;
    rdr_status status = observe_columns(session, &file->trace, &study->observer, err);
    if (status == RDR_OK)
        status = rdr_open_loop_run(loop, file->history, 0, file->trace.column_count, err);
    rdr_cache_release(session->cache, value);
    return status;
}

typedef struct {
    const rdr_session *session;
    const rdr_heating *heating;
    int32_t package;
} package_order;

static rdr_status build_history(void *context, rdr_notes *notes, void **value, rdr_error *err) {
    (void)notes;
    const package_order *order = context;
    rdr_history *history = NULL;
    RDR_TRY(rdr_history_create(rdr_thermal_describe(order->session->thermal)->probe_count, &history,
                               err));
    const rdr_status status = rdr_heating_solve(order->session, order->heating, order->package,
                                                rdr_history_sink(history), err);
    if (status == RDR_OK)
        *value = history;
    else
        rdr_history_free(history);
    return status;
}

static void destroy_history(void *value) {
    rdr_history_free(value);
}

/* Temperatures depend on no more of the rings than their heaters' power, so most sweeps over them
 * solve each package once. The cache keeps only a few, which bounds the memory of a system of many
 * wafers. */
static rdr_status follow_package(rdr_session *session, rdr_open_loop *loop, package_order order,
                                 bool staged, rdr_error *err) {
    static const rdr_recipe recipe = {build_history, destroy_history};
    static const char *const inputs[] = {"thermal", "workload", "network", "simulation", NULL};
    char label[64];
    snprintf(label, sizeof label, "package %d%s, %" PRIx64, order.package, staged ? ", staged" : "",
             session->coupling.heat_hash);
    const void *history = NULL;
    RDR_TRY(rdr_session_share_part(session, &recipe, inputs, label, &order, &history, err));
    const int32_t probes = rdr_thermal_describe(session->thermal)->probe_count;
    const rdr_status status = rdr_open_loop_run(loop, history, order.package * probes, probes, err);
    rdr_cache_release(session->cache, history);
    return status;
}

static rdr_status follow_packages(rdr_session *session, rdr_open_loop *loop, bool staged,
                                  rdr_stall_study *study, rdr_error *err) {
    const rdr_heating *heating = &study->heating;
    RDR_TRY(rdr_session_photonics(session, err));
    loop->photonics = session->photonics;
    study->end = heating->end;
    loop->stepped = session->settings->thermal.solver == RDR_SOLVER_COARSE_STEPS;
    RDR_TRY(rdr_observer_init(&study->observer, rdr_thermal_describe(session->thermal),
                              heating->packages, rdr_session_output_interval(session),
                              session->photonics, err));
    for (int32_t package = 0; package < heating->packages; package++)
        RDR_TRY(
            follow_package(session, loop, (package_order){session, heating, package}, staged, err));
    return RDR_OK;
}

rdr_status rdr_stall_study_run(rdr_session *session, const rdr_power_log *timeline,
                               rdr_stall_study *study, rdr_error *err) {
    const rdr_settings *settings = session->settings;
    RDR_TRY(rdr_session_check_photonics(session, err));
    // No rate is above an infinite one, so none is looked for.
    rdr_open_loop loop = {.observer = &study->observer,
                          .progress = session->options.progress,
                          .required_rate_k_per_s = study->skips_rate ? INFINITY : 0};
    if (settings->photonics.temperature_trace) {
        if (rdr_has_power_trace(settings))
            rdr_note(rdr_result_notes(session->result),
                     "thermal.power_trace has no effect beside photonics.temperature_trace");
        RDR_TRY(follow_file(session, &loop, study, err));
    } else if (rdr_has_power_trace(settings) || rdr_workload_given(&settings->workload)) {
        RDR_TRY(rdr_heating_open(session, timeline, &study->heating, err));
        RDR_TRY(rdr_require_ring_banks(session, err));
        RDR_TRY(follow_packages(session, &loop, timeline != NULL, study, err));
    } else {
        return rdr_fail(err, RDR_EINPUT,
                        "nothing moves the rings: give thermal.power_trace, "
                        "photonics.temperature_trace or a workload");
    }
    study->required_rate_k_per_s = loop.required_rate_k_per_s;
    return rdr_stall_log_finish(&study->observer.stalls, study->end, err);
}
