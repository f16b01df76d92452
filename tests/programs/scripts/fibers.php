<?php
// Two fibers that take turns, others that are dropped halfway, and a fatal error.
function leaf() { return 1; }
function pause() { Fiber::suspend(); }
function first() { pause(); leaf(); }
function second() { pause(); leaf(); leaf(); }
function dropped() { pause(); }
function at_end() { leaf(); }
function fatal() { trigger_error("on purpose", E_USER_ERROR); }

function driver() {
    $fibers = [new Fiber("first"), new Fiber("second")];
    foreach ($fibers as $fiber)
        $fiber->start();
    leaf();
    foreach ($fibers as $fiber)
        $fiber->resume();
}

for ($count = 0; $count < 20; $count++)
    (new Fiber("dropped"))->start();
driver();
register_shutdown_function("at_end");
fatal();
