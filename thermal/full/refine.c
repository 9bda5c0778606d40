/* Chooses the full model's mesh by Richardson extrapolation. The errors of the lateral grid and of
 * each layer's cells nearly add, so each is measured with the others coarse. (A + s)^-1 b stands in
 * for the step response near the time 1/s. It costs some tens of steady solves. */
#include "thermal/full/refine.h"

#include "thermal/full/linear.h"

#include <string.h>

enum { SHIFTS = 3, PATTERNS = 2, MAX_CELLS = 4000000, MAX_DEPTH = 256, MAX_ROUNDS = 4 };
static const double SHIFT_IN_SLOW_RATES[SHIFTS] = {0.0, 3.0, 30.0};
static const double VERTICAL_SHARE = 0.35, SOLVE_TOLERANCE = 1e-5;

typedef struct {
    rdr_arena arena;
    rdr_package package;
    size_t probes, patterns, shifts;
    double *power_w; /**< [pattern][input]: every input at its peak, then only every second one. */
    const double *steady_w; /**< If not NULL, only the steady state at this power matters. */
    double slow_per_s;
    double *before, *after; /**< Readings, [pattern][shift][probe]. */
} refinement;

static size_t reading_count(const refinement *self) {
    return self->patterns * self->shifts * self->probes;
}

static rdr_status read_shifts(refinement *self, rdr_volumes *volumes, const double *power_w,
                              double *readings, rdr_error *err) {
    const size_t cells = volumes->system.mesh.count;
    rdr_system_heat(&volumes->system, power_w, 1.0, volumes->b);
    for (size_t shift = 0; shift < SHIFTS && shift < self->shifts; shift++) {
        RDR_TRY(rdr_linear_solve(&volumes->linear, SHIFT_IN_SLOW_RATES[shift] * self->slow_per_s,
                                 volumes->b, SOLVE_TOLERANCE, volumes->u, err));
        if (self->slow_per_s == 0.0)
            self->slow_per_s = rdr_slow_rate_per_s(volumes->b, volumes->u, cells);
        rdr_system_sense(&volumes->system, volumes->u, volumes->sensors);
        for (size_t i = 0; i < self->probes; i++)
            readings[shift * self->probes + i] += volumes->sensors[i];
    }
    return RDR_OK;
}

static rdr_status read_pattern(refinement *self, rdr_resolution resolution, size_t pattern,
                               double *readings, rdr_error *err) {
    const double *power_w = &self->power_w[pattern * (size_t)self->package.input_count];
    rdr_volumes volumes = {0};
    resolution.mirrors = rdr_package_mirrors(&self->package, power_w, 1.0);
    rdr_status status = rdr_volumes_build(&self->package, &resolution, &volumes, err);
    if (status == RDR_OK && pattern == 0)
        status = rdr_volumes_unpowered_probes(&volumes, readings, err);
    if (status == RDR_OK) status = read_shifts(self, &volumes, power_w, readings, err);
    rdr_volumes_clear(&volumes);
    return status;
}

static rdr_status count_cells(const rdr_package *package, const rdr_resolution *resolution,
                              int32_t cells[RDR_DIMENSIONS], rdr_error *err) {
    rdr_arena arena = {0};
    rdr_mesh mesh;
    const rdr_status status = rdr_mesh_build(package, resolution, &arena, &mesh, err);
    for (int axis = 0; axis < RDR_DIMENSIONS; axis++)
        cells[axis] = (int32_t)mesh.cells[axis];
    rdr_arena_clear(&arena);
    return status;
}

/** The very first solution gives the shifts, which the others must wait for. */
static int useful_threads(const refinement *self, const int32_t cells[RDR_DIMENSIONS]) {
    return rdr_solving_threads((size_t)cells[0] * (size_t)cells[1] * (size_t)cells[RDR_Z],
                               self->slow_per_s == 0.0 ? 1 : self->patterns);
}

static rdr_status read_probes(refinement *self, const rdr_resolution *resolution, double *readings,
                              rdr_error *err) {
    int32_t cells[RDR_DIMENSIONS];
    RDR_TRY(count_cells(&self->package, resolution, cells, err));
    memset(readings, 0, reading_count(self) * sizeof *readings);
    rdr_status status[PATTERNS] = {RDR_OK};
    rdr_error errors[PATTERNS];
#pragma omp parallel for num_threads(useful_threads(self, cells))
    for (size_t i = 0; i < self->patterns; i++)
        status[i] = read_pattern(self, *resolution, i, &readings[i * self->shifts * self->probes],
                                 &errors[i]);
    for (size_t i = 0; i < PATTERNS; i++)
        if (status[i] != RDR_OK) {
            *err = errors[i];
            return status[i];
        }
    return RDR_OK;
}

/** What each layer's cells add to each reading's error, times their count squared. */
typedef struct {
    double *error_k; /**< [layer][reading] */
    int32_t measured_at[RDR_MAX_LAYERS];
} layer_errors;

static rdr_status measure_layers(refinement *self, const rdr_resolution *resolution,
                                 layer_errors *errors, rdr_error *err) {
    const size_t count = reading_count(self);
    bool has_before = false;
    for (int32_t layer = 0; layer < self->package.layer_count; layer++) {
        const int32_t cells = resolution->cells[layer];
        /* What was measured at half the cells or more still holds. */
        if (self->package.layers[layer].cells > 0 || cells <= 2 * errors->measured_at[layer])
            continue;
        if (!has_before) RDR_TRY(read_probes(self, resolution, self->before, err));
        has_before = true;
        rdr_resolution finer = *resolution;
        finer.cells[layer] *= 2;
        RDR_TRY(read_probes(self, &finer, self->after, err));
        errors->measured_at[layer] = cells;
        for (size_t i = 0; i < count; i++)
            errors->error_k[(size_t)layer * count + i] =
                4.0 / 3 * fabs(self->after[i] - self->before[i]) * cells * cells;
    }
    return RDR_OK;
}

/** The largest error of a reading, and the layer where one more cell does most for it. */
static double worst_reading(const refinement *self, const layer_errors *errors,
                            const rdr_resolution *resolution, int32_t *best_layer) {
    const size_t count = reading_count(self);
    double worst_k = 0.0;
    for (size_t i = 0; i < count; i++) {
        double sum_k = 0.0, best_gain_k = 0.0;
        int32_t best = 0;
        for (int32_t layer = 0; layer < self->package.layer_count; layer++) {
            const double error = errors->error_k[(size_t)layer * count + i];
            const double cells = resolution->cells[layer], now_k = error / (cells * cells);
            const double gain_k = now_k - error / ((cells + 1) * (cells + 1));
            sum_k += now_k;
            if (gain_k > best_gain_k) best_gain_k = gain_k, best = layer;
        }
        if (sum_k > worst_k) worst_k = sum_k, *best_layer = best;
    }
    return worst_k;
}

static rdr_status refine_layers(refinement *self, double budget_k, rdr_grid_plan *plan,
                                rdr_error *err) {
    rdr_resolution *resolution = &plan->resolution;
    layer_errors errors = {
        RDR_NEW(&self->arena, double, (size_t)self->package.layer_count *reading_count(self)), {0}};
    if (!errors.error_k) return rdr_out_of_memory(err);
    resolution->lateral = 2;
    RDR_TRY(count_cells(&self->package, resolution, plan->cells, err));
    if (plan->cells[0] * plan->cells[1] > 40 * 40) resolution->lateral = 1;
    int32_t depth = plan->cells[RDR_Z], layer = 0;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        RDR_TRY(measure_layers(self, resolution, &errors, err));
        while ((plan->error_k = worst_reading(self, &errors, resolution, &layer)) > budget_k &&
               depth < MAX_DEPTH) {
            resolution->cells[layer]++;
            depth++;
        }
    }
    return RDR_OK;
}

static rdr_status refine_across(refinement *self, rdr_resolution coarse, double budget_k,
                                rdr_grid_plan *plan, rdr_error *err) {
    static const int32_t steps[] = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64};
    /* Corners between unlike materials slow the convergence. */
    const double order = rdr_package_is_uniform(&self->package) ? 2.0 : 1.5;
    double error_k = 0.0;
    coarse.lateral = steps[0];
    RDR_TRY(read_probes(self, &coarse, self->before, err));
    for (size_t step = 1; step < RDR_COUNT(steps); step++) {
        rdr_resolution next = plan->resolution;
        next.lateral = coarse.lateral = steps[step];
        int32_t cells[RDR_DIMENSIONS];
        RDR_TRY(count_cells(&self->package, &next, cells, err));
        if (step > 1 && (double)cells[0] * cells[1] * cells[RDR_Z] > MAX_CELLS) break;
        RDR_TRY(read_probes(self, &coarse, self->after, err));
        double change_k = 0.0;
        for (size_t i = 0; i < reading_count(self); i++) {
            change_k = fmax(change_k, fabs(self->after[i] - self->before[i]));
            self->before[i] = self->after[i];
        }
        /* The coarsest grading is too coarse to show its order. */
        error_k = change_k / (pow((double)steps[step] / steps[step - 1], step > 1 ? order : 1) - 1);
        plan->resolution = next;
        if (error_k <= budget_k) break;
    }
    plan->error_k += error_k;
    return RDR_OK;
}

/** Heat cuts across the corner of a fill within microns of a die's edge. Only cells that are small
 *  both ways see it, so refining one way at a time misses a part of the error. */
static double safety_factor(const rdr_package *package) {
    for (int32_t i = 0; i < package->layer_count; i++)
        if (package->layers[i].patch_count > 0) return 1.5;
    return 1.0;
}

static rdr_status refine(refinement *self, const rdr_package *package, rdr_grid_plan *plan,
                         rdr_error *err) {
    const size_t inputs = (size_t)package->input_count;
    self->power_w = RDR_NEW(&self->arena, double, PATTERNS *inputs);
    self->before = RDR_NEW(&self->arena, double, self->probes *PATTERNS *SHIFTS);
    self->after = RDR_NEW(&self->arena, double, self->probes *PATTERNS *SHIFTS);
    if (self->arena.failed) return rdr_out_of_memory(err);
    for (size_t i = 0; i < inputs; i++) {
        self->power_w[i] = self->steady_w ? self->steady_w[i] : rdr_nominal_drive(package, i);
        self->power_w[inputs + i] = i % 2 == 0 ? self->power_w[i] : 0.0;
    }
    /* Half the cells of the cosine series' coarsest column resolve the time constants. */
    for (int32_t i = 0; i < package->layer_count; i++)
        plan->resolution.cells[i] = package->layers[i].cells > 0
                                        ? package->layers[i].cells
                                        : (int32_t)(rdr_column_layer_cells(package, i, 0) + 1) / 2;
    const rdr_resolution coarse = plan->resolution;
    const double safety = safety_factor(package),
                 tolerance_k = rdr_grid_tolerance_k(package) / safety;
    self->package.grid[0] = self->package.grid[1] = 0;
    self->patterns = 1;
    RDR_TRY(refine_layers(self, VERTICAL_SHARE * tolerance_k, plan, err));
    self->package = *package;
    self->patterns = inputs > 1 && !self->steady_w ? PATTERNS : 1;
    if (package->grid[0] == 0 || package->grid[1] == 0)
        RDR_TRY(refine_across(self, coarse,
                              tolerance_k - fmin(plan->error_k, VERTICAL_SHARE * tolerance_k), plan,
                              err));
    plan->error_k *= safety;
    return count_cells(package, &plan->resolution, plan->cells, err);
}

rdr_status rdr_grid_refine(const rdr_package *package, const double *steady_w, rdr_grid_plan *plan,
                           rdr_error *err) {
    refinement self = {.package = *package,
                       .probes = (size_t)package->probe_count,
                       .shifts = steady_w ? 1 : SHIFTS,
                       .steady_w = steady_w};
    *plan = (rdr_grid_plan){0};
    const rdr_status status = refine(&self, package, plan, err);
    rdr_arena_clear(&self.arena);
    return status;
}
