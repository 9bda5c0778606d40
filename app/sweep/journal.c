#include "app/sweep/folder.h"
#include "core/file.h"
#include "core/random.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_journal(const struct dirent *entry) {
    return fnmatch("*-of-*.jsonl", entry->d_name, FNM_PERIOD) == 0;
}

/* The paths of a folder's journals, sorted. */
static GPtrArray *list_journals(const char *folder) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *points = g_build_filename(folder, "points", NULL);
    g_autofree struct dirent **entries = NULL;
    const int count = scandir(points, &entries, is_journal, alphasort);
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(paths, g_build_filename(points, entries[i]->d_name, NULL));
        free(entries[i]);
    }
    return paths;
}

static bool belongs(const char *path, const rdr_sweep *sweep) {
    return g_str_has_prefix(strrchr(path, '/') + 1, sweep->fingerprint);
}

/* Version 0.1 gave a failed point no values, and told of an open link in its message alone. */
static void migrate(json_t *record) {
    const char *status = json_string_value(json_object_get(record, "status"));
    if (status && !json_object_get(record, "values") && strstr(status, "does not close"))
        json_object_set_new(record, "values", json_pack("{sb}", "ring.closes", false));
}

static rdr_status read_journal(const char *path, rdr_sweep *sweep, rdr_error *err) {
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return rdr_fail(err, RDR_EINPUT, "%s: cannot open the file: %s", path, strerror(errno));
    rdr_status status = RDR_OK;
    char *line = NULL;
    size_t capacity = 0;
    while (status == RDR_OK && getline(&line, &capacity, stream) > 0) {
        json_t *record = json_loads(line, 0, NULL);
        migrate(record);
        if (record) status = rdr_sweep_absorb(sweep, record, err);
        json_decref(record);
    }
    free(line);
    fclose(stream);
    return status;
}

rdr_status rdr_journals_read(const char *folder, rdr_sweep *sweep, rdr_journals_seen *seen,
                             rdr_error *err) {
    g_autoptr(GPtrArray) paths = list_journals(folder);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!belongs(path, sweep)) {
            seen->others++;
            continue;
        }
        const long shards = strtol(strrchr(path, '-') + 1, NULL, 10);
        if (shards > seen->shard_count && shards <= RDR_MAX_SWEEP_POINTS)
            seen->shard_count = (int32_t)shards;
        RDR_TRY(read_journal(path, sweep, err));
    }
    return RDR_OK;
}

/* A finished sweep keeps its sweep.json until the new result, which has its own, replaces it. */
static rdr_status prepare(const char *folder, const rdr_sweep *sweep, rdr_error *err) {
    g_autofree char *points = g_build_filename(folder, "points", NULL);
    g_autofree char *summary = g_build_filename(folder, "summary.json", NULL);
    RDR_TRY(rdr_make_folder(points, err));
    if (rdr_has_manifest(folder) && access(summary, F_OK) == 0) return RDR_OK;
    g_autofree char *path = g_build_filename(folder, "sweep.json", NULL);
    g_autofree char *manifest = rdr_manifest_text(sweep);
    return manifest ? rdr_write_file(path, manifest, strlen(manifest), err)
                    : rdr_out_of_memory(err);
}

static rdr_status refuse_write(const rdr_journal *journal, rdr_error *err) {
    return rdr_fail(err, RDR_EIO,
                    "%s: cannot write: %s; the same command resumes from the points that are saved",
                    journal->path, strerror(errno));
}

rdr_status rdr_journal_open(const char *folder, rdr_sweep *sweep, rdr_shard shard,
                            rdr_journal *journal, rdr_error *err) {
    RDR_TRY(prepare(folder, sweep, err));
    journal->path = rdr_arena_printf(&sweep->arena, "%s/points/%s-%d-of-%d.jsonl", folder,
                                     sweep->fingerprint, shard.index, shard.count);
    if (!journal->path) return rdr_out_of_memory(err);
    journal->stream = fopen(journal->path, "a+be");
    if (!journal->stream) return refuse_write(journal, err);
    /* A line that a kill or a full disk tore must not swallow the next. */
    const bool torn = fseek(journal->stream, -1, SEEK_END) == 0 && fgetc(journal->stream) != '\n';
    fseek(journal->stream, 0, SEEK_END);
    return torn && fputc('\n', journal->stream) == EOF ? refuse_write(journal, err) : RDR_OK;
}

rdr_status rdr_journal_add(const rdr_journal *journal, const json_t *record, rdr_error *err) {
    if (json_dumpf(record, journal->stream, JSON_COMPACT) == 0 &&
        fputc('\n', journal->stream) != EOF && fflush(journal->stream) == 0)
        return RDR_OK;
    return refuse_write(journal, err);
}

rdr_status rdr_journals_copy(const char *from, const char *to, const rdr_sweep *sweep,
                             rdr_error *err) {
    RDR_TRY(prepare(to, sweep, err));
    g_autoptr(GPtrArray) paths = list_journals(from);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (!belongs(path, sweep)) continue;
        g_autofree char *bytes = NULL;
        size_t size = 0;
        RDR_TRY(rdr_read_bytes(path, (size_t)1 << 34, &bytes, &size, err));
        /* Two folders may hold parts of one shard, so a copy is named after its contents too. */
        g_autofree char *copy =
            g_strdup_printf("%s/points/%s-%016" PRIx64 "-of-%s", to, sweep->fingerprint,
                            rdr_mix_bytes(0, bytes, size), strrchr(path, '-') + 1);
        RDR_TRY(rdr_write_file(copy, bytes, size, err));
    }
    return RDR_OK;
}
