# pmux_embed(TARGET SYMBOL FILE...) gives TARGET `const char SYMBOL[]`: the files' text, joined and
# ended by a NUL. The same file is the script that writes it at build time.
if(CMAKE_SCRIPT_MODE_FILE)
  set(bytes "")
  foreach(file ${FILES})
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" hex "${hex}")
    string(APPEND bytes "\"${hex}\"\n")
  endforeach()
  file(WRITE ${OUTPUT} "const char ${SYMBOL}[] =\n${bytes};\n")
  return()
endif()

function(pmux_embed target symbol)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} VERBATIM
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol}
                             "-DFILES=${ARGN}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${output})
endfunction()
