#include "app/present/present.h"
#include "app/result/estimate.h"
#include "photonics/link/budget.h"

static void present_population(const rdr_session *session, const rdr_energy *all) {
    rdr_group *population = rdr_group_at(rdr_result_summary(session->result), "population");
    rdr_put_integer(population, "rings", llround(all->rings));
    rdr_put_integer(population, "dead_rings", llround(all->rings - all->live_rings));
    rdr_put_number(population, "yield", all->live_rings / all->rings);
    rdr_put_number(population, "least_bank_yield", all->least_bank_yield);
    rdr_put_number(population, "mean_bias_m", all->mean_bias_m);
    rdr_result_show_as(session->result, "Ring yield", "population.yield", RDR_DIM_FRACTION);
}

rdr_status rdr_present_optics(const rdr_session *session, const rdr_energy *energy,
                              rdr_error *err) {
    const rdr_photonics_params *params = &session->settings->photonics;
    rdr_group *summary = rdr_result_summary(session->result),
              *group = rdr_group_at(summary, "energy");
    rdr_put_estimate(group, "tuning_j", energy->tuning_j);
    rdr_put_estimate(group, "tuning_j_per_bit", energy->tuning_j_per_bit);
    rdr_put_estimate(group, "link_j_per_bit", energy->link_j_per_bit);
    rdr_put_estimate(group, "ring_w", energy->ring_w);
    rdr_put_number(group, "rings", energy->rings);
    rdr_result_show(session->result, "Tuning energy per iteration", "energy.tuning_j");
    rdr_result_show_as(session->result, "Link energy per bit at full rate", "energy.link_j_per_bit",
                       RDR_DIM_ENERGY);
    if (isfinite(energy->link_j_per_bit_sent.value)) {
        rdr_put_estimate(group, "sent.tuning_j_per_bit", energy->tuning_j_per_bit_sent);
        rdr_put_estimate(group, "sent.link_j_per_bit", energy->link_j_per_bit_sent);
        rdr_result_show_as(session->result, "  per bit really sent", "energy.sent.link_j_per_bit",
                           RDR_DIM_ENERGY);
        rdr_result_show_as(session->result, "    of which tuning", "energy.sent.tuning_j_per_bit",
                           RDR_DIM_ENERGY);
    }
    if (rdr_photonics_describe(session->photonics)->has_population)
        present_population(session, energy);
    if (params->link.modulator != RDR_MODULATOR_RING) return RDR_OK;

    rdr_ring ring;
    RDR_TRY(rdr_ring_resolve(&params->ring, &params->link, &ring, err));
    const rdr_link_budget budget = rdr_link_budget_at(params, &ring, ring.q);
    const double margin_db = rdr_link_margin_db(&budget);
    rdr_put_number(summary, "ring.margin_db", margin_db);
    rdr_put_flag(summary, "ring.closes", margin_db >= 0);
    if (!(margin_db >= 0) && !session->options.reads_flags)
        rdr_note(rdr_result_notes(session->result),
                 "the link budget does not close for this ring, which a fixed photonics.budget "
                 "ignores; `ringdrift ring` shows where it does");
    return RDR_OK;
}
