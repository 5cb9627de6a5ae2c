/* A cross-build cannot run pack_yaml, so its pmux parses every file. */
#include "cli/pack/packed.h"

const struct yaml_packed packed_configs = {0};
