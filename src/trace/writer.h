// Writes a recording. Rows gather in memory until trace_writer_flush appends them as blocks, so a
// file is readable after every flush. One thread uses a writer.
//
// A failed write is remembered and reported by every later flush; adding rows cannot fail.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "trace/model.h"

#include <stddef.h>

struct trace_writer;

// Writes the file's header to `descriptor`, which stays the caller's. `name` is for messages.
struct trace_writer *trace_writer_create(int descriptor, const char *name, struct error *error);

// Goes on with a finished file, whose end block at `end_offset` it replaces. It can add only source
// text, and finish again.
struct trace_writer *trace_writer_resume(int descriptor, const char *name, uint64_t end_offset);
void trace_writer_destroy(struct trace_writer *writer);

trace_string trace_writer_string(struct trace_writer *writer, const char *text);
const char *trace_writer_text(const struct trace_writer *writer, trace_string string);

// Adds a row and returns its number. In a table whose rows have an `id`, an id of zero makes a new
// row and any other replaces that row.
uint32_t trace_writer_row(struct trace_writer *writer, enum trace_table table, const void *row);

// Returns the one node for `location` called from `parent`.
uint32_t trace_writer_stack(struct trace_writer *writer, uint32_t parent, uint32_t location);

// Adds a location that is in no module, with its single frame.
uint32_t trace_writer_named_location(struct trace_writer *writer, struct trace_frame frame);

void trace_writer_property(struct trace_writer *writer, const char *name, const char *text,
                           uint64_t number);

// `kind` is a row of TABLE_KINDS.
void trace_writer_event(struct trace_writer *writer, uint32_t kind,
                        const struct trace_event *event);

// Writes a file's text at once, unless that would leave no room to finish within `max_size`. `path`
// is a string that has been flushed.
bool trace_writer_source_text(struct trace_writer *writer, trace_string path, const char *text,
                              uint64_t max_size);

// For function_code_write, which says what it returns.
uint64_t trace_writer_function_code(struct trace_writer *writer, const char *name,
                                    const byte_array *payload, uint64_t room);

// Whether enough has gathered for the caller to flush early.
bool trace_writer_is_full(const struct trace_writer *writer);

// The file's size so far, and about what it will be after a flush.
uint64_t trace_writer_size(const struct trace_writer *writer);
uint64_t trace_writer_expected_size(const struct trace_writer *writer);

// `now` is the time up to which the file is then whole.
bool trace_writer_flush(struct trace_writer *writer, uint64_t now, struct error *error);

// Makes the file last until the latest flush, even if nothing has happened lately.
bool trace_writer_mark_time(struct trace_writer *writer, struct error *error);

// Flushes, and marks the file as complete.
bool trace_writer_finish(struct trace_writer *writer, uint64_t now, struct error *error);

// Memory changes go to the writer's own change_writer.
struct change_writer *trace_writer_changes(struct trace_writer *writer);

// Flushes, and records all that is held now, sorted by class, so that a query can start from here.
bool trace_writer_checkpoint(struct trace_writer *writer, uint64_t now,
                             const struct trace_holding *holdings, size_t count,
                             struct error *error);
