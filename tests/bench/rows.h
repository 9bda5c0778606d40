/** A benchmark's figures, printed as Markdown. scripts/bench gathers them in docs/performance.md.
 */
#ifndef RDR_TESTS_BENCH_ROWS_H
#define RDR_TESTS_BENCH_ROWS_H

#include "core/status.h"

#include <stdbool.h>

/** Starts a group of rows. The manual finds its earlier rows by the title. */
void table_start(const char *title);
/** Starts a group that needs another program, which `variable` names, and returns whether `peer` is
 *  there. If not, the manual keeps the group's earlier rows. */
bool table_start_beside(const char *title, const char *peer, const char *variable);

/** While on, and until the next group, rows are indented, which keeps them out of the manual. A row
 *  that misses its target always goes in. */
void table_details(bool on);

void row_at_most(const char *what, double value, double target, const char *unit);
void row_at_least(const char *what, double value, double target, const char *unit);
void row(const char *what, double value, const char *unit);
/** A row of several figures. `target` may be empty. */
void row_text(const char *what, const char *measured, const char *target, bool met);

/** Text for a row or an argument, kept until the benchmark ends. */
const char *text_of(const char *format, ...) RDR_PRINTF(1);
/** Three significant digits, and no exponent from 1000 up. */
const char *figure_of(double value);

/** The benchmark's exit status: 3 if any target was missed. */
int table_end(void);
/** Ends a benchmark that cannot give its figures, with status 1. */
_Noreturn void give_up(const char *what, const char *detail);

#endif
