#include "app/result/key_unit.h"
#include "app/result/sheet.h"
#include "app/session/constraint.h"
#include "app/session/merit.h"
#include "app/sweep/view.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SHOWN_ROWS = 30 };

static const char *const leading_columns[] = {"stalls.count",     "stalls.mean_s",
                                              "stalls.max_s",     "stalls.steady_mean_s",
                                              "iteration.mean_s", "iteration.slowdown"};

static size_t column_rank(const char *key) {
    size_t rank = 0;
    while (rank < RDR_COUNT(leading_columns) && strcmp(leading_columns[rank], key) != 0)
        rank++;
    return rank;
}

/* Points arrive in any order, and the columns must not. */
static int compare_columns(const void *a, const void *b) {
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    if (column_rank(first) != column_rank(second))
        return column_rank(first) < column_rank(second) ? -1 : 1;
    return strcmp(first, second);
}

static bool is_axis(const rdr_sweep *sweep, const char *key) {
    for (size_t i = 0; i < sweep->axis_count; i++)
        if (strcmp(sweep->axes[i].key, key) == 0) return true;
    return false;
}

static bool has_interval(const rdr_sweep *sweep, const char *key) {
    return rdr_sweep_column(sweep, rdr_bound_key(key, "low").text) >= 0;
}

/* In a table that is shown, a result brings its interval along. */
static void add_columns(rdr_sheet *sheet, const rdr_sweep *sweep, const char *const *keys,
                        size_t key_count, bool is_shown) {
    for (size_t i = 0; i < sweep->axis_count; i++)
        rdr_sheet_column_as(sheet, sweep->axes[i].key, rdr_key_label(sweep->axes[i].key),
                            sweep->axes[i].dimension);
    for (size_t i = 0; i < key_count; i++)
        (is_shown && has_interval(sweep, keys[i]) ? rdr_sheet_estimate_column
                                                  : rdr_sheet_column_as)(
            sheet, keys[i], rdr_key_label(keys[i]), rdr_key_dimension(keys[i]));
}

static void add_axis_cells(rdr_sheet *sheet, const rdr_sweep *sweep, size_t point) {
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const rdr_axis_value *value = &sweep->axes[i].values[rdr_sweep_position(sweep, point, i)];
        if (isfinite(value->number))
            rdr_sheet_number(sheet, value->number);
        else
            rdr_sheet_text(sheet, value->label);
    }
}

static void add_shown_cells(rdr_sheet *sheet, const rdr_sweep *sweep, size_t point,
                            const char *const *keys, size_t key_count) {
    add_axis_cells(sheet, sweep, point);
    for (size_t i = 0; i < key_count; i++)
        if (has_interval(sweep, keys[i]))
            rdr_sheet_estimate(sheet, rdr_sweep_estimate(sweep, point, keys[i]));
        else
            rdr_sheet_number(sheet, rdr_plotted_value(sweep, point, keys[i]));
}

static void tabulate(const rdr_sweep_view *view) {
    rdr_sweep *sweep = view->sweep;
    const char **keys = RDR_NEW(&sweep->arena, const char *, sweep->column_count);
    size_t count = 0;
    for (size_t i = 0; keys && i < sweep->column_count; i++)
        if (!is_axis(sweep, sweep->columns[i])) keys[count++] = sweep->columns[i];
    if (keys) qsort(keys, count, sizeof *keys, compare_columns);
    rdr_sheet *sheet = rdr_result_add_sheet(view->session->result, "sweep");
    add_columns(sheet, sweep, keys, count, false);
    rdr_sheet_column(sheet, "feasible", NULL);
    rdr_sheet_column(sheet, "pareto", NULL);
    rdr_sheet_column(sheet, "status", NULL);
    for (size_t point = 0; point < sweep->point_count; point++) {
        if (!sweep->points[point].status) continue;
        add_axis_cells(sheet, sweep, point);
        for (size_t i = 0; i < count; i++)
            rdr_sheet_number(sheet, rdr_sweep_result(sweep, point, keys[i]));
        rdr_sheet_integer(sheet, view->choice.feasible[point]);
        rdr_sheet_integer(sheet, view->choice.on_front[point]);
        rdr_sheet_text(sheet, sweep->points[point].status);
    }
}

static void show_points(const rdr_sweep_view *view) {
    const rdr_sweep *sweep = view->sweep;
    const rdr_choice *choice = &view->choice;
    if (sweep->done <= MOST_SHOWN_ROWS) {
        rdr_sheet *sheet = rdr_result_add_sheet(view->session->result, "points");
        rdr_sheet_show(sheet, "Points");
        add_columns(sheet, sweep, view->metrics, view->metric_count, true);
        rdr_sheet_column(sheet, "status", "Status");
        for (size_t point = 0; point < sweep->point_count; point++) {
            if (!sweep->points[point].status) continue;
            add_shown_cells(sheet, sweep, point, view->metrics, view->metric_count);
            rdr_sheet_text(sheet, !rdr_point_succeeded(&sweep->points[point]) ? "failed"
                                  : rdr_never_recovers(sweep, point)          ? "a stall never ends"
                                  : sweep->points[point].is_interpolated      ? "interpolated"
                                  : choice->undecided[point]                  ? "too close to call"
                                  : choice->feasible[point]                   ? "ok"
                                                            : "misses a constraint");
        }
    }
    if (choice->front_count == 0 || sweep->samples > 1) return;
    const char *keys[RDR_MOST_OBJECTIVES];
    for (size_t i = 0; i < choice->objective_count; i++)
        keys[i] = choice->objectives[i].key;
    rdr_sheet *front = rdr_result_add_sheet(view->session->result, "pareto");
    if (choice->front_count <= MOST_SHOWN_ROWS) rdr_sheet_show(front, "The Pareto front");
    add_columns(front, sweep, keys, choice->objective_count, true);
    for (size_t point = 0; point < sweep->point_count; point++)
        if (choice->on_front[point])
            add_shown_cells(front, sweep, point, keys, choice->objective_count);
}

static size_t count_points(const rdr_sweep *sweep, const char *key, double value) {
    const int32_t column = rdr_sweep_column(sweep, key);
    size_t count = 0;
    for (size_t point = 0; point < sweep->point_count; point++)
        count += rdr_point_succeeded(&sweep->points[point]) &&
                 !sweep->points[point].is_interpolated &&
                 rdr_sweep_value(sweep, point, column) == value;
    return count;
}

static void pass_on_notes(const rdr_sweep_view *view) {
    const rdr_sweep *sweep = view->sweep;
    rdr_notes *notes = rdr_result_notes(view->session->result);
    const json_t *assumed = json_object_get(sweep->notes, "assumptions"),
                 *noted = json_object_get(sweep->notes, "notes");
    for (size_t i = 0; i < json_array_size(assumed); i++) {
        const char *line = json_string_value(json_array_get(assumed, i));
        char key[128];
        if (line) snprintf(key, sizeof key, "%.*s", (int)strcspn(line, ":"), line);
        if (line && !is_axis(sweep, key))
            rdr_note(rdr_result_assumptions(view->session->result), "%s", line);
    }
    for (size_t i = 0; i < json_array_size(noted); i++) {
        const char *line = json_string_value(json_array_get(noted, i));
        if (line) rdr_note(notes, "at the first point: %s", line);
    }
    static const struct {
        const char *key;
        double value;
        const char *meaning;
    } warnings[] = {
        {"iteration.settled", 0, "did not settle"},
        {"iteration.near_cliff", 1,
         "have stalls that only just catch a transfer, so a small change of an input can move the "
         "iteration time by whole stalls"},
        {"ring.closes", 0,
         "have a link budget that does not close, which a fixed photonics.budget ignores"}};
    for (size_t i = 0; i < RDR_COUNT(warnings); i++) {
        const size_t count = count_points(sweep, warnings[i].key, warnings[i].value);
        if (count)
            rdr_note(notes, "%zu of the points %s (column %s)", count, warnings[i].meaning,
                     warnings[i].key);
    }
}

static void warn_of_wear(const rdr_sweep_view *view) {
    rdr_estimate least = rdr_exactly(INFINITY);
    for (size_t point = 0; point < view->sweep->point_count; point++) {
        const rdr_estimate life = rdr_sweep_estimate(view->sweep, point, RDR_LIFE_KEY);
        if (life.value < least.value) least = life;
    }
    if (isfinite(least.value) && strcmp(view->sweep->explore.command, "endurance") != 0)
        rdr_note(
            rdr_result_notes(view->session->result),
            "some points have a tuner that wears out, the first after %s iterations (column %s)",
            rdr_format_known(least, RDR_DIM_NONE).text, RDR_LIFE_KEY);
}

static void headline(const rdr_sweep_view *view, size_t failed) {
    rdr_sweep *sweep = view->sweep;
    const char *key = view->metric_count > 0 ? view->metrics[view->metric_count - 1] : NULL;
    rdr_estimate least = rdr_exactly(INFINITY), most = rdr_exactly(-INFINITY);
    size_t bounded = 0, unbounded = 0, stall_free = 0;
    for (size_t point = 0; key && point < sweep->point_count; point++) {
        const rdr_estimate merit = rdr_sweep_known_merit(sweep, point, key);
        unbounded += isinf(merit.value) != 0;
        stall_free += rdr_is_stall_free(sweep, point);
        if (!isfinite(merit.value)) continue;
        bounded++;
        if (merit.value < least.value) least = merit;
        if (merit.value > most.value) most = merit;
    }
    if (bounded + unbounded == 0) {
        rdr_result_headline(view->session->result, "Of %zu points, %zu ran and %zu failed.",
                            sweep->point_count, sweep->done - failed, failed);
        return;
    }
    const char *tail = "";
    if (sweep->explore.constraint_count > 0)
        tail = rdr_arena_printf(&sweep->arena, "; %zu meet the constraints",
                                view->choice.feasible_count);
    else if (rdr_sweep_column(sweep, "stalls.count") >= 0)
        tail = rdr_arena_printf(&sweep->arena, "; %zu are free of stalls", stall_free);
    const double layers = rdr_sweep_result(sweep, 0, "workload.layers"),
                 model_layers = rdr_sweep_result(sweep, 0, "workload.model_layers");
    if (tail && layers < model_layers && !is_axis(sweep, "workload.layers") &&
        !is_axis(sweep, "workload.model"))
        tail = rdr_arena_printf(&sweep->arena, "%s. Each runs %.0f of the model's %.0f layers",
                                tail, layers, model_layers);
    const char *endless =
        unbounded ? rdr_arena_printf(&sweep->arena, ", and is infinite at %zu more", unbounded)
                  : "";
    if (!tail || !endless) return;
    if (bounded == 0)
        rdr_result_headline(view->session->result, "%s is infinite at all %zu points%s.",
                            rdr_key_label(key), unbounded, tail);
    else
        rdr_result_headline(view->session->result, "%s runs from %s to %s over %zu point%s%s%s.",
                            rdr_key_label(key),
                            rdr_format_known(least, rdr_key_dimension(key)).text,
                            rdr_format_known(most, rdr_key_dimension(key)).text, bounded,
                            bounded == 1 ? "" : "s", endless, tail);
}

static void summarise(const rdr_sweep_view *view) {
    const rdr_sweep *sweep = view->sweep;
    rdr_result *result = view->session->result;
    size_t failed = 0;
    const char *first_failure = NULL;
    for (size_t point = 0; point < sweep->point_count; point++)
        if (sweep->points[point].status && !rdr_point_succeeded(&sweep->points[point]) &&
            failed++ == 0)
            first_failure = sweep->points[point].status;
    rdr_group *group = rdr_group_at(rdr_result_summary(result), "sweep");
    rdr_put_text(group, "command", sweep->explore.command);
    rdr_put_text(group, "fingerprint", sweep->fingerprint);
    rdr_put_integer(group, "points", (int64_t)sweep->point_count);
    rdr_put_integer(group, "done", (int64_t)sweep->done);
    rdr_put_integer(group, "failed", (int64_t)failed);
    rdr_put_integer(group, "feasible", (int64_t)view->choice.feasible_count);
    rdr_put_integer(group, "pareto", (int64_t)view->choice.front_count);
    rdr_put_integer(group, "undecided", (int64_t)view->choice.undecided_count);
    size_t interpolated = 0;
    for (size_t point = 0; point < sweep->point_count; point++)
        interpolated += sweep->points[point].is_interpolated;
    rdr_put_integer(group, "interpolated", (int64_t)interpolated);
    rdr_result_show(result, "Points", "sweep.points");
    if (interpolated) rdr_result_show(result, "  interpolated", "sweep.interpolated");
    if (failed) rdr_result_show(result, "  failed", "sweep.failed");
    if (sweep->explore.constraint_count > 0)
        rdr_result_show(result, "  within the constraints", "sweep.feasible");
    if (view->choice.undecided_count > 0)
        rdr_result_show(result, "  too close to a constraint to call", "sweep.undecided");
    if (sweep->samples == 1 && view->choice.front_count > 0)
        rdr_result_show(result, "  on the Pareto front", "sweep.pareto");
    if (failed)
        rdr_note(rdr_result_notes(result),
                 "%zu of the points failed, each with its reason in sweep.csv; the first: %s",
                 failed, first_failure);
    if (sweep->done < sweep->point_count)
        rdr_note(rdr_result_notes(result),
                 "this is %zu of the sweep's %zu points; `ringdrift merge` joins shards",
                 sweep->done, sweep->point_count);
    headline(view, failed);
}

static rdr_status pick_metrics(rdr_sweep_view *view, rdr_error *err) {
    static const char *const usual[][2] = {{"iteration.mean_s", "stalls.steady_mean_s"},
                                           {"stalls.steady_mean_s", NULL},
                                           {"endurance.iterations_to_first_failure", NULL},
                                           {"network.makespan_s", NULL},
                                           {"thermal.max_c", NULL},
                                           {"ring.margin_db", NULL}};
    const rdr_sweep *sweep = view->sweep;
    for (size_t i = 0; i < sweep->explore.plotted_count && i < RDR_MOST_METRICS; i++) {
        RDR_TRY(rdr_sweep_require(sweep, sweep->explore.plotted[i], "explore.plot",
                                  rdr_result_notes(view->session->result), err));
        view->metrics[view->metric_count++] = sweep->explore.plotted[i];
    }
    for (size_t i = 0; view->metric_count == 0 && i < RDR_COUNT(usual); i++) {
        if (rdr_sweep_column(sweep, usual[i][0]) < 0) continue;
        if (usual[i][1]) view->metrics[view->metric_count++] = usual[i][1];
        view->metrics[view->metric_count++] = usual[i][0];
    }
    return RDR_OK;
}

rdr_status rdr_sweep_present(const rdr_session *session, rdr_sweep *sweep, rdr_error *err) {
    rdr_sweep_view view = {.session = session, .sweep = sweep};
    RDR_TRY(pick_metrics(&view, err));
    RDR_TRY(rdr_choose(sweep, &view.choice, rdr_result_notes(view.session->result), err));
    summarise(&view);
    pass_on_notes(&view);
    warn_of_wear(&view);
    show_points(&view);
    if (session->options.records) tabulate(&view);
    if (session->options.plots) rdr_plot_sweep(&view);
    if (sweep->samples > 1)
        rdr_present_uncertainty(&view);
    else if (session->options.plots)
        rdr_plot_front(&view);
    return sweep->arena.failed ? rdr_out_of_memory(err) : RDR_OK;
}
