// cmocka, fixtures and scratch folders.
#pragma once

#include "base/bytes.h"
#include "places.h"
#include "symbols/namer.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// An image with a namer of its own.
struct subject {
    struct image *image;
    struct namer *namer;
};

struct subject subject_open(const char *path);
void subject_close(struct subject *subject);

// The outermost frame.
struct named_frame subject_name(struct subject *subject, uint64_t address);

// Loads a library for good, and returns the symbol's address in memory.
void *loaded_symbol(const char *path, const char *symbol);

// The address that the ELF file has for one in memory.
uint64_t file_address(const void *address);

// Runs a build of places.cpp.
void run_places(const char *path, struct place places[PLACE_COUNT]);

// Checks every frame of those places.
void assert_places(struct subject *subject, const char *path);

byte_array read_file(const char *path);
void write_file(const char *path, const void *data, size_t size);
void copy_file(const char *from, const char *to);

// A set-up and a tear-down that run a test in an empty working directory, which holds its cache.
int enter_scratch(void **state);
int leave_scratch(void **state);

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)
