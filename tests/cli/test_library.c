#include "tests/cli/program.h"

#include <ringdrift/ringdrift.h>

#include <glib.h>

static void the_library_gives_what_the_program_does(void **state) {
    (void)state;
    const program_output program =
        RUN("stalls", "tile-qwen", "--set", "photonics.tuner.rate=0.03 K/ms", "--json");
    rdr_scenario *scenario = NULL;
    rdr_result *result = NULL;
    ASSERT_OK(rdr_load("tile-qwen", &scenario, &test_error));
    ASSERT_OK(rdr_set(&scenario, "photonics.tuner.rate", "0.03 K/ms", &test_error));
    ASSERT_REFUSED(rdr_set(&scenario, "photonics.tuner.rate", "5 nm", &test_error), RDR_EINPUT,
                   "5 nm");
    ASSERT_REFUSED(rdr_execute(scenario, "stals", NULL, &result, &test_error), RDR_EINPUT,
                   "stalls");
    ASSERT_REFUSED(rdr_execute(scenario, "merge", NULL, &result, &test_error), RDR_EINPUT, "DIR");
    ASSERT_OK(rdr_execute(scenario, "stalls", NULL, &result, &test_error));
    rdr_release_scenario(scenario);

    char *json = NULL;
    const char *text = NULL;
    double q = 0;
    ASSERT_OK(rdr_read_json(result, &json, &test_error));
    assert_string_equal(json, program.out);
    ASSERT_OK(rdr_read_number(result, "ring.q", &q, &test_error));
    ASSERT(q == 8000);
    ASSERT_OK(rdr_read_string(result, "ring.tuner", &text, &test_error));
    assert_string_equal(text, "thermo-optic");
    ASSERT_OK(rdr_read_string(result, "headline", &text, &test_error));
    ASSERT_CONTAINS(program.out, text);
    ASSERT_REFUSED(rdr_read_number(result, "ring.tuner", &q, &test_error), RDR_EINPUT, "no number");
    ASSERT_REFUSED(rdr_read_string(result, "ring.q", &text, &test_error), RDR_EINPUT, "no text");
    free(json);
    rdr_release_result(result);
}

/* Checks a table's header, its length and its last row against the file that the program wrote. */
static void assert_table_is_file(const rdr_result *result, const char *table, const char *folder) {
    g_auto(GStrv) lines = g_strsplit(file_text(text_of("%s/%s.csv", folder, table)), "\n", -1);
    size_t rows = 0;
    ASSERT_OK(rdr_read_row_count(result, table, &rows, &test_error));
    ASSERT(rows > 0 && g_strv_length(lines) == rows + 2);
    g_auto(GStrv) names = g_strsplit(lines[0], ",", -1), cells = g_strsplit(lines[rows], ",", -1);
    double *values = g_new(double, rows);
    ASSERT(!rdr_list_column(result, table, g_strv_length(names)));
    for (size_t i = 0; names[i]; i++) {
        const char *text = NULL;
        assert_string_equal(rdr_list_column(result, table, i), names[i]);
        ASSERT_OK(rdr_read_column(result, table, names[i], values, rows, &test_error));
        ASSERT_OK(rdr_read_cell_text(result, table, names[i], rows - 1, &text, &test_error));
        ASSERT(text ? strcmp(text, cells[i]) == 0 && isnan(values[rows - 1])
                    : values[rows - 1] == strtod(cells[i], NULL));
    }
    g_free(values);
}

static void every_table_and_timeline_is_in_memory(void **state) {
    (void)state;
    const char *folder = test_scratch("recorded");
    SIMULATE("run", "two-gpus", "-o", folder, "--no-plots");
    rdr_scenario *scenario = NULL;
    rdr_result *result = NULL;
    ASSERT_OK(rdr_load("two-gpus", &scenario, &test_error));
    ASSERT_OK(rdr_record(scenario, "run", &result, &test_error));
    rdr_release_scenario(scenario);

    size_t tables = 0, size = 0;
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(files));)
        tables += g_str_has_suffix(name, ".csv") != 0;
    ASSERT(tables >= 5 && !rdr_list_table(result, tables));
    for (size_t i = 0; i < tables; i++)
        assert_table_is_file(result, rdr_list_table(result, i), folder);
    const char *bytes = NULL;
    ASSERT_OK(rdr_read_attachment(result, "timeline.json", &bytes, &size, &test_error));
    assert_string_equal(bytes, file_text(text_of("%s/timeline.json", folder)));
    ASSERT(size == strlen(bytes) && rdr_list_attachment(result, 1) &&
           !rdr_list_attachment(result, 2));

    double value = 0;
    ASSERT_REFUSED(rdr_read_row_count(result, "heat", &size, &test_error), RDR_EINPUT, "no table");
    ASSERT_REFUSED(rdr_read_column(result, "power", "gpu9", &value, 1, &test_error), RDR_EINPUT,
                   "no column");
    ASSERT_REFUSED(rdr_read_cell_text(result, "account", "part", SIZE_MAX, &bytes, &test_error),
                   RDR_EINPUT, "only 5 rows");
    ASSERT_REFUSED(rdr_read_attachment(result, "field.vtk", &bytes, &size, &test_error), RDR_EINPUT,
                   "no attachment");
    rdr_release_result(result);
}

static bool stop_at_once(void *context, const char *stage, double done, double total) {
    *(int *)context += *stage && done <= total;
    return false;
}

static void a_run_reports_its_progress_and_can_be_cancelled(void **state) {
    (void)state;
    const char *const commands[] = {"run", "stalls", "thermal", "compare"};
    rdr_scenario *scenario = NULL;
    ASSERT_OK(rdr_load("two-gpus", &scenario, &test_error));
    for (size_t i = 0; i < RDR_COUNT(commands); i++) {
        int calls = 0;
        const rdr_execution execution = {.progress = stop_at_once, .progress_context = &calls};
        rdr_result *result = NULL;
        ASSERT_REFUSED(rdr_execute_with(scenario, commands[i], &execution, &result, &test_error),
                       RDR_ECANCELLED, "interrupted");
        ASSERT(calls == 1 && !result);
    }
    rdr_release_scenario(scenario);
}

static double integrate(double time_s, const rdr_monitor *monitor, double *state, void *context) {
    (void)time_s;
    return state[0] += *(const double *)context * monitor->period_s * monitor->error_m;
}

static void a_controller_in_c_runs_the_closed_loop_on_any_number_of_threads(void **state) {
    (void)state;
    static const char varied[] =
        "{base: two-gpus, workload.jitter: 5 %, simulation.max_iterations: 16}";
    SIMULATE(
        "run", test_file("varied.yaml", varied), "--set",
        "photonics.tuner={kind: pi-sampled, loop: {integral_gain: 400 /s, proportional_gain: 0}}");
    double gain_per_s = 400;
    rdr_scenario *defaults = NULL, *scenario = NULL;
    ASSERT_OK(rdr_load(NULL, &defaults, &test_error));
    ASSERT_REFUSED(rdr_set_controller(&defaults, &(rdr_controller){0}, &test_error), RDR_EINPUT,
                   "no function");
    ASSERT_OK(rdr_set_controller(
        &defaults, &(rdr_controller){.function = integrate, .context = &gain_per_s}, &test_error));
    ASSERT_REFUSED(rdr_derive(defaults, "\nq: 1", "typed", NULL, &scenario, &test_error),
                   RDR_EINPUT, "typed:2:q: unknown key");
    ASSERT_OK(rdr_derive(defaults, varied, "typed", NULL, &scenario, &test_error));
    rdr_release_scenario(defaults);

    char *json[2] = {0};
    for (int i = 0; i < 2; i++) {
        rdr_result *result = NULL;
        double slowdown = 0;
        ASSERT_OK(rdr_execute_with(scenario, "run", &(rdr_execution){.threads = 1 + 2 * i}, &result,
                                   &test_error));
        ASSERT_OK(rdr_read_json(result, &json[i], &test_error));
        ASSERT_OK(rdr_read_number(result, "iteration.slowdown", &slowdown, &test_error));
        ASSERT(slowdown > 1.2);
        ASSERT_RELATIVE("slowdown", slowdown, summary_number("iteration.slowdown"), 1e-9);
        rdr_release_result(result);
    }
    assert_string_equal(json[0], json[1]);
    free(json[0]);
    free(json[1]);
    rdr_release_scenario(scenario);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_library_gives_what_the_program_does),
        cmocka_unit_test(every_table_and_timeline_is_in_memory),
        cmocka_unit_test(a_run_reports_its_progress_and_can_be_cancelled),
        cmocka_unit_test(a_controller_in_c_runs_the_closed_loop_on_any_number_of_threads)};
    return RUN_TESTS(tests);
}
