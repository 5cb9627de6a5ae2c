OUTPUT_FORMAT(binary)
SECTIONS {
    . = 0x8000000;
    .all : { *(.head) *(.text* .rodata* .data*) }
    .bss : { *(.bss* COMMON) }
    /DISCARD/ : { *(*) }
}
