# A sliding window over a signal. The field's type is concrete, and nothing here looks like a copy.
mutable struct Window
    samples::Vector{Float64}
end

function slide!(window, signal, start)
    window.samples = @view signal[start:start+255]
    return window.samples[end] - window.samples[1]
end

function drift(signal, passes)
    window = Window(signal[1:256])
    total = 0.0
    for _ in 1:passes, start in 1:length(signal)-255
        total += slide!(window, signal, start)
    end
    return total
end

println(drift(collect(1.0:10_255.0), 30))
