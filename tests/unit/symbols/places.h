// What fixtures/places.cpp reports.
#pragma once

enum {
    PLACE_COUNT = 3
};

struct place {
    const char *address;
    unsigned lines[3]; // innermost first
};
