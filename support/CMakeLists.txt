pmux_add_library(pmux_support
  SOURCES arena.c array.c buffer.c cpulist.c error.c escape.c map.c name.c number.c
  LIBRARIES m Threads::Threads)
