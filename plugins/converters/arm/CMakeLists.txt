pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(converters arm SOURCES arm.c events.c identity.c telemetry.c
                  LIBRARIES pmux_plugin_common)
endif()
