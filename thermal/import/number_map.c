/* A map of power or of h: a rectangle of numbers, perhaps under a title. */
#include "thermal/import/import.h"
#include "thermal/import/lines.h"

#include <string.h>

static bool is_title(const rdr_lines *lines) {
    size_t numbers = 0;
    for (size_t i = 0; i < lines->count; i++)
        numbers += strchr("0123456789.+-", *lines->fields[i]) != NULL;
    return 2 * numbers < lines->count;
}

static rdr_status read_map(rdr_lines *lines, size_t most_cells, rdr_arena *arena,
                           rdr_number_map *map, rdr_error *err) {
    /* Rows are stacked from the end of the room, which turns the file's order round. */
    double *room = RDR_NEW(arena, double, most_cells);
    if (!room) return rdr_out_of_memory(err);
    *map = (rdr_number_map){.values = room + most_cells};
    uint64_t pattern = 0;
    while (rdr_lines_next(lines)) {
        if (map->cells[1] == 0 && is_title(lines)) continue;
        const rdr_origin at = rdr_lines_origin(lines, NULL);
        if (map->cells[1] > 0 && lines->count != (size_t)map->cells[0])
            return rdr_fail_at(err, RDR_EINPUT, at, "%zu values, and the rows above have %d",
                               lines->count, map->cells[0]);
        if (map->cells[1] > 0 && lines->pattern != pattern)
            return rdr_fail_at(err, RDR_EINPUT, at,
                               "this row and those above have empty cells in different columns; "
                               "write 0 in them");
        pattern = lines->pattern;
        if (lines->count > (size_t)(map->values - room))
            return rdr_fail_at(err, RDR_EINPUT, at, "too many values; the limit is %zu",
                               most_cells);
        map->values -= lines->count;
        map->cells[0] = (int32_t)lines->count;
        map->cells[1]++;
        for (size_t i = 0; i < lines->count; i++) {
            RDR_TRY(rdr_lines_number(lines, lines->fields[i], NULL, 0, 1e12, &map->values[i], err));
            map->sum += map->values[i];
        }
    }
    if (map->sum > 0) return RDR_OK;
    return rdr_fail_at(err, RDR_EINPUT, ((rdr_origin){.file = lines->file}),
                       "expected rows of numbers, at least one of them above 0");
}

rdr_status rdr_number_map_read(const char *path, size_t most_cells, rdr_arena *arena,
                               rdr_number_map *map, rdr_error *err) {
    rdr_lines lines;
    RDR_TRY(rdr_lines_open(&lines, path, err));
    return rdr_lines_close(&lines, read_map(&lines, most_cells, arena, map, err), err);
}
