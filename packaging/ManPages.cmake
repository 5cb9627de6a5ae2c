# Writes a man page for pmux and for each command from its --help, so that they cannot differ.

# Turns the two columns of the section TITLE into tagged paragraphs.
function(tagged_section help title out)
  set(section "")
  if(help MATCHES "\n${title}:\n((  [^\n]*\n)+)")
    string(REGEX REPLACE "\n          +" " " entries "\n${CMAKE_MATCH_1}")
    string(REGEX REPLACE "\n +([^ \n]+( [^ \n]+)*)  +" "\n.TP\n.B \"\\1\"\n\\\\&" entries
           "${entries}")
    string(TOUPPER ${title} title)
    set(section ".SH ${title}${entries}")
  endif()
  set(${out} "${section}" PARENT_SCOPE)
endfunction()

function(write_page command summary tail)
  execute_process(COMMAND ${PMUX} ${command} --help OUTPUT_VARIABLE help RESULT_VARIABLE status)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(REPLACE "'" "\\(aq" help "${help}")
  string(REGEX REPLACE "`([^`]*)`" "\\\\fB\\1\\\\fP" help "${help}")
  if(NOT status EQUAL 0 OR NOT help MATCHES "Usage: ([^\n]*)\n\n(([^\n]+\n)+)")
    message(FATAL_ERROR "pmux ${command} --help has no usage")
  endif()
  set(usage "${CMAKE_MATCH_1}")
  set(name pmux-${command})
  set(about "${CMAKE_MATCH_2}")
  if(NOT command)
    set(name pmux)
    string(REGEX MATCH "^[^\n]*\n" about "${help}")
  endif()
  tagged_section("${help}" Commands commands)
  tagged_section("${help}" Options options)
  string(REGEX MATCH "\nExamples:\n((  [^\n]*\n)+)" examples "${help}")
  string(REPLACE "\n  " "\n" examples "\n${CMAKE_MATCH_1}")
  string(TOUPPER ${name} title)
  file(WRITE ${FOLDER}/${name}.1
       ".TH ${title} 1 \"\" \"pmux ${VERSION}\"\n.nh\n.ad l\n.SH NAME\n${name} \\- ${summary}\n"
       ".SH SYNOPSIS\n${usage}\n.SH DESCRIPTION\n${about}${commands}${options}"
       ".SH EXAMPLES\n.EX${examples}.EE\n${tail}")
endfunction()

file(READ ${CMAKE_CURRENT_LIST_DIR}/pmux.1.tail tail)
write_page("" "Find why a program is slow, from performance counters" "${tail}")

execute_process(COMMAND ${PMUX} --help OUTPUT_VARIABLE help)
string(REGEX MATCH "\nCommands:\n(  [^\n]*\n)+" commands "${help}")
string(REGEX MATCHALL "\n  [^\n]+" commands "${commands}")
foreach(line ${commands})
  string(REGEX MATCH "([a-z-]+) +(.*)" line "${line}")
  write_page(${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" ".SH SEE ALSO\n.BR pmux (1)\n")
endforeach()
