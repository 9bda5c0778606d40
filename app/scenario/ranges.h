/** The plausible ranges of the inputs that a scenario takes from the defaults or from a preset. */
#ifndef RDR_APP_SCENARIO_RANGES_H
#define RDR_APP_SCENARIO_RANGES_H

#include "app/scenario/scenario.h"
#include "core/memory.h"

enum { RDR_ENDS = 2 }; /**< The low end, and the high end. */

/** How a scenario is changed to reach an end. Both are NULL if it is there already. */
typedef struct {
    const char *setting; /**< `KEY=VALUE` */
    const char *preset;  /**< To lay over that. */
} rdr_input_change;

static inline bool rdr_changes_input(rdr_input_change change) {
    return change.setting || change.preset;
}

typedef struct {
    const char *key, *source;
    rdr_input_change changes[RDR_ENDS];
    const char *labels[RDR_ENDS]; /**< For people. */
    double numbers[RDR_ENDS];     /**< In SI; NaN unless both ends are numbers. */
    rdr_dimension dimension;
    bool is_whole;
    bool is_package; /**< It changes the thermal model, which takes long to build. */
} rdr_input_range;

/** Those that bear on a run of this scenario, in the order of the keys. They live in `arena`. */
rdr_status rdr_scenario_ranges(const rdr_scenario *scenario, rdr_arena *arena,
                               rdr_input_range **ranges, size_t *count, rdr_error *err);
/** The setting that gives a numeric input this value; NULL without memory. */
const char *rdr_range_setting(const rdr_input_range *range, double value, rdr_arena *arena);

#endif
