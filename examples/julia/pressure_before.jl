# Smooths a signal again and again, and spends much of its time collecting garbage.
function smooth(signal)
    inner = (signal[1:end-2] + signal[2:end-1] + signal[3:end]) / 3
    signal[2:end-1] = inner
    return signal
end

function settle(size, steps)
    signal = [Float64(index % 7) for index in 1:size]
    for _ in 1:steps
        smooth(signal)
    end
    return sum(signal)
end

println(settle(2000, 10_000))
