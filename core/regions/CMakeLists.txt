# The side of `pmux stat`.
pmux_add_library(pmux_regions SOURCES channel.c handover.c replay.c store.c LIBRARIES pmux_core)
