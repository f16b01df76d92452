#include "record/kernel/io_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>

enum {
    CLOSES_ON_EXEC = 1, // in the lowest bit of a table's pointer to a file
    MOST_WAITING_ROWS = 1 << 16,
    LONGEST_WAIT_NS = 1000 * 1000 * 1000,
};

struct io_file *io_file_create(struct io_name name) {
    struct io_file *file = allocate_zeroed(1, sizeof *file);
    file->references = 1;
    file->name = name;
    return file;
}

struct io_file *io_file_hold(struct io_file *file) {
    if (file)
        file->references++;
    return file;
}

static void drop_guess(struct io_file *file) {
    free(file->guess.name.text);
    file->guess = (struct io_guess){0};
    file->asked_in = 0;
}

void io_file_release(struct io_file *file) {
    if (!file || --file->references)
        return;
    free(file->guess.name.text);
    free(file->name.text);
    free(file->partial_name);
    free(file->waiting_rows.items);
    free(file);
}

void io_file_rename(struct io_file *file, char *text) {
    drop_guess(file);
    free(file->name.text);
    file->name.text = text;
    file->label = 0;
    file->has_no_name = false;
}

static struct io_file *file_in(uint64_t slot) {
    return (struct io_file *)(slot & ~(uint64_t)CLOSES_ON_EXEC);
}

static struct map *table_of(struct io_files *files, uint32_t pid) {
    struct map *table = map_get_pointer(&files->tables, pid);
    if (!table) {
        table = allocate_zeroed(1, sizeof *table);
        map_put(&files->tables, pid, (uint64_t)table);
    }
    return table;
}

static uint64_t slot_at(struct io_files *files, struct io_place place) {
    return map_get(table_of(files, place.pid), (uint32_t)place.descriptor);
}

static void drop_table(struct map *table) {
    if (!table)
        return;
    MAP_EACH (slot, *table)
        io_file_release(file_in(slot->value));
    map_clear(table);
    free(table);
}

void io_files_doubt(struct io_files *files, struct io_place place) {
    struct io_file *file = file_in(slot_at(files, place));
    if (file && file->guess.time >= place.time && file->guess.pid == place.pid &&
        file->guess.descriptor == place.descriptor)
        drop_guess(file);
}

void io_files_set(struct io_files *files, struct io_place place, struct io_file *file,
                  bool closes_on_exec) {
    struct map *table = table_of(files, place.pid);
    io_files_doubt(files, place);
    io_file_release(file_in(map_remove(table, (uint32_t)place.descriptor)));
    if (file)
        map_put(table, (uint32_t)place.descriptor, (uint64_t)file | closes_on_exec);
}

void io_files_mark(struct io_files *files, struct io_place place, bool closes_on_exec) {
    struct io_file *file = file_in(slot_at(files, place));
    if (file)
        map_put(table_of(files, place.pid), (uint32_t)place.descriptor,
                (uint64_t)file | closes_on_exec);
}

// Whether an unknown descriptor outlives an exec is unknown too, so it is asked for again then.
struct io_file *io_files_find(struct io_files *files, struct io_place place) {
    struct io_file *file = file_in(slot_at(files, place));
    if (!file) {
        file = io_file_create((struct io_name){0});
        io_files_set(files, place, file, place.descriptor != AT_FDCWD);
    }
    return file;
}

static void ask(struct io_files *files, struct io_file *file, struct io_place place) {
    file->asked_in = files->recording->round + 1;
    if (!io_name_look_up(place.pid, place.descriptor, &file->guess.name))
        return;
    file->guess.time = record_clock_read(&files->recording->clock);
    file->guess.pid = place.pid;
    file->guess.descriptor = place.descriptor;
}

static void confirm_guess(struct io_file *file, uint64_t time) {
    if (!file->guess.time || file->guess.time >= time)
        return;
    const char *protocol = file->name.protocol;
    file->name = file->guess.name;
    if (!file->name.protocol)
        file->name.protocol = protocol;
    file->has_no_name = !file->name.text;
    file->guess = (struct io_guess){0};
}

const char *io_files_name(struct io_files *files, struct io_file *file, struct io_place place) {
    confirm_guess(file, place.time);
    if (!file->name.text && !file->has_no_name && !file->guess.time &&
        file->asked_in <= files->recording->round && file == file_in(slot_at(files, place)))
        ask(files, file, place);
    return file->name.text;
}

// `only_marked` spares those that outlive an exec.
static void close_some(struct io_files *files, struct io_place place, uint32_t last,
                       bool only_marked) {
    ARRAY(int) chosen = {0};
    MAP_EACH (slot, *table_of(files, place.pid))
        if (slot->key >= (uint32_t)place.descriptor && slot->key <= last &&
            (int)slot->key != AT_FDCWD && (!only_marked || slot->value & CLOSES_ON_EXEC))
            ARRAY_PUSH(chosen, (int)slot->key);
    ARRAY_EACH (descriptor, chosen)
        io_files_set(files, (struct io_place){place.pid, *descriptor, place.time}, NULL, false);
    free(chosen.items);
}

void io_files_close_range(struct io_files *files, struct io_place place, uint32_t last,
                          bool only_marks) {
    if (!only_marks) {
        close_some(files, place, last, false);
        return;
    }
    MAP_EACH (slot, *table_of(files, place.pid))
        if (slot->key >= (uint32_t)place.descriptor && slot->key <= last)
            slot->value |= CLOSES_ON_EXEC;
}

void io_files_exec(struct io_files *files, uint32_t pid, uint64_t time) {
    close_some(files, (struct io_place){pid, 0, time}, UINT32_MAX, true);
}

static void look_at(struct io_files *files, uint32_t pid, int descriptor) {
    struct io_place place = {pid, descriptor, 0};
    struct io_file *file = io_file_create((struct io_name){0});
    io_files_set(files, place, file, false);
    ask(files, file, place);
    if (file->guess.time)
        file->guess.time = 1; // the recording's clock has yet to start
}

void io_files_look_at_process(struct io_files *files, uint32_t pid) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/fd", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    look_at(files, pid, AT_FDCWD);
    for (struct dirent *entry; (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && !io_closes_on_exec(pid, descriptor))
            look_at(files, pid, descriptor);
    }
    closedir(folder);
}

void io_files_fork(struct io_files *files, uint32_t parent, uint32_t child) {
    drop_table((struct map *)map_remove(&files->tables, child));
    struct map *copy = table_of(files, child), *original = table_of(files, parent);
    MAP_EACH (slot, *original) {
        io_file_hold(file_in(slot->value));
        map_put(copy, slot->key, slot->value);
    }
}

void io_files_forget(struct io_files *files) {
    ARRAY_EACH (file, files->waiting)
        drop_guess(*file);
    MAP_EACH (entry, files->tables)
        drop_table((struct map *)entry->value);
    map_clear(&files->tables);
}

void io_files_write(struct io_files *files, enum io_class class, const struct trace_event *row) {
    trace_writer_event(files->recording->writer, files->kinds[class], row);
}

static trace_string label_of(struct io_files *files, struct io_file *file) {
    struct trace_writer *writer = files->recording->writer;
    if (file->needs_class)
        file->name.class = io_class_of_path(file->name.text);
    file->needs_class = false;
    if (file->name.text)
        return file->label ? file->label
                           : (file->label = trace_writer_string(writer, file->name.text));
    if (file->partial_name)
        return trace_writer_string(writer, file->partial_name);
    if (file->name.class != IO_NET)
        return trace_writer_string(writer, "[unknown]");
    char text[32];
    snprintf(text, sizeof text, "%s [unknown]",
             file->name.protocol ? file->name.protocol : "socket");
    return trace_writer_string(writer, text);
}

static void write_waiting_rows(struct io_files *files, struct io_file *file) {
    trace_string label = label_of(files, file);
    ARRAY_EACH (row, file->waiting_rows) {
        row->label = label;
        io_files_write(files, file->name.class, row);
    }
    if (!file->name.text && !file->has_no_name)
        files->unnamed_calls += file->waiting_rows.count;
    file->waiting_rows.count = 0;
}

void io_files_charge(struct io_files *files, struct io_file *file, struct io_place place,
                     struct trace_event row) {
    if (io_files_name(files, file, place)) {
        row.label = label_of(files, file);
        io_files_write(files, file->name.class, &row);
        return;
    }
    if (!file->waiting_rows.count)
        ARRAY_PUSH(files->waiting, io_file_hold(file));
    ARRAY_PUSH(file->waiting_rows, row);
}

// Even where /proc has no name, closing a TCP socket may yet give one.
static bool may_get_name(const struct io_file *file, uint64_t time) {
    return !file->name.text &&
           (file->guess.time ||
            (file->references > 1 && file->waiting_rows.count < MOST_WAITING_ROWS &&
             time < file->waiting_rows.items[0].time + LONGEST_WAIT_NS));
}

static void write_settled(struct io_files *files, bool is_last) {
    size_t kept = 0;
    ARRAY_EACH (file, files->waiting) {
        confirm_guess(*file, files->recording->merged_time);
        if (!is_last && may_get_name(*file, files->recording->merged_time)) {
            files->waiting.items[kept++] = *file;
            continue;
        }
        write_waiting_rows(files, *file);
        io_file_release(*file);
    }
    files->waiting.count = kept;
}

void io_files_settle(struct io_files *files) {
    ARRAY(uint32_t) ended = {0};
    MAP_EACH (entry, files->tables)
        if (!map_get(&files->recording->pids, entry->key))
            ARRAY_PUSH(ended, (uint32_t)entry->key);
    ARRAY_EACH (pid, ended)
        drop_table((struct map *)map_remove(&files->tables, *pid));
    free(ended.items);
    write_settled(files, false);
}

void io_files_finish(struct io_files *files) {
    write_settled(files, true);
    io_files_forget(files);
    free(files->waiting.items);
}
