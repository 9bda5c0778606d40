#include "app/command/command.h"
#include "app/command/outputs.h"
#include "app/present/export.h"
#include "app/present/headline.h"
#include "app/present/inference.h"
#include "app/present/present.h"
#include "app/present/training.h"
#include "app/result/sheet.h"

enum { MOST_LISTED_TASKS = 1000000 };

static void tabulate_kinds(const rdr_session *session) {
    int64_t counts[RDR_TASK_KIND_COUNT] = {0};
    double times_s[RDR_TASK_KIND_COUNT] = {0};
    const rdr_task_times *times = &session->ideal->tasks;
    for (int32_t task = 0; task < rdr_graph_describe(session->graph)->tasks; task++) {
        const rdr_task_kind kind = rdr_graph_task(session->graph, task).kind;
        counts[kind]++;
        times_s[kind] += rdr_seconds(times->ends[task] - times->starts[task]);
    }
    rdr_group *kinds = rdr_group_at(rdr_result_summary(session->result), "workload.kinds");
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "task-kinds");
    rdr_sheet_show(sheet, "Tasks by kind");
    rdr_sheet_column(sheet, "kind", "Kind");
    rdr_sheet_column(sheet, "tasks", "Tasks");
    rdr_sheet_column(sheet, "mean_s", "Mean time");
    for (size_t kind = 0; kind < RDR_TASK_KIND_COUNT; kind++) {
        if (counts[kind] == 0) continue;
        rdr_put_integer(kinds, rdr_task_kind_name(kind), counts[kind]);
        rdr_sheet_text(sheet, rdr_task_kind_name(kind));
        rdr_sheet_integer(sheet, counts[kind]);
        rdr_sheet_number(sheet, times_s[kind] / (double)counts[kind]);
    }
}

static void tabulate_task(rdr_sheet *sheet, const rdr_session *session, int32_t id) {
    const rdr_task task = rdr_graph_task(session->graph, id);
    rdr_sheet_integer(sheet, id);
    rdr_sheet_text(sheet, rdr_task_kind_name(task.kind));
    rdr_sheet_text(sheet, task.backward ? "backward" : "forward");
    rdr_sheet_number(sheet, task.layer < 0 ? NAN : (double)task.layer);
    rdr_sheet_number(sheet, task.microbatch < 0 ? NAN : (double)task.microbatch);
    rdr_sheet_integer(sheet, task.transfer ? task.transfer->members[0] % RDR_MEMORY_OF : task.gpu);
    rdr_sheet_integer(sheet, task.transfer ? task.transfer->member_count : 1);
    rdr_sheet_number(sheet, task.gpu < 0 ? NAN : task.power_w);
    rdr_sheet_number(sheet, rdr_seconds(session->ideal->tasks.starts[id]));
    rdr_sheet_number(sheet, rdr_seconds(session->ideal->tasks.ends[id]));
}

static void tabulate_graph(const rdr_session *session) {
    static const char *const columns[] = {"task",      "kind", "pass",    "layer",   "microbatch",
                                          "first_gpu", "gpus", "power_w", "start_s", "end_s"};
    const int32_t tasks = rdr_graph_describe(session->graph)->tasks;
    if (tasks > MOST_LISTED_TASKS) {
        rdr_note(rdr_result_notes(session->result),
                 "tasks.csv and edges.csv are left out for graphs of over %d tasks",
                 MOST_LISTED_TASKS);
        return;
    }
    rdr_sheet *sheet = rdr_result_add_sheet(session->result, "tasks"),
              *edges = rdr_result_add_sheet(session->result, "edges");
    rdr_sheet_columns(sheet, columns, RDR_COUNT(columns));
    rdr_sheet_column(edges, "from", NULL);
    rdr_sheet_column(edges, "to", NULL);
    for (int32_t task = 0; task < tasks; task++) {
        tabulate_task(sheet, session, task);
        int32_t count = 0;
        const int32_t *successors = rdr_graph_successors(session->graph, task, &count);
        for (int32_t i = 0; i < count; i++) {
            rdr_sheet_integer(edges, task);
            rdr_sheet_integer(edges, successors[i]);
        }
    }
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    RDR_TRY(rdr_session_ideal(session, err));
    const rdr_graph_info *info = rdr_graph_describe(session->graph);
    const rdr_ideal_run *ideal = session->ideal;
    rdr_result_headline(session->result,
                        "An iteration is %d tasks on %d GPUs, and takes %s on ideal links.",
                        info->tasks, info->gpus, RDR_TIME_TEXT(rdr_seconds(ideal->makespan)));
    rdr_tell_depth(session->result, session->graph);
    rdr_present_workload(session);
    rdr_present_training(session, rdr_exactly(rdr_seconds(ideal->makespan)),
                         rdr_seconds(ideal->makespan), rdr_exactly(ideal->gpu_j));
    const rdr_estimate makespan_s = rdr_exactly(rdr_seconds(ideal->makespan));
    rdr_present_inference(session, makespan_s, makespan_s);
    rdr_present_network(session, ideal->makespan, &ideal->totals, &ideal->tasks);
    if (info->parameters > 0) {
        rdr_result_show(session->result, "Layers", "workload.layers");
        rdr_result_show(session->result, "Parameters", "workload.parameters");
        rdr_result_show(session->result, "Active parameters", "workload.active_parameters");
        rdr_result_show(session->result, "Tokens per iteration", "workload.tokens");
        rdr_result_show(session->result, "Memory of the fullest GPU", "workload.memory_bytes");
    }
    rdr_result_show_as(session->result, "Data moved", "network.bytes", RDR_DIM_DATA);
    RDR_TRY(rdr_present_ideal_account(session, err));
    tabulate_kinds(session);
    if (session->options.records) tabulate_graph(session);
    RDR_TRY(rdr_export_workload(session, err));
    RDR_TRY(rdr_present_power(session, &ideal->power, 1, err));
    return rdr_plot_power(session, &ideal->power, err);
}

static bool exports(const rdr_settings *settings, const char *folder) {
    (void)folder;
    return settings->workload.export_count > 0;
}

const rdr_command rdr_command_workload = {
    .name = "workload",
    .summary = "The task graph, its counts and its power timeline",
    RDR_OUTPUTS(RDR_ACCOUNT_OUTPUTS,
                {.files = "power.csv|task-kinds.csv|tasks.csv|edges.csv", .figures = "power"},
                {.files = "workload.[0-9]*.et|comm_groups.json|workload.cm", .when = exports}),
    .run = run};
