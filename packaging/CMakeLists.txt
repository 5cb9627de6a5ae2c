# What an installation holds beside the program. No file names the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

configure_file(pmux.pc.in pmux.pc @ONLY)
configure_file(pmux-static.pc.in pmux-static.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pmux.pc ${CMAKE_CURRENT_BINARY_DIR}/pmux-static.pc
        DESTINATION lib/pkgconfig)
write_basic_package_version_file(pmuxConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES pmuxConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/pmuxConfigVersion.cmake
        DESTINATION lib/cmake/pmux)

install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME pmux)
install(FILES completion.zsh DESTINATION share/zsh/vendor-completions RENAME _pmux)
install(FILES schema.json DESTINATION share/pmux)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/pmux RENAME copyright)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/pmux)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION share/doc/pmux)

install(FILES pmux.3 DESTINATION share/man/man3)
if(NOT CMAKE_CROSSCOMPILING AND NOT PMUX_SANITIZE)
  set(pages ${PROJECT_BINARY_DIR}/share/man/man1)
  add_custom_command(OUTPUT ${pages}/pmux.1
                     COMMAND ${CMAKE_COMMAND} -DPMUX=$<TARGET_FILE:pmux> -DFOLDER=${pages}
                             -DVERSION=${PROJECT_VERSION}
                             -P ${CMAKE_CURRENT_SOURCE_DIR}/ManPages.cmake
                     DEPENDS pmux ManPages.cmake pmux.1.tail)
  add_custom_target(man_pages ALL DEPENDS ${pages}/pmux.1)
  install(DIRECTORY ${pages} DESTINATION share/man)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The pmux project")
set(CPACK_PACKAGE_DESCRIPTION "pmux finds why a program is slow, on Intel, AMD and Arm CPUs and on GPUs, with one
command, one metric language and one report. The backends for PAPI, CUPTI, ROCm
and OpenCL work where their vendor's library is installed.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
set(CPACK_PMUX_BUILD_DIR ${PROJECT_BINARY_DIR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/Dependencies.cmake)
include(CPack)
