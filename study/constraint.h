/** A bound on a summary key, such as `iteration.slowdown <= 1.05` or `stalls.max_s < 20 ms`. */
#ifndef RDR_STUDY_CONSTRAINT_H
#define RDR_STUDY_CONSTRAINT_H

#include "core/units.h"

typedef struct {
    char key[128];
    bool below, equal, above; /**< Where a value may lie. */
    double bound;
} rdr_constraint;

/** A bare number is in SI, as the summary is. `setting` is the scenario key to blame. */
rdr_status rdr_constraint_parse(const char *text, const char *setting, rdr_constraint *constraint,
                                rdr_error *err);
/** NaN meets none. */
bool rdr_constraint_holds(const rdr_constraint *constraint, double value);

#define RDR_LIFE_KEY "endurance.iterations_to_first_failure"
#define RDR_YIELD_KEY "population.yield"

/** What a run's `value` at `key`, NaN if it has none, counts as: a stall that never ends is
 *  infinitely long, a tuner that does not wear lasts for ever, and identical rings all work.
 *  @param never_recovers  The run's only stalls are still open at its end. */
double rdr_merit(const char *key, double value, bool never_recovers);

/** What a summary key's value is, from the unit that ends the key. */
rdr_dimension rdr_key_dimension(const char *key);

#endif
