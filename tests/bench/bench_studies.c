/* The two long studies of the closed loop, with their default settings. */
#include "tests/bench/measure.h"
#include "tests/bench/scratch.h"

int main(void) {
    scratch_enter();
    table_start("Studies of the closed loop, on two threads, with their plots");
    row_at_most("`sweep slowdown-map`",
                MEASURE(1, "sweep", "slowdown-map", "-j", "2", "-o", "map").wall_s, 300, "s");
    row_at_most("`sensitivity mixtral`",
                MEASURE(1, "sensitivity", "mixtral", "-j", "2", "-o", "tornado").wall_s, 300, "s");
    return table_end();
}
