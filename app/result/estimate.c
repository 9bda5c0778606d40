#include "app/result/estimate.h"

#include "app/result/content.h"
#include "app/result/key_unit.h"
#include "core/runtime.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

/* Four digits would not show an interval that is narrower than this share. */
static const double NARROWEST = 2e-4;

rdr_phrase rdr_bound_key(const char *key, const char *end) {
    const rdr_key_unit unit = rdr_key_unit_of(key);
    const char *suffix =
        unit.dimension && !unit.per ? rdr_dimension_describe(unit.dimension)->suffix : "";
    if (strlen(suffix) > strlen(key)) suffix = "";
    rdr_phrase bound;
    snprintf(bound.text, sizeof bound.text, "%.*s_%s%s", (int)(strlen(key) - strlen(suffix)), key,
             end, suffix);
    return bound;
}

void rdr_put_estimate(rdr_group *group, const char *key, rdr_estimate estimate) {
    rdr_put_number(group, key, estimate.value);
    rdr_put_number(group, rdr_bound_key(key, "low").text, estimate.low);
    rdr_put_number(group, rdr_bound_key(key, "high").text, estimate.high);
}

static double number_or(const json_t *value, double absent) {
    return !value ? absent : json_is_number(value) ? json_number_value(value) : NAN;
}

rdr_estimate rdr_result_estimate(const rdr_result *result, const char *key) {
    double value = NAN;
    rdr_result_number(result, key, &value);
    const double low = number_or(rdr_result_find(result, rdr_bound_key(key, "low").text), value),
                 high = number_or(rdr_result_find(result, rdr_bound_key(key, "high").text), value);
    // A summary holds no infinity.
    return (rdr_estimate){value, low, isnan(high) && !isnan(low) ? INFINITY : high};
}

void rdr_sheet_estimate_column(rdr_sheet *sheet, const char *name, const char *label,
                               rdr_dimension dimension) {
    rdr_sheet_column_as(sheet, name, label, dimension);
    rdr_sheet_column_as(sheet, rdr_bound_key(name, "low").text, NULL, dimension);
    rdr_sheet_column_as(sheet, rdr_bound_key(name, "high").text, NULL, dimension);
}

void rdr_sheet_estimate(rdr_sheet *sheet, rdr_estimate estimate) {
    rdr_sheet_number(sheet, estimate.value);
    rdr_sheet_number(sheet, estimate.low);
    rdr_sheet_number(sheet, estimate.high);
}

bool rdr_estimate_has_width(rdr_estimate estimate) {
    return isfinite(estimate.value) &&
           estimate.high - estimate.low > NARROWEST * fabs(estimate.value);
}

void rdr_panel_whiskers(rdr_panel *panel, const rdr_estimate *estimates, size_t count,
                        double per_si) {
    const double cap = 0.06;
    for (size_t i = 0; i < count; i++) {
        if (!rdr_estimate_has_width(estimates[i]) || isinf(estimates[i].high)) continue;
        const double x = (double)i, low = per_si * estimates[i].low,
                     high = per_si * estimates[i].high;
        const rdr_span lines[] = {
            {x, low, x, high}, {x - cap, low, x + cap, low}, {x - cap, high, x + cap, high}};
        rdr_panel_segments(panel, "95% interval", lines, NULL, RDR_COUNT(lines));
    }
}

void rdr_panel_estimates(rdr_panel *panel, const rdr_estimate *estimates, size_t count,
                         double per_si) {
    double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = per_si * estimates[i].value;
    rdr_panel_bars(panel, NULL, values, false);
    g_free(values);
    rdr_panel_whiskers(panel, estimates, count, per_si);
}

/* How to print the numbers of one estimate. */
typedef struct {
    rdr_text unit; /* with its space */
    double scale;
    double step; /* of the last digit that is shown */
} notation;

/* The last digit is the margin's first, or its second where the first is 1 or 2. */
static notation notation_of(rdr_estimate estimate, rdr_dimension dimension) {
    notation style = {.scale = 1};
    // A difference may be far smaller than its margin.
    const double magnitude = fmax(fabs(estimate.value), rdr_estimate_margin(estimate) / 10);
    const rdr_text plain = rdr_format_quantity(magnitude, dimension);
    const char *unit = strchr(plain.text, ' ');
    snprintf(style.unit.text, sizeof style.unit.text, "%s", unit ? unit : "");
    if (unit) rdr_convert(1, unit + 1, dimension, &style.scale);
    const double size = magnitude / style.scale,
                 margin = rdr_estimate_margin(estimate) / style.scale;
    style.step = pow(10, floor(log10(margin / 3)));
    if (size > 0) { // from two digits to four
        const double leading = pow(10, floor(log10(size)));
        style.step = fmax(fmin(style.step, leading / 10), leading / 1000);
    }
    return style;
}

/* An interval's ends are rounded outwards. */
static rdr_text digits(const notation *style, double value, double (*rounded)(double)) {
    const double steps = value / style->scale / style->step;
    const double shown =
        style->step * (fabs(steps - round(steps)) < 1e-6 ? round(steps) : rounded(steps));
    const bool is_plain = style->step >= 1e-7 && fabs(shown) < 1e7;
    rdr_text out;
    const locale_t host = rdr_use_c_locale();
    snprintf(out.text, sizeof out.text, is_plain ? "%.*f" : "%.*g",
             is_plain ? (int)fmax(0, -round(log10(style->step))) : 4, shown == 0 ? 0 : shown);
    uselocale(host);
    return out;
}

rdr_phrase rdr_format_known(rdr_estimate estimate, rdr_dimension dimension) {
    rdr_phrase out;
    if (rdr_estimate_has_width(estimate) && isfinite(estimate.high)) {
        const notation style = notation_of(estimate, dimension);
        snprintf(out.text, sizeof out.text, "%s%s", digits(&style, estimate.value, round).text,
                 style.unit.text);
    } else {
        snprintf(out.text, sizeof out.text, "%s",
                 rdr_format_quantity(estimate.value, dimension).text);
    }
    return out;
}

rdr_phrase rdr_format_estimate(rdr_estimate estimate, rdr_dimension dimension, const char *lead) {
    rdr_phrase out = rdr_format_known(estimate, dimension);
    const size_t used = strlen(out.text);
    if (!rdr_estimate_has_width(estimate)) return out;
    if (isinf(estimate.high)) {
        snprintf(out.text + used, sizeof out.text - used,
                 estimate.low < estimate.value ? ", or far more" : " or more");
        return out;
    }
    const notation style = notation_of(estimate, dimension);
    snprintf(out.text + used, sizeof out.text - used, " (%s%s to %s)", lead,
             digits(&style, estimate.low, floor).text, digits(&style, estimate.high, ceil).text);
    return out;
}
