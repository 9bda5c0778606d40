/* What each limit on power costs, against the same scenario without it. */
#include "app/present/present.h"
#include "app/result/estimate.h"

static void present(const rdr_session *session, const rdr_mitigation *which, rdr_sheet *sheet) {
    rdr_notes *notes = rdr_result_notes(session->result);
    if (which->failed)
        rdr_note(notes,
                 "workload.power.%s has no cost to report, since the run fails without it: %s",
                 which->name, which->failure.message);
    else if (!which->settled)
        rdr_note(notes,
                 "the run without workload.power.%s did not settle, so that cost is uncertain",
                 which->name);
    const struct {
        const char *key;
        rdr_estimate value;
    } costs[] = {
        {"added_time_s", which->time_s},
        {"added_energy_j", which->gpu_j},
        {"baseline_added_time_s", which->baseline_s},
        {"baseline_added_energy_j", which->baseline_gpu_j},
    };
    rdr_group *group =
        rdr_group_at(rdr_group_at(rdr_result_summary(session->result), "mitigation"), which->name);
    rdr_sheet_text(sheet, which->label);
    for (size_t i = 0; i < RDR_COUNT(costs); i++) {
        rdr_put_estimate(group, costs[i].key, costs[i].value);
        rdr_sheet_estimate(sheet, costs[i].value);
    }
}

void rdr_present_mitigations(const rdr_session *session, const rdr_mitigations *mitigations) {
    if (mitigations->count == 0) return;
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "mitigations");
    rdr_sheet_show(sheet, "What each mitigation adds to an iteration");
    rdr_sheet_column(sheet, "mitigation", "Mitigation");
    rdr_sheet_estimate_column(sheet, "added_time_s", "Time", RDR_DIM_NONE);
    rdr_sheet_estimate_column(sheet, "added_energy_j", "GPU energy", RDR_DIM_NONE);
    rdr_sheet_estimate_column(sheet, "baseline_added_time_s", "Time, ideal links", RDR_DIM_NONE);
    rdr_sheet_estimate_column(sheet, "baseline_added_energy_j", "Energy, ideal links",
                              RDR_DIM_NONE);
    for (size_t i = 0; i < mitigations->count; i++)
        present(session, &mitigations->each[i], sheet);
}
