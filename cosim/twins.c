#include "cosim/twins.h"

#include <stdlib.h>
#include <string.h>

/* The powers that a package's GPUs are to have. Twins stay together if theirs have the same bits.
 */
typedef struct rdr_wish {
    int32_t set, package;
    const void *powers;
    size_t size;
} wish;

static int compare_powers(const wish *a, const wish *b) {
    if (a->set != b->set) return a->set < b->set ? -1 : 1;
    return memcmp(a->powers, b->powers, a->size);
}

static int compare_wishes(const void *left, const void *right) {
    const wish *a = left, *b = right;
    const int order = compare_powers(a, b);
    return order ? order : (a->package > b->package) - (a->package < b->package);
}

static wish wish_of(const rdr_twins *twins, int32_t package, const double *power_w) {
    const size_t gpus = (size_t)twins->gpus;
    return (wish){twins->twins[package].set, package, power_w + gpus * (size_t)package,
                  gpus * sizeof *power_w};
}

/* The end of the run of equal wishes from `first` on. */
static int32_t end_of_run(const rdr_twins *twins, int32_t first) {
    int32_t end = first + 1;
    while (end < twins->touched_count &&
           compare_powers(&twins->touched[first], &twins->touched[end]) == 0)
        end++;
    return end;
}

/* Makes a set, as yet without a live package, of those that wish the same. */
static rdr_twin_set *gather(rdr_twins *twins, int32_t first, int32_t end) {
    const wish *wishes = twins->touched;
    for (int32_t i = first; i < end; i++)
        twins->twins[wishes[i].package] =
            (rdr_twin){.set = twins->set_count,
                       .next = i + 1 < end ? wishes[i + 1].package : RDR_NO_PACKAGE,
                       .previous = i > first ? wishes[i - 1].package : RDR_NO_PACKAGE};
    rdr_twin_set *set = &twins->sets[twins->set_count++];
    *set = (rdr_twin_set){.first = wishes[first].package, .count = end - first};
    return set;
}

rdr_status rdr_twins_start(rdr_twins *twins, const rdr_package_rules *rules, int32_t packages,
                           const double *start_w, bool shared, rdr_error *err) {
    const rdr_thermal_info *info = rdr_thermal_describe(rules->thermal);
    const size_t gpus = (size_t)packages * (size_t)info->gpus;
    *twins = (rdr_twins){.rules = rules, .packages = packages, .gpus = info->gpus};
    twins->twins = RDR_NEW(&twins->arena, rdr_twin, packages);
    twins->sets = RDR_NEW(&twins->arena, rdr_twin_set, packages);
    twins->touched = RDR_NEW(&twins->arena, wish, packages);
    twins->wanted_w = RDR_NEW(&twins->arena, double, gpus);
    if (twins->arena.failed) return rdr_out_of_memory(err);
    for (size_t gpu = 0; gpu < gpus; gpu++)
        twins->wanted_w[gpu] = NAN;
    for (int32_t package = 0; package < packages; package++)
        twins->touched[twins->touched_count++] = wish_of(twins, package, start_w);
    if (shared) qsort(twins->touched, (size_t)packages, sizeof(wish), compare_wishes);
    for (int32_t first = 0, end = 0; first < packages; first = end) {
        end = shared ? end_of_run(twins, first) : first + 1;
        rdr_twin_set *set = gather(twins, first, end);
        RDR_TRY(rdr_live_package_create(rules, twins->touched[first].powers,
                                        set->first * info->probe_count, &set->live, err));
    }
    twins->touched_count = 0;
    return RDR_OK;
}

void rdr_twins_clear(rdr_twins *twins) {
    for (int32_t set = 0; set < twins->set_count; set++)
        rdr_live_package_free(twins->sets[set].live);
    rdr_arena_clear(&twins->arena);
    *twins = (rdr_twins){0};
}

void rdr_twins_set_power(rdr_twins *twins, int32_t gpu, double power_w) {
    const int32_t package = gpu / twins->gpus;
    twins->wanted_w[gpu] = power_w;
    if (twins->twins[package].touched) return;
    twins->twins[package].touched = true;
    twins->touched[twins->touched_count++] = wish_of(twins, package, twins->wanted_w);
}

static rdr_status copy_samples(const rdr_live_package *from, int32_t package, rdr_error *err) {
    const int32_t first = package * from->probes;
    if (!from->rules->samples || first == from->first_series) return RDR_OK;
    for (int32_t probe = 0; probe < from->probes; probe++)
        RDR_TRY(
            rdr_samples_copy(from->rules->samples, from->first_series + probe, first + probe, err));
    return RDR_OK;
}

/* A set's samples are kept under its first package. */
static rdr_status move_samples(const rdr_twin_set *set, rdr_error *err) {
    RDR_TRY(copy_samples(set->live, set->first, err));
    set->live->first_series = set->first * set->live->probes;
    return RDR_OK;
}

static void leave(rdr_twins *twins, int32_t package) {
    const rdr_twin twin = twins->twins[package];
    rdr_twin_set *set = &twins->sets[twin.set];
    if (twin.next != RDR_NO_PACKAGE) twins->twins[twin.next].previous = twin.previous;
    if (twin.previous != RDR_NO_PACKAGE)
        twins->twins[twin.previous].next = twin.next;
    else
        set->first = twin.next;
    set->count--;
}

static rdr_status part(rdr_twins *twins, int32_t first, int32_t end, rdr_error *err) {
    const rdr_twin_set *rest = &twins->sets[twins->touched[first].set];
    if (end - first == rest->count) return RDR_OK;
    for (int32_t i = first; i < end; i++)
        leave(twins, twins->touched[i].package);
    rdr_twin_set *set = gather(twins, first, end);
    RDR_TRY(rdr_live_package_clone(rest->live, &set->live, err));
    RDR_TRY(move_samples(set, err));
    return move_samples(rest, err);
}

static void forget_wish(rdr_twins *twins, int32_t package) {
    twins->twins[package].touched = false;
    for (int32_t gpu = 0; gpu < twins->gpus; gpu++)
        twins->wanted_w[package * twins->gpus + gpu] = NAN;
}

rdr_status rdr_twins_apply(rdr_twins *twins, rdr_time now, int32_t *changed, int32_t *count,
                           rdr_error *err) {
    if (twins->set_count < twins->packages)
        qsort(twins->touched, (size_t)twins->touched_count, sizeof(wish), compare_wishes);
    *count = 0;
    for (int32_t first = 0, end = 0; first < twins->touched_count; first = end) {
        end = end_of_run(twins, first);
        RDR_TRY(part(twins, first, end, err));
        const int32_t package = twins->touched[first].package;
        const double *power_w = twins->touched[first].powers;
        for (int32_t gpu = 0; gpu < twins->gpus; gpu++)
            if (!isnan(power_w[gpu]))
                rdr_live_package_set_power(rdr_twins_live(twins, package), gpu, power_w[gpu], now);
        changed[(*count)++] = twins->twins[package].set;
        for (int32_t i = first; i < end; i++)
            forget_wish(twins, twins->touched[i].package);
    }
    twins->touched_count = 0;
    return RDR_OK;
}

rdr_status rdr_twins_share_samples(const rdr_twins *twins, rdr_error *err) {
    for (int32_t package = 0; package < twins->packages; package++)
        RDR_TRY(copy_samples(rdr_twins_live(twins, package), package, err));
    return RDR_OK;
}
