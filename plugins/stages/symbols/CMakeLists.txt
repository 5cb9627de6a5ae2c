pmux_find(LIBDW libdw)
if(NOT LIBDW_FOUND)
  return()
endif()

# The C++ runtime is here for its demangler.
pmux_add_module(stages symbols SOURCES stage.c module.c functions.c lines.c
                LIBRARIES PkgConfig::LIBDW -l:libstdc++.so.6)
