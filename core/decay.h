/** exp(-rate t) for several rates at once, in vector lanes and with the same bits on every
 *  processor. libm's exp is not vectorised, and its last bit depends on the processor.
 *
 *  A series serves any rates. Rates that are used again and again get a table, which is three times
 *  as fast: the decay over a time is the product of the decays over each of its digits. */
#ifndef RDR_CORE_DECAY_H
#define RDR_CORE_DECAY_H

#include "core/clock.h"
#include "core/memory.h"

#include <string.h>

/* Sums run in four lanes whatever the processor's width, so their order never changes. With eight,
 * AVX2 spills every vector to memory. */
enum { RDR_DECAY_LANES = 4 };
typedef double rdr_lanes __attribute__((vector_size(RDR_DECAY_LANES * sizeof(double))));
typedef uint64_t rdr_lane_bits __attribute__((vector_size(RDR_DECAY_LANES * sizeof(double))));

#define RDR_INLINED static inline __attribute__((always_inline))

/** A term counts as nil after this many time constants, well before it would turn subnormal. */
#define RDR_FADED 100.0

/* Five digits of eight bits reach 1.1 s. */
enum { RDR_DECAY_PLACES = 5, RDR_DECAY_BITS = 8, RDR_DECAY_DIGITS = 1 << RDR_DECAY_BITS };

typedef struct rdr_decay_table {
    size_t terms;
    const double *rate_per_s;
    const double *factor; /**< [place][digit][term] */
} rdr_decay_table;

/** `terms` is a multiple of RDR_DECAY_LANES. It copies the rates. NULL if out of memory. */
const rdr_decay_table *rdr_decay_table_create(const double *rate_per_s, size_t terms,
                                              rdr_arena *arena);

/** The decay of each of the table's terms. */
void rdr_decay_factors(const rdr_decay_table *table, rdr_time elapsed, double *factor);

/** Multiplies by exp(-x), x >= 0, to a few ulp. */
RDR_INLINED void rdr_decay_by_series(rdr_lanes *amount, const rdr_lanes *x) {
    const double ln2_head = 0x1.62e42feep-1, ln2_tail = 0x1.a39ef35793c76p-33;
    const double to_integer = 0x1.8p52;
    const rdr_lane_bits alive = ((rdr_lane_bits)(RDR_FADED - *x) >> 63) - 1;
    const rdr_lanes held = (rdr_lanes)((rdr_lane_bits)*x & alive);

    // exp(-x) = 2^n exp(r), with |r| <= ln(2)/2.
    const rdr_lanes rounded = to_integer - held * M_LOG2E;
    const rdr_lanes n = rounded - to_integer;
    const rdr_lanes r = (n * -ln2_head - held) - n * ln2_tail;
    const rdr_lanes power = (rdr_lanes)((((rdr_lane_bits)rounded + 1023) << 52) & alive);

    // Taylor's series, grouped so that few steps wait for one another.
    const rdr_lanes r2 = r * r, r4 = r2 * r2;
    const rdr_lanes low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    const rdr_lanes middle =
        (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    const rdr_lanes high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600);
    *amount *= (1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))) * power;
}

/** `table` may be NULL. */
static inline bool rdr_decay_is_tabled(const rdr_decay_table *table, rdr_time elapsed) {
    return table && (uint64_t)elapsed >> (RDR_DECAY_PLACES * RDR_DECAY_BITS) == 0;
}

/** A table's row for each digit of one time. */
typedef struct {
    const double *of_place[RDR_DECAY_PLACES];
} rdr_decay_rows;

RDR_INLINED rdr_decay_rows rdr_decay_rows_of(const rdr_decay_table *table, rdr_time elapsed) {
    rdr_decay_rows rows;
#pragma GCC unroll 5
    for (size_t place = 0; place < RDR_DECAY_PLACES; place++) {
        const size_t digit = ((size_t)elapsed >> (place * RDR_DECAY_BITS)) % RDR_DECAY_DIGITS;
        rows.of_place[place] = table->factor + (place * RDR_DECAY_DIGITS + digit) * table->terms;
    }
    return rows;
}

/** Multiplies by the decays of the terms from `k` on. */
RDR_INLINED void rdr_decay_by_rows(rdr_lanes *amount, const rdr_decay_rows *rows, size_t k) {
    rdr_lanes of[RDR_DECAY_PLACES];
#pragma GCC unroll 5
    for (size_t place = 0; place < RDR_DECAY_PLACES; place++)
        memcpy(&of[place], rows->of_place[place] + k, sizeof *of);
    *amount = (*amount * of[4]) * ((of[0] * of[1]) * (of[2] * of[3]));
}

#endif
