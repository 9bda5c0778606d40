#include "app/command/command.h"
#include "app/session/trial.h"
#include "app/sweep/choice.h"
#include "app/sweep/folder.h"
#include "app/sweep/refine.h"

#include "core/names.h"
#include "core/runtime.h"

#include <omp.h>
#include <stdatomic.h>

typedef struct {
    const rdr_session *session;
    const rdr_command *command;
    rdr_sweep sweep;
    rdr_journal journal;
    size_t *pending, pending_count;
    atomic_size_t finished;
    double started_s;
    atomic_bool stopped;
    rdr_status status; /* of the first fault that ends the whole sweep */
    rdr_error *err;
} runner;

/* Stands in for each point's own progress, so that the display shows the sweep's. */
static bool report(void *context, const char *point_stage, double point_done, double point_total) {
    (void)point_stage, (void)point_done, (void)point_total;
    runner *self = context;
    const rdr_progress outer = self->session->options.progress;
    const size_t finished = self->finished;
    char stage[128];
    const int length =
        snprintf(stage, sizeof stage, "%zu of %zu points", finished, self->pending_count);
    if (finished > 0)
        snprintf(stage + length, sizeof stage - (size_t)length, ", about %.0f s left",
                 (omp_get_wtime() - self->started_s) * (double)(self->pending_count - finished) /
                     (double)finished);
    return !self->stopped && (!outer.update || outer.update(outer.context, stage, 0, 0));
}

/* Rings are refused as a simulation only if their link budget does not close. */
static bool link_is_open(const rdr_session *session, const char *const *sets, size_t count) {
    rdr_trial trial = {0};
    rdr_error unused;
    const rdr_proposal point = {.sets = sets, .set_count = count};
    const bool is_open = rdr_trial_open(session, &point, &trial, &unused) == RDR_OK &&
                         rdr_session_check_photonics(&trial.session, &unused) == RDR_ESIMULATION;
    rdr_trial_close(&trial);
    return is_open;
}

static rdr_status simulate(runner *self, size_t point, json_t **record, rdr_error *err) {
    const rdr_sweep *sweep = &self->sweep;
    rdr_arena scratch = {0};
    const char *sets[RDR_MOST_AXES];
    for (size_t i = 0; i < sweep->axis_count; i++)
        sets[i] = rdr_arena_printf(&scratch, "%s=%s", sweep->axes[i].key,
                                   sweep->axes[i].values[rdr_sweep_position(sweep, point, i)].yaml);
    rdr_session inner = *self->session;
    inner.options.threads = 1;
    inner.options.reads_flags = true;
    inner.options.progress = (rdr_progress){report, self};
    rdr_result *result = NULL;
    rdr_status status = scratch.failed ? rdr_out_of_memory(err)
                                       : rdr_progress_update(inner.options.progress, "", 0, 0, err);
    if (status == RDR_OK)
        status = rdr_command_vary(self->command, &inner, sets, sweep->axis_count, &result, err);
    const bool is_open = status == RDR_ESIMULATION && link_is_open(&inner, sets, sweep->axis_count);
    rdr_arena_clear(&scratch);
    /* These two failures are not the point's fault, so a resumed sweep tries it again. */
    if (status == RDR_ECANCELLED || status == RDR_ENOMEM) return status;
    *record = status == RDR_OK ? rdr_sweep_record(point, result)
                               : rdr_sweep_failure(point, err->message, is_open);
    rdr_result_free(result);
    return *record ? RDR_OK : rdr_out_of_memory(err);
}

static void run_point(runner *self, size_t point) {
    rdr_error err = {0};
    json_t *record = NULL;
    rdr_status status = simulate(self, point, &record, &err);
#pragma omp critical(rdr_sweep_results)
    {
        if (status == RDR_OK && self->journal.stream)
            status = rdr_journal_add(&self->journal, record, &err);
        if (status == RDR_OK) status = rdr_sweep_absorb(&self->sweep, record, &err);
        if (status != RDR_OK && !self->stopped) {
            self->stopped = true;
            self->status = status;
            *self->err = err;
        }
        json_decref(record);
    }
    self->finished++;
}

static rdr_status resume(runner *self, rdr_shard shard, rdr_error *err) {
    const char *folder = self->session->options.folder;
    rdr_notes *notes = rdr_result_notes(self->session->result);
    rdr_journals_seen seen = {0};
    RDR_TRY(rdr_journals_read(folder, &self->sweep, &seen, err));
    if (self->sweep.done > 0)
        rdr_note(notes, "resumed: %zu of the %zu points were already in %s", self->sweep.done,
                 self->sweep.point_count, folder);
    else if (seen.others > 0)
        rdr_note(notes,
                 "the scenario, a file that it names or ringdrift has changed since the sweep in "
                 "%s, so no point was reused; the old ones stay in %s/points",
                 folder, folder);
    return rdr_journal_open(folder, &self->sweep, shard, &self->journal, err);
}

/* Each thread takes address space, of which a batch system may grant little. */
static int thread_count(const runner *self) {
    return (int)fmax(1, fmin(self->session->options.threads, (double)self->pending_count));
}

static void run_pending(runner *self) {
    self->started_s = omp_get_wtime();
    self->finished = 0;
#pragma omp parallel num_threads(thread_count(self))
    {
        const locale_t host = rdr_use_c_locale();
#pragma omp for schedule(dynamic)
        for (size_t i = 0; i < self->pending_count; i++)
            if (!self->stopped) run_point(self, self->pending[i]);
        uselocale(host);
    }
}

/* A shard sees too few results to refine, so it runs all of its points. */
static rdr_status run_points(runner *self, rdr_shard shard, rdr_error *err) {
    rdr_sweep *sweep = &self->sweep;
    if (shard.count == 1) {
        for (size_t pass = 0; pass < rdr_refine_passes(sweep) && !self->stopped; pass++) {
            RDR_TRY(rdr_refine_pass(sweep, pass, self->pending, &self->pending_count, err));
            run_pending(self);
        }
        return RDR_OK;
    }
    for (size_t point = (size_t)shard.index; point < sweep->point_count;
         point += (size_t)shard.count)
        if (!sweep->points[point].status) self->pending[self->pending_count++] = point;
    run_pending(self);
    return RDR_OK;
}

static rdr_status run_all(runner *self, rdr_error *err) {
    const rdr_options *options = &self->session->options;
    rdr_sweep *sweep = &self->sweep;
    const rdr_shard shard = options->shard.count > 0 ? options->shard : (rdr_shard){0, 1};
    RDR_TRY(rdr_sweep_from_scenario(self->session->scenario, sweep, err));
    RDR_TRY(rdr_choice_check(&sweep->explore, err));
    if (sweep->explore.refine != rdr_refine_levels(sweep))
        return rdr_fail_key(
            err, "explore.refine",
            "needs explore.constraints to refine towards, and no axis with a distribution");
    self->command = rdr_command_at((size_t)rdr_name_find(rdr_command_name, sweep->explore.command));
    if (options->folder) RDR_TRY(resume(self, shard, err));
    self->pending = RDR_NEW(&sweep->arena, size_t, sweep->point_count);
    if (!self->pending) return rdr_out_of_memory(err);
    RDR_TRY(run_points(self, shard, err));
    if (self->status == RDR_ECANCELLED && options->folder)
        return rdr_fail(err, RDR_ECANCELLED,
                        "interrupted with %zu of %zu points saved; the same command resumes",
                        sweep->done, sweep->point_count);
    RDR_TRY(self->status);
    if (options->folder) RDR_TRY(rdr_manifest_attach(sweep, self->session->result, err));
    return rdr_sweep_present(self->session, sweep, err);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    runner self = {.session = session, .err = err};
    const rdr_status status = run_all(&self, err);
    if (self.journal.stream) fclose(self.journal.stream);
    rdr_sweep_clear(&self.sweep);
    return status;
}

const rdr_command rdr_command_sweep = {
    .name = "sweep",
    .summary = "One run for each point of the scenario's sweep, on every core",
    .shards = true,
    RDR_OUTPUTS({.files = "sweep.json|sweep.csv|points.csv", .figures = "sweep|map-[0-9]*"},
                {.files = "pareto.csv|ranking.csv|percentiles-[0-9]*.csv",
                 .figures = "pareto|uncertainty"}),
    .run = run};
