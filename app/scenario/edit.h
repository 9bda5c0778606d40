/** Laying one source's settings over a scenario's values. */
#ifndef RDR_APP_SCENARIO_EDIT_H
#define RDR_APP_SCENARIO_EDIT_H

#include "app/scenario/scenario.h"
#include "app/scenario/value.h"

/** A scenario's values while they are being put together. */
typedef struct {
    rdr_arena *arena; /**< Holds what is new. Values made elsewhere are copied, never changed. */
    rdr_value *root, *defaults;
    const rdr_scenario_file *files; /**< Those read so far, the latest first. */
    const rdr_retired_note *retired;
} rdr_draft;

/** Sets `draft->root` and `draft->defaults` to the table's defaults. */
rdr_status rdr_draft_start(rdr_draft *draft, rdr_error *err);
/** Sets the key at `path` to `node`, which need not outlive the call; `source` must. */
rdr_status rdr_draft_edit(rdr_draft *draft, const rdr_source *source, const char *path,
                          const rdr_node *node, rdr_error *err);

/** Applies a file or a preset, after its bases. */
rdr_status rdr_draft_read(rdr_draft *draft, const char *name, rdr_error *err);
/** Applies a preset, even if a file has its name. */
rdr_status rdr_draft_read_preset(rdr_draft *draft, const char *name, rdr_error *err);
/** Applies `KEY=VALUE`. */
rdr_status rdr_draft_set(rdr_draft *draft, const char *setting, rdr_error *err);
/** Applies a document, after its bases. */
rdr_status rdr_draft_read_document(rdr_draft *draft, rdr_document document, rdr_error *err);

#endif
