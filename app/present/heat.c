#include "app/present/present.h"
#include "app/result/sheet.h"
#include "thermal/package/package.h"

/* A row for each instant and a column for each GPU grows as the square of the system. */
static const double MOST_POWER_VALUES = 16e6;

/* A microkelvin is far below any error of the model, and halves the file. */
static double temperature_of(rdr_reading reading) {
    return round(reading.temperature_c * 1e6) / 1e6;
}

static double detuning_of(rdr_reading reading) {
    return reading.detuning_m;
}

static void tabulate_readings(const rdr_session *session, const rdr_observer *observer,
                              const char *name, double (*value_of)(rdr_reading reading)) {
    const rdr_samples *samples = &observer->samples;
    if (samples->interval > rdr_session_output_interval(session))
        rdr_note(rdr_result_notes(session->result),
                 "%s.csv has a row every %s, not every thermal.output_interval, to stay "
                 "within %d values",
                 name, RDR_TIME_TEXT(rdr_seconds(samples->interval)), RDR_MAX_SAMPLES);
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, name);
    rdr_sheet_column(sheet, "time_s", NULL);
    size_t rows = SIZE_MAX;
    for (int32_t probe = 0; probe < observer->probe_count; probe++) {
        rdr_sheet_column(sheet, observer->probes[probe].name, NULL);
        if (samples->series[probe].count < rows) rows = samples->series[probe].count;
    }
    if (observer->probe_count == 0) return;
    rdr_sheet_reserve(sheet, rows);
    for (size_t row = 0; row < rows; row++) {
        rdr_sheet_number(sheet, rdr_seconds(samples->start + (rdr_time)row * samples->interval));
        for (int32_t probe = 0; probe < observer->probe_count; probe++)
            rdr_sheet_number(sheet, value_of(samples->series[probe].items[row]));
    }
}

static void describe_model(const rdr_session *session, rdr_group *thermal) {
    const rdr_package *package = rdr_thermal_package(session->thermal);
    for (const char *const *note = package->notes; note && *note; note++)
        rdr_note(rdr_result_notes(session->result), "%s", *note);
    const rdr_thermal_info *info = rdr_thermal_describe(session->thermal);
    rdr_put_number(thermal, "slowest_time_constant_s", info->slowest_time_constant_s);
    rdr_put_number(thermal, "grid_error_k", info->grid_error_k);
    if (session->settings->thermal.solver == RDR_SOLVER_REDUCED && info->terms > 0)
        rdr_put_number(thermal, "reduced_error_k", info->fit_error_k);
    if (info->cells[0] > 0)
        rdr_put_integer(thermal, "cells",
                        (int64_t)info->cells[0] * info->cells[1] * info->cells[2]);
}

void rdr_present_temperatures(const rdr_session *session, const rdr_observer *observer) {
    rdr_group *thermal = rdr_group_at(rdr_result_summary(session->result), "thermal");
    rdr_extremes all = RDR_NO_EXTREMES;
    double at_rings_k_per_s = NAN;
    for (int32_t i = 0; i < observer->probe_count; i++) {
        const rdr_extremes *own = &observer->probes[i].extremes;
        all = (rdr_extremes){fmin(all.min_c, own->min_c), fmax(all.max_c, own->max_c),
                             fmax(all.peak_slope_k_per_s, own->peak_slope_k_per_s)};
        if (observer->probes[i].gpu >= 0)
            at_rings_k_per_s = fmax(at_rings_k_per_s, own->peak_slope_k_per_s);
    }
    // It is set beside a tuner's rate, so probes without rings count only if there are no others.
    rdr_put_number(thermal, "peak_slope_k_per_s",
                   isnan(at_rings_k_per_s) ? all.peak_slope_k_per_s : at_rings_k_per_s);
    rdr_put_number(thermal, "min_c", all.min_c);
    rdr_put_number(thermal, "max_c", all.max_c);
    if (session->thermal && session->settings->thermal.solver == RDR_SOLVER_COARSE_STEPS) {
        rdr_put_flag(thermal, "replay", true);
        rdr_note(rdr_result_notes(session->result),
                 "coarse-steps is a replay of the published study's "
                 "time steps, not the converged answer");
    }
    if (session->thermal) describe_model(session, thermal);
    rdr_group *probes = rdr_group_at(thermal, "probes");
    for (int32_t i = 0; i < observer->probe_count; i++) {
        const rdr_probe_record *record = &observer->probes[i];
        rdr_group *probe = rdr_group_named(probes, record->name);
        rdr_put_number(probe, "min_c", record->extremes.min_c);
        rdr_put_number(probe, "max_c", record->extremes.max_c);
        rdr_put_number(probe, "final_c", record->final_c);
    }
    if (!session->options.records) return;
    tabulate_readings(session, observer, "temperature", temperature_of);
    if (session->photonics &&
        (rdr_photonics_parts(&session->settings->photonics) & RDR_TUNER_USERS_LAW))
        tabulate_readings(session, observer, "detuning", detuning_of);
}

static void tabulate_power(const rdr_session *session, const rdr_trace *trace) {
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "power");
    const size_t width = (size_t)trace->column_count, last = trace->row_count - 1;
    rdr_sheet_column(sheet, "time_s", NULL);
    for (size_t column = 0; column < width; column++)
        rdr_sheet_column(sheet, trace->names[column], NULL);
    rdr_sheet_reserve(sheet, trace->row_count + 1);
    /* A last row says where the trace ends. */
    for (size_t row = 0; row <= last + (trace->end > trace->times[last]); row++) {
        rdr_sheet_number(sheet, rdr_seconds(row <= last ? trace->times[row] : trace->end));
        for (size_t column = 0; column < width; column++)
            rdr_sheet_number(sheet, trace->values[(row <= last ? row : last) * width + column]);
    }
}

rdr_status rdr_present_power(const rdr_session *session, const rdr_power_log *log, int32_t repeats,
                             rdr_error *err) {
    if (!session->options.records) return RDR_OK;
    int32_t gpus = log->gpus;
    while (gpus > 1 &&
           (double)rdr_power_log_instants(log, 0, gpus) * repeats * gpus > MOST_POWER_VALUES)
        gpus /= 2;
    if (gpus < log->gpus)
        rdr_note(rdr_result_notes(session->result),
                 "power.csv holds the first %d of the %d GPUs, to stay within %.0f values", gpus,
                 log->gpus, MOST_POWER_VALUES);
    rdr_trace trace;
    RDR_TRY(rdr_power_log_table(log, 0, gpus, repeats, &trace, err));
    tabulate_power(session, &trace);
    rdr_trace_clear(&trace);
    return RDR_OK;
}

rdr_status rdr_present_heating(const rdr_session *session, const rdr_heating *heating,
                               rdr_error *err) {
    if (heating->ideal_iterations > 0)
        rdr_note(rdr_result_notes(session->result),
                 "the power is that of the workload on ideal links, for %lld iteration%s; "
                 "`ringdrift run` lets the stalls change it",
                 (long long)heating->ideal_iterations, heating->ideal_iterations == 1 ? "" : "s");
    if (heating->log) return rdr_present_power(session, heating->log, heating->repeats, err);
    if (session->options.records && heating->trace.row_count > 0)
        tabulate_power(session, &heating->trace);
    return RDR_OK;
}
