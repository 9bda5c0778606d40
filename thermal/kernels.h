/** Loops over long vectors. Sums have a fixed order, so every processor gives the same bits. */
#ifndef RDR_THERMAL_KERNELS_H
#define RDR_THERMAL_KERNELS_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/** Loops over fewer cells than this do not repay threads. */
enum { RDR_THREADED_CELLS = 1 << 18 };

/** Decay stops at exp(-100), which keeps weights clear of slow subnormal numbers. */
#define RDR_LARGEST_EXPONENT 100.0

/** exp(-x) for x >= 0, to a few ulps, in a form that the compiler can vectorise. */
static inline double rdr_exp_of_minus(double x) {
    const double excess = x - RDR_LARGEST_EXPONENT, exponent = (excess + fabs(excess)) / 2 - x;
    /* Adding 1.5 * 2^52 leaves the nearest whole power of two in the low bits. */
    const double shifted = exponent * M_LOG2E + 0x1.8p52, twos = shifted - 0x1.8p52;
    const double r = (exponent - twos * 0x1.62e42feep-1) - twos * 0x1.a39ef35793c76p-33;
    const double r2 = r * r, r4 = r2 * r2;
    const double low = (1.0 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
    const double middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    const double high = (1.0 / 40320 + r * (1.0 / 362880)) +
                        r2 * (1.0 / 3628800 + r * (1.0 / 39916800)) + r4 * (1.0 / 479001600);
    union {
        double value;
        uint64_t bits;
    } scale = {shifted};
    scale.bits = (scale.bits + 1023) << 52;
    return (low + r4 * (middle + r4 * high)) * scale.value;
}

double rdr_dot(const double *a, const double *b, size_t count);
/** The largest magnitude of a[i] b[i]; NaN if any is not finite. */
double rdr_largest_product(const double *a, const double *b, size_t count);

/* The result of these may be one of their operands. */
void rdr_add_scaled(double *sum, double scale, const double *values, size_t count);
void rdr_set_scaled(double *result, double scale, const double *values, size_t count);
void rdr_blend(double *result, double a_scale, const double *a, double b_scale, const double *b,
               size_t count);
void rdr_multiply(double *result, const double *a, const double *b, size_t count);

/* These two read each of `vector_count` long vectors once, and the other vector once too. */
/** dots[i] is the product of vectors[i] and `other`. */
void rdr_dots(double *dots, double *const *vectors, size_t vector_count, const double *other,
              size_t count);
void rdr_add_combination(double *sum, const double *scales, double *const *vectors,
                         size_t vector_count, size_t count);

/** result[rows][columns] = a[rows][inner] b[inner][columns]. GSL's own BLAS is unblocked, and a
 *  tuned one gives bits that depend on the processor. */
void rdr_matrix_product(double *result, const double *a, const double *b, size_t rows, size_t inner,
                        size_t columns);

/** Fills `values` with a geometric series; `count` is at least 2. */
void rdr_log_space(double first, double last, size_t count, double *values);

#endif
