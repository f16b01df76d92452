// What each descriptor of the program means, at the moment that the merge has reached.
//
// The recorder runs behind the program, so /proc may already show another file under the same
// number. Names therefore come from the calls that made the descriptors. Where those are unknown,
// /proc gives a guess, which holds once the merge has passed the time of asking without seeing the
// descriptor closed. Until then the file's rows wait.
#pragma once

#include "record/kernel/io_names.h"
#include "record/recording.h"

// What open or socket made. Duplicates and children share it.
struct io_file {
    size_t references;
    struct io_name name;
    bool needs_class;   // its name is a path, whose type has not been looked at
    bool has_no_name;   // there is no use in asking again
    char *partial_name; // used if nothing better turns up
    trace_string label; // of `name`, once used

    struct io_guess {
        uint64_t time; // zero for none
        uint32_t pid;
        int descriptor;
        struct io_name name;
    } guess;
    uint64_t asked_in; // the round of the merge
    ARRAY(struct trace_event) waiting_rows;
};

struct io_files {
    struct recording *recording;
    struct map tables; // by pid
    ARRAY(struct io_file *) waiting;
    uint32_t kinds[IO_CLASS_COUNT];
    uint64_t unnamed_calls;
};

// A descriptor, or AT_FDCWD for the working folder, at a moment.
struct io_place {
    uint32_t pid;
    int descriptor;
    uint64_t time;
};

// Both return a reference. `name.text` passes to the file. NULL may be held and released.
struct io_file *io_file_create(struct io_name name);
struct io_file *io_file_hold(struct io_file *file);
void io_file_release(struct io_file *file);

// With no text, the file's name is unknown again.
void io_file_rename(struct io_file *file, char *text);

// Never NULL: a descriptor that is new here gets a file without a name.
struct io_file *io_files_find(struct io_files *files, struct io_place place);

// The text, or NULL if it is not known yet, in which case /proc is asked.
const char *io_files_name(struct io_files *files, struct io_file *file, struct io_place place);

// Takes over the reference. A NULL file closes the descriptor.
void io_files_set(struct io_files *files, struct io_place place, struct io_file *file,
                  bool closes_on_exec);
void io_files_mark(struct io_files *files, struct io_place place, bool closes_on_exec);

// The descriptor is about to mean something else, so what /proc said since is void.
void io_files_doubt(struct io_files *files, struct io_place place);

// From the place's descriptor to `last`: closes them, or only marks them to close on exec.
void io_files_close_range(struct io_files *files, struct io_place place, uint32_t last,
                          bool only_marks);

// Before the recording starts: asks for the descriptors that a process keeps through an exec.
void io_files_look_at_process(struct io_files *files, uint32_t pid);
void io_files_fork(struct io_files *files, uint32_t parent, uint32_t child);
void io_files_exec(struct io_files *files, uint32_t pid, uint64_t time);

// After lost records, any descriptor may mean anything.
void io_files_forget(struct io_files *files);

// Writes the row under the file's name, now or when that is known.
void io_files_charge(struct io_files *files, struct io_file *file, struct io_place place,
                     struct trace_event row);

// Writes a row that has its label.
void io_files_write(struct io_files *files, enum io_class class, const struct trace_event *row);

// After a round of the merge: writes the rows that need wait no longer, and drops ended processes.
void io_files_settle(struct io_files *files);

// Writes all that is left, and frees the memory.
void io_files_finish(struct io_files *files);
