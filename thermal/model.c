#include "thermal/model.h"

#include "core/decay.h"
#include "core/runtime.h"
#include "thermal/full/project.h"

#include <stdlib.h>

static bool varies_along(const rdr_package *package, int axis) {
    for (int32_t i = 0; i < package->block_count; i++) {
        const rdr_extent span = package->blocks[i].region.span[axis];
        if (span.high_m - span.low_m < package->size_m[axis]) return true;
    }
    return false;
}

static void note_coarse_grid(const rdr_package *package, rdr_notes *notes) {
    for (int axis = 0; axis < RDR_AXES; axis++) {
        if (package->grid[axis] == 0) continue;
        const double cell_m = package->size_m[axis] / package->grid[axis];
        if (varies_along(package, axis) && cell_m > rdr_package_spreading_m(package) / 2) {
            rdr_note(notes,
                     "thermal.grid: cells of %.2g mm are coarse where heat spreads less than %.2g "
                     "mm; auto gives the converged answer",
                     cell_m * 1e3, rdr_package_spreading_m(package) * 1e3);
            return;
        }
    }
}

/** In the steady state all of each drive's power must leave through the faces. */
static rdr_status check_steady_outflow(rdr_thermal_model *model, rdr_error *err) {
    const rdr_reduced *reduced = &model->reduced;
    const size_t outflow = (size_t)model->package.probe_count + RDR_SENSOR_OUTFLOW;
    for (size_t drive = 0; drive < reduced->drive_count; drive++) {
        const double power_w = drive + 1 < reduced->drive_count ? 1.0 : model->constant_w;
        if (power_w == 0.0) continue;
        const double carried = reduced->gain[drive * reduced->sensor_count + outflow] / power_w;
        if (!(fabs(carried - 1.0) <= 1e-4))
            return rdr_fail(
                err, RDR_ESOLVER,
                "the thermal model fails its energy balance: %.6g%% of steady power "
                "reaches the coolant; check thermal.layers and the cooling for extreme values",
                carried * 100);
        model->leak = fmax(model->leak, fabs(carried - 1.0));
    }
    return RDR_OK;
}

static rdr_status reduce_series(rdr_thermal_model *model, rdr_notes *notes, rdr_error *err) {
    const rdr_package *package = &model->package;
    rdr_modes modes = {0};
    rdr_status status = rdr_modes_converge(package, notes, &modes, &model->info.grid_error, err);
    const rdr_responses responses = rdr_modes_responses(&modes);
    if (status == RDR_OK) status = rdr_reduced_fit(&responses, &model->arena, &model->reduced, err);
    model->info.grid_error_k = modes.error_k;
    rdr_arena_clear(&modes.arena);
    for (int32_t i = 0; i < package->probe_count; i++)
        model->unpowered_c[i] = rdr_package_unpowered_c(package, package->probe_regions[i].layer);
    return status;
}

/** Plans a mesh, which gives the unpowered temperatures and a non-uniform package's responses. */
static rdr_status reduce_on_mesh(rdr_thermal_model *model, rdr_error *err) {
    const rdr_package *package = &model->package;
    rdr_volumes volumes = {0};
    rdr_projection projection = {0};
    rdr_status status = rdr_grid_refine(package, NULL, &model->plan, err);
    if (status == RDR_OK)
        status = rdr_volumes_build(package, &model->plan.resolution, &volumes, err);
    if (status == RDR_OK) status = rdr_volumes_unpowered_probes(&volumes, model->unpowered_c, err);
    if (status == RDR_OK && !rdr_package_is_uniform(package)) {
        status = rdr_project(&volumes, &model->plan.resolution, &projection, err);
        if (status == RDR_OK)
            status = rdr_reduced_fit(&projection.responses, &model->arena, &model->reduced, err);
        model->reduced.projection_error = projection.error;
    }
    rdr_arena_clear(&projection.arena);
    rdr_volumes_clear(&volumes);
    return status;
}

static rdr_status reduce(rdr_thermal_model *model, rdr_notes *notes, rdr_error *err) {
    const rdr_package *package = &model->package;
    const bool is_uniform = rdr_package_is_uniform(package);
    if (is_uniform)
        RDR_TRY(reduce_series(model, model->solver == RDR_SOLVER_FULL ? NULL : notes, err));
    if (!is_uniform || model->solver == RDR_SOLVER_FULL || rdr_package_coolant_warms(package))
        return reduce_on_mesh(model, err);
    return RDR_OK;
}

static rdr_status load_or_reduce(rdr_thermal_model *model, rdr_notes *notes, rdr_error *err) {
    if (rdr_cache_load(model)) return RDR_OK;
    rdr_notes own = {0};
    const rdr_status status = reduce(model, &own, err);
    /* A file holds no notes, so a model that has some is built again. */
    if (status == RDR_OK && own.count == 0) rdr_cache_store(model);
    if (notes) rdr_notes_append(notes, &own);
    rdr_notes_clear(&own);
    return status;
}

/** The largest steady rise of a probe, at nominal power. */
static double nominal_rise_k(const rdr_thermal_model *model) {
    const rdr_reduced *reduced = &model->reduced;
    double highest_k = 0.0;
    for (size_t probe = 0; probe < (size_t)model->package.probe_count; probe++) {
        double rise_k = 0.0;
        for (size_t drive = 0; drive < reduced->drive_count; drive++)
            rise_k += rdr_nominal_drive(&model->package, drive) *
                      reduced->gain[drive * reduced->sensor_count + probe];
        highest_k = fmax(highest_k, rise_k);
    }
    return highest_k;
}

void rdr_model_describe_package(rdr_thermal_model *model) {
    const rdr_package *package = &model->package;
    rdr_thermal_info *info = &model->info;
    info->gpus = package->gpus;
    info->input_count = package->input_count;
    info->probe_count = package->probe_count;
    info->inputs = package->inputs;
    info->probes = package->probes;
}

void rdr_model_describe_mesh(rdr_thermal_model *model, rdr_notes *notes) {
    const rdr_package *package = &model->package;
    rdr_thermal_info *info = &model->info;
    info->grid_error_k = model->plan.error_k;
    for (int axis = 0; axis < RDR_DIMENSIONS; axis++)
        info->cells[axis] = model->plan.cells[axis];
    if (info->grid_error_k > rdr_grid_tolerance_k(package))
        rdr_note(
            notes,
            "thermal.grid: the automatic grid reached its limit, at %d x %d x %d cells, with an "
            "estimated error of %.2g K",
            info->cells[0], info->cells[1], info->cells[RDR_Z], info->grid_error_k);
}

static void describe(rdr_thermal_model *model, rdr_notes *notes) {
    const rdr_package *package = &model->package;
    const rdr_reduced *reduced = &model->reduced;
    const double rise_k = nominal_rise_k(model);
    rdr_thermal_info *info = &model->info;
    rdr_model_describe_package(model);
    info->slowest_time_constant_s = 1.0 / reduced->slowest_per_s;
    info->terms = (int32_t)reduced->terms;
    info->fit_error = reduced->error + reduced->projection_error;
    info->fit_error_k = info->fit_error * rise_k;
    info->fit_slope_error = reduced->slope_error;
    note_coarse_grid(package, notes);
    rdr_reduced_note(reduced, notes);
    if (model->solver != RDR_SOLVER_FULL && rdr_package_is_uniform(package)) return;
    rdr_model_describe_mesh(model, notes);
    info->grid_error = rise_k > 0.0 ? info->grid_error_k / rise_k : 0.0;
}

rdr_status rdr_model_table_decays(rdr_thermal_model *model, rdr_error *err) {
    model->decays =
        rdr_decay_table_create(model->reduced.rate_per_s, model->reduced.terms, &model->arena);
    return model->decays ? RDR_OK : rdr_out_of_memory(err);
}

static rdr_status build(rdr_thermal_model *model, rdr_notes *notes, rdr_error *err) {
    const rdr_package *package = &model->package;
    model->unpowered_c = RDR_NEW(&model->arena, double, package->probe_count);
    if (!model->unpowered_c) return rdr_out_of_memory(err);
    for (int32_t i = 0; i < package->block_count; i++)
        if (package->blocks[i].input < 0) model->constant_w += package->blocks[i].power_w;
    RDR_TRY(load_or_reduce(model, notes, err));
    describe(model, notes);
    RDR_TRY(rdr_model_table_decays(model, err));
    return check_steady_outflow(model, err);
}

rdr_status rdr_thermal_model_from_package(const rdr_package *package, rdr_arena *arena,
                                          rdr_solver solver, rdr_notes *notes,
                                          rdr_thermal_model **model, rdr_error *err) {
    rdr_runtime_init();
    rdr_thermal_model *made = malloc(sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    *made = (rdr_thermal_model){.arena = *arena, .package = *package, .solver = solver};
    *arena = (rdr_arena){0};
    const rdr_status status = build(made, notes, err);
    if (status == RDR_OK)
        *model = made;
    else
        rdr_thermal_model_free(made);
    return status;
}

rdr_status rdr_thermal_model_create(const rdr_thermal_params *params, int32_t rows, int32_t columns,
                                    rdr_notes *notes, rdr_thermal_model **model, rdr_error *err) {
    rdr_arena arena = {0};
    rdr_package package;
    rdr_status status = rdr_package_build(params, rows, columns, &arena, &package, err);
    if (status == RDR_OK)
        status =
            rdr_thermal_model_from_package(&package, &arena, params->solver, notes, model, err);
    rdr_arena_clear(&arena);
    return status;
}

rdr_status rdr_thermal_check(const rdr_thermal_params *params, int32_t rows, int32_t columns,
                             rdr_notes *notes, rdr_error *err) {
    rdr_thermal_model model = {0};
    rdr_trace trace = {0};
    rdr_status status = rdr_package_build(params, rows, columns, &model.arena, &model.package, err);
    if (status == RDR_OK) {
        rdr_model_describe_package(&model);
        note_coarse_grid(&model.package, notes);
        status = rdr_thermal_load_trace(&model, params, 0, notes, &trace, err);
    }
    rdr_trace_clear(&trace);
    rdr_arena_clear(&model.arena);
    return status;
}

void rdr_thermal_model_free(rdr_thermal_model *model) {
    if (!model) return;
    rdr_arena_clear(&model->arena);
    free(model);
}

const rdr_thermal_info *rdr_thermal_describe(const rdr_thermal_model *model) {
    return &model->info;
}

double rdr_thermal_step_response(const rdr_thermal_model *model, int32_t probe, int32_t input,
                                 double elapsed_s) {
    const rdr_reduced *reduced = &model->reduced;
    const double *residue =
        &reduced->residue[((size_t)input * reduced->sensor_count + (size_t)probe) * reduced->terms];
    double rise_k = 0.0;
    for (size_t k = 0; k < reduced->terms; k++)
        rise_k -= residue[k] * expm1(-reduced->rate_per_s[k] * elapsed_s);
    return rise_k;
}

double rdr_thermal_steady_c(const rdr_thermal_model *model, int32_t probe, const double *power_w) {
    const rdr_reduced *reduced = &model->reduced;
    double sum_c = model->unpowered_c[probe];
    for (size_t drive = 0; drive < reduced->drive_count; drive++)
        sum_c += reduced->gain[drive * reduced->sensor_count + (size_t)probe] *
                 (drive + 1 < reduced->drive_count ? power_w[drive] : 1);
    return sum_c;
}

const rdr_package *rdr_thermal_package(const rdr_thermal_model *model) {
    return &model->package;
}
