/* The plant's life, and the order in which its packages advance. */
#include "cosim/plant_state.h"

#include <omp.h>
#include <stdlib.h>

/* Fewer probes at one instant are done before another thread has taken up its share. */
enum { LEAST_SHARED_PROBES = 24 };

static rdr_status schedule(rdr_plant *plant, int32_t set, rdr_error *err) {
    const rdr_time next = rdr_live_package_next(plant->twins.sets[set].live);
    if (next == plant->wakes[set]) return RDR_OK;
    plant->wakes[set] = next;
    if (next == RDR_NEVER || rdr_queue_push(&plant->queue, next, (uint64_t)set)) return RDR_OK;
    return rdr_out_of_memory(err);
}

static rdr_time next_wake(rdr_plant *plant) {
    rdr_queue *queue = &plant->queue;
    while (queue->count && plant->wakes[queue->events[0].payload] != queue->events[0].time)
        rdr_queue_pop(queue);
    return rdr_queue_next(queue);
}

rdr_time rdr_plant_next(rdr_plant *plant) {
    return rdr_earlier(next_wake(plant), plant->twins.touched_count ? plant->powered : RDR_NEVER);
}

static rdr_status apply_powers(rdr_plant *plant, rdr_error *err) {
    if (plant->twins.touched_count == 0) return RDR_OK;
    int32_t count = 0;
    RDR_TRY(rdr_twins_apply(&plant->twins, plant->powered, plant->sets, &count, err));
    for (int32_t i = 0; i < count; i++)
        RDR_TRY(schedule(plant, plant->sets[i], err));
    return RDR_OK;
}

rdr_status rdr_plant_set_power(rdr_plant *plant, int32_t gpu, double power_w, rdr_time now,
                               rdr_error *err) {
    if (now != plant->powered) RDR_TRY(apply_powers(plant, err));
    plant->powered = now;
    rdr_twins_set_power(&plant->twins, gpu, power_w);
    return RDR_OK;
}

static rdr_status pass_on(rdr_plant *plant, int32_t package, const rdr_news *news, rdr_error *err) {
    const rdr_plant_sink *sink = &plant->sink;
    const int32_t probe = package * plant->package->probe_count + news->probe;
    if (news->kind == RDR_NEWS_CAPACITY)
        return rdr_stall_log_set(&sink->observer->stalls, probe, news->capacity, news->time, err);
    if (news->kind == RDR_NEWS_CONDITION)
        return sink->changed ? sink->changed(sink->context, sink->observer->probes[probe].gpu,
                                             news->time, err)
                             : RDR_OK;
    const rdr_curve *ended = &rdr_twins_live(&plant->twins, package)->followers[news->probe].ended;
    const rdr_listener *listener = sink->observer ? &sink->observer->listener : NULL;
    if (listener && listener->piece)
        RDR_TRY(listener->piece(listener->context, probe, ended, news->time, err));
    return sink->pieces.piece
               ? sink->pieces.piece(sink->pieces.context, probe, ended, news->time, err)
               : RDR_OK;
}

static int compare_numbers(const void *a, const void *b) {
    const int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

/* In order of probe, so that neither twins nor threads change a result. */
static rdr_status spread_news(rdr_plant *plant, int32_t set_count, rdr_error *err) {
    const rdr_twins *twins = &plant->twins;
    size_t count = 0;
    for (int32_t i = 0; i < set_count; i++) {
        const rdr_twin_set *set = &twins->sets[plant->sets[i]];
        for (int32_t package = set->first; package != RDR_NO_PACKAGE && set->live->news_count;
             package = twins->twins[package].next)
            plant->tellers[count++] = package;
    }
    if (count > 1) qsort(plant->tellers, count, sizeof *plant->tellers, compare_numbers);
    for (size_t i = 0; i < count; i++) {
        const rdr_live_package *live = rdr_twins_live(twins, plant->tellers[i]);
        for (size_t item = 0; item < live->news_count; item++)
            RDR_TRY(pass_on(plant, plant->tellers[i], &live->news[item], err));
    }
    return RDR_OK;
}

static rdr_live_package *live_at(const rdr_plant *plant, int32_t index) {
    return plant->twins.sets[plant->sets[index]].live;
}

static bool repays_threads(const rdr_plant *plant, int32_t count, rdr_time now) {
    if (count < 2 || omp_get_num_threads() < 2) return false;
    int32_t due = 0;
    for (int32_t i = 0; i < count && due < LEAST_SHARED_PROBES; i++)
        due += rdr_live_package_due(live_at(plant, i), now);
    return due >= LEAST_SHARED_PROBES;
}

static rdr_status advance_sets(const rdr_plant *plant, int32_t first, int32_t end, rdr_time now,
                               rdr_error *err) {
    for (int32_t i = first; i < end; i++)
        RDR_TRY(rdr_live_package_advance(live_at(plant, i), now, err));
    return RDR_OK;
}

/* Tasks, unlike a parallel loop, never wait for a thread that is busy elsewhere. */
static rdr_status advance_on_threads(rdr_plant *plant, int32_t count, rdr_time now,
                                     rdr_error *err) {
    rdr_status status = RDR_OK;
    const int32_t threads = omp_get_num_threads(),
                  batch = (count + 2 * threads - 1) / (2 * threads);
    int32_t failed = count;
#pragma omp taskgroup
    for (int32_t first = 0; first < count; first += batch) {
#pragma omp task default(shared) firstprivate(first)
        {
            rdr_error own;
            const rdr_status outcome = advance_sets(
                plant, first, first + batch < count ? first + batch : count, now, &own);
            if (outcome != RDR_OK) {
#pragma omp critical(rdr_plant_failure)
                if (first < failed) {
                    failed = first;
                    status = outcome;
                    *err = own;
                }
            }
        }
    }
    return status;
}

static rdr_status run_instant(rdr_plant *plant, rdr_time now, rdr_error *err) {
    int32_t count = 0;
    while (next_wake(plant) == now) {
        const int32_t set = (int32_t)rdr_queue_pop(&plant->queue).payload;
        plant->wakes[set] = RDR_NEVER;
        plant->sets[count++] = set;
    }
    if (plant->rules.samples) rdr_samples_make_room(plant->rules.samples, now);
    RDR_TRY(repays_threads(plant, count, now) ? advance_on_threads(plant, count, now, err)
                                              : advance_sets(plant, 0, count, now, err));
    for (int32_t i = 0; i < count; i++)
        RDR_TRY(schedule(plant, plant->sets[i], err));
    return spread_news(plant, count, err);
}

rdr_status rdr_plant_advance(rdr_plant *plant, rdr_time until, rdr_error *err) {
    if (plant->powered <= until) RDR_TRY(apply_powers(plant, err));
    for (rdr_time now = next_wake(plant); now <= until && now != RDR_NEVER; now = next_wake(plant))
        RDR_TRY(run_instant(plant, now, err));
    return RDR_OK;
}

rdr_status rdr_plant_sync(rdr_plant *plant, rdr_time now, rdr_error *err) {
    RDR_TRY(rdr_plant_advance(plant, now, err));
    for (int32_t set = 0; set < plant->twins.set_count; set++) {
        rdr_live_package_refresh(plant->twins.sets[set].live, now);
        RDR_TRY(schedule(plant, set, err));
    }
    RDR_TRY(run_instant(plant, now, err));
    rdr_observer *observer = plant->sink.observer;
    for (int32_t probe = 0; observer && probe < observer->probe_count; probe++) {
        const rdr_follower *self = rdr_plant_follower(plant, probe);
        observer->probes[probe].extremes = self->extremes;
        observer->probes[probe].final_c = rdr_curve_at(&self->curve, 0).value_c;
        if (self->bank) rdr_observer_tally(observer, probe, self->bank);
    }
    return rdr_twins_share_samples(&plant->twins, err);
}

void rdr_plant_mark(rdr_plant *plant, rdr_time now) {
    for (int32_t set = 0; set < plant->twins.set_count; set++)
        rdr_thermal_mark(plant->twins.sets[set].live->heat, now);
}

rdr_status rdr_plant_leap(rdr_plant *plant, double share, rdr_time marked_at, rdr_time now,
                          rdr_error *err) {
    for (int32_t set = 0; set < plant->twins.set_count; set++) {
        rdr_live_package_leap(plant->twins.sets[set].live, share, marked_at, now);
        RDR_TRY(schedule(plant, set, err));
    }
    return rdr_plant_sync(plant, now, err);
}

const rdr_bank *rdr_plant_bank(const rdr_plant *plant, int32_t probe) {
    return rdr_plant_follower(plant, probe)->bank;
}

int32_t rdr_plant_distinct_packages(const rdr_plant *plant) {
    return plant->twins.set_count;
}

rdr_status rdr_plant_check_energy(rdr_plant *plant, rdr_time now, rdr_error *err) {
    RDR_TRY(apply_powers(plant, err));
    for (int32_t set = 0; set < plant->twins.set_count; set++)
        RDR_TRY(rdr_thermal_check_energy(plant->twins.sets[set].live->heat, now, err));
    return RDR_OK;
}

static void map_package(rdr_plant *plant, int32_t *input_of_gpu) {
    const rdr_thermal_info *info = plant->package;
    for (int32_t input = 0; input < info->input_count; input++)
        if (info->inputs[input].gpu >= 0) input_of_gpu[info->inputs[input].gpu] = input;
    plant->rules.input_of_gpu = input_of_gpu;
    for (int32_t gpu = 0; gpu < info->gpus; gpu++)
        plant->first_bank[gpu] = RDR_NO_PROBE;
    for (int32_t probe = 0; probe < info->probe_count; probe++) {
        const int32_t gpu = info->probes[probe].gpu;
        if (gpu < 0) continue;
        plant->next_bank[probe] = plant->first_bank[gpu];
        plant->first_bank[gpu] = probe;
    }
}

static rdr_status start(rdr_plant *plant, const rdr_plant_def *def, int32_t packages,
                        rdr_error *err) {
    const rdr_thermal_info *info = plant->package;
    rdr_arena *arena = &plant->arena;
    plant->wakes = RDR_NEW(arena, rdr_time, packages);
    plant->sets = RDR_NEW(arena, int32_t, packages);
    plant->tellers = RDR_NEW(arena, int32_t, packages);
    plant->first_bank = RDR_NEW(arena, int32_t, info->gpus);
    plant->next_bank = RDR_NEW(arena, int32_t, info->probe_count);
    int32_t *input_of_gpu = RDR_NEW(arena, int32_t, info->gpus);
    double *start_w = RDR_NEW(arena, double, packages * info->gpus);
    if (arena->failed) return rdr_out_of_memory(err);
    map_package(plant, input_of_gpu);
    for (int32_t gpu = 0; gpu < packages * info->gpus; gpu++)
        start_w[gpu] = gpu < def->gpus ? def->start_w[gpu] : def->idle_w;
    for (int32_t set = 0; set < packages; set++)
        plant->wakes[set] = RDR_NEVER;
    /* Each bank of a population has rings of its own. */
    const bool shared = def->shares_twins &&
                        !(def->photonics && rdr_photonics_describe(def->photonics)->has_population);
    RDR_TRY(rdr_twins_start(&plant->twins, &plant->rules, packages, start_w, shared, err));
    for (int32_t set = 0; set < plant->twins.set_count; set++)
        RDR_TRY(schedule(plant, set, err));
    rdr_observer *observer = plant->sink.observer;
    for (int32_t probe = 0; observer && probe < observer->probe_count; probe++)
        if (rdr_plant_bank(plant, probe))
            rdr_observer_tally(observer, probe, rdr_plant_bank(plant, probe));
    return RDR_OK;
}

rdr_status rdr_plant_create(const rdr_plant_def *def, int32_t packages, rdr_plant_sink sink,
                            rdr_plant **plant, rdr_error *err) {
    rdr_plant *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    rdr_observer *observer = sink.observer;
    *made = (rdr_plant){
        .rules = {.thermal = def->thermal,
                  .photonics = def->photonics,
                  .idle_w = def->idle_w,
                  .cold = def->cold,
                  .neighbour_lag = def->neighbour_lag,
                  .keeps_extremes = observer != NULL,
                  .tells_pieces = sink.pieces.piece || (observer && observer->listener.piece),
                  .samples = observer && observer->samples.interval ? &observer->samples : NULL},
        .sink = sink,
        .package = rdr_thermal_describe(def->thermal)};
    const rdr_status status = start(made, def, packages, err);
    if (status == RDR_OK)
        *plant = made;
    else
        rdr_plant_free(made);
    return status;
}

void rdr_plant_free(rdr_plant *plant) {
    if (!plant) return;
    rdr_twins_clear(&plant->twins);
    rdr_queue_clear(&plant->queue);
    rdr_arena_clear(&plant->arena);
    free(plant);
}
