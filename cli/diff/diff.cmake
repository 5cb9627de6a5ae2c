# Adds `pmux diff` to the target pmux.
include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

file(GLOB diff_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.c)
target_sources(pmux PRIVATE ${diff_sources})
target_link_libraries(pmux PRIVATE writers_common m)
pmux_embed(pmux diff_template ${CMAKE_CURRENT_LIST_DIR}/diff.html)
pmux_embed(pmux diff_style ${PROJECT_SOURCE_DIR}/plugins/writers/html/page/theme.css
           ${CMAKE_CURRENT_LIST_DIR}/diff.css)
