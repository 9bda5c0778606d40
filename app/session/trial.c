#include "app/session/trial.h"

#include "core/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Such a path needs no quotes in YAML, so it reads the same in a setting and in a scenario. */
static bool is_plain_path(const char *path) {
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._-+";
    return path && *path == '/' && !path[strspn(path, plain)];
}

static rdr_status make_folder(rdr_trial *trial, rdr_error *err) {
    const char *wanted = getenv("TMPDIR");
    char *real = wanted ? realpath(wanted, NULL) : NULL;
    if (!is_plain_path(real)) {
        free(real);
        real = realpath("/tmp", NULL);
    }
    char *folder = rdr_arena_printf(&trial->arena, "%s/ringdrift-XXXXXX", real ? real : "/tmp");
    free(real);
    if (!folder) return rdr_out_of_memory(err);
    if (!mkdtemp(folder))
        return rdr_fail(err, RDR_EIO, "cannot make the temporary folder %s: %s", folder,
                        strerror(errno));
    trial->folder = folder;
    return RDR_OK;
}

static const char *path_of(rdr_trial *trial, const rdr_proposal_file *file) {
    return rdr_arena_printf(&trial->arena, "%s/%s", trial->folder, file->name);
}

static rdr_status add_file(rdr_trial *trial, const rdr_proposal_file *file, const char **setting,
                           rdr_error *err) {
    if (!trial->folder) RDR_TRY(make_folder(trial, err));
    const rdr_proposal_file copy = {.name = rdr_arena_printf(&trial->arena, "%s", file->name),
                                    .text = rdr_arena_printf(&trial->arena, "%s", file->text)};
    const char *path = path_of(trial, file);
    *setting = path ? rdr_arena_printf(&trial->arena, "%s=%s", file->key, path) : NULL;
    if (trial->arena.failed) return rdr_out_of_memory(err);
    trial->files[trial->file_count++] = copy;
    return rdr_write_file(path, file->text, strlen(file->text), err);
}

rdr_status rdr_trial_open(const rdr_session *session, const rdr_proposal *proposal,
                          rdr_trial *trial, rdr_error *err) {
    const size_t count = proposal->set_count + proposal->file_count;
    const char **sets = RDR_NEW(&trial->arena, const char *, count);
    trial->files = RDR_NEW(&trial->arena, rdr_proposal_file, proposal->file_count);
    if (trial->arena.failed) return rdr_out_of_memory(err);
    for (size_t i = 0; i < proposal->set_count; i++)
        sets[i] = proposal->sets[i];
    for (size_t i = 0; i < proposal->file_count; i++)
        RDR_TRY(add_file(trial, &proposal->files[i], &sets[proposal->set_count + i], err));
    RDR_TRY(rdr_scenario_overlay(session->scenario, sets, count, proposal->preset, &trial->scenario,
                                 err));
    rdr_result *result = NULL;
    RDR_TRY(rdr_result_create("run", &result, err));
    trial->session = rdr_session_open(trial->scenario, rdr_summary_only(session->options),
                                      session->cache, result);
    return RDR_OK;
}

rdr_status rdr_trial_run(const rdr_session *session, const rdr_proposal *proposal, rdr_trial *trial,
                         rdr_error *err) {
    RDR_TRY(rdr_trial_open(session, proposal, trial, err));
    const rdr_status status = rdr_simulation_run_figures(&trial->session, &trial->simulation, err);
    if (status != RDR_OK) rdr_scenario_locate(trial->scenario, err);
    return status;
}

void rdr_trial_close(rdr_trial *trial) {
    rdr_simulation_clear(&trial->simulation);
    if (trial->session.result) {
        rdr_result_free(trial->session.result);
        rdr_session_close(&trial->session);
    }
    rdr_scenario_free(trial->scenario);
    for (size_t i = 0; i < trial->file_count; i++) {
        const char *path = path_of(trial, &trial->files[i]);
        if (path) unlink(path);
    }
    if (trial->folder) rmdir(trial->folder);
    rdr_arena_clear(&trial->arena);
    *trial = (rdr_trial){0};
}

/* Paths in a scenario are relative to it, so its files need only their names. */
static void strip_folder(char *yaml, const char *folder) {
    const size_t length = strlen(folder) + 1;
    for (char *at = strstr(yaml, folder); at; at = strstr(at, folder))
        memmove(at, at + length, strlen(at + length) + 1);
}

rdr_status rdr_trial_attach(const rdr_session *session, const rdr_trial *trial, const char *name,
                            rdr_error *err) {
    char *yaml = NULL;
    RDR_TRY(rdr_scenario_resolve(trial->scenario, "", &yaml, err));
    if (trial->folder) strip_folder(yaml, trial->folder);
    rdr_result_attach(session->result, name, yaml, strlen(yaml));
    free(yaml);
    for (size_t i = 0; i < trial->file_count; i++)
        rdr_result_attach(session->result, trial->files[i].name, trial->files[i].text,
                          strlen(trial->files[i].text));
    return RDR_OK;
}
