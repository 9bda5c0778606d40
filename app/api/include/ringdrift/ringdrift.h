/** ringdrift as a library. Link with `pkg-config --cflags --libs ringdrift`, or in CMake with
 *  `find_package(ringdrift)` and `ringdrift::ringdrift`. It prints nothing, and it turns off GSL's
 *  error handler for the whole process. The optimisers clear GLPK's hooks on their threads, and
 *  FFTW's planner must not run on another thread during a call. Outputs are written only on
 *  success. */
#ifndef RINGDRIFT_RINGDRIFT_H
#define RINGDRIFT_RINGDRIFT_H

#include <ringdrift/controller.h>
#include <ringdrift/status.h>

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

const char *rdr_version(void);
/** Each gives the name at `index`, counted from 0, or NULL past the last. */
const char *rdr_list_command(size_t index);
const char *rdr_list_preset(size_t index);
/** A line on the preset at `index`. */
const char *rdr_describe_preset(size_t index);

typedef struct rdr_scenario rdr_scenario; /**< Threads may run one at once, but not set it. */
typedef struct rdr_result rdr_result;

/** @param source  A YAML or JSON file, a preset's name, or NULL for the defaults alone. */
rdr_status rdr_load(const char *source, rdr_scenario **scenario, rdr_error *err);
/** As `--set KEY=VALUE`: the value is YAML, with its unit. It replaces `*scenario`. Keys that are
 *  valid only together are set as one map: key "workload.plan", value "{dp: 1, ep: 16}". */
rdr_status rdr_set(rdr_scenario **scenario, const char *key, const char *value, rdr_error *err);
/** Lays YAML or JSON `text` over `scenario` as a file lies over its base, and gives a new one.
 *  @param name    Stands for the file in messages.
 *  @param folder  What its paths are relative to; NULL for the working directory. */
rdr_status rdr_derive(const rdr_scenario *scenario, const char *text, const char *name,
                      const char *folder, rdr_scenario **derived, rdr_error *err);
/** Copies `controller`, and sets `photonics.tuner.kind` to `custom` or `ferroelectric-custom`,
 * which call its function every `photonics.tuner.loop.sample_period`. It replaces `*scenario`. */
rdr_status rdr_set_controller(rdr_scenario **scenario, const rdr_controller *controller,
                              rdr_error *err);
/** A key's single value: as it was written, which is valid as long as the scenario, and as a number
 *  in SI. They are NULL and NaN where there is none. */
rdr_status rdr_read_setting(const rdr_scenario *scenario, const char *key, const char **text,
                            double *number, rdr_error *err);
/** Every key under `key` ("" for all) as YAML, which the caller frees with `free`. */
rdr_status rdr_read_yaml(const rdr_scenario *scenario, const char *key, char **yaml,
                         rdr_error *err);

/** Runs any command that takes a scenario, such as "run", "stalls" or "sweep".
 *  @param folder  Where the files and plots go; NULL writes none. */
rdr_status rdr_execute(const rdr_scenario *scenario, const char *command, const char *folder,
                       rdr_result **result, rdr_error *err);

/** Runs a command and writes nothing, but keeps every table, timeline and attachment in the result.
 *  `rdr_execute` without a folder is faster, and keeps only the summary and the short tables. */
rdr_status rdr_record(const rdr_scenario *scenario, const char *command, rdr_result **result,
                      rdr_error *err);

/** Is told where a run is, at its first report and then up to 20 times a second, from one of the
 *  run's threads at a time. `total` is 0 where it is unknown, and `stage` lasts only for the call.
 *  Returning false ends the run with RDR_ECANCELLED. */
typedef bool (*rdr_progress_function)(void *context, const char *stage, double done, double total);

/** How to run a command. All zero is `rdr_execute` without a folder. */
typedef struct {
    const char *const *files; /**< For a command that takes files, such as "fit". */
    size_t file_count;
    const char *folder; /**< Where the files go; NULL writes none. */
    bool records;       /**< As `rdr_record`. A folder or `plots` implies it. */
    bool plots;         /**< Keeps the plots' data, and draws them if there is a folder. */
    int threads;        /**< 0 is OpenMP's default. */
    rdr_progress_function progress;
    void *progress_context;
} rdr_execution;

rdr_status rdr_execute_with(const rdr_scenario *scenario, const char *command,
                            const rdr_execution *execution, rdr_result **result, rdr_error *err);

/** Reads the summary at a dotted key such as "iteration.mean_s"; a list's items are numbered from
 *  0. Numbers are in SI, a flag is 0 or 1, and null is NaN. RDR_EINPUT if it holds no number. */
rdr_status rdr_read_number(const rdr_result *result, const char *key, double *value,
                           rdr_error *err);
/** The same for text, "headline" included. It is valid as long as the result. */
rdr_status rdr_read_string(const rdr_result *result, const char *key, const char **text,
                           rdr_error *err);
/** The whole summary, which the caller frees with `free`. */
rdr_status rdr_read_json(const rdr_result *result, char **json, rdr_error *err);
/** The headline and the short table that the program prints, which the caller frees with `free`. */
rdr_status rdr_read_overview(const rdr_result *result, char **text, rdr_error *err);

/* A table has the name and the columns of its CSV file: "temperature" is temperature.csv. Any other
 * data file, such as "timeline.json", is an attachment. Names, texts and bytes are valid as long as
 * the result. */

/** Each gives the name at `index`, counted from 0, or NULL past the last. */
const char *rdr_list_table(const rdr_result *result, size_t index);
const char *rdr_list_column(const rdr_result *result, const char *table, size_t index);
const char *rdr_list_attachment(const rdr_result *result, size_t index);
const char *rdr_list_plot(const rdr_result *result, size_t index);
/** The title and the caption of the plot at `index`; either may be NULL. */
void rdr_describe_plot(const rdr_result *result, size_t index, const char **title,
                       const char **caption);

rdr_status rdr_read_row_count(const rdr_result *result, const char *table, size_t *rows,
                              rdr_error *err);
/** Copies a column's first `count` rows into `values`. A cell that holds text gives NaN. */
rdr_status rdr_read_column(const rdr_result *result, const char *table, const char *column,
                           double *values, size_t count, rdr_error *err);
enum { RDR_HOLDS_REALS = 1, RDR_HOLDS_INTEGERS = 2, RDR_HOLDS_TEXT = 4 };
/** Copies a whole table into `values`, row after row, and for each column sets `holds` to the sum
 * of what its cells hold. A cell that holds text gives NaN. */
rdr_status rdr_read_table(const rdr_result *result, const char *table, double *values, int *holds,
                          rdr_error *err);
/** A cell that holds a number gives NULL. */
rdr_status rdr_read_cell_text(const rdr_result *result, const char *table, const char *column,
                              size_t row, const char **text, rdr_error *err);
/** A NUL follows the `*size` bytes. */
rdr_status rdr_read_attachment(const rdr_result *result, const char *name, const char **bytes,
                               size_t *size, rdr_error *err);
/** The bytes of report.bin, which the caller frees with `free`. The command "plot" draws the plots
 *  of a folder that holds this file. */
rdr_status rdr_read_plot_data(const rdr_result *result, char **bytes, size_t *size, rdr_error *err);

/** Both accept NULL. A result may outlive its scenario. */
void rdr_release_scenario(rdr_scenario *scenario);
void rdr_release_result(rdr_result *result);

/** Loads, sets, runs and reads the summary in one call, as `ringdrift COMMAND SCENARIO --set ... -o
 * FOLDER --json`.
 *  @param scenario      A file or a preset's name; NULL for the defaults alone.
 *  @param sets          `set_count` texts of the form KEY=VALUE.
 *  @param folder        Where the files and plots go; NULL writes none.
 *  @param summary_json  On success the summary, which the caller frees with `free`. */
rdr_status rdr_simulate(const char *command, const char *scenario, const char *const *sets,
                        size_t set_count, const char *folder, char **summary_json, rdr_error *err);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
