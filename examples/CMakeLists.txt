# The other folders are projects of their own, which scripts/test-packages builds.
add_subdirectory(regions)
