#include "tests/photonics/fixtures.h"

const rdr_curve heating_step = {.polynomial = {START_C + 3.6},
                                .terms = 1,
                                .rate_per_s = (const double[]){50.0},
                                .weight_k = (const double[]){-3.6}};

rdr_photonics_params default_params(const char *tuner, double rate_k_per_s) {
    return (rdr_photonics_params){
        .ring = {.q = 8000.0, .wavelength_m = 1550e-9, .drift_m_per_k = 80e-12, .design_c = NAN},
        .budget = {RDR_BUDGET_LINEWIDTH_FRACTION, 0.1},
        .link = {.wavelengths = 32,
                 .bit_rate_bps = 32e9,
                 .spacing_m = 800e-12,
                 .laser_w = 1.5849e-3,
                 .laser_efficiency = 0.25,
                 .loss_db = 7.0,
                 .modulation_shift_m = 50e-12,
                 .notch_floor = 0.05,
                 .intrinsic_q = 8e4,
                 .responsivity_a_per_w = 1.0,
                 .noise_a = 2e-6},
        .population = {.barrel_shift = true,
                       .waveguides = 12,
                       .row_spread_m = 1600e-12,
                       .local_spread_m = 320e-12,
                       .q_spread = 0.1},
        .stall = {.levels = 8, .fec = {544, 15, 10, 7}},
        .tuner = {.kind = tuner,
                  .rate_k_per_s = rate_k_per_s,
                  .heater = {.bias_m = 1000e-12, .efficiency_m_per_w = 250e-9},
                  .loop = {250.0, -1.0, 10e-6, 1e-4, 0.0},
                  .feed_forward = {"thermo-optic", 1.0, 0.0},
                  .lock_loss = {false, 1.0, 1e-3, 50e-9, 1e-3},
                  .ferroelectric = {16, 1000e-12, 0.1, 10e-6, 5.4e-9, 65e-15, false, 0.0}}};
}

enum { INTEGRAL, PROPORTIONAL_GAIN, INTEGRAL_GAIN };

static double pi_function(double time_s, const rdr_monitor *monitor, double *state, void *context) {
    (void)time_s, (void)context;
    const double integral_m =
        state[INTEGRAL] + state[INTEGRAL_GAIN] * monitor->period_s * monitor->error_m;
    const double drive_m = integral_m + state[PROPORTIONAL_GAIN] * monitor->error_m;
    if (drive_m >= monitor->least_drive_m && drive_m <= monitor->most_drive_m)
        state[INTEGRAL] = integral_m;
    return drive_m;
}

void give_pi_law(rdr_tuner_params *tuner) {
    static const double denominator[] = {1, -1};
    static double numerator[2];
    static rdr_controller controller = {.function = pi_function};
    const rdr_loop_params *loop = &tuner->loop;
    const double kp = loop->proportional_gain < 0 ? loop->integral_gain_per_s * loop->heater_lag_s
                                                  : loop->proportional_gain;
    numerator[0] = kp + loop->integral_gain_per_s * loop->sample_period_s;
    numerator[1] = -kp;
    controller.initial_state[PROPORTIONAL_GAIN] = kp;
    controller.initial_state[INTEGRAL_GAIN] = loop->integral_gain_per_s;
    tuner->transfer_function =
        (rdr_transfer_function){{numerator, 2}, {denominator, 2}, RDR_DOMAIN_Z};
    tuner->controller = &controller;
}

uint64_t seeds_for(const char *tuner, uint64_t all) {
    return rdr_tuner_parts(&(rdr_tuner_params){.kind = tuner}) & RDR_TUNER_USERS_LAW ? 10 : all;
}

rdr_photonics_model *model_of(const rdr_photonics_params *params) {
    rdr_photonics_model *model = NULL;
    ASSERT_OK(rdr_photonics_model_create(params, NULL, &model, &test_error));
    return model;
}

rdr_photonics_model *default_model(const char *tuner, double rate_k_per_s) {
    rdr_photonics_params params = default_params(tuner, rate_k_per_s);
    params.tuner.heater.bias_m = 1e6;
    give_pi_law(&params.tuner);
    return model_of(&params);
}

rdr_bank *bank_on(const rdr_photonics_model *model, const rdr_curve *curve) {
    rdr_bank *bank = NULL;
    ASSERT_OK(rdr_bank_create(model, 0, curve->start, rdr_curve_at(curve, 0.0).value_c, &bank,
                              &test_error));
    return bank;
}

rdr_curve line_from(double start_s, double value_c, double slope_k_per_s) {
    return (rdr_curve){.start = rdr_ticks(start_s), .polynomial = {value_c, slope_k_per_s}};
}

void follow(rdr_bank *bank, const rdr_curve *curve, rdr_time until, changes *seen) {
    do {
        const double capacity = rdr_bank_capacity(bank);
        const uint32_t condition = rdr_bank_condition(bank);
        ASSERT_OK(rdr_bank_advance(bank, curve, until, &test_error));
        if (rdr_bank_capacity(bank) == capacity) {
            ASSERT(rdr_bank_time(bank) == until || rdr_bank_condition(bank) != condition);
        } else {
            ASSERT(seen->count < MAX_CHANGES && rdr_bank_time(bank) <= until);
            seen->at[seen->count++] = rdr_bank_time(bank);
        }
    } while (rdr_bank_time(bank) < until);
}

rdr_time piece_end(const rdr_probe_history *history, size_t piece) {
    return piece + 1 < history->count ? history->pieces[piece + 1].start : history->end;
}

changes follow_history(const rdr_photonics_model *model, const rdr_probe_history *history) {
    changes seen = {0};
    rdr_bank *bank = bank_on(model, &history->pieces[0]);
    for (size_t i = 0; i < history->count; i++)
        follow(bank, &history->pieces[i], piece_end(history, i), &seen);
    rdr_bank_free(bank);
    return seen;
}

static void shape_piece(rdr_rng *rng, int32_t terms, double *weight_k, rdr_curve *piece) {
    const int64_t shape = rdr_rng_integer(rng, 0, 5);
    if (shape <= 1) piece->polynomial[1] = rdr_rng_uniform(rng, -200.0, 200.0);
    if (shape == 1) {
        piece->polynomial[2] = rdr_rng_uniform(rng, -1e5, 1e5);
        piece->polynomial[3] = rdr_rng_uniform(rng, -2e7, 2e7);
    }
    if (shape <= 1) return;
    piece->terms = terms;
    piece->weight_k = weight_k;
    for (int32_t k = 0; k < terms; k++)
        weight_k[k] = rdr_rng_uniform(rng, -0.6, 0.6);
}

void fill_random_history(rdr_rng *rng, double jump_k, random_history *made) {
    const int32_t terms = (int32_t)rdr_rng_integer(rng, 2, RDR_CURVE_MAX_TERMS);
    for (int32_t k = 0; k < terms; k++)
        made->rate_per_s[k] = 0.1 * pow(1e6, (k + rdr_rng_uniform(rng, 0.0, 1.0)) / terms);
    const size_t count = (size_t)rdr_rng_integer(rng, 3, MAX_PIECES);
    const rdr_time origin = rdr_ticks(rdr_rng_uniform(rng, 0.0, 100.0));
    const rdr_time length = rdr_ticks(0.02 / (double)count);
    double value_c = START_C;
    for (size_t i = 0; i < count; i++) {
        rdr_curve *piece = &made->pieces[i];
        *piece =
            (rdr_curve){.start = origin + (rdr_time)i * length, .rate_per_s = made->rate_per_s};
        shape_piece(rng, terms, made->weight_k[i], piece);
        piece->polynomial[0] = value_c - rdr_curve_at(piece, 0.0).value_c;
        value_c = rdr_curve_at(piece, rdr_seconds(length)).value_c +
                  jump_k * rdr_rng_uniform(rng, -1.0, 1.0);
    }
    made->history = (rdr_probe_history){made->pieces, count, origin + (rdr_time)count * length};
}
