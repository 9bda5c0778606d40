/* Keeps reduced models on disk, named by a hash of all that they depend on. A file is a header, the
 * unpowered temperatures, the gains, the residues and a checksum, in this machine's byte order. */
#include "thermal/model.h"

#include "core/file.h"
#include "core/random.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Raise it with any change to the file, or to the numbers that a package leads to. */
enum { FORMAT = 3 };

typedef struct {
    uint64_t name, check;
} digest;

typedef struct {
    digest key;
    rdr_grid_plan plan;
    double series_error, series_error_k;
    uint64_t terms;
    double slowest_per_s, error, slope_error, projection_error, rate_per_s[RDR_CURVE_MAX_TERMS];
} header;

static void add_bytes(digest *key, const void *bytes, size_t size) {
    key->name = rdr_mix_bytes(key->name, bytes, size);
    key->check = rdr_mix_bytes(key->check, bytes, size);
}

#define ADD_NUMBERS(key, ...) \
    add_bytes((key), (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}))

static void add_region(digest *key, const rdr_region *region) {
    ADD_NUMBERS(key, region->layer);
    add_bytes(key, region->span, sizeof region->span);
}

static void add_face(digest *key, rdr_cooling cooling, const rdr_face_variation *face) {
    ADD_NUMBERS(key, cooling.h_w_per_m2_k, cooling.temperature_c, face->cells[0], face->cells[1],
                face->warming_k[0], face->warming_k[1], face->flow_w_per_k[0],
                face->flow_w_per_k[1]);
    if (face->h_w_per_m2_k)
        add_bytes(key, face->h_w_per_m2_k,
                  (size_t)face->cells[0] * (size_t)face->cells[1] * sizeof(double));
}

static void add_layer(digest *key, const rdr_package_layer *layer) {
    ADD_NUMBERS(key, layer->thickness_m, layer->own.lateral_w_per_m_k,
                layer->own.vertical_w_per_m_k, layer->own.capacity_j_per_m3_k, layer->cells,
                layer->patch_count);
    add_bytes(key, &layer->fill, sizeof layer->fill);
    for (int32_t i = 0; i < layer->patch_count; i++) {
        add_bytes(key, layer->patches[i].span, sizeof layer->patches[i].span);
        add_bytes(key, &layer->patches[i].medium, sizeof(rdr_medium));
    }
}

static digest digest_of(const rdr_thermal_model *model) {
    const rdr_package *package = &model->package;
    digest key = {FORMAT, ~(uint64_t)FORMAT};
    add_bytes(&key, RDR_VERSION, sizeof RDR_VERSION);
    ADD_NUMBERS(&key, package->size_m[0], package->size_m[1], package->grid[0], package->grid[1],
                rdr_grid_tolerance_k(package), package->layer_count, package->block_count,
                package->input_count, package->probe_count);
    /* With uniform layers only the full solver plans a mesh. */
    ADD_NUMBERS(&key, model->solver == RDR_SOLVER_FULL && rdr_package_is_uniform(package));
    add_face(&key, package->top, &package->top_variation);
    add_face(&key, package->bottom, &package->bottom_variation);
    for (int32_t i = 0; i < package->layer_count; i++)
        add_layer(&key, &package->layers[i]);
    for (int32_t i = 0; i < package->block_count; i++) {
        add_region(&key, &package->blocks[i].region);
        ADD_NUMBERS(&key, package->blocks[i].input, package->blocks[i].power_w);
    }
    for (int32_t i = 0; i < package->probe_count; i++)
        add_region(&key, &package->probe_regions[i]);
    for (size_t i = 0; i < (size_t)package->input_count; i++)
        ADD_NUMBERS(&key, rdr_nominal_drive(package, i));
    return key;
}

static bool find_path(const rdr_package *package, digest key, char path[PATH_MAX]) {
    const char *folder = package->settings.cache;
    return folder &&
           snprintf(path, PATH_MAX, "%s/%016" PRIx64 ".model", folder, key.name) < PATH_MAX;
}

/** Where each part of a file starts, in bytes. */
typedef struct {
    size_t unpowered, gain, residue, checksum, end;
} sections;

static sections sections_of(const rdr_package *package, size_t terms) {
    const size_t probes = (size_t)package->probe_count;
    const size_t gains = (probes + RDR_ENERGY_SENSORS) * ((size_t)package->input_count + 1);
    sections at = {.unpowered = sizeof(header)};
    at.gain = at.unpowered + probes * sizeof(double);
    at.residue = at.gain + gains * sizeof(double);
    at.checksum = at.residue + gains * terms * sizeof(double);
    at.end = at.checksum + sizeof(uint64_t);
    return at;
}

uint64_t rdr_cache_checksum(const void *bytes, size_t size) {
    return rdr_mix_bytes(FORMAT, bytes, size);
}

static bool unpack(const char *bytes, size_t size, digest key, rdr_thermal_model *model) {
    header head;
    uint64_t checksum = 0;
    if (size < sizeof head) return false;
    memcpy(&head, bytes, sizeof head);
    if (head.key.name != key.name || head.key.check != key.check || head.terms == 0 ||
        head.terms > RDR_CURVE_MAX_TERMS || head.terms % RDR_LANES != 0)
        return false;
    const sections at = sections_of(&model->package, head.terms);
    if (size != at.end) return false;
    memcpy(&checksum, bytes + at.checksum, sizeof checksum);
    if (checksum != rdr_cache_checksum(bytes, at.checksum)) return false;
    rdr_reduced reduced = {
        .terms = head.terms,
        .sensor_count = (size_t)model->package.probe_count + RDR_ENERGY_SENSORS,
        .drive_count = (size_t)model->package.input_count + 1,
        .slowest_per_s = head.slowest_per_s,
        .gain = rdr_arena_copy(&model->arena, bytes + at.gain,
                               (at.residue - at.gain) / sizeof(double), sizeof(double)),
        .residue = rdr_arena_copy(&model->arena, bytes + at.residue,
                                  (at.checksum - at.residue) / sizeof(double), sizeof(double)),
        .error = head.error,
        .slope_error = head.slope_error,
        .projection_error = head.projection_error,
    };
    if (model->arena.failed) return false;
    memcpy(reduced.rate_per_s, head.rate_per_s, sizeof head.rate_per_s);
    memcpy(model->unpowered_c, bytes + at.unpowered, at.gain - at.unpowered);
    model->reduced = reduced;
    model->plan = head.plan;
    model->info.grid_error = head.series_error;
    model->info.grid_error_k = head.series_error_k;
    return true;
}

bool rdr_cache_load(rdr_thermal_model *model) {
    const digest key = digest_of(model);
    const size_t limit = sections_of(&model->package, RDR_CURVE_MAX_TERMS).end;
    char path[PATH_MAX], *bytes = NULL;
    size_t size = 0;
    rdr_error ignored;
    if (!find_path(&model->package, key, path) ||
        rdr_read_bytes(path, limit, &bytes, &size, &ignored) != RDR_OK)
        return false;
    const bool loaded = unpack(bytes, size, key, model);
    free(bytes);
    return loaded;
}

/** Whether a build takes over some 10 ms, judged by size so that the machine's load has no say. */
static bool is_worth_keeping(const rdr_thermal_model *model) {
    const int32_t *cells = model->plan.cells;
    return (double)model->reduced.drive_count * cells[0] * cells[1] * cells[RDR_Z] >= 1e4 ||
           model->package.block_count >= 32;
}

void rdr_cache_store(const rdr_thermal_model *model) {
    const rdr_reduced *reduced = &model->reduced;
    header head = {.key = digest_of(model),
                   .plan = model->plan,
                   .series_error = model->info.grid_error,
                   .series_error_k = model->info.grid_error_k,
                   .terms = reduced->terms,
                   .slowest_per_s = reduced->slowest_per_s,
                   .error = reduced->error,
                   .slope_error = reduced->slope_error,
                   .projection_error = reduced->projection_error};
    memcpy(head.rate_per_s, reduced->rate_per_s, sizeof head.rate_per_s);
    char path[PATH_MAX];
    rdr_error ignored;
    if (!is_worth_keeping(model) || !find_path(&model->package, head.key, path) ||
        rdr_make_folder(model->package.settings.cache, &ignored) != RDR_OK)
        return;
    const sections at = sections_of(&model->package, reduced->terms);
    char *bytes = malloc(at.end);
    if (!bytes) return;
    memcpy(bytes, &head, sizeof head);
    memcpy(bytes + at.unpowered, model->unpowered_c, at.gain - at.unpowered);
    memcpy(bytes + at.gain, reduced->gain, at.residue - at.gain);
    memcpy(bytes + at.residue, reduced->residue, at.checksum - at.residue);
    const uint64_t checksum = rdr_cache_checksum(bytes, at.checksum);
    memcpy(bytes + at.checksum, &checksum, sizeof checksum);
    rdr_write_file(path, bytes, at.end, &ignored);
    free(bytes);
}
