/** Packages that started alike and have drawn the same powers at the same instants are twins, and
 *  one live package stands for them all. Those whose power differs once are apart for good. */
#ifndef RDR_COSIM_TWINS_H
#define RDR_COSIM_TWINS_H

#include "core/memory.h"
#include "cosim/live_package.h"

enum { RDR_NO_PACKAGE = -1 };

typedef struct {
    rdr_live_package *live;
    int32_t first, count; /**< Of its packages. */
} rdr_twin_set;

typedef struct {
    int32_t set;
    int32_t next, previous; /**< In its set. */
    bool touched;
} rdr_twin;

/** Zero-initialise, and clear after use even if starting failed. */
typedef struct {
    const rdr_package_rules *rules;
    int32_t packages, gpus; /**< The second of each package. */
    rdr_twin *twins;        /**< By package. */
    rdr_twin_set *sets;
    int32_t set_count;
    double *wanted_w; /**< By GPU: its new power at this instant, or NaN. */
    struct rdr_wish *touched;
    int32_t touched_count;
    rdr_arena arena;
} rdr_twins;

/** @param start_w  For each GPU of all the packages.
 *  @param shared   If false, every package is alone from the start. */
rdr_status rdr_twins_start(rdr_twins *twins, const rdr_package_rules *rules, int32_t packages,
                           const double *start_w, bool shared, rdr_error *err);
void rdr_twins_clear(rdr_twins *twins);

static inline rdr_live_package *rdr_twins_live(const rdr_twins *twins, int32_t package) {
    return twins->sets[twins->twins[package].set].live;
}

/** Takes effect in `rdr_twins_apply`, once all the changes of its instant are known. */
void rdr_twins_set_power(rdr_twins *twins, int32_t gpu, double power_w);
/** Parts the packages that have come to differ, and hands them their powers.
 *  @param changed  Gets the sets whose power changed; it has room for one a package. */
rdr_status rdr_twins_apply(rdr_twins *twins, rdr_time now, int32_t *changed, int32_t *count,
                           rdr_error *err);
/** Gives every package the samples that its set has taken. */
rdr_status rdr_twins_share_samples(const rdr_twins *twins, rdr_error *err);

#endif
