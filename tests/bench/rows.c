#include "tests/bench/rows.h"

#include "core/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXIT_MISSED = 3 };
static bool missed, in_details;

_Noreturn void give_up(const char *what, const char *detail) {
    fprintf(stderr, "benchmark: %s %s\n", what, detail);
    exit(EXIT_FAILURE);
}

const char *text_of(const char *format, ...) {
    static rdr_arena texts;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *kept = length < (int)sizeof text ? rdr_arena_printf(&texts, "%s", text) : NULL;
    if (!kept) give_up("no room for", text);
    return kept;
}

const char *figure_of(double value) {
    return value >= 999.5 ? text_of("%.0f", value) : text_of("%.3g", value);
}

void table_details(bool on) {
    in_details = on;
}

void table_start(const char *title) {
    in_details = false;
    printf("\n## %s\n\n| Case | Measured | Target |\n|---|---|---|\n", title);
}

bool table_start_beside(const char *title, const char *peer, const char *variable) {
    if (peer)
        table_start(title);
    else
        printf("\n## %s\n\nNot run: set %s to the path of that program.\n", title, variable);
    return peer != NULL;
}

void row_text(const char *what, const char *measured, const char *target, bool met) {
    printf("%s| %s | %s | %s%s%s|\n", in_details && met ? "  " : "", what, measured, target,
           met ? "" : ": **missed**", *target ? " " : "");
    fflush(stdout);
    missed |= !met;
}

static const char *with_unit(const char *number, const char *unit) {
    return text_of("%s%s%s", number, *unit && *unit != '%' ? " " : "", unit);
}

void row_at_most(const char *what, double value, double target, const char *unit) {
    row_text(what, with_unit(figure_of(value), unit),
             with_unit(text_of("at most %s", figure_of(target)), unit), value <= target);
}

void row_at_least(const char *what, double value, double target, const char *unit) {
    row_text(what, with_unit(figure_of(value), unit),
             with_unit(text_of("at least %s", figure_of(target)), unit), value >= target);
}

void row(const char *what, double value, const char *unit) {
    row_text(what, with_unit(figure_of(value), unit), "", true);
}

int table_end(void) {
    return missed ? EXIT_MISSED : EXIT_SUCCESS;
}
