#include "thermal/full/lines.h"

#include "core/runtime.h"
#include "thermal/kernels.h"

RDR_VECTORISED void rdr_lines_factorise(const rdr_lines *lines) {
    const size_t width = lines->width;
    for (size_t at = 0; at < lines->count; at += width) {
        double *pivot = &lines->inverse_pivot[at], *ratio = &lines->ratio[at];
        /* The last row's couplings are zero, so it may stand in for the one below it. */
        double *below = at + width < lines->count ? pivot + width : pivot;
#pragma omp simd
        for (size_t i = 0; i < width; i++) {
            const double inverse = 1.0 / pivot[i], coupling = ratio[i];
            below[i] -= coupling * coupling * inverse;
            ratio[i] = coupling * inverse;
            pivot[i] = inverse;
        }
    }
}

RDR_VECTORISED void rdr_lines_solve(const rdr_lines *lines, size_t first, size_t width,
                                    const double *b, double *u) {
    const size_t step = lines->width, last = first + lines->count - step;
    const double *ratio = lines->ratio, *inverse = lines->inverse_pivot;
    rdr_set_scaled(&u[first], 1.0, &b[first], width);
    for (size_t at = first; at < last; at += step) {
#pragma omp simd
        for (size_t i = at; i < at + width; i++)
            u[i + step] = b[i + step] + ratio[i] * u[i];
    }
    rdr_multiply(&u[last], &u[last], &inverse[last], width);
    for (size_t at = last; at > first; at -= step) {
#pragma omp simd
        for (size_t i = at - step; i < at - step + width; i++)
            u[i] = u[i] * inverse[i] + ratio[i] * u[i + step];
    }
}
