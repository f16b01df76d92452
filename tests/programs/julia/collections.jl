# Collects on request and under pressure from all threads, and prints Julia's own figures.
const BLOCK = 50_000_000
const MARK = 1 << 30 # what the finalizer allocates
const held = Ref{Any}(nothing)

function drop_block()
    held[] = nothing
    GC.gc() # frees the block
end

@noinline function litter()
    finalizer(_ -> Libc.free(Libc.malloc(MARK)), Ref(0))
    nothing
end

function churn()
    Threads.@threads :static for _ in 1:Threads.nthreads()
        for _ in 1:300
            held[] = Vector{UInt8}(undef, 400_000) # pressure
        end
    end
end

function main()
    # No Julia code may run in a callback. This one prints the kind asked for as a byte below 3.
    callback = cglobal(:putchar)
    before = Base.gc_num().pause
    ccall(:jl_gc_set_cb_pre_gc, Cvoid, (Ptr{Cvoid}, Cint), callback, 1)
    churn()
    held[] = Vector{UInt8}(undef, BLOCK)
    GC.gc(false)
    GC.gc(false)
    drop_block()
    litter()
    GC.gc(false) # runs the finalizer
    GC.enable(false)
    figures = Base.gc_num()
    for value in Any[figures.pause, figures.full_sweep, figures.total_time, figures.total_mark_time,
                     figures.total_sweep_time, figures.total_time_to_safepoint,
                     figures.pause - before]
        Core.println(Int(value))
    end
end

main()
