# One object file for each side, so that an injected library links only the writer.
pmux_add_library(pmux_channel
  SOURCES devices.c inject.c memory.c reader.c region.c window.c writer.c
  LIBRARIES pmux_gpu_records pmux_support ${CMAKE_DL_LIBS})
