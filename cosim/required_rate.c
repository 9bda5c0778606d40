#include "cosim/required_rate.h"

#include "core/parallel.h"
#include "cosim/heat/package_power.h"
#include "cosim/record/history.h"

#include <stdlib.h>

/* After this many of the slowest time constant, the temperatures repeat. */
static const double SETTLING_TIME_CONSTANTS = 5;
/* A timeline is repeated for at most this many changes of one package's power. */
static const double MOST_REPEATED_CHANGES = 4e5;
/* To bound the memory, the temperatures are judged in stretches of this many pieces. The tuner
 * starts each one aligned, so the next begins before it ends. */
enum { STRETCH_PIECES = 1 << 17, OVERLAP_PIECES = STRETCH_PIECES / 4 };

typedef struct {
    rdr_power_change *changes; /* with the package's own GPU numbers */
    size_t count, capacity;
} timeline;

static rdr_status split_by_package(const rdr_power_log *log, int32_t gpus, timeline *timelines,
                                   rdr_error *err) {
    for (size_t i = 0; i < log->count; i++) {
        rdr_power_change change = log->changes[i];
        timeline *own = &timelines[change.gpu / gpus];
        change.gpu %= gpus;
        if (!RDR_RESERVE(own->changes, own->capacity, own->count + 1))
            return rdr_out_of_memory(err);
        own->changes[own->count++] = change;
    }
    return RDR_OK;
}

static bool same_timeline(const timeline *a, const timeline *b) {
    for (size_t i = 0; i < a->count && a->count == b->count; i++)
        if (a->changes[i].time != b->changes[i].time || a->changes[i].gpu != b->changes[i].gpu ||
            a->changes[i].power_w != b->changes[i].power_w)
            return false;
    return a->count == b->count;
}

/* The search on one timeline of the whole system. */
typedef struct {
    const rdr_run_def *def;
    const rdr_power_log *log;
    double rate_k_per_s;
    rdr_history *stretch, *next; /* `next` is NULL outside their overlap */
    size_t pieces;               /* in `stretch` */
} search;

static int32_t repeats_needed(const search *self, const timeline *power) {
    const rdr_run_def *def = self->def;
    if (self->log->is_sequence && def->length.iterations > 0) return 1;
    const double settling_s =
        SETTLING_TIME_CONSTANTS *
        rdr_thermal_describe(def->hardware.heat.thermal)->slowest_time_constant_s;
    const double length_s = rdr_seconds(self->log->end);
    const double most = def->length.iterations > 0
                            ? def->length.iterations
                            : MOST_REPEATED_CHANGES / (double)(power->count + 1);
    const double wanted = !self->log->is_sequence + ceil(settling_s / length_s);
    return (int32_t)fmax(1, fmin(fmin(most, RDR_TIME_LIMIT_S / length_s), wanted));
}

static rdr_status judge_stretch(search *self, rdr_error *err) {
    const rdr_heat_model *heat = &self->def->hardware.heat;
    const rdr_thermal_info *package = rdr_thermal_describe(heat->thermal);
    for (int32_t probe = 0; probe < package->probe_count; probe++) {
        const rdr_probe_history temperature = rdr_history_probe(self->stretch, probe);
        RDR_TRY(rdr_required_rate(heat->photonics, &temperature, false, &self->rate_k_per_s, err));
    }
    rdr_history_free(self->stretch);
    self->stretch = self->next;
    self->next = NULL;
    self->pieces = OVERLAP_PIECES;
    return rdr_progress_update(self->def->progress, "required rate", 0, 0, err);
}

static rdr_status add_piece(void *context, int32_t probe, const rdr_curve *curve, rdr_time until,
                            rdr_error *err) {
    search *self = context;
    const rdr_thermal_info *package = rdr_thermal_describe(self->def->hardware.heat.thermal);
    if (package->probes[probe].gpu < 0) return RDR_OK;
    if (self->pieces == STRETCH_PIECES) RDR_TRY(judge_stretch(self, err));
    if (self->pieces++ == STRETCH_PIECES - OVERLAP_PIECES)
        RDR_TRY(rdr_history_create(package->probe_count, &self->next, err));
    if (self->next)
        RDR_TRY(rdr_history_sink(self->next).piece(self->next, probe, curve, until, err));
    return rdr_history_sink(self->stretch).piece(self->stretch, probe, curve, until, err);
}

static rdr_status play(rdr_packages *packages, const timeline *power, rdr_time length,
                       int32_t repeats, rdr_error *err) {
    for (int32_t repeat = 0; repeat < repeats; repeat++) {
        for (size_t i = 0; i < power->count; i++) {
            const rdr_time now = repeat * length + power->changes[i].time;
            RDR_TRY(rdr_packages_advance(packages, now - 1, err));
            RDR_TRY(rdr_packages_set_power(packages, power->changes[i].gpu,
                                           (rdr_new_power){.power_w = power->changes[i].power_w},
                                           now, err));
        }
    }
    return rdr_packages_sync(packages, repeats * length, err);
}

static rdr_status raise_for_package(search *self, const rdr_packages_def *one,
                                    const timeline *power, rdr_error *err) {
    rdr_packages *packages = NULL;
    self->pieces = 0;
    RDR_TRY(rdr_history_create(rdr_thermal_describe(one->model.thermal)->probe_count,
                               &self->stretch, err));
    rdr_status status = rdr_packages_create(
        one, 1, (rdr_packages_sink){.pieces = {add_piece, self}}, &packages, err);
    if (status == RDR_OK)
        status = play(packages, power, self->log->end, repeats_needed(self, power), err);
    if (status == RDR_OK) status = judge_stretch(self, err);
    rdr_packages_free(packages);
    rdr_history_free(self->stretch);
    rdr_history_free(self->next);
    self->stretch = self->next = NULL;
    return status;
}

/* The packages start as the closed loop's do. */
static rdr_status raise_for_all(search *self, timeline *timelines, int32_t packages,
                                double *start_w, rdr_error *err) {
    const rdr_heat_model *heat = &self->def->hardware.heat;
    const int32_t gpus = rdr_thermal_describe(heat->thermal)->gpus;
    rdr_power_levels power;
    RDR_TRY(rdr_power_levels_of(&self->def->ideal->power, heat->start, start_w, &power, err));
    rdr_packages_def one = rdr_packages_define(*heat, power);
    one.model.photonics = NULL;
    RDR_TRY(split_by_package(self->log, gpus, timelines, err));
    for (int32_t package = 0; package < packages; package++) {
        if (package > 0) {
            one.power.start_w += gpus;
            one.power.gpus -= gpus;
        }
        bool seen = false;
        for (int32_t other = 0; other < package && !seen; other++)
            seen = same_timeline(&timelines[other], &timelines[package]);
        if (!seen) RDR_TRY(raise_for_package(self, &one, &timelines[package], err));
    }
    return RDR_OK;
}

static rdr_status search_timeline(void *context, size_t replica, rdr_error *err) {
    search *self = (search *)context + replica;
    const int32_t packages =
        rdr_package_count(rdr_thermal_describe(self->def->hardware.heat.thermal), self->log->gpus);
    rdr_arena arena = {0};
    timeline *timelines = RDR_NEW(&arena, timeline, packages);
    double *start_w = RDR_NEW(&arena, double, self->log->gpus);
    const rdr_status status = timelines && start_w
                                  ? raise_for_all(self, timelines, packages, start_w, err)
                                  : rdr_out_of_memory(err);
    for (int32_t package = 0; timelines && package < packages; package++)
        free(timelines[package].changes);
    rdr_arena_clear(&arena);
    return status;
}

rdr_status rdr_replicas_required_rate(const rdr_run_def *def, const rdr_replicas *replicas,
                                      double *rate_k_per_s, rdr_error *err) {
    search each[RDR_MOST_REPLICAS];
    for (size_t i = 0; i < replicas->count; i++)
        each[i] =
            (search){.def = def,
                     .log = rdr_run_varies(def) ? &replicas->ideal_power[i] : &def->ideal->power};
    RDR_TRY(rdr_run_parallel(replicas->count, def->threads, search_timeline, each, err));
    *rate_k_per_s = 0;
    for (size_t i = 0; i < replicas->count; i++)
        *rate_k_per_s = fmax(*rate_k_per_s, each[i].rate_k_per_s);
    return RDR_OK;
}
