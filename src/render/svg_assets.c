#include "render/svg_assets.h"

// C17 has no #embed, but the assembler can include a file.
#define EMBED_TEXT(name, path)                       \
    __asm__(".pushsection .rodata\n"                 \
            ".globl " #name "\n"                     \
            ".type " #name ", @object\n" #name ":\n" \
            ".incbin \"" path "\"\n"                 \
            ".byte 0\n"                              \
            ".size " #name ", . - " #name "\n"       \
            ".popsection")

EMBED_TEXT(svg_script, SVG_SCRIPT_PATH);
EMBED_TEXT(svg_style, SVG_STYLE_PATH);
