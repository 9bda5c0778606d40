#include "app/command/command.h"
#include "app/optimize/topology/present.h"
#include "app/optimize/topology/search.h"
#include "app/present/headline.h"
#include "app/present/present.h"
#include "app/session/variant.h"

enum { EXPANDER, SAME_BANDWIDTH, LIKE_COST, RIVALS };

typedef struct {
    rdr_session *session;
    rdr_arena arena;
    rdr_gpu_ports ports;
    rdr_scorer scorer;
    rdr_search_outcome outcome;
    rdr_fabric_design given, best, with_given_plan, baselines[RIVALS];
    const rdr_finalist *winner;
    rdr_trial before, after, baseline_trials[RIVALS];
    const rdr_fabric *baseline_fabrics[RIVALS];
    rdr_gain gain, plan_gain; /* The second is of the proposal's plan on the given fabric. */
} optimiser;

static rdr_status check_request(optimiser *o, rdr_error *err) {
    const int32_t gpus = rdr_graph_describe(o->session->graph)->gpus;
    if (gpus < 2 || gpus > RDR_MAX_DIRECT_GPUS)
        return rdr_fail_key(err, "workload",
                            "a topology is found for 2 to %d GPUs, and this workload has %d",
                            RDR_MAX_DIRECT_GPUS, gpus);
    if (o->session->settings->workload.offload.policy != RDR_OFFLOAD_NONE)
        return rdr_fail_key(
            err, "workload.offload",
            "a topology is found for traffic among GPUs, and not for experts in near-data memory");
    rdr_demand demand;
    RDR_TRY(rdr_scorer_demand(&o->scorer, 0, &o->arena, &demand, err));
    if (demand.ring_bytes + demand.other_bytes > 0) return RDR_OK;
    return rdr_fail_key(err, "workload",
                        "no GPU sends anything to another, so there is no topology to find");
}

/* What ties the workload of a model to the plan that is given, or NULL. */
static const char *plan_tie(const rdr_session *session) {
    const rdr_workload_params *workload = &session->settings->workload;
    const rdr_expert_placement *placement = &workload->placement;
    const rdr_plan *plan = &workload->plan;
    if (workload->kernel_times.table || workload->kernel_times.count)
        return "workload.kernel_times were measured under it";
    if (plan->gpus || plan->cp > 1 || plan->stage_layer_count)
        return "only plans without workload.plan.gpus, cp and stage_layers are searched";
    if (placement->layer_count > 0 || placement->table || placement->gpu_count > 0)
        return "workload.placement names its ranks";
    return workload->inference.phase != RDR_INFERENCE_NONE ? "only plans for training are searched"
                                                           : NULL;
}

static rdr_status list_plans(optimiser *o, rdr_error *err) {
    const rdr_settings *settings = o->session->settings;
    if (!settings->workload.model || !settings->topology_search.plans) return RDR_OK;
    const char *tie = plan_tie(o->session);
    if (tie) {
        rdr_note(rdr_result_notes(o->session->result), "the plan is kept, since %s", tie);
        return RDR_OK;
    }
    const rdr_graph_info *info = rdr_graph_describe(o->session->graph);
    rdr_plan given = settings->workload.plan;
    given.dp = info->plan.dp, given.tp = info->plan.tp, given.pp = info->plan.pp;
    given.ep = info->plan.ep, given.microbatches = info->plan.microbatches;
    given.etp = given.global_batch = 0;
    return rdr_plans_list(&given, info->layers, &o->arena, &o->scorer.plans)
               ? RDR_OK
               : rdr_out_of_memory(err);
}

static rdr_fabric_design named(rdr_fabric_design design, const char *name, const char *label) {
    design.name = name;
    design.label = label;
    return design;
}

static rdr_status make_baselines(optimiser *o, rdr_error *err) {
    const rdr_session *session = o->session;
    const rdr_part_prices *prices = &session->settings->topology_search.prices;
    const int32_t gpus = rdr_graph_describe(session->graph)->gpus;
    const double all_bps = o->ports.degree * o->ports.bandwidth_bps;
    const double affordable_bps =
        rdr_direct_price(prices, o->ports) / rdr_fat_tree_price(prices, 1);
    rdr_direct_params links;
    RDR_TRY(rdr_expander_make(gpus, o->ports.degree, (uint64_t)session->settings->simulation.seed,
                              &o->arena, &links, err));
    o->baselines[EXPANDER] =
        named(rdr_design_direct(session, o->ports, links, &o->arena), "expander", "Expander");
    o->baselines[SAME_BANDWIDTH] = named(rdr_design_fat_tree(session, o->ports, all_bps, &o->arena),
                                         "fat_tree", "Full fat-tree");
    o->baselines[LIKE_COST] =
        named(rdr_design_fat_tree(session, o->ports, affordable_bps, &o->arena),
              "fat_tree_like_cost", "Like-cost fat-tree");
    if (o->arena.failed) return rdr_out_of_memory(err);
    for (int32_t i = 0; i < RIVALS; i++) {
        const rdr_proposal proposal = rdr_design_proposal(&o->baselines[i]);
        RDR_TRY(rdr_trial_open(session, &proposal, &o->baseline_trials[i], err));
        RDR_TRY(rdr_session_fabric(&o->baseline_trials[i].session, err));
        o->baseline_fabrics[i] = o->baseline_trials[i].session.fabric;
    }
    o->scorer.baselines = o->baseline_fabrics;
    o->scorer.direct = o->baseline_trials[EXPANDER].session.settings->network;
    return RDR_OK;
}

static rdr_status measure_with_plan(optimiser *o, rdr_fabric_design *design, int32_t index,
                                    rdr_error *err) {
    const rdr_plan plan = rdr_plans_at(&o->scorer.plans, index);
    if (index > 0) rdr_design_set_plan(design, &plan, &o->arena);
    return rdr_design_measure(o->session, design, &o->arena, err);
}

static rdr_status simulate_finalists(optimiser *o, rdr_error *err) {
    for (int32_t i = 0; i < o->outcome.finalist_count; i++) {
        const rdr_finalist *finalist = &o->outcome.finalists[i];
        rdr_fabric_design design =
            rdr_design_direct(o->session, o->ports, finalist->found.links, &o->arena);
        RDR_TRY(measure_with_plan(o, &design, finalist->pairing.plan, err));
        if (i == 0 || design.time_s < o->best.time_s) {
            o->best = named(design, "proposal", "Proposal");
            o->winner = finalist;
        }
        if (finalist->pairing.plan == 0 &&
            (!o->with_given_plan.name || design.time_s < o->with_given_plan.time_s))
            o->with_given_plan = named(design, "given_plan", "Topology alone");
    }
    return RDR_OK;
}

/* Each rival fabric runs the better of two plans: its own best, and the proposal's. */
static rdr_status simulate_baseline(optimiser *o, int32_t baseline, rdr_error *err) {
    rdr_fabric_design *design = &o->baselines[baseline], other = *design;
    const int32_t own = o->outcome.baseline_plans[baseline], proposed = o->winner->pairing.plan;
    double own_s = 0, proposed_s = 0;
    RDR_TRY(rdr_scorer_time(&o->scorer, own, rdr_baseline_topology(baseline), &own_s, err));
    RDR_TRY(
        rdr_scorer_time(&o->scorer, proposed, rdr_baseline_topology(baseline), &proposed_s, err));
    design->time_s = NAN;
    if (isfinite(own_s)) RDR_TRY(measure_with_plan(o, design, own, err));
    if (own == proposed || !(proposed_s < design->time_s)) return RDR_OK;
    RDR_TRY(measure_with_plan(o, &other, proposed, err));
    if (other.time_s < design->time_s) *design = other;
    return RDR_OK;
}

/* From this traffic per iteration, the proposal's run with stalls is kept short. */
#define LARGE_ITERATION_BYTES (INT64_C(64) << 30)

static void keep_short(const optimiser *o, rdr_fabric_design *design) {
    const rdr_simulation_params *params = &o->session->settings->simulation;
    if (o->session->ideal->totals.bytes >= LARGE_ITERATION_BYTES && params->iterations == 0 &&
        params->max_iterations == 0)
        design->sets[design->set_count++] = "simulation.max_iterations=12";
}

static rdr_status compare_with_stalls(optimiser *o, rdr_error *err) {
    const rdr_session *session = o->session;
    const bool until_settled = session->settings->simulation.iterations == 0;
    keep_short(o, &o->best);
    const rdr_proposal proposal = rdr_design_proposal(&o->best);
    RDR_TRY(rdr_proposal_compare(session, &proposal, &o->before, &o->after, &o->gain, err));
    rdr_retract_unused(session, o->after.scenario);
    if (until_settled && o->after.simulation.run.verdict.how == RDR_UNSETTLED)
        rdr_note(
            rdr_result_notes(session->result),
            "the proposal had not settled after %zu iterations; raise simulation.max_iterations",
            (size_t)o->after.simulation.run.iteration_count);
    return RDR_OK;
}

/* What is left of the whole gain is the topology's. */
static rdr_status measure_plan_alone(optimiser *o, rdr_error *err) {
    o->plan_gain = (rdr_gain){o->gain.before_s, o->gain.before_s, rdr_exactly(1)};
    if (o->winner->pairing.plan == 0) return RDR_OK;
    const rdr_plan plan = rdr_plans_at(&o->scorer.plans, o->winner->pairing.plan);
    rdr_fabric_design design = {0};
    rdr_design_set_plan(&design, &plan, &o->arena);
    if (o->arena.failed) return rdr_out_of_memory(err);
    keep_short(o, &design);
    const rdr_proposal proposal = rdr_design_proposal(&design);
    rdr_trial trial = {.simulation.has_fresh_draws = true};
    const rdr_status status = rdr_trial_run(o->session, &proposal, &trial, err);
    o->plan_gain.after_s =
        status == RDR_OK ? trial.simulation.figures.known.mean_s : rdr_exactly(NAN);
    o->plan_gain.speedup = rdr_estimate_ratio(o->gain.before_s, o->plan_gain.after_s);
    rdr_trial_close(&trial);
    return status == RDR_ESIMULATION ? RDR_OK : status;
}

static rdr_status attach_baseline(const optimiser *o, const rdr_fabric_design *design,
                                  rdr_error *err) {
    const rdr_proposal proposal = rdr_design_proposal(design);
    char name[64];
    snprintf(name, sizeof name, "%s.yaml", design->name);
    rdr_trial trial = {0};
    rdr_status status = rdr_trial_open(o->session, &proposal, &trial, err);
    if (status == RDR_OK) status = rdr_trial_attach(o->session, &trial, name, err);
    rdr_trial_close(&trial);
    return status;
}

static void headline(const optimiser *o, double gain_at_like_cost) {
    rdr_result *result = o->session->result;
    const bool has_new_plan = o->winner->pairing.plan != 0;
    const rdr_estimate own =
        has_new_plan ? rdr_estimate_ratio(o->plan_gain.after_s, o->gain.after_s) : o->gain.speedup;
    rdr_put_estimate(rdr_result_summary(result), "comparison.plan_speedup", o->plan_gain.speedup);
    rdr_put_estimate(rdr_result_summary(result), "comparison.topology_speedup", own);
    rdr_result_show(result, "  from the plan", "comparison.plan_speedup");
    rdr_result_show(result, "  from the topology", "comparison.topology_speedup");
    char split[512] = "";
    if (has_new_plan && isfinite(own.value))
        snprintf(split, sizeof split,
                 " The new plan alone takes %s on the given fabric, so the topology %s.",
                 rdr_format_known(o->plan_gain.after_s, RDR_DIM_TIME).text,
                 own.low > 1    ? "adds to its gain"
                 : own.high < 1 ? "is a loss"
                                : "makes no sure difference");
    rdr_result_headline(
        result,
        "With %s, %s takes %s, %s the given design's %s.%s Without stalls, a fat-tree of like cost "
        "takes %.2f times as long as the proposal.",
        has_new_plan ? "a new plan and topology" : "the proposed topology",
        rdr_name_iteration(o->session).text, rdr_format_known(o->gain.after_s, RDR_DIM_TIME).text,
        rdr_gain_is_real(o->gain) ? "down from" : "not surely better than",
        rdr_format_known(o->gain.before_s, RDR_DIM_TIME).text, split, gain_at_like_cost);
}

static void conclude(const optimiser *o) {
    rdr_result *result = o->session->result;
    const double gain = o->baselines[LIKE_COST].time_s / o->best.time_s;
    rdr_put_number(rdr_result_summary(result), "topology.speedup_at_like_cost", gain);
    rdr_put_integer(rdr_result_summary(result), "topology.designs_scored",
                    (int64_t)o->scorer.score_count);
    headline(o, gain);
    if (o->baselines[EXPANDER].time_s < o->best.time_s)
        rdr_note(rdr_result_notes(result),
                 "without stalls, a random expander of the same links is faster than the proposal; "
                 "with -o, it is written as expander.yaml");
    const rdr_graph_info *info = rdr_graph_describe(o->session->graph);
    if (o->winner->pairing.plan != 0 && info->layers < info->model_layers)
        rdr_note(rdr_result_notes(result),
                 "the new plan is for the %d layers that are simulated; the model's %d may not fit "
                 "in memory under it",
                 info->layers, info->model_layers);
    if (o->session->settings->network.fault_count > 0)
        rdr_note(rdr_result_notes(result), "network.faults apply only to the given fabric");
    rdr_scenario_assumptions(o->session->scenario, "topology_search",
                             rdr_result_assumptions(result));
}

static rdr_status present(optimiser *o, rdr_error *err) {
    const rdr_fabric_design *designs[3 + RIVALS] = {&o->given, &o->best};
    size_t count = 2;
    if (o->winner->pairing.plan != 0 && o->with_given_plan.name)
        designs[count++] = &o->with_given_plan;
    for (int32_t i = 0; i < RIVALS; i++) {
        if (isnan(o->baselines[i].time_s)) continue;
        designs[count++] = &o->baselines[i];
        if (o->session->options.records) RDR_TRY(attach_baseline(o, &o->baselines[i], err));
    }
    conclude(o);
    rdr_present_topology(o->session, o->ports, &o->winner->found, &o->best);
    if (o->session->options.plots) RDR_TRY(rdr_plot_topology(o->session, &o->winner->found, err));
    return rdr_present_designs(o->session, designs, count, err);
}

static rdr_status optimise(optimiser *o, rdr_error *err) {
    RDR_TRY(rdr_session_graph(o->session, err));
    RDR_TRY(check_request(o, err));
    RDR_TRY(rdr_session_ideal(o->session, err));
    RDR_TRY(rdr_design_measure(o->session, &o->given, &o->arena, err));
    o->ports = rdr_design_ports(o->session);
    RDR_TRY(list_plans(o, err));
    RDR_TRY(make_baselines(o, err));
    RDR_TRY(rdr_topology_search(&o->scorer, RIVALS, &o->arena, &o->outcome, err));
    RDR_TRY(simulate_finalists(o, err));
    for (int32_t baseline = 0; baseline < RIVALS; baseline++)
        RDR_TRY(simulate_baseline(o, baseline, err));
    RDR_TRY(compare_with_stalls(o, err));
    RDR_TRY(measure_plan_alone(o, err));
    return present(o, err);
}

static rdr_status run(rdr_session *session, rdr_error *err) {
    optimiser o = {.session = session,
                   .scorer = {.session = session,
                              .plans = {.given = session->settings->workload.plan, .count = 1}},
                   .given = {.name = "given", .label = "Given", .price = NAN}};
    const rdr_status status = optimise(&o, err);
    rdr_scorer_clear(&o.scorer);
    for (int32_t i = 0; i < RIVALS; i++)
        rdr_trial_close(&o.baseline_trials[i]);
    rdr_trial_close(&o.before);
    rdr_trial_close(&o.after);
    rdr_arena_clear(&o.arena);
    return status;
}

const rdr_command rdr_command_optimize_topology = {
    .name = "optimize topology",
    .summary = "A direct-connect topology and a plan for the workload, by TopoOpt",
    RDR_OUTPUTS({.files = "proposal.yaml|designs.csv", .figures = "designs|topology"},
                {.files = "expander.yaml|fat_tree.yaml|fat_tree_like_cost.yaml|given_plan.yaml"}),
    .run = run};
