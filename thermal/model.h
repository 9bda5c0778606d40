/** The inside of a model, and the calls that only the engine's own files need. */
#ifndef RDR_THERMAL_MODEL_H
#define RDR_THERMAL_MODEL_H

#include "thermal/full/refine.h"
#include "thermal/package/power_rows.h"
#include "thermal/reduced/modes.h"
#include "thermal/reduced/reduced.h"

struct rdr_thermal_model {
    rdr_arena arena;
    rdr_package package;
    rdr_reduced reduced;
    const struct rdr_decay_table *decays; /**< Of its rates. */
    rdr_grid_plan plan;                   /**< All zero until something needs a mesh. */
    rdr_thermal_info info;
    rdr_solver solver;
    double *unpowered_c; /**< Of each probe. */
    double constant_w;   /**< Of all blocks that no input drives. */
    double leak;         /**< The fraction of steady power that rounding fails to carry out. */
    const rdr_thermal_model *without_feedback; /**< NULL unless this model has some (feedback.h). */
};

/** The inputs of a local model (feedback.h), each shared evenly among the GPUs that have such
 *  heat. Its probes are the package's, and then one per GPU. */
enum { RDR_LOCAL_GPUS, RDR_LOCAL_HEATERS, RDR_LOCAL_INPUTS };

/** Builds the model of any package. It takes over what `arena` holds, the package's memory. */
rdr_status rdr_thermal_model_from_package(const rdr_package *package, rdr_arena *arena,
                                          rdr_solver solver, rdr_notes *notes,
                                          rdr_thermal_model **model, rdr_error *err);

/** For when the reduced model has its final rates. */
rdr_status rdr_model_table_decays(rdr_thermal_model *model, rdr_error *err);

/** These fill in `info`: the inputs and probes, and the planned mesh with its error. */
void rdr_model_describe_package(rdr_thermal_model *model);
void rdr_model_describe_mesh(rdr_thermal_model *model, rdr_notes *notes);

/** Fills in the model's plan, errors, reduced model and unpowered temperatures from the cache.
 * False, with none of them changed, unless it has a whole file for this package and version. */
bool rdr_cache_load(rdr_thermal_model *model);
/** Keeps a model that was slow to build, if the cache's folder can be written. */
void rdr_cache_store(const rdr_thermal_model *model);
/** The checksum that ends a cache file, from all the bytes before it. */
uint64_t rdr_cache_checksum(const void *bytes, size_t size);

/** Advances to `until` by one step of backward Euler instead of exactly. */
void rdr_thermal_euler_step(rdr_thermal_state *state, rdr_time until);

/** What an input draws when nothing drives it. */
static inline double rdr_thermal_resting_w(const rdr_thermal_input *input, double idle_w) {
    return input->gpu >= 0 ? idle_w : input->default_w;
}

/** Checks a trace's shape, and gives the power that holds before it: one value per input. */
rdr_status rdr_thermal_starting_power(const rdr_thermal_model *model, const rdr_trace *trace,
                                      rdr_start start, double idle_w, double *power_w,
                                      rdr_error *err);

static inline rdr_status rdr_refuse_energy_balance(rdr_time now, double in_j, double out_j,
                                                   double stored_j, rdr_error *err) {
    return rdr_fail(err, RDR_ESIMULATION,
                    "the energy balance fails after %.6g s: %.9g J went in, but %.9g J came out "
                    "and %.9g J were stored",
                    rdr_seconds(now), in_j, out_j, stored_j);
}

#endif
