/** How a scenario's answers depend on its assumed inputs: each at the ends of its range, and all
 *  drawn together. Every run has the same random draws. */
#ifndef RDR_APP_SENSITIVITY_STUDY_H
#define RDR_APP_SENSITIVITY_STUDY_H

#include "app/scenario/ranges.h"
#include "app/session/session.h"
#include "core/estimate.h"

typedef enum { RDR_ANSWER_SLOWDOWN, RDR_ANSWER_RATE, RDR_ANSWER_LIFE, RDR_ANSWERS } rdr_answer;

/** One run. A life is infinite without wear, and a slowdown if no iteration ever ends. */
typedef struct {
    const char **sets;
    size_t set_count;
    const char *preset; /**< Laid over the settings, unless NULL. */
    bool has_intervals;
    rdr_estimate answers[RDR_ANSWERS]; /**< NaN if the scenario refuses the settings. */
    double out_of_lock_s;
    rdr_status status;
    char failure[256];
} rdr_variation;

typedef struct {
    const rdr_input_range *range;
    rdr_variation ends[RDR_ENDS]; /**< One that is as given is a copy of the given run. */
} rdr_input_effect;

/** Zero-initialise but for the session, and clear the arena after use. */
typedef struct {
    rdr_session *session;
    rdr_arena arena;
    int32_t budget; /**< Of each run, in iterations. */
    rdr_variation given;
    rdr_input_effect *effects; /**< Of the inputs that change anything. */
    size_t effect_count, inert_count;
    rdr_variation *samples;
    size_t sample_count;
} rdr_sensitivity;

rdr_status rdr_sensitivity_run(rdr_sensitivity *study, rdr_error *err);
rdr_status rdr_sensitivity_present(rdr_sensitivity *study, rdr_error *err);

#endif
