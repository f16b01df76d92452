# Looks keys up in a sorted table. Two annotations cost more than the search itself.
@noinline middle(low, high) = (low + high) >>> 1

@inline function position(table, key)
    @assert issorted(table)
    low, high = 1, length(table)
    while low < high
        index = middle(low, high)
        low, high = table[index] < key ? (index + 1, high) : (low, index)
    end
    return low
end

function total_position(table, lookups)
    total = 0
    for key in 1:lookups
        total += position(table, key % 1000)
    end
    return total
end

println(total_position(collect(1:1024), 500_000))
