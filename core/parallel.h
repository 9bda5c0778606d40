/** Independent pieces of work on several threads, with an outcome that their number cannot change.
 */
#ifndef RDR_CORE_PARALLEL_H
#define RDR_CORE_PARALLEL_H

#include "core/status.h"

#include <stddef.h>
#include <stdint.h>

typedef rdr_status (*rdr_work_item)(void *context, size_t index, rdr_error *err);

/** Calls `item` for each index below `count`, in the C locale, and returns the failure of the
 * lowest index. Threads without an item run the OpenMP tasks that the others make. Within a team of
 * threads the items are such tasks, so the last point of a sweep gets the idle threads. */
rdr_status rdr_run_parallel(size_t count, int32_t threads, rdr_work_item item, void *context,
                            rdr_error *err);

#endif
