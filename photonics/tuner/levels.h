/** A ferroelectric with a few levels, whose writes take time and whose shift decays. */
#ifndef RDR_PHOTONICS_TUNER_LEVELS_H
#define RDR_PHOTONICS_TUNER_LEVELS_H

#include "core/curve.h"
#include "photonics/params.h"

typedef struct {
    int32_t lowest, highest; /**< Level 0 shifts nothing. */
    double step_k, dead_band_k;
    rdr_time write_time;
    double decay_per_decade, decay_step_k; /**< The decay is followed in steps of this size. */
    bool driven; /**< A user's law asks for its writes, and the detuning starts none. */
} rdr_levels;

typedef struct {
    double shift_k;
    int32_t level, decay_steps;
    bool writing;     /**< `level` is then the one being written. */
    rdr_time written; /**< When the last write ended. */
    rdr_time due;     /**< When the shift next changes. */
} rdr_levels_state;

#define RDR_UNWRITTEN ((rdr_levels_state){.due = RDR_NEVER})

/** The drive time, or the time in which 99 % of the film switches if that is longer. */
double rdr_write_time_s(const rdr_ferroelectric_params *params);
rdr_levels rdr_levels_of(const rdr_ferroelectric_params *params, double scale_m_per_k,
                         double budget_k);

/** The detuning at which a write starts. */
static inline double rdr_levels_guard_k(const rdr_levels *levels) {
    return 0.5 * levels->step_k + levels->dead_band_k;
}

/** The largest step that never stalls within the range: half a step, the dead band and the drift
 *  during one write must fit the budget together. Not above 0 if that drift alone is too much. */
double rdr_coarsest_step_m(const rdr_ferroelectric_params *params, double budget_m,
                           double steepest_m_per_s);

/** Ends the write, or takes the step of decay, that is due. */
void rdr_levels_take_due(const rdr_levels *levels, rdr_levels_state *state);
/** The detunings that start no write. */
rdr_range rdr_levels_quiet_k(const rdr_levels *levels, const rdr_levels_state *state);
/** Starts to write the level that leaves the least of `detuning_k`. */
void rdr_levels_write(const rdr_levels *levels, rdr_levels_state *state, rdr_time now,
                      double detuning_k);

#endif
