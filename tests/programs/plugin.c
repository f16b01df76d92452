// Built twice, with the same code at the same offsets but another name and frame size.
#include "known.h"

#ifndef NAME
#define NAME alpha
#define ROOM 200
#endif

FRAME static void NAME(void) {
    char room[ROOM];
    keep(room);
    free(keep(malloc(ROOM)));
}

FRAME void entry(void) {
    NAME();
}
