#include "cosim/heat/package_state.h"

#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

/* Most predictions are voided within a few milliseconds, so they look ahead only this far at
 * first, and twice as far each time that they hold. */
static const rdr_time FIRST_HORIZON = 2000000000;
/* A shorter sleep seldom outlasts its curve. */
static const rdr_time LEAST_SLEEP = 50000000;

static rdr_package_state *allocate(const rdr_package_config *config) {
    const int32_t probes = rdr_thermal_describe(config->thermal)->probe_count;
    rdr_package_state *made =
        calloc(1, sizeof *made + (size_t)probes * (sizeof *made->probes + 2 * sizeof(rdr_time)));
    if (!made) return NULL;
    rdr_time *times = (rdr_time *)&made->probes[probes];
    *made = (rdr_package_state){
        .config = config, .probe_count = probes, .wakes = times, .refreshes = times + probes};
    return made;
}

void rdr_package_state_free(rdr_package_state *package) {
    if (!package) return;
    for (int32_t probe = 0; probe < package->probe_count; probe++) {
        rdr_bank_free(package->probes[probe].bank);
        rdr_bank_free(package->probes[probe].predicted);
    }
    rdr_bank_free(package->scratch);
    rdr_thermal_state_free(package->heat);
    free(package->events);
    free(package);
}

static void take_curve(rdr_package_state *package, int32_t probe, rdr_time now) {
    rdr_probe_state *self = &package->probes[probe];
    self->curve = rdr_thermal_curve(package->heat, probe, now, self->weight_k);
    package->refreshes[probe] = RDR_NEVER;
    self->horizon = FIRST_HORIZON;
}

static rdr_status start_heat(rdr_package_state *package, const double *start_w, rdr_error *err) {
    const rdr_package_config *config = package->config;
    const rdr_thermal_info *info = rdr_thermal_describe(config->thermal);
    double *input_w = calloc((size_t)info->input_count + 1, sizeof *input_w);
    if (!input_w) return rdr_out_of_memory(err);
    for (int32_t input = 0; input < info->input_count; input++) {
        const int32_t gpu = info->inputs[input].gpu;
        input_w[input] = gpu < 0 ? info->inputs[input].default_w : start_w[gpu];
    }
    const rdr_status status =
        rdr_thermal_state_create(config->thermal, input_w, config->cold, &package->heat, err);
    free(input_w);
    for (int32_t gpu = 0; gpu < info->gpus && status == RDR_OK; gpu++)
        rdr_thermal_set_power(package->heat, config->input_of_gpu[gpu], config->idle_w, 0);
    return status;
}

static rdr_status start_probe(rdr_package_state *package, int32_t probe, rdr_error *err) {
    const rdr_package_config *config = package->config;
    rdr_probe_state *self = &package->probes[probe];
    self->capacity = 1;
    self->predicted_until = RDR_NEVER;
    self->extremes = RDR_NO_EXTREMES;
    take_curve(package, probe, 0);
    if (!config->photonics || rdr_thermal_describe(config->thermal)->probes[probe].gpu < 0)
        return RDR_OK;
    RDR_TRY(rdr_bank_create(config->photonics, package->first_series + probe, 0,
                            rdr_curve_at(&self->curve, 0).value_c, &self->bank, err));
    RDR_TRY(rdr_bank_check_rest(self->bank, self->curve.polynomial[0], err));
    if (!package->scratch) RDR_TRY(rdr_bank_clone(self->bank, &package->scratch, err));
    return rdr_bank_clone(self->bank, &self->predicted, err);
}

static rdr_status hand_over(rdr_package_state *made, rdr_status status,
                            rdr_package_state **package) {
    if (status == RDR_OK)
        *package = made;
    else
        rdr_package_state_free(made);
    return status;
}

rdr_status rdr_package_state_create(const rdr_package_config *config, const double *start_w,
                                    int32_t first_probe, rdr_package_state **package,
                                    rdr_error *err) {
    rdr_package_state *made = allocate(config);
    if (!made) return rdr_out_of_memory(err);
    made->first_series = first_probe;
    rdr_status status = start_heat(made, start_w, err);
    for (int32_t probe = 0; probe < made->probe_count && status == RDR_OK; probe++)
        status = start_probe(made, probe, err);
    return hand_over(made, status, package);
}

static rdr_status clone_probe(const rdr_probe_state *from, rdr_probe_state *to, rdr_error *err) {
    *to = *from;
    to->bank = to->predicted = NULL;
    to->ended = (rdr_curve){0};
    to->curve.weight_k = to->weight_k;
    if (!from->bank) return RDR_OK;
    RDR_TRY(rdr_bank_clone(from->bank, &to->bank, err));
    return rdr_bank_clone(from->predicted, &to->predicted, err);
}

rdr_status rdr_package_state_clone(const rdr_package_state *from, rdr_package_state **package,
                                   rdr_error *err) {
    rdr_package_state *made = allocate(from->config);
    if (!made) return rdr_out_of_memory(err);
    made->first_series = from->first_series;
    made->has_leapt = from->has_leapt;
    made->next = from->next;
    memcpy(made->wakes, from->wakes, 2 * (size_t)from->probe_count * sizeof *made->wakes);
    rdr_status status = rdr_thermal_state_clone(from->heat, &made->heat, err);
    if (status == RDR_OK && from->scratch)
        status = rdr_bank_clone(from->scratch, &made->scratch, err);
    for (int32_t probe = 0; probe < made->probe_count && status == RDR_OK; probe++)
        status = clone_probe(&from->probes[probe], &made->probes[probe], err);
    return hand_over(made, status, package);
}

static void refresh_by(const rdr_package_state *package, int32_t probe, rdr_time time) {
    package->refreshes[probe] = rdr_earlier(package->refreshes[probe], time);
    package->wakes[probe] = rdr_earlier(package->wakes[probe], time);
}

void rdr_package_state_set_power(rdr_package_state *package, int32_t gpu, rdr_new_power power,
                                 rdr_time now) {
    const rdr_package_config *config = package->config;
    const rdr_thermal_probe *probes = rdr_thermal_describe(config->thermal)->probes;
    rdr_thermal_set_power(package->heat, config->input_of_gpu[gpu], power.power_w, now);
    const rdr_time later = rdr_after(now, config->neighbour_lag);
    rdr_time first = package->next;
    for (int32_t probe = 0; probe < package->probe_count; probe++) {
        const rdr_time time = probes[probe].gpu == gpu || probes[probe].gpu < 0 ? now : later;
        if (probes[probe].gpu == gpu) package->probes[probe].expected_end = power.expected_end;
        refresh_by(package, probe, time);
        first = rdr_earlier(first, time);
    }
    package->next = first;
}

void rdr_package_state_refresh(rdr_package_state *package, rdr_time now) {
    for (int32_t probe = 0; probe < package->probe_count; probe++)
        refresh_by(package, probe, now);
    package->next = rdr_earlier(package->next, now);
}

void rdr_package_state_leap(rdr_package_state *package, double share, rdr_time marked_at,
                            rdr_time now) {
    rdr_thermal_leap(package->heat, share, marked_at, now);
    for (int32_t probe = 0; probe < package->probe_count; probe++) {
        rdr_probe_state *self = &package->probes[probe];
        const double before_c = rdr_curve_at(&self->curve, 0).value_c;
        take_curve(package, probe, now);
        if (self->bank)
            rdr_bank_shift(self->bank, rdr_curve_at(&self->curve, 0).value_c - before_c);
        self->predicted_until = RDR_NEVER;
        package->next = package->wakes[probe] = now;
        if (!package->has_leapt) self->before_leaps = self->extremes;
        self->extremes = self->before_leaps;
    }
    package->has_leapt = true;
}

int32_t rdr_package_state_due(const rdr_package_state *package, rdr_time now) {
    int32_t due = 0;
    for (int32_t probe = 0; probe < package->probe_count; probe++)
        due += package->wakes[probe] == now;
    return due;
}

static rdr_status add_event(rdr_package_state *package, rdr_probe_event event, rdr_error *err) {
    if (!RDR_RESERVE(package->events, package->event_capacity, package->event_count + 1))
        return rdr_out_of_memory(err);
    package->events[package->event_count++] = event;
    return RDR_OK;
}

static rdr_status note_capacity(rdr_package_state *package, int32_t probe, rdr_error *err) {
    rdr_probe_state *self = &package->probes[probe];
    const double capacity = rdr_bank_capacity(self->bank);
    if (capacity == self->capacity) return RDR_OK;
    self->capacity = capacity;
    return add_event(
        package, (rdr_probe_event){RDR_PROBE_CAPACITY, probe, rdr_bank_time(self->bank), capacity},
        err);
}

/* Brings the bank to `now`: by taking its prediction unless that goes further, or else anew. */
static rdr_status catch_up(rdr_package_state *package, int32_t probe, rdr_time now,
                           rdr_error *err) {
    rdr_probe_state *self = &package->probes[probe];
    if (package->config->samples)
        RDR_TRY(rdr_samples_take_at(package->config->samples, package->first_series + probe,
                                    &self->curve, self->bank, package->scratch, now, err));
    if (!self->bank) return RDR_OK;
    if (self->predicted_until <= now) {
        rdr_bank *spare = self->bank;
        self->bank = self->predicted;
        self->predicted = spare;
        RDR_TRY(note_capacity(package, probe, err));
    }
    self->predicted_until = RDR_NEVER;
    while (rdr_bank_time(self->bank) < now) {
        RDR_TRY(rdr_bank_advance(self->bank, &self->curve, now, err));
        RDR_TRY(note_capacity(package, probe, err));
    }
    const uint32_t condition = rdr_bank_condition(self->bank);
    if (condition == self->condition) return RDR_OK;
    self->condition = condition;
    return add_event(package, (rdr_probe_event){RDR_PROBE_CONDITION, probe, now, self->capacity},
                     err);
}

static bool is_lost_at_rest(const rdr_package_config *config, const rdr_probe_state *self) {
    char why[8];
    return self->capacity == 0 &&
           rdr_seconds(self->horizon) >
               rdr_thermal_describe(config->thermal)->slowest_time_constant_s &&
           rdr_bank_is_lost(self->bank, &self->curve, why, sizeof why);
}

static rdr_status predict_until(rdr_probe_state *self, rdr_time until, rdr_error *err) {
    rdr_bank_copy(self->predicted, self->bank);
    RDR_TRY(rdr_bank_advance(self->predicted, &self->curve, until, err));
    self->predicted_until = rdr_bank_time(self->predicted);
    return RDR_OK;
}

/* A prediction that is voided is work done twice. So it goes only to the expected end of the power,
 * and waits a tick for the change. Where no end is expected, most curves end before the bank could
 * change even at their steepest slope, so it first sleeps for that long. */
static rdr_status predict(const rdr_package_state *package, int32_t probe, rdr_probe_state *self,
                          rdr_time now, rdr_error *err) {
    const rdr_package_config *config = package->config;
    rdr_time *wake = &package->wakes[probe];
    const rdr_time refresh = *wake = package->refreshes[probe];
    if (!self->bank || !config->may_stall) return RDR_OK;
    if (self->expected_end > now && self->expected_end < RDR_TIME_LIMIT) {
        RDR_TRY(predict_until(self, rdr_earlier(refresh, self->expected_end), err));
        const bool waits = self->predicted_until == self->expected_end &&
                           rdr_bank_condition(self->predicted) == self->condition;
        *wake = rdr_earlier(refresh, self->predicted_until + waits);
        return RDR_OK;
    }
    const bool is_new = self->curve.start == now || self->expected_end == now - 1;
    const rdr_time quiet = is_new ? rdr_bank_quiet_until(self->bank, &self->curve) : now;
    if (quiet - now > LEAST_SLEEP) {
        *wake = rdr_earlier(refresh, quiet);
        return RDR_OK;
    }
    const rdr_time horizon = rdr_after(now, self->horizon), until = rdr_earlier(refresh, horizon);
    if (until == RDR_NEVER || (until == horizon && is_lost_at_rest(config, self))) return RDR_OK;
    RDR_TRY(predict_until(self, until, err));
    *wake = self->predicted_until;
    if (*wake == until) self->horizon *= 2;
    return RDR_OK;
}

static rdr_status report_piece(rdr_package_state *package, int32_t probe, rdr_time now,
                               rdr_error *err) {
    rdr_probe_state *self = &package->probes[probe];
    self->ended = self->curve;
    self->ended.weight_k = memcpy(self->ended_weight_k, self->weight_k,
                                  (size_t)self->curve.terms * sizeof *self->weight_k);
    return add_event(package, (rdr_probe_event){RDR_PROBE_PIECE, probe, now, self->capacity}, err);
}

static rdr_status wake(rdr_package_state *package, int32_t probe, rdr_time now, rdr_error *err) {
    const rdr_package_config *config = package->config;
    rdr_probe_state *self = &package->probes[probe];
    RDR_TRY(catch_up(package, probe, now, err));
    if (package->refreshes[probe] <= now) {
        if (config->keeps_extremes) rdr_curve_widen(&self->curve, now, &self->extremes);
        if (config->reports_pieces) RDR_TRY(report_piece(package, probe, now, err));
        take_curve(package, probe, now);
    }
    return predict(package, probe, self, now, err);
}

rdr_status rdr_package_state_advance(rdr_package_state *package, rdr_time now, rdr_error *err) {
    package->event_count = 0;
    rdr_time next = RDR_NEVER;
    for (int32_t probe = 0; probe < package->probe_count; probe++) {
        if (package->wakes[probe] == now) RDR_TRY(wake(package, probe, now, err));
        next = rdr_earlier(next, package->wakes[probe]);
    }
    package->next = next;
    return RDR_OK;
}
