# Objects whose numbers and lifetimes are known, and a mixture that Julia counts for itself.
# With an argument it leaves out the mixture.

for name in (:Kept, :Dropped, :Aged, :Threaded, :Profiled, :Later)
    @eval mutable struct $name
        value::Int
    end
end

const SINK = Ref{Any}()

@noinline function make(type::Type{T}, count, kept_share) where {T}
    kept = Any[]
    for index in 1:count
        object = SINK[] = T(index) # object
        index % kept_share == 0 && push!(kept, object)
    end
    SINK[] = nothing
    return kept
end

@noinline buffers(count) = [zeros(Int16, 500_000) for _ in 1:count] # buffer

@noinline function mixture(rounds)
    table = Dict{String,Any}()
    for round in 1:rounds
        table[string(round % 500)] = Any[round, 1.5round, "x"^(round % 3000), ones(round % 700)]
        SINK[] = (big(round)^20, round)
    end
end

@noinline measured(rounds) = (mixture(rounds); nothing)

function compare_with_julia()
    mixture(1000)
    Base.donotdelete(precompile(measured, (Int,)))
    stats = @timed measured(30_000)
    println(Base.gc_alloc_count(stats.gcstats), " ", stats.bytes)
end

function grow_old()
    aged = make(Aged, 5000, 1)
    foreach(_ -> GC.gc(false), 1:3)
    println(length(aged))
end

# What Profile.Allocs does, without the seconds that it takes to compile.
function profile_allocations()
    make(Profiled, 0, 1)
    @ccall jl_start_alloc_profile(1.0::Cdouble)::Cvoid
    make(Profiled, 50, 1)
    @ccall jl_stop_alloc_profile()::Cvoid
    println(50 <= (@ccall jl_fetch_alloc_profile()::Tuple{Ptr{Cvoid},Csize_t})[2] < 70)
end

const KEPT = make(Kept, 200_000, 20)
const BUFFERS = buffers(10)
const THREADED = fetch.([Threads.@spawn make(Threaded, 1_000_000, 100) for _ in 1:4])
buffers(30)
make(Dropped, 100_000, 1_000_000)
grow_old()
if isempty(ARGS)
    compare_with_julia()
    profile_allocations()
end
make(Later, 77, 1000)
GC.gc()
GC.gc()
