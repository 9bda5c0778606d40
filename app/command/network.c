#include "app/command/command.h"
#include "app/command/outputs.h"
#include "app/present/headline.h"
#include "app/present/links.h"
#include "app/present/present.h"
#include "app/present/training.h"

static rdr_status run(rdr_session *session, rdr_error *err) {
    RDR_TRY(rdr_session_ideal(session, err));
    const rdr_ideal_run *ideal = session->ideal;
    rdr_result_headline(session->result, "On ideal links the workload ends after %s.",
                        RDR_TIME_TEXT(rdr_seconds(ideal->makespan)));
    rdr_tell_depth(session->result, session->graph);
    rdr_present_workload(session);
    rdr_present_network(session, ideal->makespan, &ideal->totals, &ideal->tasks);
    rdr_result_show(session->result, "Topology", "network.topology");
    rdr_result_show(session->result, "GPUs", "workload.gpus");
    rdr_result_show(session->result, "Makespan", "network.makespan_s");
    rdr_present_training(session, rdr_exactly(rdr_seconds(ideal->makespan)),
                         rdr_seconds(ideal->makespan), rdr_exactly(ideal->gpu_j));
    rdr_result_show_as(session->result, "Data moved", "network.bytes", RDR_DIM_DATA);
    rdr_result_show(session->result, "Flows", "network.flows");
    rdr_result_show(session->result, "Packet hops", "network.packet_hops");
    rdr_result_show(session->result, "Events", "network.events");
    RDR_TRY(rdr_present_ideal_account(session, err));
    return rdr_present_links(session, ideal->loads, ideal->makespan, err);
}

const rdr_command rdr_command_network = {.name = "network",
                                         .summary =
                                             "Finish times of a workload on links that never stall",
                                         RDR_OUTPUTS(RDR_ACCOUNT_OUTPUTS, RDR_LINK_OUTPUTS),
                                         .run = run};
