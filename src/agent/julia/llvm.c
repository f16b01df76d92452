#include "agent/julia/llvm.h"

#include "agent/symbols.h"

#include <string.h>

enum {
    THREAD_SEGMENT = 257, // LLVM's address space for offsets from %fs
    MAX_ARGUMENTS = 4,
    VECTOR_KIND = 13,
};

struct llvm_functions llvm;

const char *llvm_find_functions(void) {
#define LLVM_ROW(result, name, ...) {"LLVM" #name, (void **)&llvm.name},
    static const struct {
        const char *name;
        void **address;
    } rows[] = {LLVM_FUNCTIONS(LLVM_ROW)};
    const struct link_map *library = symbols_find(rows[0].name).module;
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        *rows[row].address = library ? symbols_find_in(library, rows[row].name).address : NULL;
        if (!*rows[row].address)
            return rows[row].name;
    }
    return NULL;
}

struct llvm_writer llvm_writer_make(llvm_module module, llvm_builder builder) {
    llvm_context context = llvm.GetModuleContext(module);
    return (struct llvm_writer){module, context, builder, llvm.IntTypeInContext(context, 64)};
}

static llvm_value pointer_to(const struct llvm_writer *writer, llvm_value address, llvm_type type,
                             unsigned space) {
    return llvm.BuildIntToPtr(writer->builder, address, llvm.PointerType(type, space), "");
}

llvm_value llvm_write_call(const struct llvm_writer *writer, const void *function,
                           llvm_value *arguments, unsigned count) {
    llvm_type word = writer->word, parameters[MAX_ARGUMENTS] = {word, word, word, word};
    llvm_type type = llvm.FunctionType(word, parameters, count, false);
    llvm_value callee = pointer_to(writer, llvm_word(writer, (uint64_t)function), type, 0);
    return llvm.BuildCall2(writer->builder, type, callee, arguments, count, "");
}

void llvm_write_count(const struct llvm_writer *writer, uint32_t counter, uint64_t amount) {
    llvm_builder builder = writer->builder;
    // The agent's thread-local variables are at the same offset in every thread.
    uint64_t offset = (uint64_t)&code_site_counters - (uint64_t)__builtin_thread_pointer();
    llvm_value counters = llvm.BuildLoad2(
        builder, writer->word,
        pointer_to(writer, llvm_word(writer, offset), writer->word, THREAD_SEGMENT), "");
    llvm.SetVolatile(counters, true);
    llvm_value address =
        llvm.BuildAdd(builder, counters, llvm_word(writer, counter * sizeof(uint64_t)), "");
    llvm_value place = pointer_to(writer, address, writer->word, 0);
    llvm_value count = llvm.BuildLoad2(builder, writer->word, place, "");
    llvm.BuildStore(builder, llvm.BuildAdd(builder, count, llvm_word(writer, amount), ""), place);
}

llvm_value llvm_next_instruction(llvm_value function, llvm_value instruction) {
    llvm_value next = instruction ? llvm.GetNextInstruction(instruction) : NULL;
    if (next)
        return next;
    llvm_block block = instruction ? llvm.GetNextBasicBlock(llvm.GetInstructionParent(instruction))
                                   : llvm.GetFirstBasicBlock(function);
    while (block && !llvm.GetFirstInstruction(block))
        block = llvm.GetNextBasicBlock(block);
    return block ? llvm.GetFirstInstruction(block) : NULL;
}

unsigned llvm_lanes(llvm_block block) {
    unsigned fewest = 0;
    for (llvm_value next = llvm.GetFirstInstruction(block); next;
         next = llvm.GetNextInstruction(next)) {
        llvm_type type = llvm.TypeOf(next);
        if (llvm.GetTypeKind(type) == VECTOR_KIND && (!fewest || llvm.GetVectorSize(type) < fewest))
            fewest = llvm.GetVectorSize(type);
    }
    return fewest ? fewest : 1;
}

const char *llvm_callee_name(llvm_value instruction) {
    llvm_value callee = llvm.IsACallInst(instruction) ? llvm.GetCalledValue(instruction) : NULL;
    return callee && !llvm.IsAInlineAsm(callee) ? llvm.GetValueName(callee) : NULL;
}

const char *llvm_attribute_text(llvm_value function, const char *name) {
    unsigned length;
    llvm_attribute attribute = llvm.GetStringAttributeAtIndex(function, LLVM_FUNCTION_ATTRIBUTES,
                                                              name, (unsigned)strlen(name));
    return attribute ? llvm.GetStringAttributeValue(attribute, &length) : NULL;
}

struct site_frame llvm_frame(llvm_metadata location) {
    llvm_metadata scope = llvm.DILocationGetScope(location), file = llvm.DIScopeGetFile(scope);
    unsigned file_length = 0;
    struct site_frame frame = {.file = file ? llvm.DIFileGetFilename(file, &file_length) : NULL,
                               .line = llvm.DILocationGetLine(location)};
    frame.file = file_length ? frame.file : "";
    // The interface has no call for a function's name, which lies where a type's does.
    frame.function = llvm.DITypeGetName(scope, &frame.function_length);
    // Julia ends the names of inlined functions with a semicolon.
    if (frame.function_length && frame.function[frame.function_length - 1] == ';')
        frame.function_length--;
    return frame;
}

void llvm_locate_site(struct code_site *site, llvm_metadata location, const char *function) {
    size_t depth = 0;
    for (llvm_metadata outer = location; outer; outer = llvm.DILocationGetInlinedAt(outer))
        depth++;
    site->frames[0] = (struct site_frame){.file = ""};
    site->frame_count = !depth ? 1 : depth < WIRE_MAX_SITE_FRAMES ? depth : WIRE_MAX_SITE_FRAMES;
    for (; location; location = llvm.DILocationGetInlinedAt(location))
        if (--depth < WIRE_MAX_SITE_FRAMES)
            site->frames[depth] = llvm_frame(location);
    site->frames[0].function = function;
    site->frames[0].function_length = strlen(function);
}
