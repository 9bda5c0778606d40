/* The reduced model in time. A sensor reads steady + sum weight exp(-rate (t - changed)). */
#include "core/decay.h"
#include "core/runtime.h"
#include "thermal/kernels.h"
#include "thermal/model.h"

#include <stdlib.h>
#include <string.h>

struct rdr_thermal_state {
    const rdr_thermal_model *model;
    rdr_time changed; /**< When the weights hold. Reading a curve never moves it. */
    rdr_time decayed; /**< `decay` leads from `changed` to this time. */
    double *decay;    /**< [term] */
    double *weight;   /**< [sensor][term] */
    double *marked;   /**< Like `weight`, at the latest mark. */
    double *steady;   /**< [sensor] */
    double *power_w;  /**< [input] */
    /* The energy account from time 0 to `changed`. */
    double total_w, peak_w;
    double heat_in_j;
    double unspent_j;  /**< Heat in less heat out, but for the outflow in `drained_w`. */
    double *drained_w; /**< [term]: how far the outflow's weights have decayed in all. */
    double stored_at_start_j;
    rdr_arena arena;
};

static void find_decay(rdr_thermal_state *state, rdr_time now) {
    rdr_decay_factors(state->model->decays, now - state->changed, state->decay);
    state->decayed = now;
}

/** Decays every weight, and steps one drive by `change`, in one pass. */
RDR_VECTORISED static void decay_and_step(rdr_thermal_state *state, size_t drive, double change) {
    const rdr_reduced *reduced = &state->model->reduced;
    const size_t terms = reduced->terms, sensors = reduced->sensor_count;
    const double *residue = &reduced->residue[drive * sensors * terms],
                 *gain = &reduced->gain[drive * sensors];
    double *weight = state->weight, *steady = state->steady, *decay = state->decay,
           *drained_w = state->drained_w;
    const double *outflow = &weight[(sensors - RDR_ENERGY_SENSORS + RDR_SENSOR_OUTFLOW) * terms];
    for (size_t first = 0; first < terms; first += RDR_LANES) {
#pragma omp simd
        for (size_t k = 0; k < RDR_LANES; k++)
            drained_w[first + k] += outflow[first + k] * (1.0 - decay[first + k]);
        for (size_t at = first; at < sensors * terms; at += terms) {
#pragma omp simd
            for (size_t k = 0; k < RDR_LANES; k++)
                weight[at + k] = weight[at + k] * decay[first + k] - change * residue[at + k];
        }
#pragma omp simd
        for (size_t k = 0; k < RDR_LANES; k++)
            decay[first + k] = 1.0;
    }
#pragma omp simd
    for (size_t sensor = 0; sensor < sensors; sensor++)
        steady[sensor] += change * gain[sensor];
}

static size_t energy_sensor(const rdr_thermal_state *state, size_t which) {
    return (size_t)state->model->info.probe_count + which;
}

static double *weights_of(const rdr_thermal_state *state, size_t sensor) {
    return &state->weight[sensor * state->model->reduced.terms];
}

/** Power in less power out, but for the outflow's decaying terms. */
static double steady_surplus_w(const rdr_thermal_state *state) {
    return state->total_w - state->steady[energy_sensor(state, RDR_SENSOR_OUTFLOW)];
}

/** What the account gains up to `now`. The slowest term carries most of the heat, so its integral
 *  comes from libm and not from `decay`: wrong decay then unbalances the account. */
static double unspent_since_change_j(const rdr_thermal_state *state, rdr_time now) {
    const double elapsed_s = rdr_seconds(now - state->changed),
                 rate_per_s = state->model->reduced.rate_per_s[0];
    const double slowest_w = weights_of(state, energy_sensor(state, RDR_SENSOR_OUTFLOW))[0];
    return steady_surplus_w(state) * elapsed_s +
           slowest_w * expm1(-rate_per_s * elapsed_s) / rate_per_s;
}

static double stored_j(const rdr_thermal_state *state) {
    const size_t sensor = energy_sensor(state, RDR_SENSOR_STORED);
    double sum = state->steady[sensor];
    for (size_t k = 0; k < state->model->reduced.terms; k++)
        sum += weights_of(state, sensor)[k] * state->decay[k];
    return sum;
}

static void start(rdr_thermal_state *state, bool cold) {
    const rdr_thermal_model *model = state->model;
    const size_t inputs = (size_t)model->info.input_count;
    memcpy(state->steady, model->unpowered_c, (size_t)model->info.probe_count * sizeof(double));
    find_decay(state, 0);
    state->total_w = model->constant_w;
    decay_and_step(state, inputs, 1.0);
    for (size_t input = 0; input < inputs; input++) {
        decay_and_step(state, input, state->power_w[input]);
        state->total_w += state->power_w[input];
    }
    if (!cold)
        memset(state->weight, 0,
               model->reduced.sensor_count * model->reduced.terms * sizeof(double));
    state->peak_w = state->total_w;
    state->stored_at_start_j = stored_j(state);
}

/* The length of a state's arrays, which are one block. */
static size_t value_count(const rdr_thermal_model *model) {
    const size_t terms = model->reduced.terms, sensors = model->reduced.sensor_count;
    return (2 * sensors + 2) * terms + sensors + (size_t)model->info.input_count;
}

/* Like `pattern`, but with zeroed arrays of its own. NULL if out of memory. */
static rdr_thermal_state *allocate(const rdr_thermal_state *pattern) {
    rdr_thermal_state *made = malloc(sizeof *made);
    if (!made) return NULL;
    const size_t terms = pattern->model->reduced.terms,
                 sensors = pattern->model->reduced.sensor_count;
    *made = *pattern;
    made->arena = (rdr_arena){0};
    made->weight = RDR_NEW(&made->arena, double, value_count(made->model));
    if (!made->weight) {
        rdr_thermal_state_free(made);
        return NULL;
    }
    made->marked = made->weight + sensors * terms;
    made->decay = made->marked + sensors * terms;
    made->drained_w = made->decay + terms;
    made->steady = made->drained_w + terms;
    made->power_w = made->steady + sensors;
    return made;
}

rdr_status rdr_thermal_state_create(const rdr_thermal_model *model, const double *power_w,
                                    bool cold, rdr_thermal_state **state, rdr_error *err) {
    rdr_thermal_state *made = allocate(&(rdr_thermal_state){.model = model});
    if (!made) return rdr_out_of_memory(err);
    memcpy(made->power_w, power_w, (size_t)model->info.input_count * sizeof *power_w);
    start(made, cold);
    *state = made;
    return RDR_OK;
}

rdr_status rdr_thermal_state_clone(const rdr_thermal_state *from, rdr_thermal_state **state,
                                   rdr_error *err) {
    rdr_thermal_state *made = allocate(from);
    if (!made) return rdr_out_of_memory(err);
    memcpy(made->weight, from->weight, value_count(from->model) * sizeof *made->weight);
    *state = made;
    return RDR_OK;
}

void rdr_thermal_state_free(rdr_thermal_state *state) {
    if (!state) return;
    rdr_arena_clear(&state->arena);
    free(state);
}

/** Makes the weights hold at `now`, where one input steps by `change_w`. */
static void step_at(rdr_thermal_state *state, size_t input, double change_w, rdr_time now) {
    if (now != state->decayed) find_decay(state, now);
    if (now != state->changed) {
        state->heat_in_j += state->total_w * rdr_seconds(now - state->changed);
        state->unspent_j += unspent_since_change_j(state, now);
        state->changed = now;
    }
    decay_and_step(state, input, change_w);
}

void rdr_thermal_set_power(rdr_thermal_state *state, int32_t input, double power_w, rdr_time now) {
    const double change_w = power_w - state->power_w[input];
    if (change_w == 0.0) return;
    step_at(state, (size_t)input, change_w, now);
    state->power_w[input] = power_w;
    state->total_w += change_w;
    if (state->total_w > state->peak_w) state->peak_w = state->total_w;
}

void rdr_thermal_mark(rdr_thermal_state *state, rdr_time now) {
    const rdr_reduced *reduced = &state->model->reduced;
    step_at(state, 0, 0.0, now);
    memcpy(state->marked, state->weight,
           reduced->sensor_count * reduced->terms * sizeof *state->marked);
}

/* Each repeat moves a weight by exp(-rate period) times what the one before did. */
void rdr_thermal_leap(rdr_thermal_state *state, double share, rdr_time marked_at, rdr_time now) {
    const rdr_reduced *reduced = &state->model->reduced;
    step_at(state, 0, 0.0, now);
    const double before_j = stored_j(state);
    for (size_t k = 0; k < (size_t)state->model->info.terms; k++) {
        const double left = rdr_exp_of_minus(reduced->rate_per_s[k] * rdr_seconds(now - marked_at));
        for (size_t at = k; at < reduced->sensor_count * reduced->terms; at += reduced->terms)
            state->weight[at] +=
                share * (state->weight[at] - state->marked[at]) * left / (1.0 - left);
    }
    state->stored_at_start_j += stored_j(state) - before_j;
}

RDR_VECTORISED static void read_weights(const rdr_thermal_state *state, size_t sensor,
                                        double *weight_k) {
    const double *weight = weights_of(state, sensor), *decay = state->decay;
    for (size_t first = 0; first < state->model->reduced.terms; first += RDR_LANES) {
#pragma omp simd
        for (size_t k = 0; k < RDR_LANES; k++)
            weight_k[first + k] = weight[first + k] * decay[first + k];
    }
}

rdr_curve rdr_thermal_curve(rdr_thermal_state *state, int32_t probe, rdr_time now,
                            double weight_k[RDR_CURVE_MAX_TERMS]) {
    if (now != state->decayed) find_decay(state, now);
    read_weights(state, (size_t)probe, weight_k);
    return (rdr_curve){.start = now,
                       .polynomial = {state->steady[probe]},
                       .terms = state->model->info.terms,
                       .rate_per_s = state->model->reduced.rate_per_s,
                       .weight_k = weight_k,
                       .table = state->model->decays};
}

void rdr_thermal_euler_step(rdr_thermal_state *state, rdr_time until) {
    const rdr_reduced *reduced = &state->model->reduced;
    const double step_s = rdr_seconds(until - state->changed);
    for (size_t k = 0; k < reduced->terms; k++)
        state->decay[k] = 1.0 / (1.0 + reduced->rate_per_s[k] * step_s);
    decay_and_step(state, 0, 0.0);
    /* The method takes the outflow at a step's end for the whole step. */
    const double slowest_w = weights_of(state, energy_sensor(state, RDR_SENSOR_OUTFLOW))[0];
    state->heat_in_j += state->total_w * step_s;
    state->unspent_j += (steady_surplus_w(state) - slowest_w) * step_s;
    state->changed = state->decayed = until;
}

rdr_status rdr_thermal_check_energy(rdr_thermal_state *state, rdr_time now, rdr_error *err) {
    const rdr_thermal_model *model = state->model;
    if (now != state->decayed) find_decay(state, now);
    const double *outflow = weights_of(state, energy_sensor(state, RDR_SENSOR_OUTFLOW));
    const double heat_in_j = state->heat_in_j + state->total_w * rdr_seconds(now - state->changed);
    double unspent_j = state->unspent_j + unspent_since_change_j(state, now);
    for (size_t k = 1; k < model->reduced.terms; k++)
        unspent_j -= (state->drained_w[k] + outflow[k] * (1.0 - state->decay[k])) /
                     model->reduced.rate_per_s[k];
    const double gained_j = stored_j(state) - state->stored_at_start_j;
    const double rounding = 1e-8 + 10 * model->leak;
    const double allowed_j =
        state->peak_w * rounding * (100 * model->info.slowest_time_constant_s + rdr_seconds(now));
    if (fabs(unspent_j - gained_j) <= allowed_j) return RDR_OK;
    return rdr_refuse_energy_balance(now, heat_in_j, heat_in_j - unspent_j, gained_j, err);
}
