#include "query/annotation/mnemonic.h"

#include "base/text.h"

static char *respell_condition(const char *name) {
    static const char *const stems[] = {"j", "set", "cmov"};
    static const char *const conditions[][2] = {{"z", "e"},   {"nz", "ne"}, {"nb", "ae"},
                                                {"nbe", "a"}, {"nl", "ge"}, {"nle", "g"}};
    for (size_t stem = 0; stem < COUNT_OF(stems); stem++) {
        size_t length = strlen(stems[stem]);
        if (strncmp(name, stems[stem], length) != 0)
            continue;
        for (size_t row = 0; row < COUNT_OF(conditions); row++)
            if (strcmp(name + length, conditions[row][0]) == 0)
                return allocate_format("%s%s", stems[stem], conditions[row][1]);
    }
    return NULL;
}

static const char *suffix_of(const ZydisDecodedOperand *operand) {
    static const char *const by_bytes[] = {"", "b", "w", "", "l", "", "", "", "q"};
    return operand->size / 8U < COUNT_OF(by_bytes) ? by_bytes[operand->size / 8] : "";
}

static bool is_vector(const ZydisDecodedOperand *operand) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return false;
    ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
    return class == ZYDIS_REGCLASS_MMX || class == ZYDIS_REGCLASS_XMM ||
           class == ZYDIS_REGCLASS_YMM || class == ZYDIS_REGCLASS_ZMM;
}

static char *respell_att(const char *name, const ZydisDecodedOperand *operands, size_t count) {
    static const char *const renamed[][2] = {{"cbw", "cbtw"}, {"cwde", "cwtl"}, {"cdqe", "cltq"},
                                             {"cwd", "cwtd"}, {"cdq", "cltd"},  {"cqo", "cqto"}};
    static const char *const extensions[] = {"mov[sz]x", "movsxd", NULL};
    // No register tells the size of their only operand.
    static const char *const unsized[] = {"inc", "dec",  "neg",  "not", "mul",
                                          "div", "idiv", "imul", NULL};
    for (size_t row = 0; row < COUNT_OF(renamed); row++)
        if (strcmp(name, renamed[row][0]) == 0)
            return allocate_copy(renamed[row][1]);
    if (!count)
        return NULL;
    const ZydisDecodedOperand *last = &operands[count - 1];
    if (text_matches_any(name, extensions))
        return allocate_format("%.4s%s%s", name, suffix_of(last), suffix_of(operands));
    if (last->type == ZYDIS_OPERAND_TYPE_MEMORY &&
        (strstr(name, "si2s") || (count == 1 && text_matches_any(name, unsized))))
        return allocate_format("%s%s", name, suffix_of(last));
    for (size_t index = 0; index < count; index++)
        if (is_vector(&operands[index]))
            return allocate_copy(name);
    return NULL;
}

char *mnemonic_respell(const char *text, const ZydisDecodedInstruction *instruction,
                       const ZydisDecodedOperand *operands, enum assembly_syntax syntax) {
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    const char *start = strstr(text, name); // after any prefixes
    char *usual = respell_condition(name);
    if (!usual && syntax == SYNTAX_ATT)
        usual = respell_att(name, operands, instruction->operand_count_visible);
    char *result = usual && start ? allocate_format("%.*s%s%s", (int)(start - text), text, usual,
                                                    start + strcspn(start, " "))
                                  : allocate_copy(text);
    free(usual);
    return result;
}
