#include "app/present/inference.h"

void rdr_present_inference(const rdr_session *session, rdr_estimate iteration_s,
                           rdr_estimate baseline_s) {
    const rdr_graph_info *info = rdr_graph_describe(session->graph);
    const rdr_inference_info *own = &info->inference;
    if (own->phase == RDR_INFERENCE_NONE) return;
    rdr_group *group = rdr_group_at(rdr_result_summary(session->result), "inference");
    rdr_put_text(group, "phase", own->phase == RDR_INFERENCE_DECODE ? "decode" : "prefill");
    rdr_put_estimate(group, "tokens_per_second",
                     rdr_estimate_per((double)info->tokens, iteration_s));
    rdr_put_estimate(group, "baseline_tokens_per_second",
                     rdr_estimate_per((double)info->tokens, baseline_s));
    rdr_put_number(group, "cache_bytes", own->cache_bytes);
    rdr_result_show(session->result, "Tokens per second", "inference.tokens_per_second");
    if (!own->curve) return;
    group = rdr_group_at(rdr_result_summary(session->result), "offload");
    rdr_put_number(group, "hot_experts", own->hot_experts);
    rdr_put_number(group, "offloaded_bytes", own->offloaded_bytes);
    rdr_put_number(group, "parameter_bytes", own->parameter_bytes);
    rdr_put_number(group, "activation_bytes", own->activation_bytes);
}
