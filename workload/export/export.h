/** A task graph in other simulators' formats. */
#ifndef RDR_WORKLOAD_EXPORT_EXPORT_H
#define RDR_WORKLOAD_EXPORT_EXPORT_H

#include "workload/workload.h"

typedef struct {
    /** Takes a finished file; the bytes last only for the call. */
    void (*file)(void *context, const char *name, const void *bytes, size_t size);
    void *context;
    rdr_notes *notes;
} rdr_export_sink;

/** Writes workload.RANK.et for each GPU, and comm_groups.json. O(members of all tasks and edges).
 */
rdr_status rdr_export_chakra(const rdr_graph *graph, rdr_export_sink sink, rdr_error *err);

/** When each task ran in one iteration. */
typedef struct {
    const rdr_time *starts, *ends;
    rdr_time all_to_all_delay;
} rdr_export_times;

/** Writes workload.cm. The format has no computation, so each transfer starts at a fixed time. */
rdr_status rdr_export_cm(const rdr_graph *graph, rdr_export_times times, rdr_export_sink sink,
                         rdr_error *err);

#endif
