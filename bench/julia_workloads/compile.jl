# Specialises the same generic code for many types, and hardly runs it: compile.jl TYPES
struct Tagged{Tag}
    value::Int
end

Base.isless(left::Tagged, right::Tagged) = left.value < right.value

function exercise(::Type{T}) where {T}
    items = sort!([T(index * 7 % 5) for index in 1:10]; alg=InsertionSort)
    counts = Dict{T,Int}()
    for item in items
        counts[item] = get(counts, item, 0) + 1
    end
    return length(counts) + sum(item -> item.value, unique(items))
end

println(sum(tag -> exercise(Tagged{tag}), 1:parse(Int, ARGS[1])))
