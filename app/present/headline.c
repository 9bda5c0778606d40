#include "app/present/headline.h"

#include "app/present/wear.h"

#include <stdio.h>

rdr_phrase rdr_name_iteration(const rdr_session *session) {
    const rdr_graph_info *info = rdr_graph_describe(session->graph);
    char depth[64] = "";
    if (info->layers < info->model_layers)
        snprintf(depth, sizeof depth, " of %d of the model's %d layers", info->layers,
                 info->model_layers);
    rdr_phrase name;
    snprintf(name.text, sizeof name.text, "an iteration%s on %d GPU%s", depth, info->gpus,
             info->gpus == 1 ? "" : "s");
    return name;
}

void rdr_tell_depth(rdr_result *result, const rdr_graph *graph) {
    const rdr_graph_info *info = graph ? rdr_graph_describe(graph) : NULL;
    if (info && info->layers < info->model_layers)
        rdr_result_extend_headline(result, "That is for %d of the model's %d layers.", info->layers,
                                   info->model_layers);
}

rdr_phrase rdr_tell_slowdown(const rdr_simulation *simulation) {
    const rdr_range cliff = simulation->replicas.cliff;
    const rdr_estimate slowdown = simulation->figures.known.slowdown;
    rdr_phrase told = rdr_format_estimate(slowdown, RDR_DIM_NONE,
                                          cliff.high > cliff.low ? "across the cliff: " : "95%: ");
    if (!rdr_estimate_has_width(slowdown))
        snprintf(told.text, sizeof told.text, "%.2f", slowdown.value);
    return told;
}

void rdr_tell_life(const rdr_session *session, rdr_wear_study *wear) {
    if (!wear->devices) return;
    const rdr_range life = rdr_wear_study_life_range(session, wear);
    if (isfinite(life.low))
        rdr_result_extend_headline(session->result, "The tuner wears out in %s.",
                                   rdr_describe_life((rdr_range){life.low * wear->iteration_s,
                                                                 life.high * wear->iteration_s})
                                       .text);
}
