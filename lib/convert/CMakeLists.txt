pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_library(pmux_convert
    SOURCES advice.c database.c models.c sheet.c term.c term_parse.c term_print.c x86_events.c
    LIBRARIES pmux_formats)
endif()
