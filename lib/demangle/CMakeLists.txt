# C++ names come from the C++ runtime, and Rust's newer ones from LLVM's small static demangler
# (Apache-2.0 with LLVM's exception), of LLVM 14 or later.
pmux_add_library(pmux_demangle SOURCES demangle.c LIBRARIES pmux_support -l:libstdc++.so.6)

file(GLOB prefixes ${CMAKE_SYSROOT}/usr/lib/llvm-*)
find_library(LLVM_DEMANGLE libLLVMDemangle.a HINTS ${prefixes} PATH_SUFFIXES lib)
if(NOT LLVM_DEMANGLE)
  message(STATUS "libLLVMDemangle.a not found: Rust's names that start with _R stay mangled")
  return()
endif()

# The C compiler's driver builds the one C++ file, which spares the project a second toolchain.
get_filename_component(directory ${LLVM_DEMANGLE} DIRECTORY)
add_custom_command(OUTPUT llvm.o DEPENDS llvm.cpp VERBATIM
                   COMMAND ${CMAKE_C_COMPILER} -std=c++17 -O2 -fPIC -fvisibility=hidden
                           -I${directory}/../include -c ${CMAKE_CURRENT_SOURCE_DIR}/llvm.cpp -o llvm.o)
target_sources(pmux_demangle PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/llvm.o)
target_compile_definitions(pmux_demangle PRIVATE HAVE_LLVM_DEMANGLE)
set_property(TARGET pmux_demangle PROPERTY INTERFACE_LINK_LIBRARIES
             pmux_support ${LLVM_DEMANGLE} -l:libstdc++.so.6 -Wl,--exclude-libs,libLLVMDemangle.a)
