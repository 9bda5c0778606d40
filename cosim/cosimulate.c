#include "cosim/cosimulate.h"

#include "core/parallel.h"
#include "cosim/leap.h"

#include <stdlib.h>

/* An iteration's work is about its flows plus ten for each task. Counting work rather than time
 * gives the same answer on every machine. */
static const double WORK_PER_TASK = 10, MOST_WORK = 4e7;
static const rdr_range RANDOM_BUDGETS = {12, 4000}, REPEATING_BUDGETS = {40, 400};

enum {
    LEAST_LENGTH = 6,  /* of a replica with random draws */
    LEAST_PERIODS = 3, /* of pauses, likewise */
    LEAST_WITH_LEAPS = RDR_LAST_RANDOM_LEAP + LEAST_LENGTH - 1,
    FIRST_ROUND_SHARE =
        128, /* Cheap runs start longer: each replica gets 1 in this of the budget. */
    LEAST_FOR_AVERAGE = 40, /* iterations, without random draws */
    STRESS_RUNS = 2,
    CLIFF_PROBES = 4
};

/* An event three standard deviations out comes in one of six iterations under this stress. */
static const double STRESS_GAIN = 3;
static const rdr_range STRESS_LENGTHS = {4, 16}; /* after the warm-up */
/* An event that n iterations have not shown may yet come in this many of n (Wilson, 95%). */
static const double UNSEEN_EVENTS = 3.84;
static const double WHOLE_STALL = 0.1;       /* Iterations that differ by this share have jumped. */
static const double SLOW_HEAT_DOUBT = 0.005; /* a share of the mean */

typedef struct {
    rdr_run own, *run;
    rdr_stepper *stepper;
} lane;

typedef struct {
    const rdr_run_def *def;
    rdr_replicas *replicas;
    bool keeps_ideal_power, has_baselines;
    size_t target;                     /* of the round under way */
    lane lanes[2 * RDR_MOST_REPLICAS]; /* the replicas, and then their baselines */
    bool is_stressed;
    rdr_range stressed_s; /* the least and the most that a stressed iteration was blocked */
} study;

size_t rdr_iteration_budget(const rdr_run_def *def) {
    if (def->length.iterations > 0) return (size_t)def->length.iterations;
    if (def->length.max_iterations > 0) return (size_t)def->length.max_iterations;
    const rdr_graph_info *graph = rdr_graph_describe(def->graph);
    const double work = (double)def->ideal->totals.flows + WORK_PER_TASK * graph->tasks;
    return (size_t)rdr_range_clamp(rdr_run_is_random(def) ? RANDOM_BUDGETS : REPEATING_BUDGETS,
                                   MOST_WORK / work);
}

static bool is_on_ideal_links(const rdr_run_def *def) {
    return !def->hardware.heat.thermal && def->all_to_all_stall == 0;
}

static bool may_stall(const rdr_run_def *def) {
    return def->hardware.heat.thermal && rdr_has_optical_links(def->hardware.fabric) &&
           !rdr_photonics_describe(def->hardware.heat.photonics)->never_stalls;
}

static rdr_run_def unrecorded(const rdr_run_def *def) {
    rdr_run_def copy = *def;
    copy.recording = (rdr_recording){.skips_extremes = true};
    copy.listeners = NULL;
    return copy;
}

static rdr_status extend_lane(void *context, size_t index, rdr_error *err) {
    study *self = context;
    lane *own = &self->lanes[index];
    if (!own->stepper) {
        rdr_run_def def = index == 0 ? *self->def : unrecorded(self->def);
        def.draws.replica += (int32_t)(index % self->replicas->count);
        if (index >= self->replicas->count) {
            def.hardware.heat.thermal = NULL;
            def.all_to_all_stall = 0;
            def.recording.keeps_all_power = self->keeps_ideal_power;
        } else if (self->def->listeners) {
            def.recording.listener = self->def->listeners[index];
        }
        if (!own->run) own->run = &own->own;
        RDR_TRY(rdr_stepper_create(&def, own->run, &own->stepper, err));
    }
    return rdr_stepper_extend(own->stepper, self->target, err);
}

static rdr_iteration baseline_of(const study *self, size_t replica, size_t index) {
    const rdr_ideal_run *ideal = self->def->ideal;
    if (!rdr_run_varies(self->def))
        return (rdr_iteration){.end = ideal->makespan, .path = ideal->path, .gpu_j = ideal->gpu_j};
    const size_t from = self->has_baselines ? self->replicas->count + replica : replica;
    return self->lanes[from].run->iterations[index];
}

/* Brings every replica and its baseline to `length` iterations. */
static rdr_status run_round(study *self, size_t length, rdr_error *err) {
    rdr_replicas *replicas = self->replicas;
    self->target = length;
    RDR_TRY(rdr_run_parallel(replicas->count * (self->has_baselines ? 2 : 1), self->def->threads,
                             extend_lane, self, err));
    for (size_t replica = 0; replica < replicas->count; replica++) {
        rdr_iteration_pair *pairs = realloc(replicas->pairs[replica], length * sizeof *pairs);
        if (!pairs) return rdr_out_of_memory(err);
        replicas->pairs[replica] = pairs;
        for (size_t i = replicas->length; i < length; i++)
            pairs[i] = rdr_pair_iterations(self->lanes[replica].run->iterations[i],
                                           baseline_of(self, replica, i));
    }
    replicas->length = length;
    return RDR_OK;
}

static bool is_precise(const study *self, rdr_measure measure) {
    const rdr_estimate mean = rdr_replicas_estimate(self->replicas, measure);
    return rdr_estimate_margin(mean) <= self->def->length.precision * mean.value;
}

typedef struct {
    double mean_s, farthest_s; /* of the time blocked; the second is from the first */
    double count;
} blocking;

static blocking blocking_seen(const rdr_replicas *replicas) {
    rdr_range seen_s = {INFINITY, 0};
    blocking seen = {0};
    for (size_t replica = 0; replica < replicas->count; replica++)
        for (size_t i = (size_t)replicas->verdict.first; i < replicas->length; i++) {
            const double blocked_s = rdr_seconds(replicas->pairs[replica][i].real.path.stalled);
            seen_s = rdr_range_including(seen_s, blocked_s);
            seen.mean_s += blocked_s;
            seen.count++;
        }
    seen.mean_s /= seen.count;
    seen.farthest_s = fmax(seen_s.high - seen.mean_s, seen.mean_s - seen_s.low);
    return seen;
}

/* A stressed iteration that is far beyond a scaled-up sample has made a jump that the sample lacks.
 */
static void allow_for_unseen_jumps(const study *self) {
    rdr_replicas *replicas = self->replicas;
    replicas->unseen = (rdr_range){0, 0};
    if (!self->is_stressed) return;
    const blocking seen = blocking_seen(replicas);
    const double total_s = seen.count * rdr_replicas_estimate(replicas, RDR_MEASURE_TIME).value;
    const double down_s = seen.mean_s - self->stressed_s.low,
                 up_s = self->stressed_s.high - seen.mean_s,
                 smooth_s = 2 * STRESS_GAIN * seen.farthest_s;
    if (down_s > smooth_s) replicas->unseen.low = fmax(-1, -UNSEEN_EVENTS * down_s / total_s);
    if (up_s > smooth_s) replicas->unseen.high = UNSEEN_EVENTS * up_s / total_s;
}

/* Heat that is still on its way moves the mean by more than even iterations suggest. */
static void allow_for_slow_heat(const study *self, const rdr_settling *settling) {
    rdr_replicas *replicas = self->replicas;
    if (replicas->verdict.how == RDR_SETTLED_IN_A_CYCLE || blocking_seen(replicas).mean_s == 0 ||
        rdr_settling_is_warm(settling, (size_t)replicas->verdict.first))
        return;
    replicas->unseen = (rdr_range){fmin(replicas->unseen.low, -SLOW_HEAT_DOUBT),
                                   fmax(replicas->unseen.high, SLOW_HEAT_DOUBT)};
}

/* Replicas start alike, and so can keep step through a long cycle. Batches of the cycle's length
 * then agree, although the counted iterations may hold one long stall too many or too few. */
static void allow_for_a_cut_cycle(rdr_replicas *replicas) {
    const double jump = blocking_seen(replicas).farthest_s /
                        rdr_replicas_estimate(replicas, RDR_MEASURE_TIME).value;
    if (!(jump > WHOLE_STALL)) return;
    const double share = jump / (double)(replicas->length - (size_t)replicas->verdict.first);
    replicas->unseen =
        (rdr_range){fmin(replicas->unseen.low, -share), fmax(replicas->unseen.high, share)};
}

static void judge(const study *self) {
    rdr_replicas *replicas = self->replicas;
    const rdr_settling *each[RDR_MOST_REPLICAS] = {0};
    for (size_t i = 0; i < replicas->count; i++)
        each[i] = rdr_stepper_settling(self->lanes[i].stepper);
    const size_t cycle = self->replicas->are_random ? 0 : rdr_settling_cycle(each[0]);
    const size_t first =
        cycle ? replicas->length - cycle
              : rdr_settling_warm_up(each, replicas->count, self->replicas->are_random);
    replicas->verdict =
        (rdr_verdict){cycle ? RDR_SETTLED_IN_A_CYCLE : RDR_UNSETTLED, (int32_t)first};
    allow_for_unseen_jumps(self);
    allow_for_slow_heat(self, each[0]);
    if (cycle) return;
    allow_for_a_cut_cycle(replicas);
    const rdr_trend trend = rdr_settling_trend(each, replicas->count, first);
    if (trend == RDR_RUNNING_AWAY && may_stall(self->def) && blocking_seen(replicas).mean_s > 0)
        replicas->unseen.high = INFINITY;
    const size_t least = self->replicas->are_random ? 2 * LEAST_LENGTH : LEAST_FOR_AVERAGE;
    if (trend == RDR_STEADY && replicas->count * replicas->length >= least &&
        is_precise(self, RDR_MEASURE_SLOWDOWN) && is_precise(self, RDR_MEASURE_TIME))
        replicas->verdict.how = RDR_SETTLED_ON_AVERAGE;
}

/* A run with larger draws than the scenario's. */
typedef struct {
    const study *study;
    rdr_range blocked_s[STRESS_RUNS];
} stress_test;

static rdr_status run_stressed(void *context, size_t index, rdr_error *err) {
    stress_test *test = context;
    rdr_run_def def = unrecorded(test->study->def);
    def.draws.replica += RDR_MOST_REPLICAS + (int32_t)index;
    def.draws.extra_jitter = STRESS_GAIN - 1;
    const rdr_replicas *replicas = test->study->replicas;
    const size_t first = (size_t)fmin(replicas->verdict.first, STRESS_LENGTHS.high);
    const size_t length =
        first + (size_t)rdr_range_clamp(STRESS_LENGTHS, (double)(replicas->length - first) / 2);
    rdr_run run = {0};
    rdr_stepper *stepper = NULL;
    rdr_status status = rdr_stepper_create(&def, &run, &stepper, err);
    if (status == RDR_OK) status = rdr_stepper_extend(stepper, length, err);
    rdr_range *blocked_s = &test->blocked_s[index];
    *blocked_s = (rdr_range){INFINITY, 0};
    for (size_t i = first; i < run.iteration_count; i++)
        *blocked_s = rdr_range_including(*blocked_s, rdr_seconds(run.iterations[i].path.stalled));
    rdr_stepper_free(stepper);
    rdr_run_clear(&run);
    // A stall without an end gives no size to allow for.
    return status == RDR_ESIMULATION ? RDR_OK : status;
}

/* Even iterations may hide a stall that comes once in a hundred. If they already differ by a tenth,
 * whole stalls come and go in the sample itself. */
static rdr_status look_for_rare_jumps(study *self, rdr_error *err) {
    const rdr_estimate time_s = rdr_replicas_estimate(self->replicas, RDR_MEASURE_TIME);
    if (self->is_stressed || self->def->length.skips_probes || !may_stall(self->def) ||
        isnan(time_s.low) || blocking_seen(self->replicas).farthest_s > WHOLE_STALL * time_s.value)
        return RDR_OK;
    stress_test test = {.study = self};
    RDR_TRY(rdr_run_parallel(STRESS_RUNS, self->def->threads, run_stressed, &test, err));
    self->stressed_s = (rdr_range){INFINITY, 0};
    for (size_t i = 0; i < STRESS_RUNS; i++)
        self->stressed_s = (rdr_range){fmin(self->stressed_s.low, test.blocked_s[i].low),
                                       fmax(self->stressed_s.high, test.blocked_s[i].high)};
    self->is_stressed = true;
    judge(self);
    return RDR_OK;
}

static size_t least_length(const study *self) {
    const size_t for_pauses = LEAST_PERIODS * self->replicas->period;
    return for_pauses > LEAST_LENGTH ? for_pauses : LEAST_LENGTH;
}

/* Rounds grow by a third, since each look at the interval is a chance to stop on a lucky one. */
static rdr_status run_random(study *self, size_t budget, rdr_error *err) {
    rdr_replicas *replicas = self->replicas;
    const size_t most = budget / replicas->count;
    size_t length = budget / FIRST_ROUND_SHARE;
    if (length < least_length(self)) length = least_length(self);
    if (self->def->length.iterations > 0) length = most;
    for (;; length += (length + 2) / 3) {
        RDR_TRY(run_round(self, length < most ? length : most, err));
        judge(self);
        const bool is_last = replicas->length == most;
        if (!is_last && self->lanes[0].run->leaps > 0 && replicas->length < LEAST_WITH_LEAPS)
            continue;
        if (is_last || replicas->verdict.how != RDR_UNSETTLED)
            RDR_TRY(look_for_rare_jumps(self, err));
        if (is_last || replicas->verdict.how != RDR_UNSETTLED) return RDR_OK;
    }
}

static rdr_status run_repeating(study *self, size_t budget, rdr_error *err) {
    rdr_replicas *replicas = self->replicas;
    if (!self->def->hardware.heat.thermal && !rdr_run_varies(self->def)) {
        replicas->verdict.how = RDR_SETTLED_IN_A_CYCLE;
        return run_round(self, 1, err);
    }
    do {
        RDR_TRY(
            run_round(self, self->def->length.iterations > 0 ? budget : replicas->length + 1, err));
        judge(self);
    } while (replicas->verdict.how == RDR_UNSETTLED && replicas->length < budget);
    return RDR_OK;
}

typedef struct {
    const rdr_run_def *def;
    size_t first; /* of the probes that are being run */
    rdr_estimate times_s[CLIFF_PROBES];
} cliff_test;

static rdr_status run_probe(void *context, size_t index, rdr_error *err) {
    static const double sides[CLIFF_PROBES] = {-1, 1, -0.5, 0.5};
    cliff_test *test = context;
    index += test->first;
    rdr_run_def def = unrecorded(test->def);
    def.extra_data = sides[index] * def.length.cliff_probe;
    def.length.cliff_probe = 0;
    def.threads = 1;
    rdr_run run = {0};
    rdr_replicas replicas = {0};
    const rdr_status status = rdr_cosimulate(&def, false, &run, &replicas, err);
    test->times_s[index] = status == RDR_OK ? rdr_replicas_estimate(&replicas, RDR_MEASURE_TIME)
                                            : rdr_exactly(INFINITY);
    rdr_replicas_clear(&replicas);
    rdr_run_clear(&run);
    return status == RDR_ESIMULATION ? RDR_OK : status;
}

/* A little more or less data moves a smooth loop's time by no larger a share. If either moves it by
 * more, two further probes fill in the range. */
static rdr_status probe_cliff(const study *self, rdr_error *err) {
    const rdr_run_def *def = self->def;
    rdr_replicas *replicas = self->replicas;
    const rdr_estimate own_s = rdr_replicas_estimate(replicas, RDR_MEASURE_TIME);
    if (def->length.cliff_probe == 0 || def->length.skips_probes || !may_stall(def) ||
        replicas->stall_windows == 0 || isnan(own_s.low))
        return RDR_OK;
    const double smooth = 2 * def->length.cliff_probe;
    cliff_test test = {.def = def};
    RDR_TRY(rdr_run_parallel(2, def->threads, run_probe, &test, err));
    bool jumps = false;
    for (; test.first < 2; test.first++) {
        const rdr_estimate ratio = rdr_estimate_ratio(test.times_s[test.first], own_s);
        jumps |= isinf(ratio.value) || ratio.low > 1 + smooth || ratio.high < 1 - smooth;
    }
    if (!jumps) return RDR_OK;
    RDR_TRY(rdr_run_parallel(CLIFF_PROBES - 2, def->threads, run_probe, &test, err));
    for (size_t i = 0; i < CLIFF_PROBES; i++)
        replicas->cliff =
            (rdr_range){fmin(replicas->cliff.low, test.times_s[i].low / own_s.value - 1),
                        fmax(replicas->cliff.high, test.times_s[i].high / own_s.value - 1)};
    return RDR_OK;
}

static rdr_status collect(study *self, rdr_error *err) {
    rdr_replicas *replicas = self->replicas;
    for (size_t i = 0; i < replicas->count; i++) {
        rdr_run *run = self->lanes[i].run;
        RDR_TRY(rdr_stepper_finish(self->lanes[i].stepper, err));
        run->verdict = replicas->verdict;
        for (size_t k = 0; k < replicas->length; k++)
            run->iterations[k] = replicas->pairs[i][k].real;
        replicas->stall_windows += run->observer.stalls.count + run->observer.stalls.open_count;
        if (!self->has_baselines || !self->keeps_ideal_power) continue;
        rdr_power_log *power = &self->lanes[replicas->count + i].run->power;
        replicas->ideal_power[i] = *power;
        replicas->ideal_power[i].is_sequence = true;
        *power = (rdr_power_log){0};
        RDR_TRY(rdr_power_log_end_idle(&replicas->ideal_power[i], err));
    }
    return RDR_OK;
}

rdr_status rdr_cosimulate(const rdr_run_def *def, bool keeps_ideal_power, rdr_run *run,
                          rdr_replicas *replicas, rdr_error *err) {
    const rdr_graph_info *graph = rdr_graph_describe(def->graph);
    study self = {.def = def,
                  .replicas = replicas,
                  .keeps_ideal_power = keeps_ideal_power,
                  .has_baselines = rdr_run_varies(def) && !is_on_ideal_links(def),
                  .lanes[0].run = run};
    const size_t budget = rdr_iteration_budget(def);
    replicas->are_random = rdr_run_is_random(def);
    replicas->period = (size_t)graph->pause_every;
    replicas->count = replicas->are_random && def->length.iterations == 0 ? RDR_MOST_REPLICAS : 1;
    const size_t least = rdr_run_may_leap(def, rdr_seconds(def->ideal->makespan))
                             ? LEAST_WITH_LEAPS
                             : least_length(&self);
    while (replicas->count > 1 && replicas->count * least > budget)
        replicas->count /= 2;

    rdr_status status =
        replicas->are_random ? run_random(&self, budget, err) : run_repeating(&self, budget, err);
    if (status == RDR_OK) status = collect(&self, err);
    for (size_t i = 0; i < RDR_COUNT(self.lanes); i++) {
        rdr_stepper_free(self.lanes[i].stepper);
        rdr_run_clear(&self.lanes[i].own);
    }
    return status == RDR_OK && !replicas->are_random ? probe_cliff(&self, err) : status;
}
