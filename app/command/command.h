/** The commands. Each is one file in app/command/ and one row in app/command/command.c. */
#ifndef RDR_APP_COMMAND_COMMAND_H
#define RDR_APP_COMMAND_COMMAND_H

#include "app/session/session.h"

/** Files that a command may write, as shell patterns between bars. */
typedef struct {
    const char *files;
    const char *figures; /**< Each stands for its six files. May be NULL. */
    bool (*when)(const rdr_settings *settings, const char *folder); /**< NULL is always. */
} rdr_command_output;

// clang-format off
#define RDR_OUTPUTS(...) .outputs = (const rdr_command_output[]){__VA_ARGS__, {0}}
// clang-format on

typedef struct {
    const char *name; /**< One word, or two as in "optimize placement". */
    const char *summary;
    /** How its usage names the files that it takes in place of a scenario, or NULL. */
    const char *operands;
    bool scenario_optional;
    bool shards; /**< It can be split over processes. */
    /** What it writes beside the summary, the report and the scenario, up to an empty row. NULL if
     *  it only presents stored results, whose files are checked as they are written. */
    const rdr_command_output *outputs;
    rdr_status (*run)(rdr_session *session, rdr_error *err);
} rdr_command;

/** A name list (core/names.h). */
const char *rdr_command_name(size_t index);
const rdr_command *rdr_command_at(size_t index);

/** Runs a command on a scenario. A message about a key names the file and line that set it. */
rdr_status rdr_command_execute(const rdr_command *command, const rdr_scenario *scenario,
                               rdr_options options, rdr_result **result, rdr_error *err);

/** Runs a command on `session`'s scenario with more settings, sharing its models. It keeps no
 *  timelines, and `*result` is a result of its own. */
rdr_status rdr_command_vary(const rdr_command *command, const rdr_session *session,
                            const char *const *sets, size_t set_count, rdr_result **result,
                            rdr_error *err);

#endif
