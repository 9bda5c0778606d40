#include "thermal/kernels.h"

#include "core/runtime.h"

#include <string.h>

enum { LANES = 8, VECTORS = 2, STRIP = LANES * VECTORS };
enum { BLOCK = 4096 }; /* Numbers that stay in the cache while others pass. */
/* With AVX2 a tile takes 8 of the 16 registers. One that takes all of them spills, at half the
 * speed. */
enum { TILE_ROWS = 4, TILE_COLUMNS = 8 };

RDR_VECTORISED double rdr_dot(const double *a, const double *b, size_t count) {
    double even[LANES] = {0.0}, odd[LANES] = {0.0}, sum = 0.0;
    size_t i = 0;
    for (; i + STRIP <= count; i += STRIP) {
#pragma omp simd
        for (size_t k = 0; k < LANES; k++) {
            even[k] += a[i + k] * b[i + k];
            odd[k] += a[i + LANES + k] * b[i + LANES + k];
        }
    }
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (size_t k = 0; k < LANES; k++)
        sum += even[k] + odd[k];
    return sum;
}

RDR_VECTORISED double rdr_largest_product(const double *a, const double *b, size_t count) {
    /* The bits of magnitudes sort as integers, with infinity and NaN last. */
    int64_t largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; i++) {
        const double magnitude = fabs(a[i] * b[i]);
        int64_t bits;
        memcpy(&bits, &magnitude, sizeof bits);
        largest = bits > largest ? bits : largest;
    }
    double result;
    memcpy(&result, &largest, sizeof result);
    return isfinite(result) ? result : NAN;
}

RDR_VECTORISED void rdr_add_scaled(double *sum, double scale, const double *values, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        sum[i] += scale * values[i];
}

RDR_VECTORISED void rdr_set_scaled(double *result, double scale, const double *values,
                                   size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        result[i] = scale * values[i];
}

RDR_VECTORISED void rdr_blend(double *result, double a_scale, const double *a, double b_scale,
                              const double *b, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        result[i] = a_scale * a[i] + b_scale * b[i];
}

RDR_VECTORISED void rdr_multiply(double *result, const double *a, const double *b, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        result[i] = a[i] * b[i];
}

static size_t block_from(size_t first, size_t count) {
    return first + BLOCK < count ? BLOCK : count - first;
}

void rdr_dots(double *dots, double *const *vectors, size_t vector_count, const double *other,
              size_t count) {
    memset(dots, 0, vector_count * sizeof *dots);
    for (size_t at = 0; at < count; at += BLOCK)
        for (size_t i = 0; i < vector_count; i++)
            dots[i] += rdr_dot(&vectors[i][at], &other[at], block_from(at, count));
}

void rdr_add_combination(double *sum, const double *scales, double *const *vectors,
                         size_t vector_count, size_t count) {
    for (size_t at = 0; at < count; at += BLOCK)
        for (size_t i = 0; i < vector_count; i++)
            rdr_add_scaled(&sum[at], scales[i], &vectors[i][at], block_from(at, count));
}

/** One tile of a product, summed in registers. */
RDR_VECTORISED static void multiply_tile(double *result, const double *a, const double *b,
                                         size_t inner, size_t columns) {
    double sum[TILE_ROWS][TILE_COLUMNS] = {{0.0}};
    for (size_t k = 0; k < inner; k++) {
#pragma GCC unroll 4
        for (size_t row = 0; row < TILE_ROWS; row++) {
#pragma GCC unroll 8
            for (size_t i = 0; i < TILE_COLUMNS; i++)
                sum[row][i] += a[row * inner + k] * b[k * columns + i];
        }
    }
#pragma GCC unroll 4
    for (size_t row = 0; row < TILE_ROWS; row++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < TILE_COLUMNS; i++)
            result[row * columns + i] = sum[row][i];
    }
}

void rdr_matrix_product(double *result, const double *a, const double *b, size_t rows, size_t inner,
                        size_t columns) {
    if (rows < TILE_ROWS || columns < TILE_COLUMNS) {
        memset(result, 0, rows * columns * sizeof *result);
        for (size_t row = 0; row < rows; row++)
            for (size_t k = 0; k < inner; k++)
                rdr_add_scaled(&result[row * columns], a[row * inner + k], &b[k * columns],
                               columns);
        return;
    }
    /* The last tile each way overlaps the one before it. */
    for (size_t column = 0; column < columns; column += TILE_COLUMNS)
        for (size_t row = 0; row < rows; row += TILE_ROWS) {
            const size_t top = row + TILE_ROWS <= rows ? row : rows - TILE_ROWS;
            const size_t left = column + TILE_COLUMNS <= columns ? column : columns - TILE_COLUMNS;
            multiply_tile(&result[top * columns + left], &a[top * inner], &b[left], inner, columns);
        }
}

void rdr_log_space(double first, double last, size_t count, double *values) {
    for (size_t i = 0; i < count; i++)
        values[i] = first * pow(last / first, (double)i / (double)(count - 1));
}
