/* Values are compared, and not their sources, so that a copy of a preset and a resolved scenario
 * rest on the same assumptions as the preset itself. */
#include "app/scenario/edit.h"
#include "app/scenario/presets.h"
#include "app/scenario/state.h"

#include <glib.h>

/* Every preset's values. They are read on first use, and kept until the process ends. */
static gpointer read_presets(gpointer arena) {
    rdr_draft defaults = {.arena = arena};
    rdr_error unused; // Only memory can fail.
    const rdr_value **roots = g_new0(const rdr_value *, rdr_preset_count);
    if (rdr_draft_start(&defaults, &unused) != RDR_OK) return roots;
    for (size_t i = 0; i < rdr_preset_count; i++) {
        rdr_draft draft = defaults;
        if (rdr_draft_read_preset(&draft, rdr_preset_name(i), &unused) == RDR_OK)
            roots[i] = draft.root;
    }
    return roots;
}

bool rdr_value_is_shipped(const rdr_value *value, const char *path) {
    static GOnce once = G_ONCE_INIT;
    static rdr_arena arena;
    const rdr_value *const *roots = g_once(&once, read_presets, &arena);
    for (size_t i = 0; i < rdr_preset_count; i++) {
        rdr_place place;
        rdr_error unused;
        if (roots[i] && rdr_value_find(roots[i], path, &place, &unused) == RDR_OK &&
            rdr_value_equal(value, place.value))
            return true;
    }
    return false;
}
