// One function for each kind of entry. All are long f(long), and NAME_size holds the size.
.macro begin name
    .text
    .p2align 4
    .globl \name
\name:
.endm

.macro end name
\name\()_end:
    .section .rodata
    .p2align 3
    .globl \name\()_size
\name\()_size:
    .quad \name\()_end - \name
    .text
.endm

    .data
hundred:
    .quad 100
callee:
    .quad return_address

begin return_address
    mov (%rsp), %rax
    ret
end return_address

begin plain
    push %rbx
    push %rbp
    lea 1(%rdi), %rax
    pop %rbp
    pop %rbx
    ret
end plain

begin landing
    endbr64
    mov %rdi, %rax
    add $2, %rax
    ret
end landing

begin relative_load
    mov hundred(%rip), %rax
    add %rdi, %rax
    ret
end relative_load

// The immediate comes after the displacement.
begin relative_compare
    cmpq $100, hundred(%rip)
    sete %al
    movzbl %al, %eax
    ret
end relative_compare

begin short_condition
    test %edi, %edi
    jz 1f
    js 2f
    mov $10, %eax
    ret
1:  mov $20, %eax
    ret
2:  mov $30, %eax
    ret
end short_condition

begin near_condition
    test %edi, %edi
    jnz 1f
    mov $10, %eax
    ret
    .fill 200, 1, 0x90
1:  mov $20, %eax
    ret
end near_condition

begin short_jump
    mov %rdi, %rax
    jmp 1f
    ud2
1:  neg %rax
    ret
end short_jump

begin near_jump
    {disp32} jmp .Ldouble
end near_jump
.Ldouble:
    lea (%rdi,%rdi), %rax
    ret

begin direct_call
    push %rbx
    call return_address
    pop %rbx
    ret
end direct_call

begin relative_call
    push %rbx
    call *callee(%rip)
    pop %rbx
    ret
end relative_call

begin register_call
    push %rbx
    mov %rdi, %rax
    call *%rax
    pop %rbx
    ret
end register_call

begin recursive
    xor %eax, %eax
    test %rdi, %rdi
    jz 1f
    dec %rdi
    call recursive
    add $3, %rax
1:  ret
end recursive

begin lone_return
    ret
end lone_return

begin landing_return
    endbr64
    ret
end landing_return

begin trap_padded
    mov %edi, %eax
    ret
end trap_padded
    .p2align 4, 0xcc

begin invalid
    mov $1, %eax
    .byte 0x06
    ret
end invalid

begin breakpoint
    push %rbx
    int3
    mov $1, %eax
    ret
end breakpoint

begin crowded
    ret
end crowded
    mov $1, %eax
    ret

// Ends on a boundary, where the nops are the start of the next function.
    .p2align 4
    .fill 15, 1, 0xcc
    .globl before_nops
before_nops:
    ret
end before_nops
    .fill 16, 1, 0x90
    ret

begin runs_on
    xor %eax, %eax
end runs_on

begin inner_loop
    xor %eax, %eax
1:  add %rdi, %rax
    dec %rdi
    jnz 1b
    ret
end inner_loop

begin entry_loop
    sub $1, %rdi
    nop
    jg entry_loop
    ret
end entry_loop

begin landing_loop
    endbr64
1:  sub $1, %rdi
    nop
    jg 1b
    ret
end landing_loop

begin counter_jump
    mov %edi, %ecx
    jrcxz 1f
    mov $1, %eax
1:  ret
end counter_jump

begin early_call
    call *%rdi
    mov $1, %eax
    ret
end early_call

begin stack_call
    push %rdi
    push %rdi
    call *8(%rsp)
    add $16, %rsp
    ret
end stack_call

    .section .note.GNU-stack, "", @progbits
