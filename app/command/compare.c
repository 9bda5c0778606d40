/* `ringdrift compare`: one scenario under each tuner. */
#include "app/command/command.h"
#include "app/present/headline.h"
#include "app/present/present.h"
#include "app/present/wear.h"
#include "app/session/variant.h"

#include <stdio.h>
#include <string.h>

enum { MOST_TUNERS = 64, MOST_TIMELINES = 4 };
typedef enum { SLOWDOWN, LINK_J, TUNING_J, MEASURES } measure;

typedef struct {
    rdr_session *session;
    rdr_sheet *sheet, *shown;
    const char *tuners[MOST_TUNERS];
    size_t count;
    rdr_iteration_figures figures[MOST_TUNERS];
    rdr_estimate measures[MEASURES][MOST_TUNERS];
    rdr_range life_s[MOST_TUNERS];
    bool is_bound[MOST_TUNERS]; /* No real tuner is as good. */
} comparison;

static const char *const columns[][2] = {
    {"tuner", "Tuner"},
    {"iteration.mean_s", "Iteration"},
    {"iteration.slowdown", "Slowdown"},
    {"iteration.blocked_s", "Blocked"},
    {"stalls.count", "Stalls"},
    {"stalls.steady_mean_s", "Mean stall"},
    {"energy.tuning_j", "Tuning energy"},
    {"endurance.iterations_to_first_failure", "Life (iterations)"},
    {"status", "Status"}};

static const char *const shown_columns[][2] = {{"life", "Life, by the Weibull shape"},
                                               {"status", "Status"}};

static rdr_group *entry_of(const comparison *all, size_t index) {
    return rdr_group_named(rdr_group_at(rdr_result_summary(all->session->result), "tuners"),
                           all->tuners[index]);
}

static void add_row(comparison *all, size_t index, const rdr_simulation *simulation,
                    const rdr_energy *energy, rdr_estimate life) {
    const rdr_iteration_figures *figures = &simulation->figures;
    const rdr_stall_log *stalls = &rdr_simulation_observer(simulation)->stalls;
    const bool settled = simulation->run.verdict.how != RDR_UNSETTLED;
    const double values[] = {figures->mean_s,
                             figures->slowdown,
                             figures->blocked_s,
                             (double)stalls->count,
                             rdr_stall_log_steady_mean_s(stalls),
                             energy->tuning_j.value,
                             life.value};
    rdr_group *entry = entry_of(all, index);
    rdr_sheet_text(all->sheet, all->tuners[index]);
    for (size_t i = 0; i < RDR_COUNT(values); i++) {
        rdr_put_number(entry, columns[i + 1][0], values[i]);
        if (isinf(values[i]))
            rdr_sheet_text(all->sheet, "no wear");
        else
            rdr_sheet_number(all->sheet, values[i]);
    }
    rdr_sheet_text(all->sheet, settled ? "settled" : "not settled");
    rdr_put_integer(entry, "stalls.count", stalls->count);
    rdr_put_estimate(entry, "iteration.mean_s", figures->known.mean_s);
    rdr_put_estimate(entry, "iteration.slowdown", figures->known.slowdown);
    rdr_put_estimate(entry, "energy.tuning_j", energy->tuning_j);
    rdr_put_estimate(entry, "endurance.iterations_to_first_failure", life);
    rdr_put_flag(entry, "iteration.settled", settled);
    rdr_put_estimate(entry, "energy.link_j_per_bit", energy->link_j_per_bit);
    all->figures[index] = *figures;
    all->measures[SLOWDOWN][index] = figures->known.slowdown;
    all->measures[LINK_J][index] = energy->link_j_per_bit_sent;
    all->measures[TUNING_J][index] = energy->tuning_j_per_bit_sent;
    rdr_put_estimate(entry, "energy.sent.link_j_per_bit", energy->link_j_per_bit_sent);
    rdr_put_estimate(entry, "energy.sent.tuning_j_per_bit", energy->tuning_j_per_bit_sent);
}

static void show_row(const comparison *all, size_t index, const char *status) {
    rdr_sheet_text(all->shown, all->tuners[index]);
    rdr_sheet_estimate(all->shown, all->figures[index].known.mean_s);
    rdr_sheet_estimate(all->shown, all->figures[index].known.slowdown);
    rdr_sheet_estimate(all->shown, all->measures[LINK_J][index]);
    rdr_sheet_estimate(all->shown, all->measures[TUNING_J][index]);
    rdr_sheet_text(all->shown,
                   isnan(all->life_s[index].low) ? "" : rdr_describe_life(all->life_s[index]).text);
    rdr_sheet_text(all->shown, status);
}

static void add_failure(comparison *all, size_t index, const rdr_error *err) {
    rdr_put_text(entry_of(all, index), "failure", err->message);
    rdr_note(rdr_result_notes(all->session->result), "%s: %s", all->tuners[index], err->message);
    rdr_sheet_text(all->sheet, all->tuners[index]);
    for (size_t i = 2; i < RDR_COUNT(columns); i++)
        rdr_sheet_number(all->sheet, NAN);
    rdr_sheet_text(all->sheet, "never finishes");
    all->figures[index] = (rdr_iteration_figures){
        .mean_s = NAN,
        .baseline_s = NAN,
        .known = {.mean_s = rdr_exactly(NAN), .slowdown = rdr_exactly(NAN)}};
    for (size_t i = 0; i < MEASURES; i++)
        all->measures[i][index] = rdr_exactly(NAN);
    all->life_s[index] = (rdr_range){NAN, NAN};
    show_row(all, index, "never finishes");
}

static rdr_status simulate(comparison *all, size_t index, rdr_session *variant,
                           rdr_simulation *simulation, rdr_wear_study *wear, rdr_error *err) {
    RDR_TRY(rdr_wear_study_start(variant, simulation, wear, err));
    RDR_TRY(rdr_simulation_run_figures(variant, simulation, err));
    RDR_TRY(rdr_wear_study_finish(variant, simulation, wear, err));
    rdr_energy energy;
    RDR_TRY(rdr_simulation_energy(variant, simulation, &energy, err));
    add_row(all, index, simulation, &energy,
            wear->devices ? rdr_wear_study_known_life(variant, wear) : rdr_exactly(INFINITY));
    const rdr_range life =
        wear->devices ? rdr_wear_study_life_range(variant, wear) : (rdr_range){INFINITY, INFINITY};
    const double iteration_s = wear->devices ? wear->iteration_s : simulation->figures.mean_s;
    rdr_put_life(entry_of(all, index), "endurance.life", life, iteration_s);
    all->life_s[index] = (rdr_range){life.low * iteration_s, life.high * iteration_s};
    const rdr_photonics_info *info = rdr_photonics_describe(variant->photonics);
    all->is_bound[index] = info->never_stalls || info->perfect_foresight;
    show_row(all, index,
             simulation->run.verdict.how == RDR_UNSETTLED ? "not settled"
             : all->is_bound[index]                       ? "a bound"
                                                          : "");
    char figure[128];
    snprintf(figure, sizeof figure, "timeline-%s", all->tuners[index]);
    return rdr_plot_simulation(variant, simulation, figure, err);
}

static rdr_status try_tuner(comparison *all, size_t index, rdr_error *err) {
    const rdr_session *session = all->session;
    char setting[128];
    snprintf(setting, sizeof setting, "photonics.tuner.kind=%s", all->tuners[index]);
    const rdr_options options =
        all->count <= MOST_TIMELINES ? session->options : rdr_summary_only(session->options);
    rdr_variant variant;
    RDR_TRY(rdr_variant_open(session, (const char *const[]){setting}, 1, options, &variant, err));
    rdr_simulation simulation = {0};
    rdr_wear_study wear = {0};
    rdr_status status = simulate(all, index, &variant.session, &simulation, &wear, err);
    if (rdr_tuner_has_failed(status, err)) {
        rdr_scenario_locate(variant.scenario, err);
        add_failure(all, index, err);
        status = RDR_OK;
    }
    rdr_wear_study_clear(&wear);
    rdr_simulation_clear(&simulation);
    rdr_variant_close(&variant);
    return status;
}

static void plot_measures(const comparison *all) {
    static const char *const labels[MEASURES] = {"Slowdown", "Link (pJ/bit sent)",
                                                 "Tuning (pJ/bit sent)"};
    const rdr_figure_def def = {.name = "tuners",
                                .title = "What each tuner costs",
                                .shared_x = true,
                                .caption = "A tuner without bars never finishes an iteration. Only "
                                           "ferroelectrics that are written in service wear out, "
                                           "and their life spans the Weibull shapes from 1 to 4."};
    rdr_figure *figure =
        all->session->options.plots ? rdr_result_add_figure(all->session->result, &def) : NULL;
    for (size_t i = 0; i < MEASURES; i++) {
        const rdr_panel_def axes = {.x = {.categories = all->tuners, .category_count = all->count},
                                    .y = {.label = labels[i]}};
        rdr_panel_estimates(rdr_figure_add_panel(figure, &axes), all->measures[i], all->count,
                            i == SLOWDOWN ? 1 : 1e12);
    }
    rdr_span lives[MOST_TUNERS];
    rdr_range days = {INFINITY, 0};
    size_t wearing = 0;
    for (size_t i = 0; i < all->count; i++) {
        const rdr_range own = {all->life_s[i].low / RDR_DAY_S, all->life_s[i].high / RDR_DAY_S};
        if (!isfinite(own.low)) continue;
        lives[wearing++] = (rdr_span){(double)i - 0.3, own.low, (double)i + 0.3, own.high};
        days = (rdr_range){fmin(days.low, own.low), fmax(days.high, own.high)};
    }
    const rdr_panel_def axes = {
        .x = {.categories = all->tuners, .category_count = all->count},
        .y = {.label = "Life (days)", .log = true, .min = days.low / 3, .max = days.high * 3}};
    if (wearing > 0)
        rdr_panel_boxes(rdr_figure_add_panel(figure, &axes), NULL, RDR_FILLED, lives, wearing);
}

/* All tuners see the same draws, whose own noise their slowdowns leave out. */
static bool is_surely_faster(const comparison *all, size_t one, size_t other) {
    const rdr_estimate ratio =
        rdr_estimate_ratio(all->figures[other].known.slowdown, all->figures[one].known.slowdown);
    return (isnan(ratio.low) ? ratio.value : ratio.low) > 1.001;
}

/* A real tuner comes before a bound. Of two that are as fast, the better lasts longer, or else
 * takes less energy. */
static bool is_better(const comparison *all, size_t one, size_t other) {
    const double other_s = all->figures[other].mean_s;
    if (isnan(other_s) || all->is_bound[one] != all->is_bound[other])
        return isnan(other_s) || all->is_bound[other];
    if (is_surely_faster(all, one, other) || is_surely_faster(all, other, one))
        return is_surely_faster(all, one, other);
    if (all->life_s[one].low != all->life_s[other].low)
        return all->life_s[one].low > all->life_s[other].low;
    return all->measures[LINK_J][one].value < 0.99 * all->measures[LINK_J][other].value;
}

/* "164 ms (161 to 167) with the thermo-optic tuner", and what spoils that. */
static const char *tell_of(const comparison *all, size_t index, rdr_arena *arena) {
    const bool wears = isfinite(all->life_s[index].low);
    return rdr_arena_printf(
        arena, "%s with the %s tuner%s%s%s",
        rdr_format_estimate(all->figures[index].known.mean_s, RDR_DIM_TIME, "").text,
        all->tuners[index], all->is_bound[index] ? " (a bound)" : "",
        wears ? ", which wears out in " : "",
        wears ? rdr_describe_life(all->life_s[index]).text : "");
}

static rdr_status headline(const comparison *all, size_t worst, size_t best, rdr_error *err) {
    rdr_arena arena = {0};
    const char *first = tell_of(all, worst, &arena), *second = tell_of(all, best, &arena);
    const bool is_pair = best != worst, differ = is_surely_faster(all, best, worst);
    rdr_put_flag(rdr_result_summary(all->session->result), "comparison.differ", differ);
    rdr_phrase iteration = rdr_name_iteration(all->session);
    iteration.text[0] = 'A';
    if (!arena.failed)
        rdr_result_headline(all->session->result, "%s takes %s%s%s.%s", iteration.text, first,
                            is_pair ? ", and " : "", is_pair ? second : "",
                            differ || all->count == 1 ? ""
                                                      : " No tuner is surely faster than another.");
    const bool failed = arena.failed;
    rdr_arena_clear(&arena);
    return failed ? rdr_out_of_memory(err) : RDR_OK;
}

static rdr_status conclude(const comparison *all, rdr_error *err) {
    size_t best = 0, worst = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (isnan(all->figures[i].mean_s)) continue;
        if (is_better(all, i, best)) best = i;
        if (!(all->figures[i].mean_s <= all->figures[worst].mean_s)) worst = i;
    }
    for (size_t i = 0; i < all->count && !is_surely_faster(all, best, worst); i++)
        if (is_surely_faster(all, i, worst)) best = i;
    const rdr_notes *notes = rdr_result_notes(all->session->result);
    if (isnan(all->figures[best].mean_s))
        return rdr_fail(err, RDR_ESIMULATION, "no tuner finishes an iteration; %s",
                        notes->count ? notes->lines[notes->count - 1] : "");
    RDR_TRY(headline(all, worst, best, err));
    rdr_plot_iteration_times(all->session, all->tuners, all->figures, all->count);
    plot_measures(all);
    rdr_present_workload(all->session);
    return RDR_OK;
}

/* A tuner whose law the user gives is among "all" only if it is the scenario's own. */
static void choose_tuners(comparison *all) {
    const rdr_settings *settings = all->session->settings;
    for (; all->count < settings->compare.tuner_count; all->count++)
        all->tuners[all->count] = settings->compare.tuners[all->count];
    for (size_t i = 0; settings->compare.tuner_count == 0 && rdr_tuner_name(i); i++) {
        const rdr_tuner_params tuner = {.kind = rdr_tuner_name(i)};
        if (!(rdr_tuner_parts(&tuner) & RDR_TUNER_USERS_LAW) ||
            strcmp(tuner.kind, settings->photonics.tuner.kind) == 0)
            all->tuners[all->count++] = tuner.kind;
    }
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    RDR_TRY(rdr_session_ideal(session, err));
    comparison all = {.session = session, .sheet = rdr_result_add_sheet(session->result, "tuners")};
    choose_tuners(&all);
    all.shown = rdr_result_add_sheet(session->result, "comparison");
    rdr_sheet_show(all.shown, "Tuners");
    rdr_sheet_column(all.shown, "tuner", "Tuner");
    rdr_sheet_estimate_column(all.shown, "iteration.mean_s", "Iteration", RDR_DIM_NONE);
    rdr_sheet_estimate_column(all.shown, "iteration.slowdown", "Slowdown", RDR_DIM_NONE);
    rdr_sheet_estimate_column(all.shown, "bit_sent_j", "Per bit sent", RDR_DIM_NONE);
    rdr_sheet_estimate_column(all.shown, "bit_sent_tuning_j", "of which tuning", RDR_DIM_NONE);
    rdr_sheet_labelled_columns(all.shown, shown_columns, RDR_COUNT(shown_columns));
    rdr_sheet_labelled_columns(all.sheet, columns, RDR_COUNT(columns));
    for (size_t i = 0; i < all.count; i++)
        RDR_TRY(try_tuner(&all, i, err));
    return conclude(&all, err);
}

const rdr_command rdr_command_compare = {
    .name = "compare",
    .summary = "Every tuner side by side: slowdown, energy per bit sent and lifetime",
    RDR_OUTPUTS(
        {.files = "tuners.csv|comparison.csv", .figures = "tuners|iteration-time|timeline-*"}),
    .run = run};
