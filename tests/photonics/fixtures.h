/** Models, curves and stall windows for the photonics tests. */
#ifndef RDR_TESTS_PHOTONICS_FIXTURES_H
#define RDR_TESTS_PHOTONICS_FIXTURES_H

#include "core/random.h"
#include "photonics/photonics.h"
#include "tests/support/support.h"

/** A tenth of the linewidth of the default ring, 19.375 pm, at 80 pm/K. */
#define BUDGET_K 0.2421875
#define RATE_K_PER_S 62.5
#define START_C 60.0

/** Q = 8000 at 1550 nm, 80 pm/K and a budget of 10 %. */
rdr_photonics_params default_params(const char *tuner, double rate_k_per_s);
/** Gives the tuners that take a user's law the PI law of the `loop`. It holds until the next call.
 */
void give_pi_law(rdr_tuner_params *tuner);
/** Of `all` seeds, how many a tuner is tried on. Those with a user's law share pi-sampled's code.
 */
uint64_t seeds_for(const char *tuner, uint64_t all);
rdr_photonics_model *model_of(const rdr_photonics_params *params);
/** Its heater has so much bias that it never saturates. */
rdr_photonics_model *default_model(const char *tuner, double rate_k_per_s);
rdr_bank *bank_on(const rdr_photonics_model *model, const rdr_curve *curve);

rdr_curve line_from(double start_s, double value_c, double slope_k_per_s);
/** A rise of 3.6 K with a time constant of 20 ms. */
extern const rdr_curve heating_step;

enum { MAX_CHANGES = 256, MAX_PIECES = 8 };

/** Times at which the capacity changed: a stall's start, its end, and so on. */
typedef struct {
    rdr_time at[MAX_CHANGES];
    size_t count;
} changes;

void follow(rdr_bank *bank, const rdr_curve *curve, rdr_time until, changes *seen);
changes follow_history(const rdr_photonics_model *model, const rdr_probe_history *history);
rdr_time piece_end(const rdr_probe_history *history, size_t piece);

/** Sums of exponentials of both signs, with rates from 0.1 to 1e5 a second, and some lines and
 *  cubics, over 20 ms. Must not move once filled. */
typedef struct {
    double rate_per_s[RDR_CURVE_MAX_TERMS], weight_k[MAX_PIECES][RDR_CURVE_MAX_TERMS];
    rdr_curve pieces[MAX_PIECES];
    rdr_probe_history history;
} random_history;

/** Each piece starts within `jump_k` of where the last one ended. */
void fill_random_history(rdr_rng *rng, double jump_k, random_history *made);

#endif
