# backend/ and writer/ are projects of their own, which scripts/test-packages builds.
add_subdirectory(regions)
