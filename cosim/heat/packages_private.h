/** The state of `rdr_packages`, for packages.c and link_share.c. */
#ifndef RDR_COSIM_HEAT_PACKAGES_PRIVATE_H
#define RDR_COSIM_HEAT_PACKAGES_PRIVATE_H

#include "core/timers.h"
#include "cosim/heat/identical.h"
#include "cosim/heat/packages.h"

enum { RDR_NO_PROBE = -1 };

struct rdr_packages {
    rdr_arena arena;
    rdr_package_config config;
    rdr_packages_sink sink;
    const rdr_thermal_info *package;
    rdr_identical identical;
    rdr_time powered;    /**< When the pending changes of power were made. */
    rdr_timers wakes;    /**< By set of identical packages. */
    int32_t *sets;       /**< Scratch space for a list of sets. */
    int32_t *changed;    /**< Scratch space for the packages that have events to report. */
    int32_t *first_bank; /**< By GPU of a package: a probe, or RDR_NO_PROBE. */
    int32_t *next_bank;  /**< By probe of a package: the next of the same GPU. */
};

static inline const rdr_probe_state *rdr_packages_probe(const rdr_packages *all, int32_t probe) {
    const int32_t probes = all->package->probe_count;
    return &rdr_identical_state(&all->identical, probe / probes)->probes[probe % probes];
}

#endif
