#include "app/command/validate/validate.h"
#include "app/command/command.h"
#include "app/command/outputs.h"
#include "app/command/validate/steps.h"
#include "core/file.h"
#include "core/table.h"

#include <glib.h>
#include <stdlib.h>

/* The first kind that recognises a file reads it. */
static const rdr_measurement_kind *const kinds[] = {
    &rdr_nccl_tests_output,
    &rdr_collective_table,
};

static rdr_status validate(rdr_validation *validation, rdr_error *err) {
    g_autoptr(GString) expected = g_string_new("");
    for (size_t i = 0; i < RDR_COUNT(kinds); i++) {
        g_string_append_printf(expected, "%s%s", i > 0 ? ", or " : "", kinds[i]->description);
        if (!kinds[i]->recognises(validation)) continue;
        RDR_TRY(kinds[i]->predict(validation, err));
        if (validation->count == 0)
            return rdr_fail(err, RDR_EINPUT, "%s holds no measurements", validation->path);
        return rdr_present_validation(validation, err);
    }
    return rdr_fail(err, RDR_EINPUT, "%s: expected %s, or a table of training steps with step_s",
                    validation->path, expected->str);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    const char *path = session->options.operands[0];
    /* Steps have scores of their own: by group, and by how well plans are ranked. */
    if (rdr_is_step_table(path)) return rdr_validate_steps(session, err);
    if (session->options.operand_count != 1)
        return rdr_fail(err, RDR_EINPUT,
                        "validate takes one file, or a table of steps and a scenario");
    char *text = NULL;
    RDR_TRY(rdr_read_text(path, RDR_MAX_TABLE_BYTES, &text, err));
    rdr_validation validation = {.session = session, .path = path, .text = text};
    const rdr_status status = validate(&validation, err);
    free(validation.rows);
    rdr_arena_clear(&validation.arena);
    free(text);
    return status;
}

const rdr_command rdr_command_validate = {.name = "validate",
                                          .summary = "Predicted against measured times",
                                          .operands = "FILE",
                                          RDR_OUTPUTS(RDR_VALIDATION_OUTPUTS),
                                          .run = run};
