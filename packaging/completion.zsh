#compdef pmux
# Completion for pmux. Commands, options and names come from pmux itself.

local pmux=$words[1] line action
local -a entries match mbegin mend

_pmux_names() {
  local -a names=(${(f)"$($pmux list --format csv 2>/dev/null |
    awk -F, -v kind=$1 '$1 == kind && !/^[^,]*,[^,]*,"/ { print $3 }')"})
  compset -P '*,'
  compadd -a names
}

if (( CURRENT == 2 )); then
  entries=(${(f)"$($pmux --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\)  */\1:/p')"})
  _describe command entries
  return
fi

for line in ${(f)"$($pmux $words[2] --help 2>/dev/null)"}; do
  [[ $line =~ '^  ((-.),|   ) (--[a-z-]+)( ([^ ]+))?  +(.*)' ]] || continue
  local letter=$match[2] name=$match[3] argument=$match[5] text=${match[6]//[\[\]:]/}
  case $name in
    --metrics) action='{_pmux_names metric}' ;;
    --events) action='{_pmux_names counter}' ;;
    --backend) action='(linux x86 arm64 papi amdgpu nvidia opencl)' ;;
    --by | --format) action="(${${text/; reports also/,}//,/})" ;;
    --smt) action='(on off)' ;;
    --output | --save | --config) action=_files ;;
    *) action= ;;
  esac
  for name in $letter $name; do
    entries+=("*${name}[$text]${argument:+:$argument:$action}")
  done
done

case $words[2] in
  stat) entries+=('(-)*::command:_normal') ;;
  explain) entries+=('1:metric:{_pmux_names metric}') ;;
  catalog) entries+=('1:action:(add list remove)' '*:path:_files') ;;
  *) entries+=('*:file:_files') ;;
esac
shift words
(( CURRENT-- ))
_arguments -S : $entries
