/* A sweep's results against one axis, as a map over two, and as small multiples over more. */
#include "app/result/figure.h"
#include "app/result/key_unit.h"
#include "app/session/constraint.h"
#include "app/sweep/refine.h"
#include "app/sweep/view.h"

#include <ctype.h>
#include <gsl/gsl_sort_double.h>
#include <string.h>

enum { MOST_PANELS = 36, MOST_LINES = 8, MOST_NAMED_CELLS = 6 };

/* A grid axis as drawn: its values in rising order, each in the middle of a cell. */
typedef struct {
    const rdr_sweep_axis *axis;
    size_t count, *offsets; /* what each adds to a point's number */
    double *at, *edges, per_si;
    rdr_axis def;
} plot_axis;

static bool make_plot_axis(const rdr_sweep_view *view, size_t index, plot_axis *out) {
    rdr_arena *arena = &view->sweep->arena;
    const rdr_sweep_axis *axis = &view->sweep->axes[index];
    const size_t count = axis->count;
    *out = (plot_axis){axis,
                       count,
                       RDR_NEW(arena, size_t, count),
                       RDR_NEW(arena, double, count),
                       RDR_NEW(arena, double, count + 1),
                       1,
                       {0}};
    const char **names = RDR_NEW(arena, const char *, count);
    if (!out->offsets || !out->at || !out->edges || !names) return false;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        out->edges[i] = axis->numeric ? axis->values[i].number : (double)i;
        largest = fmax(largest, fabs(out->edges[i]));
        const char *label = axis->values[i].label, *slash = strrchr(label, '/');
        names[i] = label[0] == '/' && slash ? slash + 1 : label;
    }
    const rdr_shown shown =
        rdr_show_key(arena, axis->key, axis->numeric ? axis->dimension : RDR_DIM_NONE, largest);
    gsl_sort_index(out->offsets, out->edges, 1, count);
    for (size_t i = 0; i < count; i++) {
        out->at[i] = out->edges[out->offsets[i]] * shown.per_si;
        out->offsets[i] *= rdr_sweep_stride(view->sweep, index);
    }
    const double *at = out->at;
    for (size_t i = 1; i < count; i++)
        out->edges[i] = axis->log ? sqrt(at[i - 1] * at[i]) : (at[i - 1] + at[i]) / 2;
    out->edges[0] = axis->log ? at[0] * at[0] / out->edges[1] : 2 * at[0] - out->edges[1];
    out->edges[count] = axis->log ? at[count - 1] * at[count - 1] / out->edges[count - 1]
                                  : 2 * at[count - 1] - out->edges[count - 1];
    out->per_si = shown.per_si;
    out->def = (rdr_axis){.label = shown.label,
                          .log = axis->log,
                          .categories = axis->numeric ? NULL : names,
                          .category_count = axis->numeric ? 0 : count};
    return true;
}

/* A map's few values are easier to read each under its own cell. Published rates need a scale. */
static plot_axis named_if_few(const rdr_sweep_view *view, plot_axis of) {
    if (!of.axis->numeric || of.count > MOST_NAMED_CELLS ||
        strcmp(of.axis->key, "photonics.tuner.rate") == 0)
        return of;
    rdr_arena *arena = &view->sweep->arena;
    const char **names = RDR_NEW(arena, const char *, of.count);
    double *at = RDR_NEW(arena, double, 2 * of.count + 1);
    if (!names || !at) return of;
    for (size_t i = 0; i < of.count; i++) {
        names[i] = rdr_arena_printf(arena, "%.5g", of.at[i]);
        at[i] = (double)i;
    }
    of.at = at;
    of.edges = at + of.count;
    for (size_t i = 0; i <= of.count; i++)
        of.edges[i] = (double)i - 0.5;
    of.def = (rdr_axis){.label = of.def.label, .categories = names, .category_count = of.count};
    return of;
}

/* A key's label, for the middle of a sentence. */
static const char *in_lower_case(rdr_arena *arena, const char *key) {
    const char *label = rdr_key_label(key);
    const char *lower = rdr_arena_printf(arena, "%c%s", tolower((unsigned char)*label), label + 1);
    return lower ? lower : label;
}

/* Whether a point's link budget does not close. */
static bool link_fails(const rdr_sweep *sweep, size_t point) {
    return rdr_sweep_result(sweep, point, "ring.closes") == 0;
}

static void mark_published_rates(rdr_panel *panel, const plot_axis *along, bool is_x) {
    rdr_mark_published_rates(panel, along->axis->key, along->per_si,
                             (rdr_range){along->edges[0], along->edges[along->count]}, is_x);
}

/* Without `y`, or where a whole column fails, the shade runs the panel's height. */
static void shade_failed_links(const rdr_sweep_view *view, rdr_panel *panel, const plot_axis *x,
                               const plot_axis *y, size_t base) {
    const size_t rows = y ? y->count : 1;
    rdr_span *boxes = RDR_NEW(&view->sweep->arena, rdr_span, x->count * rows);
    size_t count = 0;
    for (size_t i = 0; boxes && i < x->count; i++) {
        for (size_t j = 0; j < rows; j++) {
            if (!link_fails(view->sweep, base + x->offsets[i] + (y ? y->offsets[j] : 0))) continue;
            const rdr_span box = {x->edges[i], y ? y->edges[j] : -INFINITY, x->edges[i + 1],
                                  y ? y->edges[j + 1] : INFINITY};
            if (count > 0 && boxes[count - 1].x0 == box.x0 && boxes[count - 1].y1 == box.y0)
                boxes[count - 1].y1 = box.y1;
            else
                boxes[count++] = box;
        }
        const rdr_span *last = count >= 2 ? &boxes[count - 1] : NULL;
        if (last && last[-1].x1 == last->x0 && last[-1].y0 == last->y0 && last[-1].y1 == last->y1)
            boxes[--count - 1].x1 = last->x1;
    }
    if (count) rdr_panel_boxes(panel, "link budget does not close", RDR_SHADED, boxes, count);
}

static void draw_series(const rdr_sweep_view *view, rdr_panel *panel, const char *label,
                        const plot_axis *x, size_t base, const char *key, double share) {
    rdr_sweep *sweep = view->sweep;
    double *values = RDR_NEW(&sweep->arena, double, x->count + sweep->samples);
    if (!values) return;
    const double per_si = rdr_show_metric(view, key).per_si;
    for (size_t i = 0; i < x->count; i++)
        values[i] =
            per_si * rdr_sweep_quantile(sweep, base + x->offsets[i], key, share, values + x->count);
    if (x->axis->numeric)
        rdr_panel_line(panel, label,
                       share != 0.5    ? RDR_DASHED
                       : x->count > 60 ? RDR_LINE
                                       : RDR_LINE_POINTS,
                       x->at, values, x->count);
    else
        rdr_panel_bars(panel, label, values, false);
}

static void draw_intervals(const rdr_sweep_view *view, rdr_panel *panel, const plot_axis *x,
                           size_t base, const char *key) {
    rdr_span *bars = RDR_NEW(&view->sweep->arena, rdr_span, x->count);
    const double per_si = rdr_show_metric(view, key).per_si;
    size_t count = 0;
    for (size_t i = 0; bars && view->sweep->samples == 1 && i < x->count; i++) {
        const rdr_estimate own = rdr_sweep_estimate(view->sweep, base + x->offsets[i], key);
        if (rdr_estimate_has_width(own) && isfinite(own.high))
            bars[count++] = (rdr_span){x->at[i], per_si * own.low, x->at[i], per_si * own.high};
    }
    if (count) rdr_panel_segments(panel, "95% interval", bars, NULL, count);
}

static bool link_fails_throughout(const rdr_sweep *sweep, const plot_axis *along, size_t base) {
    for (size_t i = 0; i < along->count; i++)
        if (!link_fails(sweep, base + along->offsets[i])) return false;
    return true;
}

static const char *caption_of(const rdr_sweep_view *view) {
    rdr_sweep *sweep = view->sweep;
    bool failed = false, endless = false;
    for (size_t point = 0; point < sweep->point_count; point++) {
        failed |= !rdr_point_succeeded(&sweep->points[point]);
        endless |= rdr_never_recovers(sweep, point);
    }
    return rdr_arena_printf(
        &sweep->arena, "%s%s%s", sweep->samples > 1 ? "Medians over the samples. " : "",
        failed ? "A point that failed or has not run is left out. " : "",
        endless ? "A ring that never regains lock has no stall length, and is left out." : "");
}

/* `series`, unless NULL, gives a line for each of its values. */
static void plot_lines(const rdr_sweep_view *view, const plot_axis *x, const plot_axis *series,
                       size_t series_index) {
    const rdr_sweep *sweep = view->sweep;
    rdr_arena *arena = &view->sweep->arena;
    const rdr_figure_def def = {
        .name = "sweep",
        .shared_x = true,
        .caption = caption_of(view),
        .title = rdr_arena_printf(arena, "%s%s%s %s %s", rdr_key_label(view->metrics[0]),
                                  view->metric_count > 1 ? " and " : "",
                                  view->metric_count > 2    ? "other results"
                                  : view->metric_count == 2 ? in_lower_case(arena, view->metrics[1])
                                                            : "",
                                  x->axis->numeric ? "against" : "by",
                                  in_lower_case(arena, x->axis->key))};
    rdr_figure *figure = rdr_result_add_figure(view->session->result, &def);
    for (size_t metric = 0; metric < view->metric_count; metric++) {
        const char *key = view->metrics[metric];
        rdr_panel *panel = rdr_figure_add_panel(
            figure,
            &(rdr_panel_def){.x = x->def, .y = {.label = rdr_show_metric(view, key).label}});
        for (size_t j = 0; series && j < series->count; j++) {
            const char *value =
                series->axis->values[rdr_sweep_position(sweep, series->offsets[j], series_index)]
                    .label;
            draw_series(view, panel,
                        rdr_arena_printf(arena, "%s %s%s", rdr_key_label(series->axis->key), value,
                                         link_fails_throughout(sweep, x, series->offsets[j])
                                             ? " (link does not close)"
                                             : ""),
                        x, series->offsets[j], key, 0.5);
        }
        if (!series) draw_series(view, panel, sweep->samples > 1 ? "median" : NULL, x, 0, key, 0.5);
        for (int tail = 0; tail < 2 && !series && sweep->samples > 1; tail++)
            draw_series(view, panel, "5th and 95th percentiles", x, 0, key, tail ? 0.95 : 0.05);
        for (size_t j = 0; j < (series ? series->count : 1) && (!series || x->axis->numeric); j++)
            draw_intervals(view, panel, x, series ? series->offsets[j] : 0, key);
        if (!series || strcmp(x->axis->key, "photonics.ring.q") == 0)
            shade_failed_links(view, panel, x, NULL, 0);
        mark_published_rates(panel, x, true);
    }
}

static void outline_stall_free(const rdr_sweep_view *view, rdr_panel *panel, const plot_axis *x,
                               const plot_axis *y, size_t base) {
    const rdr_sweep *sweep = view->sweep;
    rdr_span *borders = RDR_NEW(&view->sweep->arena, rdr_span, 2 * x->count * y->count);
    size_t count = 0;
    for (size_t j = 0; borders && j < y->count; j++) {
        for (size_t i = 0; i < x->count; i++) {
            const size_t here = base + x->offsets[i] + y->offsets[j];
            for (int up = 0; up < 2; up++) {
                if (up ? j + 1 == y->count : i + 1 == x->count) continue;
                const size_t next = base + x->offsets[i + !up] + y->offsets[j + (size_t)up];
                if (rdr_point_succeeded(&sweep->points[here]) &&
                    rdr_point_succeeded(&sweep->points[next]) &&
                    rdr_is_stall_free(sweep, here) != rdr_is_stall_free(sweep, next))
                    borders[count++] = (rdr_span){x->edges[i + !up], y->edges[j + (size_t)up],
                                                  x->edges[i + 1], y->edges[j + 1]};
            }
        }
    }
    if (count && sweep->samples == 1)
        rdr_panel_segments(panel, "edge of the stall-free region", borders, NULL, count);
}

/* Where `key` crosses `level` between two neighbours on a map, as a share of the way; else NaN. */
static double crossing_between(const rdr_sweep *sweep, const char *key, double level, size_t from,
                               size_t to) {
    const double start = rdr_plotted_value(sweep, from, key),
                 end = rdr_plotted_value(sweep, to, key);
    return (start <= level) != (end <= level) ? (level - start) / (end - start) : NAN;
}

static double part_way(const plot_axis *along, size_t from, size_t to, double share) {
    const double start = along->at[from], end = along->at[to];
    return along->def.log ? start * pow(end / start, share) : start + share * (end - start);
}

/* Marching squares, on the cells between the points. */
static void draw_contour(const rdr_sweep_view *view, rdr_panel *panel, const plot_axis axes[2],
                         size_t base, const rdr_constraint *bound) {
    static const size_t corners[5][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}};
    const plot_axis *x = &axes[0], *y = &axes[1];
    rdr_arena *arena = &view->sweep->arena;
    rdr_span *pieces = RDR_NEW(arena, rdr_span, 2 * x->count * y->count);
    size_t count = 0;
    for (size_t j = 0; pieces && j + 1 < y->count; j++)
        for (size_t i = 0; i + 1 < x->count; i++) {
            bool is_open = false;
            for (size_t side = 0; side < 4; side++) {
                const size_t i0 = i + corners[side][0], j0 = j + corners[side][1],
                             i1 = i + corners[side + 1][0], j1 = j + corners[side + 1][1];
                const double share = crossing_between(view->sweep, bound->key, bound->bound,
                                                      base + x->offsets[i0] + y->offsets[j0],
                                                      base + x->offsets[i1] + y->offsets[j1]);
                if (isnan(share)) continue;
                const double at_x = part_way(x, i0, i1, share), at_y = part_way(y, j0, j1, share);
                pieces[count] = is_open ? (rdr_span){pieces[count].x0, pieces[count].y0, at_x, at_y}
                                        : (rdr_span){at_x, at_y, at_x, at_y};
                count += is_open;
                is_open = !is_open;
            }
        }
    if (count)
        rdr_panel_segments(
            panel,
            rdr_arena_printf(arena, "%s of %s", in_lower_case(arena, bound->key),
                             rdr_format_quantity(bound->bound, rdr_key_dimension(bound->key)).text),
            pieces, NULL, count);
}

/* False if no constraint bounds `key`. */
static bool draw_contours(const rdr_sweep_view *view, rdr_panel *panel, const plot_axis axes[2],
                          size_t base, const char *key) {
    const rdr_explore_params *explore = &view->sweep->explore;
    bool drawn = false;
    for (size_t i = 0; view->sweep->samples == 1 && i < explore->constraint_count; i++) {
        rdr_constraint bound;
        rdr_error unused;
        if (rdr_constraint_parse(explore->constraints[i], "", &bound, &unused) != RDR_OK ||
            strcmp(bound.key, key) != 0)
            continue;
        draw_contour(view, panel, axes, base, &bound);
        drawn = true;
    }
    return drawn;
}

/* A refined map marks the points that it simulated, and any other those that miss a constraint. */
static void mark_points(const rdr_sweep_view *view, rdr_panel *panel, const plot_axis *x,
                        const plot_axis *y, size_t base) {
    const size_t cells = x->count * y->count;
    const bool is_refined = rdr_refine_levels(view->sweep) > 0;
    double *at = view->sweep->samples == 1 ? RDR_NEW(&view->sweep->arena, double, 2 * cells) : NULL;
    size_t count = 0;
    for (size_t cell = 0; at && cell < cells; cell++) {
        const size_t i = cell % x->count, j = cell / x->count;
        const size_t point = base + x->offsets[i] + y->offsets[j];
        at[count] = x->at[i];
        at[cells + count] = y->at[j];
        const rdr_point *own = &view->sweep->points[point];
        count += rdr_point_succeeded(own) &&
                 (is_refined ? !own->is_interpolated : !view->choice.feasible[point]);
    }
    if (count)
        rdr_panel_line(panel, is_refined ? "simulated" : "misses a constraint", RDR_CROSSES, at,
                       at + cells, count);
}

static void draw_map(const rdr_sweep_view *view, rdr_figure *figure, rdr_panel_def def,
                     const plot_axis axes[2], size_t base, const char *key) {
    rdr_sweep *sweep = view->sweep;
    const plot_axis *x = &axes[0], *y = &axes[1];
    double *values = RDR_NEW(&sweep->arena, double, x->count * y->count + sweep->samples);
    if (!values) return;
    const double per_si = rdr_show_metric(view, key).per_si;
    for (size_t j = 0; j < y->count; j++)
        for (size_t i = 0; i < x->count; i++)
            values[j * x->count + i] =
                per_si * rdr_sweep_quantile(sweep, base + x->offsets[i] + y->offsets[j], key, 0.5,
                                            values + x->count * y->count);
    def.x.min = x->edges[0], def.x.max = x->edges[x->count];
    def.y.min = y->edges[0], def.y.max = y->edges[y->count];
    rdr_panel *panel = rdr_figure_add_panel(figure, &def);
    rdr_panel_heat_map(panel, x->edges, x->count, y->edges, y->count, values);
    shade_failed_links(view, panel, x, y, base);
    if (!draw_contours(view, panel, axes, base, key)) outline_stall_free(view, panel, x, y, base);
    if (sweep->explore.constraint_count > 0) mark_points(view, panel, x, y, base);
    mark_published_rates(panel, x, true);
    mark_published_rates(panel, y, false);
}

/* The first point of panel `number`, counting over the axes that the map does not show, and its
 * title. */
static size_t find_panel(const rdr_sweep_view *view, const size_t *others, size_t other_count,
                         size_t number, const char **title) {
    rdr_sweep *sweep = view->sweep;
    size_t base = 0;
    *title = NULL;
    for (size_t k = other_count; k-- > 0; number /= sweep->axes[others[k]].count) {
        const rdr_sweep_axis *axis = &sweep->axes[others[k]];
        base += number % axis->count * rdr_sweep_stride(sweep, others[k]);
        *title = rdr_arena_printf(&sweep->arena, "%s %s%s%s", rdr_key_label(axis->key),
                                  axis->values[number % axis->count].label, *title ? ", " : "",
                                  *title ? *title : "");
    }
    return base;
}

/* Where they fit, a row holds the values of the last axis, so that columns compare like with like.
 */
static int32_t columns_for(const rdr_sweep *sweep, const size_t *others, size_t other_count) {
    if (other_count == 0) return 1;
    const size_t last = sweep->axes[others[other_count - 1]].count;
    if (last == 4) return other_count == 1 ? 2 : 4;
    return last == 2 ? 2 : 3;
}

static void plot_maps(const rdr_sweep_view *view, const plot_axis axes[2], const size_t *others,
                      size_t other_count, size_t metric) {
    rdr_sweep *sweep = view->sweep;
    const char *key = view->metrics[metric];
    const rdr_shown shown = rdr_show_metric(view, key);
    size_t panels = sweep->point_count / sweep->samples / (axes[0].count * axes[1].count);
    if (panels > MOST_PANELS)
        rdr_note(rdr_result_notes(view->session->result),
                 "the maps show the first %d of %zu combinations of the other axes", MOST_PANELS,
                 panels);
    if (panels > MOST_PANELS) panels = MOST_PANELS;
    rdr_panel_def def = {
        .x = axes[0].def,
        .y = axes[1].def,
        .colour = {.label = panels == 1 ? shown.label : NULL, .min = NAN, .max = NAN}};
    double *scratch = RDR_NEW(&sweep->arena, double, sweep->samples);
    for (size_t point = 0; scratch && point < sweep->point_count; point += sweep->samples) {
        const double value = shown.per_si * rdr_sweep_quantile(sweep, point, key, 0.5, scratch);
        def.colour.min = fmin(def.colour.min, value);
        def.colour.max = fmax(def.colour.max, value);
    }
    const rdr_figure_def figure_def = {.name =
                                           rdr_arena_printf(&sweep->arena, "map-%zu", metric + 1),
                                       .title = panels == 1 ? rdr_key_label(key) : shown.label,
                                       .caption = caption_of(view),
                                       .columns = columns_for(sweep, others, other_count)};
    rdr_figure *figure =
        figure_def.name ? rdr_result_add_figure(view->session->result, &figure_def) : NULL;
    for (size_t number = 0; number < panels; number++) {
        const size_t base = find_panel(view, others, other_count, number, &def.title);
        draw_map(view, figure, def, axes, base, key);
    }
}

static bool draws_better(const rdr_sweep_axis *a, const rdr_sweep_axis *b) {
    return a->numeric != b->numeric ? a->numeric : a->count > b->count;
}

void rdr_plot_sweep(const rdr_sweep_view *view) {
    const rdr_sweep *sweep = view->sweep;
    size_t grid[RDR_MOST_AXES], count = 0;
    for (size_t i = 0; i < sweep->axis_count; i++) {
        if (sweep->axes[i].random || sweep->axes[i].count < 2) continue;
        size_t at = count++;
        for (; at > 0 && draws_better(&sweep->axes[i], &sweep->axes[grid[at - 1]]); at--)
            grid[at] = grid[at - 1];
        grid[at] = i;
    }
    plot_axis axes[2];
    for (size_t i = 0; i < 2 && i < count; i++)
        if (!make_plot_axis(view, grid[i], &axes[i])) return;
    if (count == 1 && view->metric_count > 0) plot_lines(view, &axes[0], NULL, 0);
    if (count < 2) return;
    const plot_axis cells[] = {named_if_few(view, axes[0]), named_if_few(view, axes[1])};
    for (size_t metric = 0; metric < view->metric_count; metric++)
        plot_maps(view, cells, grid + 2, count - 2, metric);
    if (count == 2 && view->metric_count > 0 && axes[1].count <= MOST_LINES)
        plot_lines(view, &axes[0], &axes[1], grid[1]);
}
