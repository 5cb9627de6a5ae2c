pmux_find(PAPI papi)
if(NOT PAPI_FOUND)
  return()
endif()

pmux_add_module(backends papi SOURCES backend.c descriptors.c events.c eventset.c set.c unattached.c
                LIBRARIES pmux_perf_event PkgConfig::PAPI)
# The program may use libpapi too, so it is never shut down, and must stay loaded.
target_link_options(backends_papi PRIVATE LINKER:-z,nodelete)
