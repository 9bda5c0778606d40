/* `ringdrift thermal` beside HotSpot and 3D-ICE, on one wafer and against one converged answer.
 * RINGDRIFT_HOTSPOT and RINGDRIFT_3DICE name the peers' programs. Beside them, all times are CPU
 * time. */
#include "tests/bench/measure.h"
#include "tests/bench/thermal_case.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { SAMPLES = 10000, GRID = 64, FINE_GRID = 128, FINE_STEPS = 10, FULL_SAMPLES = 60 };

/** What 10 simulated seconds cost, and the temperatures of the samples that were run. */
typedef struct {
    double cpu_s;
    wafer_history history;
} outcome;

/** Scales a short trace. A run of one sample gives the set-up, which counts once. */
static outcome scaled(wafer_solver *solve, wafer_setup setup, int samples) {
    const wafer_run first = solve(&setup, 1), run = solve(&setup, samples);
    free(first.history.rise_k);
    const double sample_s = (run.cpu_s - first.cpu_s) / (samples - 1);
    if (!(sample_s > 0)) give_up("the machine is too noisy", "to scale a short trace");
    return (outcome){first.cpu_s + sample_s * (SAMPLES - 1), run.history};
}

static const char *label(const char *first, const char *second) {
    return text_of("%s: %s", first, second);
}

typedef struct {
    double built_s, cached_s;
    wafer_history history;
} reduced_outcome;

static reduced_outcome run_reduced(const char *name, bool mould) {
    const char *cache = mould ? "cache-mould" : "cache";
    if (mkdir(cache, 0700) != 0) give_up("cannot make", cache);
    const wafer_run built = wafer_run_reduced(mould, mould ? cache : "off", SAMPLES, mould ? 1 : 5);
    const wafer_run cached = wafer_run_reduced(mould, cache, SAMPLES, 11);
    row(label(name, "model built"), built.cpu_s, "s");
    row(label(name, "model cached"), cached.cpu_s, "s");
    table_details(true);
    row_at_most(label(name, "cached against built"),
                wafer_difference_k(&cached.history, &built.history), 0, "K");
    table_details(false);
    free(cached.history.rise_k);
    return (reduced_outcome){built.cpu_s, cached.cpu_s, built.history};
}

static void peer_rows(const char *name, const outcome *peer, const wafer_history *converged,
                      double our_error_k) {
    row(text_of("%s: time, scaled from %d ms", name, peer->history.samples), peer->cpu_s, "s");
    const double error_k = wafer_difference_k(&peer->history, converged);
    row(label(name, "error"), error_k, "K");
    table_details(true);
    row_at_least(label(name, "error over ringdrift's"), error_k / our_error_k, 1, "times");
    table_details(false);
}

static void compare_with_3dice(const char *ice, bool folded, const reduced_outcome *ours,
                               const wafer_history *converged, double our_error_k) {
    const char *name = folded ? "Bonds folded" : "Seven layers";
    const wafer_setup setup = {ice, GRID, .folded = folded, .steps_per_sample = 1};
    const outcome peer = scaled(wafer_run_3dice, setup, 1000);
    peer_rows(name, &peer, converged, our_error_k);
    row_at_least(label(name, "time over ringdrift's, built"), peer.cpu_s / ours->built_s, 100,
                 "times");
    row_at_least(label(name, "time over ringdrift's, cached"), peer.cpu_s / ours->cached_s, 1000,
                 "times");
    free(peer.history.rise_k);
}

static void default_solver(const char *hotspot, const char *ice) {
    table_start("10 s of the wafer, in CPU time");
    const wafer_history converged = wafer_converged(SAMPLES);
    const reduced_outcome ours = run_reduced("Uniform layers", false);
    const double error_k = wafer_difference_k(&ours.history, &converged);
    row_at_most("Uniform layers: error", error_k, 0.05, "K");
    free(run_reduced("Mould", true).history.rise_k);
    if (table_start_beside("Uniform layers beside HotSpot", hotspot, "RINGDRIFT_HOTSPOT")) {
        const wafer_setup setup = {.program = hotspot, .grid = GRID};
        const outcome peer = scaled(wafer_run_hotspot, setup, 60);
        peer_rows("Bonds folded", &peer, &converged, error_k);
        row_at_least("Bonds folded: time over ringdrift's, built", peer.cpu_s / ours.built_s, 1000,
                     "times");
        free(peer.history.rise_k);
    }
    if (table_start_beside("Uniform layers beside 3D-ICE", ice, "RINGDRIFT_3DICE")) {
        compare_with_3dice(ice, false, &ours, &converged, error_k);
        compare_with_3dice(ice, true, &ours, &converged, error_k);
    }
    free(converged.rise_k);
    free(ours.history.rise_k);
}

/** With uniform layers both programs solve the same cells, and `full` is exact in time. */
static double uniform_s(wafer_solver *solve, const char *ice, int grid, int samples) {
    const outcome run = scaled(solve, (wafer_setup){ice, grid, .steps_per_sample = 1}, samples);
    free(run.history.rise_k);
    return run.cpu_s;
}

static void full_against_3dice(const char *name, double ours_s, double peer_s, double target) {
    row(label(name, "3D-ICE"), peer_s, "s");
    table_details(false);
    row_at_least(label(name, "3D-ICE over `full`"), peer_s / ours_s, target, "times");
    table_details(true);
}

/** 3D-ICE's time errors at 1 ms and at a tenth of it, and the limit that its first-order steps
 *  tend to, which replaces `fine`. */
static void extrapolate(const wafer_history *coarse, const wafer_history *fine, double *errors_k) {
    errors_k[1] = wafer_difference_k(coarse, fine) / (FINE_STEPS - 1);
    errors_k[0] = errors_k[1] * FINE_STEPS;
    for (int sample = 0; sample < fine->samples; sample++)
        for (int gpu = 0; gpu < WAFER_GPUS; gpu++)
            fine->rise_k[sample][gpu] +=
                (fine->rise_k[sample][gpu] - coarse->rise_k[sample][gpu]) / (FINE_STEPS - 1);
}

static void full_time_error(const char *ice) {
    wafer_setup setup = {ice, GRID, .steps_per_sample = 1};
    const wafer_run ours = wafer_run_full(&setup, FULL_SAMPLES);
    const wafer_run coarse = wafer_run_3dice(&setup, FULL_SAMPLES);
    setup.steps_per_sample = FINE_STEPS;
    const wafer_run fine = wafer_run_3dice(&setup, FULL_SAMPLES);
    double errors_k[2];
    extrapolate(&coarse.history, &fine.history, errors_k);
    row_at_most("Uniform, 64 x 64: time error of `full`, against 3D-ICE's",
                wafer_difference_k(&ours.history, &fine.history), errors_k[0], "K");
    free(ours.history.rise_k);
    free(coarse.history.rise_k);
    free(fine.history.rise_k);
}

/** `full` at the loosest tolerance whose error against `limit` is at most `allowed_k`. */
static outcome full_within(const wafer_history *limit, double allowed_k) {
    static const char *const tolerances[] = {"1 K",    "0.3 K",   "0.1 K",  "0.03 K",
                                             "0.01 K", "0.003 K", "0.001 K"};
    wafer_setup setup = {.grid = GRID, .mould = true};
    for (size_t i = 0;; i++) {
        setup.time_tolerance = tolerances[i];
        const outcome ours = scaled(wafer_run_full, setup, FULL_SAMPLES);
        if (wafer_difference_k(&ours.history, limit) <= allowed_k ||
            i + 1 == sizeof tolerances / sizeof *tolerances)
            return ours;
        free(ours.history.rise_k);
    }
}

/** The programs treat cells that a die's edge cuts differently, so each has its own limit. */
static void full_mould(const char *ice) {
    wafer_setup setup = {ice, GRID, .mould = true, .steps_per_sample = 1,
                         .time_tolerance = "0.0001 K"};
    const wafer_run limit = wafer_run_full(&setup, FULL_SAMPLES);
    outcome peers[2];
    peers[0] = scaled(wafer_run_3dice, setup, 300);
    setup.steps_per_sample = FINE_STEPS;
    peers[1] = scaled(wafer_run_3dice, setup, FULL_SAMPLES);
    double errors_k[2];
    extrapolate(&peers[0].history, &peers[1].history, errors_k);
    for (int i = 0; i < 2; i++) {
        const char *name = i ? "Mould, 0.1 ms steps" : "Mould, 1 ms steps";
        const outcome ours = full_within(&limit.history, errors_k[i]);
        row_at_most(label(name, "time error of `full`, against 3D-ICE's"),
                    wafer_difference_k(&ours.history, &limit.history), errors_k[i], "K");
        row(label(name, "`full`"), ours.cpu_s, "s");
        full_against_3dice(name, ours.cpu_s, peers[i].cpu_s, 1);
        free(ours.history.rise_k);
        free(peers[i].history.rise_k);
    }
    free(limit.history.rise_k);
}

/** Growth from one grid to the next leaves the program's fixed memory out. */
static void full_memory(bool mould) {
    const char *name = mould ? "Mould" : "Uniform";
    double peak_mib[3];
    for (int i = 0; i < 3; i++) {
        const wafer_setup setup = {.grid = GRID << i, .mould = mould, .time_tolerance = "1 K"};
        const wafer_run run = wafer_run_full(&setup, 1);
        peak_mib[i] = run.peak_mib;
        free(run.history.rise_k);
    }
    const double cells = 3.0 * WAFER_LAYERS * GRID * GRID;
    const double first = (peak_mib[1] - peak_mib[0]) * 1048576 / cells;
    const double second = (peak_mib[2] - peak_mib[1]) * 1048576 / (4 * cells);
    row(label(name, "a cell, from 64 x 64 to 128 x 128"), first, "B");
    row_at_most(label(name, "a cell, from 128 x 128 to 256 x 256"), second, ceil(1.1 * first), "B");
}

static void full_solver(const char *ice) {
    table_start("`solver: full` for 10 s, scaled from short traces");
    const double coarse_s = uniform_s(wafer_run_full, NULL, GRID, 1000);
    const double fine_s = uniform_s(wafer_run_full, NULL, FINE_GRID, 1000);
    row("Uniform, 64 x 64", coarse_s, "s");
    row("Uniform, 128 x 128", fine_s, "s");
    if (!table_start_beside("`solver: full` beside 3D-ICE", ice, "RINGDRIFT_3DICE")) return;
    table_details(true);
    full_time_error(ice);
    full_against_3dice("Uniform, 64 x 64, 1 ms steps", coarse_s,
                       uniform_s(wafer_run_3dice, ice, GRID, 500), 1);
    full_against_3dice("Uniform, 128 x 128, 1 ms steps", fine_s,
                       uniform_s(wafer_run_3dice, ice, FINE_GRID, 120), 5);
    full_mould(ice);
}

/** Whole commands with an empty cache, from the most symmetric wafer to one with no symmetry. */
static void first_runs(void) {
    static const struct {
        const char *what, *preset, *setting;
    } cases[] = {
        {"The default wafer", "mixtral", "thermal.fill=mould"},
        {"The same with a hot spot off each tile's axes", "mixtral",
         "thermal={fill: mould, tile: {hot_spots: [{x: 0 mm, y: 0 mm, width: 12.5 mm, height: 6.25 "
         "mm, share: 25 %}]}}"},
        {"`package-2.5d`", "package-2.5d", "thermal.layout=custom"},
        {"`package-lid`", "package-lid", "thermal.layout=tile"},
    };
    table_start("The first run on a package with mould, on two threads");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const measurement run =
            MEASURE(1, "thermal", cases[i].preset, "--set", cases[i].setting, "--set",
                    "thermal={cache: off, power_trace: {phases: [[20 ms, 700 W], [20 ms, 84 W]]}}",
                    "-j", "2");
        row_text(cases[i].what,
                 text_of("%s s; %s s of CPU; %.0f cells", figure_of(run.wall_s),
                         figure_of(run.cpu_s), measured_number(&run, "thermal.cells")),
                 "at most 2 s", run.wall_s <= 2);
    }
}

int main(void) {
    char *hotspot = find_peer("RINGDRIFT_HOTSPOT"), *ice = find_peer("RINGDRIFT_3DICE");
    if (setenv("OMP_NUM_THREADS", "1", 1) != 0 || setenv("OPENBLAS_NUM_THREADS", "1", 1) != 0)
        give_up("cannot set", "the number of threads");
    scratch_enter();

    /* First, since a child's peak memory is never reported below this program's own. */
    table_start("Memory of `solver: full`");
    table_details(true);
    full_memory(false);
    full_memory(true);

    first_runs();
    default_solver(hotspot, ice);
    full_solver(ice);
    free(hotspot);
    free(ice);
    return table_end();
}
