#include "app/command/command.h"
#include "app/present/present.h"
#include "app/present/wear.h"
#include "app/result/figure.h"
#include "app/result/sheet.h"
#include "app/session/variant.h"

static const char *const labels[RDR_WEAR_COUNTS] = {"stall windows (the study's count)", "writes",
                                                    "swing-weighted"};

static void tabulate_counts(const rdr_session *session, rdr_wear_study *study) {
    static const char *const columns[][2] = {
        {"count", "Count"},
        {"per_iteration", "Per iteration"},
        {"iterations_one_ring", "One ring: iterations"},
        {"days_one_ring", "days"},
        {"iterations_to_first_failure", "First failure: iterations"},
        {"days_to_first_failure", "days"},
        {"fits", "Fits"}};
    const rdr_endurance_params *params = &session->settings->endurance;
    rdr_group *group = rdr_group_at(rdr_result_summary(session->result), "endurance");
    const double needed = rdr_training_iterations(session);
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "endurance");
    rdr_sheet_show(
        sheet, rdr_arena_printf(&study->arena,
                                "Three ways to count wear, at %g cycles and a Weibull shape of %g",
                                params->cycles, params->shape));
    rdr_sheet_labelled_columns(sheet, columns, RDR_COUNT(columns));
    for (size_t kind = 0; kind < RDR_WEAR_COUNTS; kind++) {
        const rdr_wear_totals *worst = &study->devices[0].worst;
        const rdr_wearing_rings rings =
            rdr_wear_study_rings(session, study, 0, (rdr_wear_count)kind, true);
        const double one_ring =
                         worst->cycles[kind] > 0 ? params->cycles / worst->cycles[kind] : INFINITY,
                     first = rdr_rings_life(&rings, 0.5);
        const double figures[] = {worst->counts[kind], one_ring,
                                  one_ring * study->iteration_s / RDR_DAY_S, first,
                                  first * study->iteration_s / RDR_DAY_S};
        rdr_group *entry =
            rdr_group_at(rdr_group_at(group, "by_count"), rdr_wear_count_key((rdr_wear_count)kind));

        rdr_sheet_text(sheet, labels[kind]);
        for (size_t i = 0; i < RDR_COUNT(figures); i++) {
            if (i > 0) rdr_put_number(entry, columns[i + 1][0], figures[i]);
            if (isinf(figures[i]))
                rdr_sheet_text(sheet, "no wear");
            else
                rdr_sheet_number(sheet, figures[i]);
        }
        rdr_put_flag(entry, "fits_one_ring", one_ring >= needed);
        rdr_put_flag(entry, "fits", first >= needed);
        rdr_sheet_text(sheet, first >= needed      ? "yes"
                              : one_ring >= needed ? "one ring only"
                                                   : "no");
    }
}

/* When wear has shrunk the range to less than the drift needs; infinite if it never does. */
static double range_life(const rdr_session *session, const rdr_wear_study *study) {
    const rdr_endurance_params *params = &session->settings->endurance;
    const rdr_device_wear *wear = &study->devices[0];
    const bool recentred = rdr_photonics_parts(&session->settings->photonics) & RDR_TUNER_HEATER;
    const double reach_m = recentred ? wear->demands.level_m : wear->demands.reach_m;
    const double spare = 1 - 2 * reach_m / rdr_photonics_describe(session->photonics)->range_m;
    const double lost = params->range_loss * wear->worst.cycles[params->count] / params->cycles;
    if (spare < 0 && !recentred)
        rdr_note(rdr_result_notes(session->result),
                 "the rings drift up to %.4g pm from where they start, beyond half of "
                 "photonics.tuner.ferroelectric.range",
                 1e12 * wear->demands.reach_m);
    return lost > 0 ? fmax(0, spare) / lost : INFINITY;
}

static void headline(const rdr_session *session, rdr_wear_study *study, double of_range) {
    const rdr_endurance_params *params = &session->settings->endurance;
    const double needed = rdr_training_iterations(session), iteration_s = study->iteration_s;
    const rdr_range reported = rdr_present_reported_devices(session, study);
    const rdr_range worn = rdr_wear_study_life_range(session, study),
                    life = {fmin(worn.low, of_range), fmin(worn.high, of_range)};
    if (isinf(life.low)) {
        rdr_result_headline(session->result, "Nothing wears, so %.0f iterations fit.", needed);
        return;
    }
    rdr_result_headline(
        session->result,
        "%.0f iterations %s: at %g cycles %s after %g to %g iterations, or %s of training, as the "
        "Weibull shape goes from %g to %g. Reported devices last from %s.",
        needed,
        life.low >= needed    ? "fit"
        : life.high >= needed ? "may fit"
                              : "do not fit",
        params->cycles,
        of_range < worn.low ? "the range is too small"
        : params->spares    ? "the first row of rings is lost"
                            : "the first ring fails",
        rdr_two_figures(life.low), rdr_two_figures(life.high),
        rdr_describe_life((rdr_range){life.low * iteration_s, life.high * iteration_s}).text,
        fmin(params->shape, rdr_weibull_shapes[0]),
        fmax(params->shape, rdr_weibull_shapes[RDR_SHAPES - 1]),
        rdr_describe_life((rdr_range){reported.low * iteration_s, reported.high * iteration_s})
            .text);
}

static void conclude(const rdr_session *session, rdr_wear_study *study) {
    const rdr_endurance_params *params = &session->settings->endurance;
    const rdr_wearing_rings rings = rdr_wear_study_rings(session, study, 0, params->count, true);
    const double of_range = range_life(session, study),
                 life = fmin(rdr_rings_life(&rings, 0.5), of_range),
                 needed = rdr_training_iterations(session);
    rdr_group *group = rdr_group_at(rdr_result_summary(session->result), "endurance");
    rdr_present_wear(session, study);
    if (params->range_loss > 0) rdr_put_number(group, "iterations_to_range_limit", of_range);
    rdr_put_flag(group, "fits", life >= needed);
    rdr_put_flag(group, "wears", isfinite(life));
    rdr_put_number(group, "survival", rdr_rings_survival(&rings, needed));

    rdr_put_number(group, "rings", study->ring_count);
    rdr_put_number(group, "iteration_s", study->iteration_s);
    rdr_result_show(session->result, "Rings", "endurance.rings");
    rdr_put_number(group, "iterations", needed);
    rdr_result_show(session->result, "Iteration time", "endurance.iteration_s");
    rdr_result_show(session->result, "Iterations until the range is too small",
                    "endurance.iterations_to_range_limit");
    headline(session, study, of_range);
}

static void warn(const rdr_session *session, const rdr_wear_study *study, const rdr_run *run) {
    rdr_notes *notes = rdr_result_notes(session->result);
    const rdr_graph_info *graph =
        session->graph && !study->from_trace ? rdr_graph_describe(session->graph) : NULL;
    if (graph && graph->layers < graph->model_layers)
        rdr_note(notes,
                 "the count comes from a shortened model, %d of its %d layers; an iteration at "
                 "full depth wears more (endurance.full_depth)",
                 graph->layers, graph->model_layers);
    if (study->from_trace && session->settings->endurance.periods_per_iteration == 1)
        rdr_note(notes,
                 "one period of the trace counts as an iteration; if it is one micro-batch of a "
                 "shortened model, as the wafer study's are, set endurance.periods_per_iteration");
    if (!study->from_trace && run->verdict.how == RDR_UNSETTLED)
        rdr_note(notes, "the run had not settled; the counts cover its last half");
    if (session->options.plots && !study->from_trace &&
        !session->settings->endurance.designs.enabled)
        rdr_note(notes, "endurance.designs.enabled adds a plot of lifetime against slowdown, at "
                        "one run for each design");
    if (study->ring_count == 0) rdr_note(notes, "this system has no tuned rings");
}

static void plot_survival(const rdr_session *session, rdr_wear_study *study) {
    enum { POINTS = 300 };
    const rdr_endurance_params *params = &session->settings->endurance;
    const double needed = rdr_training_iterations(session);
    rdr_wearing_rings rings[RDR_WEAR_COUNTS];
    double least = needed / 3, most = needed * 3;
    for (size_t kind = 0; kind < RDR_WEAR_COUNTS; kind++) {
        rings[kind] = rdr_wear_study_rings(session, study, 0, (rdr_wear_count)kind, true);
        const double early = rdr_rings_life(&rings[kind], 0.002),
                     late = rdr_rings_life(&rings[kind], 0.9999);
        if (!(early > 0 && isfinite(late))) continue;
        least = fmin(least, early);
        most = fmax(most, late);
    }
    const rdr_figure_def def = {
        .name = "survival",
        .title = rdr_arena_printf(&study->arena, "Survival of %.0f rings, Weibull shape %g",
                                  study->ring_count, params->shape)};
    const rdr_panel_def axes = {
        .x = {.label = "Iterations", .log = true, .min = least, .max = most},
        .y = {.label = "Chance that none is lost (%)", .min = -2, .max = 102}};
    rdr_panel *panel = rdr_figure_add_panel(rdr_result_add_figure(session->result, &def), &axes);
    for (size_t kind = 0; kind < RDR_WEAR_COUNTS; kind++) {
        double x[POINTS], y[POINTS];
        for (size_t i = 0; i < POINTS; i++) {
            x[i] = least * pow(most / least, (double)i / (POINTS - 1));
            y[i] = 100 * rdr_rings_survival(&rings[kind], x[i]);
        }
        rdr_panel_line(panel, labels[kind], RDR_LINE, x, y, POINTS);
    }
    rdr_panel_rule_x(panel, "Iterations needed", needed);
}

typedef struct {
    rdr_simulation simulation;
    rdr_wear_study wear;
    rdr_energy energy;
    rdr_device_study devices;
    rdr_design_study designs;
} outcome;

static rdr_status compute(rdr_session *session, outcome *out, rdr_error *err) {
    RDR_TRY(rdr_wear_study_run(session, &out->simulation, &out->wear, err));
    RDR_TRY(out->wear.from_trace
                ? rdr_stall_study_energy(session, &out->simulation.stalls, &out->energy, err)
                : rdr_simulation_energy(session, &out->simulation, &out->energy, err));
    RDR_TRY(rdr_device_study_run(session, &out->wear, &out->devices, err));
    return rdr_design_study_run(session, &out->devices, &out->designs, err);
}

static rdr_status present(const rdr_session *session, outcome *out, rdr_error *err) {
    conclude(session, &out->wear);
    tabulate_counts(session, &out->wear);
    warn(session, &out->wear, &out->simulation.run);
    if (session->options.plots) plot_survival(session, &out->wear);
    if (session->graph) rdr_present_workload(session);
    RDR_TRY(rdr_present_optics(session, &out->energy, err));
    RDR_TRY(rdr_present_devices(session, &out->devices, err));
    rdr_present_wear_designs(session, &out->designs);
    return out->wear.arena.failed || out->designs.arena.failed ? rdr_out_of_memory(err) : RDR_OK;
}

static rdr_status count_wear(rdr_session *session, rdr_error *err) {
    outcome out = {0};
    rdr_status status = compute(session, &out, err);
    if (status == RDR_OK) status = present(session, &out, err);
    rdr_arena_clear(&out.designs.arena);
    rdr_wear_study_clear(&out.devices.wear);
    rdr_wear_study_clear(&out.wear);
    rdr_simulation_clear(&out.simulation);
    return status;
}

static rdr_status is_to_be_deepened(rdr_session *session, bool *deepened, rdr_error *err) {
    const rdr_settings *settings = session->settings;
    *deepened = settings->endurance.full_depth && rdr_workload_given(&settings->workload) &&
                !rdr_has_power_trace(settings) && !settings->photonics.temperature_trace;
    if (!*deepened) return RDR_OK;
    RDR_TRY(rdr_session_graph(session, err));
    const rdr_graph_info *graph = rdr_graph_describe(session->graph);
    *deepened = graph->layers < graph->model_layers;
    if (*deepened)
        rdr_note(rdr_result_notes(session->result),
                 "the count is of all the model's %d layers, and not only the scenario's %d; "
                 "endurance.full_depth: false keeps to those",
                 graph->model_layers, graph->layers);
    return RDR_OK;
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    const rdr_photonics_params *params = &session->settings->photonics;
    const char *sets[2];
    size_t count = 0;
    bool deepened = false;
    RDR_TRY(is_to_be_deepened(session, &deepened, err));
    if (deepened) sets[count++] = "workload.layers=all";
    if (!rdr_photonics_wears(params)) {
        rdr_note(rdr_result_notes(session->result),
                 "the %s tuner writes no ferroelectric in service, so the life is the ideal "
                 "ferroelectric's, which no ferroelectric alone exceeds",
                 params->tuner.kind);
        sets[count++] = "photonics.tuner.kind=ferroelectric";
    }
    if (count == 0) return count_wear(session, err);
    rdr_variant variant;
    RDR_TRY(rdr_variant_open(session, sets, count, session->options, &variant, err));
    const rdr_status status = count_wear(&variant.session, err);
    rdr_variant_close(&variant);
    return status;
}

const rdr_command rdr_command_endurance = {
    .name = "endurance",
    .summary = "Wear and lifetime of a ferroelectric tuner, and the device that a run needs",
    RDR_OUTPUTS({.files = "endurance.csv|lifetimes.csv", .figures = "survival"},
                {.files = "devices.csv|requirements.csv|states.csv|designs.csv",
                 .figures = "states|designs"}),
    .run = run};
