/* The installed header's calls that read a result. */
#include <ringdrift/ringdrift.h>

#include "app/report/report.h"
#include "app/result/content.h"
#include "app/result/store.h"
#include "core/runtime.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

rdr_status rdr_read_number(const rdr_result *result, const char *key, double *value,
                           rdr_error *err) {
    if (rdr_result_number(result, key, value)) return RDR_OK;
    if (!json_is_null(rdr_result_find(result, key)))
        return rdr_fail(err, RDR_EINPUT, "the summary has no number at \"%.200s\"", key);
    *value = NAN;
    return RDR_OK;
}

rdr_status rdr_read_string(const rdr_result *result, const char *key, const char **text,
                           rdr_error *err) {
    const char *found =
        strcmp(key, "headline") == 0 ? result->headline : rdr_result_text(result, key);
    if (!found) return rdr_fail(err, RDR_EINPUT, "the summary has no text at \"%.200s\"", key);
    *text = found;
    return RDR_OK;
}

rdr_status rdr_read_json(const rdr_result *result, char **json, rdr_error *err) {
    return rdr_report_json(result, json, err);
}

void rdr_release_result(rdr_result *result) {
    rdr_result_free(result);
}

const char *rdr_list_table(const rdr_result *result, size_t index) {
    const rdr_sheet *sheet = result->sheets;
    for (; sheet && index > 0; index--)
        sheet = sheet->next;
    return sheet ? sheet->name : NULL;
}

static const rdr_sheet *find_sheet(const rdr_result *result, const char *table) {
    const rdr_sheet *sheet = result->sheets;
    while (sheet && strcmp(sheet->name, table) != 0)
        sheet = sheet->next;
    return sheet;
}

const char *rdr_list_column(const rdr_result *result, const char *table, size_t index) {
    const rdr_sheet *sheet = find_sheet(result, table);
    return sheet && index < sheet->column_count ? sheet->columns[index].key : NULL;
}

rdr_status rdr_read_row_count(const rdr_result *result, const char *table, size_t *rows,
                              rdr_error *err) {
    const rdr_sheet *sheet = find_sheet(result, table);
    if (!sheet)
        return rdr_fail(err, RDR_EINPUT,
                        "the result has no table \"%.200s\"; rdr_list_table names those that it "
                        "has, and rdr_record keeps them all",
                        table);
    *rows = rdr_sheet_row_count(sheet);
    return RDR_OK;
}

typedef struct {
    const rdr_sheet *sheet;
    size_t column;
} column_view;

static rdr_status find_cells(const rdr_result *result, const char *table, const char *column,
                             size_t first, size_t count, column_view *view, rdr_error *err) {
    size_t rows = 0;
    RDR_TRY(rdr_read_row_count(result, table, &rows, err));
    if (first > rows || count > rows - first)
        return rdr_fail(err, RDR_EINPUT, "the table \"%s\" has only %zu rows", table, rows);
    view->sheet = find_sheet(result, table);
    for (view->column = 0; view->column < view->sheet->column_count; view->column++)
        if (strcmp(view->sheet->columns[view->column].key, column) == 0) return RDR_OK;
    return rdr_fail(err, RDR_EINPUT, "the table \"%s\" has no column \"%.200s\"", table, column);
}

static double number_in(rdr_cell cell) {
    return cell.kind == RDR_CELL_NUMBER    ? cell.number
           : cell.kind == RDR_CELL_INTEGER ? (double)cell.integer
                                           : NAN;
}

rdr_status rdr_read_column(const rdr_result *result, const char *table, const char *column,
                           double *values, size_t count, rdr_error *err) {
    column_view view = {0};
    RDR_TRY(find_cells(result, table, column, 0, count, &view, err));
    for (size_t row = 0; row < count; row++)
        values[row] = number_in(rdr_sheet_cell(view.sheet, row, view.column));
    return RDR_OK;
}

rdr_status rdr_read_table(const rdr_result *result, const char *table, double *values, int *holds,
                          rdr_error *err) {
    static const int flags[] = {[RDR_CELL_NUMBER] = RDR_HOLDS_REALS,
                                [RDR_CELL_INTEGER] = RDR_HOLDS_INTEGERS,
                                [RDR_CELL_TEXT] = RDR_HOLDS_TEXT};
    size_t rows = 0;
    RDR_TRY(rdr_read_row_count(result, table, &rows, err));
    const rdr_sheet *sheet = find_sheet(result, table);
    for (size_t column = 0; column < sheet->column_count; column++)
        holds[column] = 0;
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < sheet->column_count; column++) {
            const rdr_cell cell = rdr_sheet_cell(sheet, row, column);
            *values++ = number_in(cell);
            holds[column] |= flags[cell.kind];
        }
    return RDR_OK;
}

rdr_status rdr_read_cell_text(const rdr_result *result, const char *table, const char *column,
                              size_t row, const char **text, rdr_error *err) {
    column_view view = {0};
    RDR_TRY(find_cells(result, table, column, row, 1, &view, err));
    const rdr_cell cell = rdr_sheet_cell(view.sheet, row, view.column);
    *text = cell.kind == RDR_CELL_TEXT ? cell.text : NULL;
    return RDR_OK;
}

const char *rdr_list_attachment(const rdr_result *result, size_t index) {
    return index < result->attachment_count ? result->attachments[index].name : NULL;
}

rdr_status rdr_read_attachment(const rdr_result *result, const char *name, const char **bytes,
                               size_t *size, rdr_error *err) {
    for (size_t i = 0; i < result->attachment_count; i++) {
        if (strcmp(result->attachments[i].name, name) != 0) continue;
        *bytes = result->attachments[i].bytes;
        *size = result->attachments[i].size;
        return RDR_OK;
    }
    return rdr_fail(err, RDR_EINPUT, "the result has no attachment \"%.200s\"", name);
}

static const rdr_figure_def *find_plot(const rdr_result *result, size_t index) {
    const rdr_figure *figure = result->figures;
    for (; figure && index > 0; index--)
        figure = figure->next;
    return figure ? &figure->def : NULL;
}

const char *rdr_list_plot(const rdr_result *result, size_t index) {
    const rdr_figure_def *plot = find_plot(result, index);
    return plot ? plot->name : NULL;
}

void rdr_describe_plot(const rdr_result *result, size_t index, const char **title,
                       const char **caption) {
    const rdr_figure_def *plot = find_plot(result, index);
    *title = plot ? plot->title : NULL;
    *caption = plot ? plot->caption : NULL;
}

typedef rdr_status (*printer)(const rdr_result *result, FILE *stream, rdr_error *err);

static rdr_status print_to_memory(const rdr_result *result, printer print, char **bytes,
                                  size_t *size, rdr_error *err) {
    char *printed = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&printed, &length);
    if (!stream) return rdr_out_of_memory(err);
    const locale_t host = rdr_use_c_locale();
    rdr_status status = print(result, stream, err);
    uselocale(host);
    if ((ferror(stream) | fclose(stream)) && status == RDR_OK) status = rdr_out_of_memory(err);
    if (status != RDR_OK) {
        free(printed);
        return status;
    }
    *bytes = printed;
    *size = length;
    return RDR_OK;
}

rdr_status rdr_read_overview(const rdr_result *result, char **text, rdr_error *err) {
    return print_to_memory(result, rdr_report_console, text, &(size_t){0}, err);
}

static rdr_status print_store(const rdr_result *result, FILE *stream, rdr_error *err) {
    return rdr_store_print(result, NULL, stream, err);
}

rdr_status rdr_read_plot_data(const rdr_result *result, char **bytes, size_t *size,
                              rdr_error *err) {
    return print_to_memory(result, print_store, bytes, size, err);
}
