/** Packages that started alike and have drawn the same powers at the same instants are identical,
 *  and one state stands for the whole set. A package whose power differs once is split off for
 * good. Data-parallel replicas on wafers of their own therefore cost no more than one. */
#ifndef RDR_COSIM_HEAT_IDENTICAL_H
#define RDR_COSIM_HEAT_IDENTICAL_H

#include "core/memory.h"
#include "cosim/heat/package_state.h"

enum { RDR_NO_PACKAGE = -1 };

typedef struct {
    rdr_package_state *state;
    int32_t first, count; /**< Its first package, and how many it has. */
} rdr_identical_set;

typedef struct {
    int32_t set;
    int32_t next, previous; /**< In its set. */
    bool touched;           /**< It has a pending change of power. */
} rdr_set_member;

/** Zero-initialise, and clear after use even if starting failed. */
typedef struct {
    const rdr_package_config *config;
    int32_t packages, gpus_per_package;
    rdr_set_member *members; /**< By package. */
    rdr_identical_set *sets;
    int32_t set_count;
    rdr_new_power *pending; /**< By GPU: its new power at this instant, or NaN. */
    struct rdr_package_powers *touched;
    int32_t touched_count;
    rdr_arena arena;
} rdr_identical;

/** @param start_w  For each GPU of all the packages.
 *  @param shared   If false, every package is alone from the start. */
rdr_status rdr_identical_start(rdr_identical *identical, const rdr_package_config *config,
                               int32_t packages, const double *start_w, bool shared,
                               rdr_error *err);
void rdr_identical_clear(rdr_identical *identical);

static inline rdr_package_state *rdr_identical_state(const rdr_identical *identical,
                                                     int32_t package) {
    return identical->sets[identical->members[package].set].state;
}

/** Takes effect in `rdr_identical_apply`, once all the changes of its instant are known. */
void rdr_identical_set_power(rdr_identical *identical, int32_t gpu, rdr_new_power power);
/** Splits off the packages that have come to differ, and hands them their powers.
 *  @param changed  Gets the sets whose power changed; it has room for one per package. */
rdr_status rdr_identical_apply(rdr_identical *identical, rdr_time now, int32_t *changed,
                               int32_t *count, rdr_error *err);
/** Gives every package the samples that its set has taken. */
rdr_status rdr_identical_share_samples(const rdr_identical *identical, rdr_error *err);

#endif
