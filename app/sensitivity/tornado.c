#include "app/sensitivity/ranking.h"
#include "app/sweep/view.h"

#include <string.h>

enum { MOST_BARS = 24 };

/* A tornado's horizontal axis, with room on either side for the values of the inputs. */
typedef struct {
    size_t answer;
    bool log;
    double given;
    rdr_range reach; /* of the bars, along the axis */
} scale;

/* As shares of the bars' reach. An input whose bars are all slight has one label for both. */
static const double MARGIN = 0.5, LETTER_WIDTH = 0.022, SLIGHT = 0.05;

static double along(const scale *axis, double value) {
    const double shown = rdr_answers[axis->answer].per_si * value;
    return axis->log ? log(shown) : shown;
}

static double shown_at(const scale *axis, double place) {
    return axis->log ? exp(place) : place;
}

static void reach_to(scale *axis, double value) {
    if (isfinite(along(axis, value)))
        axis->reach = rdr_range_including(axis->reach, along(axis, value));
}

static double width_of(const scale *axis) {
    return axis->reach.high - axis->reach.low;
}

/* One end of an input's range, along the axis. */
typedef struct {
    bool is_drawn, is_endless;
    bool is_passed; /* by the other end's bar, which leaves no room for a label beyond it */
    double at, y;
    rdr_range known; /* its interval, which may run to the panel's edge */
} bar;

/* A bar without an end stops with the longest of the others. */
static bar place_bar(const scale *axis, const rdr_input_effect *effect, size_t end, double row) {
    const rdr_estimate own = effect->ends[end].answers[axis->answer];
    const double margin = MARGIN * width_of(axis),
                 at = rdr_range_clamp(axis->reach, along(axis, own.value));
    const rdr_range panel = {axis->reach.low - margin, axis->reach.high + margin};
    const bool is_alone = !rdr_changes_input(effect->range->changes[!end]);
    return (bar){.is_drawn = !isnan(own.value) && rdr_changes_input(effect->range->changes[end]),
                 .is_endless = isinf(own.value),
                 .at = at,
                 .y = row + (is_alone ? 0 : 0.22 - 0.44 * (double)end),
                 .known = rdr_estimate_has_width(own)
                              ? (rdr_range){rdr_range_clamp(panel, along(axis, own.low)),
                                            rdr_range_clamp(panel, along(axis, own.high))}
                              : (rdr_range){at, at}};
}

/* Beyond the bar and its interval, or on their other side if that has no room. */
static void label_bar(const scale *axis, rdr_panel *panel, bar of, const char *text) {
    if (!text) return;
    const double offset = (double)(strlen(text) + 2) * LETTER_WIDTH * width_of(axis) / 2;
    const bool is_left = of.known.high > axis->reach.high ||
                         ((of.at < axis->given) != of.is_passed && of.known.low >= axis->reach.low);
    const double at = is_left ? fmin(of.known.low, axis->given) - offset
                              : fmax(of.known.high, axis->given) + offset;
    rdr_panel_text(panel, text, shown_at(axis, at), of.y);
}

static void annotate(rdr_sensitivity *study, const scale *axis, rdr_panel *panel,
                     const rdr_input_effect *effect, double row) {
    const bar bars[RDR_ENDS] = {place_bar(axis, effect, 0, row), place_bar(axis, effect, 1, row)};
    bool are_slight = true;
    for (size_t end = 0; end < RDR_ENDS; end++)
        are_slight &=
            bars[end].is_drawn && fabs(bars[end].at - axis->given) < SLIGHT * width_of(axis);
    const bar both = {.at = axis->given,
                      .y = row,
                      .known = {fmin(bars[0].known.low, bars[1].known.low),
                                fmax(bars[0].known.high, bars[1].known.high)}};
    if (are_slight) label_bar(axis, panel, both, rdr_range_text(study, effect->range));
    for (size_t end = 0; end < RDR_ENDS; end++) {
        bar own = bars[end];
        const double other = bars[!end].is_drawn ? bars[!end].at : own.at;
        own.is_passed = own.at < axis->given ? other < own.at : other > own.at;
        const rdr_span line = {shown_at(axis, own.known.low), own.y, shown_at(axis, own.known.high),
                               own.y};
        if (own.is_drawn && line.x0 < line.x1)
            rdr_panel_segments(panel, "95% interval", &line, NULL, 1);
        if (own.is_drawn && !are_slight)
            label_bar(axis, panel, own,
                      rdr_arena_printf(&study->arena, "%.40s%s", effect->range->labels[end],
                                       own.is_endless ? ": infinite" : ""));
    }
}

static void draw_bar(const scale *axis, rdr_panel *panel, const rdr_input_effect *effect,
                     size_t end, double row) {
    static const char *const legends[RDR_ENDS] = {"Input at its low end", "Input at its high end"};
    const bar own = place_bar(axis, effect, end, row);
    const rdr_span box = {shown_at(axis, fmin(own.at, axis->given)), own.y - 0.2,
                          shown_at(axis, fmax(own.at, axis->given)), own.y + 0.2};
    if (own.is_drawn) rdr_panel_boxes(panel, legends[end], RDR_FILLED, &box, 1);
}

/* The reach takes in the intervals' ends, but for those that would shrink the bars by much. */
static void reach_to_intervals(scale *axis, const rdr_ranked_input *order, size_t count) {
    const double slack = width_of(axis) / 2;
    const rdr_range most = {axis->reach.low - slack, axis->reach.high + slack};
    for (size_t i = 0; i < RDR_ENDS * count; i++) {
        const rdr_estimate own =
            order[i / RDR_ENDS].effect->ends[i % RDR_ENDS].answers[axis->answer];
        if (along(axis, own.low) >= most.low) reach_to(axis, own.low);
        if (along(axis, own.high) <= most.high) reach_to(axis, own.high);
    }
}

void rdr_plot_tornado(rdr_sensitivity *study, size_t answer, rdr_estimate band) {
    static const char *const names[RDR_ANSWERS] = {"tornado-slowdown", "tornado-rate",
                                                   "tornado-life"};
    const rdr_ranked_input *order = rdr_rank_inputs(study, answer);
    scale axis = {.answer = answer, .log = answer != RDR_ANSWER_RATE};
    axis.given = axis.reach.low = axis.reach.high =
        along(&axis, study->given.answers[answer].value);
    reach_to(&axis, band.low);
    reach_to(&axis, band.high);
    size_t count = 0;
    for (; order && count < study->effect_count && count < MOST_BARS && order[count].swing > 0;
         count++)
        for (size_t end = 0; end < RDR_ENDS; end++)
            reach_to(&axis, order[count].effect->ends[end].answers[answer].value);
    reach_to_intervals(&axis, order, count);
    const double margin = MARGIN * width_of(&axis);
    if (count == 0 || !rdr_is_positive(margin)) return;

    const size_t top =
        isnan(band.value) ? count - 1 : count; // The band, if there is one, is row 0.
    const char *labels[MOST_BARS + 1] = {"All inputs together"};
    for (size_t i = 0; i < count; i++)
        labels[top - i] = rdr_key_label(order[i].effect->range->key);
    const rdr_figure_def def = {
        .name = names[answer],
        .title = rdr_arena_printf(&study->arena, "%s: what it rests on", rdr_answers[answer].name),
        .caption =
            "Each input is put at the ends of its plausible range, with the others as given. "
            "tornado.csv has the figures, for every input."};
    const rdr_panel_def axes = {.x = {.label = rdr_answers[answer].label,
                                      .log = axis.log,
                                      .min = shown_at(&axis, axis.reach.low - margin),
                                      .max = shown_at(&axis, axis.reach.high + margin)},
                                .y = {.categories = labels, .category_count = top + 1}};
    rdr_panel *panel =
        rdr_figure_add_panel(rdr_result_add_figure(study->session->result, &def), &axes);
    for (size_t end = 0; end < RDR_ENDS; end++)
        for (size_t i = 0; i < count; i++)
            draw_bar(&axis, panel, order[i].effect, end, (double)(top - i));
    const rdr_span all = {
        shown_at(&axis, rdr_range_clamp(axis.reach, along(&axis, band.low))), -0.2,
        shown_at(&axis, rdr_range_clamp(axis.reach, along(&axis, band.high))), 0.2};
    if (!isnan(band.value)) rdr_panel_boxes(panel, "90% of the draws", RDR_FILLED, &all, 1);
    for (size_t i = 0; i < count; i++)
        annotate(study, &axis, panel, order[i].effect, (double)(top - i));
    rdr_panel_rule_x(panel, "As given", shown_at(&axis, axis.given));
}
