# Allocates, and is then killed if it has an argument.
@noinline grab() = Libc.free(Libc.malloc(70_021))
grab()
isempty(ARGS) || @ccall raise(9::Cint)::Cint
