/* What each tuner and a full population cost, as CPU time over that of the thermo-optic run. */
#include "tests/bench/measure.h"

#include <stddef.h>

static double cpu_s(const char *photonics) {
    return MEASURE(1, "run", "mixtral", "--set", "simulation.iterations=10", "--set", photonics)
        .cpu_s;
}

int main(void) {
    static const struct {
        const char *what, *setting;
        double most;
    } cases[] = {
        {"`pi`", "photonics.tuner.kind=pi", 3},
        {"`pi-sampled`", "photonics.tuner.kind=pi-sampled", 3},
        {"`pi-dithered`", "photonics.tuner.kind=pi-dithered", 3},
        {"`feed-forward`", "photonics.tuner.kind=feed-forward", 3},
        {"`ferroelectric-quantised`", "photonics.tuner.kind=ferroelectric-quantised", 3},
        {"`hybrid`", "photonics.tuner.kind=hybrid", 3},
        {"`trim-only`", "photonics.tuner.kind=trim-only", 3},
        {"Graded links", "photonics.stall.mode=graded", 3},
        {"768 rings a link end, whole links", "photonics.population.enabled=true", 10},
        {"768 rings a link end, partial links",
         "photonics={population: {enabled: true}, stall: {mode: partial}}", 10},
    };
    table_start("Tuners, as CPU time over that of `thermo-optic`");
    const double base_s = cpu_s("photonics.tuner.kind=thermo-optic");
    row("`run mixtral`, 10 iterations, `thermo-optic`: CPU time", base_s, "s");
    double slowest = 0;
    table_details(true);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const double ratio = cpu_s(cases[i].setting) / base_s;
        row_at_most(cases[i].what, ratio, cases[i].most, "times");
        if (ratio > slowest) slowest = ratio;
    }
    table_details(false);
    row("The slowest other tuner, stall mode or ring population", slowest, "times");
    return table_end();
}
