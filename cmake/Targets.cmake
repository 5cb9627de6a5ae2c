# Compiler settings, and one function for each kind of target.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_compile_definitions(_GNU_SOURCE)
add_compile_options($<$<COMPILE_LANGUAGE:C>:-Wall> $<$<COMPILE_LANGUAGE:C>:-Wextra>
                    -ffunction-sections -fdata-sections)
# Fewer segments are fewer mappings and faults at each start.
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:-z,noseparate-code)
if(PMUX_SANITIZE)
  add_compile_options(-fsanitize=${PMUX_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PMUX_SANITIZE})
endif()

function(pmux_add_subdirectories)
  foreach(name ${ARGN})
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
      add_subdirectory(${name})
    endif()
  endforeach()
endfunction()

# Adds every folder under PARENT that has a CMakeLists.txt.
function(pmux_add_each_subdirectory parent)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  list(REMOVE_ITEM lists ${parent}/CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(directory ${list} DIRECTORY)
    add_subdirectory(${directory})
  endforeach()
endfunction()

# The settings of all product code. Internal headers are included by their path from the root.
function(pmux_product target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/core/include
                                              ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wconversion -Wshadow -Wstrict-prototypes
                                           $<$<BOOL:${PMUX_STRICT}>:-Werror>)
endfunction()

# pmux_add_library(TARGET SOURCES ... [LIBRARIES ...]): code that several targets share.
function(pmux_add_library target)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(${target} STATIC ${ARG_SOURCES})
  pmux_product(${target})
  target_link_libraries(${target} PUBLIC ${ARG_LIBRARIES})
endfunction()

# pmux_add_module(FOLDER NAME SOURCES ... [LIBRARIES ...]) builds lib/pmux/FOLDER/NAME.so as the
# target FOLDER_NAME. FOLDER is backends, importers, converters, writers, stages or helpers.
function(pmux_add_module folder name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  set(target ${folder}_${name})
  add_library(${target} MODULE ${ARG_SOURCES})
  pmux_product(${target})
  target_link_libraries(${target} PRIVATE ${ARG_LIBRARIES} pmux_support)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/pmux/${folder})
  if(NOT PMUX_SANITIZE)
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  install(TARGETS ${target} LIBRARY DESTINATION lib/pmux/${folder})
endfunction()

# pmux_find(NAME MODULE) gives PkgConfig::NAME and NAME_FOUND in the calling folder. What needs a
# missing library is left out, and the rest is built.
macro(pmux_find name module)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  if(NOT ${name}_FOUND)
    message(STATUS "${module} not found: leaving out what needs it in ${CMAKE_CURRENT_SOURCE_DIR}")
  endif()
endmacro()
