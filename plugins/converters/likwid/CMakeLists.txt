if(TARGET pmux_formats)
  pmux_add_module(converters likwid
    SOURCES events.c group.c likwid.c tables.c
    LIBRARIES pmux_convert)
endif()
