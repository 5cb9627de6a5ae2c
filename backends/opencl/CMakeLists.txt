pmux_add_module(backends opencl SOURCES backend.c LIBRARIES pmux_channel)

# The layer needs only headers: the loader hands it every function that it calls.
find_path(OPENCL_LAYER_HEADERS CL/cl_layer.h)
if(NOT OPENCL_LAYER_HEADERS)
  message(STATUS "CL/cl_layer.h not found: leaving out the OpenCL layer")
  return()
endif()
pmux_add_module(helpers opencl
  SOURCES layer/devices.c layer/enqueue.c layer/extensions.c layer/layer.c layer/memory.c
          layer/tracker.c
  LIBRARIES pmux_channel)
target_include_directories(helpers_opencl SYSTEM PRIVATE ${OPENCL_LAYER_HEADERS})
# It has handlers for exit and fork, so it must outlive a loader that is unloaded.
target_link_options(helpers_opencl PRIVATE LINKER:-z,nodelete)
