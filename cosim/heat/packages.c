/* Advances the packages in order of time, and passes on what their ring banks do. */
#include "core/parallel.h"
#include "cosim/heat/neighbours.h"
#include "cosim/heat/packages_private.h"

#include <omp.h>
#include <stdlib.h>

/* With fewer probes due, one thread is done before another could have started. */
enum { LEAST_SHARED_PROBES = 24 };

static void schedule(const rdr_packages *all, int32_t set) {
    rdr_timers_set(&all->wakes, (size_t)set, all->identical.sets[set].state->next);
}

rdr_time rdr_packages_next(const rdr_packages *all) {
    return rdr_earlier(rdr_timers_next(&all->wakes),
                       all->identical.touched_count ? all->powered : RDR_NEVER);
}

static rdr_status apply_powers(rdr_packages *all, rdr_error *err) {
    if (all->identical.touched_count == 0) return RDR_OK;
    int32_t count = 0;
    RDR_TRY(rdr_identical_apply(&all->identical, all->powered, all->sets, &count, err));
    for (int32_t i = 0; i < count; i++)
        schedule(all, all->sets[i]);
    return RDR_OK;
}

rdr_status rdr_packages_set_power(rdr_packages *all, int32_t gpu, rdr_new_power power, rdr_time now,
                                  rdr_error *err) {
    if (now != all->powered) RDR_TRY(apply_powers(all, err));
    all->powered = now;
    rdr_identical_set_power(&all->identical, gpu, power);
    return RDR_OK;
}

static rdr_status pass_on(rdr_packages *all, int32_t package, const rdr_probe_event *event,
                          rdr_error *err) {
    const rdr_packages_sink *sink = &all->sink;
    const int32_t probe = package * all->package->probe_count + event->probe;
    if (event->kind == RDR_PROBE_CAPACITY)
        return rdr_stall_log_set(&sink->observer->stalls, probe, event->capacity, event->time, err);
    if (event->kind == RDR_PROBE_CONDITION)
        return sink->changed ? sink->changed(sink->context, sink->observer->probes[probe].gpu,
                                             event->time, err)
                             : RDR_OK;
    const rdr_curve *ended =
        &rdr_identical_state(&all->identical, package)->probes[event->probe].ended;
    const rdr_listener *listener = sink->observer ? &sink->observer->listener : NULL;
    if (listener && listener->piece)
        RDR_TRY(listener->piece(listener->context, probe, ended, event->time, err));
    return sink->pieces.piece
               ? sink->pieces.piece(sink->pieces.context, probe, ended, event->time, err)
               : RDR_OK;
}

static int compare_numbers(const void *a, const void *b) {
    const int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

/* In order of probe, so that neither the sharing of identical packages nor threads change a result.
 */
static rdr_status report_events(rdr_packages *all, int32_t set_count, rdr_error *err) {
    const rdr_identical *identical = &all->identical;
    size_t count = 0;
    for (int32_t i = 0; i < set_count; i++) {
        const rdr_identical_set *set = &identical->sets[all->sets[i]];
        for (int32_t package = set->first; package != RDR_NO_PACKAGE && set->state->event_count;
             package = identical->members[package].next)
            all->changed[count++] = package;
    }
    if (count > 1) qsort(all->changed, count, sizeof *all->changed, compare_numbers);
    for (size_t i = 0; i < count; i++) {
        const rdr_package_state *state = rdr_identical_state(identical, all->changed[i]);
        for (size_t item = 0; item < state->event_count; item++)
            RDR_TRY(pass_on(all, all->changed[i], &state->events[item], err));
    }
    return RDR_OK;
}

static rdr_package_state *state_at(const rdr_packages *all, int32_t index) {
    return all->identical.sets[all->sets[index]].state;
}

static bool is_worth_threads(const rdr_packages *all, int32_t count, rdr_time now) {
    if (count < 2 || omp_get_num_threads() < 2) return false;
    int32_t due = 0;
    for (int32_t i = 0; i < count && due < LEAST_SHARED_PROBES; i++)
        due += rdr_package_state_due(state_at(all, i), now);
    return due >= LEAST_SHARED_PROBES;
}

static rdr_status advance_sets(const rdr_packages *all, int32_t first, int32_t end, rdr_time now,
                               rdr_error *err) {
    for (int32_t i = first; i < end; i++)
        RDR_TRY(rdr_package_state_advance(state_at(all, i), now, err));
    return RDR_OK;
}

typedef struct {
    const rdr_packages *all;
    int32_t count, per_batch;
    rdr_time now;
} due_sets;

static rdr_status advance_batch(void *context, size_t index, rdr_error *err) {
    const due_sets *due = context;
    const int32_t first = (int32_t)index * due->per_batch, end = first + due->per_batch;
    return advance_sets(due->all, first, end < due->count ? end : due->count, due->now, err);
}

/* Within a team the batches are tasks, which never wait for a thread that is busy elsewhere. */
static rdr_status advance_on_threads(const rdr_packages *all, int32_t count, rdr_time now,
                                     rdr_error *err) {
    const int32_t threads = omp_get_num_threads();
    due_sets due = {all, count, (count + 2 * threads - 1) / (2 * threads), now};
    const int32_t batches = (count + due.per_batch - 1) / due.per_batch;
    return rdr_run_parallel((size_t)batches, threads, advance_batch, &due, err);
}

static rdr_status run_instant(rdr_packages *all, rdr_time now, rdr_error *err) {
    int32_t count = 0;
    while (rdr_timers_next(&all->wakes) == now) {
        const int32_t set = (int32_t)rdr_timers_first(&all->wakes);
        rdr_timers_set(&all->wakes, (size_t)set, RDR_NEVER);
        all->sets[count++] = set;
    }
    if (all->config.samples) rdr_samples_make_room(all->config.samples, now);
    RDR_TRY(is_worth_threads(all, count, now) ? advance_on_threads(all, count, now, err)
                                              : advance_sets(all, 0, count, now, err));
    for (int32_t i = 0; i < count; i++)
        schedule(all, all->sets[i]);
    return report_events(all, count, err);
}

rdr_status rdr_packages_advance(rdr_packages *all, rdr_time until, rdr_error *err) {
    if (all->powered <= until) RDR_TRY(apply_powers(all, err));
    for (rdr_time now = rdr_timers_next(&all->wakes); now <= until && now != RDR_NEVER;
         now = rdr_timers_next(&all->wakes))
        RDR_TRY(run_instant(all, now, err));
    return RDR_OK;
}

rdr_status rdr_packages_sync(rdr_packages *all, rdr_time now, rdr_error *err) {
    RDR_TRY(rdr_packages_advance(all, now, err));
    for (int32_t set = 0; set < all->identical.set_count; set++) {
        rdr_package_state_refresh(all->identical.sets[set].state, now);
        schedule(all, set);
    }
    RDR_TRY(run_instant(all, now, err));
    rdr_observer *observer = all->sink.observer;
    for (int32_t probe = 0; observer && probe < observer->probe_count; probe++) {
        const rdr_probe_state *self = rdr_packages_probe(all, probe);
        observer->probes[probe].extremes = self->extremes;
        observer->probes[probe].final_c = rdr_curve_at(&self->curve, 0).value_c;
        if (self->bank) rdr_observer_tally(observer, probe, self->bank);
    }
    return rdr_identical_share_samples(&all->identical, err);
}

void rdr_packages_mark(rdr_packages *all, rdr_time now) {
    for (int32_t set = 0; set < all->identical.set_count; set++)
        rdr_thermal_mark(all->identical.sets[set].state->heat, now);
}

rdr_status rdr_packages_leap(rdr_packages *all, double share, rdr_time marked_at, rdr_time now,
                             rdr_error *err) {
    for (int32_t set = 0; set < all->identical.set_count; set++) {
        rdr_package_state_leap(all->identical.sets[set].state, share, marked_at, now);
        schedule(all, set);
    }
    return rdr_packages_sync(all, now, err);
}

const rdr_curve *rdr_packages_curve(const rdr_packages *all, int32_t probe) {
    return &rdr_packages_probe(all, probe)->curve;
}

const rdr_bank *rdr_packages_bank(const rdr_packages *all, int32_t probe) {
    return rdr_packages_probe(all, probe)->bank;
}

int32_t rdr_packages_distinct(const rdr_packages *all) {
    return all->identical.set_count;
}

rdr_status rdr_packages_check_energy(rdr_packages *all, rdr_time now, rdr_error *err) {
    RDR_TRY(apply_powers(all, err));
    for (int32_t set = 0; set < all->identical.set_count; set++)
        RDR_TRY(rdr_thermal_check_energy(all->identical.sets[set].state->heat, now, err));
    return RDR_OK;
}

static void map_package(rdr_packages *all, int32_t *input_of_gpu) {
    const rdr_thermal_info *info = all->package;
    for (int32_t input = 0; input < info->input_count; input++)
        if (info->inputs[input].gpu >= 0) input_of_gpu[info->inputs[input].gpu] = input;
    all->config.input_of_gpu = input_of_gpu;
    for (int32_t gpu = 0; gpu < info->gpus; gpu++)
        all->first_bank[gpu] = RDR_NO_PROBE;
    for (int32_t probe = 0; probe < info->probe_count; probe++) {
        const int32_t gpu = info->probes[probe].gpu;
        if (gpu < 0) continue;
        all->next_bank[probe] = all->first_bank[gpu];
        all->first_bank[gpu] = probe;
    }
}

static rdr_status start(rdr_packages *all, const rdr_packages_def *def, int32_t packages,
                        rdr_error *err) {
    const rdr_thermal_info *info = all->package;
    rdr_arena *arena = &all->arena;
    rdr_timers_init(&all->wakes, (size_t)packages, arena);
    all->sets = RDR_NEW(arena, int32_t, packages);
    all->changed = RDR_NEW(arena, int32_t, packages);
    all->first_bank = RDR_NEW(arena, int32_t, info->gpus);
    all->next_bank = RDR_NEW(arena, int32_t, info->probe_count);
    int32_t *input_of_gpu = RDR_NEW(arena, int32_t, info->gpus);
    double *start_w = RDR_NEW(arena, double, packages * info->gpus);
    if (arena->failed) return rdr_out_of_memory(err);
    map_package(all, input_of_gpu);
    for (int32_t gpu = 0; gpu < packages * info->gpus; gpu++)
        start_w[gpu] = gpu < def->power.gpus ? def->power.start_w[gpu] : def->power.idle_w;
    /* Each bank of a population has rings of its own. */
    const bool shared =
        def->model.shares_identical &&
        !(def->model.photonics && rdr_photonics_describe(def->model.photonics)->has_population);
    RDR_TRY(rdr_identical_start(&all->identical, &all->config, packages, start_w, shared, err));
    for (int32_t set = 0; set < all->identical.set_count; set++)
        schedule(all, set);
    rdr_observer *observer = all->sink.observer;
    for (int32_t probe = 0; observer && probe < observer->probe_count; probe++)
        if (rdr_packages_bank(all, probe))
            rdr_observer_tally(observer, probe, rdr_packages_bank(all, probe));
    return RDR_OK;
}

rdr_packages_def rdr_packages_define(rdr_heat_model model, rdr_power_levels power) {
    return (rdr_packages_def){
        model, power, rdr_neighbour_lag(model.thermal, power.swing_w, model.neighbour_tolerance_k)};
}

rdr_status rdr_packages_create(const rdr_packages_def *def, int32_t count, rdr_packages_sink sink,
                               rdr_packages **all, rdr_error *err) {
    rdr_packages *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    rdr_observer *observer = sink.observer;
    *made = (rdr_packages){
        .config = {.thermal = def->model.thermal,
                   .photonics = def->model.photonics,
                   .may_stall = def->model.photonics &&
                                !rdr_photonics_describe(def->model.photonics)->never_stalls,
                   .idle_w = def->power.idle_w,
                   .cold = def->model.start == RDR_START_COOLANT,
                   .neighbour_lag = def->neighbour_lag,
                   .keeps_extremes = observer && !sink.skips_extremes,
                   .reports_pieces = sink.pieces.piece || (observer && observer->listener.piece),
                   .samples = observer && observer->samples.interval ? &observer->samples : NULL},
        .sink = sink,
        .package = rdr_thermal_describe(def->model.thermal)};
    const rdr_status status = start(made, def, count, err);
    if (status == RDR_OK)
        *all = made;
    else
        rdr_packages_free(made);
    return status;
}

void rdr_packages_free(rdr_packages *all) {
    if (!all) return;
    rdr_identical_clear(&all->identical);
    rdr_arena_clear(&all->arena);
    free(all);
}
