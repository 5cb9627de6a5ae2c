pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(importers ncu SOURCES capture.c labels.c ncu.c
                  LIBRARIES pmux_plugin_common pmux_nvidia_metrics m)
endif()
