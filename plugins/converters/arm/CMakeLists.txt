if(TARGET pmux_formats)
  pmux_add_module(converters arm SOURCES arm.c events.c identity.c telemetry.c
                  LIBRARIES pmux_formats)
endif()
