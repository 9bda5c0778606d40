#include "cosim/leap.h"

#include "core/range.h"

/* A package whose time constant is below both of these settles soon enough without a leap. */
static const double SLOW_HEAT_S = 0.1, SLOW_HEAT_ITERATIONS = 50;
static const double NEARLY_ALIKE = 0.03;
static const rdr_range SHARES = {0.2, 1};
/* The first iteration is unlike the rest, and a later leap could fall among the averaged
 * iterations. */
enum { FIRST_AFTER = 3, LAST_AFTER = 16 };

bool rdr_heat_is_slow(double time_constant_s, double iteration_s) {
    return time_constant_s > fmin(SLOW_HEAT_S, SLOW_HEAT_ITERATIONS * iteration_s);
}

bool rdr_leaper_is_active(const rdr_leaper *leaper, const rdr_settling *settling) {
    return settling->count <= (leaper->is_random ? RDR_LAST_RANDOM_LEAP : LAST_AFTER);
}

static bool is_due(const rdr_settling *settling) {
    return settling->count >= FIRST_AFTER &&
           settling->times_s[settling->count - 1] < settling->time_constant_s;
}

static bool is_like_the_last(const rdr_settling *settling) {
    const double *last_s = &settling->times_s[settling->count - 1];
    return fabs(last_s[-1] - *last_s) < NEARLY_ALIKE * *last_s;
}

/* A cooler package stalls less and so draws more power: a whole leap overshoots. How the drift has
 * answered the last one tells by how much (Aitken's relaxation). Where random draws make iterations
 * unlike, the k-th leap goes 1/k of the way instead, which averages the noise (Robbins and Monro).
 */
double rdr_leaper_judge(rdr_leaper *leaper, const rdr_settling *settling) {
    if (!is_due(settling) || (!leaper->is_random && !is_like_the_last(settling))) return 0;
    leaper->leaps++;
    if (!is_like_the_last(settling)) {
        leaper->share = 0;
        return 1.0 / leaper->leaps;
    }
    const double *end_k = settling->states + (settling->count - 1) * settling->width,
                 *start_k = end_k - settling->width;
    double along = 0, square = 0;
    for (size_t i = 0; i < settling->width; i += RDR_STATE_VALUES) {
        const double drift_k = end_k[i] - start_k[i], change_k = leaper->drift_k[i] - drift_k;
        along += leaper->drift_k[i] * change_k;
        square += change_k * change_k;
        leaper->drift_k[i] = drift_k;
    }
    leaper->share = leaper->share > 0 && square > 0
                        ? rdr_range_clamp(SHARES, leaper->share * along / square)
                        : 1;
    return leaper->share;
}
