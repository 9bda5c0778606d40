/** One package's heat and ring banks as a run goes on. Each bank predicts its next loss or recovery
 *  of lock, and a change of power voids the prediction. Packages may advance on different threads:
 *  what others must learn is left in a list of news. */
#ifndef RDR_COSIM_LIVE_PACKAGE_H
#define RDR_COSIM_LIVE_PACKAGE_H

#include "cosim/samples.h"
#include "thermal/thermal.h"

/** What all the packages of a plant have in common. It must outlive them. */
typedef struct {
    const rdr_thermal_model *thermal;
    const rdr_photonics_model *photonics; /**< NULL follows the temperatures alone. */
    const int32_t *input_of_gpu;
    double idle_w;
    bool cold;
    rdr_time neighbour_lag;
    bool keeps_extremes, tells_pieces;
    rdr_samples *samples; /**< May be NULL. */
} rdr_package_rules;

/** A probe, the curve that it follows and its ring bank. */
typedef struct {
    rdr_time wake;    /**< When it next has something to do. */
    rdr_time refresh; /**< When it must take a new curve. */
    rdr_time horizon;
    rdr_curve curve, ended; /**< The second is the curve before. */
    rdr_bank *bank, *predicted;
    bool has_prediction;
    uint32_t condition; /**< This and the next as last told. */
    double capacity;
    rdr_extremes extremes, before_leaps;
    double weights_k[2][RDR_CURVE_MAX_TERMS]; /**< Of the two curves. */
} rdr_follower;

typedef enum {
    RDR_NEWS_CAPACITY,
    RDR_NEWS_CONDITION, /**< Its links may carry more or less. */
    RDR_NEWS_PIECE      /**< Its `ended` curve held until now. */
} rdr_news_kind;

typedef struct {
    rdr_news_kind kind;
    int32_t probe; /**< Within the package. */
    rdr_time time;
    double capacity;
} rdr_news;

typedef struct {
    const rdr_package_rules *rules;
    int32_t probes;
    int32_t first_series; /**< Its probes' samples go to this series and those after it. */
    bool has_leapt;
    rdr_thermal_state *heat;
    rdr_bank *scratch;
    rdr_news *news; /**< Of the latest advance, in order of probe. */
    size_t news_count, news_capacity;
    rdr_follower followers[];
} rdr_live_package;

/** It starts steady at `start_w`, one value a GPU, and its GPUs then idle.
 *  @param first_probe  The number of its first probe in the whole system. */
rdr_status rdr_live_package_create(const rdr_package_rules *rules, const double *start_w,
                                   int32_t first_probe, rdr_live_package **package, rdr_error *err);
rdr_status rdr_live_package_clone(const rdr_live_package *from, rdr_live_package **package,
                                  rdr_error *err);
void rdr_live_package_free(rdr_live_package *package);

/** `gpu` counts within the package. */
void rdr_live_package_set_power(rdr_live_package *package, int32_t gpu, double power_w,
                                rdr_time now);
/** Makes every probe due at `now`, with a new curve. */
void rdr_live_package_refresh(rdr_live_package *package, rdr_time now);
/** As `rdr_thermal_leap`; the tuners go along. Every probe must just have been refreshed.
 *  A leap that needs another may have overshot, so the extremes since then are dropped. */
void rdr_live_package_leap(rdr_live_package *package, double share, rdr_time marked_at,
                           rdr_time now);
rdr_time rdr_live_package_next(const rdr_live_package *package);
/** How many of its probes are due at `now`. */
int32_t rdr_live_package_due(const rdr_live_package *package, rdr_time now);
/** Wakes each probe that is due at `now` once. None may be due earlier. */
rdr_status rdr_live_package_advance(rdr_live_package *package, rdr_time now, rdr_error *err);

#endif
