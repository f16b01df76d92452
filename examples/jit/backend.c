/* Has LLVM turn a function's IR into an object file, and link that into this process. */
#include <err.h>
#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Object.h>
#include <stdlib.h>
#include <string.h>

#include "jit.h"

struct backend {
    const struct program *program;
    LLVMTargetMachineRef quick, optimizing;
    LLVMOrcLLJITRef linker;
};

static void require(LLVMErrorRef error, const char *action) {
    if (error)
        errx(1, "cannot %s: %s", action, LLVMGetErrorMessage(error));
}

static LLVMTargetMachineRef create_machine(const char *triple, LLVMCodeGenOptLevel level) {
    LLVMTargetRef target;
    char *message;
    if (LLVMGetTargetFromTriple(triple, &target, &message))
        errx(1, "cannot compile for %s: %s", triple, message);
    return LLVMCreateTargetMachine(target, triple, "", "", level, LLVMRelocPIC, LLVMCodeModelSmall);
}

void backend_initialize(void) {
    if (LLVMInitializeNativeTarget() || LLVMInitializeNativeAsmPrinter())
        errx(1, "this LLVM cannot compile for this machine");
}

struct backend *backend_create(const struct program *program) {
    struct backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        err(1, "cannot create a back end");
    require(LLVMOrcCreateLLJIT(&backend->linker, NULL), "create a linker");
    const char *triple = LLVMOrcLLJITGetTripleString(backend->linker);
    backend->program = program;
    backend->quick = create_machine(triple, LLVMCodeGenLevelNone);
    backend->optimizing = create_machine(triple, LLVMCodeGenLevelDefault);
    return backend;
}

void backend_destroy(struct backend *backend) {
    require(LLVMOrcDisposeLLJIT(backend->linker), "free the generated code");
    LLVMDisposeTargetMachine(backend->quick);
    LLVMDisposeTargetMachine(backend->optimizing);
    free(backend);
}

static LLVMMemoryBufferRef generate_object(LLVMTargetMachineRef machine, LLVMModuleRef module) {
    WICK_SCOPE("machine code");
    LLVMMemoryBufferRef object;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
        errx(1, "cannot generate machine code: %s", message);
    return object;
}

/* The linker tells only where a function starts. */
static size_t code_size(LLVMMemoryBufferRef object, const char *name) {
    char *message;
    LLVMBinaryRef binary = LLVMCreateBinary(object, NULL, &message);
    if (!binary)
        errx(1, "cannot read the object of %s: %s", name, message);
    size_t size = 0;
    LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
    for (; !size && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol);
         LLVMMoveToNextSymbol(symbol))
        if (strcmp(LLVMGetSymbolName(symbol), name) == 0)
            size = LLVMGetSymbolSize(symbol);
    LLVMDisposeSymbolIterator(symbol);
    LLVMDisposeBinary(binary);
    return size;
}

static machine_code *link_object(LLVMOrcLLJITRef linker, LLVMMemoryBufferRef object,
                                 const char *name) {
    WICK_SCOPE("link");
    size_t size = code_size(object, name);
    LLVMOrcExecutorAddress address;
    require(LLVMOrcLLJITAddObjectFile(linker, LLVMOrcLLJITGetMainJITDylib(linker), object), "link");
    require(LLVMOrcLLJITLookup(linker, &address, name), "link");
    wick_code_load((const void *)address, size, name, NULL, 0);
    return (machine_code *)address;
}

machine_code *backend_compile(struct backend *backend, const struct function *function,
                              struct node *root) {
    WICK_SCOPE("back end");
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = emit_module(context, backend->program, function->name, root);
    LLVMMemoryBufferRef object =
        generate_object(function->level == 1 ? backend->quick : backend->optimizing, module);
    LLVMDisposeModule(module);
    LLVMContextDispose(context);
    return link_object(backend->linker, object, function->name);
}
