#include "thermal/full/modal.h"
#include "thermal/kernels.h"

static const rdr_region *region_of(const rdr_package *package, bool is_block, int32_t index) {
    return is_block ? &package->blocks[index].region : &package->probe_regions[index];
}

static bool is_member(const rdr_package *package, bool is_block, int32_t index, int32_t layer) {
    return region_of(package, is_block, index)->layer == layer &&
           !(is_block && package->blocks[index].power_w == 0.0);
}

static rdr_members gather(const rdr_volumes *volumes, bool is_block, int32_t layer,
                          rdr_arena *arena) {
    const rdr_system *system = &volumes->system;
    const rdr_package *package = system->package;
    const int32_t all = is_block ? package->block_count : package->probe_count;
    rdr_members members = {.index = RDR_NEW(arena, int32_t, all)};
    for (int32_t i = 0; members.index && i < all; i++)
        if (is_member(package, is_block, i, layer)) members.index[members.count++] = i;
    for (int axis = 0; axis < RDR_AXES; axis++) {
        const size_t modes = system->mesh.cells[axis];
        members.means[axis] = RDR_NEW(arena, double, members.count *modes);
        for (size_t i = 0; members.means[axis] && i < members.count; i++)
            rdr_basis_means(&volumes->basis, axis, region_of(package, is_block, members.index[i]),
                            &(is_block ? system->blocks : system->probes)[members.index[i]],
                            &members.means[axis][i * modes]);
    }
    return members;
}

/** Also lists the column's ports: the layers', then the energy sensors'. */
static bool open_ports(const rdr_volumes *volumes, rdr_modal *modes, int32_t *listed) {
    const rdr_package *package = volumes->system.package;
    const rdr_mesh *mesh = &volumes->system.mesh;
    rdr_arena *arena = &modes->arena;
    for (int32_t layer = 0; layer < package->layer_count; layer++) {
        rdr_modal_port port = {.blocks = gather(volumes, true, layer, arena),
                               .probes = gather(volumes, false, layer, arena)};
        if (port.blocks.count + port.probes.count == 0) continue;
        port.share = RDR_NEW(arena, double, mesh->count);
        port.value = RDR_NEW(arena, double, mesh->plane);
        port.slope = RDR_NEW(arena, double, mesh->plane);
        listed[modes->port_count] = layer;
        modes->ports[modes->port_count++] = port;
    }
    listed[modes->port_count + RDR_SENSOR_OUTFLOW] = RDR_PORT_OUTFLOW;
    listed[modes->port_count + RDR_SENSOR_STORED] = RDR_PORT_STORED;
    const size_t members = (size_t)package->block_count + (size_t)package->probe_count;
    modes->rows = RDR_NEW(arena, double, members * mesh->cells[0]);
    modes->columns = RDR_NEW(arena, double, members * mesh->cells[1]);
    modes->rate_per_s = RDR_NEW(arena, double, mesh->count);
    modes->target = RDR_NEW(arena, double, mesh->count);
    modes->gap = RDR_NEW(arena, double, mesh->count);
    modes->energy_share = RDR_NEW(arena, double, mesh->cells[RDR_Z] * RDR_ENERGY_SENSORS);
    return !arena->failed;
}

/** The integral of the flat mode over the substrate. Its sign is the eigensolver's choice. */
static double flat_integral_m(const rdr_basis *basis, size_t *flat) {
    const rdr_mesh *mesh = basis->mesh;
    double integral_m = 1.0;
    for (int axis = RDR_AXES - 1; axis >= 0; axis--) {
        size_t mode = 0;
        while (basis->wavenumber_squared[axis][mode] != 0.0)
            mode++;
        *flat = *flat * mesh->cells[axis] + mode;
        integral_m *= copysign(sqrt(mesh->edges_m[axis][mesh->cells[axis]]),
                               basis->by_cell[axis] ? basis->by_cell[axis][mode] : 1.0);
    }
    return integral_m;
}

/** Diagonalises the column of each lateral mode in one row of them. */
static rdr_status solve_row(const rdr_basis *basis, const int32_t *listed, double flat_m, size_t y,
                            rdr_modal *modes, rdr_error *err) {
    const rdr_mesh *mesh = basis->mesh;
    const size_t ports = modes->port_count, width = ports + RDR_ENERGY_SENSORS;
    rdr_arena scratch = {0};
    rdr_column column = modes->system->column;
    column.scratch = RDR_NEW(&scratch, double, column.cells);
    double *rate_per_s = RDR_NEW(&scratch, double, column.cells);
    double *share = RDR_NEW(&scratch, double, column.cells *width);
    rdr_status status = scratch.failed ? rdr_out_of_memory(err) : RDR_OK;
    for (size_t x = 0; status == RDR_OK && x < mesh->cells[0]; x++) {
        const size_t at = y * mesh->cells[0] + x, used = at == modes->flat ? width : ports;
        status = rdr_column_modes(&column,
                                  basis->wavenumber_squared[0][x] + basis->wavenumber_squared[1][y],
                                  listed, used, rate_per_s, share, err);
        for (size_t z = 0; z < column.cells; z++) {
            modes->rate_per_s[z * mesh->plane + at] = rate_per_s[z];
            for (size_t i = 0; i < ports; i++)
                modes->ports[i].share[z * mesh->plane + at] = share[z * used + i];
            for (size_t i = ports; i < used; i++)
                modes->energy_share[z * RDR_ENERGY_SENSORS + i - ports] =
                    flat_m * share[z * used + i];
        }
    }
    rdr_arena_clear(&scratch);
    return status;
}

rdr_status rdr_modal_build(const rdr_volumes *volumes, rdr_modal *modes, rdr_error *err) {
    const rdr_mesh *mesh = &volumes->system.mesh;
    int32_t listed[RDR_MAX_LAYERS + RDR_ENERGY_SENSORS];
    modes->system = &volumes->system;
    if (!open_ports(volumes, modes, listed)) return rdr_out_of_memory(err);
    const double flat_m = flat_integral_m(&volumes->basis, &modes->flat);
    rdr_status result = RDR_OK;
#pragma omp parallel for schedule(dynamic) if (mesh->count >= RDR_THREADED_CELLS / 8)
    for (size_t y = 0; y < mesh->cells[1]; y++) {
        rdr_error own;
        const rdr_status status = solve_row(&volumes->basis, listed, flat_m, y, modes, &own);
#pragma omp critical(rdr_thermal_modal)
        if (status != RDR_OK) {
            result = status;
            *err = own;
        }
    }
    return result;
}
