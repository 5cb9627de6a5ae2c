#include "lib/amd_capture/json_agent.h"

int json_agent_constants(struct capture *capture, int agent, const json_t *description,
                         struct pmux_error *error)
{
    const json_t *memory = json_array_get(json_object_get(description, "mem_banks"), 0);
    int rc = capture_constant(capture, agent, "mem_width",
                              json_number_value(json_object_get(memory, "width")), error);

    if (rc == 0)
        rc = capture_constant(capture, agent, "mem_clk_max",
                              json_number_value(json_object_get(memory, "mem_clk_max")), error);
    for (const char *const *name = agent_properties; *name && rc == 0; name++)
        rc = capture_constant(capture, agent, *name,
                              json_number_value(json_object_get(description, *name)), error);
    return rc;
}
