# Does nothing but allocate: allocate.jl COUNT MODE
#   time      prints the nanoseconds for each allocation
#   profile   the same, with Profile.Allocs recording every one
#   peak      writes the process's highest resident size, in KiB, to program.peak
using Profile

mutable struct Cell
    value::Int
end

const latest = Ref{Any}()

@noinline keep(value) = (latest[] = Cell(value); nothing)
@noinline allocate(count) = foreach(keep, 1:count)

function main(count, mode)
    allocate(0)
    mode == "profile" && Profile.Allocs.start(sample_rate=1)
    seconds = @elapsed allocate(count)
    mode == "profile" && Profile.Allocs.stop()
    if mode == "peak"
        write("program.peak", match(r"VmHWM:\s*(\d+)", read("/proc/self/status", String))[1])
    else
        println(seconds * 1e9 / count)
    end
end

main(parse(Int, ARGS[1]), ARGS[2])
