#include "app/api/guard.h"

#include "app/command/outputs.h"
#include "app/report/inventory.h"
#include "app/result/content.h"
#include "core/file.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool may_write(const rdr_request *request, const rdr_scenario *scenario, const char *name) {
    return rdr_command_may_write(request->command, rdr_scenario_settings(scenario),
                                 request->options, name);
}

static rdr_status check_names(const rdr_request *request, const rdr_scenario *scenario,
                              const rdr_inventory *inventory, rdr_error *err) {
    const char *folder = request->options.folder;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    rdr_error earlier = {0};
    /* The refusal names every file in the way, since a user would otherwise meet them one by one.
     */
    g_autoptr(GString) others = g_string_new("");
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        if (!may_write(request, scenario, name) ||
            rdr_inventory_allows(inventory, folder, name, err) == RDR_OK)
            continue;
        if (*earlier.message)
            g_string_append_printf(others, "%s%s", others->len ? ", " : ". The same goes for ",
                                   name);
        else
            earlier = *err;
    }
    return *earlier.message ? rdr_fail(err, RDR_EINPUT, "%s%s", earlier.message, others->str)
                            : RDR_OK;
}

static rdr_status start_watch(const rdr_request *request, const rdr_scenario *scenario,
                              const rdr_inventory *inventory, rdr_arena *arena, rdr_watch *watch,
                              rdr_error *err) {
    const char *folder = request->options.folder;
    watch->files = RDR_NEW(arena, rdr_watched_file, g_tree_nnodes(inventory->files));
    if (!watch->files) return rdr_out_of_memory(err);
    RDR_EACH_OWN_FILE(node, inventory) {
        const rdr_own_file *file = g_tree_node_value(node);
        /* A sweep is resumed, merged and redrawn from its own sweep.json. */
        if (strcmp(file->name, "sweep.json") == 0) continue;
        watch->files[watch->count++] =
            (rdr_watched_file){.device = file->now.st_dev,
                               .inode = file->now.st_ino,
                               .path = rdr_arena_printf(arena, "%s/%s", folder, file->name),
                               .may_be_replaced = may_write(request, scenario, file->name)};
    }
    if (arena->failed) return rdr_out_of_memory(err);
    rdr_watch_start(watch);

    /* The scenario was read before the watch began. A result's own runs again in place. */
    const rdr_own_file *own = rdr_inventory_find(inventory, "scenario.yaml");
    for (const rdr_scenario_file *file = rdr_scenario_files(scenario); file; file = file->next) {
        const bool is_rerun = own && !file->is_base && own->now.st_dev == file->info.st_dev &&
                              own->now.st_ino == file->info.st_ino;
        if (!is_rerun) RDR_TRY(rdr_watch_report(&file->info, err));
    }
    return RDR_OK;
}

rdr_status rdr_guard_folder(const rdr_request *request, const rdr_scenario *scenario,
                            rdr_arena *arena, rdr_watch *watch, rdr_error *err) {
    const char *folder = request->options.folder;
    RDR_TRY(rdr_make_folder(folder, err));
    if (access(folder, W_OK | X_OK) != 0)
        return rdr_fail(err, RDR_EIO, "%s: cannot write: %s", folder, strerror(errno));
    rdr_inventory inventory = {0};
    const int lock = rdr_lock_folder(folder);
    rdr_status status = rdr_inventory_take(folder, &inventory, err);
    if (status == RDR_OK) status = check_names(request, scenario, &inventory, err);
    close(lock);
    if (status == RDR_OK) status = start_watch(request, scenario, &inventory, arena, watch, err);
    rdr_inventory_clear(&inventory);
    return status;
}

static bool foresaw(const rdr_request *request, const rdr_scenario *scenario, const char *stem,
                    const char *ending) {
    g_autofree char *name = g_strconcat(stem, ending, NULL);
    if (may_write(request, scenario, name)) return true;
    fprintf(stderr, "the list of %s's outputs lacks %s\n", request->command->name, name);
    return false;
}

bool rdr_guard_foresaw(const rdr_request *request, const rdr_scenario *scenario,
                       const rdr_result *result) {
    if (!request->command->outputs) return true;
    bool all = true;
    for (const rdr_sheet *sheet = result->sheets; sheet; sheet = sheet->next)
        all &= foresaw(request, scenario, sheet->name, ".csv");
    for (size_t i = 0; i < result->attachment_count; i++)
        all &= foresaw(request, scenario, result->attachments[i].name, "");
    for (const rdr_figure *figure = result->figures; figure; figure = figure->next)
        all &= !request->options.plots || foresaw(request, scenario, figure->def.name, ".gp");
    return all;
}
