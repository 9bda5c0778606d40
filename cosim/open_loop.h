/** Tuners run over temperatures that are already known, with nothing fed back. */
#ifndef RDR_COSIM_OPEN_LOOP_H
#define RDR_COSIM_OPEN_LOOP_H

#include "core/progress.h"
#include "cosim/record/history.h"
#include "cosim/record/observer.h"

typedef struct {
    const rdr_photonics_model *photonics;
    bool stepped; /**< Each piece is one step of the study's replay. */
    rdr_observer *observer;
    rdr_progress progress;
    double required_rate_k_per_s; /**< Raised as packages are run; start it at 0. */
} rdr_open_loop;

/** Runs the `count` probes of one package, which are the observer's from `first_probe` on. */
rdr_status rdr_open_loop_run(rdr_open_loop *loop, const rdr_history *history, int32_t first_probe,
                             int32_t count, rdr_error *err);

#endif
