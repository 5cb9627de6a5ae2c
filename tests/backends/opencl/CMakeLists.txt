pmux_find(OPENCL OpenCL)
if(OPENCL_FOUND)
  pmux_add_workload(opencl_work SOURCES work.c LIBRARIES PkgConfig::OPENCL libpmux)
endif()
# The sanitizers' runtime and pocl's compiler do not get along.
pmux_add_script_test(opencl_live.py LABELS slow)
pmux_add_script_test(opencl_causes.py SERIAL LABELS slow)
