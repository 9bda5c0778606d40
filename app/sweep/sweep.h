/** A sweep: its points, and the results of those that are done. It stands without its
 * scenario, so that a folder can be merged and plotted on a machine that lacks the input files. */
#ifndef RDR_APP_SWEEP_SWEEP_H
#define RDR_APP_SWEEP_SWEEP_H

#include "app/result/estimate.h"
#include "app/scenario/axes.h"
#include "app/session/session.h"

#include <glib.h>
#include <jansson.h>

enum { RDR_MOST_AXES = 32 }; /**< As many as a scenario's `sweep` takes. */

typedef struct {
    const char *status;   /**< NULL until it is done; "ok"; "interpolated"; or why it failed. */
    const double *values; /**< By column; it lacks those from `value_count` on. */
    size_t value_count;
    bool is_interpolated;
} rdr_point;

/** Zero-initialise, and clear after use even if a call failed. The last axis runs fastest, and
 *  the samples faster still. */
typedef struct {
    rdr_arena arena;
    const char *fingerprint, *scenario_yaml;
    rdr_explore_params explore; /**< Its command is never `auto`. */
    rdr_sweep_axis *axes;
    size_t axis_count, point_count, samples;

    rdr_point *points;
    size_t done;
    const char **columns; /**< Summary keys, in order of arrival. */
    size_t column_count, column_capacity;
    GHashTable *column_numbers; /**< Each key's index in `columns`. */
    json_t *notes;              /**< The notes and assumptions of the first point that succeeded. */
    size_t notes_point;
} rdr_sweep;

rdr_status rdr_sweep_from_scenario(const rdr_scenario *scenario, rdr_sweep *sweep, rdr_error *err);
/** Sets `point_count` and `samples` from the axes, and makes room for the points. */
rdr_status rdr_sweep_lay_out(rdr_sweep *sweep, rdr_error *err);
void rdr_sweep_clear(rdr_sweep *sweep);

/** Which of an axis's values a point has. */
size_t rdr_sweep_position(const rdr_sweep *sweep, size_t point, size_t axis);
/** How far apart two points lie that differ by one position on a grid axis. */
size_t rdr_sweep_stride(const rdr_sweep *sweep, size_t axis);

/** A point's record, as the journal holds it; NULL without memory. */
json_t *rdr_sweep_record(size_t point, const rdr_result *result);
/** That of a point that failed, perhaps because its link budget does not close. */
json_t *rdr_sweep_failure(size_t point, const char *message, bool link_is_open);
/** Takes in a record. One that is malformed, or of a point that is done, is passed over. */
rdr_status rdr_sweep_absorb(rdr_sweep *sweep, const json_t *record, rdr_error *err);

/** Whether it has results, simulated or interpolated. */
bool rdr_point_succeeded(const rdr_point *point);
/** -1 if no point has that key. */
int32_t rdr_sweep_column(const rdr_sweep *sweep, const char *key);
/** A point's result in a column, or under a summary key; NaN where it has none. */
double rdr_sweep_value(const rdr_sweep *sweep, size_t point, int32_t column);
double rdr_sweep_result(const rdr_sweep *sweep, size_t point, const char *key);
/** The same with its interval, which has no width where the point gives none. */
rdr_estimate rdr_sweep_estimate(const rdr_sweep *sweep, size_t point, const char *key);

/** The whole result: the summary, sweep.csv, the choice of designs, the uncertainty and the plots.
 */
rdr_status rdr_sweep_present(const rdr_session *session, rdr_sweep *sweep, rdr_error *err);

#endif
