# Views take the place of slices, and one fused broadcast writes into a buffer that is reused.
function smooth(signal, inner)
    @views inner .= (signal[1:end-2] .+ signal[2:end-1] .+ signal[3:end]) ./ 3
    signal[2:end-1] = inner
    return signal
end

function settle(size, steps)
    signal = [Float64(index % 7) for index in 1:size]
    inner = zeros(size - 2)
    for _ in 1:steps
        smooth(signal, inner)
    end
    return sum(signal)
end

println(settle(2000, 10_000))
