/* Applies the full model's operator without storing a matrix, and gives its heat sources and
 * sensors. Each costs O(cells). */
#include "thermal/full/system.h"

#include "core/runtime.h"
#include "thermal/kernels.h"

#include <string.h>

enum { CHUNK = 1 << 14 };

typedef struct {
    const rdr_system *system;
    double scale, shift_per_s;
    const double *u, *base;
    double *result;
} product;

/** A run of cells that all have, or all lack, each neighbour's place in the vector. One that lacks
 *  it reads itself instead, with no weight. Returns where the run ends. */
RDR_VECTORISED static size_t apply_run(const product *job, size_t first, size_t end) {
    const rdr_system *system = job->system;
    const size_t stride[] = {1, system->mesh.cells[0], system->mesh.plane};
    const double *u = job->u + first, *before[RDR_DIMENSIONS], *after[RDR_DIMENSIONS];
    const double *back[RDR_DIMENSIONS], *ahead[RDR_DIMENSIONS];
    for (int axis = 0; axis < RDR_DIMENSIONS; axis++) {
        const size_t low = stride[axis], high = system->mesh.count - stride[axis];
        if (first < low && low < end) end = low;
        if (first < high && high < end) end = high;
        before[axis] = first >= low ? u - low : u;
        after[axis] = first < high ? u + low : u;
        ahead[axis] = system->coupling[axis] + first;
        back[axis] = ahead[axis] - low;
    }
    const double *diagonal = system->diagonal + first, *base = job->base ? job->base + first : u;
    const double scale = job->scale, shift = job->shift_per_s, kept = job->base ? 1.0 : 0.0;
    double *result = job->result + first;
#pragma omp simd
    for (size_t i = 0; i < end - first; i++) {
        const double around = (back[0][i] * before[0][i] + ahead[0][i] * after[0][i]) +
                              (back[1][i] * before[1][i] + ahead[1][i] * after[1][i]) +
                              (back[2][i] * before[2][i] + ahead[2][i] * after[2][i]);
        result[i] = scale * ((diagonal[i] + shift) * u[i] - around) + kept * base[i];
    }
    return end;
}

/** Follows each lane of a face's coolant from its inlet, and returns the heat that it takes up. The
 *  wall is at `u`; with none it is at `reference_c`, and the coolant at its own temperature.
 *  `result`, if any, gains `scale` times what the coolant's temperature gives back to the wall. */
static double pass_coolant(const rdr_system *system, const rdr_cooled_face *face, const double *u,
                           double reference_c, double scale, double *result) {
    const rdr_mesh *mesh = &system->mesh;
    const int along = face->axis, across = 1 - along;
    const size_t stride[] = {1, mesh->cells[0]}, length = mesh->cells[along];
    double taken_w = 0.0;
    for (size_t lane = 0; lane < mesh->cells[across]; lane++) {
        const double lane_w_per_k =
            fabs(face->flow_w_per_m_k) * rdr_mesh_width_m(mesh, across, lane);
        const double k_per_w = lane_w_per_k > 0.0 ? 1.0 / lane_w_per_k : 0.0;
        double lane_w = 0.0;
        for (size_t i = 0; i < length; i++) {
            const size_t place = face->flow_w_per_m_k < 0.0 ? length - 1 - i : i;
            const size_t at = lane * stride[across] + place * stride[along];
            const size_t cell = face->first_cell + at;
            const double conductance = face->conductance_w_per_k[at];
            const double coolant_k =
                lane_w * k_per_w + (u ? 0.0 : face->coolant_c[at] - reference_c);
            if (result)
                result[cell] += scale * conductance * coolant_k * system->inverse_root[cell];
            lane_w += conductance * ((u ? u[cell] * system->inverse_root[cell] : 0.0) - coolant_k);
        }
        taken_w += lane_w;
    }
    return taken_w;
}

void rdr_system_apply(const rdr_system *system, double scale, double shift_per_s, const double *u,
                      const double *base, double *result) {
    const product job = {system, scale, shift_per_s, u, base, result};
    const size_t count = system->mesh.count;
#pragma omp parallel for if (count >= RDR_THREADED_CELLS)
    for (size_t chunk = 0; chunk < count; chunk += CHUNK) {
        const size_t end = chunk + CHUNK < count ? chunk + CHUNK : count;
        for (size_t first = chunk; first < end;)
            first = apply_run(&job, first, end);
    }
    for (size_t i = 0; i < RDR_FACES; i++)
        if (system->faces[i].flow_w_per_m_k != 0.0)
            pass_coolant(system, &system->faces[i], u, 0.0, -scale, result);
}

void rdr_system_coolant_heat(const rdr_system *system, double reference_c, double *b) {
    memset(b, 0, system->mesh.count * sizeof *b);
    for (size_t i = 0; i < RDR_FACES; i++)
        pass_coolant(system, &system->faces[i], NULL, reference_c, 1.0, b);
}

static size_t row_start(const rdr_mesh *mesh, const rdr_covered_cells *under, size_t y, size_t z) {
    return (under->first[RDR_Z] + z) * mesh->plane + (under->first[1] + y) * mesh->cells[0] +
           under->first[0];
}

void rdr_system_heat(const rdr_system *system, const double *power_w, double constant, double *b) {
    const rdr_package *package = system->package;
    memset(b, 0, system->mesh.count * sizeof *b);
    for (int32_t i = 0; i < package->block_count; i++) {
        const rdr_block *block = &package->blocks[i];
        const rdr_covered_cells *under = &system->blocks[i];
        const double slice_w = rdr_block_w(block, power_w, constant) /
                               ((double)under->count[RDR_Z] * system->mesh.copies);
        for (size_t z = 0; slice_w != 0.0 && z < under->count[RDR_Z]; z++)
            for (size_t y = 0; y < under->count[1]; y++)
                rdr_add_scaled(&b[row_start(&system->mesh, under, y, z)],
                               slice_w * under->share[1][y], under->share[0], under->count[0]);
    }
    rdr_multiply(b, b, system->inverse_root, system->mesh.count);
}

static double mean_rise(const rdr_system *system, const rdr_covered_cells *under, const double *u) {
    double sum = 0.0;
    for (size_t z = 0; z < under->count[RDR_Z]; z++)
        for (size_t y = 0; y < under->count[1]; y++) {
            const size_t first = row_start(&system->mesh, under, y, z);
            double row = 0.0;
            for (size_t x = 0; x < under->count[0]; x++)
                row += under->share[0][x] * u[first + x] * system->inverse_root[first + x];
            sum += under->share[1][y] * row;
        }
    return sum / (double)under->count[RDR_Z];
}

void rdr_system_sense(const rdr_system *system, const double *u, double *sensors) {
    const size_t probes = system->sensor_count - RDR_ENERGY_SENSORS;
    for (size_t i = 0; i < probes; i++)
        sensors[i] = mean_rise(system, &system->probes[i], u);
    sensors[probes + RDR_SENSOR_OUTFLOW] = 0.0;
    for (size_t i = 0; i < RDR_FACES; i++)
        sensors[probes + RDR_SENSOR_OUTFLOW] +=
            system->mesh.copies * pass_coolant(system, &system->faces[i], u, 0.0, 0.0, NULL);
    sensors[probes + RDR_SENSOR_STORED] =
        system->mesh.copies * rdr_dot(system->root_capacity, u, system->mesh.count);
}
