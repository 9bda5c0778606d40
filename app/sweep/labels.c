#include "app/result/key_unit.h"
#include "app/session/constraint.h"
#include "app/sweep/view.h"
#include "photonics/tuner/published_rates.h"

#include <string.h>

const char *rdr_key_label(const char *key) {
    static const char *const labels[][2] = {
        {"photonics.ring.q", "Loaded Q"},
        {"photonics.tuner.rate", "Tuning rate"},
        {"photonics.tuner.kind", "Tuner"},
        {"photonics.budget", "Detuning budget"},
        {"photonics.ring.drift", "Thermal drift"},
        {"photonics.ring.wavelength", "Wavelength"},
        {"photonics.ring.material", "Ring material"},
        {"photonics.link.laser_power", "Laser power"},
        {"photonics.link.bit_rate", "Bit rate"},
        {"photonics.tuner.ferroelectric.states", "Ferroelectric states"},
        {"thermal.cover", "Package"},
        {"thermal.tile.ring_sites", "Place of the rings"},
        {"thermal.wafer.gap", "Gap between dies"},
        {"workload.power.communication", "Power in transfers"},
        {"workload.power.attention", "Power in attention"},
        {"workload.power.experts", "Power in experts"},
        {"workload.power.gate", "Power in the router"},
        {"workload.power.add_norm", "Power in add-norm"},
        {"workload.power.idle", "Idle power"},
        {"photonics.tuner.heater.crosstalk", "Heater crosstalk"},
        {"photonics.tuner.heater.bias", "Heater bias"},
        {"photonics.link.recovery", "Link recovery"},
        {"photonics.tuner.ferroelectric.range", "Ferroelectric range"},
        {"photonics.tuner.ferroelectric.dead_band", "Ferroelectric dead band"},
        {"photonics.tuner.ferroelectric.decay", "Ferroelectric decay"},
        {"photonics.tuner.loop.integral_gain", "Integral gain"},
        {"photonics.tuner.loop.proportional_gain", "Proportional gain"},
        {"photonics.tuner.loop.heater_lag", "Heater lag"},
        {"photonics.tuner.loop.sample_period", "Sample period"},
        {"photonics.link.retrain_after", "Outage before retraining"},
        {"photonics.link.self_heating", "Self-heating"},
        {"endurance.activation_energy", "Activation energy"},
        {"endurance.shape", "Weibull shape"},
        {"workload.gpu_jitter", "Jitter between GPUs"},
        {"workload.routing_draw", "Routing between batches"},
        {"workload.jitter", "Jitter"},
        {"workload.plan.order", "Order of ranks"},
        {"network.packet.payload", "Packet payload"},
        {"network.packet.header", "Packet header"},
        {"network.credit", "Buffer, in packets"},
        {"workload.model", "Model"},
        {"workload.layers", "Layers"},
        {"workload.routing", "Routing"},
        {"workload.plan.microbatches", "Microbatches"},
        {"workload.plan.sequence", "Sequence length"},
        {"thermal.top.h", "Top heat transfer coefficient"},
        {"thermal.bottom.h", "Bottom heat transfer coefficient"},
        {"thermal.top.temperature", "Top coolant temperature"},
        {"network.topology", "Topology"},
        {"network.link.bandwidth", "Link bandwidth"},
        {"network.link.latency", "Link latency"},
        {"network.gateway.bandwidth", "Gateway bandwidth"},
        {"network.all_to_all_delay", "Delay before an all-to-all"},
        {"endurance.cycles", "Rated cycles"},
        {"stalls.mean_s", "Mean stall"},
        {"stalls.max_s", "Longest stall"},
        {"stalls.required_rate_k_per_s", "Slowest tuner that never stalls"},
        {"iteration.blocked_s", "Time blocked by stalls"},
        {"energy.tuning_j", "Tuning energy"},
        {"stalls.steady_mean_s", "Steady mean stall"},
        {"stalls.count", "Stall windows"},
        {"iteration.mean_s", "Iteration time"},
        {"iteration.slowdown", "Slowdown"},
        {"network.makespan_s", "Makespan"},
        {"energy.link_j_per_bit", "Link energy per bit"},
        {"population.yield", "Ring yield"},
        {"thermal.max_c", "Hottest probe"},
        {"endurance.iterations_to_first_failure", "Iterations to first failure"},
        {"ring.margin_db", "Link margin"}};
    for (size_t i = 0; i < RDR_COUNT(labels); i++)
        if (strcmp(labels[i][0], key) == 0) return labels[i][1];
    return key;
}

rdr_shown rdr_show_key(rdr_arena *arena, const char *key, rdr_dimension dimension, double largest) {
    const rdr_text sample = rdr_format_quantity(largest, dimension);
    const char *unit = strchr(sample.text, ' ');
    double one = 1;
    if (!unit || !rdr_convert(1, unit + 1, dimension, &one))
        return (rdr_shown){rdr_key_label(key), 1};
    return (rdr_shown){rdr_arena_printf(arena, "%s (%s)", rdr_key_label(key),
                                        dimension == RDR_DIM_TEMPERATURE ? "\u00b0C" : unit + 1),
                       1 / one};
}

rdr_shown rdr_show_metric(const rdr_sweep_view *view, const char *key) {
    const int32_t column = rdr_sweep_column(view->sweep, key);
    double largest = 0;
    for (size_t point = 0; point < view->sweep->point_count; point++)
        largest = fmax(largest, fabs(rdr_sweep_value(view->sweep, point, column)));
    return rdr_show_key(&view->sweep->arena, key, rdr_key_dimension(key), largest);
}

double rdr_plotted_value(const rdr_sweep *sweep, size_t point, const char *key) {
    if (rdr_never_recovers(sweep, point) && isinf(rdr_sweep_merit(sweep, point, key))) return NAN;
    return rdr_sweep_result(sweep, point, key);
}

bool rdr_is_stall_free(const rdr_sweep *sweep, size_t point) {
    return rdr_sweep_result(sweep, point, "stalls.count") == 0 &&
           !(rdr_sweep_result(sweep, point, "stalls.open_at_end") > 0) &&
           !(rdr_sweep_result(sweep, point, "iteration.stall_windows") > 0);
}

void rdr_mark_published_rates(rdr_panel *panel, const char *key, double per_si, rdr_range shown,
                              bool is_x) {
    for (size_t i = 0; strcmp(key, "photonics.tuner.rate") == 0 && rdr_published_rate_at(i); i++) {
        const rdr_published_rate *rate = rdr_published_rate_at(i);
        const double at = rate->rate_k_per_s * per_si;
        if (at >= shown.low && at <= shown.high)
            (is_x ? rdr_panel_rule_x : rdr_panel_rule_y)(panel, rate->label, at);
    }
}
