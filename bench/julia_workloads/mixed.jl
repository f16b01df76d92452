# Keeps a table of loosely typed records and summarises it: mixed.jl UPDATES
# It boxes, dispatches, builds strings and collects, as a script that nobody has tuned does.
function summary_length(table)
    characters = 0
    for (name, record) in table, field in record
        characters += length(name) + length(string(field))
    end
    return characters
end

function keep_books(updates)
    table = Dict{String,Any}()
    characters = 0
    for update in 1:updates
        table["account $(update % 4096)"] = Any[update, update / 8, "open"]
        update % 4096 == 0 && (characters += summary_length(table))
    end
    return characters
end

println(keep_books(parse(Int, ARGS[1])))
