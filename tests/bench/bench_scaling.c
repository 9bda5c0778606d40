/* How CPU time and peak memory grow with ten times the GPUs, layers, trace rows or sweep points.
 * The target for both is the growth of the work itself. */
#include "tests/bench/measure.h"
#include "tests/bench/scratch.h"

#include <math.h>
#include <string.h>

enum { SMALL, LARGE, SIZES, GROWTH = 10 };
enum { MOST_REPEATS = 7, ENOUGH_S = 2 };
enum { ROWS = 10000, TRACE_GPUS = 16, RATES = 10, POINTS = 300, LAYERS = 4 };

/* Every case is a scenario file at each size. */
static const char *const scenarios[SIZES] = {"small.yaml", "large.yaml"};
static const char *const folders[SIZES] = {"small", "large"};

typedef enum { NO_FILES, NEW_FOLDER, SAME_FOLDER, FROM_FOLDER } folder_use;

typedef struct {
    const char *what;
    double growth;
} work;

static int scaled(int count, int size) {
    return size == LARGE ? GROWTH * count : count;
}

static void write_scenario(int size, const char *text) {
    FILE *file = scratch_create(scenarios[size]);
    fputs(text, file);
    scratch_close(file);
}

/* Without plots, whose fixed cost would hide the growth. */
static measurement run_once(const char *command, int size, folder_use use) {
    if (use == NO_FILES) return MEASURE(1, command, scenarios[size], "-j", "1");
    const char *source = use == FROM_FOLDER ? folders[size] : scenarios[size];
    const char *out = use == FROM_FOLDER ? "merged" : folders[size];
    if (use != SAME_FOLDER) scratch_remove(out);
    return MEASURE(1, command, source, "-o", out, "--no-plots", "-j", "1");
}

static const char *change(const double *cost, const char *unit) {
    return text_of("%s to %s %s, %s times", figure_of(cost[SMALL]), figure_of(cost[LARGE]), unit,
                   figure_of(cost[LARGE] / cost[SMALL]));
}

/* The least of a few runs of each size in turn, since noise only adds time. */
static void compare(const char *what, const char *command, folder_use use, work done) {
    double cpu_s[SIZES] = {INFINITY, INFINITY}, peak_mib[SIZES] = {INFINITY, INFINITY}, spent_s = 0;
    for (int repeat = 0; repeat < MOST_REPEATS && spent_s < ENOUGH_S; repeat++)
        for (int size = 0; size < SIZES; size++) {
            const measurement run = run_once(command, size, use);
            cpu_s[size] = fmin(cpu_s[size], run.cpu_s);
            peak_mib[size] = fmin(peak_mib[size], run.peak_mib);
            spent_s += run.cpu_s;
            /* A child's peak memory is never reported below this program's own. */
            json_decref(run.summary);
        }
    row_text(what, text_of("%s; %s", change(cpu_s, "s"), change(peak_mib, "MiB")),
             text_of("at most %s times, as the %s", figure_of(done.growth), done.what),
             cpu_s[LARGE] <= done.growth * cpu_s[SMALL] &&
                 peak_mib[LARGE] <= done.growth * peak_mib[SMALL]);
}

static void compare_with_and_without_files(const char *command, const char *input, work done) {
    table_details(strcmp(command, "run") != 0 && strcmp(command, "sweep") != 0);
    compare(text_of("`%s`%s", command, input), command, NO_FILES, done);
    table_details(true);
    compare(text_of("`%s`%s with `-o`", command, input), command, NEW_FOLDER, done);
}

static void compare_workloads(const char *what, const char *key) {
    static const char *const commands[] = {"workload", "network", "thermal", "stalls", "run"};
    double amount[SIZES];
    for (int size = 0; size < SIZES; size++) {
        const measurement run = run_once("network", size, NO_FILES);
        amount[size] = measured_number(&run, key);
    }
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        compare_with_and_without_files(commands[i], "",
                                       (work){what, amount[LARGE] / amount[SMALL]});
}

static void write_workload(int size, const char *workload) {
    write_scenario(size,
                   text_of("base: mixtral\nworkload: %s\nsimulation: {iterations: 2}\n", workload));
}

static void more_gpus(void) {
    table_start("From 256 to 2560 GPUs");
    for (int size = 0; size < SIZES; size++)
        write_workload(size, text_of("{plan: {dp: %d}}", scaled(2, size)));
    compare_workloads("flows", "network.flows");
}

static void more_layers(void) {
    table_start(text_of("From %d to %d layers", LAYERS, GROWTH * LAYERS));
    for (int size = 0; size < SIZES; size++)
        write_workload(size, text_of("{model: mixtral-8x22b, layers: %d}", scaled(LAYERS, size)));
    compare_workloads("tasks", "workload.tasks");
}

static double square_wave_w(int row_number, int gpu) {
    return (row_number + 2 * gpu) % 40 < 20 ? 700 : 84;
}

static double sine_wave_c(int row_number, int gpu) {
    return 60 + 6 * sin((row_number + 5 * gpu) * M_PI / 50);
}

/* A row a millisecond. `setting` is the scenario up to the trace's path. */
static void write_traces(const char *setting, const char *column, double (*value)(int, int)) {
    for (int size = 0; size < SIZES; size++) {
        const char *path = text_of("%s.csv", folders[size]);
        FILE *file = scratch_create(path);
        fputs("time_s", file);
        for (int gpu = 0; gpu < TRACE_GPUS; gpu++)
            fprintf(file, ",%s%d", column, gpu);
        for (int i = 0; i <= scaled(ROWS, size); i++) {
            fprintf(file, "\n%.3f", 1e-3 * i);
            for (int gpu = 0; gpu < TRACE_GPUS; gpu++)
                fprintf(file, ",%.5g", value(i, gpu));
        }
        fputc('\n', file);
        scratch_close(file);
        write_scenario(size, text_of("%s %s\n", setting, path));
    }
}

static void more_rows(void) {
    table_start(text_of("From %d to %d rows of a trace", ROWS, GROWTH * ROWS));
    const work rows = {"rows", GROWTH};
    write_traces("thermal:\n  power_trace:", "gpu", square_wave_w);
    compare_with_and_without_files("thermal", "", rows);
    compare_with_and_without_files("stalls", " under power", rows);
    write_traces("photonics:\n  temperature_trace:", "pic", sine_wave_c);
    compare_with_and_without_files("stalls", " under temperatures", rows);
}

/* Each point is one pulse on one tile, so that the sweep's own cost shows. */
static void more_points(void) {
    table_start(text_of("From %d to %d points of a sweep", POINTS, GROWTH * POINTS));
    for (int size = 0; size < SIZES; size++)
        write_scenario(
            size, text_of("thermal:\n  layout: tile\n  power_trace:\n"
                          "    phases: [[20 ms, 700 W], [20 ms, 84 W]]\n"
                          "sweep:\n  photonics.ring.q: {from: 2000, to: 32000, points: %d}\n"
                          "  photonics.tuner.rate: {from: 0.03 K/ms, to: 1 K/ms, points: %d}\n",
                          scaled(POINTS / RATES, size), RATES));
    const work points = {"points", GROWTH};
    compare_with_and_without_files("sweep", "", points);
    compare("The same resumed, with every point saved", "sweep", SAME_FOLDER, points);
    compare("`merge` of that folder", "merge", FROM_FOLDER, points);
}

int main(void) {
    scratch_enter();
    more_gpus();
    more_layers();
    more_rows();
    more_points();
    return table_end();
}
