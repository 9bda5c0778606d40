#include "app/scenario/ranges.h"

#include "app/scenario/state.h"

#include <math.h>
#include <string.h>

enum { MOST_RANGES = 256 };
/* An end that is within this share of the given value is not worth a run. */
static const double ALIKE = 0.01;

typedef struct {
    const rdr_scenario *scenario;
    rdr_arena *arena;
    rdr_input_range *ranges;
    size_t count;
} collector;

const char *rdr_range_setting(const rdr_input_range *range, double value, rdr_arena *arena) {
    return rdr_arena_printf(arena, range->is_whole ? "%s=%.0f %s" : "%s=%.6g %s", range->key, value,
                            rdr_dimension_describe(range->dimension)->unit);
}

static bool bears_on_a_run(const char *path) {
    static const char *const sections[] = {"workload", "thermal",    "photonics",
                                           "network",  "simulation", "endurance"};
    for (size_t i = 0; i < RDR_COUNT(sections); i++)
        if (rdr_key_is_under(path, sections[i])) return true;
    return false;
}

typedef enum { DEFAULT_PACKAGE, SHIPPED_PACKAGE, OWN_PACKAGE } package_origin;

static package_origin origin_of_package(const rdr_scenario *scenario) {
    static const char *const keys[] = {"thermal.layers", "thermal.layer_file", "thermal.cover",
                                       "thermal.blocks", "thermal.tile",       "thermal.substrate"};
    package_origin origin = DEFAULT_PACKAGE;
    for (size_t i = 0; i < RDR_COUNT(keys); i++) {
        rdr_place place;
        rdr_error unused;
        if (!rdr_scenario_changes(scenario, keys[i])) continue;
        if (rdr_value_find(scenario->root, keys[i], &place, &unused) != RDR_OK ||
            !rdr_value_is_shipped(place.value, keys[i]))
            return OWN_PACKAGE;
        origin = SHIPPED_PACKAGE;
    }
    return origin;
}

/* One preset's package is taken away before another's is laid on. NULL is the default package. */
static rdr_input_change change_package(const rdr_scenario *scenario, const char *preset) {
    static const char removal[] =
        "thermal={layout: null, substrate: null, fill: null, layers: null, cover: null, "
        "blocks: null, probes: null, tile: null, top: null, bottom: null}";
    return (rdr_input_change){origin_of_package(scenario) == SHIPPED_PACKAGE ? removal : NULL,
                              preset};
}

/* The key itself, or the first of a union's forms that is a number; NULL if there is none. */
static const rdr_key *numeric_form(const rdr_key *key) {
    if (key->type == RDR_KEY_QUANTITY || key->type == RDR_KEY_INTEGER) return key;
    for (const rdr_key *form = key->fields; key->type == RDR_KEY_UNION && form->name; form++)
        if (numeric_form(form)) return form;
    return NULL;
}

/* NaN if the end is no number. */
static double number_of(const char *end, double usual, rdr_dimension dimension) {
    double number = NAN;
    rdr_error unused;
    if (!end) return usual;
    if (end[0] == 'x' && rdr_parse_number(end + 1, &number)) return number * usual;
    return rdr_parse_quantity(end, dimension, (rdr_origin){0}, &number, &unused) == RDR_OK ? number
                                                                                           : NAN;
}

/* `end` is as the table of keys has it, and `given` is the scenario's number or NaN. */
static rdr_input_change change_to(const collector *all, const rdr_input_range *range,
                                  const char *end, double number, double given) {
    if (fabs(number - given) <= ALIKE * fabs(given) ||
        (!end && !rdr_scenario_changes(all->scenario, range->key)))
        return (rdr_input_change){0};
    return (rdr_input_change){
        .setting = end && !isnan(number)
                       ? rdr_range_setting(range, number, all->arena)
                       : rdr_arena_printf(all->arena, "%s=%s", range->key, end ? end : "null")};
}

static void add_range(void *context, const rdr_key *key, const char *path, const char *text) {
    collector *all = context;
    const rdr_plausible *plausible = &key->plausible;
    if (!bears_on_a_run(path) || all->count == MOST_RANGES ||
        (plausible->names_packages && origin_of_package(all->scenario) == OWN_PACKAGE))
        return;
    const rdr_key *form = numeric_form(key);
    rdr_input_range *range = &all->ranges[all->count];
    *range = (rdr_input_range){.key = rdr_arena_printf(all->arena, "%s", path),
                               .source = plausible->source,
                               .dimension = form ? form->dimension : RDR_DIM_NONE,
                               .is_whole = form && form->type == RDR_KEY_INTEGER,
                               .is_package = rdr_key_is_under(path, "thermal")};
    if (!range->key) return;
    const double usual = plausible->usual ? plausible->usual(rdr_scenario_settings(all->scenario))
                                          : number_of(key->initial, NAN, range->dimension);
    const char *const ends[RDR_ENDS] = {plausible->low, plausible->high};
    for (size_t i = 0; i < RDR_ENDS; i++) {
        const double number = range->numbers[i] =
            form ? number_of(ends[i], usual, range->dimension) : NAN;
        const char *word = key->absent_word ? key->absent_word
                           : key->initial   ? key->initial
                                            : "default";
        range->labels[i] =
            rdr_arena_printf(all->arena, "%s",
                             ends[i] && ends[i][0] != 'x' ? ends[i]
                             : !isnan(number) ? rdr_format_quantity(number, range->dimension).text
                             : plausible->names_packages ? "default"
                                                         : word);
        range->changes[i] =
            plausible->names_packages
                ? change_package(all->scenario, ends[i])
                : change_to(all, range, ends[i], number, number_of(text, NAN, range->dimension));
    }
    if (!ends[0] && !ends[1]) { // From the default to a preset's value.
        range->changes[1] = (rdr_input_change){0};
        range->labels[1] = text;
    }
    if (isnan(range->numbers[0]) || isnan(range->numbers[1]))
        range->numbers[0] = range->numbers[1] = NAN;
    all->count += rdr_changes_input(range->changes[0]) || rdr_changes_input(range->changes[1]);
}

rdr_status rdr_scenario_ranges(const rdr_scenario *scenario, rdr_arena *arena,
                               rdr_input_range **ranges, size_t *count, rdr_error *err) {
    collector all = {scenario, arena, RDR_NEW(arena, rdr_input_range, MOST_RANGES), 0};
    if (all.ranges) rdr_visit_uncertain(scenario, add_range, &all);
    *ranges = all.ranges;
    *count = all.count;
    return arena->failed ? rdr_out_of_memory(err) : RDR_OK;
}
