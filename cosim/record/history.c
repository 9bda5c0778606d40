#include "cosim/record/history.h"

#include "core/decay.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_POOL = 1024, LARGEST_POOL = 1 << 18 };

typedef struct {
    rdr_curve *pieces;
    size_t count, capacity;
    rdr_time end;
} piece_list;

struct rdr_history {
    rdr_arena arena;
    int32_t probes;
    piece_list *lists;
    double *pool; /* room for the pieces' weights, which must not move */
    size_t pool_left, pool_size;
    const double *rates; /* the last stored, which the next piece usually shares */
    int32_t rate_count;
    const rdr_decay_table *table; /* of those rates, once a piece has brought one */
};

rdr_status rdr_history_create(int32_t probes, rdr_history **history, rdr_error *err) {
    rdr_history *made = calloc(1, sizeof *made);
    if (made) made->lists = RDR_NEW(&made->arena, piece_list, probes);
    if (!made || !made->lists) {
        free(made);
        return rdr_out_of_memory(err);
    }
    made->probes = probes;
    *history = made;
    return RDR_OK;
}

void rdr_history_free(rdr_history *history) {
    if (!history) return;
    for (int32_t probe = 0; probe < history->probes; probe++)
        free(history->lists[probe].pieces);
    rdr_arena_clear(&history->arena);
    free(history);
}

static const double *store(rdr_history *history, const double *values, size_t count) {
    if (history->pool_left < count) {
        if (history->pool_size < LARGEST_POOL)
            history->pool_size = 2 * history->pool_size + FIRST_POOL;
        history->pool = RDR_NEW(&history->arena, double, history->pool_size);
        if (!history->pool) return NULL;
        history->pool_left = history->pool_size;
    }
    history->pool_left -= count;
    return memcpy(history->pool + history->pool_left, values, count * sizeof *values);
}

static rdr_status add_piece(void *context, int32_t probe, const rdr_curve *curve, rdr_time until,
                            rdr_error *err) {
    rdr_history *history = context;
    piece_list *list = &history->lists[probe];
    if (!RDR_RESERVE(list->pieces, list->capacity, list->count + 1)) return rdr_out_of_memory(err);
    rdr_curve piece = *curve;
    const size_t terms = (size_t)curve->terms;
    if (terms > 0) {
        if (history->rate_count != curve->terms ||
            memcmp((const void *)history->rates, (const void *)curve->rate_per_s,
                   terms * sizeof(double)) != 0) {
            history->rates = store(history, curve->rate_per_s, terms);
            history->rate_count = history->rates ? curve->terms : 0;
            history->table = NULL;
        }
        if (curve->table && !history->table)
            history->table = rdr_decay_table_create(curve->rate_per_s, terms, &history->arena);
        piece.table = curve->table ? history->table : NULL;
        piece.rate_per_s = history->rates;
        piece.weight_k = store(history, curve->weight_k, terms);
        if (history->arena.failed) return rdr_out_of_memory(err);
    }
    list->pieces[list->count++] = piece;
    list->end = until;
    return RDR_OK;
}

rdr_curve_sink rdr_history_sink(rdr_history *history) {
    return (rdr_curve_sink){add_piece, history};
}

rdr_probe_history rdr_history_probe(const rdr_history *history, int32_t probe) {
    const piece_list *list = &history->lists[probe];
    return (rdr_probe_history){list->pieces, list->count, list->end};
}

static rdr_status add_rows(rdr_history *history, const rdr_trace *trace, rdr_error *err) {
    const size_t width = (size_t)trace->column_count;
    for (size_t row = 0; row < trace->row_count; row++) {
        const size_t next = row + 1 < trace->row_count ? row + 1 : row;
        const rdr_time length = trace->times[next] - trace->times[row];
        /* A repeated time is a jump. The first row still sets where the tuner starts. */
        if (length == 0 && row > 0) continue;
        for (size_t probe = 0; probe < width; probe++) {
            const double from_c = trace->values[row * width + probe];
            const double rise_k = trace->values[next * width + probe] - from_c;
            const rdr_curve line = {
                .start = trace->times[row],
                .polynomial = {from_c, length ? rise_k / rdr_seconds(length) : 0}};
            RDR_TRY(add_piece(history, (int32_t)probe, &line, trace->times[next], err));
        }
    }
    return RDR_OK;
}

rdr_status rdr_history_from_trace(const rdr_trace *trace, rdr_history **history, rdr_error *err) {
    rdr_history *made = NULL;
    RDR_TRY(rdr_history_create(trace->column_count, &made, err));
    const rdr_status status = add_rows(made, trace, err);
    if (status == RDR_OK)
        *history = made;
    else
        rdr_history_free(made);
    return status;
}
