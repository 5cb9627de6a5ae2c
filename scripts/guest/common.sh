#!/bin/bash
# What the scripts that boot a guest share: Debian's kernel and packages in a cache, the files and
# command to run, and the command's results. Set these first:
: "${guest:?its name}" "${architecture:?as in Debian}" "${kernel:?a package}" "${packages?}"

cache=${XDG_CACHE_HOME:-$HOME/.cache}/$guest
image=$cache/image-$(echo "$kernel $packages" | sha256sum | cut -c1-12)
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

die() {
    echo "$guest: $*" >&2
    exit 125
}

need_tools() {
    for tool; do
        command -v "$tool" >/dev/null || die "$tool not found; see scripts/packages/ci"
    done
}

# apt with package lists of its own, so the host's apt state is left alone.
guest_apt() {
    "$1" -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
        -o Dir::State="$cache/apt" -o Dir::State::status="$cache/apt/status" \
        -o Dir::Cache="$cache/apt" "${@:2}"
}

# archive FOLDER [TEST...], with tests as `find` takes them
archive() {
    (cd "$1" && find . "${@:2}" -print0 | cpio --quiet -0o -H newc -R 0:0)
}

build_image() {
    local root=$image/root debs=$tmp/debs versioned extra deb
    rm -rf "$image"
    mkdir -p "$cache/apt/lists/partial" "$debs/partial" "$root/usr/"{bin,sbin,lib,lib64}
    : >"$cache/apt/status"
    guest_apt apt-get update

    # A kernel metapackage only names the package that holds the kernel.
    versioned=$(guest_apt apt-cache depends "$kernel" |
        awk '$1 == "Depends:" && $2 ~ /^linux-image-/ { print $2 }')
    (cd "$tmp" && guest_apt apt-get download "${versioned:-$kernel}")
    dpkg-deb --fsys-tarfile "$tmp"/linux-image-*.deb |
        tar -xO --wildcards './boot/vmlinuz-*' >"$image/kernel"

    read -ra extra <<<"$packages"
    guest_apt apt-get -o Dir::Cache::archives="$debs" install --yes --download-only \
        --no-install-recommends busybox-static libc6 "${extra[@]}"
    ln -s usr/bin usr/sbin usr/lib usr/lib64 "$root"
    for deb in "$debs"/*.deb; do
        dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$root" --keep-directory-symlink \
            --exclude='./usr/share/'{doc,man,info,locale} --exclude='*/gconv'
    done
    # Absolute links would lead a cross linker to the host's files.
    find "$root" -type l -lname '/*' -print0 | while IFS= read -rd '' link; do
        ln -sfnr "$root$(readlink "$link")" "$link"
    done
    archive "$root" ! -name '*.a' ! -path './usr/include/*' >"$image/root.cpio"
    touch "$image/ready"
}

ensure_image() {
    [ ! -e "$image/ready" ] || return 0
    mkdir -p "$cache"
    (
        flock 9
        [ -e "$image/ready" ] || build_image
    ) 9>"$cache/lock" >"$tmp/setup.log" 2>&1 &
    wait $! || die "could not prepare the guest:"$'\n'"$(tail -n 20 "$tmp/setup.log")"
}

# write_initrd DIR COMMAND [ARG...]
write_initrd() {
    mkdir -p "$tmp/top/mnt"
    cp -a "$1/." "$tmp/top/mnt"
    shift
    if [ $# -eq 1 ]; then
        printf '%s\n' "$1"
    else
        for word; do printf "'%s' " "${word//\'/\'\\\'\'}"; done
    fi >"$tmp/top/command"
    cp "$(dirname "${BASH_SOURCE[0]}")/init" "$tmp/top"
    chmod 755 "$tmp/top" "$tmp/top/mnt" "$tmp/top/init"
    {
        cat "$image/root.cpio"
        archive "$tmp/top"
    } >"$tmp/initrd"
    touch "$tmp/"{console,out,err,status,qemu.log}
}

# finish QEMU_STATUS: ends the script as the command ended.
finish() {
    cat "$tmp/out"
    cat "$tmp/err" >&2
    if [ "$1" -eq 124 ]; then
        echo "$guest: timed out" >&2
        exit 124
    fi
    [ -s "$tmp/status" ] ||
        die "the guest stopped early:"$'\n'"$(cat "$tmp/qemu.log" && tail -n 40 "$tmp/console")"
    exit "$(<"$tmp/status")"
}
