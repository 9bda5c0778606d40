#include "thermal/full/project.h"

#include "thermal/full/subspace.h"
#include "thermal/kernels.h"

#include <string.h>

/* Probes times inputs. The fit takes about 5 kB for each. */
enum { MAX_PAIRS = 300000 };
static const double FIT_AIM_K = 0.008;

static void sample_drive(const rdr_responses *responses, const rdr_poles *poles,
                         const double *times_s, size_t count, double *parts, double *rows) {
    const size_t width = 2 * count;
    for (size_t j = 0; j < poles->order; j++) {
        const double complex rate = poles->rate_per_s[j];
        for (size_t i = 0; i < count; i++) {
            const double complex left =
                creal(rate) * times_s[i] < 40.0 ? cexp(-rate * times_s[i]) : 0.0;
            const double complex risen = (1.0 - left) / rate;
            parts[i] = creal(risen), parts[width + i] = cimag(risen);
            parts[count + i] = creal(left), parts[width + count + i] = cimag(left);
        }
        for (size_t sensor = 0; sensor < responses->sensor_count; sensor++) {
            const double complex residue = poles->residue[sensor * RDR_MAX_ORDER + j];
            double *row = &rows[sensor * responses->drive_count * width];
            rdr_add_scaled(row, creal(residue), parts, width);
            if (cimag(rate) != 0.0) rdr_add_scaled(row, -cimag(residue), parts + width, width);
        }
    }
}

static double *sample(const void *source, const double *times_s, size_t count, rdr_arena *arena) {
    const rdr_projection *projection = source;
    const rdr_responses *responses = &projection->responses;
    double *table = RDR_NEW(arena, double, responses->row_count * 2 * count);
    double *parts = RDR_NEW(arena, double, 4 * count);
    if (arena->failed) return NULL;
    for (size_t drive = 0; drive < responses->drive_count; drive++)
        sample_drive(responses, &projection->poles[drive], times_s, count, parts,
                     &table[drive * 2 * count]);
    return table;
}

static void combine(const void *source, size_t sensor, const double *table, size_t width,
                    double *combined) {
    const size_t size = ((const rdr_projection *)source)->responses.drive_count * width;
    memcpy(combined, &table[sensor * size], size * sizeof *table);
}

static bool feeds_tuners(const void *source, size_t row) {
    const rdr_responses *responses = &((const rdr_projection *)source)->responses;
    return row / responses->drive_count < responses->probe_count &&
           (row + 1) % responses->drive_count != 0;
}

/** A drive that is no mirror image of another, and the least part of the package that it needs. */
typedef struct {
    size_t drive;
    const rdr_volumes *volumes;
    bool measures_error;
    double error;
} task;

typedef struct {
    const rdr_volumes *whole;
    rdr_resolution resolution;
    rdr_volumes parts[RDR_MIRROR_SETS];
    double *power_w; /**< [drive], all zero between uses. */
    task *tasks;
    size_t count;
} task_list;

static rdr_status add_task(task_list *list, size_t drive, rdr_error *err) {
    const rdr_package *package = list->whole->system.package;
    list->power_w[drive] = 1.0;
    const rdr_mirrors mirrors = list->resolution.mirrors =
        rdr_package_mirrors(package, list->power_w, list->power_w[package->input_count]);
    list->power_w[drive] = 0.0;
    rdr_volumes *part = &list->parts[mirrors];
    list->tasks[list->count++] = (task){drive, mirrors ? part : list->whole,
                                        drive == 0 || drive == (size_t)package->input_count, 0.0};
    return mirrors && !part->system.package
               ? rdr_volumes_build(package, &list->resolution, part, err)
               : RDR_OK;
}

static rdr_status do_task(task *own, rdr_subspace *space, rdr_poles *poles, rdr_error *err) {
    if (space->system != &own->volumes->system) {
        rdr_subspace_clear(space);
        RDR_TRY(rdr_subspace_init(space, own->volumes, err));
    }
    return rdr_subspace_project(space, own->drive, &poles[own->drive],
                                own->measures_error ? &own->error : NULL, err);
}

/** If several fail it reports the first, so that threads do not change the message. */
static rdr_status do_tasks(const task_list *list, rdr_projection *projection, rdr_error *err) {
    size_t first_failed = list->count;
    rdr_status result = RDR_OK;
#pragma omp parallel num_threads(rdr_solving_threads(list->whole->system.mesh.count, list->count))
    {
        rdr_subspace space = {0};
        rdr_error own;
        rdr_status status = RDR_OK;
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < list->count; i++) {
            if (status == RDR_OK)
                status = do_task(&list->tasks[i], &space, projection->poles, &own);
#pragma omp critical(rdr_thermal_projection)
            if (status != RDR_OK && i < first_failed) {
                first_failed = i;
                result = status;
                *err = own;
            }
        }
        rdr_subspace_clear(&space);
    }
    for (size_t i = 0; i < list->count; i++)
        projection->error = fmax(projection->error, list->tasks[i].error);
    return result;
}

static void mirror_poles(const rdr_mirror_image *image, rdr_projection *projection,
                         rdr_poles *poles) {
    const rdr_poles *original = &projection->poles[image->original];
    if (original == poles) return;
    double complex *residue = poles->residue;
    *poles = *original;
    poles->residue = residue;
    for (size_t sensor = 0; sensor < projection->responses.sensor_count; sensor++) {
        const size_t like =
            sensor < projection->responses.probe_count ? (size_t)image->probes[sensor] : sensor;
        memcpy(&residue[sensor * RDR_MAX_ORDER], &original->residue[like * RDR_MAX_ORDER],
               RDR_MAX_ORDER * sizeof *residue);
    }
}

static rdr_status project_drives(const rdr_volumes *volumes, const rdr_resolution *resolution,
                                 rdr_projection *projection, rdr_error *err) {
    const rdr_package *package = volumes->system.package;
    const size_t inputs = (size_t)package->input_count;
    rdr_arena *arena = &projection->arena;
    const rdr_mirror_image *images = rdr_package_mirror_images(package, arena);
    task_list list = {.whole = volumes,
                      .resolution = *resolution,
                      .power_w = RDR_NEW(arena, double, inputs + 1),
                      .tasks = RDR_NEW(arena, task, inputs + 1)};
    rdr_status status = arena->failed ? rdr_out_of_memory(err) : RDR_OK;
    for (size_t drive = 0; status == RDR_OK && drive <= inputs; drive++)
        if (drive == inputs || (size_t)images[drive].original == drive)
            status = add_task(&list, drive, err);
    if (status == RDR_OK) status = do_tasks(&list, projection, err);
    for (size_t input = 0; status == RDR_OK && input < inputs; input++)
        mirror_poles(&images[input], projection, &projection->poles[input]);
    for (size_t i = 0; i < RDR_MIRROR_SETS; i++)
        rdr_volumes_clear(&list.parts[i]);
    return status;
}

static double highest_rise_k(const rdr_projection *projection, const rdr_package *package) {
    double highest_k = 0.0;
    for (size_t probe = 0; probe < projection->responses.probe_count; probe++) {
        double rise_k = 0.0;
        for (size_t drive = 0; drive < projection->responses.drive_count; drive++) {
            const rdr_poles *poles = &projection->poles[drive];
            const double level = rdr_nominal_drive(package, drive);
            for (size_t j = 0; j < poles->order; j++)
                rise_k +=
                    level * creal(poles->residue[probe * RDR_MAX_ORDER + j] / poles->rate_per_s[j]);
        }
        highest_k = fmax(highest_k, rise_k);
    }
    return highest_k;
}

/** Finds the range of rates, and turns the outflow into its backlog. */
static void finish(rdr_projection *projection, const rdr_system *system, double *outflow_w) {
    rdr_responses *responses = &projection->responses;
    responses->slowest_per_s = responses->fastest_per_s =
        system->cooling_w_per_k / system->capacity_j_per_k;
    for (size_t drive = 0; drive < responses->drive_count; drive++) {
        const rdr_poles *poles = &projection->poles[drive];
        double complex *outflow =
            &poles->residue[(responses->probe_count + RDR_SENSOR_OUTFLOW) * RDR_MAX_ORDER];
        for (size_t j = 0; j < poles->order; j++) {
            outflow[j] /= poles->rate_per_s[j];
            outflow_w[drive] += creal(outflow[j]);
            responses->slowest_per_s = fmin(responses->slowest_per_s, creal(poles->rate_per_s[j]));
            responses->fastest_per_s = fmax(responses->fastest_per_s, creal(poles->rate_per_s[j]));
        }
    }
    responses->steady_outflow_w = outflow_w;
    responses->aim = FIT_AIM_K / fmax(highest_rise_k(projection, system->package), FIT_AIM_K);
}

rdr_status rdr_project(const rdr_volumes *volumes, const rdr_resolution *resolution,
                       rdr_projection *projection, rdr_error *err) {
    const rdr_package *package = volumes->system.package;
    const size_t sensors = volumes->system.sensor_count, drives = (size_t)package->input_count + 1;
    if ((int64_t)package->probe_count * package->input_count > MAX_PAIRS)
        return rdr_fail_key(err, "thermal.layers",
                            "%d probes and %d inputs are too many for layers or cooling that are "
                            "not uniform: their product may be %d",
                            package->probe_count, package->input_count, MAX_PAIRS);
    projection->responses = (rdr_responses){.source = projection,
                                            .probe_count = (size_t)package->probe_count,
                                            .sensor_count = sensors,
                                            .drive_count = drives,
                                            .row_count = sensors * drives,
                                            .sample = sample,
                                            .combine = combine,
                                            .feeds_tuners = feeds_tuners};
    rdr_arena *arena = &projection->arena;
    double *outflow_w = RDR_NEW(arena, double, drives);
    projection->poles = RDR_NEW(arena, rdr_poles, drives);
    for (size_t drive = 0; !arena->failed && drive < drives; drive++)
        projection->poles[drive].residue = RDR_NEW(arena, double complex, sensors *RDR_MAX_ORDER);
    if (arena->failed) return rdr_out_of_memory(err);
    RDR_TRY(project_drives(volumes, resolution, projection, err));
    finish(projection, &volumes->system, outflow_w);
    return RDR_OK;
}
