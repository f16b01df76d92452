# Conversions whose numbers are known. Prints the bytes that Julia says each case allocates.
# A comment at the end of a line is how the tests find it.
const RUNS = 1000

mutable struct Record
    number::Float64
    vector::Vector{Float64}
    rows::Vector{Vector{Float64}}
end

struct Holder
    vector::Vector{Float64} # constructor
end

mutable struct Shared
    items::Vector{Int}
end
@inline function Base.convert(::Type{Shared}, count::Int)
    items = zeros(Int, 2)
    items[1] = count
    Shared(items)
end

mutable struct Called
    value::Float64
end
@noinline Base.convert(::Type{Called}, x::Int) = Called(convert(Vector{Float64}, [x])[1])

mutable struct Sometimes
    value::Int
end
const SPARE = Sometimes(0)
@inline Base.convert(::Type{Sometimes}, x::Int) = x % 4 == 0 ? Sometimes(x) : SPARE

mutable struct Collecting
    value::Int
end
@noinline function Base.convert(::Type{Collecting}, x::Int)
    kept = keep(Collecting(x))
    x % 500 == 0 && GC.gc(false)
    keep(Collecting(kept.value))
end

@noinline keep(x) = (Base.donotdelete(x); x)
const RECORD = Record(0, [], [])
const INTEGERS = [1, 2, 3]
const SINGLES = Float32[1, 2, 3, 4, 5, 6, 7, 8, 9]
const ROWS = [[1, 2], [3, 4], [5, 6]]
const TABLE = [[0.0]]
const LOOKUP = Dict(1 => [0.0])
const MIXED = Any[INTEGERS, SINGLES]

field(step) = RECORD.vector = INTEGERS # field
function typed_local(step)
    vector::Vector{Float64} = INTEGERS # typed local
    keep(vector)
end
returned(step)::Vector{Float64} = INTEGERS # return type
element(step) = TABLE[1] = INTEGERS # array store
constructed(step) = Holder(INTEGERS)
written(step) = convert(Vector{Float64}, INTEGERS) # written
qualified(step) = Base.convert(Vector{Float64}, INTEGERS) # qualified
@inline inner(x) = convert(Vector{Float64}, x) # inlined caller
inlined_caller(step) = inner(INTEGERS)
two(step) = (RECORD.vector = INTEGERS; keep(RECORD); RECORD.vector = SINGLES) # two
both(step)::Vector{Float64} = convert(Vector{Float32}, INTEGERS) # both
nested(step) = RECORD.rows = ROWS # nested
several(step)::Shared = step # several objects
called(step)::Called = step # called
sometimes(step)::Sometimes = step # sometimes
collecting(step)::Collecting = step # collecting
dynamic(step)::Vector{Float64} = MIXED[step%2+1] # dynamic
in_base(step) = LOOKUP[1] = INTEGERS # in Base
unchanged(step) = RECORD.vector = TABLE[1] # unchanged
number(step) = RECORD.number = step # number

@noinline function repeat_case(case, runs)
    for step in 1:runs
        keep(@noinline case(step))
    end
end

for case in (field, typed_local, returned, element, constructed, written, qualified, inlined_caller,
             two, both, nested, several, called, sometimes, collecting, dynamic, in_base, unchanged,
             number)
    repeat_case(case, RUNS)
    println(case, " ", @allocated repeat_case(case, RUNS))
end

@noinline function vectorised(target, source)
    @inbounds @simd for index in eachindex(target, source)
        target[index] = source[index] # vectorised
    end
end
vectorised(zeros(10_007), collect(1:10_007))

@noinline function branches(target, source)
    @inbounds for index in eachindex(target, source)
        if source[index] % 3 == 0
            target[index] = source[index] # thirds
        else
            target[index] = source[index] # others
        end
    end
end
branches(zeros(300), collect(1:300))

@noinline function on_threads(record)
    for step in 1:RUNS
        record.vector = INTEGERS # threads allocate
        record.number = step # threads count
        # Julia's scheduler spins for long if there are more threads than cores.
        step % 100 == 0 && yield()
    end
end
foreach(wait, [Threads.@spawn on_threads(Record(0, [], [])) for _ in 1:8])

struct Doubled
    value::Int
end
Base.convert(::Type{Doubled}, x::Integer) = Doubled(2x)
@noinline doubled(x)::Doubled = x # forgotten
precompile(convert, (Type{Doubled}, Int32))
doubled(rand(Int8))
doubled(rand(Int16))

# Other tasks allocate while this conversion waits.
mutable struct Yielding
    value::Int
end
@noinline function Base.convert(::Type{Yielding}, x::Int)
    kept = keep(Yielding(x))
    yield()
    keep(Yielding(kept.value))
end
@noinline yielding(step)::Yielding = step # yielding
foreach(wait, [Threads.@spawn repeat_case(yielding, 10) for _ in 1:8])

# Enough for several collections, were they allowed.
const LARGE = zeros(Int, 1 << 19)
uncollected(step) = RECORD.vector = LARGE # uncollected
GC.enable(false)
repeat_case(uncollected, 40)
GC.enable(true)
