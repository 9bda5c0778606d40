/** The lateral modes of a mesh, in which uniform layers separate into one column for each mode.
 *  On a uniform grid they are cosines and FFTW transforms to them; on a graded one they are the
 *  eigenvectors of each axis. */
#ifndef RDR_THERMAL_FULL_BASIS_H
#define RDR_THERMAL_FULL_BASIS_H

#include "thermal/full/mesh.h"

#include <fftw3.h>

/** Zero-initialise. Threads may share one. */
typedef struct {
    rdr_arena arena;
    const rdr_mesh *mesh;
    double *wavenumber_squared[RDR_AXES];
    double *by_mode[RDR_AXES],
        *by_cell[RDR_AXES]; /**< [mode][cell] and its transpose, if graded. */
    fftw_plan forward[RDR_AXES], backward[RDR_AXES];
    double round_trip[RDR_AXES]; /**< What a transform there and back must be multiplied by. */
} rdr_basis;

rdr_status rdr_basis_build(const rdr_package *package, const rdr_mesh *mesh, rdr_basis *basis,
                           rdr_error *err);
void rdr_basis_clear(rdr_basis *basis);

/** Transform some planes along one axis: heat to the modes, or temperatures from them. */
void rdr_basis_forward(const rdr_basis *basis, int axis, size_t planes, double *from, double *to);
void rdr_basis_backward(const rdr_basis *basis, int axis, size_t planes, double *from, double *to);

/** Each normalised mode's mean over a region, along one axis. */
void rdr_basis_means(const rdr_basis *basis, int axis, const rdr_region *region,
                     const rdr_covered_cells *under, double *means);

#endif
