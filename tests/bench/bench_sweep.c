/* Sweeps, with their default settings. */
#include "tests/bench/measure.h"

#define FOUR_LOOPS \
    "sweep", "mixtral", "--set", \
        "sweep={photonics.ring.q: [6000, 12000], photonics.tuner.rate: [0.06 K/ms, 0.12 K/ms]}"

int main(void) {
    table_start("Sweeps");
    row_at_most("`sweep q-rate`, 1681 points", MEASURE(3, "sweep", "q-rate").wall_s, 3, "s");
    const measurement two = MEASURE(1, FOUR_LOOPS, "-j", "2");
    row("2 x 2 closed loops of `mixtral`, 2 threads", two.wall_s, "s");
    row_at_least("The same: 2 threads against 1",
                 MEASURE(1, FOUR_LOOPS, "-j", "1").wall_s / two.wall_s, 1.7, "times");
    return table_end();
}
