# One line for each of the report's findings that the examples lack. Run it with two threads.
mutable struct Node
    next::Union{Node,Nothing}
end

function chain(length)
    head = nothing
    for _ in 1:length
        head = Node(head)
    end
    GC.gc() # forces
    return head
end

factor() = 2 # first definition
scaled(values) = sum(value -> value * factor(), values) # invalidated

# A foreign call reaches no safepoint until it returns.
function collect_during_a_foreign_call()
    state = Threads.Atomic{Int}(0)
    sleeper = Threads.@spawn while state[] < 2
        state[] == 0 && (state[] = 1)
        ccall(:usleep, Cint, (Cuint,), 100_000)
        GC.safepoint()
    end
    while state[] == 0
        yield()
    end
    for _ in 1:3
        GC.gc(false) # waits
    end
    state[] = 2
    wait(sleeper)
end

const box = Ref{Any}(1)

function guarded(value)
    value < 0 && return abs(box[]) # never runs
    return value
end

const kept = chain(500_000)
scaled([1, 2])
factor() = 3 # second definition
scaled([1, 2]) # recompiles
guarded(1)
collect_during_a_foreign_call()
