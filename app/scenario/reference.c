/* The table of keys as the manual's reference page. */
#include "app/scenario/value.h"

#include <string.h>

/* The keys that describe a user's design, which the reference shows first. */
static const char *const main_keys[] = {"workload.model",
                                        "workload.recipe",
                                        "workload.precision",
                                        "workload.accelerator",
                                        "workload.plan.gpus",
                                        "workload.plan.tp",
                                        "workload.plan.pp",
                                        "workload.plan.ep",
                                        "workload.plan.global_batch",
                                        "workload.plan.microbatch_size",
                                        "workload.plan.sequence",
                                        "workload.routing",
                                        "thermal.layout",
                                        "thermal.layers",
                                        "thermal.top.h",
                                        "thermal.top.temperature",
                                        "photonics.ring.q",
                                        "photonics.ring.material",
                                        "photonics.budget",
                                        "photonics.link.wavelengths",
                                        "photonics.link.bit_rate",
                                        "photonics.link.format",
                                        "photonics.link.laser_power",
                                        "photonics.link.recovery",
                                        "photonics.tuner.kind",
                                        "photonics.tuner.rate",
                                        "photonics.tuner.ferroelectric.states",
                                        "endurance.cycles",
                                        "network.topology",
                                        "network.rows",
                                        "network.columns",
                                        "network.link.bandwidth",
                                        "network.gateway.bandwidth"};

static bool is_block(const char *initial) {
    return initial && strchr(initial, '\n');
}

/* The keys of a record have rows of their own, so they are not listed here. */
static void write_takes(FILE *stream, const rdr_key *key) {
    char text[1024];
    if (key->type == RDR_KEY_UNION) {
        for (const rdr_key *form = key->fields; form->name; form++) {
            if (form != key->fields) fputs("; or ", stream);
            write_takes(stream, form);
        }
    } else if (key->item) {
        fprintf(stream, "a %s of %s%zu%s, each ", key->type == RDR_KEY_MAP ? "map" : "list",
                key->length ? "" : "up to ", key->length ? key->length : key->most_items,
                key->type == RDR_KEY_MAP ? " names" : "");
        write_takes(stream, key->item);
    } else if (key->fields && !key->positional) {
        fputs(key->documented_elsewhere ? "a map" : "the keys below", stream);
    } else {
        rdr_key plain = *key;
        plain.absent_word = NULL;
        rdr_key_expectation(&plain, text, sizeof text);
        fputs(text, stream);
        rdr_key_bounds(key, text, sizeof text);
        if (*text) fprintf(stream, ", %s", text);
    }
}

static void write_row(FILE *stream, const rdr_key *key, const char *path) {
    fprintf(stream, "| `%s` | ", path);
    const char *initial = key->initial ? key->initial : key->absent_word;
    if (is_block(initial))
        fputs("see below", stream);
    else if (initial)
        fprintf(stream, "`%s`", initial);
    else
        fputs(key->required ? "required" : "none", stream);
    fputs(key->assumed ? ", assumed | " : " | ", stream);
    write_takes(stream, key);
    fprintf(stream, " | %s", key->help);
    const rdr_plausible *range = &key->plausible;
    if (range->source && !range->low && !range->high)
        fprintf(stream, " Plausible: the default to a preset's value. %s", range->source);
    else if (range->source)
        fprintf(stream, " Plausible: `%s` to `%s`. %s", range->low ? range->low : "x1",
                range->high ? range->high : "x1", range->source);
    fputs(" |\n", stream);
}

static void write_block(FILE *stream, const rdr_key *key, const char *path) {
    if (is_block(key->initial))
        fprintf(stream, "\nThe default of `%s`:\n\n```yaml\n%s\n```\n", path, key->initial);
}

typedef void key_writer(FILE *stream, const rdr_key *key, const char *path);

static void write_under(FILE *stream, const rdr_key *key, rdr_trail path, key_writer *write) {
    if (key->item) {
        rdr_append(path.text, sizeof path.text, key->type == RDR_KEY_MAP ? ".NAME" : "[N]");
        write_under(stream, key->item, path, write);
    }
    for (const rdr_key *field = key->fields; field && field->name; field++) {
        rdr_trail inner = path;
        if (key->type == RDR_KEY_SECTION) {
            rdr_trail_add(&inner, field->name);
            if (field->type != RDR_KEY_SECTION || field->documented_elsewhere)
                write(stream, field, inner.text);
        }
        if (!field->documented_elsewhere) write_under(stream, field, inner, write);
    }
}

static const char table_header[] = "| Key | Default | Takes | Meaning |\n|---|---|---|---|\n";

static void write_if_main(FILE *stream, const rdr_key *key, const char *path) {
    for (size_t i = 0; i < RDR_COUNT(main_keys); i++)
        if (strcmp(main_keys[i], path) == 0) write_row(stream, key, path);
}

rdr_status rdr_write_key_reference(FILE *stream, rdr_error *err) {
    fprintf(stream,
            "# Scenario keys\n\n"
            "This page is generated from the program's own table, and `ringdrift keys` prints it. "
            "A default\n"
            "marked \"assumed\" is neither published nor measured. \"Plausible\" gives the range "
            "over which\n"
            "[`sensitivity`](../guides/sensitivity.md) varies a key, and its source; `x2` is twice "
            "the default.\n[Scenarios](scenario.md) "
            "explains how keys are set.\n\n"
            "## The main keys\n\nThese %zu keys describe a design, and most studies need no "
            "others.\n\n%s",
            RDR_COUNT(main_keys), table_header);
    write_under(stream, &rdr_root_key, (rdr_trail){""}, write_if_main);
    for (const rdr_key *section = rdr_root_key.fields; section->name; section++) {
        rdr_trail path = {""};
        rdr_trail_add(&path, section->name);
        if (section->holds_axes) {
            fprintf(stream, "\n## %s\n\n%s\n", section->name, section->help);
            continue;
        }
        fprintf(stream, "\n## %s\n\n%s\n\n%s", section->name, section->help, table_header);
        write_under(stream, section, path, write_row);
        write_under(stream, section, path, write_block);
    }
    if (fflush(stream) != 0 || ferror(stream))
        return rdr_fail(err, RDR_EIO, "cannot write the keys");
    return RDR_OK;
}
