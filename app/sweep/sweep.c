#include "app/sweep/sweep.h"

#include "app/result/content.h"
#include "core/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Only the first few points carry their notes, which would otherwise be most of the journal. */
enum { POINTS_WITH_NOTES = 16 };

rdr_status rdr_sweep_lay_out(rdr_sweep *sweep, rdr_error *err) {
    double cells = 1;
    sweep->samples = 1;
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const rdr_sweep_axis *axis = &sweep->axes[i];
        if (axis->random && sweep->samples > 1 && axis->count != sweep->samples) cells = 0;
        if (axis->random)
            sweep->samples = axis->count;
        else
            cells *= (double)axis->count;
    }
    const double points = cells * (double)sweep->samples;
    if (points < 1 || points > RDR_MAX_SWEEP_POINTS)
        return rdr_fail(err, RDR_EINPUT, "a sweep has from 1 to %d points, not %.0f",
                        RDR_MAX_SWEEP_POINTS, points);
    sweep->point_count = (size_t)points;
    sweep->points = RDR_NEW(&sweep->arena, rdr_point, sweep->point_count);
    sweep->column_numbers = g_hash_table_new(g_str_hash, g_str_equal);
    return sweep->points ? RDR_OK : rdr_out_of_memory(err);
}

static bool sweeps_a_workload(const rdr_sweep *sweep) {
    static const char *const sources[] = {"workload", "workload.model", "workload.file",
                                          "workload.phases"};
    for (size_t i = 0; i < sweep->axis_count; i++)
        for (size_t k = 0; k < RDR_COUNT(sources); k++)
            if (strcmp(sweep->axes[i].key, sources[k]) == 0) return true;
    return false;
}

rdr_status rdr_sweep_from_scenario(const rdr_scenario *scenario, rdr_sweep *sweep, rdr_error *err) {
    const rdr_settings *settings = rdr_scenario_settings(scenario);
    RDR_TRY(rdr_scenario_axes(scenario, &sweep->arena, &sweep->axes, &sweep->axis_count, err));
    if (sweep->axis_count == 0)
        return rdr_fail(err, RDR_EINPUT,
                        "the scenario has no sweep; add one, such as --set "
                        "'sweep.photonics.ring.q=[4000, 8000, 16000]'");
    sweep->explore = settings->explore;
    if (strcmp(sweep->explore.command, "auto") == 0)
        sweep->explore.command =
            rdr_workload_given(&settings->workload) || sweeps_a_workload(sweep) ? "run" : "stalls";
    char *yaml = NULL;
    RDR_TRY(rdr_scenario_resolve(scenario, "", &yaml, err));
    sweep->scenario_yaml = rdr_arena_printf(&sweep->arena, "%s", yaml);
    free(yaml);
    sweep->fingerprint = rdr_arena_printf(
        &sweep->arena, "%016" PRIx64,
        rdr_mix_bytes(rdr_scenario_fingerprint(scenario), RDR_VERSION, sizeof RDR_VERSION));
    return sweep->arena.failed ? rdr_out_of_memory(err) : rdr_sweep_lay_out(sweep, err);
}

void rdr_sweep_clear(rdr_sweep *sweep) {
    free(sweep->columns);
    g_clear_pointer(&sweep->column_numbers, g_hash_table_destroy);
    json_decref(sweep->notes);
    rdr_arena_clear(&sweep->arena);
    *sweep = (rdr_sweep){0};
}

size_t rdr_sweep_stride(const rdr_sweep *sweep, size_t axis) {
    size_t stride = sweep->samples;
    for (size_t later = axis + 1; later < sweep->axis_count; later++)
        if (!sweep->axes[later].random) stride *= sweep->axes[later].count;
    return stride;
}

size_t rdr_sweep_position(const rdr_sweep *sweep, size_t point, size_t axis) {
    return point / (sweep->axes[axis].random ? 1 : rdr_sweep_stride(sweep, axis)) %
           sweep->axes[axis].count;
}

/* Every single number and flag of a summary, by dotted key. A system's many probes are left out. */
static bool flatten(json_t *group, const char *prefix, json_t *values) {
    enum { MOST_PROBES = 8 };
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(group, name, value) {
        char key[256];
        snprintf(key, sizeof key, "%s%s%s", prefix, *prefix ? "." : "", name);
        if (json_is_object(value) &&
            (strcmp(key, "thermal.probes") != 0 || json_object_size(value) <= MOST_PROBES) &&
            !flatten(value, key, values))
            return false;
        if (*prefix && (json_is_number(value) || json_is_boolean(value)) &&
            json_object_set(values, key, value) != 0)
            return false;
    }
    return true;
}

json_t *rdr_sweep_record(size_t point, const rdr_result *result) {
    json_t *summary = rdr_result_document(result), *values = json_object(), *record = NULL;
    if (summary && values && flatten(summary, "", values))
        record =
            json_pack("{sIsssO}", "point", (json_int_t)point, "status", "ok", "values", values);
    if (record && point < POINTS_WITH_NOTES &&
        json_object_set_new(record, "remarks",
                            json_pack("{sO*sO*}", "notes", json_object_get(summary, "notes"),
                                      "assumptions", json_object_get(summary, "assumptions"))) != 0)
        g_clear_pointer(&record, json_decref);
    json_decref(values);
    json_decref(summary);
    return record;
}

json_t *rdr_sweep_failure(size_t point, const char *message, bool link_is_open) {
    char *valid = g_utf8_make_valid(message, -1);
    json_t *record = json_pack("{sIsss{sO*}}", "point", (json_int_t)point, "status", valid,
                               "values", "ring.closes", link_is_open ? json_false() : NULL);
    g_free(valid);
    return record;
}

int32_t rdr_sweep_column(const rdr_sweep *sweep, const char *key) {
    const int32_t *number = g_hash_table_lookup(sweep->column_numbers, key);
    return number ? *number : -1;
}

static rdr_status add_columns(rdr_sweep *sweep, json_t *values, rdr_error *err) {
    enum { MOST_COLUMNS = 4096 };
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(values, key, value) {
        if (rdr_sweep_column(sweep, key) >= 0) continue;
        if (sweep->column_count == MOST_COLUMNS)
            return rdr_fail(err, RDR_EINPUT, "a sweep has more result keys than the limit of %d",
                            MOST_COLUMNS);
        char *kept = rdr_arena_printf(&sweep->arena, "%s", key);
        int32_t *number = RDR_NEW(&sweep->arena, int32_t, 1);
        if (!kept || !number ||
            !RDR_RESERVE(sweep->columns, sweep->column_capacity, sweep->column_count + 1))
            return rdr_out_of_memory(err);
        *number = (int32_t)sweep->column_count;
        g_hash_table_insert(sweep->column_numbers, kept, number);
        sweep->columns[sweep->column_count++] = kept;
    }
    return RDR_OK;
}

rdr_status rdr_sweep_absorb(rdr_sweep *sweep, const json_t *record, rdr_error *err) {
    const json_t *number = json_object_get(record, "point");
    const size_t index = (size_t)json_integer_value(number);
    const char *status = json_string_value(json_object_get(record, "status"));
    if (!json_is_integer(number) || !status || index >= sweep->point_count ||
        sweep->points[index].status)
        return RDR_OK;
    json_t *values = json_object_get(record, "values"), *notes = json_object_get(record, "remarks");
    RDR_TRY(add_columns(sweep, values, err));
    double *row = RDR_NEW(&sweep->arena, double, sweep->column_count);
    status = strcmp(status, "ok") == 0 ? "ok" : rdr_arena_printf(&sweep->arena, "%s", status);
    if (!row || !status) return rdr_out_of_memory(err);
    for (size_t column = 0; column < sweep->column_count; column++) {
        const json_t *value = json_object_get(values, sweep->columns[column]);
        row[column] = json_is_number(value)    ? json_number_value(value)
                      : json_is_boolean(value) ? (double)json_is_true(value)
                                               : NAN;
    }
    sweep->points[index] = (rdr_point){status, row, sweep->column_count, false};
    sweep->done++;
    if (notes && (!sweep->notes || index < sweep->notes_point)) {
        json_decref(sweep->notes);
        sweep->notes = json_incref(notes);
        sweep->notes_point = index;
    }
    return RDR_OK;
}

bool rdr_point_succeeded(const rdr_point *point) {
    return point->is_interpolated || (point->status && strcmp(point->status, "ok") == 0);
}

double rdr_sweep_value(const rdr_sweep *sweep, size_t point, int32_t column) {
    const rdr_point *own = &sweep->points[point];
    return column >= 0 && (size_t)column < own->value_count ? own->values[column] : NAN;
}

double rdr_sweep_result(const rdr_sweep *sweep, size_t point, const char *key) {
    return rdr_sweep_value(sweep, point, rdr_sweep_column(sweep, key));
}

rdr_estimate rdr_sweep_estimate(const rdr_sweep *sweep, size_t point, const char *key) {
    const double value = rdr_sweep_result(sweep, point, key),
                 low = rdr_sweep_result(sweep, point, rdr_bound_key(key, "low").text);
    if (isnan(low)) return rdr_exactly(value);
    const double high = rdr_sweep_result(sweep, point, rdr_bound_key(key, "high").text);
    return (rdr_estimate){value, low, isnan(high) ? INFINITY : high};
}
