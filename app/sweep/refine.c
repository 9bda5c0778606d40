#include "app/sweep/refine.h"

#include "app/session/constraint.h"
#include "app/sweep/choice.h"

/* The two coarser points between which a point lies, and its share of the way from the first. */
typedef struct {
    size_t points[2];
    double share;
} gap;

int32_t rdr_refine_levels(const rdr_sweep *sweep) {
    return sweep->samples == 1 && sweep->explore.constraint_count > 0 ? sweep->explore.refine : 0;
}

size_t rdr_refine_passes(const rdr_sweep *sweep) {
    return 1 + sweep->axis_count * (size_t)rdr_refine_levels(sweep);
}

static bool is_on_level(const rdr_sweep *sweep, size_t point, size_t axis, int32_t level) {
    const size_t position = rdr_sweep_position(sweep, point, axis);
    return !sweep->axes[axis].numeric || position % ((size_t)1 << level) == 0 ||
           position + 1 == sweep->axes[axis].count;
}

/* The axes before `axis` have all their values, and those after it only the coarsest. */
static bool belongs_to(const rdr_sweep *sweep, size_t point, size_t axis, int32_t level) {
    for (size_t later = axis + 1; later < sweep->axis_count; later++)
        if (!is_on_level(sweep, point, later, rdr_refine_levels(sweep))) return false;
    return is_on_level(sweep, point, axis, level);
}

static gap gap_around(const rdr_sweep *sweep, size_t point, size_t axis, int32_t level) {
    const size_t step = (size_t)1 << level, stride = rdr_sweep_stride(sweep, axis),
                 left = sweep->axes[axis].count - 1 - rdr_sweep_position(sweep, point, axis),
                 up = left < step ? left : step;
    return (gap){{point - step * stride, point + up * stride}, (double)step / (double)(step + up)};
}

static rdr_status ends_agree(const rdr_sweep *sweep, const gap *around, bool *agree,
                             rdr_error *err) {
    *agree = true;
    for (size_t i = 0; i < RDR_COUNT(around->points); i++)
        *agree &= rdr_point_succeeded(&sweep->points[around->points[i]]);
    for (size_t k = 0; *agree && k < sweep->explore.constraint_count; k++) {
        rdr_constraint constraint;
        RDR_TRY(rdr_constraint_parse(sweep->explore.constraints[k], "explore.constraints",
                                     &constraint, err));
        const bool holds = rdr_constraint_holds(
            &constraint, rdr_sweep_merit(sweep, around->points[0], constraint.key));
        for (size_t i = 0; i < RDR_COUNT(around->points); i++) {
            const rdr_estimate merit =
                rdr_sweep_known_merit(sweep, around->points[i], constraint.key);
            *agree &= rdr_constraint_is_decided(&constraint, merit) &&
                      rdr_constraint_holds(&constraint, merit.value) == holds;
        }
    }
    return RDR_OK;
}

/* As a difference from one end, so that equal values, and so flags, stay exact. */
static rdr_status interpolate(rdr_sweep *sweep, size_t point, const gap *around, rdr_error *err) {
    double *values = RDR_NEW(&sweep->arena, double, sweep->column_count);
    if (!values) return rdr_out_of_memory(err);
    for (int32_t column = 0; (size_t)column < sweep->column_count; column++) {
        const double first = rdr_sweep_value(sweep, around->points[0], column);
        values[column] =
            first + around->share * (rdr_sweep_value(sweep, around->points[1], column) - first);
    }
    sweep->points[point] = (rdr_point){"interpolated", values, sweep->column_count, true};
    sweep->done++;
    return RDR_OK;
}

rdr_status rdr_refine_pass(rdr_sweep *sweep, size_t pass, size_t *missing, size_t *missing_count,
                           rdr_error *err) {
    const size_t levels = (size_t)rdr_refine_levels(sweep), axis = pass ? (pass - 1) / levels : 0;
    const int32_t level = (int32_t)(pass ? levels - 1 - (pass - 1) % levels : levels);
    *missing_count = 0;
    for (size_t point = 0; point < sweep->point_count; point++) {
        if (sweep->points[point].status || !belongs_to(sweep, point, axis, level) ||
            (pass > 0 && is_on_level(sweep, point, axis, level + 1)))
            continue;
        bool agree = false;
        const gap around = pass > 0 ? gap_around(sweep, point, axis, level) : (gap){0};
        if (pass > 0) RDR_TRY(ends_agree(sweep, &around, &agree, err));
        if (agree) RDR_TRY(interpolate(sweep, point, &around, err));
        if (!agree && missing) missing[(*missing_count)++] = point;
    }
    return RDR_OK;
}

rdr_status rdr_refine_all(rdr_sweep *sweep, rdr_error *err) {
    size_t unused = 0;
    for (size_t pass = 1; pass < rdr_refine_passes(sweep); pass++)
        RDR_TRY(rdr_refine_pass(sweep, pass, NULL, &unused, err));
    return RDR_OK;
}
