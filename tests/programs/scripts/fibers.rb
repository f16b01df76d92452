# Two fibers that take turns, others that are dropped halfway, and a stack that overflows.
def leaf = 1
def pause = Fiber.yield

def first
  pause
  leaf
end

def second
  pause
  leaf
  leaf
end

def dropped = pause
def endless = endless

def overflower
  endless
rescue SystemStackError
  leaf
end

def driver
  fibers = [Fiber.new { first }, Fiber.new { second }]
  fibers[0].resume
  fibers[1].resume
  leaf
  fibers.each(&:resume)
end

20.times do
  Fiber.new { dropped }.resume
  GC.start
end
driver
Fiber.new { overflower }.resume
