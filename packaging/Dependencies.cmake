# Run by cpack. Its own search would make every library required, the vendors' too.
set(build ${CPACK_PMUX_BUILD_DIR})
file(GLOB required ${build}/bin/pmux ${build}/lib/libpmux.so ${build}/lib/pmux/*/*.so)
file(GLOB suggested ${build}/lib/pmux/backends/papi.so)
list(FILTER required EXCLUDE REGEX "/(papi|nvidia)[.]so$")

file(WRITE ${build}/packaging/debian/control "")
execute_process(COMMAND dpkg-shlibdeps -O -dDepends ${required} -dSuggests ${suggested}
                WORKING_DIRECTORY ${build}/packaging
                OUTPUT_VARIABLE found ERROR_VARIABLE problems RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "dpkg-shlibdeps, of the package dpkg-dev, failed: ${status} ${problems}")
endif()
foreach(field Depends Suggests)
  string(TOUPPER ${field} name)
  if(found MATCHES "shlibs:${field}=([^\n]*)")
    set(CPACK_DEBIAN_PACKAGE_${name} ${CMAKE_MATCH_1})
  endif()
endforeach()
