/** What is behind an `rdr_scenario`. */
#ifndef RDR_APP_SCENARIO_STATE_H
#define RDR_APP_SCENARIO_STATE_H

#include "app/scenario/value.h"

#include <stdatomic.h>

struct rdr_scenario {
    rdr_settings settings;
    rdr_value *root, *defaults;
    const rdr_scenario_file *files;
    const rdr_retired_note *retired;
    rdr_controller controller; /**< If it was given to this scenario, and not to a base. */
    rdr_arena arena;
    struct rdr_scenario *base; /**< Holds the values that this one shares. */
    atomic_size_t holders;     /**< Its owner, and the scenarios that vary it. */
};

/** `text` is the key's single value, or its word for none, or NULL. */
typedef void (*rdr_key_visitor)(void *context, const rdr_key *key, const char *path,
                                const char *text);
/** Visits each key that bears on the scenario, has a plausible range, and holds a value that came
 *  with ringdrift: its default, or one that a preset gives it. */
void rdr_visit_uncertain(const rdr_scenario *scenario, rdr_key_visitor visit, void *context);
/** Whether some preset has this value at `path`. */
bool rdr_value_is_shipped(const rdr_value *value, const char *path);

#endif
