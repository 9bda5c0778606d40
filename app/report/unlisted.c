#include "app/report/unlisted.h"

#include "app/result/content.h"
#include "app/result/store.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

/* A file this much newer than the page and the summary, which are written last, has been edited. */
static const double EDITED_AFTER_S = 10;
static const char footer[] = "<footer>Made by ringdrift ", link_start[] = "<a href=\"./";

static char *text_in(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    struct stat info;
    const bool is_plain = stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size < 1 << 28;
    return is_plain && g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static json_t *json_in(const char *folder, const char *name) {
    g_autofree char *text = text_in(folder, name);
    return text ? json_loads(text, 0, NULL) : NULL;
}

static double written_at_s(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat info;
    return stat(path, &info) == 0 ? (double)info.st_mtime : 0;
}

bool rdr_owns_sweep_file(const char *folder) {
    g_autofree char *points = g_build_filename(folder, "points", NULL);
    json_t *sweep = json_in(folder, "sweep.json");
    /* A damaged sweep.json beside saved points is ours, and will be written anew. */
    const bool is_own = sweep ? json_object_get(sweep, "fingerprint") != NULL
                              : g_file_test(points, G_FILE_TEST_IS_DIR);
    json_decref(sweep);
    return is_own;
}

static bool owns_summary(const char *folder) {
    json_t *summary = json_in(folder, "summary.json");
    json_int_t format = 0;
    const char *command = NULL, *version = NULL;
    const bool is_own = json_unpack(summary, "{sIssss}", "format", &format, "command", &command,
                                    "version", &version) == 0;
    json_decref(summary);
    return is_own;
}

static bool page_shows(const char *page, const char *scenario) {
    static const char *const entities[][2] = {
        {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}};
    g_autoptr(GString) shown = g_string_new(scenario);
    for (size_t i = 0; i < RDR_COUNT(entities); i++)
        g_string_replace(shown, entities[i][0], entities[i][1], 0);
    return strstr(page, g_string_append(g_string_prepend(shown, "<pre>"), "</pre>")->str) != NULL;
}

/* Adds report.bin if it is whole, and says whether it holds this scenario. */
static bool add_store(const char *folder, const char *scenario, GPtrArray *names) {
    g_autofree char *path = g_build_filename(folder, RDR_STORE_FILE, NULL);
    rdr_result *stored = NULL;
    rdr_error ignored;
    bool holds = false;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        rdr_result_create("", &stored, &ignored) == RDR_OK &&
        rdr_store_read(path, stored, &ignored) == RDR_OK) {
        g_ptr_array_add(names, g_strdup(RDR_STORE_FILE));
        for (size_t i = 0; scenario && i < stored->attachment_count; i++)
            holds |= *scenario && g_strcmp0(stored->attachments[i].bytes, scenario) == 0;
    }
    rdr_result_free(stored);
    return holds;
}

/* A page links to its plots, and in its footer to the data, which a redrawn copy lacks. */
static void add_links(const char *page, bool has_data, GPtrArray *names) {
    const char *end = has_data ? page + strlen(page) : strstr(page, footer);
    for (const char *at = page; (at = strstr(at, link_start)) && at < end;) {
        at += strlen(link_start);
        g_ptr_array_add(names, g_strndup(at, strcspn(at, "\"")));
    }
    g_ptr_array_add(names, g_strdup("report.html"));
}

/* Without gnuplot a page has no plots to link to, but their scripts and data are there. */
static void add_scripts(const char *folder, GPtrArray *names) {
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *script = g_str_has_suffix(name, ".gp") ? text_in(folder, name) : NULL;
        if (!script || !g_str_has_prefix(script, "# To draw ")) continue;
        g_ptr_array_add(names, g_strdup(name));
        g_ptr_array_add(names, g_strdup_printf("%.*s.dat", (int)strlen(name) - 3, name));
    }
}

char **rdr_unlisted_files(const char *folder, rdr_arena *arena) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *page = text_in(folder, "report.html");
    g_autofree char *scenario = text_in(folder, "scenario.yaml");
    const bool has_summary = owns_summary(folder), has_page = page && strstr(page, footer);
    json_t *sweep = json_in(folder, "sweep.json");
    const char *swept = json_string_value(json_object_get(sweep, "scenario"));
    const bool owns_scenario = add_store(folder, scenario, names) ||
                               (scenario && g_strcmp0(swept, scenario) == 0) ||
                               (scenario && has_page && page_shows(page, scenario));
    if (has_page) add_links(page, has_summary, names);
    if (has_page) add_scripts(folder, names);
    if (has_summary) g_ptr_array_add(names, g_strdup("summary.json"));
    static const char *const sweep_tables[] = {"sweep.csv", "points.csv", "pareto.csv"};
    for (size_t i = 0; swept && has_summary && !has_page && i < RDR_COUNT(sweep_tables); i++)
        g_ptr_array_add(names, g_strdup(sweep_tables[i]));
    json_decref(sweep);

    const double latest_s =
        MAX(written_at_s(folder, "summary.json"), written_at_s(folder, "report.html"));
    char **kept = RDR_NEW(arena, char *, names->len + 2), **next = kept;
    if (!kept) return NULL;
    if (owns_scenario) *next++ = "scenario.yaml";
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (strcmp(name, "scenario.yaml") != 0 &&
            written_at_s(folder, name) <= latest_s + EDITED_AFTER_S)
            *next++ = rdr_arena_printf(arena, "%s", name);
    }
    return kept;
}
