/* The built-in YAML of the host's backends, as the build parsed it. */
#ifndef CLI_PACK_PACKED_H
#define CLI_PACK_PACKED_H

#include "lib/support/yaml_packed.h"

extern const struct yaml_packed packed_configs;

#endif
