# A Fortran .mod file suits one compiler only, so programs compile the module's source themselves.
install(FILES fortran/pmux.f90 DESTINATION include/pmux)

configure_file(python/pmux.py ${PROJECT_BINARY_DIR}/lib/pmux/python/pmux.py COPYONLY)
install(FILES python/pmux.py DESTINATION lib/pmux/python)
