// Every form of new and delete, with sizes that the tests know.
#include "known.h"

#include <new>

static const std::align_val_t wide{64};

extern "C" {

FRAME static void plain() {
    operator delete(keep(operator new(100)));
    operator delete[](keep(operator new[](200)));
    operator delete(keep(operator new(300)), 300);
    operator delete[](keep(operator new[](400)), 400);
}

FRAME static void empty() {
    operator delete(keep(operator new(0)));
}

FRAME static void without_throwing() {
    operator delete(keep(operator new(11, std::nothrow)), std::nothrow);
    operator delete[](keep(operator new[](22, std::nothrow)), std::nothrow);
}

FRAME static void aligned() {
    operator delete(keep(operator new(100, wide)), wide);
    operator delete[](keep(operator new[](130, wide)), wide);
    operator delete(keep(operator new(128, wide)), 128, wide);
    operator delete(keep(operator new(70, wide, std::nothrow)), wide, std::nothrow);
}

FRAME static void too_much() {
    volatile size_t huge = SIZE_MAX / 4;
    try {
        keep(operator new(huge));
        exit(1);
    } catch (const std::bad_alloc &) {
        return;
    }
}

FRAME static void leaked() {
    keep(new int[25]);
}
}

int main(int argc, char ** /*argv*/) {
    plain();
    empty();
    without_throwing();
    aligned();
    if (argc > 1)
        too_much();
    leaked();
    return 0;
}
