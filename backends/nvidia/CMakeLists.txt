if(PMUX_SANITIZE)
  message(STATUS "CUPTI does not load under a sanitizer: leaving out the nvidia backend")
  return()
endif()

set(roots ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda)
find_path(CUPTI_HEADERS cupti_range_profiler.h HINTS ${roots}
          PATH_SUFFIXES include extras/CUPTI/include)
find_path(CUDA_HEADERS cuda.h HINTS ${roots} PATH_SUFFIXES include)
find_path(NVTX_HEADERS nvtx3/nvToolsExt.h HINTS ${roots} PATH_SUFFIXES include)
find_library(CUPTI_LIBRARY cupti HINTS ${roots} PATH_SUFFIXES lib64 lib extras/CUPTI/lib64)
if(NOT CUPTI_HEADERS OR NOT CUDA_HEADERS OR NOT NVTX_HEADERS OR NOT CUPTI_LIBRARY)
  message(STATUS "CUPTI 12.6 or later not found: leaving out the nvidia backend")
  return()
endif()

add_library(cupti_headers INTERFACE)
target_include_directories(cupti_headers SYSTEM INTERFACE
                           ${CUPTI_HEADERS} ${CUDA_HEADERS} ${NVTX_HEADERS} shim)

pmux_add_library(pmux_nvidia_vendor SOURCES driver.c vendor.c
                 LIBRARIES cupti_headers ${CUPTI_LIBRARY} pmux_channel)
# The C++ runtime is here for its demangler.
pmux_add_module(backends nvidia
  SOURCES attribution.c backend.c counters.c diagnose.c ledger.c recording.c sampler.c
  LIBRARIES pmux_nvidia_metrics pmux_nvidia_vendor m -l:libstdc++.so.6)
pmux_add_module(helpers nvidia
  SOURCES inject/activity.c inject/entry.c inject/nvtx.c inject/ranges.c
  LIBRARIES pmux_nvidia_vendor)
# Both leave threads or exit handlers behind, their own or CUPTI's.
foreach(target backends_nvidia helpers_nvidia)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endforeach()
