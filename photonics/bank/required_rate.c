/* The slowest tuner that never stalls. Bisecting on the whole history would take twenty passes, so
 * the rate is first found on the few pieces around each stall, and whole passes only confirm it. */
#include "photonics/bank/rings.h"

static const double TOLERANCE = 1e-4;
static const double SLOWEST_K_PER_S = 1e-9, FASTEST_K_PER_S = 1e15;
static const double FIRST_GUESS_K_PER_S = 100.0;

/* Each local search may cover the whole history, so their number is limited. */
enum { MAX_LOCAL_SEARCHES = 12 };

typedef struct {
    rdr_ring_model *model; /**< Of a plain slew-limited tuner, whose rate each try sets. */
    const rdr_tuned_rings *start;
    const rdr_probe_history *history;
    bool stepped;
    size_t first, end; /**< The pieces to try. The tuner starts aligned. */
} trial;

typedef struct {
    bool stalled;
    size_t piece;   /**< Where it stalled. */
    size_t aligned; /**< The last piece up to there that began with no residual. */
} outcome;

static rdr_status try_rate(const trial *span, double rate_k_per_s, outcome *result,
                           rdr_error *err) {
    const rdr_probe_history *history = span->history;
    span->model->tuner_params.rate_k_per_s = rate_k_per_s;
    const rdr_curve *first = &history->pieces[span->first];
    rdr_tuned_rings rings = *span->start;
    rdr_tuned_align(&rings, first->start, rdr_curve_at(first, 0.0).value_c);
    *result = (outcome){.aligned = span->first};
    for (size_t i = span->first; i < span->end && rings.capacity > 0.0; i++) {
        const rdr_curve *piece = &history->pieces[i];
        const rdr_time until = i + 1 < history->count ? piece[1].start : history->end;
        result->piece = i;
        if (rings.residual_k == 0.0) result->aligned = i;
        if (span->stepped)
            RDR_TRY(rdr_tuned_step(&rings, until,
                                   rdr_curve_at(piece, rdr_seconds(until - piece->start)).value_c,
                                   err));
        else
            RDR_TRY(rdr_tuned_advance(&rings, piece, until, err));
    }
    result->stalled = rings.capacity == 0.0;
    return RDR_OK;
}

/* Finds the rate above `too_slow` that just suffices: in growing strides from `guess` until it is
 * bracketed, then by bisection. */
static rdr_status search(const trial *span, double too_slow, double guess, double *rate_k_per_s,
                         rdr_error *err) {
    double low = fmax(too_slow, SLOWEST_K_PER_S), high = INFINITY;
    double rate = fmax(guess, low), stride = 0.9 * TOLERANCE;
    while (high > low * (1.0 + TOLERANCE) && low < FASTEST_K_PER_S) {
        outcome result;
        RDR_TRY(try_rate(span, rate, &result, err));
        *(result.stalled ? &low : &high) = rate;
        const double middle = sqrt(low * high);
        rate = result.stalled ? fmin(low * (1.0 + stride), middle)
                              : fmax(high / (1.0 + stride), middle);
        stride *= 16.0;
    }
    *rate_k_per_s = high;
    return RDR_OK;
}

/* Raises the rate at each stall just enough to pass it, starting with the stall in `result`. */
static rdr_status estimate(trial rest, outcome result, double *rate_k_per_s, rdr_error *err) {
    for (int round = 0; round < MAX_LOCAL_SEARCHES && result.stalled; round++) {
        rest.first = result.aligned;
        trial around = rest;
        around.end = result.piece + 1;
        const double too_slow = *rate_k_per_s;
        const double guess = too_slow > 0.0 ? too_slow * (1.0 + TOLERANCE) : FIRST_GUESS_K_PER_S;
        RDR_TRY(search(&around, too_slow, guess, rate_k_per_s, err));
        if (isinf(*rate_k_per_s)) break;
        RDR_TRY(try_rate(&rest, *rate_k_per_s, &result, err));
    }
    return RDR_OK;
}

static rdr_status raise_rate(const trial *whole, double *rate_k_per_s, rdr_error *err) {
    outcome result;
    RDR_TRY(try_rate(whole, *rate_k_per_s, &result, err));
    if (!result.stalled) return RDR_OK;
    double guess = *rate_k_per_s;
    RDR_TRY(estimate(*whole, result, &guess, err));
    return search(whole, *rate_k_per_s, fmin(guess, FASTEST_K_PER_S), rate_k_per_s, err);
}

static rdr_status raise_for_rings(const rdr_ring_model *model, const rdr_probe_history *history,
                                  bool stepped, double *rate_k_per_s, rdr_error *err) {
    if (history->count == 0 || isinf(*rate_k_per_s)) return RDR_OK;
    rdr_ring_model plain = {.tuner = &rdr_tuner_thermo_optic,
                            .ring = model->ring,
                            .design_c = NAN,
                            .self_heating = model->self_heating,
                            .retrain_after = RDR_NEVER,
                            .scale_m_per_k = model->scale_m_per_k,
                            .budget_k = model->ring_budget_k,
                            .heater.range_k = INFINITY,
                            .steps_itself = true};
    const rdr_curve *first = &history->pieces[0];
    rdr_tuned_rings start;
    RDR_TRY(rdr_tuned_start(&plain, 0, first->start, rdr_curve_at(first, 0.0).value_c, NAN, &start,
                            err));
    const rdr_status status = raise_rate(
        &(trial){&plain, &start, history, stepped, 0, history->count}, rate_k_per_s, err);
    rdr_tuned_clear(&start);
    return status;
}

rdr_status rdr_required_rate(const rdr_photonics_model *model, const rdr_probe_history *history,
                             bool stepped, double *rate_k_per_s, rdr_error *err) {
    for (int32_t i = 0; i < model->count; i++)
        RDR_TRY(raise_for_rings(&model->rings[i], history, stepped, rate_k_per_s, err));
    return RDR_OK;
}
