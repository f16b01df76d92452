// Closing a descriptor without waiting for the kernel to take apart what it stands for.
#pragma once

// Not even the exit of this process waits, as it would for a thread, and no process is left.
void close_later(int descriptor);
