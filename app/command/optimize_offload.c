#include "app/command/command.h"
#include "app/optimize/offload/designs.h"
#include "app/present/headline.h"
#include "app/present/inference.h"
#include "app/present/present.h"

static void announce(const rdr_session *session, const rdr_trial *given, const rdr_trial *proposed,
                     rdr_gain gain) {
    const rdr_phrase before = rdr_format_known(gain.before_s, RDR_DIM_TIME),
                     after = rdr_format_known(gain.after_s, RDR_DIM_TIME);
    const rdr_inference_info *info = &rdr_graph_describe(proposed->session.graph)->inference;
    if (proposed == given)
        rdr_result_headline(session->result,
                            "No other split beats the given one, at %s per iteration.",
                            before.text);
    else if (!rdr_gain_is_real(gain))
        rdr_result_headline(session->result,
                            "Offloading takes %s of experts off a GPU but is no faster: at best %s "
                            "an iteration, against the given %s.",
                            rdr_format_quantity(info->offloaded_bytes, RDR_DIM_DATA).text,
                            after.text, before.text);
    else
        rdr_result_headline(session->result,
                            "With %.3g hot experts a GPU and layer, an iteration takes %s, not %s: "
                            "%s times as fast.",
                            info->hot_experts, after.text, before.text,
                            rdr_format_estimate(gain.speedup, RDR_DIM_NONE, "").text);
}

static rdr_status present(const rdr_session *session, const rdr_offload_study *study,
                          rdr_error *err) {
    const rdr_trial *given = &study->given, *proposed = &study->fastest;
    if (session->settings->workload.offload.policy != RDR_OFFLOAD_NONE &&
        given->simulation.figures.mean_s <= proposed->simulation.figures.mean_s)
        proposed = given;
    rdr_gain gain;
    RDR_TRY(rdr_proposal_report(session, given, proposed, &gain, err));
    announce(session, given, proposed, gain);
    rdr_tell_depth(session->result, proposed->session.graph);
    rdr_session shown = proposed->session;
    shown.result = session->result;
    rdr_put_text(rdr_result_summary(session->result), "offload.policy",
                 rdr_offload_policy_name(shown.settings->workload.offload.policy));
    rdr_result_show(session->result, "Proposed policy", "offload.policy");
    rdr_present_workload(&shown);
    rdr_present_inference(&shown, proposed->simulation.figures.known.mean_s,
                          proposed->simulation.figures.known.baseline_s);
    return rdr_offload_present(session, study, err);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    rdr_offload_study study = {0};
    rdr_status status = rdr_offload_search(session, &study, err);
    if (status == RDR_OK) status = present(session, &study, err);
    rdr_offload_study_clear(&study);
    return status;
}

const rdr_command rdr_command_optimize_offload = {
    .name = "optimize offload",
    .summary = "The best split of experts between the GPUs and near-data memory",
    RDR_OUTPUTS({.files = "proposal.yaml|designs.csv|split.csv", .figures = "split"}),
    .run = run};
