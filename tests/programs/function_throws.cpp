// Throws through functions that the test makes scopes, and allocates at each stage of the way.
#include "known.h"

#include <stdexcept>

#ifdef __clang__
#define TAIL_CALLER __attribute__((noinline))
#else
#define TAIL_CALLER __attribute__((noipa, optimize("O2")))
#endif

namespace passes {

struct Pass {
    virtual ~Pass() = default;
};

template <typename Kind> struct Inliner : Pass {};

struct Cleaner {
    FRAME ~Cleaner() {
        free(keep(malloc(701)));
    }
};

FRAME void fail(int value) {
    if (value)
        throw std::runtime_error("failed");
}

FRAME void fail(const char *text) {
    keep((void *)text);
    fail(0);
}

TAIL_CALLER void forward(int value) {
    keep(nullptr);
    fail(value);
}

FRAME void clean(int value) {
    Cleaner cleaner;
    forward(value);
}

FRAME int run(const Pass &pass, int value) {
    keep((void *)&pass);
    int kept = value * 7;
    try {
        clean(value);
    } catch (const std::runtime_error &) {
        free(keep(malloc(702)));
        return kept;
    }
    return -1;
}

} // namespace passes

int main() {
    for (int value = 0; value < 4; value++)
        CHECK(passes::run(passes::Inliner<int>(), value) == (value ? value * 7 : -1));
    passes::fail("text");
}
