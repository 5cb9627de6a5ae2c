# pmux::pmux       libpmux, for programs that mark regions
# pmux::static     the same, linked into the program
# pmux::headers    for backends and plugins, which do not link to it
# pmux_MODULE_DIR  the folder that holds backends/, importers/, converters/ and writers/
get_filename_component(pmux_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(pmux_PREFIX "${pmux_PREFIX}/../../.." ABSOLUTE)
set(pmux_MODULE_DIR "${pmux_PREFIX}/lib/pmux")

if(NOT TARGET pmux::pmux)
  add_library(pmux::headers INTERFACE IMPORTED)
  set_target_properties(pmux::headers PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES "${pmux_PREFIX}/include")
  add_library(pmux::pmux SHARED IMPORTED)
  set_target_properties(pmux::pmux PROPERTIES IMPORTED_LOCATION "${pmux_PREFIX}/lib/libpmux.so.1"
                        IMPORTED_SONAME libpmux.so.1 INTERFACE_LINK_LIBRARIES pmux::headers)
  add_library(pmux::static STATIC IMPORTED)
  set_target_properties(pmux::static PROPERTIES IMPORTED_LOCATION "${pmux_PREFIX}/lib/libpmux.a"
                        INTERFACE_LINK_LIBRARIES "pmux::headers;yaml;dl;m;pthread"
                        INTERFACE_LINK_OPTIONS LINKER:--export-dynamic-symbol=pmux_current_region)
endif()
