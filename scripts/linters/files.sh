#!/bin/bash
# Which files the linters read. Sourced from the root of the tree.

exempt_files() { grep -v '^#' scripts/linters/exempt; }

# Of the paths on stdin, those that exist and are not exempt.
new_files() {
    local path
    for path in $(exempt_files); do
        if [[ ! -e $path ]]; then
            echo "scripts/linters/exempt: $path is gone; give its new path, or drop the line" >&2
            return 1
        fi
    done
    sort -u | { grep -vxFf <(exempt_files) || true; } | while read -r path; do
        if [[ -e $path ]]; then echo "$path"; fi
    done
}
