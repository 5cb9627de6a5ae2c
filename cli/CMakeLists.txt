include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

# The fuzzers link the commands too.
file(GLOB sources CONFIGURE_DEPENDS *.c check/*.c compare/*.c diff/*.c verify/*.c)
list(FILTER sources EXCLUDE REGEX /main.c$)
pmux_add_library(pmux_commands SOURCES ${sources} LIBRARIES pmux_collect pmux_render)
pmux_embed(pmux_commands diff_template ${CMAKE_CURRENT_SOURCE_DIR}/diff/diff.html)
pmux_embed(pmux_commands diff_style ${PROJECT_SOURCE_DIR}/lib/render/theme.css
           ${PROJECT_SOURCE_DIR}/lib/render/flame.css ${CMAKE_CURRENT_SOURCE_DIR}/diff/diff.css)
pmux_embed(pmux_commands diff_script ${PROJECT_SOURCE_DIR}/lib/render/theme.js
           ${PROJECT_SOURCE_DIR}/lib/render/flame.js ${CMAKE_CURRENT_SOURCE_DIR}/diff/diff.js)

add_subdirectory(pack)
add_executable(pmux main.c)
pmux_product(pmux)
target_link_libraries(pmux PRIVATE pmux_commands pmux_packed pmux_text_writer)
# Binding at once is quicker than one call at a time, and spares the forked child.
target_link_options(pmux PRIVATE LINKER:-z,now)
set_target_properties(pmux PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS pmux RUNTIME DESTINATION bin)

add_subdirectory(verify/workload)
