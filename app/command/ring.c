/* `ringdrift ring`: one ring's spectrum and its link budget, without any simulation. */
#include "app/command/command.h"
#include "app/result/figure.h"
#include "app/result/sheet.h"
#include "photonics/link/fec.h"
#include "photonics/link/format.h"
#include "photonics/link/modulator.h"
#include "photonics/link/penalties.h"
#include "photonics/link/self_heating.h"

enum { POINTS = 401 };

typedef struct {
    const rdr_session *session;
    const rdr_photonics_params *params;
    rdr_ring ring;
    rdr_link_budget budget;
    rdr_q_range range;
    rdr_detuning_budgets detuning;
    rdr_penalties penalties;
} design;

/* A figure of the summary. One with a label is also shown, if it is finite. */
typedef struct {
    const char *key, *label;
    double value;
} figure_row;

static void put_rows(rdr_result *result, const figure_row *rows, size_t count) {
    for (size_t i = 0; i < count; i++) {
        rdr_put_number(rdr_result_summary(result), rows[i].key, rows[i].value);
        if (rows[i].label && isfinite(rows[i].value))
            rdr_result_show(result, rows[i].label, rows[i].key);
    }
}

static void summarise_ring(const design *own) {
    rdr_result *result = own->session->result;
    const rdr_ring *ring = &own->ring;
    const double slope_m_per_k =
        rdr_ring_slope_m_per_k(ring, own->session->settings->thermal.top.temperature_c);
    const double *budget_m = own->detuning.of_m,
                 receiver_width_m = own->budget.linewidth_m[RDR_RECEIVING];
    const figure_row rows[] = {
        {"ring.q", "Q", ring->q},
        {"ring.linewidth_m", "Linewidth", ring->linewidth_m},
        {"ring.fsr_m", "Free spectral range", ring->fsr_m},
        {"ring.radius_m", "Radius", ring->radius_m},
        {"ring.extinction_db", "Extinction", -10 * log10(ring->through_floor)},
        {"ring.drift_m_per_k", "Drift at the coolant's temperature", slope_m_per_k},
        {"ring.budget_m", "Detuning budget", budget_m[RDR_SENDING]},
        {"ring.budget_k", "  as a temperature", budget_m[RDR_SENDING] / fabs(slope_m_per_k)},
        {"receiver.q", receiver_width_m != ring->linewidth_m ? "Receiving ring's Q" : NULL,
         ring->wavelength_m / receiver_width_m},
        {"receiver.budget_m",
         budget_m[RDR_RECEIVING] != budget_m[RDR_SENDING] ? "Receiving ring's budget" : NULL,
         budget_m[RDR_RECEIVING]},
    };
    put_rows(result, rows, RDR_COUNT(rows));
    rdr_put_flag(rdr_result_summary(result), "ring.critically_coupled",
                 ring->through_floor < 1e-20);
    if (ring->through_floor < 1e-20)
        rdr_note(rdr_result_notes(result),
                 "the ring is critically coupled, so its extinction is infinite");
}

static void summarise_self_heating(const design *own) {
    const rdr_self_heating heating = rdr_self_heating_of(own->params, &own->ring);
    if (heating.shift_m == 0) return;
    const double budget_m = own->detuning.of_m[RDR_SENDING],
                 fold_m = heating.mirrored ? -heating.fold_m : heating.fold_m;
    const figure_row rows[] = {
        {"self_heating.shift_m", "Modulator's self-heating", heating.shift_m},
        {"self_heating.bistable_above_m", "  bistable above",
         rdr_bistable_shift_m(heating.linewidth_m)},
        {"self_heating.band_low_m", "  it bears a drift from",
         rdr_self_heated_residual_m(&heating, -budget_m)},
        {"self_heating.band_high_m", "  to", rdr_self_heated_residual_m(&heating, budget_m)},
        {"self_heating.fold_m", "  and falls off its line at",
         rdr_self_heated_residual_m(&heating, fold_m)},
    };
    put_rows(own->session->result, rows, RDR_COUNT(rows));
    rdr_put_flag(rdr_result_summary(own->session->result), "self_heating.bistable",
                 rdr_is_bistable(&heating));
}

static void summarise_link(const design *own) {
    rdr_result *result = own->session->result;
    const rdr_eye eye = rdr_link_eye(&own->budget, 0, 0);
    const double margin_db = own->penalties.margin_db, ber = own->budget.target_ber;
    const int32_t closing = rdr_link_channels_closing(&own->budget),
                  channels = own->params->link.wavelengths;
    const figure_row rows[] = {
        {"ring.margin_db", NULL, margin_db},
        {"ring.margin_at_budget_db", NULL, own->penalties.margin_at_budget_db},
        {"link.symbol_rate_hz", NULL, rdr_symbol_rate_hz(&own->params->link)},
        {"link.eye_w", "Eye of the worst channel", eye.eye_w},
        {"link.crosstalk", NULL, eye.crosstalk},
        {"link.q_factor", NULL, eye.q_factor},
        {"link.log10_ber", "log10 of the BER when tuned", eye.log10_ber},
        {"link.target_ber", NULL, ber},
        {"link.codeword_loss", NULL, rdr_fec_codeword_loss(&own->params->stall.fec, ber)},
        {"link.ber_budget_m", "Detuning that the BER allows",
         rdr_link_allowed_share(&own->budget) * own->ring.linewidth_m},
        {"link.lowest_q", "Lowest Q that closes", own->range.lowest_q},
        {"link.highest_q", "Highest Q that closes", own->range.highest_q},
        {"link.best_margin_q", "Q of the best margin", own->range.best_margin_q},
        {"link.best_margin_db", NULL, own->range.best_margin_db},
        {"link.widest_budget_q", "Q of the widest budget", own->range.widest_budget_q},
        {"link.widest_budget_m", NULL, own->range.widest_budget_m},
    };
    put_rows(result, rows, RDR_COUNT(rows));
    rdr_put_integer(rdr_result_summary(result), "link.channels_closing", closing);
    rdr_put_flag(rdr_result_summary(result), "ring.closes", margin_db >= 0);
    if (margin_db >= 0)
        rdr_result_headline(result,
                            "At Q %.0f the link closes with %.2f dB to spare at a BER of %.3g.",
                            own->ring.q, margin_db, ber);
    else
        rdr_result_headline(
            result,
            "At Q %.0f the link does not close at a BER of %.3g: %d of its %d channels fail.",
            own->ring.q, ber, channels - closing, channels);
}

static void tabulate_penalties(const design *own) {
    const rdr_penalties *table = &own->penalties;
    const figure_row rows[] = {
        {"laser_dbm", "Laser (dBm)", table->laser_dbm},
        {"path_db", "  couplers and waveguides", table->path_db},
        {"other_rings_db", "  other channels' rings", table->other_rings_db},
        {"drop_db", "  filter ring's drop", table->drop_db},
        {"modulation_db", "  modulation depth", table->modulation_db},
        {"levels_db", "  more than two levels", table->levels_db},
        {"lifetime_db", "  photon lifetime, equalised", table->lifetime_db},
        {"crosstalk_db", "  crosstalk", table->crosstalk_db},
        {"eye_dbm", "Eye at the detector (dBm)", table->eye_dbm},
        {"sensitivity_dbm", "Receiver's sensitivity (dBm)", table->sensitivity_dbm},
        {"shot_noise_db", "  shot noise", table->shot_noise_db},
        {"rin_db", "  laser intensity noise", table->rin_db},
        {"margin_db", "Margin when tuned", table->margin_db},
        {"detuning_db", "  both rings at their budgets", table->detuning_db},
        {"margin_at_budget_db", "Margin at the budget", table->margin_at_budget_db},
    };
    rdr_group *group = rdr_group_at(rdr_result_summary(own->session->result), "penalties");
    rdr_sheet *sheet = rdr_result_add_sheet(own->session->result, "penalties");
    rdr_sheet_show(sheet, "The worst channel, from the laser to the margin");
    rdr_sheet_column(sheet, "item", "Level, or penalty");
    rdr_sheet_column(sheet, "decibels", "dB");
    for (size_t i = 0; i < RDR_COUNT(rows); i++) {
        rdr_put_number(group, rows[i].key, rows[i].value);
        rdr_sheet_text(sheet, rows[i].label);
        if (rows[i].value == INFINITY)
            rdr_sheet_text(sheet, "no power suffices");
        else
            rdr_sheet_number(sheet, round(100 * rows[i].value) / 100 + 0.0);
    }
}

static void compare_modulators(const design *own) {
    rdr_sheet *sheet = rdr_result_add_sheet(own->session->result, "modulators");
    rdr_sheet_show(sheet, "Modulators, before any tuning");
    rdr_sheet_column(sheet, "modulator", "Modulator");
    rdr_sheet_column(sheet, "tolerance_k", "Works within");
    rdr_sheet_column_as(sheet, "link_j_per_bit", "Link energy per bit", RDR_DIM_ENERGY);
    rdr_sheet_column(sheet, "area_m2", "Area");
    for (size_t i = 0; rdr_modulator_name(i); i++) {
        rdr_optical_link_params link = own->params->link;
        if (i != link.modulator) link.modulator_j_per_bit = link.modulator_tolerance_k = -1;
        link.modulator = (rdr_modulator_kind)i;
        const rdr_modulator modulator = rdr_modulator_resolve(&link);
        double ring_k = NAN;
        rdr_result_number(own->session->result, "ring.budget_k", &ring_k);
        rdr_sheet_text(sheet, rdr_modulator_name(i));
        rdr_sheet_number(sheet, modulator.rings > 0 ? fmin(ring_k, modulator.tolerance_k)
                                                    : modulator.tolerance_k);
        rdr_sheet_number(sheet, rdr_link_j_per_bit(&link, 0));
        rdr_sheet_number(sheet, modulator.area_m2);
    }
}

/* In the units of their plot. */
typedef struct {
    double x[POINTS], y[2][POINTS];
} curves;

static void tabulate(const design *own, const char *name, const char *const columns[3],
                     const double scales[3], const curves *data) {
    rdr_sheet *sheet = rdr_result_add_sheet(own->session->result, name);
    for (size_t column = 0; column < 3; column++)
        rdr_sheet_column(sheet, columns[column], NULL);
    for (size_t i = 0; i < POINTS; i++) {
        rdr_sheet_number(sheet, data->x[i] * scales[0]);
        rdr_sheet_number(sheet, data->y[0][i] * scales[1]);
        rdr_sheet_number(sheet, data->y[1][i] * scales[2]);
    }
}

static rdr_figure *add_figure(const design *own, const char *name, const char *title,
                              const char *caption) {
    const rdr_figure_def def = {.name = name, .title = title, .caption = caption, .shared_x = true};
    return own->session->options.plots ? rdr_result_add_figure(own->session->result, &def) : NULL;
}

static void draw_spectrum(const design *own) {
    curves data;
    for (size_t i = 0; i < POINTS; i++) {
        const double detuning_m = 4 * own->ring.linewidth_m * (2.0 * (double)i / (POINTS - 1) - 1);
        const rdr_transmission power = rdr_ring_transmit(&own->ring, detuning_m);
        data.x[i] = 1e12 * detuning_m;
        data.y[0][i] = 10 * log10(fmax(power.through, 1e-6));
        data.y[1][i] = 10 * log10(power.drop);
    }
    tabulate(own, "spectrum", (const char *const[]){"detuning_m", "through_db", "drop_db"},
             (const double[]){1e-12, 1, 1}, &data);
    const rdr_panel_def axes = {.x = {.label = "Detuning (pm)"},
                                .y = {.label = "Transmission (dB)"}};
    rdr_panel *panel =
        rdr_figure_add_panel(add_figure(own, "spectrum", "The ring's spectrum", NULL), &axes);
    rdr_panel_line(panel, "through", RDR_LINE, data.x, data.y[0], POINTS);
    if (own->ring.drop_peak > 0) rdr_panel_line(panel, "drop", RDR_LINE, data.x, data.y[1], POINTS);
    rdr_panel_boxes(panel, "budget", RDR_SHADED,
                    &(rdr_span){-1e12 * own->detuning.of_m[RDR_SENDING], -INFINITY,
                                1e12 * own->detuning.of_m[RDR_SENDING], INFINITY},
                    1);
}

/* Margins below this are left off the plots, where they would flatten all the rest. */
static double shown_db(double margin_db, double best_db) {
    return margin_db < fmin(0, best_db) - 6 ? NAN : margin_db;
}

static void draw_against_q(const design *own) {
    const double least_q = fmin(2000, own->ring.q / 1.5), most_q = fmax(20000, own->ring.q * 1.5);
    curves data;
    double best_db = -INFINITY;
    for (size_t i = 0; i < POINTS; i++) {
        data.x[i] = least_q * pow(most_q / least_q, (double)i / (POINTS - 1));
        const rdr_link_budget budget = rdr_link_budget_at(own->params, &own->ring, data.x[i]);
        data.y[0][i] = rdr_link_margin_db(&budget);
        data.y[1][i] = 1e12 * rdr_link_allowed_share(&budget) * budget.linewidth_m[RDR_SENDING];
        best_db = fmax(best_db, data.y[0][i]);
    }
    tabulate(own, "margin-q", (const char *const[]){"q", "margin_db", "budget_m"},
             (const double[]){1, 1, 1e-12}, &data);
    for (size_t i = 0; i < POINTS; i++)
        data.y[0][i] = shown_db(data.y[0][i], best_db);
    rdr_figure *figure =
        add_figure(own, "margin-q", "Link margin and detuning budget against Q",
                   "A low Q loses swing and gains crosstalk; a high Q is too slow for the bits.");
    const bool closes = own->range.lowest_q > 0;
    const rdr_span open[] = {
        {-INFINITY, -INFINITY, closes ? own->range.lowest_q : INFINITY, INFINITY},
        {own->range.highest_q, -INFINITY, INFINITY, INFINITY}};
    static const char *const labels[] = {"Margin when tuned (dB)", "Detuning allowed (pm)"};
    for (size_t i = 0; i < RDR_COUNT(labels); i++) {
        const rdr_panel_def axes = {
            .x = {.label = "Loaded Q", .log = true, .min = least_q, .max = most_q},
            .y = {.label = labels[i]}};
        rdr_panel *panel = rdr_figure_add_panel(figure, &axes);
        rdr_panel_line(panel, NULL, RDR_LINE, data.x, data.y[i], POINTS);
        rdr_panel_boxes(panel, "link does not close", RDR_SHADED, open, closes ? 2 : 1);
        rdr_panel_rule_x(panel, "this ring", own->ring.q);
    }
}

static void draw_against_detuning(const design *own) {
    curves data;
    for (size_t i = 0; i < POINTS; i++) {
        const double detuning_m = own->ring.linewidth_m / 2 * (double)i / (POINTS - 1);
        data.x[i] = 1e12 * detuning_m;
        const rdr_link_budget *link = &own->budget;
        const double receive_m =
            detuning_m * link->linewidth_m[RDR_RECEIVING] / own->ring.linewidth_m;
        data.y[0][i] = rdr_eye_margin_db(link, rdr_link_worst_eye(link, detuning_m, receive_m));
        data.y[1][i] = rdr_eye_margin_db(link, rdr_link_worst_eye(link, 0, receive_m));
    }
    tabulate(own, "margin-detuning",
             (const char *const[]){"detuning_m", "both_ends_db", "receiver_db"},
             (const double[]){1e-12, 1, 1}, &data);
    for (size_t i = 1; i < POINTS; i++) {
        data.y[0][i] = shown_db(data.y[0][i], data.y[0][0]);
        data.y[1][i] = shown_db(data.y[1][i], data.y[0][0]);
    }
    const rdr_panel_def axes = {.x = {.label = "Detuning (pm)"}, .y = {.label = "Margin (dB)"}};
    rdr_panel *panel = rdr_figure_add_panel(
        add_figure(own, "margin-detuning", "Link margin against detuning", NULL), &axes);
    rdr_panel_line(panel, "both ends, the worse way", RDR_LINE, data.x, data.y[0], POINTS);
    rdr_panel_line(panel, "receiver alone", RDR_LINE, data.x, data.y[1], POINTS);
    rdr_panel_boxes(panel, "BER missed", RDR_SHADED, &(rdr_span){-INFINITY, -INFINITY, INFINITY, 0},
                    1);
    rdr_panel_rule_x(panel, "budget", 1e12 * own->detuning.of_m[RDR_SENDING]);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    const rdr_photonics_params *params = &session->settings->photonics;
    design own = {.session = session, .params = params};
    RDR_TRY(rdr_ring_resolve(&params->ring, &params->link, &own.ring, err));
    RDR_TRY(rdr_fec_check(&params->stall.fec, err));
    rdr_note_overlapping_orders(&params->link, &own.ring, rdr_result_notes(session->result));
    own.budget = rdr_link_budget_at(params, &own.ring, own.ring.q);
    own.range = rdr_link_q_range(params, &own.ring);
    own.detuning = rdr_budgets_at_q(params, &own.ring, own.ring.q);
    own.penalties = rdr_link_penalties(&own.budget, own.detuning);
    rdr_scenario_assumptions(session->scenario, "photonics.ring",
                             rdr_result_assumptions(session->result));
    rdr_scenario_assumptions(session->scenario, "photonics.link",
                             rdr_result_assumptions(session->result));
    summarise_ring(&own);
    summarise_self_heating(&own);
    summarise_link(&own);
    tabulate_penalties(&own);
    compare_modulators(&own);
    if (!session->options.records) return RDR_OK;
    draw_spectrum(&own);
    draw_against_q(&own);
    draw_against_detuning(&own);
    return RDR_OK;
}

const rdr_command rdr_command_ring = {
    .name = "ring",
    .summary = "A ring's spectrum, and its link's margin against Q and detuning",
    .scenario_optional = true,
    RDR_OUTPUTS(
        {.files = "penalties.csv|modulators.csv|spectrum.csv", .figures = "spectrum"},
        {.files = "margin-q.csv|margin-detuning.csv", .figures = "margin-q|margin-detuning"}),
    .run = run};
