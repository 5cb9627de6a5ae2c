# The side of `pmux stat`.
pmux_add_library(pmux_regions SOURCES channel.c handover.c replay.c sampled.c store.c together.c
                 LIBRARIES pmux_core)

# The side of the program.
file(GLOB sources CONFIGURE_DEPENDS library/*.c)
add_library(pmux_guest OBJECT ${sources})
pmux_product(pmux_guest)
target_link_libraries(pmux_guest PUBLIC pmux_regions)

# Its exit and fork handlers must outlive a dlclose.
add_library(libpmux SHARED library/linkage/shared.c)
pmux_product(libpmux)
target_link_libraries(libpmux PRIVATE pmux_guest)
set(export_list ${CMAKE_CURRENT_SOURCE_DIR}/library/libpmux.map)
target_link_options(libpmux PRIVATE LINKER:--version-script=${export_list} LINKER:-z,nodelete
                                    LINKER:-z,now)
set_target_properties(libpmux PROPERTIES OUTPUT_NAME pmux VERSION ${PROJECT_VERSION} SOVERSION 1
                      LINK_DEPENDS ${export_list}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS libpmux LIBRARY DESTINATION lib)

# Adds a static library of this project to the list, with all such that it links.
function(add_own_archives target list)
  if(NOT TARGET ${target} OR target IN_LIST ${list})
    return()
  endif()
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY)
    list(APPEND ${list} ${target})
    get_target_property(needed ${target} LINK_LIBRARIES)
    foreach(library ${needed})
      add_own_archives(${library} ${list})
    endforeach()
    set(${list} ${${list}} PARENT_SCOPE)
  endif()
endfunction()

# libpmux.a is one object, so that all but the public names can be local to it.
add_library(pmux_static_linkage OBJECT library/linkage/static.c)
pmux_product(pmux_static_linkage)
target_compile_definitions(pmux_static_linkage PRIVATE BUILD_PREFIX="${PROJECT_BINARY_DIR}")
set(archive ${PROJECT_BINARY_DIR}/lib/libpmux.a)
set(objects $<TARGET_OBJECTS:pmux_guest> $<TARGET_OBJECTS:pmux_static_linkage>)
add_own_archives(pmux_regions archives)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archive_files)
add_custom_command(OUTPUT ${archive}
                   COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o pmux.o ${objects}
                           -Wl,--start-group ${archive_files} -Wl,--end-group
                   COMMAND ${CMAKE_OBJCOPY} --localize-hidden pmux.o
                   COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
                   COMMAND ${CMAKE_AR} rcsD ${archive} pmux.o
                   DEPENDS ${objects} ${archives} COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(libpmux_static ALL DEPENDS ${archive})
install(FILES ${archive} DESTINATION lib)
configure_file(InstallStatic.cmake.in InstallStatic.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/InstallStatic.cmake)
