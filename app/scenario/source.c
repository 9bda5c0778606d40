/* Where settings come from: files, presets, their bases, and `--set`. */
#include "app/scenario/edit.h"
#include "app/scenario/recipe/recipe.h"
#include "app/scenario/scalar.h"
#include "core/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_BYTES = 16 << 20, MOST_BASES = 32 };

/* A file or preset, and the one that named it as its base. */
typedef struct chain {
    const struct chain *above;
    rdr_source *source;
    int32_t preset; /* -1 for a file. */
    struct stat file;
    int *bases; /* How many have been read, under all links. */
} chain;

static rdr_status read_chain(rdr_draft *draft, const chain *above, const char *name, rdr_origin at,
                             rdr_error *err);

/* The value that setting `key` to `node` gives `workload.recipe`, or NULL. */
static const rdr_node *recipe_in(const char *key, const rdr_node *node) {
    if (strcmp(key, "workload.recipe") == 0) return node;
    for (size_t i = 0;
         strcmp(key, "workload") == 0 && node->kind == RDR_NODE_MAP && i < node->count; i++)
        if (strcmp(node->children[i].name, "recipe") == 0) return &node->children[i];
    return NULL;
}

/* A recipe is read like a base: before the keys that stand beside it. */
static rdr_status apply_recipe(rdr_draft *draft, const rdr_source *above, const rdr_node *named,
                               rdr_error *err) {
    if (!named || named->kind != RDR_NODE_SCALAR) return RDR_OK;
    const char *path = rdr_absolute_path(draft->arena, above->folder, named->text);
    if (!path) return rdr_out_of_memory(err);
    const rdr_recipe_setting *setting = NULL;
    const rdr_status status = rdr_recipe_read(path, draft->arena, &setting, err);
    if (status != RDR_OK)
        return rdr_fail_at(err, status, ((rdr_origin){above->name, named->line, "workload.recipe"}),
                           "%s", err->message);
    for (; setting; setting = setting->next) {
        rdr_source *source = RDR_NEW(draft->arena, rdr_source, 1);
        if (!source) return rdr_out_of_memory(err);
        *source = (rdr_source){.name = path, .fault = setting->doubt};
        rdr_node node;
        RDR_TRY(rdr_node_parse(setting->value, source, setting->key, draft->arena, &node, err));
        node.line = setting->line;
        RDR_TRY(rdr_draft_edit(draft, source, setting->key, &node, err));
    }
    return RDR_OK;
}

static rdr_status apply_document(rdr_draft *draft, const chain *link, const rdr_node *root,
                                 rdr_error *err) {
    const char *file = link->source->name;
    if (root->kind == RDR_NODE_EMPTY)
        return rdr_fail_at(err, RDR_EINPUT, (rdr_origin){.file = file},
                           "is empty; expected keys such as \"workload: {model: mixtral-8x7b}\"");
    if (root->kind != RDR_NODE_MAP)
        return rdr_fail_at(err, RDR_EINPUT, ((rdr_origin){file, root->line, NULL}),
                           "not a scenario; expected keys such as \"workload:\" or \"thermal:\"");
    for (size_t i = 0; i < root->count; i++) {
        const rdr_node *entry = &root->children[i];
        if (strcmp(entry->name, "base") != 0 || entry->kind == RDR_NODE_NULL) continue;
        const rdr_origin at = {file, entry->line, "base"};
        const bool several = entry->kind == RDR_NODE_LIST;
        for (size_t k = 0; k < (several ? entry->count : 1); k++) {
            const rdr_node *base = several ? &entry->children[k] : entry;
            if (base->kind != RDR_NODE_SCALAR)
                return rdr_fail_at(err, RDR_EINPUT, at,
                                   "expected a file or a preset, or a list of them");
            RDR_TRY(read_chain(draft, link, base->text, at, err));
        }
    }
    for (const rdr_node *entry = root->children; entry < root->children + root->count; entry++)
        RDR_TRY(apply_recipe(draft, link->source, recipe_in(entry->name, entry), err));
    for (size_t i = 0; i < root->count; i++) {
        const rdr_node *entry = &root->children[i];
        /* Editors find a JSON file's schema through "$schema". */
        if (!strcmp(entry->name, "base") || !strcmp(entry->name, "$schema")) continue;
        RDR_TRY(rdr_draft_edit(draft, link->source, entry->name, entry, err));
    }
    return RDR_OK;
}

static rdr_status apply_text(rdr_draft *draft, const chain *link, const char *text,
                             rdr_error *err) {
    rdr_arena scratch = {0};
    rdr_node root;
    rdr_status status = rdr_node_parse(text, link->source, NULL, &scratch, &root, err);
    if (status == RDR_OK) status = apply_document(draft, link, &root, err);
    rdr_arena_clear(&scratch);
    return status;
}

/* The folder that really holds the file, so that its paths work through a link to it too. */
static const char *folder_of(rdr_arena *arena, const char *path, const struct stat *file) {
    char *real = S_ISREG(file->st_mode) ? realpath(path, NULL) : NULL;
    const char *slash = real ? strrchr(real, '/') : NULL;
    const char *folder = slash ? rdr_arena_printf(arena, "%.*s", (int)(slash - real), real) : NULL;
    free(real);
    return folder;
}

/* A file comes before a preset of the same name, but a preset's base is always a preset. */
static rdr_status identify(rdr_arena *arena, const char *name, rdr_origin at, chain *link,
                           rdr_error *err) {
    const chain *above = link->above;
    const char *path = above ? rdr_absolute_path(arena, above->source->folder, name)
                             : rdr_arena_printf(arena, "%s", name);
    link->source = RDR_NEW(arena, rdr_source, 1);
    if (!path || !link->source) return rdr_out_of_memory(err);
    const bool exists = (!above || above->preset < 0) && stat(path, &link->file) == 0;
    link->preset = rdr_name_find(rdr_preset_name, name);
    if (exists && !S_ISDIR(link->file.st_mode)) {
        link->preset = -1;
        *link->source = (rdr_source){path, folder_of(arena, path, &link->file), true, NULL};
    } else if (link->preset >= 0) {
        const char *title = rdr_arena_printf(arena, "preset %s", name);
        *link->source = (rdr_source){title, NULL, true, NULL};
    } else if (exists) {
        return rdr_fail_at(err, RDR_EINPUT, at, "%s is a folder; expected a file or a preset",
                           path);
    } else {
        return rdr_fail_at(err, RDR_EINPUT, at,
                           "cannot read %s: no such file or preset; the nearest preset is %s", path,
                           rdr_name_nearest(rdr_preset_name, name));
    }
    return arena->failed ? rdr_out_of_memory(err) : RDR_OK;
}

static bool same_source(const chain *a, const chain *b) {
    if (a->preset >= 0 || b->preset >= 0) return a->preset == b->preset;
    return a->file.st_dev == b->file.st_dev && a->file.st_ino == b->file.st_ino;
}

static rdr_status read_chain(rdr_draft *draft, const chain *above, const char *name, rdr_origin at,
                             rdr_error *err) {
    int bases = -1;
    chain link = {.above = above, .bases = above ? above->bases : &bases};
    if (++*link.bases > MOST_BASES)
        return rdr_fail_at(err, RDR_EINPUT, at, "a chain of more than %d bases", MOST_BASES);
    RDR_TRY(identify(draft->arena, name, at, &link, err));
    for (const chain *earlier = above; earlier; earlier = earlier->above)
        if (same_source(earlier, &link))
            return rdr_fail_at(err, RDR_EINPUT, at, "a cycle: %s would be its own base",
                               earlier->source->name);
    if (link.preset >= 0)
        return apply_text(draft, &link, rdr_preset_text((size_t)link.preset), err);

    const rdr_scenario_file file = {link.file, above != NULL, draft->files};
    draft->files = rdr_arena_copy(draft->arena, &file, 1, sizeof file);
    if (!draft->files) return rdr_out_of_memory(err);
    char *text = NULL;
    rdr_status status = rdr_read_text(link.source->name, MOST_BYTES, &text, err);
    if (status != RDR_OK) return rdr_fail_at(err, status, at, "%s", err->message);
    status = apply_text(draft, &link, text, err);
    free(text);
    return status;
}

rdr_status rdr_draft_read(rdr_draft *draft, const char *name, rdr_error *err) {
    return read_chain(draft, NULL, name, (rdr_origin){0}, err);
}

rdr_status rdr_draft_read_preset(rdr_draft *draft, const char *name, rdr_error *err) {
    int bases = 0;
    const chain presets_only = {.source = &(rdr_source){0}, .preset = INT32_MAX, .bases = &bases};
    return read_chain(draft, &presets_only, name, (rdr_origin){0}, err);
}

static rdr_status apply_setting(rdr_draft *draft, const char *setting, rdr_arena *scratch,
                                rdr_error *err) {
    const rdr_origin at = {.file = "--set"};
    const char *start = setting + strspn(setting, " "), *equals = strchr(start, '=');
    if (!equals || equals == start)
        return rdr_fail_at(err, RDR_EINPUT, at, "found \"%.100s\"; expected KEY=VALUE", setting);
    size_t length = (size_t)(equals - start);
    while (start[length - 1] == ' ')
        length--;
    const char *key = rdr_arena_printf(scratch, "%.*s", (int)length, start);
    /* Each has a source of its own, so that a later one overrides an earlier one. */
    rdr_source *source = RDR_NEW(draft->arena, rdr_source, 1);
    if (!key || !source) return rdr_out_of_memory(err);
    source->name = at.file;
    if (!strcmp(key, "base"))
        return rdr_fail_at(err, RDR_EINPUT, at, "base belongs in a file; name it as the scenario");
    rdr_node node;
    RDR_TRY(rdr_node_parse(equals + 1, source, key, scratch, &node, err));
    RDR_TRY(apply_recipe(draft, source, recipe_in(key, &node), err));
    return rdr_draft_edit(draft, source, key, &node, err);
}

rdr_status rdr_draft_set(rdr_draft *draft, const char *setting, rdr_error *err) {
    rdr_arena scratch = {0};
    const rdr_status status = apply_setting(draft, setting, &scratch, err);
    rdr_arena_clear(&scratch);
    return status;
}

rdr_status rdr_draft_read_document(rdr_draft *draft, rdr_document document, rdr_error *err) {
    int bases = 0;
    const chain link = {
        .source = RDR_NEW(draft->arena, rdr_source, 1), .preset = -1, .bases = &bases};
    const char *name = rdr_arena_printf(draft->arena, "%s", document.name);
    const char *folder =
        document.folder ? rdr_absolute_path(draft->arena, NULL, document.folder) : NULL;
    if (draft->arena->failed) return rdr_out_of_memory(err);
    if (strlen(document.text) > MOST_BYTES)
        return rdr_fail_at(err, RDR_EINPUT, (rdr_origin){.file = name},
                           "is larger than the limit of %d MiB", MOST_BYTES >> 20);
    *link.source = (rdr_source){name, folder, strchr(document.text, '\n') != NULL, NULL};
    return apply_text(draft, &link, document.text, err);
}
