/* Commands that run many scenarios, with their default settings. */
#include "tests/bench/measure.h"
#include "tests/bench/scratch.h"

#define FOUR_LOOPS \
    "sweep", "mixtral", "--set", \
        "sweep={photonics.ring.q: [6000, 12000], photonics.tuner.rate: [0.06 K/ms, 0.12 K/ms]}"

int main(void) {
    scratch_enter();
    table_start("Sweeps");
    row_at_most("`sweep q-rate`, 1681 points", MEASURE(3, "sweep", "q-rate").wall_s, 3, "s");
    const measurement two = MEASURE(1, FOUR_LOOPS, "-j", "2");
    row("2 x 2 closed loops of `mixtral`, 2 threads", two.wall_s, "s");
    row_at_least("The same: 2 threads against 1",
                 MEASURE(1, FOUR_LOOPS, "-j", "1").wall_s / two.wall_s, 1.7, "times");
    table_start("Studies of the closed loop, on two threads, with their plots");
    row_at_most("`sweep slowdown-map`",
                MEASURE(1, "sweep", "slowdown-map", "-j", "2", "-o", "map").wall_s, 300, "s");
    row_at_most("`sensitivity mixtral`",
                MEASURE(1, "sensitivity", "mixtral", "-j", "2", "-o", "tornado").wall_s, 300, "s");
    return table_end();
}
