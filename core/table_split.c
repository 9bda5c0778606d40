#include "core/table_split.h"

#include "core/memory.h"
#include "core/spaces.h"

#include <stdio.h>
#include <string.h>

static size_t blank_length(const char *text, char separator) {
    if (*text == ' ' || (*text == '\t' && separator != '\t')) return 1;
    return rdr_odd_space_length(text);
}

static char *skip_blanks(char *text, char separator) {
    while (blank_length(text, separator))
        text += blank_length(text, separator);
    return text;
}

static bool ends_cell(char *at, char separator) {
    if (!*at || *at == '\n') return true;
    if (separator != ' ') return *at == separator;
    /* "Time (ms)" is one header. */
    const char next = *skip_blanks(at, separator);
    return blank_length(at, separator) && next != '(' && next != '[';
}

/* Copies a quoted text from `*from` to `*to`; false if the quote never closes. */
static bool unquote(char **from, char **to, int64_t *line) {
    for (char *at = *from + 1; *at; at++) {
        if (*at == '"' && *++at != '"') {
            *from = at;
            return true;
        }
        *line += *at == '\n';
        const size_t odd = rdr_odd_space_length(at);
        *(*to)++ = (char)(odd ? ' ' : *at);
        if (odd) at += odd - 1;
    }
    return false;
}

/* An apostrophe is what keeps a spreadsheet from running text as a formula. */
static char *without_guard(char *cell) {
    if (*cell != '\'') return cell;
    const char *text = cell + strspn(cell, "'");
    text += strspn(text, " \t\r\n");
    return cell + (*text && strchr("=+-@", *text));
}

rdr_split_status rdr_split_record(char **cursor, int64_t *line, char separator, rdr_cells *cells) {
    const size_t most = cells->count + RDR_MAX_TABLE_COLUMNS + 1;
    size_t filled = cells->count;
    char *at = *cursor, stop = separator;
    while (stop && stop != '\n') {
        at = skip_blanks(at, separator);
        char *cell = at;
        /* Digits, points and signs neither end a cell nor move within it. */
        while (*at >= '-' && *at <= '9')
            at++;
        char *to = at;
        if (*cell == '"' && !unquote(&at, &to, line)) return RDR_SPLIT_OPEN_QUOTE;
        char *end = to;
        while (!ends_cell(at, separator)) {
            const size_t blank = blank_length(at, separator);
            *to++ = (char)(blank > 1 ? ' ' : *at);
            at += blank > 1 ? blank : 1;
            if (!blank) end = to;
        }
        stop = *at;
        at += separator == ' ' && blank_length(at, separator) ? blank_length(at, separator)
                                                              : stop != '\0';
        *end = '\0';
        if (cells->count == most) {
            if (*cell) filled = most;
            continue;
        }
        if (!RDR_RESERVE(cells->items, cells->capacity, cells->count + 1))
            return RDR_SPLIT_NO_MEMORY;
        cells->items[cells->count++] = without_guard(skip_blanks(cell, separator));
        if (*cells->items[cells->count - 1]) filled = cells->count;
    }
    cells->count = filled;
    *cursor = at;
    ++*line;
    return RDR_SPLIT_OK;
}

static void cut_name(rdr_header *header, const char *text, size_t length) {
    while (length > 0 && strchr(" _,/", text[length - 1]))
        length--;
    snprintf(header->name, sizeof header->name, "%.*s", (int)length, text);
}

rdr_header rdr_split_header(const char *text, rdr_dimension dimension) {
    rdr_header header = {0};
    const size_t length = strnlen(text, sizeof header.name - 1), open = strcspn(text, "([");
    if (open > 0 && open < length && strchr(")]", text[length - 1])) {
        cut_name(&header, text, open);
        snprintf(header.unit, sizeof header.unit, "%.*s", (int)(length - open - 2),
                 text + open + 1);
        header.bracketed = true;
        return header;
    }
    snprintf(header.name, sizeof header.name, "%s", text);
    for (size_t at = 1; at < length; at++) {
        rdr_unit unit;
        if (!strchr("_ /-", text[at])) continue;
        const char *suffix = text + at + (strncmp(text + at, " in ", 4) == 0 ? 4 : 1);
        if (!rdr_unit_parse(suffix, dimension, &unit)) continue;
        cut_name(&header, text, at);
        snprintf(header.unit, sizeof header.unit, "%s", suffix);
        break;
    }
    return header;
}

static int next_letter(const char **text) {
    while (**text == ' ' || **text == '_' || **text == '-' || **text == '\n')
        ++*text;
    if (!**text || **text == '|') return 0;
    const char letter = *(*text)++;
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool rdr_header_is(const char *name, const char *names) {
    for (;;) {
        const char *given = name;
        int letter = 1;
        bool same = true;
        while (same && letter) {
            letter = next_letter(&given);
            same = letter == next_letter(&names);
        }
        if (same && !*given) return true;
        names = strchr(names, '|');
        if (!names) return false;
        names++;
    }
}
