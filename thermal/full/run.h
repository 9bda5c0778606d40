/** One use of a model's full solver. */
#ifndef RDR_THERMAL_FULL_RUN_H
#define RDR_THERMAL_FULL_RUN_H

#include "thermal/full/stepper.h"
#include "thermal/model.h"

/** Builds the model's mesh, planning one first if it has none. Clear `volumes` even on failure. */
rdr_status rdr_full_open(const rdr_thermal_model *model, rdr_volumes *volumes, rdr_error *err);

/** `rdr_thermal_solve_full` with a given stepper; NULL takes the faster. */
rdr_status rdr_full_solve(const rdr_thermal_model *model, const rdr_stepper_ops *stepper,
                          const rdr_trace *trace, rdr_start start, double idle_w,
                          rdr_curve_sink sink, rdr_error *err);

#endif
