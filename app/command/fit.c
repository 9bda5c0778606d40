/* `ringdrift fit`: fits a measured spectrum, and writes the ring as a scenario's base. */
#include "photonics/spectrum/fit.h"
#include "app/command/command.h"
#include "app/result/figure.h"
#include "app/result/sheet.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const rdr_session *session;
    rdr_arena arena;
    rdr_spectrum spectrum;
    rdr_resonances found;
} fitting;

/* The gap to the next resonance of the same channel, or NaN. */
static double gap_m(const rdr_resonances *found, size_t i) {
    const rdr_resonance *line = &found->items[i];
    return i + 1 < found->count && line[1].channel == line->channel
               ? line[1].centre_m - line->centre_m
               : NAN;
}

static double group_index(const fitting *fit, size_t i) {
    const double centre_m = fit->found.items[i].centre_m, fsr_m = gap_m(&fit->found, i);
    return centre_m * (centre_m + fsr_m) /
           (fsr_m * 2 * M_PI * fit->session->settings->fit.radius_m);
}

static void summarise_one(const fitting *fit, size_t i) {
    const rdr_resonance *line = &fit->found.items[i];
    rdr_group *entry = rdr_group_append(rdr_result_summary(fit->session->result), "resonances");
    rdr_put_text(entry, "port", rdr_ring_port_name(line->channel->port));
    rdr_put_text(entry, "column", line->channel->name);
    rdr_put_number(entry, "centre_m", line->centre_m);
    rdr_put_number(entry, "q", line->q);
    rdr_put_number(entry, "linewidth_m", line->linewidth_m);
    rdr_put_number(entry, "centre_error_m", line->centre_error_m);
    rdr_put_number(entry, "q_error", line->q_error);
    rdr_put_number(entry, "misfit", line->misfit);
    rdr_put_flag(entry, "poor_fit", rdr_resonance_doubt(line) != NULL);
    if (isfinite(gap_m(&fit->found, i))) rdr_put_number(entry, "fsr_m", gap_m(&fit->found, i));
    if (isfinite(group_index(fit, i))) rdr_put_number(entry, "group_index", group_index(fit, i));
    if (line->channel->port == RDR_PORT_DROP) return;
    /* A dip alone cannot tell an under-coupled all-pass ring from an over-coupled one. */
    const double field = sqrt(fmax(0, 1 - line->contrast));
    rdr_put_number(entry, "extinction_db", line->extinction_db);
    rdr_put_flag(entry, "extinction_unbounded", isinf(line->extinction_db));
    rdr_put_number(entry, "intrinsic_q_undercoupled", 2 * line->q / (1 + field));
    rdr_put_number(entry, "intrinsic_q_overcoupled", 2 * line->q / (1 - field));
}

static void tabulate(fitting *fit) {
    rdr_result *result = fit->session->result;
    rdr_sheet *sheet = rdr_result_add_sheet(result, "resonances");
    static const char *const columns[][2] = {{"port", "Port"},
                                             {"centre", "Centre"},
                                             {"q", "Q"},
                                             {"linewidth_m", "Linewidth"},
                                             {"extinction_db", "Extinction"},
                                             {"fsr_m", "To the next"},
                                             {"misfit", "Misfit"},
                                             {"doubt", "Doubt"}};
    rdr_sheet_show(sheet, "Resonances");
    rdr_sheet_labelled_columns(sheet, columns, RDR_COUNT(columns));
    size_t doubtful = 0;
    for (size_t i = 0; i < fit->found.count; i++) {
        const rdr_resonance *line = &fit->found.items[i];
        const char *doubt = rdr_resonance_doubt(line);
        summarise_one(fit, i);
        rdr_sheet_text(sheet, rdr_ring_port_name(line->channel->port));
        rdr_sheet_text(sheet, rdr_arena_printf(&fit->arena, "%.3f nm", 1e9 * line->centre_m));
        rdr_sheet_number(sheet, round(line->q));
        rdr_sheet_number(sheet, line->linewidth_m);
        rdr_sheet_number(sheet, line->extinction_db);
        rdr_sheet_number(sheet, gap_m(&fit->found, i));
        rdr_sheet_number(sheet, round(1e4 * line->misfit) / 1e4);
        rdr_sheet_text(sheet, doubt ? doubt : "");
        doubtful += doubt != NULL;
    }
    if (doubtful)
        rdr_note(rdr_result_notes(result),
                 "poor fit at %zu of the %zu resonances (a misfit above 0.04, or under 5 samples "
                 "across the line): their Q is not to be trusted",
                 doubtful, fit->found.count);
    if (fit->found.failed)
        rdr_note(rdr_result_notes(result), "%zu more dips or peaks gave no fit, and are left out",
                 fit->found.failed);
    if (fit->found.dropouts)
        rdr_note(rdr_result_notes(result),
                 "%zu gaps or spikes are too abrupt for resonances, and are left out",
                 fit->found.dropouts);
    for (size_t c = 0, i = 0; c < fit->spectrum.channel_count; c++) {
        const size_t first = i;
        while (i < fit->found.count && fit->found.items[i].channel == &fit->spectrum.channels[c])
            i++;
        if (i == first)
            rdr_note(rdr_result_notes(result), "column \"%s\" has no resonance above its noise",
                     fit->spectrum.channels[c].name);
    }
}

/* A sound fit before a doubtful one, and then the nearest to `wavelength_m`. */
static const rdr_resonance *nearest(const fitting *fit, rdr_ring_port port, double wavelength_m) {
    const rdr_resonance *best = NULL;
    double best_score = INFINITY;
    for (size_t i = 0; i < fit->found.count; i++) {
        const rdr_resonance *line = &fit->found.items[i];
        const double score =
            fabs(line->centre_m - wavelength_m) + (rdr_resonance_doubt(line) ? 1 : 0);
        if (line->channel->port != port || score >= best_score) continue;
        best = line;
        best_score = score;
    }
    return best;
}

/* The gaps on either side, which grow with wavelength; the shorter alone if one skips a resonance.
 */
static double fsr_at(const fitting *fit, const rdr_resonance *line) {
    const size_t i = (size_t)(line - fit->found.items);
    const double before_m = i > 0 ? gap_m(&fit->found, i - 1) : NAN,
                 after_m = gap_m(&fit->found, i);
    return fabs(after_m - before_m) < 0.2 * before_m ? (before_m + after_m) / 2
                                                     : fmin(before_m, after_m);
}

static void conclude(fitting *fit, const rdr_resonance *line) {
    rdr_result *result = fit->session->result;
    const rdr_resonance *dip = nearest(fit, RDR_PORT_THROUGH, line->centre_m);
    const double extinction_db =
        dip && fabs(dip->centre_m - line->centre_m) < line->linewidth_m ? dip->extinction_db : NAN;
    const double fsr_m = fsr_at(fit, line);
    rdr_group *ring = rdr_group_at(rdr_result_summary(result), "ring");
    rdr_put_number(ring, "q", line->q);
    rdr_put_number(ring, "wavelength_m", line->centre_m);
    rdr_put_number(ring, "linewidth_m", line->linewidth_m);
    rdr_put_number(ring, "extinction_db", extinction_db);
    rdr_put_number(ring, "fsr_m", fsr_m);
    rdr_result_headline(result, "The ring has a Q of %.0f at %.3f nm, from its %s port%s.", line->q,
                        1e9 * line->centre_m, rdr_ring_port_name(line->channel->port),
                        rdr_resonance_doubt(line) ? ", but the fit is poor" : "");
    if (isfinite(extinction_db)) rdr_result_show(result, "Extinction", "ring.extinction_db");
    if (isfinite(fsr_m)) rdr_result_show(result, "Free spectral range", "ring.fsr_m");

    const char *extinction =
        isfinite(extinction_db)
            ? rdr_arena_printf(&fit->arena, "    extinction: %.2f dB\n", extinction_db)
            : "";
    const char *fsr =
        isfinite(fsr_m) ? rdr_arena_printf(&fit->arena, "    fsr: %.4f nm\n", 1e9 * fsr_m) : "";
    const char *yaml =
        extinction && fsr
            ? rdr_arena_printf(
                  &fit->arena,
                  "# Fitted to a measured spectrum. Use it as a scenario's base.\nphotonics:\n  "
                  "ring:\n    q: %.0f\n    wavelength: %.3f nm\n%s%s",
                  line->q, 1e9 * line->centre_m, extinction, fsr)
            : NULL;
    if (yaml) rdr_result_attach(result, "ring.yaml", yaml, strlen(yaml));
}

static void plot_range(fitting *fit, rdr_figure *figure, double from_m, double to_m) {
    const rdr_spectrum *spectrum = &fit->spectrum;
    const rdr_panel_def axes = {
        .x = {.label = "Wavelength (nm)", .min = 1e9 * from_m, .max = 1e9 * to_m},
        .y = {.label = "Power (dB)"}};
    rdr_panel *panel = rdr_figure_add_panel(figure, &axes);
    double *x = RDR_NEW(&fit->arena, double, spectrum->count),
           *y = RDR_NEW(&fit->arena, double, spectrum->count);
    /* Each channel as measured, and then each one's fits. */
    for (size_t pass = 0; x && y && pass < 2 * spectrum->channel_count; pass++) {
        const bool fitted = pass >= spectrum->channel_count;
        const rdr_channel *channel =
            &spectrum->channels[pass - (fitted ? spectrum->channel_count : 0)];
        const rdr_resonance *line = fit->found.items, *end = line + fit->found.count;
        size_t count = 0;
        for (size_t i = 0; i < spectrum->count; i++) {
            const double wavelength_m = spectrum->wavelength_m[i];
            if (wavelength_m < from_m || wavelength_m > to_m) continue;
            while (line < end &&
                   (line->channel != channel ||
                    wavelength_m > line->centre_m + RDR_FIT_LINEWIDTHS * line->linewidth_m))
                line++;
            const bool covered =
                line < end &&
                wavelength_m >= line->centre_m - RDR_FIT_LINEWIDTHS * line->linewidth_m;
            x[count] = 1e9 * wavelength_m;
            y[count++] = 10 * log10(!fitted   ? channel->power[i]
                                    : covered ? rdr_resonance_power(line, wavelength_m)
                                              : NAN);
        }
        rdr_panel_line(panel, fitted ? "fit" : channel->name, fitted ? RDR_DASHED : RDR_LINE, x, y,
                       count);
    }
}

static rdr_status fit_file(fitting *fit, rdr_error *err) {
    const rdr_session *session = fit->session;
    const char *path = session->options.operands[0];
    const rdr_fit_params *params = &session->settings->fit;
    RDR_TRY(rdr_spectrum_read(path, params, &fit->arena, rdr_result_notes(session->result),
                              &fit->spectrum, err));
    RDR_TRY(rdr_fit_spectrum(&fit->spectrum, params, &fit->found, err));
    /* The drop port has no background to slope, so its Q is the steadier. */
    const double wanted_m = session->settings->photonics.ring.wavelength_m;
    const rdr_resonance *peak = nearest(fit, RDR_PORT_DROP, wanted_m),
                        *dip = nearest(fit, RDR_PORT_THROUGH, wanted_m);
    const rdr_resonance *line =
        !peak || (dip && rdr_resonance_doubt(peak) && !rdr_resonance_doubt(dip)) ? dip : peak;
    if (!line)
        return rdr_fail(
            err, RDR_EINPUT,
            "%s: no resonance: no dip or peak stands clear of the noise and fits a Lorentzian%s",
            path,
            fit->found.dropouts ? "; some are too abrupt, so a finer sweep may resolve them"
                                : "; for lines wider than 1 nm, raise fit.span");
    conclude(fit, line);
    tabulate(fit);
    if (session->options.plots) {
        const rdr_figure_def def = {.name = "fit",
                                    .title = "Measured spectrum and Lorentzian fits",
                                    .caption =
                                        "Below: the resonance that ring.yaml is taken from."};
        rdr_figure *figure = rdr_result_add_figure(session->result, &def);
        plot_range(fit, figure, fit->spectrum.wavelength_m[0],
                   fit->spectrum.wavelength_m[fit->spectrum.count - 1]);
        plot_range(fit, figure, line->centre_m - 5 * line->linewidth_m,
                   line->centre_m + 5 * line->linewidth_m);
    }
    return fit->arena.failed ? rdr_out_of_memory(err) : RDR_OK;
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    if (session->options.operand_count != 1) return rdr_fail(err, RDR_EINPUT, "fit takes one file");
    fitting fit = {.session = session};
    const rdr_status status = fit_file(&fit, err);
    free(fit.found.items);
    rdr_arena_clear(&fit.arena);
    return status;
}

const rdr_command rdr_command_fit = {
    .name = "fit",
    .summary = "Q, extinction and free spectral range from a measured spectrum",
    .operands = "FILE",
    RDR_OUTPUTS({.files = "resonances.csv|ring.yaml", .figures = "fit"}),
    .run = run};
