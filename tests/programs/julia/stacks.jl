# Call chains that test_julia_stacks.py knows. It finds lines by the comments at their ends.
using Test

@inline step(x) = x * 6364136223846793005 + (x >> 7) # step

@noinline function spin(count::Int)
    x = count
    for _ in 1:count
        x = step(x) # spin
    end
    x
end

@noinline grab(size::Int) = Libc.free(Libc.malloc(size)) # grab

@inline function helper(count, size)
    grab(size) # helper grabs
    spin(count) + 1 # helper spins
end

@noinline outer(count::Int, size::Int, ::Vector{Float64}) = helper(count, size) + 1 # outer

function compare(left::Ptr{Cint}, right::Ptr{Cint})::Cint
    outer(10_000_000, 70_002, Float64[]) # compare
    cmp(unsafe_load(left), unsafe_load(right))
end

@noinline function sort_in_c(values::Vector{Cint})
    callback = @cfunction(compare, Cint, (Ptr{Cint}, Ptr{Cint}))
    @ccall qsort(values::Ptr{Cint}, length(values)::Csize_t, 4::Csize_t, callback::Ptr{Cvoid})::Cvoid # qsort
end

@noinline function in_task(number::Int)
    for _ in 1:25
        outer(1_000_000, 70_003, Float64[]) # in task
        yield()
    end
end

@noinline function in_images()
    total = 0
    for number in 1:300_000
        total += length(Base.inferencebarrier(string)(number)::String) # base
    end
    total
end

outer(100_000_000, 70_001, Float64[]) # first statement
sort_in_c(Cint[4, 2, 5, 1, 3]) # second statement
foreach(wait, [Threads.@spawn in_task(number) for number in 1:8])
in_images() # images
if !isempty(PROGRAM_FILE)
    grab(70_004) # in a block
    @something begin
        grab(70_005) # in a macro
        1
    end
end
for size in 70_006:70_006
    grab(size) # in a loop
end
module Inner
if true
    Main.grab(70_009) # in a module
end
end
@timed grab(70_007) # under a macro that compiles
@sync grab(70_008) # under a macro
Test.DefaultTestSet("from a package image")
println("listener: ", haskey(ENV, "ENABLE_GDBLISTENER")) # last
