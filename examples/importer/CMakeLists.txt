# A project of its own, built against an installed pmux.
cmake_minimum_required(VERSION 3.18)
project(ninja LANGUAGES C)
find_package(pmux 1 REQUIRED)

add_library(ninja MODULE ninja.c)
target_link_libraries(ninja PRIVATE pmux::headers)
set_target_properties(ninja PROPERTIES PREFIX "")

install(TARGETS ninja LIBRARY DESTINATION ${pmux_MODULE_DIR}/importers)
