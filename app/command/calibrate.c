/* Fits a software profile to each stack's rows in a table of measured steps. */
#include "app/command/command.h"
#include "app/command/outputs.h"
#include "app/command/validate/software_fit.h"
#include "app/command/validate/steps.h"
#include "app/result/sheet.h"
#include "app/scenario/keys.h"
#include "workload/kernel/software.h"

#include <glib.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not see that g_autofree frees.

extern const rdr_key rdr_software_keys[];

typedef struct {
    rdr_software software; /* With the fitted constants. */
    size_t rows;
    rdr_step_error before, fitted, left_out;
} profile_fit;

static rdr_software software_of(const rdr_step_row *row) {
    return rdr_software_resolve(&rdr_scenario_settings(row->scenario)->workload.software);
}

/* The built-in profiles have seen the published runs, so a fit starts from one only if told to. */
static rdr_software start_of(const rdr_steps *steps, const rdr_step_row *row) {
    return steps->table.has_own_software
               ? software_of(row)
               : rdr_software_resolve(&(rdr_software_params){.profile = "generic"});
}

/* Fits the rows that run the profile `name`, and gives them their left-out estimates. */
static rdr_status fit_profile(const rdr_session *session, rdr_steps *steps, const char *name,
                              profile_fit *fit, rdr_error *err) {
    const size_t all = steps->table.count;
    g_autofree const rdr_step_row **rows = g_new(const rdr_step_row *, all);
    g_autofree rdr_step_estimate *fitted = g_new(rdr_step_estimate, all),
                                 *left_out = g_new(rdr_step_estimate, all);
    size_t count = 0;
    for (size_t i = 0; i < all; i++) {
        if (isnan(steps->estimates[i].time_s) ||
            strcmp(software_of(steps->rows[i]).name, name) != 0)
            continue;
        fitted[count] = steps->estimates[i];
        rows[count++] = steps->rows[i];
    }
    *fit = (profile_fit){.rows = count};
    if (count == 0) return RDR_OK;
    fit->software = software_of(rows[0]);
    fit->before = rdr_step_error_of(rows, fitted, count);
    const rdr_software start = start_of(steps, rows[0]);
    const rdr_software_fit_def def = {steps->timer, rows, count, start.constants,
                                      session->options.progress};
    RDR_TRY(rdr_fit_software(&def, fit->software.constants, fitted, left_out, err));
    fit->fitted = rdr_step_error_of(rows, fitted, count);
    fit->left_out = rdr_step_error_of(rows, left_out, count);
    for (size_t i = 0; i < count; i++)
        steps->estimates[rows[i] - steps->table.rows] = left_out[i];
    return RDR_OK;
}

static void attach_scenario(const rdr_session *session, const profile_fit *fit, bool alone) {
    const rdr_software *software = &fit->software;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text,
        "# A software profile fitted to %zu measured steps. Use it as a base.\n"
        "workload:\n  software:\n    profile: %s\n    attention: %s\n",
        fit->rows, software->name,
        rdr_software_keys[RDR_SOFTWARE_CONSTANTS].names(1 + (size_t)software->attention));
    for (size_t k = 0; k < RDR_SOFTWARE_CONSTANTS; k++) {
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        const bool is_time = rdr_software_keys[k].dimension == RDR_DIM_TIME;
        g_ascii_formatd(number, sizeof number, "%.4g",
                        software->constants[k] * (is_time ? 1e3 : 1));
        g_string_append_printf(text, "    %s: %s%s\n", rdr_software_keys[k].name, number,
                               is_time ? " ms" : "");
    }
    g_autofree char *name =
        alone ? g_strdup("software.yaml") : g_strdup_printf("software-%s.yaml", software->name);
    rdr_result_attach(session->result, name, text->str, text->len);
}

static void present_fits(const rdr_session *session, const GArray *fits) {
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "profiles");
    rdr_sheet_show(sheet, "Errors by profile");
    rdr_sheet_column(sheet, "profile", "Profile");
    rdr_sheet_column(sheet, "rows", "Rows");
    rdr_sheet_column_as(sheet, "error_before", "Before", RDR_DIM_FRACTION);
    rdr_sheet_column_as(sheet, "error_fitted", "Fitted", RDR_DIM_FRACTION);
    rdr_sheet_column_as(sheet, "error_left_out", "Model left out", RDR_DIM_FRACTION);
    rdr_group *profiles = rdr_group_at(rdr_result_summary(session->result), "calibration.profiles");
    for (guint i = 0; i < fits->len; i++) {
        const profile_fit *fit = &g_array_index(fits, profile_fit, i);
        rdr_group *group = rdr_group_named(profiles, fit->software.name);
        rdr_put_integer(group, "rows", (int64_t)fit->rows);
        rdr_put_number(group, "error_before", fit->before.all);
        rdr_put_number(group, "error_fitted", fit->fitted.all);
        rdr_put_number(group, "error_left_out", fit->left_out.all);
        for (size_t k = 0; k < RDR_SOFTWARE_CONSTANTS; k++) {
            g_autofree char *key =
                g_strconcat(rdr_software_keys[k].name,
                            rdr_software_keys[k].dimension == RDR_DIM_TIME ? "_s" : "", NULL);
            rdr_put_number(group, key, fit->software.constants[k]);
        }
        rdr_sheet_text(sheet, fit->software.name);
        rdr_sheet_integer(sheet, (int64_t)fit->rows);
        rdr_sheet_number(sheet, fit->before.all);
        rdr_sheet_number(sheet, fit->fitted.all);
        rdr_sheet_number(sheet, fit->left_out.all);
        attach_scenario(session, fit, fits->len == 1);
    }
}

static rdr_status calibrate(rdr_session *session, rdr_steps *steps, rdr_error *err) {
    RDR_TRY(rdr_steps_predict(session, steps, err));
    g_autoptr(GArray) fits = g_array_new(false, false, sizeof(profile_fit));
    for (size_t i = 0; rdr_software_name(i); i++) {
        profile_fit fit;
        RDR_TRY(fit_profile(session, steps, rdr_software_name(i), &fit, err));
        if (fit.rows) g_array_append_val(fits, fit);
    }
    if (fits->len == 0)
        return rdr_fail(err, RDR_EINPUT, "%s: no row can be simulated; of the first, %s",
                        session->options.operands[0], steps->estimates->reason);
    const rdr_step_error error =
        rdr_step_error_of(steps->rows, steps->estimates, steps->table.count);
    rdr_result_headline(
        session->result,
        "Fitted %u profile%s to %zu steps. With each model left out of the fit in turn, a group's "
        "median error is %.1f%% on average.",
        fits->len, fits->len == 1 ? "" : "s", error.predicted, 100 * error.all);
    present_fits(session, fits);
    rdr_present_steps(session, "calibration.left_out", steps->rows, steps->estimates,
                      steps->table.count);
    return RDR_OK;
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    rdr_steps steps = {0};
    const rdr_status status = calibrate(session, &steps, err);
    rdr_steps_clear(&steps);
    return status;
}

const rdr_command rdr_command_calibrate = {
    .name = "calibrate",
    .summary = "A software profile fitted to a table of measured training steps",
    .operands = "FILE",
    RDR_OUTPUTS(RDR_VALIDATION_OUTPUTS, {.files = "profiles.csv|software.yaml|software-*.yaml"}),
    .run = run};
// NOLINTEND(clang-analyzer-unix.Malloc)
