/** What a simulated cluster comes to, and how it is shown. */
#ifndef RDR_APP_CLUSTER_PRESENT_H
#define RDR_APP_CLUSTER_PRESENT_H

#include "app/result/estimate.h"
#include "cosim/cluster/cluster.h"

/** NaN where no job gives a figure. */
typedef struct {
    double utilisation, least_progress, mean_progress, mean_completion_s, stalled_s;
    double mean_wait_s, occupancy, duration_s, skipped, skip_error;
    /** The shares to which the first four are known. */
    double utilisation_doubt, progress_doubt, mean_progress_doubt, completion_doubt;
    int64_t migrations, completed;
} rdr_cluster_figures;

static inline rdr_estimate rdr_within(double value, double doubt) {
    return (rdr_estimate){value, value * fmax(0, 1 - doubt), value * (1 + doubt)};
}

rdr_cluster_figures rdr_cluster_sum_up(const rdr_cluster *cluster);

/** Fills a group of the summary with the figures and the list `jobs`. */
void rdr_put_cluster(rdr_group *group, const rdr_cluster *cluster);
rdr_sheet *rdr_job_sheet_start(rdr_result *result, const char *name, const rdr_cluster *cluster);
void rdr_job_sheet_add(rdr_sheet *sheet, const rdr_cluster *cluster);
void rdr_present_policies(rdr_result *result, const rdr_policy *policies,
                          const rdr_cluster_figures *figures, size_t count);

/* plots.c */

void rdr_plot_policies(rdr_result *result, const rdr_policy *policies,
                       const rdr_cluster_figures *figures, size_t count, bool synthetic);
rdr_figure *rdr_job_chart_start(rdr_result *result, size_t policies, bool synthetic);
/** Adds a panel of the jobs over the first `span_s`. */
rdr_status rdr_job_chart_add(rdr_figure *chart, const rdr_cluster *cluster, double span_s,
                             rdr_error *err);

#endif
