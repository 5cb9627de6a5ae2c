if(NOT TARGET pmux_amd_capture)
  return()
endif()
pmux_add_module(backends amdgpu
  SOURCES backend.c collect.c counters.c diagnose.c own_time.c sensors.c tool.c topology.c
          window.c
  LIBRARIES pmux_amd_capture pmux_channel Threads::Threads)

# It is preloaded into any program, so it cannot bring a sanitizer's runtime.
pmux_add_module(helpers amdgpu SOURCES preload/main.c LIBRARIES ${CMAKE_DL_LIBS})
target_compile_options(helpers_amdgpu PRIVATE -fno-sanitize=all)
target_link_options(helpers_amdgpu PRIVATE -fno-sanitize=all)

pmux_add_module(helpers amdgpu_window SOURCES window/contexts.c window/ranges.c
  LIBRARIES ${CMAKE_DL_LIBS} Threads::Threads)
