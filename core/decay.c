#include "core/decay.h"

#include "core/runtime.h"

RDR_VECTORISED static void find_by_series(const rdr_decay_table *table, rdr_time elapsed,
                                          double *factor) {
    for (size_t k = 0; k < table->terms; k += RDR_DECAY_LANES) {
        rdr_lanes x, left = {1.0, 1.0, 1.0, 1.0};
        memcpy(&x, table->rate_per_s + k, sizeof x);
        x *= rdr_seconds(elapsed);
        rdr_decay_by_series(&left, &x);
        memcpy(factor + k, &left, sizeof left);
    }
}

RDR_VECTORISED static void look_up(const rdr_decay_table *table, rdr_time elapsed, double *factor) {
    const rdr_decay_rows rows = rdr_decay_rows_of(table, elapsed);
    for (size_t k = 0; k < table->terms; k += RDR_DECAY_LANES) {
        rdr_lanes left = {1.0, 1.0, 1.0, 1.0};
        rdr_decay_by_rows(&left, &rows, k);
        memcpy(factor + k, &left, sizeof left);
    }
}

void rdr_decay_factors(const rdr_decay_table *table, rdr_time elapsed, double *factor) {
    if (rdr_decay_is_tabled(table, elapsed))
        look_up(table, elapsed, factor);
    else
        find_by_series(table, elapsed, factor);
}

const rdr_decay_table *rdr_decay_table_create(const double *rate_per_s, size_t terms,
                                              rdr_arena *arena) {
    rdr_decay_table *table = RDR_NEW(arena, rdr_decay_table, 1);
    const size_t values = terms * RDR_DECAY_PLACES * RDR_DECAY_DIGITS;
    double *factor = RDR_NEW(arena, double, values);
    const double *own_rates = rdr_arena_copy(arena, rate_per_s, terms, sizeof *rate_per_s);
    if (!table || !factor || !own_rates) return NULL;
    *table = (rdr_decay_table){terms, own_rates, factor};
    for (int place = 0; place < RDR_DECAY_PLACES; place++)
        for (rdr_time digit = 0; digit < RDR_DECAY_DIGITS; digit++, factor += terms)
            find_by_series(table, digit << (place * RDR_DECAY_BITS), factor);
    return table;
}
