# Each generator needs the next compiled, if it is run with --compile=min.
@generated nested(::Val{N}) where {N} = N == 0 ? 0 : nested(Base.inferencebarrier(Val(N - 1)))
nested(Val(40))
