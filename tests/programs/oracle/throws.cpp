// Exceptions that start in, pass through and end in counted functions.
#include "cases.h"

#include <pthread.h>

static thread_local long cleaned;

struct Guard {
    long weight;
    ~Guard() {
        cleaned += weight;
    }
};

struct Failure {
    long code;
};

struct Shape {
    virtual long case_virtual(long value) const = 0;
};

struct Picky : Shape {
    CASE long case_virtual(long value) const override {
        if (value % 11 == 0)
            throw 2.5;
        return value;
    }
};

CASE long case_throw(long value) {
    if (value % 3 == 0)
        throw Failure{value};
    if (value % 7 == 0)
        throw 7;
    return value;
}

// Has no landing pad, and its calls end at different counts.
CASE long case_pass_through(const Shape &shape, long value) {
    long first = case_throw(value);
    long second = shape.case_virtual(value);
    return first * second + case_throw(value + 1);
}

CASE long case_clean_up(const Shape &shape, long value, int depth) {
    Guard outer{1};
    long below = depth ? case_clean_up(shape, value, depth - 1) : case_throw(value / 2);
    Guard inner{100};
    return depth ? below : below + case_pass_through(shape, value);
}

CASE long case_rethrow(const Shape &shape, long value) {
    try {
        return case_clean_up(shape, value, static_cast<int>(value % 3));
    } catch (const Failure &failure) {
        if (failure.code % 2)
            throw;
        Guard guard{10000};
        return case_throw(failure.code / 3);
    }
}

CASE long case_catch(const Shape &shape, int turns) {
    long sum = 0;
    for (long value = 0; value < turns; value++) {
        try {
            sum += case_rethrow(shape, value);
        } catch (const Failure &failure) {
            sum -= failure.code;
        } catch (int number) {
            sum += number;
        } catch (...) {
            sum++;
        }
    }
    return sum;
}

CASE long case_catch_own(long value) noexcept {
    try {
        if (value % 2)
            throw value;
    } catch (long thrown) {
        return -thrown;
    }
    return value;
}

// pthread_exit unwinds the stack too.
CASE void *case_thread(void *result) {
    struct Report {
        long *result;
        ~Report() {
            *result += cleaned;
        }
    } report{static_cast<long *>(result)};
    *report.result = case_catch(Picky(), 20);
    pthread_exit(nullptr);
}

int main() {
    SHOW(case_catch(Picky(), 60));
    SHOW_SUM(9, case_catch_own(turn));
    SHOW(cleaned);
    pthread_t threads[2];
    long results[2];
    for (int number = 0; number < 2; number++)
        pthread_create(&threads[number], nullptr, case_thread, &results[number]);
    SHOW_SUM(2, (pthread_join(threads[turn], nullptr), results[turn]));
}
