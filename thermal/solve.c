/* One package under a power trace. */
#include "thermal/field.h"
#include "thermal/model.h"

#include <stdlib.h>

typedef struct {
    const rdr_thermal_model *model;
    rdr_thermal_state *state;
    rdr_curve_sink sink;
    double *before_c; /**< Room for each probe's temperature. */
} solution;

/** Carries the state from `from` to `until` under constant power, and hands over the pieces. */
typedef rdr_status (*row_solver)(const solution *run, rdr_time from, rdr_time until,
                                 rdr_error *err);

static rdr_status solve_exactly(const solution *run, rdr_time from, rdr_time until,
                                rdr_error *err) {
    for (int32_t probe = 0; probe < run->model->info.probe_count; probe++) {
        double weight_k[RDR_CURVE_MAX_TERMS];
        const rdr_curve curve = rdr_thermal_curve(run->state, probe, from, weight_k);
        RDR_TRY(run->sink.piece(run->sink.context, probe, &curve, until, err));
    }
    return RDR_OK;
}

static double temperature_c(rdr_thermal_state *state, int32_t probe, rdr_time now) {
    double weight_k[RDR_CURVE_MAX_TERMS];
    const rdr_curve curve = rdr_thermal_curve(state, probe, now, weight_k);
    double sum = curve.polynomial[0];
    for (int32_t k = 0; k < curve.terms; k++)
        sum += weight_k[k];
    return sum;
}

static rdr_status take_coarse_step(const solution *run, rdr_time from, rdr_time until,
                                   rdr_error *err) {
    const int32_t probes = run->model->info.probe_count;
    for (int32_t probe = 0; probe < probes; probe++)
        run->before_c[probe] = temperature_c(run->state, probe, from);
    rdr_thermal_euler_step(run->state, until);
    for (int32_t probe = 0; probe < probes; probe++) {
        const double rise_k = temperature_c(run->state, probe, until) - run->before_c[probe];
        const double slope_k_per_s = until > from ? rise_k / rdr_seconds(until - from) : 0.0;
        const rdr_curve line = {.start = from, .polynomial = {run->before_c[probe], slope_k_per_s}};
        RDR_TRY(run->sink.piece(run->sink.context, probe, &line, until, err));
    }
    return RDR_OK;
}

/** The steps of Yoon, Chen and Yu's wafer study: an eighth of the row first, then tripling up to
 *  11 ms or a third of that eighth. */
static rdr_status solve_in_coarse_steps(const solution *run, rdr_time from, rdr_time until,
                                        rdr_error *err) {
    const rdr_time usual = rdr_ticks(11e-3);
    /* Rounding up leaves no sliver of a step at the end. */
    const rdr_time first = (until - from + 7) / 8, third = (first + 2) / 3;
    rdr_time step = first, now = from;
    do {
        const rdr_time next = rdr_earlier(now + step, until);
        RDR_TRY(take_coarse_step(run, now, next, err));
        if (now == from)
            step = first < usual ? first : third;
        else
            step = rdr_earlier(3 * step, rdr_later(usual, third));
        now = next;
    } while (now < until);
    return RDR_OK;
}

static const row_solver row_solvers[] = {
    [RDR_SOLVER_REDUCED] = solve_exactly,
    [RDR_SOLVER_COARSE_STEPS] = solve_in_coarse_steps,
};

static rdr_status solve_rows(const solution *run, const rdr_trace *trace, rdr_error *err) {
    for (size_t row = rdr_power_first_row(trace); row < trace->row_count; row++) {
        const rdr_time from = trace->times[row], until = rdr_power_row_end(trace, row);
        if (until <= from && trace->end > 0) continue;
        for (int32_t input = 0; input < trace->column_count; input++)
            rdr_thermal_set_power(run->state, input,
                                  trace->values[row * (size_t)trace->column_count + (size_t)input],
                                  from);
        RDR_TRY(row_solvers[run->model->solver](run, from, until, err));
        if (until == trace->end) break;
    }
    return rdr_thermal_check_energy(run->state, trace->end, err);
}

rdr_status rdr_thermal_starting_power(const rdr_thermal_model *model, const rdr_trace *trace,
                                      rdr_start start, double idle_w, double *power_w,
                                      rdr_error *err) {
    const rdr_thermal_info *info = &model->info;
    if (trace->column_count != info->input_count || trace->row_count == 0 || trace->times[0] != 0)
        return rdr_fail(err, RDR_EINPUT,
                        "the power trace needs a row at time 0 and a column for each of the "
                        "package's %d inputs",
                        info->input_count);
    if (start == RDR_START_MEAN) {
        rdr_power_mean(trace, power_w);
        return RDR_OK;
    }
    const double *first_w =
        &trace->values[rdr_power_first_row(trace) * (size_t)trace->column_count];
    for (int32_t input = 0; input < info->input_count; input++)
        power_w[input] = start == RDR_START_IDLE
                             ? rdr_thermal_resting_w(&info->inputs[input], idle_w)
                             : first_w[input];
    return RDR_OK;
}

rdr_status rdr_thermal_solve(const rdr_thermal_model *model, const rdr_trace *trace,
                             rdr_start start, double idle_w, rdr_curve_sink sink, rdr_error *err) {
    if (model->solver == RDR_SOLVER_FULL)
        return rdr_thermal_solve_full(model, trace, start, idle_w, sink, err);
    const rdr_thermal_info *info = &model->info;
    double *power_w =
        calloc((size_t)info->input_count + (size_t)info->probe_count, sizeof *power_w);
    if (!power_w) return rdr_out_of_memory(err);
    solution run = {.model = model, .sink = sink, .before_c = power_w + info->input_count};
    rdr_status status = rdr_thermal_starting_power(model, trace, start, idle_w, power_w, err);
    if (status == RDR_OK)
        status =
            rdr_thermal_state_create(model, power_w, start == RDR_START_COOLANT, &run.state, err);
    if (status == RDR_OK) status = solve_rows(&run, trace, err);
    rdr_thermal_state_free(run.state);
    free(power_w);
    return status;
}

rdr_status rdr_thermal_solve_reduced(const rdr_thermal_model *model, const rdr_trace *trace,
                                     rdr_start start, double idle_w, rdr_curve_sink sink,
                                     rdr_error *err) {
    rdr_thermal_model view = *model;
    view.solver = RDR_SOLVER_REDUCED;
    return rdr_thermal_solve(&view, trace, start, idle_w, sink, err);
}
