/* An agent as rocprofv3 describes it in its JSON output and in rocpd. */
#ifndef LIB_AMD_CAPTURE_JSON_AGENT_H
#define LIB_AMD_CAPTURE_JSON_AGENT_H

#include "lib/amd_capture/capture.h"
#include "lib/formats/json.h"

/* Gives the GPU the constants that the description holds. */
int json_agent_constants(struct capture *capture, int agent, const json_t *description,
                         struct pmux_error *error);

#endif
