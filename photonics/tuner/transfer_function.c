#include "photonics/tuner/transfer_function.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_poly.h>
#include <math.h>

#define NUMERATOR_KEY "photonics.tuner.transfer_function.numerator"
#define DENOMINATOR_KEY "photonics.tuner.transfer_function.denominator"

/* Rounding scatters the poles that crowd near z = 1 in a fast-sampled loop, so growth slower than
 * this in one sample is left for the run to show. */
static const double CLEAR_GROWTH = 1.001;

static rdr_polynomial without_leading_zeros(rdr_polynomial given) {
    while (given.count > 0 && given.coefficients[0] == 0.0)
        given = (rdr_polynomial){given.coefficients + 1, given.count - 1};
    return given;
}

/* Substitutes s = (2 / T) (z - 1) / (z + 1), and multiplies by ((z + 1) T / 2) ^ order. */
static void add_tustin(rdr_polynomial in_s, size_t order, double period_s, double *in_z) {
    for (size_t power = 0; power < in_s.count; power++) {
        double term[RDR_MAX_COEFFICIENTS] = {in_s.coefficients[in_s.count - 1 - power] *
                                             pow(period_s / 2, (double)(order - power))};
        for (size_t factor = 0; factor < order; factor++)
            for (size_t i = factor + 1; i > 0; i--)
                term[i] += factor < power ? -term[i - 1] : term[i - 1];
        for (size_t i = 0; i <= order; i++)
            in_z[i] += term[i];
    }
}

static void discretise(rdr_polynomial given, rdr_domain domain, size_t order, double period_s,
                       double *in_z) {
    if (domain == RDR_DOMAIN_S)
        add_tustin(given, order, period_s, in_z);
    else
        for (size_t i = 0; i < given.count; i++)
            in_z[order + 1 - given.count + i] = given.coefficients[i];
}

rdr_status rdr_filter_make(const rdr_transfer_function *given, double period_s, rdr_filter *filter,
                           rdr_error *err) {
    static const char needed[] = "needs a coefficient other than 0; the PI loop Kp + Ki/s has the "
                                 "numerator [Kp, Ki] and the denominator [1, 0]";
    const rdr_polynomial numerator = without_leading_zeros(given->numerator),
                         denominator = without_leading_zeros(given->denominator);
    if (numerator.count == 0) return rdr_fail_key(err, NUMERATOR_KEY, needed);
    if (denominator.count == 0) return rdr_fail_key(err, DENOMINATOR_KEY, needed);
    if (numerator.count > denominator.count)
        return rdr_fail_key(err, NUMERATOR_KEY, "is of a higher degree than the denominator, %s",
                            given->domain == RDR_DOMAIN_S
                                ? "so its gain has no bound; give the derivative a filter"
                                : "so it needs readings from the future; both start with their "
                                  "highest power of z, so end the denominator with zeros");
    rdr_filter made = {.order = denominator.count - 1};
    discretise(numerator, given->domain, made.order, period_s, made.numerator);
    discretise(denominator, given->domain, made.order, period_s, made.denominator);
    const double first = made.denominator[0];
    for (size_t i = 0; i <= made.order; i++) {
        made.numerator[i] /= first;
        made.denominator[i] /= first;
        if (!(fabs(made.numerator[i]) + fabs(made.denominator[i]) < 1e30))
            return rdr_fail_key(err, DENOMINATOR_KEY,
                                "gives a gain without bound at this sample period");
    }
    *filter = made;
    return RDR_OK;
}

/* The closed loop's poles are the roots of D(z) (z - memory) + gain (1 - memory) N(z). */
rdr_status rdr_filter_check_loop(const rdr_filter *filter, double gain, double memory,
                                 rdr_error *err) {
    const size_t degree = filter->order + 1;
    double rising[RDR_MAX_COEFFICIENTS + 1] = {0}, poles[2 * RDR_MAX_COEFFICIENTS];
    for (size_t i = 0; i < degree; i++) {
        rising[degree - i] += filter->denominator[i];
        rising[degree - i - 1] +=
            gain * (1.0 - memory) * filter->numerator[i] - memory * filter->denominator[i];
    }
    gsl_poly_complex_workspace *workspace = gsl_poly_complex_workspace_alloc(degree + 1);
    if (!workspace) return rdr_out_of_memory(err);
    const bool solved = gsl_poly_complex_solve(rising, degree + 1, workspace, poles) == GSL_SUCCESS;
    gsl_poly_complex_workspace_free(workspace);
    double growth = 0.0;
    for (size_t i = 0; solved && i < degree; i++)
        growth = fmax(growth, hypot(poles[2 * i], poles[2 * i + 1]));
    if (growth < CLEAR_GROWTH) return RDR_OK;
    return rdr_fail_key(err, NUMERATOR_KEY,
                        "the sampled loop is unstable: an error grows %.4g times in each sample; "
                        "check the gains' sign, lower them, or shorten "
                        "photonics.tuner.loop.sample_period",
                        growth);
}
