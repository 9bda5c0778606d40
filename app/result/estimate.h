/** Figures with their intervals, in summaries, tables, plots and sentences. The ends of `mean_s`
 * are the keys or columns `mean_low_s` and `mean_high_s`; people see the three as one value. */
#ifndef RDR_APP_RESULT_ESTIMATE_H
#define RDR_APP_RESULT_ESTIMATE_H

#include "app/result/figure.h"
#include "app/result/sheet.h"
#include "core/estimate.h"

typedef struct {
    char text[160];
} rdr_phrase;

/** The key of one end of a figure's interval. `end` is "low" or "high". */
rdr_phrase rdr_bound_key(const char *key, const char *end);

void rdr_put_estimate(rdr_group *group, const char *key, rdr_estimate estimate);
/** Reads one back. Where the summary has no interval, the ends are the value; NaN without that. */
rdr_estimate rdr_result_estimate(const rdr_result *result, const char *key);

/** Three columns, and their three cells. */
void rdr_sheet_estimate_column(rdr_sheet *sheet, const char *name, const char *label,
                               rdr_dimension dimension);
void rdr_sheet_estimate(rdr_sheet *sheet, rdr_estimate estimate);

/** Whether the interval is known, and wide enough to show. */
bool rdr_estimate_has_width(rdr_estimate estimate);

/** Whiskers over the categories 0, 1, 2 ... of a panel, at `per_si` times the estimates. */
void rdr_panel_whiskers(rdr_panel *panel, const rdr_estimate *estimates, size_t count,
                        double per_si);

/** Bars with those whiskers. */
void rdr_panel_estimates(rdr_panel *panel, const rdr_estimate *estimates, size_t count,
                         double per_si);

/** "164 ms", with no more digits than are known. */
rdr_phrase rdr_format_known(rdr_estimate estimate, rdr_dimension dimension);
/** "164 ms (161 to 167)"; the value alone if the interval is too narrow to show, or unknown.
 *  @param lead  Comes first within the brackets, such as "95%: ". */
rdr_phrase rdr_format_estimate(rdr_estimate estimate, rdr_dimension dimension, const char *lead);

#endif
