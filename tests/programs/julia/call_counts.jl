# Calls whose numbers are known. A comment at the end of a line is how the tests find it.
@noinline leaf(x) = x + one(x) # leaf
@inline merged(x) = x * 3
@noinline fibonacci(n) = n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2)
@noinline fails(x) = x > 0 ? error("failed") : x
@noinline on_task(x) = x + 1
@noinline boxed(@nospecialize(items...)) = length(items)
@noinline never_called(x) = x - 1

function repeated(count, x)
    for _ in 1:count
        x = merged(leaf(x)) - 2x
    end
    x < 0 ? never_called(x) : x
end

function migrating(count)
    x = 0
    for step in 1:count
        x = on_task(x)
        step % 1000 == 0 && yield()
    end
    x
end

function unresolved(items, is_run)
    is_run || return 0
    leaf(items[1]) # dynamic call
    boxed(items...) # splat
    Base.invokelatest(merged, 1) # invokelatest
    through_inlined(items) # outer
    tuple(items...) # builtin splat
end
@inline through_inlined(items) = leaf(items[2]) # inner
for T in (Char, String, Symbol, Nothing)
    @eval leaf(x::$T) = x
end

repeated(100_000, 1)
repeated(777, 1.0)
fibonacci(parse(Int, "20"))
for attempt in 1:50
    try
        fails(attempt)
    catch
    end
end
println(sum(fetch, [Threads.@spawn migrating(250_000) for _ in 1:16]))
unresolved(Any[1, 2], false)
flush(stdout)
"kill" in ARGS && ccall(:raise, Cint, (Cint,), 9)
