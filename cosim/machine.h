/** The hardware that jobs run on: a network whose optical links follow their ring banks. */
#ifndef RDR_COSIM_MACHINE_H
#define RDR_COSIM_MACHINE_H

#include "cosim/heat/packages.h"
#include "network/network.h"

typedef struct rdr_machine rdr_machine;

typedef struct {
    rdr_heat_model heat; /**< Without a thermal model the links are ideal: they never stall. */
    const rdr_fabric *fabric;
} rdr_hardware;

typedef struct {
    rdr_hardware hardware;
    rdr_time all_to_all_delay;
    /* The rest matter only with a thermal model. */
    rdr_power_levels power;
    rdr_observer *observer;   /**< The machine initialises it, and the caller clears it. */
    rdr_time sample_interval; /**< As for `rdr_observer_init`. */
    bool skips_extremes;
} rdr_machine_def;

bool rdr_has_optical_links(const rdr_fabric *fabric);

rdr_status rdr_machine_create(const rdr_machine_def *def, rdr_machine **machine, rdr_error *err);
void rdr_machine_free(rdr_machine *machine);

rdr_network *rdr_machine_network(const rdr_machine *machine);
/** NULL with ideal links. */
rdr_packages *rdr_machine_packages(const rdr_machine *machine);
/** What each link has carried so far, in an array that the caller frees. */
rdr_status rdr_machine_link_loads(const rdr_machine *machine, rdr_link_load **loads,
                                  rdr_error *err);

/** As `rdr_network_advance`, with the links stalling and recovering on the way. */
rdr_status rdr_machine_advance(rdr_machine *machine, rdr_time limit, bool *completed,
                               rdr_completion *completion, rdr_error *err);

/** Checks that no transfer is left. If one is, names the ring bank or deadlock that holds it. */
rdr_status rdr_machine_diagnose(const rdr_machine *machine, rdr_error *err);

#endif
