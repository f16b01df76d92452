// Code that compilers seldom make. A `case_` must be counted; an `odd_` may be refused instead.
#include "cases.h"

#define BEGIN(name) ".p2align 4\n.globl " #name "\n.type " #name ",@function\n" #name ":\n"
#define END(name) ".size " #name ",.-" #name "\n"
#define FUNCTION(name, body) \
    long name(long value);   \
    __asm__(".text\n" BEGIN(name) ".cfi_startproc\n" body "\n.cfi_endproc\n" END(name))

// Each flag is read two blocks after it is set.
FUNCTION(case_all_flags, "mov $0x7ffffffffffffffd, %rax; add %rdi, %rax; jmp 1f; 1: jo 2f; nop;"
                         "2: js 3f; nop; 3: jp 4f; nop; 4: jz 5f; nop;"
                         "5: seto %al; sets %ah; setp %cl; add %cl, %al; movzwl %ax, %eax; ret");
FUNCTION(case_carry_round_loop, "lea 1(%rdi), %rcx; mov $-3, %rax; stc;"
                                "1: adc $1, %rax; dec %rcx; jnz 1b; adc $0, %rax; ret");
// A shift by zero leaves the flags as they were.
FUNCTION(case_shift_by_zero, "mov %edi, %ecx; and $1, %ecx; mov $1, %eax; cmp $4, %rdi; jmp 1f;"
                             "1: shl %cl, %eax; jz 2f; add $10, %eax; 2: ret");
FUNCTION(case_flags_over_table, "mov %edi, %ecx; and $1, %ecx; lea 1f(%rip), %rax;"
                                "lea 2f(%rip), %rdx; cmovnz %rdx, %rax; cmp $5, %rdi; jmp *%rax;"
                                "1: setl %al; movzbl %al, %eax; ret;"
                                "2: setg %al; movzbl %al, %eax; ret");
FUNCTION(case_target_in_red_zone, "lea 1f(%rip), %rax; mov %rax, -8(%rsp); mov %rdi, -128(%rsp);"
                                  "jmp *-8(%rsp); ud2; 1: mov -128(%rsp), %rax; ret");
FUNCTION(case_scratch_registers, "mov %rdi, %r11; lea 1(%rdi), %r10; mov %rdi, %rax;"
                                 "lea 1f(%rip), %rcx; jmp *%rcx; ud2; 1: test $1, %dil; jz 2f;"
                                 "add %r11, %rax; 2: add %r10, %rax; ret");
FUNCTION(case_counted_loops, "mov %rdi, %rcx; xor %eax, %eax; jrcxz 2f; 1: add %rcx, %rax; loop 1b;"
                             "2: ret");
FUNCTION(case_repeats, "mov %rdi, %rcx; lea -64(%rsp), %rdi; mov $1, %eax; rep stosb;"
                       "lea -64(%rsp), %rax; sub %rdi, %rax; rep ret");
FUNCTION(case_conditional_tail, "cmp $3, %rdi; jg case_counted_loops; mov $5, %eax; ret");
FUNCTION(case_data_by_address, ".data; 9: .quad 0; .text; addq $3, 9b(%rip); cmpb $9, 9b(%rip);"
                               "jb 1f; lock incq 9b(%rip); 1: imul $5, 9b(%rip), %rax; ret");
FUNCTION(case_into_first_bytes, "xor %eax, %eax; 1: add %rdi, %rax; dec %rdi; jg 1b; ret");
FUNCTION(case_system_call, "mov $39, %eax; syscall; test %rax, %rax; setg %al; movzbl %al, %eax;"
                           "ret");

FUNCTION(odd_tiny, "mov %edi, %eax; ret");
FUNCTION(odd_own_address, "call 1f; 1: pop %rax; lea 1b(%rip), %rcx; sub %rcx, %rax; ret");
FUNCTION(odd_skipped_prefix, "mov %rdi, -8(%rsp); test $1, %dil; jz 1f; lock; 1: incq -8(%rsp);"
                             "mov -8(%rsp), %rax; ret");
FUNCTION(odd_data_inside, "mov 1f(%rip), %rax; add %rdi, %rax; jmp 2f; 1: .quad 0x0fe9e8b848060504;"
                          "2: ret");
FUNCTION(odd_shared_end, "lea 100(%rdi), %rax; add $1, %rax; shared_end: add $2, %rax; ret");
FUNCTION(odd_into_another, "lea 200(%rdi), %rax; add $1, %rax; jmp shared_end");
FUNCTION(odd_falls_off, "add $1000, %rdi; .p2align 4");
FUNCTION(odd_fallen_into, "lea 300(%rdi), %rax; ret");
FUNCTION(odd_return_as_jump, "lea 1f(%rip), %rax; push %rax; ret; 1: lea 7(%rdi), %rax; ret");
FUNCTION(odd_inner_call, "mov %rdi, %rax; call 1f; call 1f; ret; 1: add $3, %rax; ret");

int main(void) {
    SHOW_SUM(9, case_all_flags(turn));
    SHOW_SUM(9, case_carry_round_loop(turn));
    SHOW_SUM(9, case_shift_by_zero(turn));
    SHOW_SUM(9, case_flags_over_table(turn));
    SHOW_SUM(9, case_target_in_red_zone(turn));
    SHOW_SUM(9, case_scratch_registers(turn));
    SHOW_SUM(9, case_counted_loops(turn));
    SHOW_SUM(9, case_repeats(turn));
    SHOW_SUM(9, case_conditional_tail(turn));
    SHOW_SUM(9, case_data_by_address(turn));
    SHOW_SUM(9, case_into_first_bytes(turn));
    SHOW_SUM(9, case_system_call(turn));
    SHOW_SUM(9, odd_tiny(turn));
    SHOW_SUM(9, odd_own_address(turn));
    SHOW_SUM(9, odd_skipped_prefix(turn));
    SHOW_SUM(9, odd_data_inside(turn));
    SHOW_SUM(9, odd_shared_end(turn) + odd_into_another(turn));
    SHOW_SUM(9, odd_falls_off(turn) + odd_fallen_into(turn));
    SHOW_SUM(9, odd_return_as_jump(turn));
    SHOW_SUM(9, odd_inner_call(turn));
}
