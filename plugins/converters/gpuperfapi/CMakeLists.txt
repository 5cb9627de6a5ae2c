pmux_find(LIBMD libmd)
pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(LIBMD_FOUND AND ZLIB_FOUND AND JANSSON_FOUND)
  pmux_add_module(converters gpuperfapi SOURCES definitions.c gpuperfapi.c hardware.c rpn.c
                  LIBRARIES pmux_vendor pmux_amd_capture PkgConfig::LIBMD)
endif()
