pmux_find(LIBDW libdw)
if(NOT LIBDW_FOUND)
  return()
endif()

pmux_add_module(stages symbols
  SOURCES deferred.c expression.c functions.c history.c jit.c jit_files.c kernel.c lines.c locate.c
          module.c naming.c notes.c plt.c processes.c prologue.c rules.c stage.c unwind.c
  LIBRARIES pmux_demangle PkgConfig::LIBDW)
