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

pmux_add_library(pmux_nvidia_vendor SOURCES driver.c vendor.c LIBRARIES cupti_headers pmux_channel)
pmux_add_module(backends nvidia
  SOURCES attribution.c backend.c counters.c diagnose.c dispatch_log.c recording.c sample_stream.c
          sampler.c
  LIBRARIES pmux_gpu_names pmux_nvidia_metrics pmux_nvidia_vendor m)
pmux_add_module(helpers nvidia
  SOURCES inject/activity.c inject/entry.c inject/launches.c inject/memory.c inject/nvtx.c
          inject/ranges.c
  LIBRARIES pmux_gpu_names pmux_nvidia_vendor)
# Both open CUPTI at run time, and leave threads or exit handlers behind, their own or CUPTI's.
get_filename_component(directory ${CUPTI_LIBRARY} DIRECTORY)
foreach(target backends_nvidia helpers_nvidia)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES BUILD_RPATH ${directory} INSTALL_RPATH ${directory})
endforeach()
