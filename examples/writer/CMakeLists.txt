# A project of its own, built against an installed pmux.
cmake_minimum_required(VERSION 3.18)
project(markdown LANGUAGES C)
find_package(pmux 1 REQUIRED)

add_library(markdown MODULE markdown.c)
target_link_libraries(markdown PRIVATE pmux::headers)
set_target_properties(markdown PROPERTIES PREFIX "")

install(TARGETS markdown LIBRARY DESTINATION ${pmux_MODULE_DIR}/writers)
