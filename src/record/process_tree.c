#include "record/process_tree.h"

#include "base/array.h"
#include "record/proc_files.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

typedef ARRAY(struct tree_thread) thread_list;

static void list_threads(struct tree_thread process, thread_list *threads) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%u/task", process.pid);
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        process.tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (process.tid)
            ARRAY_PUSH(*threads, process);
    }
    closedir(folder);
}

static void list_children(struct tree_thread thread, thread_list *processes) {
    char path[64], *word = NULL;
    snprintf(path, sizeof path, "task/%u/children", thread.tid);
    FILE *file = proc_open_stream(thread.pid, path);
    if (!file)
        return;
    for (size_t room = 0; getdelim(&word, &room, ' ', file) > 0;) {
        uint32_t pid = (uint32_t)strtoul(word, NULL, 10);
        if (pid && pid != (uint32_t)getpid())
            ARRAY_PUSH(*processes, {.pid = pid, .parent_pid = thread.pid});
    }
    free(word);
    fclose(file);
}

void process_tree_walk(uint32_t root, void (*visit)(void *context, struct tree_thread thread),
                       void *context) {
    thread_list processes = {0}, threads = {0};
    ARRAY_PUSH(processes, {.pid = root});
    for (size_t index = 0; index < processes.count; index++) {
        threads.count = 0;
        list_threads(processes.items[index], &threads);
        // The newest first, since those are the likeliest to be gone soon.
        for (size_t left = threads.count; left--;)
            visit(context, threads.items[left]);
        ARRAY_EACH (thread, threads)
            list_children(*thread, &processes);
    }
    free(processes.items);
    free(threads.items);
}

bool process_tree_status(uint32_t pid, const char *field, uint32_t *number) {
    return proc_read_field(pid, "status", field, 10, number);
}

bool process_tree_is_alive(uint32_t tid) {
    return process_tree_status(tid, "VmSize", &(uint32_t){0});
}

bool process_tree_is_yet_to_run(uint32_t tid) {
    char counts[64];
    proc_read(tid, "schedstat", counts, sizeof counts);
    // A kernel that keeps no such counts shows zeros for all, so the switches must agree.
    uint32_t waits = 1, preemptions = 1;
    return strcmp(counts, "0 0 0\n") == 0 &&
           process_tree_status(tid, "voluntary_ctxt_switches", &waits) &&
           process_tree_status(tid, "nonvoluntary_ctxt_switches", &preemptions) && !waits &&
           !preemptions;
}
