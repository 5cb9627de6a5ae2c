pmux_find(ZLIB zlib)
pmux_find(JANSSON jansson)
if(NOT ZLIB_FOUND OR NOT JANSSON_FOUND)
  return()
endif()

# One object file for each piece, so that a plugin links only what it uses.
pmux_add_library(pmux_formats
  SOURCES csv.c emit.c folder.c input.c json.c ledger.c lines.c numeral.c perf_label.c
  LIBRARIES pmux_support PkgConfig::ZLIB PkgConfig::JANSSON)
