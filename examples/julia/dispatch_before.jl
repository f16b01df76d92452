# Every field has a type and `energy` returns a Float64, yet its loop dispatches on each particle.
struct Particle{T}
    mass::T
    speed::T
end

struct Cloud
    particles::Vector{Particle}
end

kinetic(particle::Particle) = particle.mass * particle.speed^2 / 2

function energy(cloud::Cloud)
    total = 0.0
    for particle in cloud.particles
        total += kinetic(particle)::Float64
    end
    return total
end

function simulate(steps)
    cloud = Cloud([Particle(1.0, Float64(index)) for index in 1:1000])
    return sum(_ -> energy(cloud), 1:steps)
end

println(simulate(2000))
