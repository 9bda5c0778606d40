/* What users type: scenarios, command lines, and the values in both. */
#include "app/cli/arguments.h"
#include "app/cli/launcher.h"
#include "app/scenario/axes.h"
#include "app/session/constraint.h"
#include "app/sweep/choice.h"
#include "tests/fuzz/readers.h"
#include "tests/fuzz/scratch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const rdr_scenario *fuzz_small_scenario(void) {
    static rdr_scenario *scenario;
    rdr_error err;
    if (!scenario && rdr_scenario_load("two-gpus", NULL, 0, &scenario, &err) != RDR_OK)
        fuzz_fail("%s", err.message);
    return scenario;
}

static void expect_to_load_again(const fuzz_input *in, const rdr_scenario *scenario) {
    char *first = NULL, *second = NULL;
    rdr_scenario *again = NULL;
    rdr_error err;
    if (rdr_scenario_resolve(scenario, "", &first, &err) != RDR_OK ||
        rdr_scenario_load(fuzz_write(in->arena, "resolved.yaml", first, strlen(first)), NULL, 0,
                          &again, &err) != RDR_OK ||
        rdr_scenario_resolve(again, "", &second, &err) != RDR_OK)
        fuzz_fail("the resolved scenario does not load: %s", err.message);
    size_t same = 0;
    while (first[same] && first[same] == second[same])
        same++;
    if (first[same] != second[same])
        fuzz_fail("the resolved scenario changes: \"%.80s\" to \"%.80s\"", first + same,
                  second + same);
    rdr_scenario_free(again);
    free(first);
    free(second);
}

static rdr_status expand_sweep(const fuzz_input *in, const rdr_scenario *scenario, rdr_error *err) {
    rdr_sweep_axis *axes = NULL;
    size_t count = 0;
    RDR_TRY(rdr_scenario_axes(scenario, in->arena, &axes, &count, err));
    return rdr_choice_check(&rdr_scenario_settings(scenario)->explore, err);
}

/* The library's caller may give the same bytes as text, which nothing has decoded. */
static void read_as_text(const fuzz_input *in) {
    const rdr_document document = {rdr_arena_printf(in->arena, "%s", in->bytes), "text", NULL};
    rdr_scenario *scenario = NULL;
    rdr_error ignored;
    if (document.text) rdr_scenario_derive(fuzz_small_scenario(), document, &scenario, &ignored);
    rdr_scenario_free(scenario);
}

rdr_status fuzz_scenario(const fuzz_input *in, rdr_error *err) {
    read_as_text(in);
    rdr_scenario *scenario = NULL;
    RDR_TRY(rdr_scenario_load(in->path[0], NULL, 0, &scenario, err));
    rdr_scenario_unused(scenario, in->notes);
    expect_to_load_again(in, scenario);
    const rdr_status status = expand_sweep(in, scenario, err);
    rdr_scenario_free(scenario);
    return status;
}

static rdr_status apply(const fuzz_input *in, const rdr_arguments *arguments, rdr_error *err) {
    rdr_shard shard;
    if (arguments->shard) RDR_TRY(rdr_shard_parse(arguments->shard, &shard, err));
    if (arguments->set_count == 0) return rdr_fail(err, RDR_EINPUT, "nothing is set");
    rdr_scenario *scenario = NULL;
    RDR_TRY(rdr_scenario_vary(fuzz_small_scenario(), arguments->sets, arguments->set_count,
                              &scenario, err));
    const rdr_status status = expand_sweep(in, scenario, err);
    rdr_scenario_free(scenario);
    return status;
}

enum { MOST_LINES = 30 };

static int split_lines(const fuzz_input *in, char **lines) {
    char *text = rdr_arena_printf(in->arena, "%s", in->bytes);
    int count = 0;
    for (char *rest = NULL, *line = strtok_r(text, "\n", &rest); line && count < MOST_LINES;
         line = strtok_r(NULL, "\n", &rest))
        lines[count++] = line;
    return count;
}

/* NAME=VALUE a line, as the whole environment. */
rdr_status fuzz_launcher(const fuzz_input *in, rdr_error *err) {
    extern char **environ;
    char *variables[MOST_LINES + 1] = {NULL}, **own = environ;
    split_lines(in, variables);
    rdr_shard shard = {0};
    environ = variables;
    const rdr_status status = rdr_shard_from_launcher(&shard, err);
    environ = own;
    RDR_TRY(status);
    if (shard.index < 0 || shard.index >= shard.count)
        fuzz_fail("shard %d of %d", shard.index, shard.count);
    return shard.count > 1 ? RDR_OK : rdr_fail(err, RDR_EINPUT, "no launcher");
}

/* An argument a line. */
rdr_status fuzz_command_line(const fuzz_input *in, rdr_error *err) {
    char *words[MOST_LINES + 2] = {"ringdrift"};
    const int count = 1 + split_lines(in, words + 1);
    optind = 0; /* getopt starts afresh */
    rdr_arguments arguments;
    rdr_status status = rdr_arguments_parse(count, words, &arguments, err);
    if (status == RDR_OK) status = apply(in, &arguments, err);
    rdr_arena_clear(&arguments.arena);
    return status;
}

/* A letter for the dimension, from A, and then the quantity. */
rdr_status fuzz_quantity(const fuzz_input *in, rdr_error *err) {
    if (*in->bytes < 'A' || *in->bytes >= 'A' + RDR_DIM_COUNT)
        return rdr_fail(err, RDR_EINPUT, "no dimension");
    const rdr_dimension dimension = (rdr_dimension)(*in->bytes - 'A');
    double value = 0, again = 0;
    RDR_TRY(rdr_parse_quantity(in->bytes + 1, dimension, (rdr_origin){0}, &value, err));
    if (!rdr_parse_number(rdr_format_exact(value).text, &again) || again != value)
        fuzz_fail("%a does not read back from \"%s\"", value, rdr_format_exact(value).text);
    rdr_format_quantity(value, dimension);
    return RDR_OK;
}

rdr_status fuzz_constraint(const fuzz_input *in, rdr_error *err) {
    rdr_constraint constraint;
    RDR_TRY(rdr_constraint_parse(in->bytes, "limit.target", &constraint, err));
    if (!isfinite(constraint.bound)) fuzz_fail("a bound of %g", constraint.bound);
    return RDR_OK;
}
