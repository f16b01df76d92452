# Runs files of Julia's own test suite, each in a module of its own: bundled.jl NAME...
using Test

const suite = joinpath(Sys.BINDIR, Base.DATAROOTDIR, "julia", "test")

for name in ARGS
    scope = Core.eval(Main, :(module $(Symbol("Test_", name))
        using Test, Random
    end))
    @testset "$name" begin
        Base.include(scope, joinpath(suite, name * ".jl"))
    end
end
