# One object file for each side, so that an injected library links only the writer.
pmux_add_library(pmux_channel
  SOURCES devices.c inject.c reader.c region.c writer.c
  LIBRARIES pmux_support ${CMAKE_DL_LIBS})
