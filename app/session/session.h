/** One scenario being worked on: its models, built on demand and shared, and its result. */
#ifndef RDR_APP_SESSION_SESSION_H
#define RDR_APP_SESSION_SESSION_H

#include "app/result/result.h"
#include "app/scenario/scenario.h"
#include "app/session/cache.h"
#include "cosim/run.h"

/** "52.19 ms", for a sentence. It lasts to the end of the calling expression. */
#define RDR_TIME_TEXT(seconds) (rdr_format_quantity((seconds), RDR_DIM_TIME).text)

/** Shard `index` of a sweep takes every `count`-th point. A count of 0 is the whole. */
typedef struct {
    int32_t index, count;
} rdr_shard;

typedef struct {
    bool records; /**< The result keeps timelines, long tables and attachments. */
    bool plots;   /**< It keeps figures too. This needs `records`. */
    /** Where the result will be written, or NULL. Only a sweep's journal and the choice of file
     * names depend on it. */
    const char *folder;
    int32_t threads;
    const char *const *operands; /**< The files of a command that takes files, not a scenario. */
    size_t operand_count;
    rdr_shard shard;
    /** The caller reads the summary's flags, so notes that only say the same are left out. */
    bool reads_flags;
    rdr_progress progress;
} rdr_options;

/** For a run of which only the summary is wanted. */
static inline rdr_options rdr_summary_only(rdr_options options) {
    return (rdr_options){.threads = options.threads,
                         .reads_flags = options.reads_flags,
                         .progress = options.progress};
}

/** Filled in by app/session/coupling.h. The hashes tell shared values that depend on it apart. */
typedef struct {
    const rdr_thermal_model *without_feedback; /**< With the next, NULL unless heat is fed back. */
    rdr_thermal_model *with_feedback;
    const rdr_bank_site *sites;
    int32_t site_count;
    double steepest_k_per_s;
    uint64_t heat_hash, site_hash;
    rdr_arena arena;
} rdr_coupling_state;

typedef struct {
    const rdr_scenario *scenario;
    const rdr_settings *settings;
    rdr_options options;
    rdr_cache *cache;
    rdr_result *result;

    /* NULL until asked for through the functions below. */
    const rdr_graph *graph;
    const rdr_fabric *fabric;
    const rdr_ideal_run *ideal;
    const rdr_thermal_model *thermal;
    const rdr_photonics_model *photonics;
    rdr_coupling_state coupling;
} rdr_session;

/** The session borrows all that it is given. */
rdr_session rdr_session_open(const rdr_scenario *scenario, rdr_options options, rdr_cache *cache,
                             rdr_result *result);
void rdr_session_close(rdr_session *session);

/* Each fills its field, and those that it rests on, and lists its section's assumptions. */
rdr_status rdr_session_graph(rdr_session *session, rdr_error *err);
rdr_status rdr_session_fabric(rdr_session *session, rdr_error *err);
rdr_status rdr_session_ideal(rdr_session *session, rdr_error *err);
rdr_status rdr_session_thermal(rdr_session *session, rdr_error *err);
rdr_status rdr_session_photonics(rdr_session *session, rdr_error *err);

/** Refuses bad rings at once, where their model must wait for the package's. */
rdr_status rdr_session_check_photonics(const rdr_session *session, rdr_error *err);
/** The scenario's rings, with its seed and with what their package has told them so far. */
rdr_photonics_params rdr_session_photonics_params(const rdr_session *session);

/** Takes from the cache what `recipe` builds from the session, which is its context. `inputs`
 * lists, up to a NULL, every section or key that the value depends on. */
rdr_status rdr_session_share(rdr_session *session, const rdr_recipe *recipe,
                             const char *const *inputs, const void **value, rdr_error *err);

/** The same for one of several parts, which `label` tells apart and `context` describes. */
rdr_status rdr_session_share_part(rdr_session *session, const rdr_recipe *recipe,
                                  const char *const *inputs, const char *label, void *context,
                                  const void **value, rdr_error *err);

/** The scenario's settings as the co-simulation takes them, with the models built so far. */
rdr_heat_model rdr_session_heat(const rdr_session *session);
rdr_run_length rdr_session_run_length(const rdr_session *session);

/** The interval between samples for files and plots, or 0 if none are wanted. */
rdr_time rdr_session_output_interval(const rdr_session *session);

#endif
