#include "agent/julia/convert.h"
#include "agent/julia/parts.h"
bool convert_mark_statement(struct emission *e, size_t i, llvm_metadata l) {
    (void)e;
    (void)i;
    (void)l;
    return false;
}
void convert_finish_emission(struct emission *e) {
    (void)e;
}
void convert_instrument(const struct llvm_writer *w, llvm_value f) {
    (void)w;
    (void)f;
}
static void start(void) {
    llvm_hooks_start();
}
const struct julia_part julia_convert_part = {.sources = WIRE_DISPATCH, .start = start};
