#include "agent/python.h"

#include "agent/jit_files.h"
#include "agent/python_depth.h"
#include "agent/runtime_options.h"
#include "agent/state.h"
#include "agent/symbols.h"
#include "agent/text.h"
#include "agent/unwinder.h"

enum {
    FIRST_WITH_PERF_MAP = 12,
    FIRST_WITH_JITDUMP = 13,
};

static unsigned minor_version(void) {
    const char *(*version)(void) = symbols_find("Py_GetVersion").address;
    const char *minor = version ? text_after(version(), "3.") : NULL;
    return minor ? text_number(minor) : 0;
}

static bool user_has_chosen(void) {
    return runtime_options_has_word("PYTHONPERFSUPPORT", "") ||
           runtime_options_has_word("PYTHON_PERF_JIT_SUPPORT", "") ||
           runtime_options_has_argument("-Xperf") || runtime_options_has_pair("-X", "perf");
}

static const char *choose(enum wire_jit_format format, const char *given) {
    unsigned minor = minor_version();
    unwinder_expects_trampolines = minor >= FIRST_WITH_PERF_MAP;
    if (minor < FIRST_WITH_PERF_MAP || agent_process.has_threads ||
        format != (minor < FIRST_WITH_JITDUMP ? WIRE_PERF_MAP : WIRE_JITDUMP))
        return given;
    bool is_for_wick = !user_has_chosen();
    if (!jit_files_intercept(format, is_for_wick) || !is_for_wick)
        return given;
    python_depth_guard();
    return "1";
}

const char *python_choose_perf_map(const char *given) {
    return choose(WIRE_PERF_MAP, given);
}

const char *python_choose_jitdump(const char *given) {
    return choose(WIRE_JITDUMP, given);
}
