// One function for each hard case. All are uint64_t f(uint64_t), and take arguments up to 5.
.macro begin name, alignment=4
    .text
    .p2align \alignment
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

// Leaves no padding after the function before it.
.macro wall name
begin \name, 0
    ret
end \name
.endm

    .data
    .globl stepping_base
stepping_base:
    .quad 0
hundred:
    .quad 100
twice_pointer:
    .quad twice
resume:
    .quad 0, 0
    .p2align 4
exception:
    .zero 32

begin call_stepping
    pushf
    .cfi_adjust_cfa_offset 8
    mov %rsp, stepping_base(%rip)
    pushf
    orl $0x100, (%rsp)
    popf
    call *%rsi
    popf
    ret
end call_stepping

begin attach
    incb %fs:is_attached@tpoff
    ret
end attach

begin twice
    lea (%rdi,%rdi), %rax
    mov %rax, %rdi
    ret
end twice

begin tiny
    xchg %edi, %eax
    ret
end tiny

begin loops_to_entry
    endbr64
    dec %rdi
    jns loops_to_entry
    mov %rdi, %rax
    ret
end loops_to_entry

begin loops_into_first_bytes
    xor %eax, %eax
1:  add %edi, %eax
    dec %edi
    jg 1b
    ret
end loops_into_first_bytes

begin relative_operands
    imul $3, hundred(%rip), %rax
    cmpq $100, hundred(%rip)
    jne 1f
    add %rdi, %rax
1:  ret
end relative_operands

begin counts_in_rcx
    xor %eax, %eax
    mov %rdi, %rcx
    jrcxz 2f
1:  add %rcx, %rax
    cmp $9, %rax
    loopne 1b
    sete %ah
2:  ret
end counts_in_rcx

begin repeats
    movq $0, -8(%rsp)
    mov %rdi, %rcx
    lea -8(%rsp), %rdi
    mov $7, %al
    rep stosb
    mov -8(%rsp), %rax
    rep ret
end repeats

// Flags, rax and the whole red zone are live across each edge.
begin keeps_state
    mov %rdi, -8(%rsp)
    mov %rdi, -128(%rsp)
    movabs $0x7ffffffffffffffd, %rax
    xor %ecx, %ecx
    add %rdi, %rax
    jo 1f
    jp 2f
1:  jmp 2f
2:  shl %cl, %rdx
    seto %dl
    sets %dh
    movzwl %dx, %edx
    add %rdx, %rax
    cmp $2, %rdi
    je 3f
    jl 4f
    inc %rax
3:  adc -8(%rsp), %rax
4:  sbb -128(%rsp), %rax
    ret
end keeps_state

begin returns_flags
    cmp $2, %rdi
    ret
end returns_flags

begin reads_returned_flags
    mov $0, %eax
    call returns_flags
    setbe %al
    ret
end reads_returned_flags

begin recurses
    mov %rdi, %rax
    cmp $2, %rdi
    jb 1f
    push %rdi
    dec %rdi
    call recurses
    pop %rdi
    imul %rdi, %rax
1:  ret
end recurses

begin tail_calls
    cmp $1, %rdi
    jb twice
    je 1f
    cmp $2, %rdi
    je 2f
    lea twice(%rip), %rax
    jmp *%rax
1:  jmp twice
2:  jmp *twice_pointer(%rip)
end tail_calls

begin falls_out
    inc %rdi
    cmp $3, %rdi
end falls_out
begin fallen_into, 0
    sete %al
    movzbl %al, %eax
    ret
end fallen_into

begin crowded_calls
    call twice
    call twice
    push twice_pointer(%rip)
    mov (%rsp), %r8
    movabs $0, %rax
    movabs $0, %rax
    call *%r8
    call *(%rsp)
    call *twice_pointer(%rip)
    call *%r8
    pop %rcx
    call twice
    ret
end crowded_calls
wall after_crowded_calls

begin own_return_address
    mov (%rsp), %rax
    ret
end own_return_address

begin shows_return_address
    call own_return_address
    mov %rax, %rdx
    add %rdi, %rdx
    call own_return_address
    add %rdx, %rax
    ret
end shows_return_address

begin switches
    mov %rdi, -8(%rsp)
    xor %eax, %eax
    cmp $4, %rdi
    ja 4f
#ifdef __PIE__
    lea 9f(%rip), %rdx
    movslq (%rdx,%rdi,4), %rcx
    add %rdx, %rcx
    notrack jmp *%rcx
#else
    jmp *9f(,%rdi,8)
#endif
0:  add $1, %eax
1:  add $10, %eax
2:  add -8(%rsp), %rax
4:  ret
end switches
begin switches.cold
3:  mov $77, %eax
    ret
end switches.cold
    .section .rodata
#ifdef __PIE__
9:  .long 0b - 9b, 1b - 9b, 2b - 9b, 3b - 9b, 1b - 9b
#else
9:  .quad 0b, 1b, 2b, 3b, 1b
#endif

// No table names these targets, and the last is a branch on flags from before the jump.
begin computes_target
    xor %eax, %eax
    lea 1f(%rip), %rcx
    lea (%rcx,%rdi,2), %rcx
    mov %rcx, -16(%rsp)
    cmp $6, %edi
    jmp *-16(%rsp)
1:  inc %eax
    inc %eax
    inc %eax
    inc %eax
    cmp %eax, %eax
    jg 2f
    jl 2f
    add $100, %eax
2:  ret
end computes_target

begin interprets
    xor %eax, %eax
    lea 9f(%rip), %r9
    jmp *(%r9,%rdi,8)
1:  inc %eax
    dec %edi
    jmp *(%r9,%rdi,8)
2:  add $10, %eax
    dec %edi
    jmp *(%r9,%rdi,8)
3:  ret
end interprets
    .data
9:  .quad 3b, 1b, 2b, 1b, 1b, 2b

begin jumps_to_rax
    jmp *%rax
end jumps_to_rax

begin jumps_through_thunk
    lea 9f(%rip), %rax
    and $1, %edi
    mov (%rax,%rdi,8), %rax
    jmp jumps_to_rax
1:  add $1000, %rdi
2:  lea 1000(%rdi), %rax
    ret
end jumps_through_thunk
    .data
9:  .quad 1b, 2b

begin has_cold_part
    mov %rdi, %rax
    test $1, %dil
    jnz has_cold_part.cold
1:  inc %rax
    ret
end has_cold_part
begin has_cold_part.cold
    call twice
    jmp 1b
end has_cold_part.cold

begin has_nameless_part
    mov %rdi, %rax
    test $1, %dil
    jnz 2f
1:  inc %rax
    ret
end has_nameless_part
    .cfi_startproc
2:  neg %rax
    jmp 1b
    .cfi_endproc

begin ends_in_nameless_part
    mov %rdi, %rax
    test $1, %dil
    jnz 1f
    ret
end ends_in_nameless_part
    .cfi_startproc
    ud2
1:  neg %rax
    ret
    .cfi_endproc

begin save_place
    pop %rcx
    mov %rcx, resume(%rip)
    mov %rsp, resume+8(%rip)
    xor %eax, %eax
    jmp *%rcx
end save_place

begin go_back
    mov resume+8(%rip), %rsp
    mov $1, %eax
    jmp *resume(%rip)
end go_back

begin returns_twice
    mov %rdi, %rdx
    call save_place
    add %rax, %rdx
    dec %rdi
    jns 1f
    mov %rdx, %rax
    ret
1:  call go_back
end returns_twice

begin never_stop
    xor %eax, %eax
    ret
end never_stop

begin throw
    lea exception(%rip), %rdi
    lea never_stop(%rip), %rsi
    jmp _Unwind_ForcedUnwind@PLT
end throw

// The return site has a single byte before the landing pad.
begin catches
    .cfi_personality 0x9b, personality
    .cfi_lsda 0x1b, 9f
    push %rdi
    .cfi_adjust_cfa_offset 8
1:  call throw
2:  nop
3:  pop %rax
    add $1000, %rax
    add $1000, %rax
    ret
end catches
    .section .gcc_except_table, "a"
9:  .byte 0xff, 0xff, 1, 4
    .uleb128 1b - catches, 2b - 1b, 3b - catches, 0
    .data
personality:
    .quad __gcc_personality_v0

// Five instructions, the third of which faults if the argument is no address.
begin loads
    mov $1, %eax
    add %eax, %eax
    add (%rdi), %rax
    inc %rax
    ret
end loads

// vfork; the child exits at once.
begin forks
    mov $58, %eax
    syscall
    test %eax, %eax
    jnz 1f
    xor %edi, %edi
    mov $60, %eax
    syscall
1:  ret
end forks

begin too_short
    ret
end too_short
wall after_too_short

begin is_jumped_into
    mov $1, %eax
1:  ret
end is_jumped_into
begin jumps_in
    jmp 1b
end jumps_in

begin is_jumped_into_from_afar
    mov $1, %eax
1:  ret
end is_jumped_into_from_afar
begin jumps_in_from_afar
    .fill 200, 1, 0x90
    jz 1b
    ret
end jumps_in_from_afar

begin skips_prefix
    jz 1f + 1
1:  lock incl (%rdi)
    ret
end skips_prefix

begin calls_inside
    call 1f
1:  pop %rax
    ret
end calls_inside

begin reads_itself
    mov 1f(%rip), %eax
    ret
1:  .long 0x90909090
end reads_itself

begin uses_gs
    mov %gs:0, %rax
    ret
end uses_gs

begin clones
    mov $56, %eax
    syscall
    ret
end clones

begin has_two_entries
    mov $1, %edi
    .globl second_entry
second_entry:
    mov %edi, %eax
    ret
end has_two_entries

    .section .note.GNU-stack, "", @progbits
