/** The summary groups, files and plots that several commands share. Presenters simulate nothing.
 *  They add timelines and plots only if the session's options ask for them. */
#ifndef RDR_APP_PRESENT_PRESENT_H
#define RDR_APP_PRESENT_PRESENT_H

#include "app/session/mitigations.h"
#include "app/session/optics.h"

/** The `workload` group. */
void rdr_present_workload(const rdr_session *session);
/** The `network` group, and flows.csv for a list of flows. */
void rdr_present_network(const rdr_session *session, rdr_time makespan,
                         const rdr_network_totals *totals, const rdr_task_times *times);
/** The `thermal` group, temperature.csv, and detuning.csv under a user's controller. */
void rdr_present_temperatures(const rdr_session *session, const rdr_observer *observer);
/** The `stalls` and `ring` groups, and stalls.csv. */
void rdr_present_stalls(const rdr_session *session, const rdr_observer *observer,
                        double required_rate_k_per_s);
/** The `energy` group, and the link's margin in the `ring` group. */
rdr_status rdr_present_optics(const rdr_session *session, const rdr_energy *energy, rdr_error *err);
/** The `iteration` group with its warnings, and iterations.csv. */
void rdr_present_iterations(const rdr_session *session, const rdr_simulation *simulation);

/** The `account` group, table and plot, and timeline.json: of a simulation, or of the session's
 *  iteration on ideal links. */
rdr_status rdr_present_account(const rdr_session *session, const rdr_simulation *simulation,
                               rdr_error *err);
rdr_status rdr_present_ideal_account(const rdr_session *session, rdr_error *err);
/** The `mitigation` group and its table. */
void rdr_present_mitigations(const rdr_session *session, const rdr_mitigations *mitigations);

/** power.csv, of a log or of an open loop's heating. */
rdr_status rdr_present_power(const rdr_session *session, const rdr_power_log *log, int32_t repeats,
                             rdr_error *err);
rdr_status rdr_present_heating(const rdr_session *session, const rdr_heating *heating,
                               rdr_error *err);

/** Power, temperature, detuning and stall windows on one time axis, as the figure `name`. */
rdr_status rdr_plot_simulation(const rdr_session *session, const rdr_simulation *simulation,
                               const char *name, rdr_error *err);
rdr_status rdr_plot_stall_study(const rdr_session *session, const rdr_stall_study *study,
                                const char *name, rdr_error *err);
/** Power and temperature alone. */
rdr_status rdr_plot_heating(const rdr_session *session, const rdr_heating *heating,
                            const rdr_observer *observer, rdr_error *err);
/** The power of a few GPUs, far apart. */
rdr_status rdr_plot_power(const rdr_session *session, const rdr_power_log *log, rdr_error *err);

/** Bars of iteration time, split into the time on ideal links and what the stalls add. */
void rdr_plot_iteration_times(const rdr_session *session, const char *const *tuners,
                              const rdr_iteration_figures *figures, size_t count);

#endif
