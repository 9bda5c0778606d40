#include "photonics/spectrum.h"

#include "core/table.h"

#include <gsl/gsl_const_mksa.h>
#include <gsl/gsl_sort_double.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { LEAST_SAMPLES = 8, MOST_CHANNELS = 64 };
static const double SHORTEST_M = 100e-9, LONGEST_M = 100e-6;

typedef struct {
    const char *path;
    const rdr_fit_params *params;
    rdr_arena *arena;
    rdr_notes *notes;
    rdr_table *table;
    bool by_frequency;
    size_t *rows; /* by rising wavelength */
} reader;

const char *rdr_ring_port_name(rdr_ring_port port) {
    return port == RDR_PORT_DROP ? "drop" : "through";
}

static rdr_status open_table(reader *in, rdr_error *err) {
    static const rdr_column_spec wavelength = {"wavelength|lambda|wl|\u03bb|wavelengths",
                                               RDR_DIM_LENGTH, "m", false};
    static const rdr_column_spec frequency = {"frequency|freq|f|nu|optical frequency",
                                              RDR_DIM_FREQUENCY, "Hz", false};
    const rdr_status status = rdr_table_read(in->path, &wavelength, 1, &in->table, err);
    if (status != RDR_EINPUT) return status;
    rdr_error second;
    in->by_frequency = rdr_table_read(in->path, &frequency, 1, &in->table, &second) == RDR_OK;
    if (!in->by_frequency && strstr(err->message, "expected a header")) {
        if (strstr(second.message, "expected a header"))
            rdr_describe(err, "%s; a frequency column such as \"frequency_thz\" will do too",
                         err->message);
        else
            *err = second;
    }
    return in->by_frequency ? RDR_OK : status;
}

static double to_wavelength_m(const reader *in, double value) {
    return in->by_frequency ? GSL_CONST_MKSA_SPEED_OF_LIGHT / value : value;
}

static bool is_optical(double wavelength_m) {
    return wavelength_m >= SHORTEST_M && wavelength_m < LONGEST_M;
}

/* Light spans three decades and the units lie three apart, so a header without one is no riddle. */
static double missing_unit(const reader *in, double first) {
    static const struct {
        bool frequency;
        const char *name;
        double scale;
    } units[] = {{false, "um", 1e-6},
                 {false, "nm", 1e-9},
                 {false, "pm", 1e-12},
                 {true, "THz", 1e12},
                 {true, "GHz", 1e9}};
    const char *header = rdr_table_origin(in->table, 0, 0).key;
    for (size_t i = 0; i < RDR_COUNT(units) && strcmp(header, rdr_table_name(in->table, 0)) == 0;
         i++) {
        if (units[i].frequency != in->by_frequency ||
            !is_optical(to_wavelength_m(in, first * units[i].scale)))
            continue;
        rdr_note(in->notes, "%s: column \"%s\" has no unit; its values fit only %s", in->path,
                 header, units[i].name);
        return units[i].scale;
    }
    return 1;
}

static rdr_status read_wavelengths(reader *in, rdr_spectrum *spectrum, rdr_error *err) {
    const size_t count = spectrum->count;
    double *unsorted = RDR_NEW(in->arena, double, count), scale = 1;
    spectrum->wavelength_m = RDR_NEW(in->arena, double, count);
    in->rows = RDR_NEW(in->arena, size_t, count);
    if (!unsorted || !spectrum->wavelength_m || !in->rows) return rdr_out_of_memory(err);
    for (size_t row = 0; row < count; row++) {
        RDR_TRY(rdr_table_number(in->table, row, 0, &unsorted[row], err));
        if (row == 0) scale = missing_unit(in, unsorted[0]);
        unsorted[row] = to_wavelength_m(in, unsorted[row] * scale);
        if (!is_optical(unsorted[row]))
            return rdr_fail_at(
                err, RDR_EINPUT, rdr_table_origin(in->table, row, 0),
                "\"%.40s\" is no light between 100 nm and 100 um; check the unit in the header",
                rdr_table_text(in->table, row, 0));
    }
    gsl_sort_index(in->rows, unsorted, 1, count);
    for (size_t i = 0; i < count; i++) {
        spectrum->wavelength_m[i] = unsorted[in->rows[i]];
        if (i > 0 && spectrum->wavelength_m[i] == spectrum->wavelength_m[i - 1])
            return rdr_fail_at(err, RDR_EINPUT, rdr_table_origin(in->table, in->rows[i], 0),
                               "%.40s is on line %" PRId64 " too; a file holds one sweep",
                               rdr_table_text(in->table, in->rows[i], 0),
                               rdr_table_origin(in->table, in->rows[i - 1], 0).line);
    }
    return RDR_OK;
}

/* Whether one of "a|b" stands in the header as a word of its own. */
static bool mentions(const char *header, const char *words) {
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (header += strcspn(header, letters); *header; header += strcspn(header, letters)) {
        const size_t length = strspn(header, letters);
        for (const char *word = words; *word; word += *word == '|') {
            const size_t word_length = strcspn(word, "|");
            if (word_length == length && strncasecmp(word, header, length) == 0) return true;
            word += word_length;
        }
        header += length;
    }
    return false;
}

static double sum_of(const rdr_channel *channel, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += channel->power[i];
    return sum;
}

static bool is_in_decibels(const reader *in, const rdr_channel *channel, size_t count) {
    if (in->params->scale != RDR_SCALE_AUTO) return in->params->scale == RDR_SCALE_DECIBELS;
    if (mentions(channel->name, "db|dbm|dbw")) return true;
    if (mentions(channel->name, "w|mw|uw|nw|v|mv|linear|lin|au")) return false;
    const double sum = sum_of(channel, count);
    rdr_note(in->notes,
             "%s: column \"%s\" has no unit, and is read as %s; fit.scale overrides that", in->path,
             channel->name,
             sum < 0 ? "decibels, since it is negative" : "linear power, since it is positive");
    return sum < 0;
}

/* A through port is mostly bright with dips, and a drop port dark with peaks. Short stretches are
 * judged, so that the couplers' envelope does not decide. */
static rdr_ring_port port_by_shape(const rdr_spectrum *spectrum, const double *power,
                                   double span_m) {
    double brightness = 0;
    for (size_t first = 0, end = 0; first < spectrum->count; first = end) {
        double low = INFINITY, high = -INFINITY, sum = 0;
        for (; end < spectrum->count &&
               spectrum->wavelength_m[end] - spectrum->wavelength_m[first] <= 4 * span_m;
             end++) {
            low = fmin(low, power[end]);
            high = fmax(high, power[end]);
            sum += power[end];
        }
        brightness += sum / (double)(end - first) - (low + high) / 2;
    }
    return brightness >= 0 ? RDR_PORT_THROUGH : RDR_PORT_DROP;
}

static rdr_status read_channel(const reader *in, int32_t column, const rdr_spectrum *spectrum,
                               rdr_channel *channel, rdr_error *err) {
    channel->name = rdr_arena_printf(in->arena, "%s", rdr_table_name(in->table, column));
    channel->power = RDR_NEW(in->arena, double, spectrum->count);
    if (!channel->name || !channel->power) return rdr_out_of_memory(err);
    for (size_t i = 0; i < spectrum->count; i++)
        RDR_TRY(rdr_table_number(in->table, in->rows[i], column, &channel->power[i], err));
    const bool decibels = is_in_decibels(in, channel, spectrum->count);
    const double sign = mentions(channel->name, "loss|il|attenuation") && decibels &&
                                sum_of(channel, spectrum->count) > 0
                            ? -1
                            : 1;
    for (size_t i = 0; i < spectrum->count; i++) {
        if (fabs(channel->power[i]) > (decibels ? 300 : 1e30))
            return rdr_fail_at(err, RDR_EINPUT, rdr_table_origin(in->table, in->rows[i], column),
                               "\"%.40s\" is no measured power%s",
                               rdr_table_text(in->table, in->rows[i], column),
                               decibels ? " in decibels" : "");
        if (decibels) channel->power[i] = pow(10, sign * channel->power[i] / 10);
    }
    channel->port = in->params->port;
    if (channel->port == RDR_PORT_AUTO && mentions(channel->name, "drop"))
        channel->port = RDR_PORT_DROP;
    if (channel->port == RDR_PORT_AUTO && mentions(channel->name, "through|thru|pass"))
        channel->port = RDR_PORT_THROUGH;
    if (channel->port != RDR_PORT_AUTO) return RDR_OK;
    channel->port = port_by_shape(spectrum, channel->power, in->params->span_m);
    rdr_note(in->notes,
             "%s: column \"%s\" is taken as the %s port from its shape; fit.port overrides that",
             in->path, channel->name, rdr_ring_port_name(channel->port));
    return RDR_OK;
}

static rdr_status read_spectrum(reader *in, rdr_spectrum *spectrum, rdr_error *err) {
    RDR_TRY(open_table(in, err));
    const rdr_origin header = {in->path, rdr_table_header_line(in->table), NULL};
    const int32_t columns = rdr_table_columns(in->table);
    *spectrum = (rdr_spectrum){.count = rdr_table_rows(in->table),
                               .channels = RDR_NEW(in->arena, rdr_channel, columns)};
    if (!spectrum->channels) return rdr_out_of_memory(err);
    if (spectrum->count < LEAST_SAMPLES)
        return rdr_fail_at(err, RDR_EINPUT, header, "%zu rows; a spectrum needs at least %d",
                           spectrum->count, LEAST_SAMPLES);
    if (columns > MOST_CHANNELS)
        return rdr_fail_at(err, RDR_EINPUT, header, "more columns than the limit of %d",
                           MOST_CHANNELS);
    RDR_TRY(read_wavelengths(in, spectrum, err));
    for (int32_t column = 1; column < columns; column++) {
        const char *name = rdr_table_name(in->table, column);
        if (mentions(name, "frequency|freq|index|phase|time|sample|id"))
            rdr_note(in->notes, "%s: column \"%s\" is no power, and is left out", in->path, name);
        else
            RDR_TRY(read_channel(in, column, spectrum,
                                 &spectrum->channels[spectrum->channel_count++], err));
    }
    if (spectrum->channel_count > 0) return RDR_OK;
    return rdr_fail_at(err, RDR_EINPUT, header,
                       "expected a column of power, such as \"through_db\" or \"drop_db\"");
}

rdr_status rdr_spectrum_read(const char *path, const rdr_fit_params *params, rdr_arena *arena,
                             rdr_notes *notes, rdr_spectrum *spectrum, rdr_error *err) {
    reader in = {.path = path, .params = params, .arena = arena, .notes = notes};
    const rdr_status status = read_spectrum(&in, spectrum, err);
    rdr_table_free(in.table);
    return status;
}
