if(TARGET pmux_formats)
  pmux_add_module(importers torch SOURCES cursor.c events.c stream.c torch.c
                  LIBRARIES pmux_formats pmux_gpu_trace)
endif()
