if(TARGET pmux_amd_capture)
  pmux_add_module(backends amdgpu
    SOURCES backend.c collect.c counters.c diagnose.c sensors.c topology.c
    LIBRARIES pmux_amd_capture Threads::Threads)
endif()
