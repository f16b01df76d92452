"""Spends its time in one function, in a forked child too, and allocates in another."""
import os
import time


def mix(rounds):
    value = 1
    for number in range(rounds):
        value = (value * 31 + number) % 1000003
    return value


def hoard():
    return bytearray(7654320)


def drive():
    until = time.process_time() + 0.25
    while time.process_time() < until:
        mix(50000)


def in_child():
    drive()
    os._exit(0)


def main():
    if os.fork() == 0:
        in_child()
    os.wait()
    drive()
    print(len(hoard()), [name for name in os.environ if "PERF" in name])


main()
