// The part of LLVM's C interface that wick uses, found in the copy that Julia has loaded.
#pragma once

#include "agent/code_sites.h"

typedef struct llvm_module *llvm_module;
typedef struct llvm_context *llvm_context;
typedef struct llvm_builder *llvm_builder;
typedef struct llvm_value *llvm_value;
typedef struct llvm_block *llvm_block;
typedef struct llvm_type *llvm_type;
typedef struct llvm_use *llvm_use;
typedef struct llvm_metadata *llvm_metadata;
typedef struct llvm_attribute *llvm_attribute;

enum {
    LLVM_FUNCTION_ATTRIBUTES = -1
};

// Each row is a result, a name without "LLVM", and parameters.
// clang-format off
#define LLVM_FUNCTIONS(ROW) \
    ROW(llvm_context, GetModuleContext, llvm_module) \
    ROW(const char *, GetTarget, llvm_module) \
    ROW(llvm_value, GetNamedFunction, llvm_module, const char *) \
    ROW(llvm_value, GetFirstFunction, llvm_module) \
    ROW(llvm_value, GetNextFunction, llvm_value) \
    ROW(llvm_block, GetFirstBasicBlock, llvm_value) \
    ROW(llvm_block, GetNextBasicBlock, llvm_block) \
    ROW(llvm_value, GetBasicBlockParent, llvm_block) \
    ROW(llvm_value, GetBasicBlockTerminator, llvm_block) \
    ROW(llvm_value, GetFirstInstruction, llvm_block) \
    ROW(llvm_value, GetNextInstruction, llvm_value) \
    ROW(llvm_block, GetInstructionParent, llvm_value) \
    ROW(void, InstructionEraseFromParent, llvm_value) \
    ROW(llvm_value, IsACallInst, llvm_value) \
    ROW(llvm_value, IsAInlineAsm, llvm_value) \
    ROW(llvm_value, IsAAllocaInst, llvm_value) \
    ROW(llvm_value, IsAUnreachableInst, llvm_value) \
    ROW(llvm_value, IsAConstantInt, llvm_value) \
    ROW(llvm_value, GetCalledValue, llvm_value) \
    ROW(llvm_value, GetOperand, llvm_value, unsigned) \
    ROW(const char *, GetValueName, llvm_value) \
    ROW(llvm_use, GetFirstUse, llvm_value) \
    ROW(llvm_value, GetUser, llvm_use) \
    ROW(llvm_type, TypeOf, llvm_value) \
    ROW(int, GetTypeKind, llvm_type) \
    ROW(unsigned, GetVectorSize, llvm_type) \
    ROW(llvm_type, GlobalGetValueType, llvm_value) \
    ROW(llvm_type, IntTypeInContext, llvm_context, unsigned) \
    ROW(llvm_type, PointerType, llvm_type, unsigned) \
    ROW(llvm_type, FunctionType, llvm_type, llvm_type *, unsigned, int) \
    ROW(llvm_value, ConstInt, llvm_type, uint64_t, int) \
    ROW(uint64_t, ConstIntGetZExtValue, llvm_value) \
    ROW(unsigned, LookupIntrinsicID, const char *, size_t) \
    ROW(llvm_value, GetIntrinsicDeclaration, llvm_module, unsigned, llvm_type *, size_t) \
    ROW(unsigned, GetEnumAttributeKindForName, const char *, size_t) \
    ROW(llvm_attribute, CreateEnumAttribute, llvm_context, unsigned, uint64_t) \
    ROW(void, AddCallSiteAttribute, llvm_value, int, llvm_attribute) \
    ROW(void, AddTargetDependentFunctionAttr, llvm_value, const char *, const char *) \
    ROW(llvm_attribute, GetStringAttributeAtIndex, llvm_value, int, const char *, unsigned) \
    ROW(const char *, GetStringAttributeValue, llvm_attribute, unsigned *) \
    ROW(llvm_builder, CreateBuilderInContext, llvm_context) \
    ROW(void, DisposeBuilder, llvm_builder) \
    ROW(llvm_block, GetInsertBlock, llvm_builder) \
    ROW(void, PositionBuilderBefore, llvm_builder, llvm_value) \
    ROW(llvm_value, BuildCall2, llvm_builder, llvm_type, llvm_value, llvm_value *, unsigned, const char *) \
    ROW(llvm_value, BuildLoad2, llvm_builder, llvm_type, llvm_value, const char *) \
    ROW(llvm_value, BuildStore, llvm_builder, llvm_value, llvm_value) \
    ROW(llvm_value, BuildAdd, llvm_builder, llvm_value, llvm_value, const char *) \
    ROW(llvm_value, BuildIntToPtr, llvm_builder, llvm_value, llvm_type, const char *) \
    ROW(llvm_value, BuildPtrToInt, llvm_builder, llvm_value, llvm_type, const char *) \
    ROW(void, SetVolatile, llvm_value, int) \
    ROW(llvm_metadata, GetCurrentDebugLocation2, llvm_builder) \
    ROW(void, SetCurrentDebugLocation2, llvm_builder, llvm_metadata) \
    ROW(llvm_metadata, InstructionGetDebugLoc, llvm_value) \
    ROW(llvm_metadata, DIBuilderCreateDebugLocation, llvm_context, unsigned, unsigned, llvm_metadata, llvm_metadata) \
    ROW(unsigned, DILocationGetLine, llvm_metadata) \
    ROW(unsigned, DILocationGetColumn, llvm_metadata) \
    ROW(llvm_metadata, DILocationGetScope, llvm_metadata) \
    ROW(llvm_metadata, DILocationGetInlinedAt, llvm_metadata) \
    ROW(llvm_metadata, DIScopeGetFile, llvm_metadata) \
    ROW(const char *, DIFileGetFilename, llvm_metadata, unsigned *) \
    ROW(const char *, DITypeGetName, llvm_metadata, size_t *)
// clang-format on

#define LLVM_MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
extern struct llvm_functions { LLVM_FUNCTIONS(LLVM_MEMBER) } llvm;

// Returns NULL, or the name of a function that is missing.
const char *llvm_find_functions(void);

// A place at which to add instructions.
struct llvm_writer {
    llvm_module module;
    llvm_context context;
    llvm_builder builder;
    llvm_type word;
};

struct llvm_writer llvm_writer_make(llvm_module module, llvm_builder builder);

static inline llvm_value llvm_word(const struct llvm_writer *writer, uint64_t value) {
    return llvm.ConstInt(writer->word, value, false);
}

// Calls a function of the agent that takes up to four words, and returns one or nothing.
llvm_value llvm_write_call(const struct llvm_writer *writer, const void *function,
                           llvm_value *arguments, unsigned count);

// Adds to one of the running thread's code_site_counters.
void llvm_write_count(const struct llvm_writer *writer, uint32_t counter, uint64_t amount);

// The function's instructions in turn, from NULL until NULL.
llvm_value llvm_next_instruction(llvm_value function, llvm_value instruction);

// The length of the shortest vector that the block computes, or one.
unsigned llvm_lanes(llvm_block block);

// NULL if the instruction is not a call.
const char *llvm_callee_name(llvm_value instruction);

// A text that travels with a function through the optimiser, or NULL.
const char *llvm_attribute_text(llvm_value function, const char *name);

struct site_frame llvm_frame(llvm_metadata location);

// Gives the site the frames of a debug location, of which the outermost is called `function`.
void llvm_locate_site(struct code_site *site, llvm_metadata location, const char *function);
