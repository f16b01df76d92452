"""Two greenlets that take turns, and others that are dropped halfway."""
from greenlet import getcurrent, greenlet


def leaf():
    return 1


def pause():
    getcurrent().parent.switch()


def first():
    pause()
    leaf()


def second():
    pause()
    leaf()
    leaf()


def dropped():
    pause()


def driver():
    fibers = [greenlet(first), greenlet(second)]
    for fiber in fibers:
        fiber.switch()
    leaf()
    for fiber in fibers:
        fiber.switch()


for _ in range(20):
    greenlet(dropped).switch()
driver()
