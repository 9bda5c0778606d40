#include "app/command/command.h"
#include "app/present/headline.h"
#include "app/present/present.h"
#include "app/result/estimate.h"
#include "app/session/variant.h"

#include <string.h>

static const char *const study_models[] = {"mixtral", "qwen", "llama"};
static const char *const usual_fabrics[] = {"wafer", "fat-tree", "flat"};
/* The presets of what a wafer competes with. Only their networks are taken, which stay electrical.
 */
static const char *const competitors[] = {"hgx-h100", "gb200-nvl72"};

enum { MOST_FABRICS = RDR_COUNT(usual_fabrics) + 1 + RDR_COUNT(competitors), MOST_SETS = 32 };

typedef struct {
    const char *texts[MOST_SETS];
    size_t count;
} settings_list;

typedef struct {
    rdr_session *session;
    rdr_arena arena;
    rdr_sheet *sheet;
    rdr_figure *figure;
    const char *fabrics[MOST_FABRICS];
    size_t fabric_count;
    int32_t unsettled;
    /* Of the workload in hand. */
    rdr_estimate ideal_s[MOST_FABRICS], stalled_s[MOST_FABRICS];
    int32_t gpus, layers;
    bool is_shortened;
} comparison;

static void add_setting(comparison *all, settings_list *sets, const char *key, const char *value) {
    sets->texts[sets->count++] = rdr_arena_printf(&all->arena, "%s=%s", key, value);
}

/* Adds a setting unless the user has set its key. */
static void suggest(comparison *all, settings_list *sets, const char *key, const char *value) {
    if (!rdr_scenario_changes(all->session->scenario, key)) add_setting(all, sets, key, value);
}

typedef void setter(comparison *all, settings_list *sets, const char *key, const char *value);

/* Passes `set` each of these keys that has a value in the preset. */
static rdr_status borrow_keys(comparison *all, const char *name, const char *const *keys,
                              size_t count, setter *set, settings_list *sets, rdr_error *err) {
    rdr_scenario *preset = NULL;
    rdr_status status = rdr_scenario_load(name, NULL, 0, &preset, err);
    for (size_t i = 0; status == RDR_OK && i < count; i++) {
        rdr_key_info info;
        status = rdr_scenario_key(preset, keys[i], &info, err);
        if (status == RDR_OK && info.text) set(all, sets, keys[i], info.text);
    }
    rdr_scenario_free(preset);
    return status;
}

static rdr_status borrow_workload(comparison *all, const char *name, settings_list *sets,
                                  rdr_error *err) {
    static const char *const keys[] = {"workload.model",
                                       "workload.layers",
                                       "workload.plan.dp",
                                       "workload.plan.tp",
                                       "workload.plan.pp",
                                       "workload.plan.ep",
                                       "workload.plan.microbatches",
                                       "workload.plan.sequence",
                                       "workload.plan.sharding",
                                       "workload.software",
                                       "workload.power.attention",
                                       "workload.power.experts",
                                       "workload.power.gate",
                                       "workload.power.add_norm",
                                       "workload.power.idle",
                                       "workload.power.communication"};
    return borrow_keys(all, name, keys, RDR_COUNT(keys), suggest, sets, err);
}

static rdr_status borrow_network(comparison *all, const char *name, settings_list *sets,
                                 rdr_error *err) {
    static const char *const keys[] = {"network.topology",
                                       "network.fat_tree.radix",
                                       "network.fat_tree.tiers",
                                       "network.fat_tree.oversubscription",
                                       "network.fat_tree.rail_optimised",
                                       "network.link.bandwidth",
                                       "network.link.latency",
                                       "network.node.gpus",
                                       "network.node.bandwidth",
                                       "network.node.latency",
                                       "network.optical"};
    RDR_TRY(borrow_keys(all, name, keys, RDR_COUNT(keys), add_setting, sets, err));
    add_setting(all, sets, "network.faults", "[]");
    return RDR_OK;
}

static void add_row(comparison *all, const char *workload, size_t index, const rdr_session *variant,
                    const rdr_simulation *simulation) {
    const rdr_iteration_figures *figures = &simulation->figures;
    const bool settled = simulation->run.verdict.how != RDR_UNSETTLED;
    all->ideal_s[index] = figures->known.baseline_s;
    all->stalled_s[index] = figures->known.mean_s;
    const rdr_graph_info *info = rdr_graph_describe(variant->graph);
    all->gpus = info->gpus;
    all->layers = info->layers;
    all->is_shortened |= info->layers < info->model_layers;
    all->unsettled += !settled;

    rdr_group *entry = rdr_group_append(rdr_result_summary(all->session->result), "fabrics");
    rdr_put_text(entry, "workload", workload);
    rdr_put_integer(entry, "gpus", all->gpus);
    rdr_put_text(entry, "topology", all->fabrics[index]);
    rdr_put_estimate(entry, "iteration.baseline_s", figures->known.baseline_s);
    rdr_put_estimate(entry, "iteration.mean_s", figures->known.mean_s);
    rdr_put_estimate(entry, "iteration.slowdown", figures->known.slowdown);
    rdr_put_flag(entry, "iteration.settled", settled);

    rdr_sheet_text(all->sheet, workload);
    rdr_sheet_integer(all->sheet, all->gpus);
    rdr_sheet_text(all->sheet, all->fabrics[index]);
    rdr_sheet_estimate(all->sheet, figures->known.baseline_s);
    rdr_sheet_estimate(all->sheet, figures->known.mean_s);
    rdr_sheet_estimate(all->sheet, figures->known.slowdown);
    rdr_sheet_text(all->sheet, settled ? "yes" : "no");
}

static rdr_status try_fabric(comparison *all, const char *workload, settings_list sets,
                             size_t index, rdr_error *err) {
    const rdr_session *session = all->session;
    if (index + RDR_COUNT(competitors) >= all->fabric_count) {
        RDR_TRY(borrow_network(all, all->fabrics[index], &sets, err));
    } else {
        add_setting(all, &sets, "network.topology", all->fabrics[index]);
        suggest(all, &sets, "network.optical", "true");
    }
    suggest(all, &sets, "simulation.max_iterations", "12");
    if (all->arena.failed) return rdr_out_of_memory(err);
    rdr_variant variant;
    RDR_TRY(rdr_variant_open(session, sets.texts, sets.count, rdr_summary_only(session->options),
                             &variant, err));
    rdr_simulation simulation = {0};
    const rdr_status status = rdr_simulation_run_times(&variant.session, &simulation, err);
    if (status == RDR_OK) add_row(all, workload, index, &variant.session, &simulation);
    rdr_simulation_clear(&simulation);
    rdr_variant_close(&variant);
    return status;
}

static rdr_status compare_on(comparison *all, const char *workload, settings_list sets,
                             rdr_error *err) {
    for (size_t i = 0; i < all->fabric_count; i++)
        RDR_TRY(try_fabric(all, workload, sets, i, err));
    const rdr_panel_def axes = {
        .title = rdr_arena_printf(&all->arena, "%s, %d GPUs", workload, all->gpus),
        .x = {.categories = all->fabrics, .category_count = all->fabric_count},
        .y = {.label = "Iteration time (ms)"}};
    rdr_panel *panel = rdr_figure_add_panel(all->figure, &axes);
    double ideal_ms[MOST_FABRICS], added_ms[MOST_FABRICS];
    for (size_t i = 0; i < all->fabric_count; i++) {
        ideal_ms[i] = 1e3 * fmin(all->ideal_s[i].value, all->stalled_s[i].value);
        added_ms[i] = 1e3 * all->stalled_s[i].value - ideal_ms[i];
    }
    rdr_panel_bars(panel, "Without stalls", ideal_ms, true);
    rdr_panel_bars(panel, "Added by stalls", added_ms, true);
    rdr_panel_whiskers(panel, all->stalled_s, all->fabric_count, 1e3);
    return RDR_OK;
}

static rdr_status compare_scenario(comparison *all, rdr_error *err) {
    RDR_TRY(compare_on(all, "scenario", (settings_list){0}, err));
    rdr_result_headline(
        all->session->result,
        "An iteration on %d GPUs takes %s on the wafer, or %s with stalls; without "
        "them, %s on the fat-tree and %s on the flat switch. On the network of HGX H100 nodes it "
        "takes %s, and on that of GB200 NVL72 racks %s.",
        all->gpus, rdr_format_known(all->ideal_s[0], RDR_DIM_TIME).text,
        rdr_format_estimate(all->stalled_s[0], RDR_DIM_TIME, "").text,
        rdr_format_known(all->ideal_s[1], RDR_DIM_TIME).text,
        rdr_format_known(all->ideal_s[2], RDR_DIM_TIME).text,
        rdr_format_known(all->ideal_s[all->fabric_count - 2], RDR_DIM_TIME).text,
        rdr_format_known(all->ideal_s[all->fabric_count - 1], RDR_DIM_TIME).text);
    RDR_TRY(rdr_session_graph(all->session, err));
    rdr_tell_depth(all->session->result, all->session->graph);
    return RDR_OK;
}

typedef struct {
    int32_t wins, ties;
} score;

/* A win is sure against every electrical fabric, and a tie has no sure loss either. */
static void judge_wafer(const comparison *all, rdr_estimate wafer_s, score *so_far) {
    bool wins = true, loses = false;
    for (size_t i = 1; i < all->fabric_count; i++) {
        if (i >= RDR_COUNT(usual_fabrics) && i + RDR_COUNT(competitors) < all->fabric_count)
            continue; // The scenario's own topology may be optical.
        const rdr_estimate ratio = rdr_estimate_ratio(wafer_s, all->ideal_s[i]);
        wins &= ratio.high < 1;
        loses |= ratio.low > 1;
    }
    so_far->wins += wins;
    so_far->ties += !wins && !loses;
}

static const char *tell_ties(comparison *all, score of) {
    return of.ties ? rdr_arena_printf(&all->arena, " (%d too close to call)", of.ties) : "";
}

static rdr_status compare_study_models(comparison *all, rdr_error *err) {
    score ideal = {0}, stalled = {0};
    for (size_t i = 0; i < RDR_COUNT(study_models); i++) {
        settings_list sets = {0};
        RDR_TRY(borrow_workload(all, study_models[i], &sets, err));
        RDR_TRY(compare_on(all, study_models[i], sets, err));
        judge_wafer(all, all->ideal_s[0], &ideal);
        judge_wafer(all, all->stalled_s[0], &stalled);
    }
    const char *ideal_ties = tell_ties(all, ideal), *stalled_ties = tell_ties(all, stalled);
    if (all->arena.failed) return rdr_out_of_memory(err);
    rdr_result_headline(all->session->result,
                        "The wafer beats the best of the electrical fabrics for %d of %zu "
                        "models without stalls%s, and for %d with them%s.",
                        ideal.wins, RDR_COUNT(study_models), ideal_ties, stalled.wins,
                        stalled_ties);
    if (all->is_shortened)
        rdr_result_extend_headline(all->session->result, "That is for %d layers of each model.",
                                   all->layers);
    return RDR_OK;
}

static void choose_fabrics(comparison *all) {
    const char *own = all->session->settings->network.topology;
    bool listed = false;
    for (size_t i = 0; i < RDR_COUNT(usual_fabrics); i++) {
        all->fabrics[all->fabric_count++] = usual_fabrics[i];
        listed |= strcmp(usual_fabrics[i], own) == 0;
    }
    if (!listed) all->fabrics[all->fabric_count++] = own;
    for (size_t i = 0; i < RDR_COUNT(competitors); i++)
        all->fabrics[all->fabric_count++] = competitors[i];
}

static void add_columns(rdr_sheet *sheet) {
    rdr_sheet_column(sheet, "workload", "Workload");
    rdr_sheet_column(sheet, "gpus", "GPUs");
    rdr_sheet_column(sheet, "topology", "Fabric");
    rdr_sheet_estimate_column(sheet, "iteration.baseline_s", "Without stalls", RDR_DIM_NONE);
    rdr_sheet_estimate_column(sheet, "iteration.mean_s", "With stalls", RDR_DIM_NONE);
    rdr_sheet_estimate_column(sheet, "iteration.slowdown", "Slowdown", RDR_DIM_NONE);
    rdr_sheet_column(sheet, "iteration.settled", "Settled");
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    const bool own_workload = rdr_workload_given(&session->settings->workload);
    const rdr_figure_def figure = {
        .name = "fabrics",
        .title = "Iteration time by fabric",
        .caption = "Without stalls is also the time on electrical links. With stalls, each "
                   "fabric's links are optical, except those of the HGX and NVL72 clusters.",
        .columns = own_workload ? 1 : (int32_t)RDR_COUNT(study_models)};
    comparison all = {
        .session = session,
        .sheet = rdr_result_add_sheet(session->result, "fabrics"),
        .figure = session->options.plots ? rdr_result_add_figure(session->result, &figure) : NULL};
    choose_fabrics(&all);
    add_columns(all.sheet);
    rdr_sheet_show(
        all.sheet,
        "Iteration time; with stalls, links are optical except in the two real clusters");
    const rdr_status status =
        own_workload ? compare_scenario(&all, err) : compare_study_models(&all, err);
    if (all.unsettled > 0)
        rdr_note(rdr_result_notes(session->result),
                 "%d of the runs with stalls had not settled; raise simulation.%s", all.unsettled,
                 session->settings->simulation.iterations
                     ? "iterations"
                     : "max_iterations, which is 12 for this command unless you set it");
    rdr_arena_clear(&all.arena);
    return status;
}

const rdr_command rdr_command_fabrics = {
    .name = "fabrics",
    .summary = "The wafer beside switched fabrics and real clusters, with and without stalls",
    .scenario_optional = true,
    RDR_OUTPUTS({.files = "fabrics.csv", .figures = "fabrics"}),
    .run = run};
