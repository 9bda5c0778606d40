/** What a scenario says of the rings and their tuner. All that it points to is borrowed. */
#ifndef RDR_PHOTONICS_PARAMS_H
#define RDR_PHOTONICS_PARAMS_H

#include "photonics/ring/params.h"

#include <ringdrift/controller.h>

#include <stdbool.h>
#include <stddef.h>

/** A heater's shifts are given as on silicon, and scale with the ring's own drift. */
#define RDR_SILICON_DRIFT_M_PER_K 80e-12

typedef struct {
    double bias_m;
    double range_m; /**< 0: unlimited. */
    double efficiency_m_per_w;
    bool warms_die;
    double crosstalk; /**< The share of a heater's shift that each of its two neighbours gets. */
} rdr_heater_params;

typedef struct {
    double integral_gain_per_s;
    double proportional_gain; /**< Negative: that which cancels the heater's lag. */
    double heater_lag_s, sample_period_s, dither_m;
} rdr_loop_params;

enum { RDR_MAX_COEFFICIENTS = 9 };

typedef struct {
    const double *coefficients; /**< The highest power's first. */
    size_t count;
} rdr_polynomial;

typedef enum { RDR_DOMAIN_S, RDR_DOMAIN_Z } rdr_domain;

typedef struct {
    rdr_polynomial numerator, denominator;
    rdr_domain domain;
} rdr_transfer_function;

typedef struct {
    const char *feedback;
    double gain, lag_s;
} rdr_feed_forward_params;

typedef struct {
    bool enabled;
    double capture; /**< In linewidths. */
    double detect_s, scan_rate_m_per_s, train_s;
} rdr_lock_loss_params;

enum { RDR_MAX_STATES = 4096 };

typedef struct {
    int32_t states; /**< 0: the fewest that fit the budget, and at least 16. */
    double range_m;
    double dead_band; /**< In steps. */
    double drive_s, switching_s, write_j;
    bool reset;
    double decay_per_decade;
} rdr_ferroelectric_params;

typedef struct {
    const char *kind;
    double rate_k_per_s;
    rdr_heater_params heater;
    rdr_loop_params loop;
    rdr_feed_forward_params feed_forward;
    rdr_lock_loss_params lock_loss;
    rdr_ferroelectric_params ferroelectric;
    rdr_transfer_function transfer_function;
    const rdr_controller *controller; /**< From the library's caller, never from a file; or NULL. */
} rdr_tuner_params;

typedef struct {
    bool enabled, barrel_shift;
    int32_t waveguides; /**< Each has a row of rings that sends and one that receives. */
    double row_spread_m, local_spread_m, q_spread;
} rdr_population_params;

typedef enum { RDR_STALL_WHOLE, RDR_STALL_PARTIAL, RDR_STALL_GRADED } rdr_stall_mode;

enum { RDR_MAX_THRESHOLDS = 32 };

/** A Reed-Solomon code, and the unit that is sent again when it fails. */
typedef struct {
    int32_t symbols, correctable, symbol_bits, codewords;
} rdr_fec_params;

typedef struct {
    rdr_stall_mode mode;
    int32_t levels;
    rdr_fec_params fec;
} rdr_stall_params;

/** How the receiving rings differ from the sending ones. All zero is not at all. */
typedef struct {
    double q;
    rdr_budget_params budget; /**< A share of the linewidth, or a length. */
    const char *tuner;
    double rate_k_per_s;
    int32_t bank; /**< Counting from 1, the one of each GPU's banks that holds them. */
} rdr_receiver_params;

/** What its package tells a ring bank. */
typedef struct {
    double full_power_c; /**< Its steady temperature with the package at full power. */
    int32_t ordinal;     /**< Its place among its GPU's banks, counting from 1. */
} rdr_bank_site;

typedef struct {
    rdr_ring_params ring;
    rdr_receiver_params receiver;
    rdr_budget_params budget;
    rdr_optical_link_params link;
    rdr_tuner_params tuner;
    rdr_population_params population;
    rdr_stall_params stall;
    uint64_t seed;                 /**< Of the population. */
    const char *temperature_trace; /**< Or NULL. */

    /* These come from the package, and are 0 without one. */
    const rdr_bank_site *sites; /**< Bank `id` is at site `id % site_count`. */
    int32_t site_count;
    double steepest_k_per_s; /**< A bound on the slope of the rings' temperature. */
} rdr_photonics_params;

#endif
