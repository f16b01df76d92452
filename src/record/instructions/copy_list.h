// Lays out a module's counting copies for the agent, as wire/copies.h describes.
#pragma once

#include "record/instructions/copy_catalog.h"

// Of the catalog's functions from the number `first` on. The caller frees the bytes.
byte_array copy_list_make(const struct copy_catalog *catalog, size_t first);
