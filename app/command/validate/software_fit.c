/* Levenberg-Marquardt on the logarithms of the constants. A row's residual is the logarithm of
 * predicted over measured time, softened so that a stray row counts by its error and not by the
 * square; every group of rows weighs the same. One more residual for each constant ties it to its
 * starting value. Each evaluation simulates every row, and the slopes cost one per constant, so
 * they are measured again only when the steps that reuse them gain no more. */
#include "app/command/validate/software_fit.h"

#include "app/command/validate/step_scores.h"

#include <glib.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not see that g_autofree frees.

enum { CONSTANTS = RDR_SOFTWARE_CONSTANTS, MAX_STEPS = 12, MAX_ROUNDS = 6, MAX_GROUP_ROWS = 64 };
/** How far the same plan moves from one software release to the next. */
static const double NOISE = 0.04;
static const double DIFFERENCE_STEP = 0.05, CLEARLY_BETTER = 0.9;

/* How far each logarithm is expected to differ between stacks, and the most that the key takes. A
 * host's time has no slope while the GPU hides it, so the fit first tries it `leap` times as long.
 */
// clang-format off
static const struct {
    double spread, most, leap;
} ranges[CONSTANTS] = {
    [RDR_PRODUCT_RATE] = {0.1, 100, 0},     [RDR_ATTENTION_RATE] = {0.2, 100, 0},
    [RDR_EXPERT_RATE] = {0.2, 100, 0},      [RDR_ELEMENTWISE_TRAFFIC] = {0.5, 1000, 0},
    [RDR_ROUTING_TRAFFIC] = {0.5, 1000, 0}, [RDR_CAST_TRAFFIC] = {0.5, 1000, 0},
    [RDR_LAUNCH_TIME] = {0.7, 1, 3},        [RDR_PEER_TIME] = {1.5, 1, 100},
    [RDR_SHARD_TIME] = {1.5, 1, 300},       [RDR_ROUTING_WAIT] = {0.7, 10, 0},
    [RDR_STEP_WAIT] = {0.7, 1000, 0},       [RDR_OVERLAP_LOSS] = {0.5, 0.6, 0},
};
// clang-format on

typedef struct {
    const rdr_software_fit_def *def;
    const rdr_step_row **rows; /* Those that are fitted to. */
    size_t count;
    double *weights;
    rdr_step_estimate *estimates;
    double *errors;              /* Logarithms, where the residuals were last evaluated. */
    size_t *numbers;             /* Of `rows`, among all. */
    double (*slopes)[CONSTANTS]; /* Of the errors, by those numbers. */
    bool has_slopes;
    double misfit; /* Where the last descent ended. */
    rdr_status status;
    rdr_error *err;
} problem;

/* A position counts each constant's distance from its start in units of its spread. */
static void constants_at(const rdr_software_fit_def *def, const double *position,
                         double *constants) {
    for (size_t k = 0; k < CONSTANTS; k++)
        constants[k] = fmin(fmax(ranges[k].most, def->start[k]),
                            def->start[k] * exp(ranges[k].spread * fmax(-20, position[k])));
}

static bool evaluate(problem *p, const double *position, double *errors) {
    double constants[CONSTANTS];
    constants_at(p->def, position, constants);
    if (p->status == RDR_OK)
        p->status = rdr_progress_update(p->def->progress, "fitting", 0, 0, p->err);
    if (p->status == RDR_OK)
        p->status =
            rdr_step_times(p->def->timer, p->rows, p->count, constants, p->estimates, p->err);
    /* A step past the clock's range is as wrong as can be. */
    for (size_t i = 0; i < p->count; i++)
        errors[i] = log(fmin(p->estimates[i].time_s, RDR_TIME_LIMIT_S) / p->rows[i]->measured_s);
    return p->status == RDR_OK;
}

/* Its square is z^2 for small z, and 2|z| for large. */
static double softened(double z) {
    return z * sqrt(2 / (1 + hypot(1, z)));
}

static double softened_slope(double z) {
    return sqrt((1 + hypot(1, z)) / 2) / hypot(1, z);
}

static int residuals(const gsl_vector *x, void *context, gsl_vector *f) {
    problem *p = context;
    if (!evaluate(p, x->data, p->errors)) return GSL_EFAILED;
    for (size_t i = 0; i < p->count; i++)
        gsl_vector_set(f, i, p->weights[i] * softened(p->errors[i] / NOISE));
    for (size_t k = 0; k < CONSTANTS; k++)
        gsl_vector_set(f, p->count + k, gsl_vector_get(x, k));
    return GSL_SUCCESS;
}

/* GSL asks for it where it has just evaluated the residuals. */
static int jacobian(const gsl_vector *x, void *context, gsl_matrix *j) {
    problem *p = context;
    g_autofree double *moved = g_new(double, p->count);
    gsl_matrix_set_zero(j);
    for (size_t k = 0; k < CONSTANTS; k++) {
        double position[CONSTANTS];
        memcpy(position, x->data, sizeof position);
        const double step = DIFFERENCE_STEP / ranges[k].spread;
        position[k] -= step;
        if (!p->has_slopes && !evaluate(p, position, moved)) return GSL_EFAILED;
        for (size_t i = 0; i < p->count; i++) {
            double *slope = &p->slopes[p->numbers[i]][k];
            if (!p->has_slopes) *slope = (p->errors[i] - moved[i]) / step;
            gsl_matrix_set(j, i, k,
                           p->weights[i] * softened_slope(p->errors[i] / NOISE) * *slope / NOISE);
        }
        gsl_matrix_set(j, p->count + k, k, 1);
    }
    p->has_slopes = true;
    return GSL_SUCCESS;
}

static void weigh(const problem *p) {
    g_autofree size_t *sizes = g_new(size_t, p->count);
    rdr_step_group_sizes(p->rows, p->count, sizes);
    double groups = 0;
    for (size_t i = 0; i < p->count; i++)
        groups += 1 / (double)sizes[i];
    for (size_t i = 0; i < p->count; i++)
        p->weights[i] = sqrt((double)p->count / groups / (double)sizes[i]);
}

static double misfit(problem *p, double *position) {
    g_autofree double *values = g_new(double, p->count + CONSTANTS);
    const gsl_vector_view x = gsl_vector_view_array(position, CONSTANTS);
    gsl_vector_view f = gsl_vector_view_array(values, p->count + CONSTANTS);
    return residuals(&x.vector, p, &f.vector) == GSL_SUCCESS ? gsl_blas_dnrm2(&f.vector) : INFINITY;
}

/* False if none helps. */
static bool take_leaps(problem *p, double *position) {
    const double before = misfit(p, position);
    double least = before;
    for (size_t k = 0; k < CONSTANTS; k++) {
        if (ranges[k].leap == 0) continue;
        position[k] = log(ranges[k].leap) / ranges[k].spread;
        const double tried = misfit(p, position);
        if (tried < least)
            least = tried;
        else
            position[k] = 0;
    }
    return least < before;
}

/* Moves `position` downhill on one set of slopes, until a step gains little. */
static rdr_status descend(problem *p, double *position) {
    gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
    method.scale = gsl_multifit_nlinear_scale_levenberg;
    gsl_multifit_nlinear_fdf model = {
        .f = residuals, .df = jacobian, .n = p->count + CONSTANTS, .p = CONSTANTS, .params = p};
    gsl_multifit_nlinear_workspace *work =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &method, model.n, model.p);
    if (!work) return rdr_out_of_memory(p->err);
    const gsl_vector_view start = gsl_vector_view_array(position, CONSTANTS);
    bool goes_on = gsl_multifit_nlinear_init(&start.vector, &model, work) == GSL_SUCCESS;
    for (int32_t i = 0; goes_on && i < MAX_STEPS; i++) {
        const double before = gsl_blas_dnrm2(work->f);
        goes_on = gsl_multifit_nlinear_iterate(work) == GSL_SUCCESS &&
                  gsl_blas_dnrm2(work->f) < 0.999 * before;
    }
    memcpy(position, work->x->data, CONSTANTS * sizeof *position);
    p->misfit = gsl_blas_dnrm2(work->f);
    gsl_multifit_nlinear_free(work);
    return p->status;
}

static rdr_status descend_afresh(problem *p, double *position) {
    p->has_slopes = false;
    return descend(p, position);
}

/* Where the start is too fast for any reason, a leap helps at first. It blames the host, however,
 * which predicts other models badly if that is wrong. So it must clearly beat the fit without. */
static rdr_status take_first_round(problem *p, double *position) {
    double leapt[CONSTANTS] = {0};
    RDR_TRY(descend_afresh(p, position));
    if (!take_leaps(p, leapt)) return p->status;
    const double plain = p->misfit;
    RDR_TRY(descend_afresh(p, leapt));
    if (p->misfit < CLEARLY_BETTER * plain)
        memcpy(position, leapt, sizeof leapt);
    else
        p->misfit = plain;
    return RDR_OK;
}

/* A time has kinks, so one step that gains little does not show that the fit has ended. */
static rdr_status fit_all(problem *p, double *position) {
    RDR_TRY(take_first_round(p, position));
    for (int32_t round = 1; round < MAX_ROUNDS; round++) {
        const double before = p->misfit;
        RDR_TRY(descend_afresh(p, position));
        if (p->misfit > 0.99 * before) break;
    }
    return RDR_OK;
}

/* Takes the rows of every model but `without`. Of a large group it takes evenly spaced ones. */
static void choose_rows(problem *p, const char *without) {
    const rdr_software_fit_def *def = p->def;
    g_autofree size_t *sizes = g_new(size_t, def->count);
    rdr_step_group_sizes(def->rows, def->count, sizes);
    double due = 1;
    p->count = 0;
    for (size_t i = 0; i < def->count; i++) {
        due += fmin(1, MAX_GROUP_ROWS / (double)sizes[i]);
        if (due < 1) continue;
        due -= 1;
        if (without && strcmp(def->rows[i]->model, without) == 0) continue;
        p->numbers[p->count] = i;
        p->rows[p->count++] = def->rows[i];
    }
    weigh(p);
}

static rdr_status leave_out(problem *p, const char *model, const double *best,
                            rdr_step_estimate *left_out) {
    const rdr_software_fit_def *def = p->def;
    choose_rows(p, model);
    double position[CONSTANTS] = {0}, constants[CONSTANTS];
    if (p->count > 0) RDR_TRY(descend(p, memcpy(position, best, sizeof position)));
    constants_at(def, position, constants);
    for (size_t i = 0; i < def->count; i++)
        if (strcmp(def->rows[i]->model, model) == 0)
            RDR_TRY(rdr_step_times(def->timer, &def->rows[i], 1, constants, &left_out[i], p->err));
    return RDR_OK;
}

rdr_status rdr_fit_software(const rdr_software_fit_def *def, double *constants,
                            rdr_step_estimate *fitted, rdr_step_estimate *left_out,
                            rdr_error *err) {
    const size_t count = def->count;
    g_autofree const rdr_step_row **rows = g_new(const rdr_step_row *, count);
    g_autofree size_t *numbers = g_new(size_t, count);
    g_autofree double *weights = g_new(double, count), *errors = g_new(double, count),
                      *slopes = g_new(double, count *CONSTANTS);
    problem p = {.def = def,
                 .rows = rows,
                 .weights = weights,
                 .estimates = fitted,
                 .errors = errors,
                 .numbers = numbers,
                 .slopes = (double(*)[CONSTANTS])slopes,
                 .err = err};
    double position[CONSTANTS] = {0};
    choose_rows(&p, NULL);
    RDR_TRY(fit_all(&p, position));
    constants_at(def, position, constants);
    g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++)
        if (g_hash_table_add(done, (gpointer)def->rows[i]->model))
            RDR_TRY(leave_out(&p, def->rows[i]->model, position, left_out));
    return rdr_step_times(def->timer, def->rows, count, constants, fitted, err);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
