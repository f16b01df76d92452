/* Turns the graph into LLVM IR. */
#include <llvm-c/Core.h>

#include "jit.h"

struct emitter {
    const struct program *program;
    LLVMContextRef context;
    LLVMBuilderRef builder;
    LLVMTypeRef word, signature;
    LLVMValueRef function;
};

static LLVMValueRef emit(const struct emitter *emitter, struct node *node);

static LLVMValueRef emit_operator(const struct emitter *emitter, uint64_t sign,
                                  const LLVMValueRef *operands) {
    static const LLVMOpcode opcodes[] = {
        ['+'] = LLVMAdd, ['-'] = LLVMSub, ['*'] = LLVMMul, ['^'] = LLVMXor};
    LLVMBuilderRef builder = emitter->builder;
    if (sign != '<')
        return LLVMBuildBinOp(builder, opcodes[sign], operands[0], operands[1], "");
    LLVMValueRef is_less = LLVMBuildICmp(builder, LLVMIntULT, operands[0], operands[1], "");
    return LLVMBuildZExt(builder, is_less, emitter->word, "");
}

/* The callee may not be compiled yet, so its address is loaded when the call runs. */
static LLVMValueRef emit_call(const struct emitter *emitter, uint64_t callee,
                              LLVMValueRef *arguments) {
    uintptr_t address = (uintptr_t)&emitter->program->functions[callee].code;
    LLVMTypeRef pointer = LLVMPointerType(emitter->signature, 0);
    LLVMValueRef slot =
        LLVMConstIntToPtr(LLVMConstInt(emitter->word, address, 0), LLVMPointerType(pointer, 0));
    LLVMValueRef code = LLVMBuildLoad2(emitter->builder, pointer, slot, "");
    return LLVMBuildCall2(emitter->builder, emitter->signature, code, arguments, 2, "");
}

static LLVMBasicBlockRef add_block(const struct emitter *emitter) {
    return LLVMAppendBasicBlockInContext(emitter->context, emitter->function, "");
}

static LLVMValueRef emit_choice(const struct emitter *emitter, struct node *node) {
    LLVMBuilderRef builder = emitter->builder;
    LLVMValueRef condition = LLVMBuildIsNotNull(builder, emit(emitter, node->operands[0]), "");
    LLVMBasicBlockRef branches[] = {add_block(emitter), add_block(emitter)};
    LLVMBasicBlockRef after = add_block(emitter);
    LLVMBuildCondBr(builder, condition, branches[0], branches[1]);
    LLVMValueRef values[2];
    for (unsigned side = 0; side < 2; side++) {
        LLVMPositionBuilderAtEnd(builder, branches[side]);
        values[side] = emit(emitter, node->operands[1 + side]);
        branches[side] = LLVMGetInsertBlock(builder); /* a nested choice ends in another block */
        LLVMBuildBr(builder, after);
    }
    LLVMPositionBuilderAtEnd(builder, after);
    LLVMValueRef result = LLVMBuildPhi(builder, emitter->word, "");
    LLVMAddIncoming(result, values, branches, 2);
    return result;
}

static LLVMValueRef emit_new(const struct emitter *emitter, struct node *node) {
    if (node->kind == CONSTANT)
        return LLVMConstInt(emitter->word, node->number, 0);
    if (node->kind == PARAMETER)
        return LLVMGetParam(emitter->function, node->number);
    if (node->kind == CHOICE)
        return emit_choice(emitter, node);
    LLVMValueRef operands[2];
    for (unsigned index = 0; index < 2; index++)
        operands[index] = emit(emitter, node->operands[index]);
    if (node->kind == CALL)
        return emit_call(emitter, node->number, operands);
    return emit_operator(emitter, node->number, operands);
}

static LLVMValueRef emit(const struct emitter *emitter, struct node *node) {
    if (!node->emitted)
        node->emitted = emit_new(emitter, node);
    return node->emitted;
}

LLVMModuleRef emit_module(LLVMContextRef context, const struct program *program, const char *name,
                          struct node *root) {
    WICK_SCOPE("LLVM IR");
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext(name, context);
    LLVMTypeRef word = LLVMInt64TypeInContext(context);
    LLVMTypeRef signature = LLVMFunctionType(word, (LLVMTypeRef[]){word, word}, 2, 0);
    LLVMValueRef function = LLVMAddFunction(module, name, signature);
    /* wick unwinds generated code by its frame pointer. */
    LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");

    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    struct emitter emitter = {program, context, builder, word, signature, function};
    LLVMPositionBuilderAtEnd(builder, add_block(&emitter));
    LLVMBuildRet(builder, emit(&emitter, root));
    LLVMDisposeBuilder(builder);
    return module;
}
