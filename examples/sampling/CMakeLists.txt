# A project of its own, built against an installed pmux.
cmake_minimum_required(VERSION 3.18)
project(wchan LANGUAGES C)
find_package(pmux 1 REQUIRED)
find_package(Threads REQUIRED)

add_library(wchan MODULE wchan.c)
target_link_libraries(wchan PRIVATE pmux::headers Threads::Threads)
set_target_properties(wchan PROPERTIES PREFIX "")

install(TARGETS wchan LIBRARY DESTINATION ${pmux_MODULE_DIR}/backends)
