# Calls whose numbers are known. A comment at the end of a line is how the tests find it.
@noinline leaf(x) = x + one(x) # leaf
@inline merged(x) = x * 3
@noinline fibonacci(n) = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)
@noinline fails(x) = x > 0 ? error("failed") : x
@noinline on_task(x) = x + 1
@noinline gathered(items...) = rand(items)
@noinline never_called(x) = x - 1

function repeated(count, x)
    for _ in 1:count
        x = merged(leaf(x)) - 2x
    end
    x < 0 ? never_called(x) : x
end

# Julia runs a call with constant arguments while it compiles, and that would count too.
function migrating(x, count)
    for step in 1:count
        x = on_task(x)
        step % 1000 == 0 && yield()
    end
    x
end

function unresolved(items, is_run)
    is_run || return 0
    leaf(items[1]) # dynamic call
    gathered(items...) # splat
    Base.invokelatest(merged, 1) # invokelatest
    through_inlined(items) # outer
    tuple(items...) # builtin splat
end
@inline through_inlined(items) = leaf(items[2]) # inner
for T in (Char, String, Symbol, Nothing)
    @eval leaf(x::$T) = x
end

@noinline slow_check(items) = sum(sqrt, items) >= 0
@inline function scrambled(x)
    for _ in 1:300
        x = xor(x * 31, x >> 3) # inlined work
    end
    x
end
function with_macros(items, seconds)
    x = 1
    while ccall(:clock, Clong, ()) < seconds * 1e6
        for _ in 1:100
            @assert slow_check(items) # assertion
            x = scrambled(x)
        end
    end
    x
end
precompile(with_macros, (Vector{Float64}, Float64))
with_macros(rand(1000), ccall(:clock, Clong, ()) / 1e6 + 0.5)

repeated(100_000, 1)
repeated(777, 1.0)
fibonacci(parse(Int, "20"))
for attempt in 1:50
    try
        fails(attempt + rand(0:0))
    catch
    end
end
println(sum(fetch, [Threads.@spawn migrating(rand(0:0), 250_000) for _ in 1:16]))
unresolved(Any[1, 2], false)

# All of it is compiled before the fork: a child shares the memory that the JIT writes to.
function fork_and_die(x)
    flush(stdout)
    child = ccall(:fork, Cint, ())
    if child == 0
        Base.donotdelete(repeated(5, x))
        ccall(:_exit, Cvoid, (Cint,), 0)
    end
    ccall(:waitpid, Cint, (Cint, Ptr{Cint}, Cint), child, C_NULL, 0)
    Base.donotdelete(repeated(3, x))
    ccall(:raise, Cint, (Cint,), 9)
end
fork_and_die(1)
