# Leaves Julia's compiler by exceptions and by task switches. Needs two threads.
# After each case a function is compiled, which must not seem to be part of an earlier compilation.
@noinline after(x) = rand() < 2

@generated throws(x) = error("thrown by the generator")

# Julia gives up on this one in the middle of its compilation, and throws from there.
lacks_source(x) = x + 1
only(methods(lacks_source)).source = nothing

function try_call(f)
    try
        Base.invokelatest(f, 1)
    catch
        GC.gc(false) # after an exception
    end
end
redirect_stderr(devnull) do
    try_call(throws)
    try_call(lacks_source)
end
after(Val(:generator))

# Compiles at several depths near the end of a small stack, so that some compilation overflows.
@noinline deep(x) = rand() < 2
@noinline function descend(depth, case)
    depth == 0 && return Base.invokelatest(deep, case)
    descend(depth - 1, case) & (rand() < 2)
end
function overflow()
    fits(depth, case) = try descend(depth, case); true catch; false end
    fits(0, 0)
    depth = 1
    while fits(depth, 0)
        depth += 20
    end
    for step in 1:4
        fits(depth - 400step, Val(step))
        GC.gc(false) # after an overflow
    end
    Base.invokelatest(after, Val(:overflow))
end
redirect_stderr(devnull) do
    wait(schedule(Task(overflow, 1 << 20)))
end

# A generator may not yield, but a compiler that the program installs may.
const infer = Core.Compiler.typeinf_ext_toplevel
const inference_world = unsafe_load(cglobal(:jl_typeinf_world, UInt))
const action = Ref{Any}(nothing)
function acting_infer(arguments...)
    act = action[]
    action[] = nothing
    act === nothing || Base.invokelatest(act)
    Base.invoke_in_world(inference_world, infer, arguments...)
end

# Where inference holds a lock, no other task may compile, and its own must stay on its thread.
const IS_FREE = VERSION < v"1.11"
const compiling = Ref{Task}()
const has_ended = Threads.Atomic{Bool}(false)

# Runs on the thread of the compilation, and keeps it busy until that has ended on another.
function meanwhile()
    GC.gc(false)
    IS_FREE && Base.invokelatest(after, Val(:meanwhile))
    schedule(compiling[])
    while IS_FREE && !has_ended[]
        GC.safepoint()
        Libc.systemsleep(0.001)
    end
end

function give_way()
    compiling[] = current_task()
    compiling[].sticky = !IS_FREE
    first_thread, other = Threads.threadid(), Task(meanwhile)
    ccall(:jl_set_task_tid, Cint, (Any, Cint), other, first_thread - 1)
    schedule(other)
    wait()
    Base.invokelatest(after, Val(:inside))
    Core.println(Threads.threadid() == first_thread ? "stayed" : "moved")
end

interrupt() = throw(InterruptException())

# A top-level loop is inferred before Julia takes any lock.
function infer_loop(act)
    thunk = Meta.lower(Main, :(for _ in 1:2 end))
    action[] = act
    Core.eval(Main, thunk)
end

precompile(meanwhile, ())
precompile(acting_infer, (Core.MethodInstance, UInt))
precompile(acting_infer, (Core.MethodInstance, UInt, UInt8, UInt8))
ccall(:jl_set_typeinf_func, Cvoid, (Any,), acting_infer)

wait(Threads.@spawn begin
    infer_loop(give_way)
    has_ended[] = true
    Base.invokelatest(after, Val(:switch))
end)

redirect_stderr(devnull) do
    try infer_loop(interrupt) catch end
end
after(Val(:interrupt))

foreach(_ -> yield(), 1:100_000)
