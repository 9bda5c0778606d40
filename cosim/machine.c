#include "cosim/machine.h"

#include "cosim/heat/package_power.h"

#include <stdlib.h>

static const double PATIENCE_S = 30, PATIENCE_TIME_CONSTANTS = 20;

typedef struct {
    int32_t *links;
    int32_t count;
} link_list;

struct rdr_machine {
    rdr_arena arena;
    const rdr_fabric_info *fabric;
    rdr_network *network;
    rdr_packages *packages;
    rdr_time patience; /* see `watchdog`; 0 waits for as long as it takes */
    double *share;     /* for each link, the share of its bandwidth that it may use */
    link_list *used;   /* for each node, its optical links that a transfer has needed */
};

bool rdr_has_optical_links(const rdr_fabric *fabric) {
    const rdr_fabric_info *info = rdr_fabric_describe(fabric);
    for (int32_t i = 0; i < info->link_count; i++)
        if (info->links[i].optical) return true;
    return false;
}

/* Enough packages for `gpus` GPUs and for every GPU at the end of an optical link. */
static int32_t count_packages(const rdr_fabric *fabric, const rdr_thermal_model *thermal,
                              int32_t gpus) {
    const rdr_fabric_info *info = rdr_fabric_describe(fabric);
    for (int32_t i = 0; i < info->link_count; i++) {
        const rdr_link *link = &info->links[i];
        if (link->optical && link->from < info->hosts && link->from >= gpus) gpus = link->from + 1;
    }
    return rdr_package_count(rdr_thermal_describe(thermal), gpus);
}

static rdr_status make_room_for_links(rdr_machine *machine, rdr_error *err) {
    const rdr_fabric_info *fabric = machine->fabric;
    machine->share = RDR_NEW(&machine->arena, double, fabric->link_count);
    machine->used = RDR_NEW(&machine->arena, link_list, fabric->nodes);
    int32_t *room = RDR_NEW(&machine->arena, int32_t, 2 * (size_t)fabric->link_count);
    if (machine->arena.failed) return rdr_out_of_memory(err);
    for (int32_t i = 0; i < fabric->link_count; i++) {
        machine->share[i] = 1;
        machine->used[fabric->links[i].from].count += fabric->links[i].optical;
        machine->used[fabric->links[i].to].count += fabric->links[i].optical;
    }
    for (int32_t node = 0; node < fabric->nodes; node++) {
        const int32_t most = machine->used[node].count;
        machine->used[node] = (link_list){.links = room};
        room += most;
    }
    return RDR_OK;
}

static int32_t gpu_at(const rdr_machine *machine, int32_t node) {
    return node < machine->fabric->hosts ? node : -1;
}

static double share_of(const rdr_machine *machine, const rdr_link *link) {
    return rdr_packages_link_share(machine->packages, gpu_at(machine, link->from),
                                   gpu_at(machine, link->to));
}

static double follow_link(void *context, int32_t index) {
    rdr_machine *machine = context;
    const rdr_link *link = &machine->fabric->links[index];
    if (!link->optical) return 1;
    link_list *sender = &machine->used[link->from], *receiver = &machine->used[link->to];
    sender->links[sender->count++] = index;
    receiver->links[receiver->count++] = index;
    return machine->share[index] = share_of(machine, link);
}

static rdr_status update_links(void *context, int32_t gpu, rdr_time now, rdr_error *err) {
    rdr_machine *machine = context;
    if (gpu >= machine->fabric->hosts) return RDR_OK;
    for (int32_t i = 0; i < machine->used[gpu].count; i++) {
        const int32_t index = machine->used[gpu].links[i];
        const double share = share_of(machine, &machine->fabric->links[index]);
        if (share == machine->share[index]) continue;
        machine->share[index] = share;
        RDR_TRY(rdr_network_set_rate(machine->network, index, share, now, err));
    }
    return RDR_OK;
}

static rdr_status assemble(rdr_machine *machine, const rdr_machine_def *def, rdr_error *err) {
    const rdr_fabric *fabric = def->hardware.fabric;
    const rdr_heat_model *heat = &def->hardware.heat;
    machine->fabric = rdr_fabric_describe(fabric);
    RDR_TRY(rdr_network_create(fabric, def->all_to_all_delay, &machine->network, err));
    if (!heat->thermal) return RDR_OK;
    RDR_TRY(make_room_for_links(machine, err));
    const rdr_thermal_info *package = rdr_thermal_describe(heat->thermal);
    const int32_t count = count_packages(fabric, heat->thermal, def->power.gpus);
    RDR_TRY(rdr_observer_init(def->observer, package, count, def->sample_interval, heat->photonics,
                              err));
    const rdr_packages_def packages = rdr_packages_define(*heat, def->power);
    const rdr_packages_sink sink = {.changed = update_links,
                                    .context = machine,
                                    .observer = def->observer,
                                    .skips_extremes = def->skips_extremes};
    RDR_TRY(rdr_packages_create(&packages, count, sink, &machine->packages, err));
    if (rdr_photonics_describe(heat->photonics)->restless)
        machine->patience =
            rdr_ticks(PATIENCE_S + PATIENCE_TIME_CONSTANTS * package->slowest_time_constant_s);
    rdr_network_watch(machine->network, (rdr_link_watcher){follow_link, machine});
    return RDR_OK;
}

rdr_status rdr_machine_create(const rdr_machine_def *def, rdr_machine **machine, rdr_error *err) {
    rdr_machine *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    const rdr_status status = assemble(made, def, err);
    if (status == RDR_OK)
        *machine = made;
    else
        rdr_machine_free(made);
    return status;
}

void rdr_machine_free(rdr_machine *machine) {
    if (!machine) return;
    rdr_packages_free(machine->packages);
    rdr_network_free(machine->network);
    rdr_arena_clear(&machine->arena);
    free(machine);
}

rdr_network *rdr_machine_network(const rdr_machine *machine) {
    return machine->network;
}

rdr_packages *rdr_machine_packages(const rdr_machine *machine) {
    return machine->packages;
}

rdr_status rdr_machine_link_loads(const rdr_machine *machine, rdr_link_load **loads,
                                  rdr_error *err) {
    *loads = calloc((size_t)machine->fabric->link_count + 1, sizeof **loads);
    if (!*loads) return rdr_out_of_memory(err);
    for (int32_t link = 0; link < machine->fabric->link_count; link++)
        (*loads)[link] = rdr_network_link_load(machine->network, link);
    return RDR_OK;
}

/* RDR_OK if data waits at no stalled link. */
static rdr_status blame_a_link(const rdr_machine *machine, rdr_error *err) {
    for (int32_t i = 0; machine->packages && i < machine->fabric->link_count; i++) {
        const rdr_link *link = &machine->fabric->links[i];
        if (machine->share[i] > 0 || !rdr_network_link_blocks(machine->network, i)) continue;
        char cause[768];
        rdr_packages_explain_stall(machine->packages, gpu_at(machine, link->from),
                                   gpu_at(machine, link->to), cause, sizeof cause);
        return rdr_fail(err, RDR_ESIMULATION,
                        "data waits for ever on the link from %s %d to %s %d: %s",
                        link->from < machine->fabric->hosts ? "GPU" : "switch", link->from,
                        link->to < machine->fabric->hosts ? "GPU" : "switch", link->to, cause);
    }
    return RDR_OK;
}

/* A tuner that never rests never runs out of events. So a run that only waits for links is ended
 * once no data has moved for the time `patience`. */
typedef struct {
    rdr_time due;
    rdr_network_totals totals;
} watchdog;

static rdr_status watch(const rdr_machine *machine, watchdog *dog, rdr_time now, rdr_error *err) {
    if (now < dog->due) return RDR_OK;
    const rdr_network_totals totals = rdr_network_count(machine->network);
    const bool stuck = dog->due > 0 && totals.packet_hops == dog->totals.packet_hops &&
                       totals.bytes == dog->totals.bytes;
    *dog = (watchdog){rdr_after(now, machine->patience), totals};
    return stuck ? blame_a_link(machine, err) : RDR_OK;
}

rdr_status rdr_machine_advance(rdr_machine *machine, rdr_time limit, bool *completed,
                               rdr_completion *completion, rdr_error *err) {
    for (watchdog dog = {0};;) {
        const rdr_time wake = machine->packages ? rdr_packages_next(machine->packages) : RDR_NEVER;
        RDR_TRY(rdr_network_advance(machine->network, rdr_earlier(limit, wake), completed,
                                    completion, err));
        if (*completed || wake > limit || wake == RDR_NEVER) return RDR_OK;
        RDR_TRY(rdr_packages_advance(machine->packages, wake, err));
        if (limit == RDR_NEVER && machine->patience) RDR_TRY(watch(machine, &dog, wake, err));
    }
}

rdr_status rdr_machine_diagnose(const rdr_machine *machine, rdr_error *err) {
    RDR_TRY(blame_a_link(machine, err));
    return rdr_network_check(machine->network, err);
}
