#include "cosim/driver.h"

#include <stdlib.h>

/* A transfer that is in the network. Its token there is its index in the pool. */
typedef struct rdr_open_transfer {
    int32_t job, task;
    uint64_t attachment;
    rdr_transfer whole; /* among the job's ranks */
    int32_t slices, slices_sent;
    rdr_time stalled, queued; /* of the slices that have ended */
    int32_t *members;         /* the hosts and the matrix of the slice under way */
    int64_t *matrix;
    size_t member_capacity, matrix_capacity;
    size_t next_free; /* an index plus 1, or 0 */
} open_transfer;

static int32_t host_of(const rdr_job *job, int32_t rank) {
    return job->hosts ? job->hosts[rank] : rank;
}

static rdr_status heat(const rdr_driver *driver, int32_t gpu, rdr_new_power power, rdr_error *err) {
    rdr_packages *packages = driver->machine ? rdr_machine_packages(driver->machine) : NULL;
    return packages ? rdr_packages_set_power(packages, gpu, power, driver->now, err) : RDR_OK;
}

rdr_status rdr_driver_heat(const rdr_driver *driver, int32_t gpu, double power_w, rdr_error *err) {
    return heat(driver, gpu, (rdr_new_power){.power_w = power_w}, err);
}

static rdr_status on_power(void *context, int32_t rank, double power_w, rdr_time now,
                           rdr_error *err) {
    const rdr_job *job = context;
    if (job->power) RDR_TRY(rdr_power_log_add(job->power, rank, power_w, now, err));
    if (job->hooks) job->hooks->power_changed(job->context, rank, power_w);
    const rdr_time busy_until = rdr_runner_busy_until(job->runner, rank);
    return heat(job->driver, host_of(job, rank),
                (rdr_new_power){power_w, busy_until > now ? busy_until : 0}, err);
}

static int64_t next_slice_of(const rdr_job *job, const open_transfer *open, int64_t bytes) {
    bytes += llround((double)bytes * job->extra_data);
    return bytes / open->slices + (open->slices_sent < bytes % open->slices);
}

/* Turns a copy of the whole transfer into its next slice, among hosts. False if out of memory. */
static bool cut_slice(const rdr_job *job, open_transfer *open, rdr_transfer *slice) {
    const size_t ranks = (size_t)slice->member_count;
    const size_t cells =
        slice->pattern == RDR_PATTERN_ALL_TO_ALL && slice->matrix ? ranks * ranks : 0;
    if (!RDR_RESERVE(open->members, open->member_capacity, ranks) ||
        !RDR_RESERVE(open->matrix, open->matrix_capacity, cells))
        return false;
    for (size_t i = 0; i < ranks; i++)
        open->members[i] = host_of(job, slice->members[i]);
    for (size_t i = 0; i < cells; i++)
        open->matrix[i] = next_slice_of(job, open, slice->matrix[i]);
    slice->members = open->members;
    slice->matrix = cells ? open->matrix : NULL;
    slice->bytes = next_slice_of(job, open, slice->bytes);
    return true;
}

static rdr_status send_slice(const rdr_job *job, size_t index, rdr_error *err) {
    const rdr_driver *driver = job->driver;
    open_transfer *open = &driver->transfers[index];
    rdr_transfer slice = open->whole;
    if ((job->hosts || open->slices > 1 || job->extra_data != 0) && !cut_slice(job, open, &slice))
        return rdr_out_of_memory(err);
    if (job->hooks) job->hooks->steer(job->context, open->task, &slice);
    open->slices_sent++;
    return rdr_network_start(rdr_machine_network(driver->machine), &slice, index, driver->now, err);
}

static rdr_status start_transfer(const rdr_job *job, int32_t task, const rdr_transfer *transfer,
                                 rdr_error *err) {
    rdr_driver *driver = job->driver;
    if (!driver->first_free) {
        if (!RDR_RESERVE(driver->transfers, driver->transfer_capacity, driver->transfer_count + 1))
            return rdr_out_of_memory(err);
        driver->transfers[driver->transfer_count++] = (open_transfer){0};
        driver->first_free = driver->transfer_count;
    }
    const size_t index = driver->first_free - 1;
    open_transfer *open = &driver->transfers[index];
    driver->first_free = open->next_free;
    driver->open_transfers++;
    open->job = job->number;
    open->task = task;
    open->attachment = job->attachment;
    open->whole = *transfer;
    open->slices = job->hooks ? job->hooks->count_slices(job->context, task, transfer) : 1;
    open->slices_sent = 0;
    open->stalled = open->queued = 0;
    return send_slice(job, index, err);
}

static rdr_status on_transfer(void *context, int32_t task, const rdr_transfer *transfer,
                              rdr_time now, rdr_error *err) {
    rdr_job *job = context;
    rdr_driver *driver = job->driver;
    job->transfers_started++;
    if (!job->assumes_all_to_all || transfer->pattern != RDR_PATTERN_ALL_TO_ALL)
        return start_transfer(job, task, transfer, err);
    if (!RDR_RESERVE(driver->assumed, driver->assumed_capacity, driver->assumed_count + 1))
        return rdr_out_of_memory(err);
    driver->assumed[driver->assumed_count++] = (rdr_completion){
        .token = (uint64_t)task, .finish = rdr_after(now, job->assumed_all_to_all)};
    return RDR_OK;
}

rdr_status rdr_job_attach(rdr_job *job, rdr_driver *driver, rdr_error *err) {
    const size_t count = (size_t)job->number + 1;
    if (!RDR_RESERVE(driver->jobs, driver->job_capacity, count) ||
        !RDR_RESERVE(driver->due, driver->due_capacity, count))
        return rdr_out_of_memory(err);
    RDR_TRY(rdr_runner_create(job->graph, job->draws, (rdr_runner_sink){on_power, on_transfer, job},
                              &job->runner, err));
    while (driver->job_count < count)
        driver->jobs[driver->job_count++] = NULL;
    driver->jobs[job->number] = job;
    job->driver = driver;
    job->attachment = ++driver->attachments;
    job->iterating = false;
    job->due = RDR_NEVER;
    return RDR_OK;
}

void rdr_job_detach(rdr_job *job) {
    if (!job->driver) return;
    job->driver->jobs[job->number] = NULL;
    job->driver = NULL;
    rdr_runner_free(job->runner);
    job->runner = NULL;
}

void rdr_driver_clear(rdr_driver *driver) {
    for (size_t i = 0; i < driver->job_count; i++)
        if (driver->jobs[i]) rdr_job_detach(driver->jobs[i]);
    rdr_machine_free(driver->machine);
    for (size_t i = 0; i < driver->transfer_count; i++) {
        free(driver->transfers[i].members);
        free(driver->transfers[i].matrix);
    }
    free(driver->transfers);
    free((void *)driver->jobs);
    free(driver->due);
    free(driver->assumed);
    rdr_queue_clear(&driver->queue);
    *driver = (rdr_driver){0};
}

/* An event that this one replaces stays in the queue, and `next_due` drops it. */
rdr_status rdr_job_wake_at(rdr_job *job, rdr_time time, rdr_error *err) {
    time = rdr_later(time, job->driver->now);
    if (time == job->due) return RDR_OK;
    job->due = time;
    return time == RDR_NEVER || rdr_queue_push(&job->driver->queue, time, (uint64_t)job->number)
               ? RDR_OK
               : rdr_out_of_memory(err);
}

static rdr_status wait_for_next_task(rdr_job *job, rdr_error *err) {
    return rdr_job_wake_at(job, rdr_runner_next(job->runner), err);
}

rdr_status rdr_job_begin(rdr_job *job, rdr_error *err) {
    job->iterating = true;
    job->transfers_started = 0;
    RDR_TRY(rdr_runner_begin(job->runner, job->driver->now, err));
    return wait_for_next_task(job, err);
}

static rdr_time next_due(rdr_driver *driver) {
    for (rdr_queue *queue = &driver->queue; queue->count > 0; rdr_queue_pop(queue)) {
        const rdr_job *job = driver->jobs[queue->events[0].payload];
        if (job && job->due == queue->events[0].time) return job->due;
    }
    return RDR_NEVER;
}

static rdr_status end_slice(rdr_driver *driver, rdr_completion completion, rdr_error *err) {
    const size_t index = completion.token;
    open_transfer *open = &driver->transfers[index];
    rdr_job *job = driver->jobs[open->job];
    const bool is_awaited = job && job->attachment == open->attachment;
    completion.stalled = open->stalled += completion.stalled;
    completion.queued = open->queued += completion.queued;
    if (is_awaited && open->slices_sent < open->slices) return send_slice(job, index, err);
    open->next_free = driver->first_free;
    driver->first_free = index + 1;
    driver->open_transfers--;
    if (!is_awaited) return RDR_OK;
    completion.token = (uint64_t)open->task;
    if (job->all_to_all_stall > 0 && open->whole.pattern == RDR_PATTERN_ALL_TO_ALL)
        completion.stalled = job->all_to_all_stall;
    RDR_TRY(rdr_runner_complete(job->runner, &completion, err));
    return wait_for_next_task(job, err);
}

static rdr_status run_job(rdr_job *job, rdr_error *err) {
    rdr_driver *driver = job->driver;
    if (job->iterating) {
        RDR_TRY(rdr_runner_advance(job->runner, driver->now, err));
        for (size_t i = 0; i < driver->assumed_count; i++)
            RDR_TRY(rdr_runner_complete(job->runner, &driver->assumed[i], err));
        driver->assumed_count = 0;
        if (!rdr_runner_finished(job->runner)) return wait_for_next_task(job, err);
        job->iterating = false;
        if (job->power) job->power->end = driver->now;
    }
    return job->hooks ? job->hooks->ready(job->context, err) : RDR_OK;
}

static int by_number(const void *one, const void *other) {
    return *(const int32_t *)one - *(const int32_t *)other;
}

static rdr_status run_due_jobs(rdr_driver *driver, rdr_error *err) {
    size_t count = 0;
    while (next_due(driver) == driver->now) {
        const int32_t number = (int32_t)rdr_queue_pop(&driver->queue).payload;
        driver->jobs[number]->due = RDR_NEVER;
        driver->due[count++] = number;
    }
    if (count > 1) qsort(driver->due, count, sizeof *driver->due, by_number);
    for (size_t i = 0; i < count; i++)
        RDR_TRY(run_job(driver->jobs[driver->due[i]], err));
    return RDR_OK;
}

static rdr_status explain_standstill(const rdr_driver *driver, rdr_error *err) {
    RDR_TRY(rdr_machine_diagnose(driver->machine, err));
    for (size_t i = 0; i < driver->job_count; i++)
        if (driver->jobs[i]) RDR_TRY(rdr_runner_check(driver->jobs[i]->runner, err));
    return rdr_fail(err, RDR_ESIMULATION,
                    "the jobs outlast the clock's range of 46 days; set cluster.duration");
}

rdr_status rdr_driver_step(rdr_driver *driver, rdr_time limit, rdr_step *step, rdr_error *err) {
    const rdr_time due = next_due(driver), until = rdr_earlier(due, limit);
    bool completed = false;
    rdr_completion completion;
    RDR_TRY(rdr_machine_advance(driver->machine, until, &completed, &completion, err));
    if (!completed && until == RDR_NEVER) return explain_standstill(driver, err);
    driver->now = completed ? completion.finish : until;
    *step = completed      ? RDR_STEP_TRANSFER_ENDED
            : due <= limit ? RDR_STEP_JOBS_RAN
                           : RDR_STEP_REACHED_LIMIT;
    return completed ? end_slice(driver, completion, err) : run_due_jobs(driver, err);
}

rdr_status rdr_job_iterate(rdr_job *job, rdr_progress progress, const char *stage, rdr_error *err) {
    if (progress.update && job->transfer_count == 0)
        for (int32_t task = 0; task < rdr_graph_describe(job->graph)->tasks; task++)
            job->transfer_count += rdr_graph_task(job->graph, task).transfer != NULL;
    RDR_TRY(rdr_job_begin(job, err));
    for (uint32_t count = 0; !rdr_runner_finished(job->runner); count++) {
        if (count % 64 == 0)
            RDR_TRY(rdr_progress_update(progress, stage, job->transfers_started,
                                        job->transfer_count, err));
        rdr_step step;
        RDR_TRY(rdr_driver_step(job->driver, RDR_NEVER, &step, err));
    }
    return RDR_OK;
}

rdr_status rdr_driver_check(const rdr_driver *driver, rdr_error *err) {
    if (driver->open_transfers == 0) RDR_TRY(rdr_machine_diagnose(driver->machine, err));
    rdr_packages *packages = rdr_machine_packages(driver->machine);
    return packages ? rdr_packages_check_energy(packages, driver->now, err) : RDR_OK;
}

rdr_status rdr_job_task_times(const rdr_job *job, rdr_time start, rdr_task_times *times,
                              rdr_error *err) {
    const int32_t tasks = rdr_graph_describe(job->graph)->tasks;
    times->starts = calloc((size_t)tasks + 1, sizeof *times->starts);
    times->ends = calloc((size_t)tasks + 1, sizeof *times->ends);
    if (!times->starts || !times->ends) return rdr_out_of_memory(err);
    for (int32_t task = 0; task < tasks; task++) {
        rdr_runner_task_times(job->runner, task, &times->starts[task], &times->ends[task]);
        times->starts[task] -= start;
        times->ends[task] -= start;
    }
    return RDR_OK;
}

void rdr_task_times_clear(rdr_task_times *times) {
    free(times->starts);
    free(times->ends);
    *times = (rdr_task_times){0};
}
