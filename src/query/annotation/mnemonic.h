// Mnemonics as compilers, objdump and gdb write them. Zydis has other names for some conditions,
// and in AT&T syntax suffixes that no assembler takes, as in `movsdq`.
#pragma once

#include "query/annotation/annotation.h"

#include <Zydis/Zydis.h>

// Zydis's `text` for an instruction, with the usual mnemonic. The caller frees it.
char *mnemonic_respell(const char *text, const ZydisDecodedInstruction *instruction,
                       const ZydisDecodedOperand *operands, enum assembly_syntax syntax);
