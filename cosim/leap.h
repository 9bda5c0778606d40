/** When, and how far, a closed loop leaps towards its settled temperatures. A package with a lid or
 *  a heat sink would take dozens of nearly equal iterations to get there. */
#ifndef RDR_COSIM_LEAP_H
#define RDR_COSIM_LEAP_H

#include "cosim/settling.h"

/** Zero-initialise, then set the first two fields. */
typedef struct {
    bool is_random;  /**< Each iteration has draws of its own. */
    double *drift_k; /**< Room for one state. How the state moved before the latest leap. */
    double share;    /**< Of the latest leap. */
    int32_t leaps;
} rdr_leaper;

enum { RDR_LAST_RANDOM_LEAP = 6 }; /**< With random draws, no leap follows a later iteration. */

/** Whether a package settles so slowly that leaps pay. */
bool rdr_heat_is_slow(double time_constant_s, double iteration_s);
/** Whether, in such a package, a leap may come after this iteration or a later one. */
bool rdr_leaper_is_active(const rdr_leaper *leaper, const rdr_settling *settling);
/** After an iteration: what share of the way to go, or 0. After a leap, restart `settling`. */
double rdr_leaper_judge(rdr_leaper *leaper, const rdr_settling *settling);

#endif
