#include "core/parallel.h"

#include "core/runtime.h"

#include <omp.h>

typedef struct {
    rdr_work_item item;
    void *context;
    _Atomic size_t failed; /* the lowest index that has, or the count */
    rdr_status status;
    rdr_error *err;
} batch;

static void run_item(batch *work, size_t index) {
    if (index > work->failed) return;
    const locale_t host = rdr_use_c_locale();
    rdr_error own;
    const rdr_status outcome = work->item(work->context, index, &own);
    uselocale(host);
    if (outcome == RDR_OK) return;
#pragma omp critical(rdr_parallel_failure)
    if (index < work->failed) {
        work->failed = index;
        work->status = outcome;
        *work->err = own;
    }
}

rdr_status rdr_run_parallel(size_t count, int32_t threads, rdr_work_item item, void *context,
                            rdr_error *err) {
    batch work = {item, context, count, RDR_OK, err};
    if (omp_get_num_threads() > 1) {
#pragma omp taskgroup
        for (size_t index = 0; index < count; index++) {
#pragma omp task shared(work) firstprivate(index)
            run_item(&work, index);
        }
    } else {
#pragma omp parallel for schedule(dynamic) num_threads(threads > 1 ? threads : 1)
        for (size_t index = 0; index < count; index++)
            run_item(&work, index);
    }
    return work.status;
}
