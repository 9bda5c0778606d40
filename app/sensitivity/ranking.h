/** What the tables and the tornadoes share: the answers, and the inputs in order of their effect.
 */
#ifndef RDR_APP_SENSITIVITY_RANKING_H
#define RDR_APP_SENSITIVITY_RANKING_H

#include "app/sensitivity/study.h"

typedef struct {
    const char *key, *name, *label; /**< The label is an axis's, in the unit of `per_si`. */
    rdr_dimension dimension;
    double per_si;
} rdr_answer_info;

extern const rdr_answer_info rdr_answers[RDR_ANSWERS];

/** The answers that this scenario has: a life only if its tuner wears. */
size_t rdr_answer_count(const rdr_sensitivity *study);

typedef struct {
    const rdr_input_effect *effect;
    double swing; /**< The logarithm of the answer's greatest value over its least. */
    bool is_real; /**< The intervals of the two do not overlap. */
} rdr_ranked_input;

/** The greatest swing comes first. With RDR_ANSWERS, each input counts by the answer that it really
 *  moves most. NULL without memory. */
rdr_ranked_input *rdr_rank_inputs(rdr_sensitivity *study, size_t answer);
/** "1 mW to 4 mW"; NULL without memory. */
const char *rdr_range_text(rdr_sensitivity *study, const rdr_input_range *range);

void rdr_plot_tornado(rdr_sensitivity *study, size_t answer, rdr_estimate band);

#endif
