#include "app/scenario/edit.h"
#include "app/scenario/state.h"
#include "photonics/photonics.h"

#include <stdlib.h>
#include <string.h>

void rdr_scenario_free(rdr_scenario *scenario) {
    while (scenario && atomic_fetch_sub(&scenario->holders, 1) == 1) {
        rdr_scenario *base = scenario->base;
        rdr_arena_clear(&scenario->arena);
        free(scenario);
        scenario = base;
    }
}

/* In the order in which they are applied. Any may be absent. */
typedef struct {
    const char *source;
    const char *const *sets;
    size_t set_count;
    const char *preset;
    rdr_document document;
} edits;

static rdr_status fill(rdr_scenario *scenario, edits with, rdr_error *err) {
    const rdr_scenario *base = scenario->base;
    rdr_draft draft = {&scenario->arena, base ? base->root : NULL, base ? base->defaults : NULL,
                       base ? base->files : NULL, base ? base->retired : NULL};
    if (!base) RDR_TRY(rdr_draft_start(&draft, err));
    if (with.source) RDR_TRY(rdr_draft_read(&draft, with.source, err));
    for (size_t i = 0; i < with.set_count; i++)
        RDR_TRY(rdr_draft_set(&draft, with.sets[i], err));
    if (with.preset) RDR_TRY(rdr_draft_read_preset(&draft, with.preset, err));
    if (with.document.text) RDR_TRY(rdr_draft_read_document(&draft, with.document, err));
    scenario->root = draft.root;
    scenario->defaults = draft.defaults;
    scenario->files = draft.files;
    scenario->retired = draft.retired;
    const rdr_status status = rdr_value_bind(draft.root, draft.arena, &scenario->settings, err);
    if (status != RDR_OK) rdr_scenario_locate(scenario, err);
    if (base)
        scenario->settings.photonics.tuner.controller = base->settings.photonics.tuner.controller;
    const char **gpu = &scenario->settings.network.collectives.gpu;
    if (status == RDR_OK && strcmp(*gpu, "auto") == 0)
        *gpu = scenario->settings.workload.accelerator;
    return status;
}

static rdr_status create(rdr_scenario *base, edits with, rdr_scenario **scenario, rdr_error *err) {
    rdr_scenario *made = calloc(1, sizeof *made);
    if (!made) return rdr_out_of_memory(err);
    atomic_init(&made->holders, 1);
    made->base = base;
    if (base) atomic_fetch_add(&base->holders, 1);
    const rdr_status status = fill(made, with, err);
    if (status == RDR_OK)
        *scenario = made;
    else
        rdr_scenario_free(made);
    return status;
}

rdr_status rdr_scenario_load(const char *source, const char *const *sets, size_t set_count,
                             rdr_scenario **scenario, rdr_error *err) {
    return create(NULL, (edits){.source = source, .sets = sets, .set_count = set_count}, scenario,
                  err);
}

rdr_status rdr_scenario_vary(const rdr_scenario *base, const char *const *sets, size_t set_count,
                             rdr_scenario **scenario, rdr_error *err) {
    return rdr_scenario_overlay(base, sets, set_count, NULL, scenario, err);
}

rdr_status rdr_scenario_overlay(const rdr_scenario *base, const char *const *sets, size_t set_count,
                                const char *preset, rdr_scenario **scenario, rdr_error *err) {
    /* Only the base's count of holders changes, and that is atomic. */
    return create((rdr_scenario *)base,
                  (edits){.sets = sets, .set_count = set_count, .preset = preset}, scenario, err);
}

rdr_status rdr_scenario_derive(const rdr_scenario *base, rdr_document document,
                               rdr_scenario **scenario, rdr_error *err) {
    return create((rdr_scenario *)base, (edits){.document = document}, scenario, err);
}

rdr_status rdr_scenario_control(const rdr_scenario *base, const rdr_controller *controller,
                                rdr_scenario **scenario, rdr_error *err) {
    char kind[64];
    snprintf(kind, sizeof kind, "photonics.tuner.kind=%s",
             rdr_controller_kind(controller->actuator));
    rdr_scenario *made = NULL;
    RDR_TRY(rdr_scenario_vary(base, (const char *const[]){kind}, 1, &made, err));
    made->controller = *controller;
    made->settings.photonics.tuner.controller = &made->controller;
    *scenario = made;
    return RDR_OK;
}

const rdr_settings *rdr_scenario_settings(const rdr_scenario *scenario) {
    return &scenario->settings;
}

const rdr_scenario_file *rdr_scenario_files(const rdr_scenario *scenario) {
    return scenario->files;
}

bool rdr_scenario_changes(const rdr_scenario *scenario, const char *key) {
    rdr_place now, initial;
    rdr_error ignored;
    if (rdr_value_find(scenario->root, key, &now, &ignored) != RDR_OK) return false;
    if (now.value && !now.value->source) return false;
    const bool has_default = rdr_value_find(scenario->defaults, key, &initial, &ignored) == RDR_OK;
    return !rdr_value_equal(now.value, has_default ? initial.value : NULL);
}

static bool is_replaced(const rdr_place *place) {
    const rdr_value *section = place->within;
    for (size_t i = 0; !place->value && place->key->group && i < section->count; i++)
        if (section->items[i] && section->key->fields[i].group == place->key->group) return true;
    return false;
}

rdr_status rdr_scenario_key(const rdr_scenario *scenario, const char *key, rdr_key_info *info,
                            rdr_error *err) {
    rdr_place place;
    RDR_TRY(rdr_value_find(scenario->root, key, &place, err));
    const rdr_value *value = place.value;
    const rdr_key *row = value ? value->key : place.key;
    const bool numeric =
        row->type == RDR_KEY_QUANTITY || row->type == RDR_KEY_INTEGER || row->type == RDR_KEY_FLAG;
    *info =
        (rdr_key_info){.type = row->type,
                       .dimension = row->dimension,
                       .has_number = numeric && (value || (!row->absent_word && row->absent > 0)),
                       .number = value             ? value->number
                                 : row->absent > 0 ? row->absent
                                                   : 0.0,
                       .is_replaced = is_replaced(&place),
                       .text = value ? value->text : row->absent_word};
    return RDR_OK;
}

void rdr_scenario_locate(const rdr_scenario *scenario, rdr_error *err) {
    if (!*err->key) return;
    rdr_place place;
    rdr_error ignored;
    const bool found = rdr_value_find(scenario->root, err->key, &place, &ignored) == RDR_OK;
    const rdr_origin at = rdr_value_origin(place.within, err->key);
    if (found && place.value && place.value->text && !at.file)
        rdr_describe_at(err, at, "%s (this key is at its default, %s)", err->message,
                        place.value->text);
    else
        rdr_describe_at(err, at, "%s", err->message);
}
