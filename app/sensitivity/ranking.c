#include "app/sensitivity/ranking.h"

#include <stdlib.h>

const rdr_answer_info rdr_answers[RDR_ANSWERS] = {
    {"slowdown", "Slowdown", "Slowdown", RDR_DIM_NONE, 1},
    {"required_rate_k_per_s", "Required rate", "Slowest tuner that never stalls (K/ms)",
     RDR_DIM_TEMPERATURE_RATE, 1e-3},
    {"iterations_to_first_failure", "Life (iterations)", "Iterations to first failure",
     RDR_DIM_NONE, 1}};

size_t rdr_answer_count(const rdr_sensitivity *study) {
    return isfinite(study->given.answers[RDR_ANSWER_LIFE].value) ? RDR_ANSWERS : RDR_ANSWER_LIFE;
}

static rdr_ranked_input rank_of(const rdr_sensitivity *study, const rdr_input_effect *effect,
                                size_t answer) {
    rdr_estimate least = study->given.answers[answer], most = least;
    for (size_t end = 0; end < RDR_ENDS; end++) {
        const rdr_estimate own = effect->ends[end].answers[answer];
        if (own.value < least.value) least = own;
        if (own.value > most.value) most = own;
    }
    return (rdr_ranked_input){effect, most.value > least.value ? log(most.value / least.value) : 0,
                              !(most.low <= least.high)};
}

static int larger_first(const void *one, const void *other) {
    const rdr_ranked_input *a = one, *b = other;
    return a->swing != b->swing ? (a->swing < b->swing) - (a->swing > b->swing)
                                : (a->effect > b->effect) - (a->effect < b->effect);
}

rdr_ranked_input *rdr_rank_inputs(rdr_sensitivity *study, size_t answer) {
    rdr_ranked_input *order = RDR_NEW(&study->arena, rdr_ranked_input, study->effect_count);
    for (size_t i = 0; order && i < study->effect_count; i++) {
        order[i] = (rdr_ranked_input){.effect = &study->effects[i]};
        for (size_t each = 0; each < rdr_answer_count(study); each++) {
            const rdr_ranked_input own = rank_of(study, &study->effects[i], each);
            if (each == answer ||
                (answer == RDR_ANSWERS && own.is_real && own.swing > order[i].swing))
                order[i] = own;
        }
    }
    if (order) qsort(order, study->effect_count, sizeof *order, larger_first);
    return order;
}

const char *rdr_range_text(rdr_sensitivity *study, const rdr_input_range *range) {
    return rdr_arena_printf(&study->arena, "%s %s %s", range->labels[0],
                            isnan(range->numbers[0]) ? "or" : "to", range->labels[1]);
}
