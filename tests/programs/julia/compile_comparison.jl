# Prints how many statements trace.jl has, and then those whose signature tags.jl lacks.
# The two may spell one type differently. A mark of recompilation must agree where Julia makes it.
module Comparison
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

function entry(line)
    signature = try
        Core.eval(Main, Meta.parse(line).args[2])
    catch
        line
    end
    Any[signature, VERSION >= v"1.12" && endswith(line, "# recompile")]
end

function compare(folder)
    tagged = Any[]
    for line in readlines(joinpath(folder, "tags.jl"))
        push!(tagged, entry(line))
    end
    traced = readlines(joinpath(folder, "trace.jl"))
    Core.println(length(traced))
    for line in traced
        entry(line) in tagged || Core.println(line)
    end
end
end

Comparison.compare(ARGS[2])
