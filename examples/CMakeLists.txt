add_subdirectory(regions)
