// A library for running.c. Built with -DOTHER it is a different one, to take the first one's place.
#include "known.h"

#ifdef OTHER
#define library_inner impostor
#endif

FRAME static void library_inner(void) {
    burn(0.2);
}

FRAME void library_work(void) {
    library_inner();
}
