#!/bin/bash
# Run a command on a real x86-64 Linux kernel whose own PMU driver finds an Intel or AMD PMU.
#
#   x86-guest.sh [--cpu MODEL] [--no-smt] [--virtual | --filtered] [--dead] DIR COMMAND [ARG...]
#
#   --cpu       skl skx icl icx tgl spr (the default) gnr srf zen2 zen3 zen4 zen5;
#               adl mtl lnl, where CPU 0 is a P-core and CPU 1 an E-core;
#               or ptl, a hybrid CPU that is newer than the kernel
#   --no-smt    the two CPUs are two cores, not the two threads of one
#   --virtual   as under KVM: three fixed counters; no PEBS, top-down register or uncore
#   --filtered  the same, with an event filter: all but the architectural events stay at 0
#   --dead      every counter stays at 0
#
# DIR is copied to /mnt in the guest, and COMMAND runs there as root; there is also a user called
# "user". A lone COMMAND is a shell line. Its stdout, stderr and exit status become this script's.
# Nothing is copied back, and there is no network. Status 124: timed out; 125: the guest failed.
# kernel.perf_event_paranoid starts at Debian's 3.
#
# Real: Debian's kernel, unchanged. So sysfs, what perf_event_open accepts, constraints, group
# scheduling and its times, the NMI watchdog, the mmap page and the sample buffer are real.
# Not real: the PMU, which is tests/backends/x86/hypervisor. In 256 cycles it counts 384
# instructions, 256 slots for each of the pipeline's width, and 1 + (event + umask + cmask) % 31 of
# any other event, whatever the code and the privilege level. The top-down register says 40%
# retiring, 10% bad speculation, 20% front end and 30% back end. An overflow waits for the next
# interrupt, so sampled totals are too low unless a period is well over 4 ms. The two CPUs take
# turns, so time passes twice as fast while both are busy. There is no LBR, IBS or Intel uncore.
#
# Needs an x86-64 host with the Debian packages of scripts/packages/ci, but not root or KVM.
# The guest's own packages come from the apt sources already configured; they are unpacked in
# the cache and never installed. Delete the cache to refresh them.
#
#   X86_GUEST_PACKAGES  packages  (the libraries that pmux uses)
#   X86_GUEST_KERNEL    package   (linux-image-6.12-cloud-amd64)
#   X86_GUEST_TIMEOUT   seconds   (600)
set -euo pipefail

guest=x86-guest architecture=amd64
libraries='libyaml-0-2 libstdc++6 libsqlite3-0 zlib1g libdw1 libjansson4 libzstd1 libmd0'
packages=${X86_GUEST_PACKAGES-$libraries}
kernel=${X86_GUEST_KERNEL:-linux-image-6.12-cloud-amd64}
source=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/guest/common.sh
. "$source/scripts/guest/common.sh"

usage='usage: x86-guest.sh [--cpu MODEL] [--no-smt] [--virtual | --filtered] [--dead] DIR COMMAND...'

# Prints family, model, stepping, threads per core, whether CPUID has leaf 0x23, and each kind of
# core as {version, general counters, mask of fixed ones, slots per cycle, PERF_CAPABILITIES}.
describe() {
    case $1 in
    skl) echo "6 0x5e 3 2 0 {4,$((smt ? 4 : 8)),0x7,4,0x33c0}" ;;
    skx) echo "6 0x55 4 2 0 {4,$((smt ? 4 : 8)),0x7,4,0x33c0}" ;;
    icl) echo '6 0x7e 5 2 0 {5,8,0xf,5,0xe4c0}' ;;
    icx) echo '6 0x6a 6 2 0 {5,8,0xf,5,0xe4c0}' ;;
    tgl) echo '6 0x8c 1 2 0 {5,8,0xf,5,0xe4c0}' ;;
    spr) echo '6 0x8f 8 2 0 {5,8,0xf,6,0xe4c0}' ;;
    gnr) echo '6 0xad 1 2 0 {5,8,0xf,6,0xe5c0}' ;;
    srf) echo '6 0xaf 3 1 0 {5,8,0x7,6,0x65c0}' ;;
    adl) echo '6 0x97 2 1 0 {5,8,0xf,6,0xe4c0},{5,6,0x7,5,0x64c0}' ;;
    mtl) echo '6 0xaa 4 1 1 {5,8,0xf,6,0xe5c0},{5,8,0x7,6,0x65c0}' ;;
    lnl) echo '6 0xbd 1 1 1 {6,10,0xf,8,0xe6c0},{6,8,0x77,8,0x66c0}' ;;
    ptl) echo '6 0xcc 1 1 1 {6,10,0xf,8,0xe6c0},{6,8,0x77,8,0x66c0}' ;;
    zen2) echo '23 0x31 0 2 0 {0,6}' ;;
    zen3) echo '25 0x01 1 2 0 {0,6}' ;;
    zen4) echo '25 0x11 1 2 0 {2,6}' ;;
    zen5) echo '26 0x02 1 2 0 {2,6}' ;;
    *) die "there is no CPU called '$1'" ;;
    esac
}

build_hypervisor() {
    local folder=$source/tests/backends/x86/hypervisor

    echo "const struct model model = {{$kinds}, $amd, $leaf_23, $virtual, $filtered, $dead};" \
        >"$tmp/model.c"
    gcc -O2 -ffreestanding -nostdlib -static -fno-pie -mgeneral-regs-only -fno-stack-protector \
        -fcf-protection=none -I"$source" -include "$folder/hypervisor.h" \
        "$folder/start.s" "$folder"/*.c "$tmp/model.c" \
        -Wl,-T,"$folder/link.ld",--build-id=none -o "$tmp/hypervisor"
}

cpu=spr smt=1 virtual=0 filtered=0 dead=0
while [[ ${1:-} == -* ]]; do
    case $1 in
    --cpu) cpu=${2:-} && shift ;;
    --no-smt) smt=0 ;;
    --virtual) virtual=1 ;;
    --filtered) virtual=1 filtered=1 ;;
    --dead) dead=1 ;;
    *) die "$usage" ;;
    esac
    shift || die "$usage"
done
if [ $# -lt 2 ] || [ ! -d "$1" ]; then
    die "$usage"
fi
description=$(describe "$cpu")
read -r family model stepping threads leaf_23 kinds <<<"$description"
amd=$((family > 6))
vendors=(GenuineIntel AuthenticAMD)
switch=(off on)

need_tools qemu-system-x86_64 gcc cpio apt-get
ensure_image
build_hypervisor || die "could not build the hypervisor"
write_initrd "$@"
ln -s "$(realpath "$image/kernel")" "$tmp/kernel"

ports=()
irq=4
for name in console out err status; do
    ports+=(-chardev "file,id=$name,path=$name" -device "isa-serial,chardev=$name,irq=$irq")
    irq=$((irq + 1))
done
features=max,la57=off,monitor=off,level=0x23,xlevel=0x80000022,hypervisor=${switch[virtual]}
features+=,vendor=${vendors[amd]},family=$family,model=$model,stepping=$stepping
[ $amd = 0 ] || features+=,level=0x10

# With -icount, guest time is instructions (4 ns each) and does not depend on the host's load.
# cpu_init_udelay gives the hypervisor an interrupt in which to catch the second CPU.
options='console=ttyS0 quiet panic=-1 nokaslr mitigations=off cryptomgr.notests dis_ucode_ldr'
options+=' tsc=reliable tsc_early_khz=1000000 cpu_init_udelay=20000 console_ports=1'
qemu_status=0
env -C "$tmp" timeout --foreground "${X86_GUEST_TIMEOUT:-600}" qemu-system-x86_64 \
    -accel tcg -icount shift=2,sleep=off -cpu "$features" -smp "2,threads=$((smt ? threads : 1))" \
    -m 1024 -nodefaults -display none -no-reboot "${ports[@]}" \
    -kernel hypervisor -initrd kernel,initrd -append "$options" \
    </dev/null 2>"$tmp/qemu.log" || qemu_status=$?
finish "$qemu_status"
