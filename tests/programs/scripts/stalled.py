"""Overfills its ring while the test has stopped the recorder, and goes on when told to."""
import sys
import time


def leaf():
    pass


def wait_for_test():
    print(flush=True)
    sys.stdin.buffer.readline()


def flood():
    for _ in range(100000):
        leaf()


def before():
    wait_for_test()
    flood()


def later():
    leaf()


def after():
    wait_for_test()
    for _ in range(100):
        time.sleep(0.02)
        later()


before()
after()
