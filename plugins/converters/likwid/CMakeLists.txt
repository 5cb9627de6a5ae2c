pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(converters likwid
    SOURCES events.c group.c likwid.c tables.c
    LIBRARIES pmux_vendor)
endif()
