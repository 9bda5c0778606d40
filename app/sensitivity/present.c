/* The tables of the inputs and the bands, and the inputs to measure first. */
#include "app/present/headline.h"
#include "app/sensitivity/ranking.h"
#include "app/sweep/view.h"

#include <gsl/gsl_sort_double.h>

enum { MOST_TO_MEASURE = 4 };
/* An input that moves no answer by this share is not worth measuring. */
static const double WORTH_MEASURING = 0.05;

/* The median of the samples, and a band that holds nine in ten of further ones: a new draw passes
 * the k-th greatest of n with the chance k / (n + 1). */
static rdr_estimate band_of(rdr_sensitivity *study, size_t answer) {
    double *values = RDR_NEW(&study->arena, double, study->sample_count);
    size_t count = 0;
    for (size_t i = 0; values && i < study->sample_count; i++) {
        values[count] = study->samples[i].answers[answer].value;
        if (!isnan(values[count])) count++;
    }
    if (count == 0) return rdr_exactly(NAN);
    gsl_sort(values, 1, count);
    const size_t tail = count < 19 ? 0 : (count + 1) / 20 - 1;
    return (rdr_estimate){values[count / 2], values[tail], values[count - 1 - tail]};
}

static void add_answer(rdr_sheet *sheet, rdr_estimate answer) {
    if (isinf(answer.value))
        rdr_sheet_text(sheet, "infinite");
    else
        rdr_sheet_number(sheet, answer.value);
    rdr_sheet_number(sheet, answer.low);
    rdr_sheet_number(sheet, answer.high);
}

static void tabulate_inputs(rdr_sensitivity *study, const rdr_ranked_input *order) {
    static const char *const ends[RDR_ENDS] = {"at_low", "at_high"};
    rdr_result *result = study->session->result;
    rdr_sheet *sheet = rdr_result_add_sheet(result, "tornado");
    rdr_sheet_show(sheet, "One input at a time");
    rdr_sheet_column(sheet, "input", "Input");
    rdr_sheet_column(sheet, "value", "Value");
    for (size_t k = 0; k < rdr_answer_count(study); k++)
        rdr_sheet_estimate_column(sheet, rdr_answers[k].key, rdr_answers[k].name, RDR_DIM_NONE);
    for (size_t i = 0; i < study->effect_count; i++) {
        const rdr_input_effect *effect = order[i].effect;
        rdr_group *entry = rdr_group_append(rdr_result_summary(result), "sensitivity.inputs");
        rdr_put_text(entry, "key", effect->range->key);
        rdr_put_text(entry, "source", effect->range->source);
        for (size_t end = 0; end < RDR_ENDS; end++) {
            const rdr_variation *run = &effect->ends[end];
            rdr_group *own = rdr_group_at(entry, ends[end]);
            rdr_put_text(own, "value", effect->range->labels[end]);
            for (size_t k = 0; k < rdr_answer_count(study); k++)
                rdr_put_estimate(own, rdr_answers[k].key, run->answers[k]);
            if (run->status != RDR_OK)
                rdr_note(rdr_result_notes(result), "with %s at %s: %s", effect->range->key,
                         effect->range->labels[end], run->failure);
            if (!rdr_changes_input(effect->range->changes[end])) continue;
            rdr_sheet_text(sheet, effect->range->key);
            rdr_sheet_text(sheet, effect->range->labels[end]);
            for (size_t k = 0; k < rdr_answer_count(study); k++)
                add_answer(sheet, run->answers[k]);
        }
    }
}

static const char *band_text(rdr_sensitivity *study, rdr_estimate band, size_t answer) {
    if (isnan(band.value)) return "n/a";
    const double ends[RDR_ENDS] = {band.low, band.high};
    rdr_phrase texts[RDR_ENDS];
    for (size_t i = 0; i < RDR_ENDS; i++) // Some dozens of samples give an end two digits.
        texts[i] = isinf(ends[i]) ? (rdr_phrase){"infinite"}
                                  : rdr_format_known((rdr_estimate){ends[i], 0, 2 * ends[i]},
                                                     rdr_answers[answer].dimension);
    return rdr_arena_printf(&study->arena, "%s to %s", texts[0].text, texts[1].text);
}

static void tabulate_bands(rdr_sensitivity *study, const rdr_estimate *bands) {
    rdr_result *result = study->session->result;
    rdr_group *group = rdr_group_at(rdr_result_summary(result), "sensitivity");
    rdr_sheet *sheet = rdr_result_add_sheet(result, "bands"),
              *samples = rdr_result_add_sheet(result, "samples");
    rdr_sheet_show(sheet, "All inputs together");
    rdr_sheet_column(sheet, "answer", "Answer");
    rdr_sheet_column(sheet, "given", "As given");
    rdr_sheet_column(sheet, "band", "In 90% of the draws");
    for (size_t k = 0; k < rdr_answer_count(study); k++) {
        rdr_put_estimate(rdr_group_at(group, "given"), rdr_answers[k].key, study->given.answers[k]);
        rdr_put_estimate(rdr_group_at(group, "band"), rdr_answers[k].key, bands[k]);
        rdr_sheet_text(sheet, rdr_answers[k].name);
        rdr_sheet_text(
            sheet, rdr_format_estimate(study->given.answers[k], rdr_answers[k].dimension, "").text);
        rdr_sheet_text(sheet, band_text(study, bands[k], k));
        rdr_sheet_column(samples, rdr_answers[k].key, NULL);
    }
    int64_t refused = 0;
    for (size_t i = 0; i < study->sample_count; i++) {
        const rdr_variation *run = &study->samples[i];
        for (size_t k = 0; k < rdr_answer_count(study); k++)
            rdr_sheet_number(samples, run->answers[k].value);
        if (run->status == RDR_EINPUT && refused++ == 0)
            rdr_note(rdr_result_notes(result),
                     "the band leaves out draws that are refused, such as: %s", run->failure);
    }
    rdr_put_integer(group, "samples", (int64_t)study->sample_count - refused);
    rdr_put_integer(group, "inputs_without_effect", (int64_t)study->inert_count);
}

/* Returns the first of them, or NULL. */
static const char *tabulate_advice(rdr_sensitivity *study, const rdr_ranked_input *order) {
    rdr_result *result = study->session->result;
    rdr_sheet *sheet = rdr_result_add_sheet(result, "measure-first");
    rdr_sheet_column(sheet, "input", "Input");
    rdr_sheet_column(sheet, "range", "Range");
    rdr_sheet_column(sheet, "source", "Source of the range");
    size_t count = 0;
    for (; count < study->effect_count && count < MOST_TO_MEASURE &&
           order[count].swing > WORTH_MEASURING;
         count++) {
        const rdr_input_range *range = order[count].effect->range;
        rdr_put_text(rdr_group_append(rdr_result_summary(result), "sensitivity.measure_first"),
                     "key", range->key);
        rdr_sheet_text(sheet, range->key);
        rdr_sheet_text(sheet, rdr_range_text(study, range));
        rdr_sheet_text(sheet, range->source);
    }
    if (count > 0) rdr_sheet_show(sheet, "Measure these first");
    return count > 0 ? rdr_key_label(order[0].effect->range->key) : NULL;
}

rdr_status rdr_sensitivity_present(rdr_sensitivity *study, rdr_error *err) {
    const rdr_session *session = study->session;
    const rdr_ranked_input *order = rdr_rank_inputs(study, RDR_ANSWERS);
    if (!order) return rdr_out_of_memory(err);
    rdr_estimate bands[RDR_ANSWERS] = {0};
    for (size_t k = 0; k < rdr_answer_count(study); k++) {
        bands[k] = band_of(study, k);
        if (session->options.plots) rdr_plot_tornado(study, k, bands[k]);
    }
    tabulate_inputs(study, order);
    tabulate_bands(study, bands);
    const char *first = tabulate_advice(study, order), *effect = " matters most.";
    const rdr_ranked_input *by_slowdown = rdr_rank_inputs(study, RDR_ANSWER_SLOWDOWN);
    if (first && by_slowdown && by_slowdown->is_real && by_slowdown->swing > WORTH_MEASURING) {
        first = rdr_key_label(by_slowdown->effect->range->key);
        effect = " moves the slowdown most.";
    }
    const size_t told = rdr_answer_count(study) == RDR_ANSWERS ? RDR_ANSWER_LIFE : RDR_ANSWER_RATE;
    const char *together =
        isnan(bands[0].value)
            ? ""
            : rdr_arena_printf(
                  &study->arena, " Over %zu uncertain inputs together it is %s, and %s %s%s.",
                  study->effect_count, band_text(study, bands[0], 0),
                  told == RDR_ANSWER_LIFE ? "the first ring fails after"
                                          : "the slowest tuner that never stalls follows",
                  band_text(study, bands[told], told),
                  told == RDR_ANSWER_LIFE ? " iterations" : "");
    if (study->arena.failed) return rdr_out_of_memory(err);
    rdr_result_headline(session->result, "As given, %s has a slowdown of %s.%s%s%s%s",
                        rdr_name_iteration(session).text,
                        rdr_format_estimate(study->given.answers[0], RDR_DIM_NONE, "95%: ").text,
                        together, first ? " " : "", first ? first : "", first ? effect : "");
    return RDR_OK;
}
