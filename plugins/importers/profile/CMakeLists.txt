pmux_find(SQLITE sqlite3)
pmux_find(ZLIB zlib)
if(NOT SQLITE_FOUND OR NOT ZLIB_FOUND)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
pmux_add_module(importers profile
                SOURCES destination.c open.c plugin.c reader.c replay.c schema.c stacks.c store.c
                        writer.c
                LIBRARIES PkgConfig::SQLITE PkgConfig::ZLIB Threads::Threads)
pmux_embed(importers_profile profile_views views.sql)
