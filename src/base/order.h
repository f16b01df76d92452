// For the functions that qsort calls.
#pragma once

// Negative, zero or positive, for two numbers of any one type or two pointers into one array, where
// a difference could overflow. It evaluates each twice. Swap them to put the larger first.
#define ORDER_OF(left, right) (((left) > (right)) - ((left) < (right)))
