#include "cosim/heat/identical.h"

#include <stdlib.h>
#include <string.h>

static const rdr_new_power UNCHANGED = {NAN, 0};

/* The powers that a package's GPUs are to have. A set stays together if these have the same bits.
 */
typedef struct rdr_package_powers {
    int32_t set, package;
    const void *powers;
    size_t size;
} package_powers;

static int compare_powers(const package_powers *a, const package_powers *b) {
    if (a->set != b->set) return a->set < b->set ? -1 : 1;
    return memcmp(a->powers, b->powers, a->size);
}

static int by_power_then_package(const void *left, const void *right) {
    const package_powers *a = left, *b = right;
    const int order = compare_powers(a, b);
    return order ? order : (a->package > b->package) - (a->package < b->package);
}

/* `powers` has an item of `size` bytes for each GPU of the machine. */
static package_powers powers_of(const rdr_identical *identical, int32_t package, const void *powers,
                                size_t size) {
    size *= (size_t)identical->gpus_per_package;
    return (package_powers){identical->members[package].set, package,
                            (const char *)powers + size * (size_t)package, size};
}

/* The end of the run of equal powers from `first` on. */
static int32_t end_of_run(const rdr_identical *identical, int32_t first) {
    int32_t end = first + 1;
    while (end < identical->touched_count &&
           compare_powers(&identical->touched[first], &identical->touched[end]) == 0)
        end++;
    return end;
}

/* Makes a set, as yet without a state, of the packages with equal powers. */
static rdr_identical_set *gather(rdr_identical *identical, int32_t first, int32_t end) {
    const package_powers *touched = identical->touched;
    for (int32_t i = first; i < end; i++)
        identical->members[touched[i].package] =
            (rdr_set_member){.set = identical->set_count,
                             .next = i + 1 < end ? touched[i + 1].package : RDR_NO_PACKAGE,
                             .previous = i > first ? touched[i - 1].package : RDR_NO_PACKAGE};
    rdr_identical_set *set = &identical->sets[identical->set_count++];
    *set = (rdr_identical_set){.first = touched[first].package, .count = end - first};
    return set;
}

rdr_status rdr_identical_start(rdr_identical *identical, const rdr_package_config *config,
                               int32_t packages, const double *start_w, bool shared,
                               rdr_error *err) {
    const rdr_thermal_info *info = rdr_thermal_describe(config->thermal);
    const size_t gpus = (size_t)packages * (size_t)info->gpus;
    *identical =
        (rdr_identical){.config = config, .packages = packages, .gpus_per_package = info->gpus};
    identical->members = RDR_NEW(&identical->arena, rdr_set_member, packages);
    identical->sets = RDR_NEW(&identical->arena, rdr_identical_set, packages);
    identical->touched = RDR_NEW(&identical->arena, package_powers, packages);
    identical->pending = RDR_NEW(&identical->arena, rdr_new_power, gpus);
    if (identical->arena.failed) return rdr_out_of_memory(err);
    for (size_t gpu = 0; gpu < gpus; gpu++)
        identical->pending[gpu] = UNCHANGED;
    for (int32_t package = 0; package < packages; package++)
        identical->touched[identical->touched_count++] =
            powers_of(identical, package, start_w, sizeof *start_w);
    if (shared)
        qsort(identical->touched, (size_t)packages, sizeof(package_powers), by_power_then_package);
    for (int32_t first = 0, end = 0; first < packages; first = end) {
        end = shared ? end_of_run(identical, first) : first + 1;
        rdr_identical_set *set = gather(identical, first, end);
        RDR_TRY(rdr_package_state_create(config, identical->touched[first].powers,
                                         set->first * info->probe_count, &set->state, err));
    }
    identical->touched_count = 0;
    return RDR_OK;
}

void rdr_identical_clear(rdr_identical *identical) {
    for (int32_t set = 0; set < identical->set_count; set++)
        rdr_package_state_free(identical->sets[set].state);
    rdr_arena_clear(&identical->arena);
    *identical = (rdr_identical){0};
}

void rdr_identical_set_power(rdr_identical *identical, int32_t gpu, rdr_new_power power) {
    const int32_t package = gpu / identical->gpus_per_package;
    identical->pending[gpu] = power;
    if (identical->members[package].touched) return;
    identical->members[package].touched = true;
    identical->touched[identical->touched_count++] =
        powers_of(identical, package, identical->pending, sizeof power);
}

static rdr_status copy_samples(const rdr_package_state *from, int32_t package, rdr_error *err) {
    const int32_t first = package * from->probe_count;
    if (!from->config->samples || first == from->first_series) return RDR_OK;
    for (int32_t probe = 0; probe < from->probe_count; probe++)
        RDR_TRY(rdr_samples_copy(from->config->samples, from->first_series + probe, first + probe,
                                 err));
    return RDR_OK;
}

/* A set's samples are kept under its first package. */
static rdr_status move_samples(const rdr_identical_set *set, rdr_error *err) {
    RDR_TRY(copy_samples(set->state, set->first, err));
    set->state->first_series = set->first * set->state->probe_count;
    return RDR_OK;
}

static void leave(rdr_identical *identical, int32_t package) {
    const rdr_set_member member = identical->members[package];
    rdr_identical_set *set = &identical->sets[member.set];
    if (member.next != RDR_NO_PACKAGE) identical->members[member.next].previous = member.previous;
    if (member.previous != RDR_NO_PACKAGE)
        identical->members[member.previous].next = member.next;
    else
        set->first = member.next;
    set->count--;
}

static rdr_status split_off(rdr_identical *identical, int32_t first, int32_t end, rdr_error *err) {
    const rdr_identical_set *rest = &identical->sets[identical->touched[first].set];
    if (end - first == rest->count) return RDR_OK;
    for (int32_t i = first; i < end; i++)
        leave(identical, identical->touched[i].package);
    rdr_identical_set *set = gather(identical, first, end);
    RDR_TRY(rdr_package_state_clone(rest->state, &set->state, err));
    RDR_TRY(move_samples(set, err));
    return move_samples(rest, err);
}

static void clear_pending(rdr_identical *identical, int32_t package) {
    identical->members[package].touched = false;
    for (int32_t gpu = 0; gpu < identical->gpus_per_package; gpu++)
        identical->pending[package * identical->gpus_per_package + gpu] = UNCHANGED;
}

rdr_status rdr_identical_apply(rdr_identical *identical, rdr_time now, int32_t *changed,
                               int32_t *count, rdr_error *err) {
    if (identical->set_count < identical->packages)
        qsort(identical->touched, (size_t)identical->touched_count, sizeof(package_powers),
              by_power_then_package);
    *count = 0;
    for (int32_t first = 0, end = 0; first < identical->touched_count; first = end) {
        end = end_of_run(identical, first);
        RDR_TRY(split_off(identical, first, end, err));
        const int32_t package = identical->touched[first].package;
        const rdr_new_power *powers = identical->touched[first].powers;
        for (int32_t gpu = 0; gpu < identical->gpus_per_package; gpu++)
            if (!isnan(powers[gpu].power_w))
                rdr_package_state_set_power(rdr_identical_state(identical, package), gpu,
                                            powers[gpu], now);
        changed[(*count)++] = identical->members[package].set;
        for (int32_t i = first; i < end; i++)
            clear_pending(identical, identical->touched[i].package);
    }
    identical->touched_count = 0;
    return RDR_OK;
}

rdr_status rdr_identical_share_samples(const rdr_identical *identical, rdr_error *err) {
    for (int32_t package = 0; package < identical->packages; package++)
        RDR_TRY(copy_samples(rdr_identical_state(identical, package), package, err));
    return RDR_OK;
}
