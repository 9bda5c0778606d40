/** What the summary says of inference. */
#ifndef RDR_APP_PRESENT_INFERENCE_H
#define RDR_APP_PRESENT_INFERENCE_H

#include "app/result/estimate.h"
#include "app/session/session.h"

/** The groups `inference` and `offload`, given an iteration's time with and without stalls. Does
 *  nothing for another workload. */
void rdr_present_inference(const rdr_session *session, rdr_estimate iteration_s,
                           rdr_estimate baseline_s);

#endif
