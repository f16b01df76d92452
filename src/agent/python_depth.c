#include "agent/python_depth.h"

#include "agent/channel.h"
#include "agent/patch.h"
#include "agent/state.h"
#include "agent/symbols.h"

// Each level takes up to three of the C calls that Python allows, which were 1,500 in early 3.12.
#define DEEPEST 256
#define TEXT_OF(number) #number
#define AS_TEXT(number) TEXT_OF(number)

typedef void *evaluator(void *thread_state, void *frame, int is_throwing);

static evaluator *default_evaluator, *original;
static void *(*get_interpreter)(void);
static evaluator *(*get_evaluator)(void *interpreter);
static void (*set_evaluator)(void *interpreter, evaluator *function);
static _Thread_local unsigned depth;

// With the default evaluator, Python calls its own functions without returning to C.
HOOK static void *evaluate_deep(void *thread_state, void *frame, int is_throwing) {
    void *interpreter = get_interpreter();
    evaluator *chosen = get_evaluator(interpreter);
    if (chosen == default_evaluator)
        return original(thread_state, frame, is_throwing);
    CHANNEL_NOTE_ONCE(
        0,
        "Python's calls went over " AS_TEXT(
            DEEPEST) " deep; until they return, "
                     "new calls count as their callers, so that the script can recurse as usual");
    set_evaluator(interpreter, default_evaluator);
    void *result = original(thread_state, frame, is_throwing);
    if (get_evaluator(interpreter) == default_evaluator)
        set_evaluator(interpreter, chosen);
    return result;
}

// The depth is restored rather than decreased, since a greenlet may have changed it meanwhile.
HOOK static void *evaluate(void *thread_state, void *frame, int is_throwing) {
    unsigned outer = depth++;
    void *result = outer < DEEPEST ? original(thread_state, frame, is_throwing)
                                   : evaluate_deep(thread_state, frame, is_throwing);
    depth = outer;
    return result;
}

void python_depth_guard(void) {
    if (original)
        return;
    struct symbol function = symbols_find("_PyEval_EvalFrameDefault");
    default_evaluator = function.address;
    get_interpreter = symbols_find("PyInterpreterState_Get").address;
    get_evaluator = symbols_find("_PyInterpreterState_GetEvalFrameFunc").address;
    set_evaluator = symbols_find("_PyInterpreterState_SetEvalFrameFunc").address;
    if (!function.address || !get_interpreter || !get_evaluator || !set_evaluator ||
        patch_entry(function.address, function.size, evaluate, (void **)&original))
        CHANNEL_NOTE(0, "under the option that wick sets, this Python may raise RecursionError "
                        "early; --no-runtime-options avoids that");
}
