#include "app/scenario/keys.h"

static const rdr_key input = {RDR_KEY(TEXT, "key"), .size = sizeof(const char *)};

const rdr_key rdr_sensitivity_keys[] = {
    {RDR_KEY(LIST, "inputs"), RDR_ITEMS_AT(sensitivity.inputs, sensitivity.input_count),
     .item = &input, .most_items = 256, .absent_word = "all",
     .help = "The keys or sections to vary, of those that have a range and hold the default or a "
             "preset's value."},
    {RDR_KEY(INTEGER, "samples"), RDR_AT(sensitivity.samples), .initial = "60", .least = "0",
     .most = "100000", .help = "How many runs draw all the inputs together, for the band."},
    {RDR_KEY(INTEGER, "iterations"), RDR_AT(sensitivity.iterations), .absent_word = "auto",
     .least = "2", .most = "1e6",
     .help = "Each run's `simulation.max_iterations`, unless that or `simulation.iterations` is "
             "set. `auto` is an eighth of what `run` allows, and at least 12."},
    {0},
};
