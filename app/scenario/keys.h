/** The table of scenario keys. It drives reading, `--set`, the resolved scenario, the JSON Schema
 *  and docs/reference/keys.md. A new key is one row in its section's file in keys/; a new section
 * is such a file and one row in keys.c. Every table ends with an empty row. */
#ifndef RDR_APP_SCENARIO_KEYS_H
#define RDR_APP_SCENARIO_KEYS_H

#include "app/scenario/scenario.h"
#include "core/names.h"

#include <stddef.h>

/** Between what a key's true value may lie, for `ringdrift sensitivity`. */
typedef struct {
    /** As a user would write them, or "x2" for twice the default. NULL is the default itself.
     *  Without either, the range runs from the default to the value that a preset gives. */
    const char *low, *high;
    const char *source; /**< Of the range. It starts with "Assumed" unless both ends are sourced. */
    /** The default as a number, for a key whose default is a word. */
    double (*usual)(const rdr_settings *settings);
    bool names_packages; /**< The ends are presets, whose `thermal` section is taken. */
} rdr_plausible;

typedef struct rdr_key {
    const char *name;
    const char *help;
    rdr_key_type type;
    rdr_dimension dimension;

    /** Where the value goes: in `rdr_settings`, or inside a list or map in the item. Set them with
     *  RDR_AT or RDR_IN. A section has no place of its own, and a union's holds the number of its
     *  form. With a size of 0 nothing is stored. */
    size_t offset, size;

    /** YAML, read like a user's. A key without it is absent until it is set. */
    const char *initial;
    /** How users spell "absent", such as "auto". */
    const char *absent_word;
    /** What an absent number is stored as. Other absent values are 0 or NULL. */
    double absent;
    /** Bounds, as a user would write them; `above` excludes its own value. */
    const char *least, *above, *most;
    /** Of a choice, in the order of its enum; or of a name. */
    rdr_name_list names;

    /** A section's keys, or a union's forms. */
    const struct rdr_key *fields;
    /** Which of a union's forms a single value is. Without it, and for lists and maps, the first
     *  form of that shape is taken. */
    size_t (*pick)(const char *text);

    /** What a list or a map holds: a single value or a section. Users may reach a list's record by
     *  its first field, if that is `name`. A map's struct starts with its `const char *name`. */
    const struct rdr_key *item;
    size_t item_size, count_offset, most_items;
    /** If not 0, the list is an array of exactly this length, in place. */
    size_t length;

    /** Keys of one section that share a group other than 0 are alternatives: setting one removes
     *  the others. They have no `initial`. */
    int32_t group;
    bool required;      /**< In its record or form. */
    bool positional;    /**< The record may be written as a list of its fields' values. */
    bool may_be_empty;  /**< Of a list. */
    bool may_be_prefix; /**< Of a path: its reader, not the scenario, checks that it exists. */
    bool documented_elsewhere; /**< A section whose keys the manual lists in another place. */
    bool holds_axes;           /**< A map whose names are other keys: see axis_edit.h. */
    bool presents_only;      /**< It changes how a sweep's points are shown, and not the points. */
    bool assumed;            /**< Its default is neither published nor measured. */
    rdr_plausible plausible; /**< Every assumed key has one, and so may a key whose default is one
                                design's. */

    /** Why the key and those under it have no effect in these settings, or NULL if they have. */
    const char *(*idle)(const rdr_settings *settings);
    /** A rule over several keys, for a key that has a value. `owner` is the `rdr_settings` or the
     *  item, filled in up to and including this row. Refuses with `rdr_fail`. */
    rdr_status (*check)(const void *owner, rdr_error *err);
    /** Turns a stored quantity into the one that its engine takes. It may use earlier rows. */
    double (*convert)(const rdr_settings *settings, double value);
} rdr_key;

#define RDR_IN(owner, member) \
    .offset = offsetof(owner, member), .size = sizeof(__typeof__(((owner *)0)->member))
#define RDR_AT(member) RDR_IN(rdr_settings, member)
/** The place of a list or a map: a pointer to its items, and a `size_t` for their number. */
#define RDR_ITEMS_IN(owner, member, count) \
    RDR_IN(owner, member), .count_offset = offsetof(owner, count), \
                           .item_size = sizeof(__typeof__(*((owner *)0)->member))
#define RDR_ITEMS_AT(member, count) RDR_ITEMS_IN(rdr_settings, member, count)

/* The start of a row. */
#define RDR_KEY(key_type, key_name) .name = (key_name), .type = RDR_KEY_##key_type
#define RDR_QUANTITY(key_name, key_dimension) \
    RDR_KEY(QUANTITY, key_name), .dimension = RDR_DIM_##key_dimension
#define RDR_SECTION(key_name, keys) RDR_KEY(SECTION, key_name), .fields = (keys)

#define RDR_PLAUSIBLE(low_end, high_end, its_source) \
    .plausible.low = (low_end), .plausible.high = (high_end), .plausible.source = (its_source)

/** Defines a name list of fixed names. */
#define RDR_NAMES(list, ...) \
    static const char *list(size_t index) { \
        static const char *const names[] = {__VA_ARGS__}; \
        return index < sizeof names / sizeof *names ? names[index] : NULL; \
    }

/** The section that holds all others. */
extern const rdr_key rdr_root_key;

size_t rdr_key_field_count(const rdr_key *key);
/** Whether it takes a single value, not a list or a map. */
bool rdr_key_is_scalar(const rdr_key *key);
/** Writes what the key takes, such as "a length" or "fast or exact". */
void rdr_key_expectation(const rdr_key *key, char *text, size_t size);
/** Writes its bounds, such as "above 0 s, at most 1 s", or nothing. */
void rdr_key_bounds(const rdr_key *key, char *text, size_t size);
/** Writes the help for `name`, which the section at `path` lacks. */
void rdr_key_suggest(const rdr_key *section, const char *path, const char *name, char *text,
                     size_t size);

/** Appends to the string in `text`, as far as it fits. */
void rdr_append(char *text, size_t size, const char *format, ...) RDR_PRINTF(3);

#endif
