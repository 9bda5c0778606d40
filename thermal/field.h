/** Whole temperature fields, from the full solver whatever the model's own is. */
#ifndef RDR_THERMAL_FIELD_H
#define RDR_THERMAL_FIELD_H

#include "thermal/thermal.h"

/** Everything in it is borrowed, for the length of the call that receives it. */
typedef struct {
    size_t cells[3];          /**< In x, y and z. */
    const double *edges_m[3]; /**< `cells + 1` rising values. z is depth below the top face. */
    const int32_t *layer;     /**< Of each cell in z. */
    const double *value_c;    /**< [z][y][x] */
    rdr_time time;
} rdr_field;

typedef struct {
    rdr_status (*receive)(void *context, const rdr_field *field, rdr_error *err);
    void *context;
} rdr_field_sink;

/** The fields at `count` times that never fall, under a trace as for `rdr_thermal_solve`. The last
 *  row holds past the trace's end. */
rdr_status rdr_thermal_fields(const rdr_thermal_model *model, const rdr_trace *trace,
                              rdr_start start, double idle_w, const rdr_time *times, size_t count,
                              rdr_field_sink sink, rdr_error *err);

#endif
