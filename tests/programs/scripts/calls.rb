# Calls of known number and nesting. calls.py and calls.php do the same.
def leaf # leaf
  1
end

def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)

class Shape
  def area # area
    leaf
  end
end

def thrower = raise(ArgumentError)
def passer = thrower

def catcher
  passer
rescue ArgumentError
  leaf
end

def numbers # numbers
  yield leaf
  yield leaf
  yield leaf
end

def consumer = numbers { leaf }
def deep(n) = n > 0 ? deep(n - 1) + 1 : 0

def worker
  count = 0
  count += leaf while count < 1000
end

def threads = Array.new(3) { Thread.new { worker } }.each(&:join)

def in_child
  leaf
  exit!(0)
end

def forker
  in_child unless fork
  Process.wait
end

def napper = sleep(0.2)

def timed
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
  napper
  $stderr.puts Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start
end

def spinner
  stop = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) + 0.15
  nil while Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) < stop
end

def allocator = ("x" * 30_000_000).size
def quitter = exit(3)

def main
  puts fib(15), Shape.new.area, deep(ARGV[0].to_i)
  $stdout.flush
  catcher
  consumer
  threads
  forker
  timed
  spinner
  allocator
  quitter
end

main
