# The command and libpmux.so each link this, so that none of it becomes public.
file(GLOB sources CONFIGURE_DEPENDS *.c analysis/*.c catalog/*.c expr/*.c findings/*.c model/*.c plan/*.c)
pmux_add_library(pmux_core SOURCES ${sources} LIBRARIES pmux_render pmux_stacks pmux_yaml ${CMAKE_DL_LIBS} m)
target_compile_definitions(pmux_core PUBLIC PMUX_VERSION="${PROJECT_VERSION}")

add_subdirectory(regions)

file(GLOB sources CONFIGURE_DEPENDS collect/*.c)
pmux_add_library(pmux_collect SOURCES ${sources} LIBRARIES pmux_regions pmux_core pmux_proc)

install(DIRECTORY include/pmux DESTINATION include)
