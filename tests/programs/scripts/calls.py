"""Calls of known number and nesting. calls.rb and calls.php do the same."""
import os
import sys
import threading
import time


def leaf():  # leaf
    return 1


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


class Shape:
    def area(self):  # area
        return leaf()


def thrower():
    raise ValueError


def passer():
    thrower()


def catcher():
    try:
        passer()
    except ValueError:
        leaf()


def numbers():  # numbers
    for _ in range(3):
        yield leaf()


def consumer():
    for _ in numbers():
        leaf()


def deep(n):
    return deep(n - 1) + 1 if n else 0


def worker():
    for _ in range(1000):
        leaf()


def threads():
    started = [threading.Thread(target=worker) for _ in range(3)]
    for thread in started:
        thread.start()
    for thread in started:
        thread.join()


def in_child():
    leaf()
    os._exit(0)


def forker():
    if os.fork() == 0:
        in_child()
    os.wait()


def napper():
    time.sleep(0.2)


def timed():
    start = time.monotonic_ns()
    napper()
    print(time.monotonic_ns() - start, file=sys.stderr)


def spinner():
    end = time.process_time() + 0.15
    while time.process_time() < end:
        pass


def allocator():
    return len(bytearray(30_000_000))


def quitter():
    sys.exit(3)


def main():
    sys.setrecursionlimit(200000)
    print(fib(15), Shape().area(), deep(int(sys.argv[1])), sys.getprofile(), flush=True)
    for step in (catcher, consumer, threads, forker, timed, spinner, allocator, quitter):
        step()


main()
