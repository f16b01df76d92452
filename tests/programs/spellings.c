// Instructions that disassemblers spell in several ways. They never run.
__asm__(".text\n .type f_spellings, @function\n f_spellings:\n"
        "1: je 1b\n jne 1b\n ja 1b\n jae 1b\n jg 1b\n jge 1b\n js 1b\n"
        "  sete %al\n cmovg %rax, %rdx\n cmovne (%rax), %rdx\n"
        "  movzbl (%rdi), %eax\n movzwl %cx, %ecx\n movslq (%rdi), %rax\n movsbw %al, %cx\n"
        "  cltq\n cqto\n cltd\n"
        "  decq (%rbx)\n lock incl (%rbx)\n neg %eax\n imul (%rdi), %eax\n movl $1, (%rdi)\n"
        "  movsd (%rdi), %xmm0\n vmovss %xmm0, (%rdi)\n movq (%rdi), %xmm0\n"
        "  cvtsi2sdq (%rdi), %xmm0\n cvtss2sd (%rdi), %xmm0\n ret\n"
        ".size f_spellings, . - f_spellings");

int main(void) {
    return 0;
}
