/** What each limit on the GPUs' power costs, against the same scenario without that limit. */
#ifndef RDR_APP_SESSION_MITIGATIONS_H
#define RDR_APP_SESSION_MITIGATIONS_H

#include "app/session/simulation.h"

typedef struct {
    const char *name, *label; /**< The name is its key under `workload.power`. */
    /** What it adds per iteration; NaN if the run without it failed. */
    rdr_estimate time_s, gpu_j, baseline_s, baseline_gpu_j;
    bool settled, failed;
    rdr_error failure;
} rdr_mitigation;

typedef struct {
    rdr_mitigation each[2];
    size_t count;
} rdr_mitigations;

/** Runs the scenario again without each limit that it has. */
rdr_status rdr_mitigations_run(const rdr_session *session, const rdr_simulation *with,
                               rdr_mitigations *mitigations, rdr_error *err);

#endif
