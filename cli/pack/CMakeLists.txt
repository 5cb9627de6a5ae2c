# The library pmux_packed holds the YAML that a run on this kind of CPU reads, already parsed.
if(CMAKE_CROSSCOMPILING)
  pmux_add_library(pmux_packed SOURCES none.c)
  return()
endif()

set(folders linux common)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND folders x86)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND folders arm64)
endif()
set(configs ${PROJECT_SOURCE_DIR}/configs/backends.yaml)
foreach(folder ${folders})
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/${folder}/*.yaml)
  list(APPEND configs ${found})
endforeach()

add_executable(pack_yaml pack_yaml.c)
pmux_product(pack_yaml)
target_link_libraries(pack_yaml PRIVATE pmux_yaml)
add_custom_command(OUTPUT packed_configs.c DEPENDS pack_yaml ${configs} VERBATIM
                   COMMAND pack_yaml packed_configs.c ${configs})
pmux_add_library(pmux_packed SOURCES ${CMAKE_CURRENT_BINARY_DIR}/packed_configs.c)
