<?php
// Calls of known number and nesting. calls.py and calls.rb do the same.
function leaf() // leaf
{
    return 1;
}

function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }

class Shape {
    function area() { return leaf(); } // area
}

function thrower() { throw new Exception(); }
function passer() { thrower(); }
function catcher() { try { passer(); } catch (Exception) { leaf(); } }

function numbers() { // numbers
    for ($count = 0; $count < 3; $count++)
        yield leaf();
}

function consumer() { foreach (numbers() as $number) leaf(); }
function deep($n) { return $n ? deep($n - 1) + 1 : 0; }
function in_child() { leaf(); exit(0); }
function forker() { pcntl_fork() ? pcntl_wait($status) : in_child(); }
function napper() { usleep(200000); }

function timed() {
    $start = hrtime(true);
    napper();
    fwrite(STDERR, hrtime(true) - $start . "\n");
}

function spinner() {
    for ($start = null; ($now ?? 0) - $start < 0.15; $start ??= $now) {
        for ($turn = 0; $turn < 10000; $turn++);
        $usage = getrusage();
        $now = $usage["ru_utime.tv_sec"] + $usage["ru_utime.tv_usec"] / 1e6;
    }
}

function allocator() { return strlen(str_repeat("x", 30000000)); }
function quitter() { exit(3); }

function main($depth) {
    echo fib(15), (new Shape)->area(), deep($depth), getenv("USE_ZEND_DTRACE"), "\n";
    foreach (["catcher", "consumer", "forker", "timed", "spinner", "allocator", "quitter"] as $step)
        $step();
}

main((int)$argv[1]);
