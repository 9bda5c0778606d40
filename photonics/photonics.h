/** Ring banks that drift with temperature, and the tuners that correct them. A bank takes no time
 *  steps: given a temperature as a closed form, it finds its next event by root finding. */
#ifndef RDR_PHOTONICS_PHOTONICS_H
#define RDR_PHOTONICS_PHOTONICS_H

#include "core/curve.h"
#include "core/notes.h"
#include "photonics/params.h"

#include <stdbool.h>

typedef struct rdr_photonics_model rdr_photonics_model; /**< Immutable; threads may share one. */
typedef struct rdr_bank rdr_bank; /**< The rings at one probe; must not outlive its model. */

typedef struct {
    const char *tuner;
    double q, linewidth_m; /**< Of the sending rings. */
    double budget_m;       /**< The tighter of the sending and the receiving rings'. */
    double budget_k;       /**< The drift that a bank can leave uncorrected. */
    double recovery_s;
    double written_share; /**< Of the rings, those whose ferroelectric wears in service. */
    bool never_stalls;
    bool writes; /**< It makes discrete ferroelectric writes while it runs. */
    /** The scenario's ferroelectric, whether or not this tuner writes it. */
    double range_m, write_time_s;
    int32_t states;
    bool perfect_foresight; /**< Feed-forward without lag. */
    bool loses_lock;
    bool has_population;
    bool restless;  /**< A bank may go on changing for ever at a steady temperature. */
    bool shiftable; /**< Only changes of temperature matter to it, and not its level. */
} rdr_photonics_info;

rdr_status rdr_photonics_model_create(const rdr_photonics_params *params, rdr_notes *notes,
                                      rdr_photonics_model **model, rdr_error *err);
void rdr_photonics_model_free(rdr_photonics_model *model);
const rdr_photonics_info *rdr_photonics_describe(const rdr_photonics_model *model);
/** A name list (core/names.h). */
const char *rdr_tuner_name(size_t index);

/** What a tuner is made of, and so which keys it reads. */
typedef enum {
    RDR_TUNER_HEATER = 1 << 0,  /**< The bank adds a heater's range, energy, heat and lock loss. */
    RDR_TUNER_SLEW = 1 << 1,    /**< It reads `rate`. */
    RDR_TUNER_LOOP = 1 << 2,    /**< It reads the `loop` gains. */
    RDR_TUNER_SAMPLER = 1 << 3, /**< Its segments end on samples, and a stall ends only on one. */
    RDR_TUNER_DITHER =
        1 << 4, /**< It senses the line's slope, and the dither comes out of the budget. */
    RDR_TUNER_FEED_FORWARD = 1 << 5, /**< The bank takes a prediction off the drift that it sees. */
    RDR_TUNER_WRITES =
        1 << 6, /**< The bank writes a ferroelectric against the residual that it leaves. */
    RDR_TUNER_TRIM = 1 << 7, /**< A ferroelectric cancels each ring's fabrication offset. */
    RDR_TUNER_TRANSFER_FUNCTION = 1 << 8, /**< Its law is the scenario's `transfer_function`. */
    RDR_TUNER_FUNCTION = 1 << 9,          /**< Its law is the `controller`'s function. */
    /** The user gives its law, which drives its heater or else its ferroelectric. */
    RDR_TUNER_USERS_LAW = RDR_TUNER_TRANSFER_FUNCTION | RDR_TUNER_FUNCTION,
} rdr_tuner_part;

/** The `rdr_tuner_part`s of the selected tuner; 0 if there is none of that name. */
uint32_t rdr_tuner_parts(const rdr_tuner_params *params);
/** The kind of tuner in which a controller's function drives `actuator`. */
const char *rdr_controller_kind(rdr_actuator actuator);
/** Those of the sending and the receiving rings' tuners together. */
uint32_t rdr_photonics_parts(const rdr_photonics_params *params);
/** Whether either tuner writes a ferroelectric in service. */
bool rdr_photonics_wears(const rdr_photonics_params *params);
/** A name list of the tuners that feed-forward can be added to. */
const char *rdr_feedback_name(size_t index);

/** A bank whose tuner has settled at `temperature_c`, as far as its range allows.
 *  @param id  Its number in the whole system. */
rdr_status rdr_bank_create(const rdr_photonics_model *model, int32_t id, rdr_time now,
                           double temperature_c, rdr_bank **bank, rdr_error *err);
/** A new bank in the same state. */
rdr_status rdr_bank_clone(const rdr_bank *from, rdr_bank **bank, rdr_error *err);
void rdr_bank_free(rdr_bank *bank);
/** Both must be of one model. Advancing a copy predicts without committing. */
void rdr_bank_copy(rdr_bank *to, const rdr_bank *from);

/** Follows `curve`, which starts no later than the bank's time, up to `until` or to the first
 *  change in what it lets through, whichever is first. Where a call stops does not alter what
 * follows. A new curve may start with a jump, which counts as an instant drift: if that changes the
 *  capacity, the call returns with the bank's time unmoved. */
rdr_status rdr_bank_advance(rdr_bank *bank, const rdr_curve *curve, rdr_time until, rdr_error *err);

/** A time before which the bank's condition cannot change under `curve`, from a bound that needs no
 *  root finding. It is the bank's own time if its tuner has no such bound. */
rdr_time rdr_bank_quiet_until(const rdr_bank *bank, const rdr_curve *curve);

/** One coarse step: the tuner moves once, over the whole step to `now`, and lock is judged
 *  only there. A bank is either stepped or advanced, never both. */
rdr_status rdr_bank_step(rdr_bank *bank, rdr_time now, double temperature_c, rdr_error *err);

/** Moves a `shiftable` tuner along with a jump in temperature, so that it sees no drift. */
void rdr_bank_shift(rdr_bank *bank, double rise_k);

rdr_time rdr_bank_time(const rdr_bank *bank);
/** The share of its links' rate that the bank lets through: 1 in lock, 0 in a stall, and between
 *  them in the partial and graded modes. It is that of the worse direction. Rings that are dead
 * from the start do not count. */
double rdr_bank_capacity(const rdr_bank *bank);
/** Changes whenever the bank's part in `rdr_link_share` does; 0 while all is in budget. */
uint32_t rdr_bank_condition(const rdr_bank *bank);
/** The share of its rate at which a link runs, dead rings counted. NULL is an end without rings. */
double rdr_link_share(const rdr_bank *sender, const rdr_bank *receiver);
/** Whether every wavelength has a dead ring at one end or the other. */
bool rdr_link_is_dead(const rdr_bank *sender, const rdr_bank *receiver);
/** Drift less the tuner's correction at the bank's time, for the rings with the tighter budget. */
double rdr_bank_detuning_m(const rdr_bank *bank);

enum { RDR_TUNER_STATE_VALUES = 3 };
/** What decides the tuner's future, in kelvin: its residual, its ferroelectric's level and its
 *  loop's integrator. Each is summed over the two roles, and each second that its links have yet to
 *  recover counts as a kelvin of residual. */
void rdr_bank_state(const rdr_bank *bank, double state_k[RDR_TUNER_STATE_VALUES]);

/** The temperature at which its rings are on their wavelengths, with any heater at its bias. */
double rdr_bank_design_c(const rdr_bank *bank);

/** The mean ring's heater draws `design_w` at the design temperature, and `w_per_k` less for each
 *  kelvin above it. */
typedef struct {
    double design_w, w_per_k;
} rdr_heater_load;

/** A population's is that of its first bank, about `temperature_c`. */
rdr_status rdr_photonics_heater_load(const rdr_photonics_params *params, double temperature_c,
                                     rdr_heater_load *load, rdr_error *err);

/** Sums for the bank's mean ring since it was made, including the one write of a trim. */
typedef struct {
    double heater_j, write_j;
    int64_t writes, lock_losses;
} rdr_tuning_totals;

rdr_tuning_totals rdr_bank_totals(const rdr_bank *bank);

typedef struct {
    int32_t rings, live; /**< Both 0 without a population. */
    double mean_bias_m;  /**< Of the live rings' heaters. */
} rdr_ring_yield;

rdr_ring_yield rdr_bank_yield(const rdr_bank *bank);

/** Called as each ferroelectric write starts, with the shift that it will set. */
typedef void (*rdr_write_listener)(void *context, rdr_time time, double temperature_c,
                                   double level_m);
/** The listener stays with this bank: copies neither take nor replace it. */
void rdr_bank_listen(rdr_bank *bank, rdr_write_listener listener, void *context);

/** Why a bank whose condition is not 0 is out of budget now. */
void rdr_bank_explain(const rdr_bank *bank, char *why, size_t why_size);
/** Whether a stalled bank stays so for ever if `curve` holds; if so, `why` gets the cause. */
bool rdr_bank_is_lost(const rdr_bank *bank, const rdr_curve *curve, char *why, size_t why_size);

#define RDR_STATES_KEY "photonics.tuner.ferroelectric.states"

/** Refuses, by `RDR_STATES_KEY`, a ferroelectric whose levels are so far apart that it may rest out
 * of lock at `temperature_c`. A closed loop tends to that of idle GPUs while it is stalled. */
rdr_status rdr_bank_check_rest(const rdr_bank *bank, double temperature_c, rdr_error *err);

/** One probe's whole temperature: each piece holds until the next starts, and the last to `end`. */
typedef struct {
    const rdr_curve *pieces;
    size_t count;
    rdr_time end;
} rdr_probe_history;

/** Raises `*rate_k_per_s`, if need be, to that of the slowest slew-limited tuner that never stalls
 *  on `history`, to a relative 1e-4. It costs one pass where the given rate is enough, so start
 *  from 0 and pass the same variable for every bank. Infinite if the history jumps by more than
 *  the budget.
 *  @param stepped  Judge by `rdr_bank_step` at the pieces' ends. */
rdr_status rdr_required_rate(const rdr_photonics_model *model, const rdr_probe_history *history,
                             bool stepped, double *rate_k_per_s, rdr_error *err);

#endif
