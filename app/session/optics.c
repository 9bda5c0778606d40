#include "app/session/optics.h"

#include "app/session/coupling.h"
#include "photonics/link/modulator.h"

static const double WAFER_LINK_BPS = 12.288e12;

static void count_on_links(const rdr_session *session, int32_t gpus, double *rings_of_gpu) {
    const rdr_optical_link_params *optics = &session->settings->photonics.link;
    const double given_bps = session->settings->network.link.bandwidth_bps;
    if (session->fabric) rdr_add_rings_on_links(optics, session->fabric, gpus, rings_of_gpu);
    for (int32_t gpu = 0; !session->fabric && gpu < gpus; gpu++)
        rings_of_gpu[gpu] = rdr_modulator_resolve(optics).rings *
                            (given_bps > 0 ? given_bps : WAFER_LINK_BPS) / optics->bit_rate_bps;
}

rdr_status rdr_count_rings(const rdr_session *session, const rdr_observer *observer, double *rings,
                           rdr_error *err) {
    int32_t gpus = 0;
    for (int32_t probe = 0; probe < observer->probe_count; probe++)
        if (observer->probes[probe].gpu >= gpus) gpus = observer->probes[probe].gpu + 1;
    rdr_arena scratch = {0};
    double *rings_of_gpu = RDR_NEW(&scratch, double, gpus), total = 0;
    int32_t *banks_of_gpu = RDR_NEW(&scratch, int32_t, gpus);
    if (!rings_of_gpu || !banks_of_gpu) {
        rdr_arena_clear(&scratch);
        return rdr_out_of_memory(err);
    }
    count_on_links(session, gpus, rings_of_gpu);
    for (int32_t probe = 0; probe < observer->probe_count; probe++)
        if (observer->probes[probe].gpu >= 0) banks_of_gpu[observer->probes[probe].gpu]++;
    for (int32_t probe = 0; probe < observer->probe_count; probe++) {
        const int32_t gpu = observer->probes[probe].gpu;
        rings[probe] = gpu < 0 ? 0 : rings_of_gpu[gpu] / banks_of_gpu[gpu];
        total += rings[probe];
    }
    /* A fabric with more GPUs than a trace has probes repeats the trace's banks. */
    double wanted = session->settings->endurance.rings;
    if (wanted == 0 && session->graph && gpus > 0 &&
        rdr_graph_describe(session->graph)->gpus > gpus)
        wanted = total * rdr_graph_describe(session->graph)->gpus / gpus;
    for (int32_t probe = 0; wanted > 0 && total > 0 && probe < observer->probe_count; probe++)
        rings[probe] *= wanted / total;
    rdr_arena_clear(&scratch);
    return RDR_OK;
}

double rdr_iterations_in_trace(const rdr_session *session, const rdr_stall_study *study) {
    const rdr_heating *heating = &study->heating;
    if (heating->log && heating->log->end > 0)
        return (double)heating->end / (double)heating->log->end *
               (heating->sequence ? heating->sequence->iterations : 1);
    const rdr_power_trace_params *trace = &session->settings->thermal.power_trace;
    double period_s = 0;
    for (size_t i = 0; heating->packages > 0 && i < trace->phase_count; i++)
        period_s += trace->phases[i].duration_s;
    const bool whole = session->settings->thermal.duration_s < 0;
    const double periods = period_s == 0 ? 1
                           : whole       ? trace->repeat
                                         : rdr_seconds(heating->end) / period_s;
    return periods / session->settings->endurance.periods_per_iteration;
}

double rdr_iterations_in_staged(const rdr_session *session, const rdr_simulation *simulation) {
    return rdr_iterations_in_trace(session, &simulation->stalls) *
           (simulation->assumed ? simulation->assumed->iterations : 1);
}

/* `spent_w` is one ring's mean power and `spent_j` its energy per iteration, summed over the banks.
 */
static rdr_status work_out(const rdr_session *session, const rdr_observer *observer,
                           rdr_estimate spent_w, rdr_estimate spent_j, rdr_energy *energy,
                           rdr_error *err) {
    rdr_arena scratch = {0};
    double *rings = RDR_NEW(&scratch, double, observer->probe_count), banks = 0;
    if (!rings) return rdr_out_of_memory(err);
    const rdr_status status = rdr_count_rings(session, observer, rings, err);
    *energy = (rdr_energy){.least_bank_yield = 1,
                           .tuning_j_per_bit_sent = rdr_exactly(NAN),
                           .link_j_per_bit_sent = rdr_exactly(NAN)};
    for (int32_t probe = 0; probe < observer->probe_count; probe++) {
        energy->rings += rings[probe];
        banks += observer->probes[probe].gpu >= 0;
        // All the links of a GPU repeat its bank's draw.
        const rdr_ring_yield *drawn = &observer->probes[probe].yield;
        if (drawn->rings == 0) continue;
        const double yield = (double)drawn->live / drawn->rings;
        energy->live_rings += rings[probe] * yield;
        energy->mean_bias_m += rings[probe] * yield * drawn->mean_bias_m;
        energy->least_bank_yield = fmin(energy->least_bank_yield, yield);
    }
    energy->mean_bias_m /= energy->live_rings;
    rdr_arena_clear(&scratch);
    const rdr_optical_link_params *link = &session->settings->photonics.link;
    // The energy of electrical links is not modelled.
    const bool is_copper = session->fabric && !rdr_has_optical_links(session->fabric);
    const bool has_rings = banks > 0 && !isnan(spent_w.value) && !is_copper;
    const rdr_estimate ring_w = energy->ring_w =
        has_rings ? rdr_estimate_scaled(spent_w, 1 / banks) : rdr_exactly(0);
    energy->tuning_j =
        has_rings ? rdr_estimate_scaled(spent_j, energy->rings / banks) : rdr_exactly(0);
    energy->link_j_per_bit = is_copper ? rdr_exactly(NAN)
                                       : (rdr_estimate){rdr_link_j_per_bit(link, ring_w.value),
                                                        rdr_link_j_per_bit(link, ring_w.low),
                                                        rdr_link_j_per_bit(link, ring_w.high)};
    energy->tuning_j_per_bit =
        rdr_estimate_scaled(ring_w, rdr_modulator_resolve(link).rings / link->bit_rate_bps);
    return status;
}

rdr_status rdr_stall_study_energy(const rdr_session *session, const rdr_stall_study *study,
                                  rdr_energy *energy, rdr_error *err) {
    const double spent_j = study->observer.tuning_j;
    return work_out(session, &study->observer,
                    rdr_exactly(spent_j / rdr_seconds(study->end - study->start)),
                    rdr_exactly(spent_j / rdr_iterations_in_trace(session, study)), energy, err);
}

/* Lasers and tuners run all the time, while modulators and receivers spend on every bit at every
 * optical hop. The bits that count are those delivered. */
static void share_among_bits_sent(const rdr_session *session, const rdr_simulation *simulation,
                                  rdr_energy *energy) {
    const rdr_optical_link_params *optics = &session->settings->photonics.link;
    const rdr_fabric_info *fabric = rdr_fabric_describe(session->fabric);
    const rdr_run *run = &simulation->run;
    const double iterations = (double)run->iteration_count,
                 bits = 8.0 * (double)run->totals.bytes / iterations;
    const double hop_j_per_bit =
        rdr_modulator_resolve(optics).j_per_bit + optics->receiver_j_per_bit;
    double lasers_w = 0, hops_j = 0;
    for (int32_t i = 0; i < fabric->link_count; i++) {
        if (!fabric->links[i].optical) continue;
        lasers_w += rdr_link_wavelengths(optics, &fabric->links[i]) * rdr_laser_w(optics);
        hops_j += hop_j_per_bit * 8.0 * (double)run->loads[i].bytes / iterations;
    }
    if (bits == 0 || isnan(energy->link_j_per_bit.value)) return;
    // Both grow with the iteration's time, so their ends add.
    const rdr_estimate tuning_j = energy->tuning_j,
                       lasers_j = rdr_estimate_scaled(simulation->figures.known.mean_s, lasers_w);
    const rdr_estimate link_j = {tuning_j.value + lasers_j.value + hops_j,
                                 tuning_j.low + lasers_j.low + hops_j,
                                 tuning_j.high + lasers_j.high + hops_j};
    energy->tuning_j_per_bit_sent = rdr_estimate_scaled(tuning_j, 1 / bits);
    energy->link_j_per_bit_sent = rdr_estimate_scaled(link_j, 1 / bits);
}

rdr_status rdr_simulation_energy(const rdr_session *session, const rdr_simulation *simulation,
                                 rdr_energy *energy, rdr_error *err) {
    const rdr_stall_study *staged = &simulation->stalls;
    const rdr_estimate spent_w =
        simulation->staged
            ? rdr_exactly(staged->observer.tuning_j / rdr_seconds(staged->end - staged->start))
            : rdr_replicas_estimate(&simulation->replicas, RDR_MEASURE_TUNING_POWER);
    const rdr_estimate spent_j =
        simulation->staged
            ? rdr_estimate_scaled(simulation->figures.known.mean_s, spent_w.value)
            : rdr_replicas_estimate(&simulation->replicas, RDR_MEASURE_TUNING_ENERGY);
    RDR_TRY(work_out(session, rdr_simulation_observer(simulation), spent_w, spent_j, energy, err));
    share_among_bits_sent(session, simulation, energy);
    return RDR_OK;
}
