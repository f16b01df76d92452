// From stored bytes to instructions, by Zydis.
#include "base/text.h"
#include "query/annotation/annotation_steps.h"
#include "query/annotation/mnemonic.h"

#include <Zydis/Zydis.h>
#include <inttypes.h>
#include <stdio.h>

struct disassembler {
    struct annotation *annotation;
    enum assembly_syntax syntax;
    ZydisDecoder decoder;
    ZydisFormatter formatter;
};

struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static void prepare(struct disassembler *disassembler) {
    static const struct {
        ZydisFormatterProperty property;
        ZyanUPointer value;
    } settings[] = {
        {ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE},
        {ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, ZYAN_TRUE},
        {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED},
        {ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED},
    };
    ZydisDecoderInit(&disassembler->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatterInit(&disassembler->formatter, disassembler->syntax == SYNTAX_INTEL
                                                     ? ZYDIS_FORMATTER_STYLE_INTEL
                                                     : ZYDIS_FORMATTER_STYLE_ATT);
    for (size_t row = 0; row < COUNT_OF(settings); row++)
        ZydisFormatterSetProperty(&disassembler->formatter, settings[row].property,
                                  settings[row].value);
}

static bool is_direct(const struct decoded *decoded) {
    return decoded->instruction.raw.imm[0].is_relative;
}

static enum instruction_flow flow_of(const struct decoded *decoded) {
    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return is_direct(decoded) ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
    case ZYDIS_MNEMONIC_RET:
        return FLOW_RETURN;
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT3:
        return FLOW_STOP;
    default:
        return is_direct(decoded) ? FLOW_BRANCH : FLOW_NEXT;
    }
}

static bool is_register(const ZydisDecodedOperand *operand, ZydisRegister name) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == name;
}

static bool is_frame_work(const struct decoded *decoded) {
    const ZydisDecodedOperand *first = &decoded->operands[0];
    switch (decoded->instruction.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP:
        return first->type == ZYDIS_OPERAND_TYPE_REGISTER;
    case ZYDIS_MNEMONIC_LEAVE:
        return true;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_LEA:
        return is_register(first, ZYDIS_REGISTER_RSP);
    case ZYDIS_MNEMONIC_MOV:
        return is_register(first, ZYDIS_REGISTER_RBP) &&
               is_register(&decoded->operands[1], ZYDIS_REGISTER_RSP);
    default:
        return false;
    }
}

// What follows such a call is other code, often a landing pad, and no edge leads there.
static bool never_returns(const char *callee) {
    static const char *const names[] = {"abort",
                                        "exit",
                                        "_exit",
                                        "_Exit",
                                        "longjmp",
                                        "_longjmp",
                                        "siglongjmp",
                                        "__longjmp_chk",
                                        "__assert_fail",
                                        "__cxa_throw",
                                        "__cxa_rethrow",
                                        "__stack_chk_fail",
                                        "pthread_exit",
                                        "_Unwind_Resume",
                                        "std::__throw_*",
                                        "std::terminate()",
                                        NULL};
    char *plain = allocate_format("%.*s", (int)strcspn(callee, "@"), callee);
    bool is_listed = text_matches_any(plain, names);
    free(plain);
    return is_listed;
}

// The address of a relative target or a rip-relative operand, or zero.
static uint64_t address_named_by(const struct decoded *decoded, uint64_t address) {
    for (size_t index = 0; index < decoded->instruction.operand_count_visible; index++) {
        const ZydisDecodedOperand *operand = &decoded->operands[index];
        bool is_relative =
            (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) ||
            (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP);
        ZyanU64 named;
        if (is_relative &&
            ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded->instruction, operand, address, &named)))
            return named;
    }
    return 0;
}

// `name` is that of the address that the instruction refers to, or NULL. The caller frees the text.
static char *format(const struct disassembler *disassembler, const struct decoded *decoded,
                    const struct annotated_instruction *row, const char *name) {
    const struct annotation *annotation = disassembler->annotation;
    char text[256] = "";
    // Assemblers do not write the register that a long no-op encodes.
    uint8_t operands = decoded->instruction.operand_count_visible;
    if (decoded->instruction.mnemonic == ZYDIS_MNEMONIC_NOP && operands)
        operands = 1;
    ZydisDecodedInstruction instruction = decoded->instruction;
    instruction.operand_count_visible = operands;
    ZydisFormatterFormatInstruction(&disassembler->formatter, &instruction, decoded->operands,
                                    operands, text, sizeof text, row->address, NULL);
    const char *space = strrchr(text, ' ');
    if (is_direct(decoded) && space) {
        struct quantity_text offset =
            annotation_offset_text((int64_t)(row->target - annotation->address));
        if (function_code_range_at(&annotation->code, row->target) &&
            (row->flow != FLOW_CALL || !name))
            name = offset.text;
        return allocate_format("%.*s %s", (int)(space - text), text, name ? name : space + 1);
    }
    // Zydis leaves out the star by which AT&T syntax marks an indirect target.
    size_t length = strlen(text);
    if (disassembler->syntax == SYNTAX_ATT && !strchr(text, '*') && space &&
        (row->flow == FLOW_CALL || row->flow == FLOW_INDIRECT_JUMP))
        length = (size_t)(space + 1 - text);
    return allocate_format("%.*s%s%s%s%s", (int)length, text, text[length] ? "*" : "",
                           text + length, name ? "  # " : "", name ? name : "");
}

static void describe(const struct disassembler *disassembler, const struct decoded *decoded,
                     struct annotated_instruction *row) {
    struct annotation *annotation = disassembler->annotation;
    uint64_t named = address_named_by(decoded, row->address);
    const char *name = named ? function_code_target_at(&annotation->code, named) : NULL;
    if (!name && named == annotation->address)
        name = annotation->function;
    row->length = decoded->instruction.length;
    row->flow = flow_of(decoded);
    row->target = is_direct(decoded) ? named : 0;
    row->never_returns = row->flow == FLOW_CALL && name && never_returns(name);
    row->is_frame_work = is_frame_work(decoded);
    // annotation_connect takes the mark off those that something leads to.
    row->is_padding = decoded->instruction.mnemonic == ZYDIS_MNEMONIC_NOP ||
                      decoded->instruction.mnemonic == ZYDIS_MNEMONIC_INT3;
    char *formatted = format(disassembler, decoded, row, name);
    char *text =
        mnemonic_respell(formatted, &decoded->instruction, decoded->operands, disassembler->syntax);
    free(formatted);
    row->text = arena_copy(&annotation->text, text, strlen(text));
    free(text);
}

static void describe_stray_byte(struct annotation *annotation, struct annotated_instruction *row) {
    char text[sizeof ".byte 0xff"];
    snprintf(text, sizeof text, ".byte 0x%02x", *row->bytes);
    row->text = arena_copy(&annotation->text, text, strlen(text));
    row->length = 1;
    row->flow = FLOW_STOP;
}

static void locate(const struct function_code *code, struct annotated_instruction *row) {
    row->place = function_code_place_at(code, row->address);
    row->file = row->own_file = "";
    if (!row->place)
        return;
    const struct code_place *place = &code->places.items[row->place];
    row->file = place->file;
    row->line = place->line;
    row->inlined = place->parent ? place->function : NULL;
    while (place->parent)
        place = &code->places.items[place->parent];
    row->own_file = place->file;
    row->own_line = place->line;
}

static void add_range(const struct disassembler *disassembler, const struct code_extent *range) {
    struct annotation *annotation = disassembler->annotation;
    for (uint64_t done = 0; done < range->size;) {
        struct annotated_instruction row = {
            .address = range->address + done,
            .offset = (int64_t)(range->address + done - annotation->address),
            .bytes = annotation->code.bytes.items + range->offset + done,
        };
        struct decoded decoded;
        if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&disassembler->decoder, row.bytes,
                                                range->size - done, &decoded.instruction,
                                                decoded.operands)))
            describe(disassembler, &decoded, &row);
        else
            describe_stray_byte(annotation, &row);
        locate(&annotation->code, &row);
        ARRAY_PUSH(annotation->instructions, row);
        map_put(&annotation->by_address, row.address, annotation->instructions.count);
        done += row.length;
    }
}

void annotation_disassemble(struct annotation *annotation, enum assembly_syntax syntax) {
    struct disassembler disassembler = {.annotation = annotation, .syntax = syntax};
    prepare(&disassembler);
    ARRAY_EACH (range, annotation->code.ranges)
        add_range(&disassembler, range);
}

uint32_t annotation_index(const struct annotation *annotation, uint64_t address) {
    for (uint64_t back = 0; back < ZYDIS_MAX_INSTRUCTION_LENGTH; back++) {
        uint32_t number = (uint32_t)map_get(&annotation->by_address, address - back);
        if (number)
            return back < annotation->instructions.items[number - 1].length ? number - 1
                                                                            : ANNOTATION_NONE;
    }
    return ANNOTATION_NONE;
}

struct quantity_text annotation_offset_text(int64_t offset) {
    struct quantity_text result;
    snprintf(result.text, sizeof result.text, "%c%" PRIx64, offset < 0 ? '-' : '+',
             offset < 0 ? -(uint64_t)offset : (uint64_t)offset);
    return result;
}
