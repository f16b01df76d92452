#include "agent/node.h"

#include "agent/channel.h"
#include "agent/jit_files.h"
#include "agent/runtime_options.h"
#include "agent/state.h"
#include "agent/symbols.h"
#include "agent/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#define OPTIONS "--perf-prof --interpreted-frames-native-stack"

enum {
    OLDEST_V8 = 7 // Node 12's; V8 complains of an option that it lacks
};

void *node_original_start;

static bool has_option(const char *start) {
    return runtime_options_has_argument(start) || runtime_options_has_word("NODE_OPTIONS", start);
}

// The first two rule out generated code, and the others would put the options in the output.
static bool must_stay_as_given(void) {
    return has_option("--jitless") || has_option("--lite-mode") || has_option("--v8-options") ||
           has_option("--build-snapshot") || has_option("--experimental-sea-config");
}

static bool wants_log(void) {
    return runtime_options_has_argument("--prof") || runtime_options_has_argument("--log") ||
           has_option("--perf-");
}

// V8 writes a log that it cannot open to standard output.
static bool can_make_temporary_file(void) {
    long file = SYSTEM_CALL(SYS_open, P_tmpdir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (file == -EOPNOTSUPP)
        return SYSTEM_CALL(SYS_access, P_tmpdir, W_OK) == 0;
    return file >= 0 && SYSTEM_CALL(SYS_close, file) == 0;
}

__attribute__((noinline)) static void set_options(void) {
    const char *(*version)(void) = symbols_find("_ZN2v82V810GetVersionEv").address;
    void (*set)(const char *) = symbols_find("_ZN2v82V818SetFlagsFromStringEPKc").address;
    if (!version || !set || text_number(version()) < OLDEST_V8 || must_stay_as_given())
        return;
    if (!can_make_temporary_file() ||
        !jit_files_intercept(WIRE_JITDUMP, !has_option("--perf-prof"))) {
        CHANNEL_NOTE(0, "JavaScript functions have no names: Node cannot write to " P_tmpdir
                        ", or its C library cannot be patched");
        return;
    }
    set(OPTIONS);
    // --perf-prof makes V8 open a log for each isolate. "+" stands for a file without a name.
    if (!wants_log())
        set("--no-logfile-per-isolate --logfile=+");
    runtime_options_report("Node", OPTIONS);
}

HOOK int node_start(int count, char **arguments) {
    if (agent_is_recording())
        set_options();
    return ((int (*)(int, char **))node_original_start)(count, arguments);
}
