// Reports, through wick.h alone, what a managed runtime would. Each marked line has one finding, or
// none if its mark starts with "cheap".
#include <wick.h>

#include "known.h"

FRAME static void call(void) {
    wick_dispatch("area(::Disc)", "area(::Disc)", 4000000); // lost
    for (int turn = 0; turn < 3; turn++) {
        const char *signatures[] = {"(::Scale{(1, 2)})(::Int)", "(::Scale{(1, 2)})(::Float)",
                                    "(::Scale{(1, 2)})(::Big)"};
        wick_dispatch(signatures[turn], "scale(::Any)", 300000 + 100000 * turn); // many
    }
    wick_dispatch("once(::Int)", "once(::Int)", 1); // cheap call
}

FRAME static void convert(void) {
    wick_convert("View -> Vector", 1, 400000000, 1000); // implicit
    wick_convert("View -> Vector", 0, 400000000, 1000); // cheap explicit
    wick_convert("Int -> Float", 1, 0, 90000000);       // cheap in place
}

FRAME static void collect(void) {
    wick_object_alloc(16, "Matrix", 100000000, 100000000); // allocation
    wick_gc_begin("full");
    wick_safepoint(2000000); // slow safepoint
    wick_safepoint(900000);  // cheap safepoint
    wick_object_free(16);
    wick_gc_end(100000000);
}

FRAME static void compile(void) {
    wick_unit_begin("compiling");
    wick_dispatch("infer(::Code)", "infer(::Code)", 90000000); // cheap compiler
    wick_unit_end();
}

int main(void) {
    call();
    convert();
    collect();
    compile();
    burn(0.05);
    return 0;
}
