# shellcheck shell=bash
# Completion for pmux. Commands, options and names come from pmux itself.

# Offers the lines of standard input that fit. Names are never expanded, whatever they hold.
_pmux_offer() {
    local word=${COMP_WORDS[COMP_CWORD]} name
    local last=${word##*,}
    while IFS= read -r name; do
        [[ $name == "$last"* ]] && COMPREPLY+=("${word%"$last"}$(printf %q "$name")")
    done
    return 0
}

_pmux_names() {
    "$1" list --format csv 2>/dev/null | awk -F, -v kind="$2" '$1 == kind && !/^[^,]*,[^,]*,"/ { print $3 }'
}

_pmux() {
    local pmux=$1 command=${COMP_WORDS[1]} i
    COMPREPLY=()

    if ((COMP_CWORD == 1)); then
        _pmux_offer < <("$pmux" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        elif ((COMP_CWORD == i + 1)); then
            mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[COMP_CWORD]}")
        fi
        return
    done
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    -m | --metrics | explain) _pmux_offer < <(_pmux_names "$pmux" metric) ;;
    -e | --events) _pmux_offer < <(_pmux_names "$pmux" counter) ;;
    -b | --backend) _pmux_offer < <(printf '%s\n' linux x86 arm64 papi amdgpu nvidia opencl) ;;
    --by | --format)
        _pmux_offer < <("$pmux" "$command" --help |
            sed -n "s/^ *${COMP_WORDS[COMP_CWORD - 1]} [A-Z]* *//p" | sed 's/; reports also/,/' | tr -s ', ' '\n')
        ;;
    --smt) _pmux_offer < <(printf '%s\n' on off) ;;
    catalog) _pmux_offer < <(printf '%s\n' add list remove) ;;
    *)
        [[ ${COMP_WORDS[COMP_CWORD]} == -* ]] &&
            _pmux_offer < <("$pmux" "$command" --help 2>/dev/null | sed -n 's/^  .., \(--[a-z-]*\).*/\1/p; s/^      \(--[a-z-]*\).*/\1/p')
        ;;
    esac
    return 0
}

complete -o default -F _pmux pmux
