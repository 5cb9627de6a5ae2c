pmux_find(SQLITE sqlite3)
if(TARGET pmux_amd_capture AND SQLITE_FOUND)
  pmux_add_module(importers rocpd SOURCES database.c rocpd.c
                  LIBRARIES pmux_amd_capture PkgConfig::SQLITE)
endif()
