#!/bin/sh
# Runs in the guest of scripts/test-arm64: checks.sh CPU
# shellcheck disable=SC2317 # the checks are called by name
export PATH="$PWD/bin:$PATH" LD_LIBRARY_PATH="$PWD/lib"
csv=/tmp/report.csv
three=INST_RETIRED:u,CPU_CYCLES:u,STALL_FRONTEND:u

measure() { pmux stat --format csv -o "$csv" "$@"; }

# field SCOPE ID NAME COLUMN; an empty ID fits any.
field() {
    awk -F, -v scope="$1" -v id="$2" -v name="$3" -v column="$4" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        $1 == scope && (id == "" || $2 == id) && $5 == name { print $at[column]; exit }' "$csv"
}

total() { field total "" "$1" "${2:-value}"; }

expect() {
    [ "$@" ] || { echo "not so: $*" && return 1; }
}

# near ACTUAL EXPECTED PERCENT
near() {
    awk -v a="$1" -v e="$2" -v p="$3" 'BEGIN { exit !(a > e * (1 - p / 100) && a < e * (1 + p / 100)) }' ||
        { echo "'$1' is not within $3% of $2" && return 1; }
}

# The emulator counts only two events. The kernel ignores config2, which keeps the copies apart.
twelve_events() {
    for n in 1 2 3 4 5 6 7 8 9 10 11 12; do
        echo "-e cpu/event=0x08,config2=$n,name=copy$n/u"
    done
}

loops_differ_by_exactly_2000000_instructions() {
    measure -e INST_RETIRED:u -- loop 1000000
    short=$(total INST_RETIRED:u)
    measure -e INST_RETIRED:u -- loop 2000000
    expect "$(total INST_RETIRED:u status)" = measured
    expect $(($(total INST_RETIRED:u) - short)) = 2000000
}

twelve_multiplexed_events_scale_to_within_1_percent() {
    # shellcheck disable=SC2046
    measure $(twelve_events) -- loop 200000000
    for n in 1 2 3 4 5 6 7 8 9 10 11 12; do
        expect "$(total "copy$n" status)" = estimated
        near "$(total "copy$n")" 400000000 1
    done
}

no_multiplex_is_exact() {
    measure -e INST_RETIRED:u -- loop 20000000
    exact=$(total INST_RETIRED:u)
    # shellcheck disable=SC2046
    measure --no-multiplex $(twelve_events) -- loop 20000000
    for n in 1 2 3 4 5 6 7 8 9 10 11 12; do
        expect "$(total "copy$n" status)" = measured
        expect "$(total "copy$n")" = "$exact"
    done
}

an_event_that_never_ran_has_no_value() {
    # shellcheck disable=SC2046
    measure $(twelve_events) -- loop 1
    expect "$(grep -c ',copy[0-9]*,0,' "$csv")" = 0
}

events_that_the_core_lacks_are_unavailable() {
    measure -e L1D_CACHE_REFILL,r3fe,LD_SPEC,STALL_SLOT,STALL_BACKEND -- loop 1000
    for event in L1D_CACHE_REFILL r3fe LD_SPEC STALL_SLOT; do
        expect "$(total "$event" status):$(total "$event")" = unavailable:
    done
    expect "$(total STALL_BACKEND status):$(total STALL_BACKEND)" = measured:0
}

the_default_report_has_the_stall_cycle_tree() {
    pmux stat -o /tmp/report.txt -- loop 1000000
    grep 'Stall cycles' /tmp/report.txt >/dev/null
    measure -- loop 1000000
    near "$(total IPC)" 1 1
    expect "$(total Backend_Bound):$(total Retiring)" = 0:
}

the_core_and_its_counters_are_found() {
    pmux doctor | grep 'Neoverse N1 (0x414fd0c1) with 6 counters and the cycle counter' >/dev/null
}

samples_fall_in_the_loop() {
    measure --by function -e CPU_CYCLES:u -- loop 50000000
    near "$(field function spin CPU_CYCLES:u value)" 100000000 5
}

# An edge takes a few more instructions after the kernel has rewritten a counter's page.
regions_differ_by_2000000_instructions() {
    measure -e "$three" -- region_pair loops
    near $(($(field region long INST_RETIRED:u value) - $(field region short INST_RETIRED:u value))) 2000000 0.005
}

a_region_pair_costs_at_most_400_instructions() {
    cost=$(PMUX_EVENTS=$three PMUX_FORMAT=csv PMUX_OUTPUT=$csv region_pair cost)
    echo "# a pair with three counters takes $cost instructions"
    expect "$(field region pair CPU_CYCLES:u status)" = measured
    expect "$cost" -le 400
}

a_region_pair_makes_no_system_call() {
    PMUX_EVENTS=$three region_pair confined
    # Without user-space reads, the same program must die of SIGSYS.
    echo 0 >/proc/sys/kernel/perf_user_access
    status=$(sh -c "PMUX_EVENTS=$three region_pair confined; echo \$?" 2>/dev/null)
    echo 1 >/proc/sys/kernel/perf_user_access
    expect "$status" = 159
}

# A second CPU, which the PMU lacks, makes pmux guard its reads against a move to that CPU.
big_little_also_reads_in_user_space() {
    cpus=/tmp/root/sys/devices/system/cpu
    mkdir -p "$cpus"
    ln -s /sys/bus /tmp/root/sys
    ln -s /sys/devices/system/cpu/cpu0 "$cpus"
    echo 0-1 >"$cpus"/online
    export PMUX_SYSROOT=/tmp/root
    regions_differ_by_2000000_instructions
    PMUX_EVENTS=$three region_pair confined
}

a_papi_preset_counts() {
    measure -b papi -e PAPI_TOT_INS -- loop 10000000
    short=$(total PAPI_TOT_INS)
    measure -b papi -e PAPI_TOT_INS -- loop 20000000
    expect "$(total PAPI_TOT_INS status)" = measured
    near $(($(total PAPI_TOT_INS) - short)) 20000000 0.1
}

verdicts() { cut -d, -f6 "$csv" | tail -n +2 | xargs; }

verify_passes_what_the_emulator_counts() {
    pmux verify -o "$csv" instructions multiplexing user-read
    expect "$(verdicts)" = "pass pass pass"
}

# The emulator has no count of branches, and takes one cycle for a division.
verify_skips_and_fails_the_rest() {
    status=0
    echo 0 >/proc/sys/kernel/perf_user_access
    pmux verify -o "$csv" branches divide-counter user-read || status=$?
    echo 1 >/proc/sys/kernel/perf_user_access
    expect "$status $(verdicts)" = "1 skip fail skip"
}

# shellcheck source=/dev/null
. ./stacks.sh

check() {
    rm -f "$csv"
    (
        set -e
        "$1"
    )
    # shellcheck disable=SC2181 # inside an `if`, set -e would do nothing
    if [ $? = 0 ]; then
        echo "ok - $cpu: $1"
    else
        echo "not ok - $cpu: $1"
        head -n 40 "$csv"
        failed=1
    fi
}

cpu=$1
failed=0
echo 2 >/proc/sys/kernel/perf_event_paranoid
echo 1 >/proc/sys/kernel/perf_user_access
echo 0 >/proc/sys/kernel/randomize_va_space # where the stack lies changes how libc starts

check loops_differ_by_exactly_2000000_instructions
if [ "$cpu" = cortex-a57 ]; then
    check a_papi_preset_counts
    check twelve_multiplexed_events_scale_to_within_1_percent
    check no_multiplex_is_exact
    check an_event_that_never_ran_has_no_value
else
    check the_core_and_its_counters_are_found
    check events_that_the_core_lacks_are_unavailable
    check the_default_report_has_the_stall_cycle_tree
    check samples_fall_in_the_loop
    check callers_behind_a_wide_frame_have_their_shares
    check stacks_are_whole_in_every_shape
    check regions_differ_by_2000000_instructions
    check a_region_pair_costs_at_most_400_instructions
    check a_region_pair_makes_no_system_call
    check big_little_also_reads_in_user_space
    check verify_passes_what_the_emulator_counts
    check verify_skips_and_fails_the_rest
fi
exit $failed
