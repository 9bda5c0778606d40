#include "app/command/outputs.h"

#include "app/present/links.h"
#include "app/result/store.h"

#include <fnmatch.h>
#include <glib.h>
#include <string.h>

bool rdr_imports(const rdr_settings *settings, const char *folder) {
    (void)folder;
    return settings->workload.file != NULL;
}

bool rdr_has_users_law(const rdr_settings *settings, const char *folder) {
    (void)folder;
    return rdr_photonics_parts(&settings->photonics) & RDR_TUNER_USERS_LAW;
}

bool rdr_saves_field(const rdr_settings *settings, const char *folder) {
    (void)folder;
    return settings->thermal.maps.vtk;
}

bool rdr_links_name_is_free(const rdr_settings *settings, const char *folder) {
    return !rdr_links_file_is_in(settings, folder);
}

static bool matches(const char *patterns, const char *name) {
    if (!patterns) return false;
    g_auto(GStrv) each = g_strsplit(patterns, "|", -1);
    for (char **pattern = each; *pattern; pattern++)
        if (fnmatch(*pattern, name, 0) == 0) return true;
    return false;
}

static bool joins_shards(rdr_options options) {
    if (options.operand_count == 0) return false;
    g_autofree char *store = g_build_filename(options.operands[0], RDR_STORE_FILE, NULL);
    return !g_file_test(store, G_FILE_TEST_EXISTS);
}

bool rdr_command_may_write(const rdr_command *command, const rdr_settings *settings,
                           rdr_options options, const char *name) {
    const char *ending = strrchr(name, '.');
    if (!command->outputs) /* It copies the sweep before it knows the rest. */
        return strcmp(name, "sweep.json") == 0 && joins_shards(options);
    if (!ending) return false;
    const bool is_plot = matches(".svg|.png|.pdf|.gif|.gp|.dat", ending);
    if (is_plot && !options.plots) return false;
    g_autofree char *sought = is_plot ? g_strndup(name, (size_t)(ending - name)) : g_strdup(name);
    for (const rdr_command_output *output = command->outputs; output->files; output++)
        if (matches(is_plot ? output->figures : output->files, sought) &&
            (!output->when || output->when(settings, options.folder)))
            return true;
    return matches("summary.json|report.html|report.bin|scenario.yaml", name);
}
