#include "thermal/full/sundials.h"

#include "thermal/kernels.h"

#include <sunlinsol/sunlinsol_pcg.h>
#include <sunlinsol/sunlinsol_spfgmr.h>

#ifndef SUNDIALS_DOUBLE_PRECISION
#error "SUNDIALS must be built in double precision"
#endif

enum { MAX_ITERATIONS = 2000, GMRES_VECTORS = 12 };

SUNContext rdr_sundials_context(void) {
    SUNContext context = NULL;
#if SUNDIALS_VERSION_MAJOR >= 7
    if (SUNContext_Create(SUN_COMM_NULL, &context) != 0) return NULL;
    SUNContext_ClearErrHandlers(context);
#else
    if (SUNContext_Create(NULL, &context) != 0) return NULL;
#endif
    return context;
}

void rdr_sundials_silence(void *cvode) {
    /* Version 7 logs this warning to standard output, past its error handlers. */
    CVodeSetMaxHnilWarns(cvode, -1);
#if SUNDIALS_VERSION_MAJOR < 7
    CVodeSetErrFile(cvode, NULL);
#endif
}

static size_t length(N_Vector vector) {
    return (size_t)NV_LENGTH_S(vector);
}

static void linear_sum(sunrealtype a, N_Vector x, sunrealtype b, N_Vector y, N_Vector z) {
    rdr_blend(NV_DATA_S(z), a, NV_DATA_S(x), b, NV_DATA_S(y), length(z));
}

static void scale(sunrealtype c, N_Vector x, N_Vector z) {
    rdr_set_scaled(NV_DATA_S(z), c, NV_DATA_S(x), length(z));
}

static void product(N_Vector x, N_Vector y, N_Vector z) {
    rdr_multiply(NV_DATA_S(z), NV_DATA_S(x), NV_DATA_S(y), length(z));
}

static sunrealtype dot(N_Vector x, N_Vector y) {
    return rdr_dot(NV_DATA_S(x), NV_DATA_S(y), length(x));
}

static sunrealtype weighted_norm(N_Vector x, N_Vector weight) {
    return rdr_largest_product(NV_DATA_S(x), NV_DATA_S(weight), length(x));
}

N_Vector rdr_sundials_vector(size_t count, double *values, SUNContext context) {
    N_Vector vector = N_VMake_Serial((sunindextype)count, values, context);
    if (!vector) return NULL;
    vector->ops->nvlinearsum = linear_sum;
    vector->ops->nvscale = scale;
    vector->ops->nvprod = product;
    vector->ops->nvdotprod = dot;
    vector->ops->nvwrmsnorm = weighted_norm;
    return vector;
}

SUNLinearSolver rdr_sundials_krylov(N_Vector like, bool symmetric, SUNContext context) {
    if (symmetric) return SUNLinSol_PCG(like, SUN_PREC_LEFT, MAX_ITERATIONS, context);
    SUNLinearSolver solver = SUNLinSol_SPFGMR(like, SUN_PREC_RIGHT, GMRES_VECTORS, context);
    if (solver) SUNLinSol_SPFGMRSetMaxRestarts(solver, MAX_ITERATIONS / GMRES_VECTORS);
    return solver;
}
