pmux_add_library(pmux_support
  SOURCES arena.c array.c buffer.c cpulist.c descriptor.c error.c escape.c guest.c map.c name.c
          number.c shared_memory.c window.c
  LIBRARIES m Threads::Threads)

pkg_check_modules(YAML REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
pmux_add_library(pmux_yaml SOURCES yaml_packed.c yaml_tree.c LIBRARIES pmux_support PkgConfig::YAML)
