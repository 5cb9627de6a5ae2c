# shellcheck shell=sh disable=SC2317
# Checks of stacks for a guest's checks.sh, which gives `expect` and `near`.

# stacks ARGUMENT... samples a command.
stacks() { pmux stat -e cpu-clock:u --by function -g --format folded -o /tmp/folded "$@" 2>/tmp/notes; }

# share FRAMES: of the stacks that have these frames in a row, in whole percent.
share() {
    awk -v frames=";$1;" '{ all += $NF; stack = ";" $0; sub(/ [0-9]+$/, ";", stack) }
        index(stack, frames) { found += $NF } END { printf "%d", 100 * found / all }' /tmp/folded
}

whole_with() {
    expect "$(share "$1")" -ge "$2" && expect "$(share '[cut]')" -le 3 && return
    cat /tmp/notes /tmp/folded
    return 1
}

callers_behind_a_wide_frame_have_their_shares() {
    stacks -- callers split 400
    whole_with 'main;split;one_quarter;wide;spin' 22
    near "$(share 'main;split;three_quarters;wide;spin')" 75 5
}

stacks_are_whole_in_every_shape() {
    for shape in 'wider:main;wider;spin;leaf' 'threaded:worker;wide;spin;leaf' \
        'aligned:main;aligned;spin;leaf' 'interrupted:[signal];handler;spin;leaf' \
        'interrupted:main;interrupted' 'timing:main;timing' 'inlining:inlining;inner;innermost' \
        'mapped:main;mapped;run_compiled;made at run time'; do
        stacks -- callers "${shape%%:*}" 100 >/dev/null
        whole_with "${shape#*:}" 80
    done
    stacks -- callers linking 100
    whole_with 'main;linking;labs@plt' 5
    stacks -- callers_with_pointers beyond 100
    whole_with 'main;beyond;widest;spin' 80
}
