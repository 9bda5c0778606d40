/** A linear controller, given by the coefficients of its transfer function. */
#ifndef RDR_PHOTONICS_TUNER_TRANSFER_FUNCTION_H
#define RDR_PHOTONICS_TUNER_TRANSFER_FUNCTION_H

#include "core/range.h"
#include "core/status.h"
#include "photonics/params.h"

/** Coefficients of 1, 1/z, 1/z^2 and so on; the denominator's first is 1. */
typedef struct {
    size_t order;
    double numerator[RDR_MAX_COEFFICIENTS], denominator[RDR_MAX_COEFFICIENTS];
} rdr_filter;

/** One in s is discretised by Tustin's method. Refuses bad coefficients by their key. */
rdr_status rdr_filter_make(const rdr_transfer_function *given, double period_s, rdr_filter *filter,
                           rdr_error *err);

/** Refuses a filter whose loop is unstable round an actuator of this `gain`, which keeps the share
 *  `memory` of its distance from the drive over one sample. */
rdr_status rdr_filter_check_loop(const rdr_filter *filter, double gain, double memory,
                                 rdr_error *err);

/** One sample, in transposed direct form II with `order` + 1 values of state. The limited output is
 *  what is fed back, so that no integrator winds up. Returns the output before the limit. */
static inline double rdr_filter_step(const rdr_filter *filter, double input, rdr_range limits,
                                     double *state) {
    const double output = filter->numerator[0] * input + state[0];
    const double limited = rdr_range_clamp(limits, output);
    for (size_t i = 1; i <= filter->order; i++)
        state[i - 1] = filter->numerator[i] * input - filter->denominator[i] * limited + state[i];
    return output;
}

#endif
