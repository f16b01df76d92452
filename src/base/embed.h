// Defines `const char name[]` as the text of a file. cmake/Bundle.cmake sets up a source for it.
#pragma once

// C17 has no #embed, but the assembler can include a file.
#define EMBED_TEXT(name, path)                       \
    __asm__(".pushsection .rodata\n"                 \
            ".globl " #name "\n"                     \
            ".type " #name ", @object\n" #name ":\n" \
            ".incbin \"" path "\"\n"                 \
            ".byte 0\n"                              \
            ".size " #name ", . - " #name "\n"       \
            ".popsection")
