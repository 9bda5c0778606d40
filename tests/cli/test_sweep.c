#include "tests/cli/program.h"

#include "core/file.h"
#include "core/table.h"

#include <glob.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

static const char *grid(void) {
    return test_file(
        "grid.yaml",
        "base: tile-qwen\nsweep:\n  photonics.ring.q: [4000, 8000, 16000]\n"
        "  photonics.tuner.rate: {from: 0.02 K/ms, to: 0.5 K/ms, points: 4, scale: log}\n");
}

static const char *rows_of(const char *folder) {
    return file_text(text_of("%s/sweep.csv", folder));
}

static const char *cell(const char *folder, size_t row, const char *column) {
    const rdr_column_spec spec = {.names = column};
    rdr_table *table = NULL;
    ASSERT_OK(rdr_table_read(text_of("%s/sweep.csv", folder), &spec, 1, &table, &test_error));
    const char *text =
        row < rdr_table_rows(table) ? text_of("%s", rdr_table_text(table, row, 0)) : "";
    rdr_table_free(table);
    return text;
}

static void expect_single_run(const char *folder, const char *scenario, size_t row) {
    const char *q = text_of("photonics.ring.q=%s", cell(folder, row, "photonics.ring.q"));
    SIMULATE("stalls", scenario, "--set", q, "--set",
             text_of("photonics.tuner.rate=%s K/s", cell(folder, row, "photonics.tuner.rate")));
    static const char *const keys[] = {"stalls.count", "stalls.steady_mean_s",
                                       "stalls.required_rate_k_per_s", "energy.tuning_j"};
    for (size_t i = 0; i < RDR_COUNT(keys); i++)
        ASSERT_NEAR(keys[i], strtod(cell(folder, row, keys[i]), NULL), summary_number(keys[i]), 0);
}

static void points_equal_single_runs_to_the_last_digit(void **state) {
    (void)state;
    const char *folder = test_scratch("one");
    SIMULATE("sweep", grid(), "-o", folder, "--no-plots");
    ASSERT(summary_number("sweep.points") == 12 && summary_number("sweep.failed") == 0);
    ASSERT(strncmp(rows_of(folder), "photonics.ring.q,photonics.tuner.rate,stalls.count,", 51) ==
           0);
    assert_string_equal(cell(folder, 7, "photonics.tuner.rate"), "500");
    for (size_t row = 0; row < 12; row++)
        expect_single_run(folder, grid(), row);
}

static void so_do_those_of_the_reference_sweep(void **state) {
    (void)state;
    const char *scenario = test_reference("scenarios/q-rate.yaml"),
               *folder = test_scratch("reference");
    SIMULATE("sweep", scenario, "-o", folder, "--no-plots");
    ASSERT(summary_number("sweep.points") == 1681);
    ASSERT_RELATIVE("Q 8000 at 0.0625 K/ms",
                    strtod(cell(folder, 20 * 41 + 16, "stalls.steady_mean_s"), NULL), 0.05219,
                    0.01);
    for (size_t row = 0; row < 1681; row += 336)
        expect_single_run(folder, scenario, row);
}

static void threads_shards_and_launchers_give_one_table(void **state) {
    (void)state;
    SIMULATE("sweep", grid(), "-o", test_scratch("j1"), "--no-plots", "-j", "1");
    const char *want = rows_of(test_scratch("j1"));
    SIMULATE("sweep", test_scratch("j1/scenario.yaml"), "-o", test_scratch("j2"), "--no-plots",
             "-j", "2");
    assert_string_equal(rows_of(test_scratch("j2")), want);

    const char *parts[] = {test_scratch("s0"), test_scratch("s1"), test_scratch("s2")};
    for (int i = 0; i < 3; i++)
        SIMULATE("sweep", grid(), "-o", parts[i], "--no-plots", "--shard", text_of("%d/3", i));
    ASSERT(summary_number("sweep.done") == 4);
    ASSERT_FAILS(2, "shard 1/3 is missing", "merge", parts[0], parts[2]);
    SIMULATE("merge", parts[2], parts[0], parts[1], "-o", test_scratch("merged"), "--no-plots");
    assert_string_equal(rows_of(test_scratch("merged")), want);
    SIMULATE("sweep", grid(), "-o", test_scratch("other"), "--no-plots", "--shard", "1/3", "--set",
             "thermal.start=idle");
    ASSERT_FAILS(2, "its scenario has \"start: idle\"", "merge", parts[0], test_scratch("other"),
                 parts[2]);

    setenv("SLURM_ARRAY_TASK_COUNT", "2", 1);
    setenv("SLURM_ARRAY_TASK_MIN", "1", 1);
    setenv("PMI_SIZE", "2", 1);
    for (int i = 0; i < 4; i++) {
        setenv("SLURM_ARRAY_TASK_ID", i / 2 ? "2" : "1", 1);
        setenv("PMI_RANK", i % 2 ? "1" : "0", 1);
        SIMULATE("sweep", grid(), "-o", test_scratch("array"), "--no-plots");
    }
    unsetenv("SLURM_ARRAY_TASK_ID");
    unsetenv("PMI_RANK");
    SIMULATE("merge", test_scratch("array"), "-o", test_scratch("array"), "--no-plots");
    assert_string_equal(rows_of(test_scratch("array")), want);
}

static size_t points_saved(const char *folder) {
    glob_t found = {0};
    size_t lines = 0;
    if (glob(text_of("%s/points/*.jsonl", folder), 0, NULL, &found) == 0)
        for (const char *text = file_text(found.gl_pathv[0]); (text = strchr(text, '\n')) != NULL;
             text++)
            lines++;
    globfree(&found);
    return lines;
}

static void a_sweep_resumes_after_a_kill_an_interrupt_and_a_full_disk(void **state) {
    (void)state;
    const char *longer = "sweep.photonics.tuner.rate.points=120", *folder = test_scratch("resumed");
    SIMULATE("sweep", grid(), "--set", longer, "-o", test_scratch("whole"), "--no-plots");

    struct rlimit before, small;
    ASSERT(getrlimit(RLIMIT_FSIZE, &before) == 0);
    small = (struct rlimit){30000, before.rlim_max};
    ASSERT(setrlimit(RLIMIT_FSIZE, &small) == 0);
    const program_output full = RUN("sweep", grid(), "--set", longer, "-o", folder, "--no-plots");
    ASSERT(setrlimit(RLIMIT_FSIZE, &before) == 0 && full.status == 1);
    ASSERT_CONTAINS(full.err, "the same command resumes");

    static const int signals[] = {SIGKILL, SIGINT};
    for (size_t i = 0; i < RDR_COUNT(signals); i++) {
        const size_t saved = points_saved(folder);
        const char *argv[] = {RDR_PROGRAM, "sweep",      grid(), "--set", longer, "-o",
                              folder,      "--no-plots", "-q",   "-j",    "1",    NULL};
        pid_t child = 0;
        int status = 0;
        ASSERT(saved > 0 &&
               posix_spawn(&child, RDR_PROGRAM, NULL, NULL, (char *const *)argv, environ) == 0);
        for (int wait = 0;
             wait < 60000 && points_saved(folder) < saved + 3 && points_saved(folder) < 360; wait++)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        kill(child, signals[i]);
        ASSERT(waitpid(child, &status, 0) == child);
    }
    ASSERT_CONTAINS(RUN("sweep", grid(), "--set", longer, "-o", folder, "--no-plots").err,
                    "resumed:");
    ASSERT(strcmp(rows_of(folder), rows_of(test_scratch("whole"))) == 0);
}

static void nothing_stale_is_reused(void **state) {
    (void)state;
    const char *folder = test_scratch("stale");
    const char *scenario = test_file(
        "traced.yaml",
        "photonics: {temperature_trace: t.csv}\nsweep: {photonics.ring.q: [4000, 8000]}\n");
    test_file("t.csv", "time_ms,a\n0,50\n10,52\n100,52\n");
    SIMULATE("sweep", scenario, "-o", folder, "--no-plots");
    assert_string_equal(cell(folder, 1, "stalls.count"), "1");
    const program_output again = RUN("sweep", scenario, "-o", folder, "--no-plots", "--set",
                                     "explore.constraints=[stalls.count < 1]");
    ASSERT_CONTAINS(again.err, "resumed: 2 of the 2");
    test_file("t.csv", "time_ms,a\n0,50\n90,52\n100,52\n");
    ASSERT_CONTAINS(RUN("sweep", scenario, "-o", folder, "--no-plots").err, "no point was reused");
    assert_string_equal(cell(folder, 1, "stalls.count"), "0");

    /* An axis under each shared model must rebuild it. */
    const char *axes =
        "sweep={thermal.top.h: [7 W/cm2/K, 3 W/cm2/K], network.link.bandwidth: [1 TB/s, 2 "
        "TB/s], 'workload.phases[0].compute': [50 ms, 20 ms]}";
    SIMULATE("sweep", "two-gpus", "-o", folder, "--no-plots", "--set", "simulation.iterations=2",
             "--set", axes);
    SIMULATE("run", "two-gpus", "--set", "simulation.iterations=2", "--set",
             "thermal.top.h=3 W/cm2/K", "--set", "network.link.bandwidth=2 TB/s", "--set",
             "workload.phases[0].compute=20 ms");
    static const char *const keys[] = {"iteration.mean_s", "iteration.baseline_s",
                                       "stalls.required_rate_k_per_s"};
    for (size_t i = 0; i < RDR_COUNT(keys); i++)
        ASSERT_NEAR(keys[i], strtod(cell(folder, 7, keys[i]), NULL), summary_number(keys[i]), 0);
}

static void write_model(int layers) {
    test_file(
        "model/config.json",
        text_of("{\"model_type\": \"llama\", \"num_hidden_layers\": %d, \"hidden_size\": 256, "
                "\"intermediate_size\": 512, \"num_attention_heads\": 4, \"vocab_size\": 1000}",
                layers));
}

static void a_changed_model_in_a_folder_is_run_again(void **state) {
    (void)state;
    const char *folder = test_scratch("models");
    ASSERT(mkdir(test_scratch("model"), 0777) == 0);
    const char *scenario =
        test_file("folder.yaml",
                  "workload: {model: ./model, plan: {dp: 2, tp: 1, pp: 1, ep: 1}}\n"
                  "explore: {command: network}\nsweep: {workload.plan.microbatches: [1, 2]}\n");
    for (int layers = 2; layers <= 3; layers++) {
        write_model(layers);
        SIMULATE("sweep", scenario, "-o", folder, "--no-plots");
        assert_string_equal(cell(folder, 1, "workload.layers"), text_of("%d", layers));
    }
}

static void a_failed_point_is_a_row_and_a_slip_is_refused(void **state) {
    (void)state;
    const char *folder = test_scratch("failing");
    SIMULATE("sweep", grid(), "--set", "photonics.budget={ber: 1e-12}", "-o", folder, "--no-plots");
    ASSERT(summary_number("sweep.failed") == 8);
    ASSERT_CONTAINS(cell(folder, 11, "status"), "does not close at Q 16000");
    assert_string_equal(cell(folder, 4, "status"), "ok");
    static const char *const slips[][2] = {
        {"photonics.ring.qq: [1]", "slip.yaml:3: sweep.photonics.ring.qq"},
        {"photonics.tuner.rate: [1 K/ms, 5 nm]",
         "slip.yaml:3:sweep.photonics.tuner.rate: \"5 nm\" is a length"},
        {"photonics.ring.q: {from: 0, to: 9, points: 3, scale: log}", "above 0"},
        {"photonics.ring.q: {from: 10, to: 99, point: 3}", "the nearest is points"},
        {"photonics.ring.q: {from: 10, to: 99, points: 1e9}", "limit of 1000000"},
        {"photonics.tuner.kind: {from: 1, to: 2, points: 2}", "is no number"},
        {"photonics.tuner.kind: [idael]", "expected none, ideal"},
        {"photonics.ring.q: []", "0 values"}};
    for (size_t i = 0; i < RDR_COUNT(slips); i++)
        ASSERT_FAILS(
            2, slips[i][1], "sweep",
            test_file("slip.yaml", text_of("base: tile-qwen\nsweep:\n  %s\n", slips[i][0])));
    ASSERT_FAILS(2, "the nearest is stalls.count", "sweep", grid(), "--set",
                 "explore.constraints=[stalls.cuont < 3]");
}

/* The linewidth is the wavelength over Q, so its percentiles are known, and the rate has no part.
 */
static void distributions_give_percentiles_and_a_ranking(void **state) {
    (void)state;
    const char *draws =
        "sweep={photonics.tuner.rate: {distribution: uniform, from: 0.1 K/ms, to: 1 K/ms}, "
        "photonics.ring.q: {distribution: normal, mean: 8000, sd: 500}}";
    SIMULATE("sweep", "--set", "explore={command: ring, samples: 200, plot: [ring.linewidth_m]}",
             "--set", draws);
    const json_t *width = json_object_get(summary_find("uncertainty"), "ring.linewidth_m");
    ASSERT_RELATIVE("median", json_number_value(json_object_get(width, "p50")), 1550e-9 / 8000,
                    0.001);
    ASSERT_RELATIVE("95th", json_number_value(json_object_get(width, "p95")),
                    1550e-9 / (8000 - 1.645 * 500), 0.005);
    const json_t *ranking = json_object_get(width, "ranking");
    assert_string_equal(json_string_value(json_object_get(json_array_get(ranking, 0), "key")),
                        "photonics.ring.q");
    ASSERT_NEAR("first",
                json_number_value(json_object_get(json_array_get(ranking, 0), "rank_correlation")),
                -1, 1e-9);
    ASSERT_NEAR("second",
                json_number_value(json_object_get(json_array_get(ranking, 1), "rank_correlation")),
                0, 0.2);
}

static void the_front_is_what_brute_force_finds(void **state) {
    (void)state;
    const char *folder = test_scratch("front");
    const char *choice =
        "explore={constraints: [stalls.count > 0], objectives: [min stalls.max_s, max "
        "ring.margin_db, min energy.tuning_j]}";
    SIMULATE("sweep", grid(), "-o", folder, "--set", choice);
    double costs[12][3];
    bool feasible[12];
    for (size_t row = 0; row < 12; row++) {
        feasible[row] = strtod(cell(folder, row, "stalls.count"), NULL) > 0;
        const char *margin = cell(folder, row, "ring.margin_db");
        costs[row][0] = strtod(cell(folder, row, "stalls.max_s"), NULL);
        costs[row][1] = *margin ? -strtod(margin, NULL) : INFINITY;
        costs[row][2] = strtod(cell(folder, row, "energy.tuning_j"), NULL);
    }
    for (size_t row = 0; row < 12; row++) {
        bool on_front = feasible[row];
        for (size_t other = 0; other < 12; other++) {
            const double *a = costs[other], *b = costs[row];
            on_front &= !(feasible[other] && a[0] <= b[0] && a[1] <= b[1] && a[2] <= b[2] &&
                          (a[0] < b[0] || a[1] < b[1] || a[2] < b[2]));
        }
        assert_string_equal(cell(folder, row, "pareto"), on_front ? "1" : "0");
    }
    ASSERT_CONTAINS(file_text(test_scratch("front/map-1.svg")), "link budget does not close");
    ASSERT_CONTAINS(file_text(test_scratch("front/map-1.svg")), "stall-free");
}

static void a_ring_that_never_recovers_and_a_dead_link_are_not_recommended(void **state) {
    (void)state;
    const char *folder = test_scratch("never");
    SIMULATE("sweep", "--set",
             "thermal={layout: tile, start: idle, power_trace: {phases: [[1 s, 700 W]]}}", "-o",
             folder, "--no-plots", "--set",
             "sweep={photonics.ring.q: [2000, 8000], photonics.tuner.kind: [none, thermo-optic]}",
             "--set", "explore.constraints=[stalls.max_s < 1 s]");
    ASSERT_CONTAINS(file_text(text_of("%s/points.csv", folder)), "a stall never ends");
    for (size_t row = 0; row < 4; row++)
        assert_string_equal(cell(folder, row, "pareto"), row == 3 ? "1" : "0");
}

static void limit_finds_the_required_rate_and_both_ends_of_a_window(void **state) {
    (void)state;
    SIMULATE("stalls", "tile-qwen");
    const double required = summary_number("stalls.required_rate_k_per_s");
    SIMULATE("limit", "tile-qwen");
    ASSERT(summary_number("limit.value") >= required * 0.9999 &&
           summary_number("limit.value") <= required * 1.003);
    SIMULATE("limit", "tile-qwen", "--set",
             "photonics={ring: {fsr: 10 um}, link: {noise_bandwidth: 0 Hz}}", "--set",
             "limit={key: photonics.ring.q, target: ring.margin_db >= 0, tolerance: 1e-5}");
    ASSERT(summary_number("limit.crossing_count") == 2);
    ASSERT_NEAR("lowest Q", summary_number("limit.crossings.0.met_at"), 4337, 1);
    ASSERT_NEAR("highest Q", summary_number("limit.crossings.1.met_at"), 11200, 1);
    ASSERT_FAILS(2, "gives no number", "limit", "tile-qwen", "--set",
                 "limit.target=iteration.slowdown < 2");
}

static void limit_takes_an_endless_stall_or_life_as_infinite(void **state) {
    (void)state;
    SIMULATE("limit", "tile-mixtral", "--set",
             "limit={target: stalls.max_s <= 20 ms, from: 1e-6 K/ms, to: 1 K/ms}");
    ASSERT(!summary_flag("limit.met_at_from") && summary_flag("limit.met_at_to"));
    /* Steps of 67 nm are never written. */
    SIMULATE("limit", "tile-mixtral", "--set",
             "photonics.tuner={kind: ferroelectric-quantised, ferroelectric: {states: 16}}",
             "--set",
             "limit={key: photonics.tuner.ferroelectric.range, from: 1 nm, to: 1 um, points: 2}",
             "--set", "limit.target=endurance.iterations_to_first_failure >= 1e9");
    ASSERT(!summary_flag("limit.met_at_from") && summary_flag("limit.met_at_to"));
}

static void a_figure_that_the_command_lacks_meets_no_constraint(void **state) {
    (void)state;
    const char *axis = "sweep.photonics.ring.q=[8000, 9000]";
    static const char *const asked[] = {
        "explore={command: stalls, constraints: [endurance.iterations_to_first_failure >= 1e30]}",
        "explore={command: ring, constraints: [population.yield >= 1]}"};
    for (size_t i = 0; i < RDR_COUNT(asked); i++) {
        SIMULATE("sweep", "tile-qwen", "--set", axis, "--set", asked[i]);
        ASSERT_NEAR(asked[i], summary_number("sweep.feasible"), 0, 0);
        ASSERT_CONTAINS(RUN("sweep", "tile-qwen", "--set", axis, "--set", asked[i]).err,
                        "so no point has one");
    }
    ASSERT_FAILS(2, "gives no number", "limit", "tile-qwen", "--set", "explore.command=stalls",
                 "--set", "limit={points: 2, target: endurance.days_to_first_failure >= 1}");
}

static void a_constraint_takes_the_unit_that_a_table_shows(void **state) {
    (void)state;
    /* Each of the two GPUs sends the other 8 GB. */
    SIMULATE(
        "sweep", "two-gpus", "--set", "sweep.network.link.latency=[1 us, 2 us]", "--set",
        "explore={command: network, constraints: [network.bytes > 15 GB, network.bytes < 17 GB]}");
    ASSERT_NEAR("feasible", summary_number("sweep.feasible"), 2, 0);
}

static void what_never_ends_is_not_shown_as_zero(void **state) {
    (void)state;
    const char *out =
        RUN("sweep", "tile-mixtral", "--set", "sweep.photonics.tuner.rate=[1e-6 K/ms, 0.0625 K/ms]")
            .out;
    ASSERT_CONTAINS(out, "over 1 point, and is infinite at 1 more");
    ASSERT(!strstr(out, " 0 s"));
    out = RUN("sweep", "two-gpus", "--set", "sweep.photonics.ring.q=[8000, 9000]", "--set",
              "explore.plot=[endurance.iterations_to_first_failure]")
              .out;
    ASSERT_CONTAINS(out, "Iterations to first failure is infinite at all 2 points");
}

static void the_required_rate_follows_the_link_budget(void **state) {
    (void)state;
    const char *path = test_file("ber.yaml", "base: two-gpus\nphotonics: {budget: {ber: 1e-12}}\n");
    SIMULATE("run", path, "--set", "photonics.link.laser_power=2 mW");
    const double weak = summary_number("stalls.required_rate_k_per_s");
    /* More light widens the budget, so a slower tuner will do at one of the points. */
    SIMULATE("sweep", path, "--set", "sweep.photonics.link.laser_power=[2 mW, 8 mW]", "--set",
             text_of("explore.constraints=[stalls.required_rate_k_per_s < %g]", 0.99 * weak));
    ASSERT_NEAR("feasible", summary_number("sweep.feasible"), 1, 0);
}

static void a_refined_sweep_finds_the_same_designs_with_fewer_runs(void **state) {
    (void)state;
    const char *scenario = test_file(
        "map.yaml",
        "base: two-gpus\nsimulation: {iterations: 2, cliff_probe: 0}\n"
        "sweep: {photonics.ring.q: {from: 4000, to: 16000, points: 6, scale: log},\n"
        "        photonics.tuner.rate: {from: 0.05 K/ms, to: 2 K/ms, points: 13, scale: log}}\n"
        "explore: {constraints: [iteration.slowdown <= 1.05]}\n");
    SIMULATE("sweep", scenario);
    const double feasible = summary_number("sweep.feasible");
    ASSERT(feasible > 6 && feasible < 72);
    const char *folder = test_scratch("map");
    SIMULATE("sweep", scenario, "--set", "explore.refine=2", "-o", folder, "--no-plots");
    ASSERT(summary_number("sweep.feasible") == feasible &&
           summary_number("sweep.interpolated") >= 39);
    SIMULATE("merge", folder);
    ASSERT(summary_number("sweep.feasible") == feasible && summary_number("sweep.done") == 78);
    ASSERT_FAILS(2, "needs explore.constraints", "sweep", "q-rate", "--set", "explore.refine=1");
}

static void sensitivity_agrees_with_runs_and_ranks_the_inputs(void **state) {
    (void)state;
    SIMULATE("run", "two-gpus", "--set", "photonics.tuner.heater.crosstalk=10%", "--set",
             "simulation.iterations=3");
    const double with_crosstalk = summary_number("iteration.slowdown");
    const char *inputs = "sensitivity={inputs: [photonics.tuner.rate, "
                         "photonics.tuner.heater.crosstalk, photonics.link.loss], samples: 8}";
    SIMULATE("sensitivity", "two-gpus", "--set", "simulation.iterations=3", "--set", inputs);
    assert_string_equal(json_string_value(summary_find("sensitivity.measure_first.0.key")),
                        "photonics.tuner.rate");
    ASSERT(summary_number("sensitivity.inputs.0.at_high.slowdown") == 1);
    ASSERT(summary_number("sensitivity.inputs.1.at_high.slowdown") == with_crosstalk);
    ASSERT(summary_number("sensitivity.inputs_without_effect") == 1);
    ASSERT(summary_number("sensitivity.band.slowdown_low") == 1 &&
           summary_number("sensitivity.band.slowdown_high") > 1.5);
    ASSERT_FAILS(2, "names no key that has a range", "sensitivity", "two-gpus", "--set",
                 "sensitivity.inputs=[simulation.seed]");
}

static void a_presets_value_is_an_assumption_and_the_users_own_is_known(void **state) {
    (void)state;
    const char *file = test_file("study.yaml", "base: two-gpus\n"
                                               "workload: {power: {communication: idle}}\n"
                                               "simulation: {iterations: 2}\n"
                                               "sensitivity:\n"
                                               "  inputs: [workload.power.communication]\n"
                                               "  samples: 0\n");
    SIMULATE("run", file, "--set", "workload.power.communication=403.5 W");
    const double at_high = summary_number("iteration.slowdown");
    SIMULATE("sensitivity", file);
    ASSERT(summary_number("sensitivity.inputs.0.at_high.slowdown") == at_high &&
           summary_number("sensitivity.given.slowdown") != at_high);
    ASSERT_CONTAINS(RUN("run", file, "--json").out, "workload.power.communication: idle");
    ASSERT_FAILS(2, "names no key", "sensitivity", file, "--set",
                 "workload.power.communication=201 W");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_equal_single_runs_to_the_last_digit),
        cmocka_unit_test(so_do_those_of_the_reference_sweep),
        cmocka_unit_test(threads_shards_and_launchers_give_one_table),
        cmocka_unit_test(a_sweep_resumes_after_a_kill_an_interrupt_and_a_full_disk),
        cmocka_unit_test(nothing_stale_is_reused),
        cmocka_unit_test(a_changed_model_in_a_folder_is_run_again),
        cmocka_unit_test(a_failed_point_is_a_row_and_a_slip_is_refused),
        cmocka_unit_test(distributions_give_percentiles_and_a_ranking),
        cmocka_unit_test(the_front_is_what_brute_force_finds),
        cmocka_unit_test(a_ring_that_never_recovers_and_a_dead_link_are_not_recommended),
        cmocka_unit_test(limit_finds_the_required_rate_and_both_ends_of_a_window),
        cmocka_unit_test(limit_takes_an_endless_stall_or_life_as_infinite),
        cmocka_unit_test(a_figure_that_the_command_lacks_meets_no_constraint),
        cmocka_unit_test(a_constraint_takes_the_unit_that_a_table_shows),
        cmocka_unit_test(what_never_ends_is_not_shown_as_zero),
        cmocka_unit_test(the_required_rate_follows_the_link_budget),
        cmocka_unit_test(a_refined_sweep_finds_the_same_designs_with_fewer_runs),
        cmocka_unit_test(sensitivity_agrees_with_runs_and_ranks_the_inputs),
        cmocka_unit_test(a_presets_value_is_an_assumption_and_the_users_own_is_known),
    };
    return RUN_TESTS(tests);
}
