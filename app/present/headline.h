/** Parts of headlines, which keep a figure from looking better than it is. */
#ifndef RDR_APP_PRESENT_HEADLINE_H
#define RDR_APP_PRESENT_HEADLINE_H

#include "app/result/estimate.h"
#include "app/session/wear_study.h"

/** "an iteration on 256 GPUs", with "of 4 of the model's 32 layers" if the model is shortened. */
rdr_phrase rdr_name_iteration(const rdr_session *session);
/** For a headline without that name: adds a sentence if the model is shortened. */
void rdr_tell_depth(rdr_result *result, const rdr_graph *graph);
/** "2.07 (95%: 2.03 to 2.11)" */
rdr_phrase rdr_tell_slowdown(const rdr_simulation *simulation);
/** Adds to the headline when the tuner wears out, if it does. */
void rdr_tell_life(const rdr_session *session, rdr_wear_study *wear);

#endif
