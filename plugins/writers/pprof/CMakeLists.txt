pmux_find(ZLIB zlib)
if(ZLIB_FOUND)
  pmux_add_module(writers pprof SOURCES pprof.c LIBRARIES pmux_stacks PkgConfig::ZLIB)
endif()
