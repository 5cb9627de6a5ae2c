# A project of its own, built against an installed pmux.
cmake_minimum_required(VERSION 3.18)
project(launches LANGUAGES C)
find_package(pmux 1 REQUIRED)

add_library(launches MODULE launches.c)
target_link_libraries(launches PRIVATE pmux::headers)
set_target_properties(launches PROPERTIES PREFIX "")

install(TARGETS launches LIBRARY DESTINATION ${pmux_MODULE_DIR}/backends)
install(FILES launches.default.yaml DESTINATION ${pmux_MODULE_DIR}/backends)
