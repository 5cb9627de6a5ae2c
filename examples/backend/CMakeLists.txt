# A project of its own, built against an installed pmux.
cmake_minimum_required(VERSION 3.18)
project(vmstat LANGUAGES C)
find_package(pmux 1 REQUIRED)

add_library(vmstat MODULE vmstat.c)
target_link_libraries(vmstat PRIVATE pmux::headers)
set_target_properties(vmstat PROPERTIES PREFIX "")
configure_file(vmstat.yaml vmstat.yaml COPYONLY)

install(TARGETS vmstat LIBRARY DESTINATION ${pmux_MODULE_DIR}/backends)
install(FILES vmstat.yaml DESTINATION ${pmux_MODULE_DIR}/backends)
