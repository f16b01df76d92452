# Stacks that change under the same addresses, for test_julia_stacks.py.
@noinline grab(size::Int) = Libc.free(Libc.malloc(size))

# One interpreted line, reached at one depth by two paths, with no stack taken in between.
const LINE = Meta.lower(Main, Meta.parseall("grab(SIZE[])", filename = "line.jl").args[end])
const SIZE = Ref(0)
@noinline evaluate() = Core.eval(Main, LINE)
@noinline left() = (SIZE[] = 70_011; evaluate(); nothing)
@noinline right() = (SIZE[] = 70_012; evaluate(); nothing)
for _ in 1:100
    left()
    right()
end

# Stacks of several sizes, which are given back and used again.
@noinline on_task() = grab(70_013)
for round in 1:20
    for size in (1 << 17, 1 << 20, 1 << 23)
        wait(schedule(Task(on_task, size)))
    end
    round % 5 == 0 && GC.gc()
end

@noinline descend(depth::Int) = Base.inferencebarrier(descend)(depth + 1) + 1
function overflows()
    try
        descend(0)
    catch error
        error isa StackOverflowError
    end
end
precompile(descend, (Int,))
precompile(overflows, ())
println("overflow: ", fetch(schedule(Task(overflows, 1 << 18))))
grab(70_014)
