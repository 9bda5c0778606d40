/** The system's rings as a whole: how many there are, and what energy they take. */
#ifndef RDR_APP_SESSION_OPTICS_H
#define RDR_APP_SESSION_OPTICS_H

#include "app/session/simulation.h"

/** Fills one value per probe: the tuned rings that its bank stands for. With a fabric they are
 * those of its GPU's optical links; without, those at one end of a duplex link. */
rdr_status rdr_count_rings(const rdr_session *session, const rdr_observer *observer, double *rings,
                           rdr_error *err);

/** How many training iterations an open loop's trace stands for. */
double rdr_iterations_in_trace(const rdr_session *session, const rdr_stall_study *study);
/** The same for the staged coupling, which brings a timeline of its own. */
double rdr_iterations_in_staged(const rdr_session *session, const rdr_simulation *simulation);

typedef struct {
    double rings;
    double live_rings, least_bank_yield, mean_bias_m; /**< Of a population. */
    rdr_estimate ring_w;
    rdr_estimate tuning_j;                                   /**< Per iteration. */
    rdr_estimate tuning_j_per_bit, link_j_per_bit;           /**< On a link at its full rate. */
    rdr_estimate tuning_j_per_bit_sent, link_j_per_bit_sent; /**< NaN without traffic. */
} rdr_energy;

rdr_status rdr_simulation_energy(const rdr_session *session, const rdr_simulation *simulation,
                                 rdr_energy *energy, rdr_error *err);
rdr_status rdr_stall_study_energy(const rdr_session *session, const rdr_stall_study *study,
                                  rdr_energy *energy, rdr_error *err);

#endif
