// A JIT in miniature: it "compiles" by loading the code of the object file on standard input.
#include "known.h"

#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <wick.h>

typedef int generated_function(int (*callback)(void));

static _Alignas(8) char object[1 << 16];

FRAME static generated_function *load(void) {
    wick_compile_begin("generated(::Function)");
    size_t size = (size_t)read(STDIN_FILENO, object, sizeof object);
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object;
    Elf64_Shdr *text = (Elf64_Shdr *)(object + header->e_shoff) + 1;
    void *code = mmap(NULL, text->sh_size, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code, object + text->sh_offset, text->sh_size);
    text->sh_addr = (uintptr_t)code;
    wick_code_load_object(object, size);
    free(keep(malloc(1234)));
    wick_compile_end();
    return (generated_function *)code;
}

FRAME static int called_back(void) {
    wick_calls("called_back()", 3);
    return -1;
}

int main(void) {
    generated_function *function = load();
    return function(called_back) + function(called_back);
}
