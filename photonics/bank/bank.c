/* A bank is one group of tuned rings, or two where its sending and receiving rings differ. */
#include "photonics/bank/rings.h"

#include <stdlib.h>

struct rdr_bank {
    int32_t count;
    rdr_tuned_rings groups[RDR_ROLES]; /**< That with the tighter budget comes first. */
};

rdr_status rdr_bank_create(const rdr_photonics_model *model, int32_t id, rdr_time now,
                           double temperature_c, rdr_bank **bank, rdr_error *err) {
    if (!isfinite(temperature_c))
        return rdr_fail(err, RDR_EINPUT, "ring bank %d starts at a temperature that is not finite",
                        id);
    rdr_bank *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    const rdr_bank_site site = model->site_count ? model->sites[id % model->site_count]
                                                 : (rdr_bank_site){.full_power_c = NAN};
    const bool split = model->receiving_bank && site.ordinal;
    const rdr_role role = site.ordinal == model->receiving_bank ? RDR_RECEIVING : RDR_SENDING;
    rdr_status status = RDR_OK;
    for (int32_t i = 0; i < model->count && status == RDR_OK; i++)
        if (!split || model->rings[i].has_role[role])
            status = rdr_tuned_start(&model->rings[i], id, now, temperature_c, site.full_power_c,
                                     &made->groups[made->count++], err);
    if (status == RDR_OK)
        *bank = made;
    else
        rdr_bank_free(made);
    return status;
}

rdr_status rdr_bank_clone(const rdr_bank *from, rdr_bank **bank, rdr_error *err) {
    rdr_bank *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    rdr_bank_copy(made, from);
    *bank = made;
    return RDR_OK;
}

void rdr_bank_free(rdr_bank *bank) {
    for (int32_t i = 0; bank && i < RDR_ROLES; i++)
        rdr_tuned_clear(&bank->groups[i]);
    free(bank);
}

void rdr_bank_copy(rdr_bank *to, const rdr_bank *from) {
    to->count = from->count;
    for (int32_t i = 0; i < from->count; i++)
        rdr_tuned_copy(&to->groups[i], &from->groups[i]);
}

void rdr_bank_listen(rdr_bank *bank, rdr_write_listener listener, void *context) {
    rdr_tuned_rings *written =
        &bank->groups[bank->groups[0].model->info.writes ? 0 : bank->count - 1];
    written->listener = listener;
    written->listener_context = context;
}

/* Both groups stop at the first change in either. A copy of the first looks ahead for its own; the
 * copy can share the delay line, since that already holds the curve. */
static rdr_status advance_both(rdr_tuned_rings *first, rdr_tuned_rings *second,
                               const rdr_curve *curve, rdr_time until, rdr_error *err) {
    if (first->model->parts & RDR_TUNER_FEED_FORWARD)
        RDR_TRY(rdr_delay_line_push(&first->delay, curve, first->now, err));
    rdr_tuned_rings ahead = *first;
    ahead.listener = NULL;
    RDR_TRY(rdr_tuned_advance(&ahead, curve, until, err));
    RDR_TRY(rdr_tuned_advance(second, curve, rdr_earlier(ahead.now, until), err));
    if (second->now < ahead.now || first->listener)
        return rdr_tuned_advance(first, curve, second->now, err);
    *first = ahead;
    return RDR_OK;
}

rdr_status rdr_bank_advance(rdr_bank *bank, const rdr_curve *curve, rdr_time until,
                            rdr_error *err) {
    return bank->count == 1 ? rdr_tuned_advance(&bank->groups[0], curve, until, err)
                            : advance_both(&bank->groups[0], &bank->groups[1], curve, until, err);
}

rdr_status rdr_bank_step(rdr_bank *bank, rdr_time now, double temperature_c, rdr_error *err) {
    for (int32_t i = 0; i < bank->count; i++)
        RDR_TRY(rdr_tuned_step(&bank->groups[i], now, temperature_c, err));
    return RDR_OK;
}

rdr_time rdr_bank_quiet_until(const rdr_bank *bank, const rdr_curve *curve) {
    rdr_time quiet = RDR_NEVER;
    for (int32_t i = 0; i < bank->count; i++)
        quiet = rdr_earlier(quiet, rdr_tuned_quiet_until(&bank->groups[i], curve));
    return quiet;
}

void rdr_bank_shift(rdr_bank *bank, double rise_k) {
    for (int32_t i = 0; i < bank->count; i++)
        rdr_tuned_shift(&bank->groups[i], rise_k);
}

rdr_time rdr_bank_time(const rdr_bank *bank) {
    return bank->groups[0].now;
}

double rdr_bank_capacity(const rdr_bank *bank) {
    return rdr_smaller(bank->groups[0].capacity, bank->groups[bank->count - 1].capacity);
}

uint32_t rdr_bank_condition(const rdr_bank *bank) {
    const uint32_t first = rdr_tuned_condition(&bank->groups[0]);
    return bank->count == 1 ? first : first << 16 | rdr_tuned_condition(&bank->groups[1]);
}

static const rdr_tuned_rings *in_role(const rdr_bank *bank, rdr_role role) {
    for (int32_t i = 0; bank && i < bank->count; i++)
        if (bank->groups[i].model->has_role[role]) return &bank->groups[i];
    return NULL;
}

double rdr_link_share(const rdr_bank *sender, const rdr_bank *receiver) {
    return rdr_tuned_link_share(in_role(sender, RDR_SENDING), in_role(receiver, RDR_RECEIVING));
}

bool rdr_link_is_dead(const rdr_bank *sender, const rdr_bank *receiver) {
    const rdr_tuned_rings *from = in_role(sender, RDR_SENDING),
                          *to = in_role(receiver, RDR_RECEIVING);
    if ((!from && !to) || !(from ? from : to)->model->population.enabled) return false;
    return rdr_wavelengths_up((rdr_link_end){.population = from ? from->population : NULL},
                              (rdr_link_end){.population = to ? to->population : NULL}) == 0.0;
}

double rdr_bank_detuning_m(const rdr_bank *bank) {
    const rdr_tuned_rings *rings = &bank->groups[0];
    // Adding 0 keeps a negative drift from giving -0.
    return rdr_tuned_detuning_k(rings, rings->residual_k) * rings->model->scale_m_per_k + 0.0;
}

double rdr_bank_design_c(const rdr_bank *bank) {
    return fmax(bank->groups[0].design_c, bank->groups[bank->count - 1].design_c);
}

void rdr_bank_state(const rdr_bank *bank, double state_k[RDR_TUNER_STATE_VALUES]) {
    state_k[0] = state_k[1] = state_k[2] = 0.0;
    for (const rdr_tuned_rings *rings = bank->groups; rings < bank->groups + bank->count; rings++) {
        state_k[0] += rings->model->info.writes ? rdr_tuned_detuning_k(rings, rings->residual_k)
                                                : rings->residual_k;
        if (rings->recovered != RDR_NEVER) state_k[0] += rdr_seconds(rings->recovered - rings->now);
        state_k[1] += rings->levels.shift_k;
        if (rings->model->parts & (RDR_TUNER_LOOP | RDR_TUNER_USERS_LAW))
            state_k[2] += rings->tuner.integral_c - rings->tuner.correction_c;
    }
}

rdr_tuning_totals rdr_bank_totals(const rdr_bank *bank) {
    rdr_tuning_totals totals = {0};
    for (int32_t i = 0; i < bank->count; i++) {
        const rdr_tuning_totals *own = &bank->groups[i].totals;
        totals.heater_j += own->heater_j / bank->count;
        totals.write_j += own->write_j / bank->count;
        totals.lock_losses += own->lock_losses;
        if (own->writes > totals.writes) totals.writes = own->writes;
    }
    return totals;
}

rdr_ring_yield rdr_bank_yield(const rdr_bank *bank) {
    rdr_ring_yield yield = {0};
    for (int32_t i = 0; i < bank->count; i++) {
        const rdr_ring_yield *own = &bank->groups[i].population->yield;
        yield.rings += own->rings;
        yield.live += own->live;
        yield.mean_bias_m += own->live * own->mean_bias_m;
    }
    yield.mean_bias_m /= fmax(yield.live, 1);
    return yield;
}

void rdr_bank_explain(const rdr_bank *bank, char *why, size_t why_size) {
    const rdr_tuned_rings *first = &bank->groups[0], *last = &bank->groups[bank->count - 1];
    rdr_tuned_explain(last->capacity < first->capacity ? last : first, why, why_size);
}

bool rdr_bank_is_lost(const rdr_bank *bank, const rdr_curve *curve, char *why, size_t why_size) {
    for (int32_t i = 0; i < bank->count; i++)
        if (rdr_tuned_is_lost(&bank->groups[i], curve, why, why_size)) return true;
    return false;
}

rdr_status rdr_bank_check_rest(const rdr_bank *bank, double temperature_c, rdr_error *err) {
    for (int32_t i = 0; i < bank->count; i++)
        RDR_TRY(rdr_tuned_check_rest(&bank->groups[i], temperature_c, err));
    return RDR_OK;
}
