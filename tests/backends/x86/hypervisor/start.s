# Takes each CPU to long mode and calls start(), and enters the guest.
        .section .head, "ax"
        .code32
head:   .long 0x1badb002, 0x10000, -0x1badb002 - 0x10000    # Multiboot
        .long head, head, 0, head + 0x100000, first
first:  mov %ebx, %edi
        mov $stacks + 0x4000, %esp
        lgdt gdtr
        jmp both
second: mov $0x18, %eax
        mov %eax, %ds
        mov %eax, %ss
        xor %edi, %edi
        mov $stacks + 0x8000, %esp
both:   mov $0x20, %eax         # PAE
        mov %eax, %cr4
        mov $pml4, %eax
        mov %eax, %cr3
        mov $0xc0000080, %ecx   # EFER: long mode and SVM
        mov $0x1100, %eax
        xor %edx, %edx
        wrmsr
        mov $0x80000011, %eax
        mov %eax, %cr0
        ljmp $0x08, $1f
        .code64
1:      clgi
        call start

        .globl enter            # enter(vmcb, registers)
enter:  .irp r, rbx, rbp, r12, r13, r14, r15, rsi
        push %\r
        .endr
        mov %rdi, %rax
        xchg %rsi, %rsp
        mov %rsi, 112(%rsp)
        .irp r, rbx, rcx, rdx, rsi, rdi, rbp, r8, r9, r10, r11, r12, r13, r14, r15
        pop %\r
        .endr
        vmrun
        .irp r, r15, r14, r13, r12, r11, r10, r9, r8, rbp, rdi, rsi, rdx, rcx, rbx
        push %\r
        .endr
        mov 112(%rsp), %rsp
        .irp r, rsi, r15, r14, r13, r12, rbp, rbx
        pop %\r
        .endr
        ret

        .code16
        .globl wake             # Copied to low memory, for the second CPU.
wake:   lgdtl %cs:gdtr - wake
        mov $0x11, %eax
        mov %eax, %cr0
        ljmpl $0x10, $second
gdtr:   .word 31
        .long gdt
gdt:    .quad 0, 0xaf9b000000ffff, 0xcf9b000000ffff, 0xcf93000000ffff
        .balign 4096
pml4:   .quad pdpt + 3
        .balign 4096
pdpt:   .quad 0x83, 0x40000083, 0x80000083, 0xc0000083
        .balign 4096
        .lcomm stacks, 0x8000
