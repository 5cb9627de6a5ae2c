pmux_find(SQLITE sqlite3)
if(TARGET pmux_formats AND SQLITE_FOUND)
  pmux_add_library(pmux_database SOURCES database.c LIBRARIES pmux_formats PkgConfig::SQLITE)
endif()
