/* The list of tuners, from which the scenario's key and its messages take their names. */
#include "core/memory.h"
#include "core/names.h"
#include "photonics/photonics.h"
#include "photonics/tuner/tuner.h"

/* The bank adds the prediction (photonics/tuner/feed_forward.h); the operations are its feedback
 * tuner's. */
static const rdr_tuner_ops feed_forward = {.name = "feed-forward", .parts = RDR_TUNER_FEED_FORWARD};

static const rdr_tuner_ops *const tuners[] = {
    &rdr_tuner_none,
    &rdr_tuner_ideal,
    &rdr_tuner_thermo_optic,
    &rdr_tuner_ferroelectric,
    &rdr_tuner_pi,
    &rdr_tuner_pi_sampled,
    &rdr_tuner_pi_dithered,
    &feed_forward,
    &rdr_tuner_quantised,
    &rdr_tuner_hybrid,
    &rdr_tuner_trim_only,
    &rdr_tuner_linear,
    &rdr_tuner_custom,
    &rdr_tuner_ferroelectric_linear,
    &rdr_tuner_ferroelectric_custom,
};

const char *rdr_tuner_name(size_t index) {
    return index < RDR_COUNT(tuners) ? tuners[index]->name : NULL;
}

const rdr_tuner_ops *rdr_tuner_find(const char *name) {
    const int32_t index = rdr_name_find(rdr_tuner_name, name);
    return index < 0 ? NULL : tuners[index];
}

const char *rdr_controller_kind(rdr_actuator actuator) {
    return (actuator == RDR_ACTUATOR_HEATER ? rdr_tuner_custom : rdr_tuner_ferroelectric_custom)
        .name;
}

const char *rdr_feedback_name(size_t index) {
    const uint32_t others = RDR_TUNER_WRITES | RDR_TUNER_TRIM;
    for (size_t i = 0; i < RDR_COUNT(tuners); i++)
        if ((tuners[i]->parts & RDR_TUNER_HEATER) && !(tuners[i]->parts & others) && index-- == 0)
            return tuners[i]->name;
    return NULL;
}

const rdr_tuner_ops *rdr_tuner_acting(const rdr_tuner_params *params) {
    const rdr_tuner_ops *tuner = params->kind ? rdr_tuner_find(params->kind) : NULL;
    if (tuner != &feed_forward) return tuner;
    const char *feedback = params->feed_forward.feedback;
    return feedback && rdr_name_find(rdr_feedback_name, feedback) >= 0 ? rdr_tuner_find(feedback)
                                                                       : NULL;
}

uint32_t rdr_tuner_parts(const rdr_tuner_params *params) {
    const rdr_tuner_ops *acting = rdr_tuner_acting(params);
    return acting ? acting->parts | rdr_tuner_find(params->kind)->parts : 0;
}
