/** A plant's state, shared by the code that advances it and the code that reads its links. */
#ifndef RDR_COSIM_PLANT_STATE_H
#define RDR_COSIM_PLANT_STATE_H

#include "core/queue.h"
#include "cosim/plant.h"
#include "cosim/twins.h"

enum { RDR_NO_PROBE = -1 };

struct rdr_plant {
    rdr_arena arena;
    rdr_package_rules rules;
    rdr_plant_sink sink;
    const rdr_thermal_info *package;
    rdr_twins twins;
    rdr_time powered;    /**< When the powers that the twins still hold were set. */
    rdr_queue queue;     /**< Of sets of twins. */
    rdr_time *wakes;     /**< By set: the time of its one live event in the queue. */
    int32_t *sets;       /**< Scratch space, like the next, with room for one a package. */
    int32_t *tellers;    /**< Packages with news. */
    int32_t *first_bank; /**< By GPU of a package: a probe, or RDR_NO_PROBE. */
    int32_t *next_bank;  /**< By probe of a package: the next of the same GPU. */
};

static inline const rdr_follower *rdr_plant_follower(const rdr_plant *plant, int32_t probe) {
    const int32_t probes = plant->package->probe_count;
    return &rdr_twins_live(&plant->twins, probe / probes)->followers[probe % probes];
}

#endif
