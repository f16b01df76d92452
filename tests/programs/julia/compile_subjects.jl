# Functions and types for compile_calls.jl. Nothing here runs them.
import Printf

module Shapes
struct Box{T} end
module Inner
struct Point end
end
end

@enum Colour red green
struct σ end

call(f, arguments...) = Base.invokelatest(f, arguments...) # call
helper(x) = x + 1
uses_helper(x) = helper(x) * 2 # uses_helper
@noinline takes(x) = rand() < 2
@noinline takes_type(::Type{T}) where {T} = rand() < 2
@noinline takes_any(@nospecialize(x), rest...) = rand() < 2
with_keywords(x; scale = 2) = x * scale
make_closure(n) = x -> x + n

@noinline needed_by_generator(x) = rand() < 2
@generated function generated(x)
    Base.inferencebarrier(needed_by_generator)(0x01)
    :(x + 1)
end

module Interpreted
Base.Experimental.@compiler_options compile = min
plain(x) = x + 1
end

const Box = Shapes.Box

# Types whose names wick prints as `show` does.
const SHOWN = Any[
    Vector{Int}, Matrix{Float32}, Array{Int,3}, Vector, Array, Array{Int}, Dict{String},
    AbstractVector{Int}, BitVector, Vector{<:Real}, Vector{>:Int}, Set{T} where {T<:Real},
    Array{T,3} where {T}, Tuple{T,T} where {T}, Tuple{Vector{T}} where {T},
    Pair{B,A} where {A,Int<:B<:Real}, Union{Nothing,Int,String}, Union{}, Tuple{}, Tuple,
    NTuple{4,Int}, NTuple{3,Int}, Tuple{Int,Vararg{String}}, Ref{Ptr{Nothing}}, typeof(sin),
    typeof(+), typeof(\), typeof(∘), typeof((a = 1, b = "")), typeof(make_closure(1)), σ,
    Shapes.Inner.Point, Box{:a}, Box{Symbol("a b")}, Box{:end}, Box{-3}, Box{true}, Box{nothing},
    Box{(1, :b)}, Box{(false, 2)}, Box{()}, Box{(1,)}, Box{0x1f}, Box{'c'}, Box{sin}, Box{Base},
    Box{Shapes.Inner.Point()}, Printf.Spec{Val{'d'}}, (@static VERSION < v"1.11" ? Int : Memory{Int}),
]

# Those that only a statement spells in full, and those that no statement can.
const EXACT = Any[Box{green}, Box{1.5}, Box{Int32(7)}]
const LONG = Box{Symbol("x"^5000)}
const UNWRITABLE = Any[Box{1:2}, Box{Symbol("\$name")}, LONG]
