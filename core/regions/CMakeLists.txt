# The side of `pmux stat`.
pmux_add_library(pmux_regions SOURCES channel.c handover.c replay.c store.c LIBRARIES pmux_core)

# The side of the program. Its exit and fork handlers must outlive a dlclose.
file(GLOB sources CONFIGURE_DEPENDS library/*.c)
add_library(libpmux SHARED ${sources})
pmux_product(libpmux)
target_link_libraries(libpmux PRIVATE pmux_regions)
set(export_list ${CMAKE_CURRENT_SOURCE_DIR}/library/libpmux.map)
target_link_options(libpmux PRIVATE LINKER:--version-script=${export_list} LINKER:-z,nodelete
                                    LINKER:-z,now)
set_target_properties(libpmux PROPERTIES OUTPUT_NAME pmux VERSION ${PROJECT_VERSION} SOVERSION 1
                      LINK_DEPENDS ${export_list}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS libpmux LIBRARY DESTINATION lib)
