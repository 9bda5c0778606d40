#include "app/session/mitigations.h"

#include "app/session/trial.h"

static rdr_estimate cost(const rdr_simulation *with, const rdr_replicas *without,
                         rdr_measure measure) {
    return without ? rdr_replicas_excess(&with->replicas, without, measure) : rdr_exactly(NAN);
}

static rdr_status run_without(const rdr_session *session, const rdr_simulation *with,
                              const char *name, const char *label, rdr_mitigations *all,
                              rdr_error *err) {
    char text[64];
    snprintf(text, sizeof text, "workload.power.%s=none", name);
    const char *removal = text;
    rdr_trial trial = {0};
    const rdr_status status =
        rdr_trial_run(session, &(rdr_proposal){.sets = &removal, .set_count = 1}, &trial, err);
    const rdr_replicas *without = status == RDR_OK ? &trial.simulation.replicas : NULL;
    rdr_mitigation *made = &all->each[all->count++];
    *made = (rdr_mitigation){.name = name,
                             .label = label,
                             .time_s = cost(with, without, RDR_MEASURE_TIME),
                             .gpu_j = cost(with, without, RDR_MEASURE_GPU_ENERGY),
                             .baseline_s = cost(with, without, RDR_MEASURE_IDEAL_TIME),
                             .baseline_gpu_j = cost(with, without, RDR_MEASURE_IDEAL_GPU_ENERGY),
                             .settled = trial.simulation.run.verdict.how != RDR_UNSETTLED};
    rdr_trial_close(&trial);
    if (status != RDR_ESIMULATION) return status;
    made->failed = true;
    made->failure = *err;
    return RDR_OK;
}

rdr_status rdr_mitigations_run(const rdr_session *session, const rdr_simulation *with,
                               rdr_mitigations *mitigations, rdr_error *err) {
    const rdr_power_params *power = &session->settings->workload.power;
    mitigations->count = 0;
    if (power->floor_w > 0)
        RDR_TRY(run_without(session, with, "floor", "Power floor", mitigations, err));
    return power->ramp_w_per_s > 0
               ? run_without(session, with, "ramp", "Ramp limit", mitigations, err)
               : RDR_OK;
}
