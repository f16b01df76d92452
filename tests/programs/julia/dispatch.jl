# Dynamic calls whose numbers are known. With five methods, no call is split into static ones.
struct Circle end
struct Square end
struct Line{T} end
@noinline area(::Circle) = 1
@noinline area(::Square) = 2
@noinline area(::Line) = 3
@noinline area(::Type) = 4
@noinline area(::Number) = 5
@noinline area(::Nothing) = throw(ArgumentError("no area"))
@noinline area(::Symbol) = (yield(); 6)

function each(items, rounds)
    for _ in 1:rounds, item in items
        area(item) # many types
    end
end

function one(box, rounds)
    for _ in 1:rounds
        area(box[]) # one type
    end
end

function splat(items, rounds)
    for _ in 1:rounds
        area(items...) # splat
    end
end

function latest(rounds)
    for _ in 1:rounds
        Base.invokelatest(area, 1.5) # latest
    end
end

function failing(box, rounds)
    for _ in 1:rounds
        try
            area(box[]) # throws
        catch
        end
    end
end

function in_task(box, rounds)
    for _ in 1:rounds
        area(box[]) # in tasks
    end
end

recurse(box) = area(box[]) + recurse(box)

function main()
    each(Any[Circle(), Square(), Line{Int}(), Line{Vector{String}}(), Int, Float32], 500)
    one(Ref{Any}(Circle()), 300_000)
    splat(Any[Square()], 700)
    latest(900)
    failing(Ref{Any}(nothing), 200)
    failing(Ref{Any}("text"), 30)
    try
        recurse(Ref{Any}(Circle()))
    catch error
        println(typeof(error))
    end
    @sync for _ in 1:8
        Threads.@spawn in_task(Ref{Any}(Square()), 50_000)
        Threads.@spawn in_task(Ref{Any}(:yields), 25)
    end
end

main()
@noinline area(::Float64) = 7
latest(40)
