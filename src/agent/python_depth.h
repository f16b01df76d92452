// Keeps Python's trampolines from shortening the recursion that a script can do.
//
// Through a trampoline each call takes C stack, of which Python allows a fixed amount whatever
// sys.setrecursionlimit says. So the trampolines are off while a thread is very deep.
#pragma once

// Call before the interpreter runs any code, and before it has threads.
void python_depth_guard(void);
