pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_library(pmux_amd_capture
    SOURCES capture.c host_calls.c instance.c join.c json_agent.c layout.c rocprofv3.c
            select.c table.c
    LIBRARIES pmux_formats pmux_gpu_names pmux_gpu_records)
endif()
