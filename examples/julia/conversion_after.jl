# The field takes the type of the view, so storing one converts nothing.
mutable struct Window{Samples}
    samples::Samples
end

function slide!(window, signal, start)
    window.samples = @view signal[start:start+255]
    return window.samples[end] - window.samples[1]
end

function drift(signal, passes)
    window = Window(@view signal[1:256])
    total = 0.0
    for _ in 1:passes, start in 1:length(signal)-255
        total += slide!(window, signal, start)
    end
    return total
end

println(drift(collect(1.0:10_255.0), 30))
