/** A job's scenario with more settings, for a command that runs several into one result. */
#ifndef RDR_STUDY_VARIANT_H
#define RDR_STUDY_VARIANT_H

#include "study/job.h"

/** Close after use, unless opening failed. */
typedef struct {
    rdr_job job; /**< It shares the given job's models and its result. */
    rdr_scenario *scenario;
} rdr_variant;

/** Also calls `rdr_retract_unused`. */
rdr_status rdr_variant_open(const rdr_job *job, const char *const *sets, size_t set_count,
                            rdr_options options, rdr_variant *variant, rdr_error *err);
void rdr_variant_close(rdr_variant *variant);

/** Takes back each of the job's notes that a key has no effect, if it has one in `varied`. */
void rdr_retract_unused(const rdr_job *job, const rdr_scenario *varied);

#endif
