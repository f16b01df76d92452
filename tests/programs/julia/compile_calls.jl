# Makes Julia compile what compile_subjects.jl defines.
# With arguments it first runs a file of statements, and last compares two others in a folder.
include("compile_subjects.jl")
isempty(ARGS) || include(ARGS[1])
isempty(ARGS) || Core.println(Core.stderr, "CALLS")

uses_helper(1) # first use
uses_helper(2)
helper(x::Int) = x + 2 # invalidation
uses_helper(3) # second use

with_keywords(1.0; scale = 3)
make_closure(1)(2)
generated(1)
Interpreted.plain(1)
takes_any(1, 2.0, 3.0, 4.0, 5.0, 6.0)
foreach(type -> call(takes, Box{type}()), Any[SHOWN; EXACT; UNWRITABLE])
call(takes_type, Vector{<:Real})

for _ in 1:2 # loop
    helper(1.0)
end

if isempty(ARGS)
    for type in SHOWN
        Core.println(Base.invokelatest(repr, type))
    end
else
    Core.println(Core.stderr, "CALLS")
    include("compile_comparison.jl")
end
