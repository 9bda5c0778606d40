/* What a user should know of a scenario: which values are assumed, and which settings have no
 * effect. */
#include "app/scenario/state.h"

#include <string.h>

typedef struct {
    const rdr_scenario *scenario;
    const rdr_settings *settings;
    const char *prefix;
    rdr_notes *notes;
    rdr_key_visitor visit;
    void *context;
} survey;

bool rdr_key_is_under(const char *key, const char *prefix) {
    const size_t length = strlen(prefix);
    if (length == 0) return true;
    return !strncmp(key, prefix, length) &&
           (prefix[length - 1] == '.' || strchr(".[", key[length]));
}

static const char *idle_reason(const survey *in, const rdr_key *key, const rdr_value *value) {
    const char *reason = key->idle ? key->idle(in->settings) : NULL;
    if (reason || !value || value->key == key || !value->key->idle) return reason;
    return value->key->idle(in->settings);
}

/* Inside a union's form that is not the default one, the defaults have nothing to compare. */
static const rdr_value *initial_field(const rdr_value *section, const rdr_value *initial,
                                      size_t index) {
    if (initial && initial->key == section->key) return initial->items[index];
    const rdr_value *field = section->items[index];
    return field && !field->source ? field : NULL;
}

static void find_uncertain(const survey *in, const rdr_value *section, const rdr_value *initial,
                           rdr_trail path) {
    for (size_t i = 0; i < section->count; i++) {
        const rdr_key *key = &section->key->fields[i];
        const rdr_value *value = section->items[i], *usual = initial_field(section, initial, i);
        if (idle_reason(in, key, value)) continue;
        rdr_trail inner = path;
        rdr_trail_add(&inner, key->name);
        const char *text = value ? value->text : key->absent_word;
        if (key->plausible.source &&
            (rdr_value_equal(value, usual) || rdr_value_is_shipped(value, inner.text)))
            in->visit(in->context, key, inner.text, text);
        if (value && value->key->type == RDR_KEY_SECTION) find_uncertain(in, value, usual, inner);
    }
}

void rdr_visit_uncertain(const rdr_scenario *scenario, rdr_key_visitor visit, void *context) {
    const survey in = {.settings = &scenario->settings, .visit = visit, .context = context};
    find_uncertain(&in, scenario->root, scenario->defaults, (rdr_trail){""});
}

static void note_assumption(void *context, const rdr_key *key, const char *path, const char *text) {
    const survey *in = context;
    if (key->assumed && rdr_key_is_under(path, in->prefix))
        rdr_note(in->notes, "%s: %s", path,
                 text                                       ? text
                 : rdr_scenario_changes(in->scenario, path) ? "as in a preset"
                                                            : "the default");
}

void rdr_scenario_assumptions(const rdr_scenario *scenario, const char *prefix, rdr_notes *lines) {
    rdr_visit_uncertain(scenario, note_assumption,
                        &(survey){.scenario = scenario, .prefix = prefix, .notes = lines});
}

static void find_unused(const survey *in, const rdr_value *section, const rdr_value *initial,
                        rdr_trail path) {
    for (size_t i = 0; i < section->count; i++) {
        const rdr_key *key = &section->key->fields[i];
        const rdr_value *value = section->items[i], *usual = initial_field(section, initial, i);
        if (!value || rdr_value_equal(value, usual)) continue;
        rdr_trail inner = path;
        rdr_trail_add(&inner, key->name);
        const char *reason = idle_reason(in, key, value);
        if (reason) {
            rdr_error note;
            rdr_describe_at(&note, rdr_value_origin(value, inner.text), "has no effect %s", reason);
            rdr_note(in->notes, "%s", note.message);
        } else if (value->key->type == RDR_KEY_SECTION) {
            find_unused(in, value, usual, inner);
        }
    }
}

void rdr_scenario_unused(const rdr_scenario *scenario, rdr_notes *notes) {
    const survey in = {.settings = &scenario->settings, .notes = notes};
    find_unused(&in, scenario->root, scenario->defaults, (rdr_trail){""});
    for (const rdr_retired_note *note = scenario->retired; note; note = note->next)
        rdr_note(notes, "%s", note->text);
}
