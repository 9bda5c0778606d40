#include "cosim/open_loop.h"

static double value_at(const rdr_curve *curve, rdr_time time) {
    return rdr_curve_at(curve, rdr_seconds(time - curve->start)).value_c;
}

static rdr_status follow_piece(const rdr_open_loop *loop, int32_t probe, rdr_bank *bank,
                               const rdr_curve *piece, rdr_time until, rdr_error *err) {
    RDR_TRY(rdr_observer_piece(loop->observer, probe, piece, until, err));
    if (!loop->stepped || !bank)
        return rdr_observer_follow(loop->observer, probe, bank, piece, until, err);
    RDR_TRY(rdr_samples_take(&loop->observer->samples, probe, piece, bank, until, err));
    RDR_TRY(rdr_bank_step(bank, until, value_at(piece, until), err));
    return rdr_observer_bank(loop->observer, probe, bank, err);
}

/* The last piece says nothing of what follows, so the temperature is taken to stay. */
static rdr_status close_bank(rdr_observer *observer, int32_t probe, const rdr_bank *bank,
                             rdr_error *err) {
    rdr_probe_record *record = &observer->probes[probe];
    rdr_observer_tally(observer, probe, bank);
    const rdr_curve steady = {.start = rdr_bank_time(bank), .polynomial = {record->final_c}};
    char why[512];
    if (!rdr_bank_is_lost(bank, &steady, why, sizeof why)) return RDR_OK;
    record->lost = rdr_arena_printf(&observer->arena, "%s", why);
    return record->lost ? RDR_OK : rdr_out_of_memory(err);
}

static rdr_status run_probe(rdr_open_loop *loop, int32_t probe, const rdr_probe_history *history,
                            rdr_error *err) {
    rdr_probe_record *record = &loop->observer->probes[probe];
    const rdr_curve *first = &history->pieces[0];
    record->final_c = value_at(&history->pieces[history->count - 1], history->end);
    rdr_bank *bank = NULL;
    if (record->gpu >= 0)
        RDR_TRY(rdr_bank_create(loop->photonics, probe, first->start, value_at(first, first->start),
                                &bank, err));
    rdr_status status = RDR_OK;
    for (size_t i = 0; i < history->count && status == RDR_OK; i++) {
        const rdr_time until = i + 1 < history->count ? history->pieces[i + 1].start : history->end;
        if (i % 64 == 0)
            status = rdr_progress_update(loop->progress, "stalls",
                                         probe + (double)i / (double)history->count,
                                         loop->observer->probe_count, err);
        if (status == RDR_OK)
            status = follow_piece(loop, probe, bank, &history->pieces[i], until, err);
    }
    if (bank && status == RDR_OK) status = close_bank(loop->observer, probe, bank, err);
    rdr_bank_free(bank);
    if (status != RDR_OK || record->gpu < 0) return status;
    return rdr_required_rate(loop->photonics, history, loop->stepped, &loop->required_rate_k_per_s,
                             err);
}

rdr_status rdr_open_loop_run(rdr_open_loop *loop, const rdr_history *history, int32_t first_probe,
                             int32_t count, rdr_error *err) {
    for (int32_t i = 0; i < count; i++) {
        const rdr_probe_history probe = rdr_history_probe(history, i);
        RDR_TRY(run_probe(loop, first_probe + i, &probe, err));
    }
    return RDR_OK;
}
