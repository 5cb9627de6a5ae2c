/* An agent as rocprofv3 describes it in its JSON output and in rocpd. */
#ifndef BACKENDS_AMDGPU_CAPTURE_JSON_AGENT_H
#define BACKENDS_AMDGPU_CAPTURE_JSON_AGENT_H

#include "backends/amdgpu/capture/capture.h"
#include "plugins/common/json.h"

/* Gives the GPU the constants that the description holds. */
int json_agent_constants(struct capture *capture, int agent, const json_t *description,
                         struct pmux_error *error);

#endif
