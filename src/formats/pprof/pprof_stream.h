// A gzipped pprof profile that is written part by part, with its table of strings.
//
// Messages that follow each other merge into one, so each sample, location and function is written
// as a profile of its own. Memory then follows the tree of stacks, not the sum of their depths.
#pragma once

#include "formats/pprof/pprof.h"

#include <stdio.h>

struct pprof_stream;

// NULL if there is no memory for compressing. The caller checks the file for errors.
struct pprof_stream *pprof_stream_open(FILE *file);

// Writes the strings, ends the compressed data and frees the stream.
void pprof_stream_close(struct pprof_stream *stream);

// The text's index in the table.
uint32_t pprof_stream_string(struct pprof_stream *stream, const char *text);

void pprof_stream_write(struct pprof_stream *stream, const Pprof__Profile *part);

// The first initializer of a message, and a part with some of a profile's fields.
#define PPROF_MESSAGE(type) .base = PROTOBUF_C_MESSAGE_INIT(&pprof__##type##__descriptor)
#define PPROF_WRITE(stream, ...) \
    pprof_stream_write(stream, &(Pprof__Profile){PPROF_MESSAGE(profile), __VA_ARGS__})
