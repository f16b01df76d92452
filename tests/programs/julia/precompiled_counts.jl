# Precompiles a package into the current folder, or uses the one in the folder that is given.
folder = isempty(ARGS) ? pwd() : ARGS[1]
isempty(ARGS) && write("Counted.jl", """
    module Counted
    @noinline floats(x)::Vector{Float64} = x
    floats([1])
    end
    """)
pushfirst!(LOAD_PATH, folder)
pushfirst!(DEPOT_PATH, joinpath(folder, "depot"))
package = Base.PkgId("Counted")
isempty(ARGS) ? Base.compilecache(package) : @assert Base.isprecompiled(package)
using Counted
println(Counted.floats([1, 2]))
