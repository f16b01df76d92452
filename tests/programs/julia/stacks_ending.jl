# Allocates under a function of the system image, and is killed if it has an argument.
@noinline grab() = Base.inferencebarrier(Libc.malloc)(70_021)
grab()
Base.inferencebarrier(repeat)("ab", 1 << 20)
isempty(ARGS) || @ccall raise(9::Cint)::Cint
