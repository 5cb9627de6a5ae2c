if(TARGET pmux_formats)
  pmux_add_module(importers ncu SOURCES capture.c labels.c ncu.c
                  LIBRARIES pmux_formats pmux_nvidia_metrics m)
endif()
