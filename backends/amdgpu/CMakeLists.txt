pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(NOT ZLIB_FOUND OR NOT JANSSON_FOUND)
  return()
endif()

# The importers of ROCm's captures link this too.
pmux_add_library(pmux_amd_capture
  SOURCES capture/capture.c capture/instance.c capture/join.c capture/json_agent.c
          capture/layout.c capture/rocprofv3.c capture/select.c capture/table.c
  LIBRARIES pmux_plugin_common)

pmux_add_module(backends amdgpu
  SOURCES backend.c collect.c counters.c diagnose.c sensors.c topology.c
  LIBRARIES pmux_amd_capture Threads::Threads)
