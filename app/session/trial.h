/** A changed scenario, simulated into a result of its own, and written as a scenario. */
#ifndef RDR_APP_SESSION_TRIAL_H
#define RDR_APP_SESSION_TRIAL_H

#include "app/session/simulation.h"

/** A file that is written beside proposal.yaml, where `key` is set to its `name`. */
typedef struct {
    const char *key, *name, *text;
} rdr_proposal_file;

/** Changes to the given scenario. Zero-initialised, it is the given design itself. */
typedef struct {
    const char *const *sets; /**< `KEY=VALUE`, applied in order and before the files. */
    size_t set_count;
    const rdr_proposal_file *files;
    size_t file_count;
    const char *preset; /**< Laid over all of them, unless NULL. */
} rdr_proposal;

/** One design. Zero-initialise, and close after use even if it failed. */
typedef struct {
    rdr_session session; /**< Of its scenario. It shares the given session's models and keeps no
                            timelines. */
    rdr_simulation simulation; /**< `figures.mean_s` is its time, once it has run. */

    rdr_scenario *scenario;
    rdr_arena arena;
    const char *folder; /**< Holds its files while it is open. */
    rdr_proposal_file *files;
    size_t file_count;
} rdr_trial;

/** Makes the scenario and the session, and copies what it needs of `proposal`. The trial's notes
 * and assumptions stay in `trial->session.result` until it is reported. */
rdr_status rdr_trial_open(const rdr_session *session, const rdr_proposal *proposal,
                          rdr_trial *trial, rdr_error *err);
/** Opens it and simulates it as `ringdrift run` would.
 *  @return RDR_ESIMULATION if the design never finishes an iteration. */
rdr_status rdr_trial_run(const rdr_session *session, const rdr_proposal *proposal, rdr_trial *trial,
                         rdr_error *err);
void rdr_trial_close(rdr_trial *trial);

/** Attaches a trial's scenario under another name, with its files. */
rdr_status rdr_trial_attach(const rdr_session *session, const rdr_trial *trial, const char *name,
                            rdr_error *err);

#endif
