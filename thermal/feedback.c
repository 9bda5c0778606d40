/* Each GPU closes two loops: through its heaters, and through its leakage. They are solved at a few
 * dozen frequencies, and what they change in each response is fitted onto the reduced model's own
 * exponentials. A GPU's loops are taken to warm it as they would if all GPUs' did alike. That is
 * exact for one GPU or for even power, and otherwise errs by the feedback times the coupling
 * between neighbours. The cost is that of evaluating every response at those frequencies. */
#include "thermal/feedback.h"

#include "thermal/model.h"

#include <complex.h>
#include <gsl/gsl_linalg.h>
#include <stdlib.h>
#include <string.h>

enum { FREQUENCIES = 48, STEADY = 0, MOST_NEWTON_STEPS = 100 };
/* Beyond this loop gain a package is as good as lost, and far from linear. */
static const double RUNAWAY_GAIN = 0.8;
/* The weights of the steady state, of a slope in slowest time constants, and of a term's size. */
static const double STEADY_WEIGHT = 100, SLOPE_WEIGHT = 0.03, RIDGE = 1e-4;

/* A response at each frequency; the first is 0. */
typedef struct {
    double complex at[FREQUENCIES];
} response;

/* Something for each of a GPU's two loops, in the order of the local model's inputs. */
typedef struct {
    double complex of[RDR_LOCAL_INPUTS];
} pair;

typedef struct {
    int32_t input, banks;
    /* Each loop's power is `offset_w` plus `w_per_k` times the temperature that it senses. */
    double offset_w[RDR_LOCAL_INPUTS], w_per_k[RDR_LOCAL_INPUTS];
    response local[RDR_LOCAL_INPUTS][RDR_LOCAL_INPUTS]; /* [sensed][heated] */
    response constant;                                  /* The GPU's temperature at no power. */
    response banks_open, power[RDR_LOCAL_INPUTS];       /* Under the drive in hand. */
} gpu_loops;

typedef struct {
    size_t terms;
    response of[RDR_CURVE_MAX_TERMS];
} basis;

typedef struct {
    const rdr_thermal_model *model, *local;
    const rdr_feedback_def *def;
    gpu_loops *gpus;
    response *heated; /* [probe][loop]: its rise per watt. */
    response *open;   /* By probe, under the drive in hand. */
    double radians_per_s[FREQUENCIES], weight[FREQUENCIES];
    basis open_basis, local_basis, closed_basis;
    double normal[RDR_CURVE_MAX_TERMS * RDR_CURVE_MAX_TERMS]; /* The fit's Cholesky factor. */
    double error;
} closure;

static void make_basis(const closure *self, const rdr_reduced *reduced, basis *made) {
    made->terms = reduced->terms;
    for (size_t k = 0; k < reduced->terms; k++)
        for (size_t f = 0; f < FREQUENCIES; f++) {
            const double ratio = self->radians_per_s[f] / reduced->rate_per_s[k];
            made->of[k].at[f] = (1 - I * ratio) / (1 + ratio * ratio);
        }
}

static double *residues(const rdr_reduced *reduced, size_t drive, int32_t sensor) {
    return &reduced->residue[(drive * reduced->sensor_count + (size_t)sensor) * reduced->terms];
}

static response evaluate(const basis *terms, const double *residue, double factor) {
    response sum = {0};
    for (size_t k = 0; k < terms->terms; k++)
        for (size_t f = 0; f < FREQUENCIES; f++)
            sum.at[f] += factor * residue[k] * terms->of[k].at[f];
    return sum;
}

static void read_local_model(closure *self) {
    const rdr_thermal_info *info = &self->model->info;
    const rdr_reduced *local = &self->local->reduced;
    double sharing[RDR_LOCAL_INPUTS] = {[RDR_LOCAL_GPUS] = info->gpus};
    for (int32_t input = 0; input < info->input_count; input++)
        if (info->inputs[input].gpu >= 0) self->gpus[info->inputs[input].gpu].input = input;
    for (int32_t probe = 0; probe < info->probe_count; probe++)
        if (info->probes[probe].gpu >= 0)
            sharing[RDR_LOCAL_HEATERS] += self->gpus[info->probes[probe].gpu].banks++ == 0;
    for (size_t loop = 0; loop < RDR_LOCAL_INPUTS; loop++) {
        for (int32_t probe = 0; probe < info->probe_count; probe++) {
            response *heated = &self->heated[(size_t)probe * RDR_LOCAL_INPUTS + loop];
            *heated = evaluate(&self->local_basis, residues(local, loop, probe), sharing[loop]);
            if (info->probes[probe].gpu < 0) continue;
            gpu_loops *gpu = &self->gpus[info->probes[probe].gpu];
            for (size_t f = 0; f < FREQUENCIES; f++)
                gpu->local[RDR_LOCAL_HEATERS][loop].at[f] += heated->at[f] / gpu->banks;
        }
        for (int32_t gpu = 0; gpu < info->gpus; gpu++)
            self->gpus[gpu].local[RDR_LOCAL_GPUS][loop] = evaluate(
                &self->local_basis, residues(local, loop, info->probe_count + gpu), sharing[loop]);
    }
    for (int32_t gpu = 0; gpu < info->gpus; gpu++) {
        response *constant = &self->gpus[gpu].constant;
        *constant = evaluate(&self->local_basis,
                             residues(local, RDR_LOCAL_INPUTS, info->probe_count + gpu), 1);
        for (size_t f = 0; f < FREQUENCIES; f++)
            constant->at[f] += self->local->unpowered_c[info->probe_count + gpu];
    }
}

/* The loops' powers, given the temperatures that they would sense without them. */
static pair close_loops(const gpu_loops *gpu, size_t f, pair open, bool with_offsets) {
    double complex matrix[RDR_LOCAL_INPUTS][RDR_LOCAL_INPUTS], drive[RDR_LOCAL_INPUTS];
    for (size_t i = 0; i < RDR_LOCAL_INPUTS; i++) {
        drive[i] = (with_offsets ? gpu->offset_w[i] : 0) + gpu->w_per_k[i] * open.of[i];
        for (size_t j = 0; j < RDR_LOCAL_INPUTS; j++)
            matrix[i][j] = (i == j) - gpu->w_per_k[i] * gpu->local[i][j].at[f];
    }
    const double complex inverse = 1 / (matrix[0][0] * matrix[1][1] - matrix[0][1] * matrix[1][0]);
    return (pair){{(matrix[1][1] * drive[0] - matrix[0][1] * drive[1]) * inverse,
                   (matrix[0][0] * drive[1] - matrix[1][0] * drive[0]) * inverse}};
}

/* The steady temperatures of a GPU and of its banks at the inputs' powers, without the loops. */
static pair open_steady_c(const closure *self, int32_t index, const double *power_w) {
    const gpu_loops *gpu = &self->gpus[index];
    pair open = {0};
    open.of[RDR_LOCAL_GPUS] =
        gpu->constant.at[STEADY] +
        power_w[gpu->input] * gpu->local[RDR_LOCAL_GPUS][RDR_LOCAL_GPUS].at[STEADY];
    for (int32_t probe = 0; probe < self->model->info.probe_count; probe++)
        if (self->model->info.probes[probe].gpu == index)
            open.of[RDR_LOCAL_HEATERS] +=
                rdr_thermal_steady_c(self->model, probe, power_w) / gpu->banks;
    return open;
}

static double closed_steady_c(const gpu_loops *gpu, pair open, size_t sensed) {
    const pair power_w = close_loops(gpu, STEADY, open, true);
    return creal(open.of[sensed] + gpu->local[sensed][0].at[STEADY] * power_w.of[0] +
                 gpu->local[sensed][1].at[STEADY] * power_w.of[1]);
}

static void set_heaters(gpu_loops *gpu, rdr_gpu_heaters heaters, double design_c, pair full_power) {
    gpu->offset_w[RDR_LOCAL_HEATERS] = heaters.design_w;
    gpu->w_per_k[RDR_LOCAL_HEATERS] = 0;
    if (isnan(design_c)) design_c = closed_steady_c(gpu, full_power, RDR_LOCAL_HEATERS);
    gpu->offset_w[RDR_LOCAL_HEATERS] += heaters.w_per_k * design_c;
    gpu->w_per_k[RDR_LOCAL_HEATERS] = -heaters.w_per_k;
}

static double leakage_gain(const gpu_loops *gpu) {
    return gpu->w_per_k[RDR_LOCAL_GPUS] *
           creal(gpu->local[RDR_LOCAL_GPUS][RDR_LOCAL_GPUS].at[STEADY]);
}

/* Newton's method: the leakage's tangent moves to the temperature that the last tangent gave. */
static rdr_status find_operating_point(closure *self, int32_t index, rdr_error *err) {
    const rdr_feedback_def *def = self->def;
    const rdr_leakage_params *leakage = &def->leakage;
    gpu_loops *gpu = &self->gpus[index];
    const rdr_gpu_heaters heaters = gpu->banks ? def->heaters[index] : (rdr_gpu_heaters){0};
    const pair full = open_steady_c(self, index, def->full_w),
               mean = open_steady_c(self, index, def->mean_w);
    double gpu_c = NAN;
    for (int step = 0; step < MOST_NEWTON_STEPS && leakage_gain(gpu) < RUNAWAY_GAIN; step++) {
        set_heaters(gpu, heaters, def->design_c, full);
        const double next_c = closed_steady_c(gpu, mean, RDR_LOCAL_GPUS);
        if (leakage->power_w == 0 || fabs(next_c - gpu_c) < 1e-9) return RDR_OK;
        gpu_c = next_c;
        const double leaks_w =
            leakage->power_w * exp(leakage->growth_per_k * (gpu_c - RDR_LEAKAGE_REFERENCE_C));
        gpu->w_per_k[RDR_LOCAL_GPUS] = leakage->growth_per_k * leaks_w;
        gpu->offset_w[RDR_LOCAL_GPUS] =
            leaks_w - leakage->power_w - gpu->w_per_k[RDR_LOCAL_GPUS] * gpu_c;
    }
    rdr_describe_key(err, "thermal.leakage.power",
                     "leakage runs away: at %.0f C, each watt in GPU %d makes it leak %.2g W more; "
                     "lower the leakage or the "
                     "power, or cool the package better",
                     gpu_c, index, leakage_gain(gpu));
    return RDR_ESIMULATION;
}

static double weighted_dot(const closure *self, const response *a, const response *b) {
    double sum = 0;
    for (size_t f = 0; f < FREQUENCIES; f++)
        sum += self->weight[f] * self->weight[f] *
               (creal(a->at[f]) * creal(b->at[f]) + cimag(a->at[f]) * cimag(b->at[f]));
    return sum;
}

static bool factorise(closure *self, const rdr_reduced *closed) {
    const size_t terms = closed->terms;
    for (size_t j = 0; j < terms; j++) {
        for (size_t k = 0; k <= j; k++)
            self->normal[j * terms + k] =
                weighted_dot(self, &self->closed_basis.of[j], &self->closed_basis.of[k]);
        self->normal[j * terms + j] +=
            pow(RIDGE * (1 + SLOPE_WEIGHT * closed->rate_per_s[j] / closed->rate_per_s[0]), 2);
    }
    gsl_matrix_view normal = gsl_matrix_view_array(self->normal, terms, terms);
    return gsl_linalg_cholesky_decomp1(&normal.matrix) == GSL_SUCCESS;
}

/* Adds the terms that fit `target` to `residue`. The steady state is exact. */
static void add_fit(const closure *self, const response *target, double *residue) {
    const size_t terms = self->closed_basis.terms;
    double fitted[RDR_CURVE_MAX_TERMS];
    for (size_t k = 0; k < terms; k++)
        fitted[k] = weighted_dot(self, &self->closed_basis.of[k], target);
    gsl_matrix_const_view normal = gsl_matrix_const_view_array(self->normal, terms, terms);
    gsl_vector_view solution = gsl_vector_view_array(fitted, terms);
    gsl_linalg_cholesky_svx(&normal.matrix, &solution.vector);
    residue[0] += creal(target->at[STEADY]);
    for (size_t k = 1; k < terms; k++) {
        residue[k] += fitted[k];
        residue[0] -= fitted[k];
    }
}

/* Fills each GPU's `power` under one drive, and `mean_power` with their mean. */
static void solve_drive(closure *self, size_t drive, response mean_power[RDR_LOCAL_INPUTS]) {
    const rdr_thermal_info *info = &self->model->info;
    const bool constant = drive == (size_t)info->input_count;
    for (int32_t gpu = 0; gpu < info->gpus; gpu++)
        self->gpus[gpu].banks_open = (response){0};
    for (int32_t probe = 0; probe < info->probe_count; probe++) {
        self->open[probe] =
            evaluate(&self->open_basis, residues(&self->model->reduced, drive, probe), 1);
        if (info->probes[probe].gpu < 0) continue;
        gpu_loops *gpu = &self->gpus[info->probes[probe].gpu];
        for (size_t f = 0; f < FREQUENCIES; f++)
            gpu->banks_open.at[f] +=
                (self->open[probe].at[f] + (constant ? self->model->unpowered_c[probe] : 0)) /
                gpu->banks;
    }
    for (gpu_loops *gpu = self->gpus; gpu < self->gpus + info->gpus; gpu++)
        for (size_t f = 0; f < FREQUENCIES; f++) {
            pair open = {.of[RDR_LOCAL_HEATERS] = gpu->banks_open.at[f]};
            if (constant) open.of[RDR_LOCAL_GPUS] = gpu->constant.at[f];
            if (drive == (size_t)gpu->input)
                open.of[RDR_LOCAL_GPUS] = gpu->local[RDR_LOCAL_GPUS][RDR_LOCAL_GPUS].at[f];
            const pair power = close_loops(gpu, f, open, constant);
            for (size_t loop = 0; loop < RDR_LOCAL_INPUTS; loop++) {
                gpu->power[loop].at[f] = power.of[loop];
                mean_power[loop].at[f] += power.of[loop] / info->gpus;
            }
        }
}

static void close_drive(closure *self, size_t drive, rdr_reduced *closed) {
    const rdr_thermal_info *info = &self->model->info;
    response mean_power[RDR_LOCAL_INPUTS] = {0};
    solve_drive(self, drive, mean_power);
    for (int32_t probe = 0; probe < info->probe_count; probe++) {
        const int32_t gpu = info->probes[probe].gpu;
        const response *power = gpu >= 0 ? self->gpus[gpu].power : mean_power;
        const response *heated = &self->heated[(size_t)probe * RDR_LOCAL_INPUTS];
        double *residue = residues(closed, drive, probe);
        response added, missing;
        for (size_t f = 0; f < FREQUENCIES; f++) {
            added.at[f] = heated[0].at[f] * power[0].at[f] + heated[1].at[f] * power[1].at[f];
            /* The slowest term has moved, which the fit must make up for too. */
            missing.at[f] = added.at[f] + residue[0] * (self->open_basis.of[0].at[f] -
                                                        self->closed_basis.of[0].at[f]);
        }
        add_fit(self, &missing, residue);

        const size_t at = drive * closed->sensor_count + (size_t)probe;
        closed->gain[at] += creal(added.at[STEADY]);
        if (gpu < 0 || drive != (size_t)self->gpus[gpu].input) continue;
        const response fitted = evaluate(&self->closed_basis, residue, 1);
        for (size_t f = 0; f < FREQUENCIES; f++)
            self->error =
                fmax(self->error,
                     cabs(fitted.at[f] - self->open[probe].at[f] - added.at[f]) / closed->gain[at]);
    }
}

/* By how much its loops speed a GPU's response up: the ratio of the mean delays without and with
 * them. */
static double speed_up(const gpu_loops *gpu) {
    const response *own = gpu->local[RDR_LOCAL_GPUS];
    double complex closed[2];
    for (size_t f = 0; f < RDR_COUNT(closed); f++) {
        const pair open = {
            {own[RDR_LOCAL_GPUS].at[f], gpu->local[RDR_LOCAL_HEATERS][RDR_LOCAL_GPUS].at[f]}};
        const pair power = close_loops(gpu, f, open, false);
        closed[f] =
            open.of[RDR_LOCAL_GPUS] + own[0].at[f] * power.of[0] + own[1].at[f] * power.of[1];
    }
    return carg(own[RDR_LOCAL_GPUS].at[1]) / carg(closed[1]);
}

/* Moves the slowest term along with the slowest mode, unless faster terms nearby can stand in for
 * it. The outflow's term is its backlog's times that rate. */
static void move_slowest_term(rdr_thermal_model *closed, double factor) {
    rdr_reduced *reduced = &closed->reduced;
    if (factor > 1 && reduced->rate_per_s[1] < 2 * factor * reduced->rate_per_s[0]) return;
    reduced->rate_per_s[0] *= factor;
    reduced->slowest_per_s *= factor;
    closed->info.slowest_time_constant_s /= factor;
    for (size_t drive = 0; drive < reduced->drive_count; drive++)
        residues(reduced, drive, closed->info.probe_count + RDR_SENSOR_OUTFLOW)[0] *= factor;
}

static rdr_status close_model(closure *self, rdr_thermal_model *closed, rdr_error *err) {
    const rdr_reduced *open = &self->model->reduced;
    const double lowest = open->rate_per_s[0] / 30,
                 highest = 10 * open->rate_per_s[open->terms - 1];
    self->weight[STEADY] = STEADY_WEIGHT;
    for (size_t f = 1; f < FREQUENCIES; f++) {
        self->radians_per_s[f] =
            lowest * pow(highest / lowest, (double)(f - 1) / (FREQUENCIES - 2));
        self->weight[f] = 1 + SLOPE_WEIGHT * self->radians_per_s[f] / open->rate_per_s[0];
    }
    make_basis(self, open, &self->open_basis);
    make_basis(self, &self->local->reduced, &self->local_basis);
    read_local_model(self);
    double factor = INFINITY;
    for (int32_t gpu = 0; gpu < closed->info.gpus; gpu++) {
        RDR_TRY(find_operating_point(self, gpu, err));
        factor = fmin(factor, speed_up(&self->gpus[gpu]));
    }
    move_slowest_term(closed, factor);

    make_basis(self, &closed->reduced, &self->closed_basis);
    if (!factorise(self, &closed->reduced))
        return rdr_fail(err, RDR_ESOLVER,
                        "the heat of the heaters and of leakage cannot be fitted for this package");
    for (size_t drive = 0; drive < open->drive_count; drive++)
        close_drive(self, drive, &closed->reduced);
    if (closed->info.fit_error > 0)
        closed->info.fit_error_k *= 1 + self->error / closed->info.fit_error;
    closed->info.fit_error += self->error;
    return RDR_OK;
}

static rdr_status build(closure *self, rdr_arena *scratch, rdr_thermal_model *closed,
                        rdr_error *err) {
    const rdr_thermal_model *model = self->model;
    const size_t pairs = model->reduced.drive_count * model->reduced.sensor_count;
    closed->reduced.residue = RDR_NEW(&closed->arena, double, pairs * model->reduced.terms);
    closed->reduced.gain = RDR_NEW(&closed->arena, double, pairs);
    self->gpus = RDR_NEW(scratch, gpu_loops, model->info.gpus);
    self->heated = RDR_NEW(scratch, response, RDR_LOCAL_INPUTS * model->info.probe_count);
    self->open = RDR_NEW(scratch, response, model->info.probe_count);
    if (closed->arena.failed || !self->gpus || !self->heated || !self->open)
        return rdr_out_of_memory(err);
    memcpy(closed->reduced.residue, model->reduced.residue,
           pairs * model->reduced.terms * sizeof(double));
    memcpy(closed->reduced.gain, model->reduced.gain, pairs * sizeof(double));
    RDR_TRY(close_model(self, closed, err));
    return rdr_model_table_decays(closed, err);
}

rdr_status rdr_thermal_feedback_create(const rdr_thermal_model *model,
                                       const rdr_thermal_model *local, const rdr_feedback_def *def,
                                       rdr_thermal_model **closed, rdr_error *err) {
    rdr_thermal_model *made = malloc(sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    *made = *model;
    made->arena = (rdr_arena){0};
    made->without_feedback = model;
    rdr_arena scratch = {0};
    closure self = {.model = model, .local = local, .def = def};
    const rdr_status status = build(&self, &scratch, made, err);
    rdr_arena_clear(&scratch);
    if (status == RDR_OK)
        *closed = made;
    else
        rdr_thermal_model_free(made);
    return status;
}
