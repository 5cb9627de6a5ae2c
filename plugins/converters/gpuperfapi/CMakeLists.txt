pmux_find(LIBMD libmd)
if(LIBMD_FOUND AND TARGET pmux_formats)
  pmux_add_module(converters gpuperfapi SOURCES definitions.c gpuperfapi.c hardware.c rpn.c
                  LIBRARIES pmux_convert pmux_amd_capture PkgConfig::LIBMD)
endif()
