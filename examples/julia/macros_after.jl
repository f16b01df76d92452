# The table is checked once, and the compiler is free to inline `middle`.
middle(low, high) = (low + high) >>> 1

@inline function position(table, key)
    low, high = 1, length(table)
    while low < high
        index = middle(low, high)
        low, high = table[index] < key ? (index + 1, high) : (low, index)
    end
    return low
end

function total_position(table, lookups)
    @assert issorted(table)
    total = 0
    for key in 1:lookups
        total += position(table, key % 1000)
    end
    return total
end

println(total_position(collect(1:1024), 500_000))
