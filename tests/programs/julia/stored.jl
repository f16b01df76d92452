@inline mix(x) = x * 0x9e3779b97f4a7c15 ⊻ (x >> 7) # mix
@noinline rare(x) = string(x)

@noinline function hot(n)
    x = UInt64(1)
    for _ in 1:n
        x = mix(x) # call
        x == 5 && println(rare(x))
    end
    return x
end

hot(parse(Int, "200000000"))

# The system image has this search compiled already.
const text = repeat("ab", 1_000_000)
foreach(_ -> Base.inferencebarrier(occursin)("abc", text), 1:40)
