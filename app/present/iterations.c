#include "app/present/present.h"
#include "app/present/wear.h"
#include "app/result/estimate.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <inttypes.h>

static bool is_at_a_cliff(const rdr_replicas *replicas) {
    return replicas->cliff.high > replicas->cliff.low;
}

static void warn_of_doubts(const rdr_session *session, const rdr_simulation *simulation) {
    const rdr_replicas *replicas = &simulation->replicas;
    const rdr_iteration_figures *figures = &simulation->figures;
    const rdr_simulation_params *params = &session->settings->simulation;
    const char *tuner = rdr_photonics_describe(session->photonics)->tuner;
    rdr_notes *notes = rdr_result_notes(session->result);
    const double margin = rdr_estimate_margin(figures->known.mean_s) / figures->mean_s;
    const size_t total = replicas->count * replicas->length;
    if (replicas->verdict.how == RDR_UNSETTLED && total == 1)
        rdr_note(notes,
                 "%s: the only iteration is the warm-up, so its time depends on thermal.start",
                 tuner);
    else if (replicas->verdict.how == RDR_UNSETTLED && isinf(margin) && !simulation->staged &&
             !is_at_a_cliff(replicas))
        rdr_note(notes,
                 "%s: not settled after %zu iterations; the temperatures or the tuners still move "
                 "one way, so longer stalls may lie ahead, and simulation.%s allows more",
                 tuner, total, params->iterations ? "iterations" : "max_iterations");
    else if (replicas->verdict.how == RDR_UNSETTLED && margin > params->precision)
        rdr_note(
            notes,
            "%s: not settled after %zu iterations, which took %s to %s; their mean is known to "
            "within %g%%, and simulation.%s allows more",
            tuner, total, RDR_TIME_TEXT(figures->min_s), RDR_TIME_TEXT(figures->max_s),
            rdr_two_figures(100 * margin), params->iterations ? "iterations" : "max_iterations");
    else if (replicas->verdict.how == RDR_UNSETTLED)
        rdr_note(
            notes,
            "%s: not settled after %zu iterations; the temperatures or the tuners may still be "
            "drifting, which the interval leaves out",
            tuner, total);
    if (is_at_a_cliff(replicas))
        rdr_note(notes,
                 "%s: this run is near the cliff: %g%% more or less data adds or removes whole "
                 "stalls, so the interval covers both sides",
                 tuner, 100 * params->cliff_probe);
    else if (figures->barely_caught > 0 && !replicas->are_random)
        rdr_note(notes,
                 "%s: this run is near the cliff: some transfers on the critical path (%.2g per "
                 "iteration) are caught by a stall just before they end, so a small change of any "
                 "input can add or remove whole stalls",
                 tuner, figures->barely_caught);
}

static void warn(const rdr_session *session, const rdr_simulation *simulation) {
    const rdr_run *run = &simulation->run;
    const char *tuner = rdr_photonics_describe(session->photonics)->tuner;
    rdr_notes *notes = rdr_result_notes(session->result);
    if (!session->options.reads_flags) warn_of_doubts(session, simulation);
    if (simulation->omits_stalls)
        rdr_note(notes,
                 "the staged coupling leaves out all %" PRId64
                 " of this run's stalls: it delays only "
                 "all-to-alls, by the mean of the stalls that end, last over 1 ms and are not a "
                 "ring bank's first; simulation.coupling: closed counts them",
                 simulation->stalls.observer.stalls.count +
                     simulation->stalls.observer.stalls.open_count);
    const int32_t every = rdr_graph_describe(session->graph)->pause_every;
    if (run->iteration_count < (size_t)every)
        rdr_note(notes,
                 "the run ends after %zu iterations, before the first checkpoint, which is in "
                 "iteration %d",
                 run->iteration_count, every);
    if (run->leaps > 0 && session->options.records)
        rdr_note(notes,
                 "%s: the temperatures step between some early iterations, where the run leapt "
                 "towards its settled state; simulation.leap: false gives the whole approach",
                 tuner);
    if (!simulation->staged && session->options.records && run->power.start > 0)
        rdr_note(notes,
                 "%s: power.csv and temperature.csv start at %s; earlier iterations are left out "
                 "to keep the files small",
                 tuner, RDR_TIME_TEXT(rdr_seconds(run->power.start)));
}

static void tabulate(const rdr_session *session, const rdr_replicas *replicas) {
    static const char *const columns[] = {"iteration",     "start_s", "duration_s", "blocked_s",
                                          "out_of_lock_s", "counted", "replica",    "baseline_s"};
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "iterations");
    rdr_sheet_columns(sheet, columns, RDR_COUNT(columns));
    for (size_t replica = 0; replica < replicas->count; replica++)
        for (size_t i = 0; i < replicas->length; i++) {
            const rdr_iteration_pair *pair = &replicas->pairs[replica][i];
            rdr_sheet_integer(sheet, (int64_t)i + 1);
            rdr_sheet_number(sheet, rdr_seconds(pair->real.start));
            rdr_sheet_number(sheet, rdr_iteration_s(&pair->real));
            rdr_sheet_number(sheet, rdr_seconds(pair->real.path.stalled));
            rdr_sheet_number(sheet, pair->real.out_of_lock_s);
            rdr_sheet_integer(sheet, i >= (size_t)replicas->verdict.first);
            rdr_sheet_integer(sheet, (int64_t)replica + 1);
            rdr_sheet_number(sheet, rdr_iteration_s(&pair->ideal));
        }
}

static void plot_settling(const rdr_session *session, const rdr_simulation *simulation,
                          rdr_arena *scratch) {
    enum { MOST_JOINED = 100 };
    const rdr_replicas *replicas = &simulation->replicas;
    const size_t count = replicas->length;
    double *numbers = RDR_NEW(scratch, double, count),
           *times_ms = RDR_NEW(scratch, double, replicas->count *count);
    if (!numbers || !times_ms) return;
    double longest_ms = 0;
    for (size_t i = 0; i < replicas->count * count; i++) {
        numbers[i % count] = (double)(i % count) + 1;
        times_ms[i] = 1e3 * rdr_iteration_s(&replicas->pairs[i / count][i % count].real);
        longest_ms = fmax(longest_ms, times_ms[i]);
    }
    const rdr_figure_def figure = {.name = "settling",
                                   .title = "Each iteration's time",
                                   .caption =
                                       "Heat and the tuners' state carry over, so iterations "
                                       "differ. The summary's figures cover the shaded ones."};
    const rdr_panel_def axes = {
        .x = {.label = "Iteration", .whole_numbers = true, .min = 0.5, .max = (double)count + 0.5},
        .y = {.label = "Time (ms)", .max = 1.1 * longest_ms}};
    rdr_panel *panel = rdr_figure_add_panel(rdr_result_add_figure(session->result, &figure), &axes);
    for (size_t i = 0; i < replicas->count; i++)
        rdr_panel_line(panel,
                       replicas->count > 1 ? rdr_arena_printf(scratch, "Replica %zu", i + 1)
                                           : "Iteration time",
                       count > MOST_JOINED ? RDR_POINTS : RDR_LINE_POINTS, numbers,
                       times_ms + i * count, count);
    rdr_panel_boxes(panel, "Counted", RDR_SHADED,
                    &(rdr_span){replicas->verdict.first + 0.5, -INFINITY, INFINITY, INFINITY}, 1);
    rdr_panel_rule_y(panel, "ideal links", 1e3 * simulation->figures.baseline_s);
}

/* Sorts `times_s`. */
static void put_percentiles(rdr_group *group, double *times_s, size_t count) {
    static const struct {
        const char *key;
        double share;
    } percentiles[] = {{"p50_s", 0.5}, {"p90_s", 0.9}, {"p99_s", 0.99}};
    gsl_sort(times_s, 1, count);
    for (size_t i = 0; i < RDR_COUNT(percentiles); i++)
        rdr_put_number(
            group, percentiles[i].key,
            gsl_stats_quantile_from_sorted_data(times_s, 1, count, percentiles[i].share));
}

/* The list and its counts are the first replica's, like the timelines. */
static void list_each(const rdr_session *session, const rdr_simulation *simulation,
                      rdr_group *group, rdr_arena *scratch) {
    const rdr_replicas *replicas = &simulation->replicas;
    /* The staged coupling's iterations may be all alike, and then only one is simulated. */
    const int32_t asked = session->settings->simulation.iterations;
    const size_t count = simulation->staged && asked > 0 ? (size_t)asked : replicas->length,
                 first = (size_t)replicas->verdict.first;
    rdr_put_integer(group, "count", (int64_t)count);
    rdr_put_integer(group, "counted", (int64_t)(count - first));
    rdr_put_integer(group, "replicas", (int64_t)replicas->count);
    double *each_s = RDR_NEW(scratch, double, replicas->count *count);
    if (!each_s) return;
    size_t filled = 0;
    for (size_t replica = 0; replica < replicas->count; replica++)
        for (size_t i = replica > 0 ? first : 0; i < count; i++)
            each_s[filled++] =
                rdr_iteration_s(&replicas->pairs[replica][replicas->length > 1 ? i : 0].real);
    rdr_put_numbers(group, "each_s", each_s, count);
    put_percentiles(group, each_s + first, filled - first);
}

void rdr_present_iterations(const rdr_session *session, const rdr_simulation *simulation) {
    static const char *const settled_by[] = {"no", "cycle", "average"};
    const rdr_run *run = &simulation->run;
    const rdr_iteration_figures *figures = &simulation->figures;
    rdr_group *group = rdr_group_at(rdr_result_summary(session->result), "iteration");
    rdr_put_text(group, "coupling", simulation->staged ? "staged" : "closed");
    rdr_put_estimate(group, "mean_s", figures->known.mean_s);
    rdr_put_number(group, "min_s", figures->min_s);
    rdr_put_number(group, "max_s", figures->max_s);
    rdr_put_estimate(group, "baseline_s", figures->known.baseline_s);
    rdr_put_estimate(group, "slowdown", figures->known.slowdown);
    rdr_put_estimate(group, "blocked_s", figures->known.blocked_s);
    if (!simulation->staged) rdr_put_number(group, "out_of_lock_s", figures->out_of_lock_s);
    rdr_put_estimate(group, "gpu_energy_j", figures->known.gpu_j);
    rdr_put_number(group, "baseline_gpu_energy_j", figures->baseline_gpu_j);
    rdr_put_flag(group, "settled", run->verdict.how != RDR_UNSETTLED);
    rdr_put_text(group, "settled_by", settled_by[run->verdict.how]);
    if (!simulation->staged) {
        rdr_put_integer(group, "leaps", run->leaps);
        rdr_put_integer(group, "distinct_packages", run->distinct_packages);
        rdr_put_integer(group, "stall_windows", simulation->replicas.stall_windows);
    }
    rdr_put_number(group, "uncertainty_s", rdr_estimate_margin(figures->known.mean_s));
    rdr_put_flag(group, "near_cliff",
                 figures->barely_caught > 0 || is_at_a_cliff(&simulation->replicas));
    rdr_arena scratch = {0};
    list_each(session, simulation, group, &scratch);
    if (session->options.plots && run->iteration_count > 1)
        plot_settling(session, simulation, &scratch);
    rdr_arena_clear(&scratch);
    if (session->options.records) tabulate(session, &simulation->replicas);
    warn(session, simulation);

    rdr_result_show(session->result, "Iteration time", "iteration.mean_s");
    if (figures->max_s > figures->min_s) {
        rdr_result_show(session->result, "  median", "iteration.p50_s");
        rdr_result_show(session->result, "  99th percentile", "iteration.p99_s");
    }
    rdr_result_show(session->result, "  on ideal links", "iteration.baseline_s");
    rdr_result_show(session->result, "  blocked by stalls", "iteration.blocked_s");
    if (!simulation->staged)
        rdr_result_show(session->result, "  a ring bank is out of lock", "iteration.out_of_lock_s");
    rdr_result_show(session->result, "Slowdown", "iteration.slowdown");
    rdr_result_show(session->result, "GPU energy per iteration", "iteration.gpu_energy_j");
    rdr_result_show(session->result, "Iterations", "iteration.count");
    if (simulation->replicas.count > 1)
        rdr_result_show(session->result, "  in each of these replicas", "iteration.replicas");
    if (simulation->replicas.count > 1 && !simulation->staged)
        rdr_result_show(session->result, "  with these stalls in all", "iteration.stall_windows");
    rdr_result_show(session->result, "Settled", "iteration.settled");
}

void rdr_plot_iteration_times(const rdr_session *session, const char *const *tuners,
                              const rdr_iteration_figures *figures, size_t count) {
    if (!session->options.plots) return;
    rdr_arena scratch = {0};
    double *ideal_ms = RDR_NEW(&scratch, double, count),
           *added_ms = RDR_NEW(&scratch, double, count);
    rdr_estimate *times_s = RDR_NEW(&scratch, rdr_estimate, count);
    for (size_t i = 0; !scratch.failed && i < count; i++) {
        times_s[i] = figures[i].known.mean_s;
        ideal_ms[i] = 1e3 * fmin(figures[i].baseline_s, figures[i].mean_s);
        added_ms[i] = 1e3 * figures[i].mean_s - ideal_ms[i];
    }
    const rdr_figure_def figure = {.name = "iteration-time", .title = "Iteration time by tuner"};
    const rdr_panel_def axes = {
        .x = {.label = "Tuner", .categories = tuners, .category_count = count},
        .y = {.label = "Iteration time (ms)"}};
    rdr_panel *panel =
        scratch.failed
            ? NULL
            : rdr_figure_add_panel(rdr_result_add_figure(session->result, &figure), &axes);
    rdr_panel_bars(panel, "On ideal links", ideal_ms, true);
    rdr_panel_bars(panel, "Added by stalls", added_ms, true);
    if (panel) rdr_panel_whiskers(panel, times_s, count, 1e3);
    rdr_arena_clear(&scratch);
}
