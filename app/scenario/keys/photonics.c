#include "photonics/photonics.h"
#include "app/scenario/keys/ring.h"
#include "photonics/link/modulator.h"

#define TUNER(member) RDR_AT(photonics.tuner.member)

RDR_NAMES(mode_name, "whole", "partial", "graded")
RDR_NAMES(domain_name, "s", "z")

static const char *without_rings(const rdr_settings *settings) {
    return rdr_modulator_resolve(&settings->photonics.link).rings ? NULL
                                                                  : "on a link without rings";
}

/* Defines a rule for keys that only a tuner with one of `parts` reads. */
#define NEEDS(rule, parts) \
    static const char *rule(const rdr_settings *settings) { \
        return rdr_photonics_parts(&settings->photonics) & (parts) \
                   ? NULL \
                   : "with this photonics.tuner.kind"; \
    }

NEEDS(without_slew, RDR_TUNER_SLEW)
NEEDS(without_heater, RDR_TUNER_HEATER)
NEEDS(without_loop, RDR_TUNER_LOOP | RDR_TUNER_SAMPLER)
NEEDS(without_gains, RDR_TUNER_LOOP)
NEEDS(without_transfer_function, RDR_TUNER_TRANSFER_FUNCTION)
NEEDS(without_sampler, RDR_TUNER_SAMPLER)
NEEDS(without_dither, RDR_TUNER_DITHER)
NEEDS(without_feed_forward, RDR_TUNER_FEED_FORWARD)
NEEDS(without_ferroelectric, RDR_TUNER_WRITES | RDR_TUNER_TRIM)
NEEDS(without_writes, RDR_TUNER_WRITES)

static const char *without_lock_loss(const rdr_settings *settings) {
    return settings->photonics.tuner.lock_loss.enabled || settings->photonics.link.self_heating > 0
               ? NULL
               : "unless photonics.tuner.lock_loss.enabled is true";
}

static const char *without_population(const rdr_settings *settings) {
    return settings->photonics.population.enabled ? NULL
                                                  : "unless photonics.population.enabled is true";
}

static const char *in_whole_mode(const rdr_settings *settings) {
    return settings->photonics.stall.mode == RDR_STALL_WHOLE ? "where photonics.stall.mode is whole"
                                                             : NULL;
}

static const char *without_code(const rdr_settings *settings) {
    const rdr_photonics_params *params = &settings->photonics;
    return params->stall.mode == RDR_STALL_GRADED || params->budget.kind == RDR_BUDGET_FEC
               ? NULL
               : "unless photonics.stall.mode is graded or photonics.budget is fec";
}

static const rdr_key heater_keys[] = {
    {RDR_QUANTITY("bias", LENGTH), TUNER(heater.bias_m), .initial = "1000 pm", .least = "0 pm",
     .most = "1 um", .assumed = true, RDR_PLAUSIBLE("500 pm", "2000 pm", "Assumed."),
     .help = "Its shift at the design temperature, which it gives up as the ring warms."},
    {RDR_QUANTITY("range", LENGTH), TUNER(heater.range_m), .absent_word = "unlimited",
     .above = "0 pm", .most = "1 um",
     .help = "Its shift at full power, such as 4000 pm. An unlimited heater saturates only when it "
             "is off."},
    {RDR_QUANTITY("efficiency", TUNING_EFFICIENCY), TUNER(heater.efficiency_m_per_w),
     .initial = "250 pm/mW", .least = "0.001 pm/mW", .most = "1000 nm/mW",
     .help = "The shift per unit of heater power."},
    {RDR_KEY(FLAG, "warms_die"), TUNER(heater.warms_die), .initial = "true",
     .help = "Whether the heaters' power is added to the photonic die, in runs that have links."},
    {RDR_QUANTITY("crosstalk", FRACTION), TUNER(heater.crosstalk), .initial = "0 %", .least = "0 %",
     .most = "45 %", .assumed = true, RDR_PLAUSIBLE(NULL, "10 %", "Assumed."),
     .help = "The share of its shift that each of the two neighbouring rings gets too."},
    {0},
};

static const rdr_key loop_keys[] = {
    {RDR_QUANTITY("integral_gain", FREQUENCY), TUNER(loop.integral_gain_per_s),
     .initial = "3.3 /ms", .least = "0.001 /ms", .most = "1e6 /ms", .assumed = true,
     .idle = without_gains,
     RDR_PLAUSIBLE("0.25 /ms", "30 /ms",
                   "Assumed: the low end is near the wafer study's controller."),
     .help = "How fast the integral takes up the residual."},
    {RDR_QUANTITY("proportional_gain", NONE), TUNER(loop.proportional_gain), .absent_word = "auto",
     .absent = -1, .least = "0", .most = "1e4", .assumed = true, .idle = without_gains,
     RDR_PLAUSIBLE("0", "1", "Assumed."),
     .help = "`auto` is the integral gain times the heater's lag, which cancels that lag."},
    {RDR_QUANTITY("heater_lag", TIME), TUNER(loop.heater_lag_s), .initial = "10 us",
     .least = "1 ns", .most = "1 s", .assumed = true, .idle = without_heater,
     RDR_PLAUSIBLE(
         "4 us", "200 us",
         "Assumed: a metal heater settles in about 4 us, and an undercut one more slowly."),
     .help = "The heater's time constant."},
    {RDR_QUANTITY("sample_period", TIME), TUNER(loop.sample_period_s), .initial = "50 us",
     .least = "1 us", .most = "1 s", .assumed = true, .idle = without_sampler,
     RDR_PLAUSIBLE("10 us", "200 us", "Assumed."),
     .help = "The time between two readings of the sensor."},
    {RDR_QUANTITY("dither", LENGTH), TUNER(loop.dither_m), .initial = "0 pm", .least = "0 pm",
     .most = "100 nm", .assumed = true, .idle = without_dither,
     RDR_PLAUSIBLE(NULL, "5 pm", "Assumed."),
     .help = "The dither's amplitude, which comes out of the budget."},
    {0},
};

static const rdr_key coefficient = {
    .type = RDR_KEY_QUANTITY, .size = sizeof(double), .help = "A coefficient."};

#define POLYNOMIAL(member) \
    RDR_KEY(LIST, #member), \
        RDR_ITEMS_AT(photonics.tuner.transfer_function.member.coefficients, \
                     photonics.tuner.transfer_function.member.count), \
        .item = &coefficient, .most_items = RDR_MAX_COEFFICIENTS

static const rdr_key transfer_function_keys[] = {
    {POLYNOMIAL(numerator), .help = "Its coefficients, the highest power's first."},
    {POLYNOMIAL(denominator), .help = "Its coefficients, the highest power's first."},
    {RDR_KEY(CHOICE, "domain"), TUNER(transfer_function.domain), .initial = "s",
     .names = domain_name,
     .help = "Their variable. A function of s, in 1/s, is discretised by Tustin's method."},
    {0},
};

static const rdr_key feed_forward_keys[] = {
    {RDR_KEY(NAME, "feedback"), TUNER(feed_forward.feedback), .initial = "thermo-optic",
     .names = rdr_feedback_name, .help = "The tuner that takes what the prediction leaves."},
    {RDR_QUANTITY("gain", NONE), TUNER(feed_forward.gain), .initial = "0.8", .least = "0",
     .most = "10", .assumed = true, RDR_PLAUSIBLE("0.5", "1", "Assumed."),
     .help = "The share of the predicted drift that is applied."},
    {RDR_QUANTITY("lag", TIME), TUNER(feed_forward.lag_s), .initial = "1 ms", .least = "0 ms",
     .most = "1 s", .assumed = true,
     RDR_PLAUSIBLE("0.1 ms", "20 ms", "Assumed: one GPU driver gives its power only every 20 ms."),
     .help = "How late the prediction is; 0 is perfect foresight."},
    {0},
};

#define LOCK_LOSS(member) \
    TUNER(lock_loss.member), .assumed = true, .idle = without_lock_loss, \
                             RDR_PLAUSIBLE("x0.5", "x2", "Assumed: half to twice the default.")

static const rdr_key lock_loss_keys[] = {
    {RDR_KEY(FLAG, "enabled"), TUNER(lock_loss.enabled), .initial = "false",
     .help = "Whether a ring that is far off its line loses it and must scan for it."},
    {RDR_QUANTITY("capture", FRACTION), LOCK_LOSS(capture), .initial = "100 %", .above = "0 %",
     .most = "10000 %", .help = "The detuning at which lock is lost, as a share of the linewidth."},
    {RDR_QUANTITY("detect", TIME), LOCK_LOSS(detect_s), .initial = "1 ms", .least = "1 us",
     .most = "10 s", .help = "The time from the loss to the start of the scan."},
    {RDR_QUANTITY("scan_rate", SPEED), LOCK_LOSS(scan_rate_m_per_s), .initial = "50 pm/ms",
     .least = "0.5 pm/ms", .most = "1e9 pm/ms",
     .help = "The scan covers the heater's range at this rate, or 4000 pm if that is unlimited."},
    {RDR_QUANTITY("train", TIME), LOCK_LOSS(train_s), .initial = "1 ms", .least = "0 s",
     .most = "10 s", .help = "The time from the end of the scan until the link carries data."},
    {0},
};

#define WRITES(member) TUNER(ferroelectric.member), .idle = without_writes

static const rdr_key ferroelectric_keys[] = {
    {RDR_KEY(INTEGER, "states"), WRITES(states), .absent_word = "auto", .least = "2",
     .most = "4096",
     .help = "The number of levels, which are evenly spaced over the range; `auto` is the fewest "
             "that hold the budget, and at least 16."},
    {RDR_QUANTITY("range", LENGTH), TUNER(ferroelectric.range_m), .initial = "1000 pm",
     .least = "1 pm", .most = "1 um", .assumed = true,
     RDR_PLAUSIBLE("400 pm", "2000 pm", "Assumed."),
     .help = "The shift from the lowest level to the highest. The default was measured on a much "
             "larger ring."},
    {RDR_QUANTITY("dead_band", FRACTION), WRITES(dead_band), .initial = "10 %", .least = "0 %",
     .most = "1000 %", .assumed = true, RDR_PLAUSIBLE("0 %", "30 %", "Assumed."),
     .help = "A write starts this share of a step beyond half a step of detuning."},
    {RDR_QUANTITY("write_time", TIME), WRITES(drive_s), .initial = "10 us", .least = "0 s",
     .most = "10 s", .help = "The time to drive the electrode."},
    {RDR_QUANTITY("switching_time", TIME), WRITES(switching_s), .initial = "5.4 ns", .least = "0 s",
     .most = "10 s", .help = "The film's time constant; no write is shorter than 2.146 of these."},
    {RDR_QUANTITY("write_energy", ENERGY), TUNER(ferroelectric.write_j), .initial = "65 fJ",
     .least = "0 J", .most = "1 J", .help = "The energy of one write to one ring."},
    {RDR_KEY(FLAG, "reset"), WRITES(reset), .initial = "false",
     .help = "Whether each write begins with a reset, so that the link is down while it lasts."},
    {RDR_QUANTITY("decay", FRACTION), WRITES(decay_per_decade), .initial = "0 %", .least = "0 %",
     .most = "100 %", .assumed = true,
     RDR_PLAUSIBLE(NULL, "1.8 %",
                   "Assumed: the published loss of under 15%, spread over ten years."),
     .help = "Retention: the share of a written shift that is lost in each decade of seconds."},
    {0},
};

static const rdr_key tuner_keys[] = {
    {RDR_KEY(NAME, "kind"), TUNER(kind), .initial = "thermo-optic", .names = rdr_tuner_name,
     .help = "What holds the rings on their wavelengths."},
    {RDR_QUANTITY("rate", TEMPERATURE_RATE), TUNER(rate_k_per_s), .initial = "0.0625 K/ms",
     .least = "0 K/ms", .most = "1e9 K/ms", .idle = without_slew,
     RDR_PLAUSIBLE(NULL, "0.8 K/ms",
                   "From the wafer study's controller to what Ayar Labs claims for TeraPHY."),
     .help = "The fastest drift that a thermo-optic tuner follows."},
    {RDR_SECTION("heater", heater_keys), .idle = without_heater,
     .help = "Each ring's heater. Its shifts are as on silicon, 80 pm/K, and scale with the ring's "
             "drift."},
    {RDR_SECTION("loop", loop_keys), .idle = without_loop,
     .help = "The feedback loop of the PI, linear and custom tuners."},
    {RDR_SECTION("transfer_function", transfer_function_keys), .idle = without_transfer_function,
     .help = "The controller of the linear tuners, from the ring's error to the shift that it asks "
             "for."},
    {RDR_SECTION("feed_forward", feed_forward_keys), .idle = without_feed_forward,
     .help = "The prediction of the feed-forward tuner."},
    {RDR_SECTION("lock_loss", lock_loss_keys), .idle = without_heater,
     .help = "Loss of lock and re-acquisition, for any tuner with a heater."},
    {RDR_SECTION("ferroelectric", ferroelectric_keys), .idle = without_ferroelectric,
     .help = "The device of the tuners that write a ferroelectric with few levels."},
    {0},
};

#define SPREAD(member) RDR_AT(photonics.population.member), .idle = without_population

static const rdr_key population_keys[] = {
    {RDR_KEY(FLAG, "enabled"), RDR_AT(photonics.population.enabled), .initial = "false",
     .help = "Whether each ring has its own offset and Q, drawn from simulation.seed."},
    {RDR_KEY(INTEGER, "waveguides"), SPREAD(waveguides), .initial = "12", .least = "1",
     .most = "1024",
     .help = "The waveguides at a link's end. Each has a row of rings that sends and one that "
             "receives."},
    {RDR_QUANTITY("row_spread", LENGTH), SPREAD(row_spread_m), .initial = "1600 pm",
     .least = "0 pm", .most = "1 um",
     .help = "The standard deviation of the offset that a row's rings share."},
    {RDR_QUANTITY("local_spread", LENGTH), SPREAD(local_spread_m), .initial = "320 pm",
     .least = "0 pm", .most = "1 um", .help = "The standard deviation of each ring's own offset."},
    {RDR_QUANTITY("q_spread", FRACTION), SPREAD(q_spread), .initial = "10 %", .least = "0 %",
     .most = "100 %", .assumed = true, RDR_PLAUSIBLE("5 %", "20 %", "Assumed."),
     .help = "The standard deviation of the logarithm of Q."},
    {RDR_KEY(FLAG, "barrel_shift"), SPREAD(barrel_shift), .initial = "true",
     .help = "Whether a row may serve its channels rotated, to shorten its largest shift."},
    {0},
};

#define FEC(key, member) RDR_KEY(INTEGER, key), RDR_AT(photonics.stall.fec.member), .assumed = true

static const rdr_key fec_keys[] = {
    {FEC("symbols", symbols), .initial = "544",
     RDR_PLAUSIBLE("528", NULL, "From Ethernet's KR4 code to its KP4."), .least = "1",
     .most = "65535", .help = "The symbols in a codeword."},
    {FEC("correctable", correctable), .initial = "15",
     RDR_PLAUSIBLE("7", NULL, "From Ethernet's KR4 code to its KP4."), .least = "0",
     .most = "32767", .help = "The most wrong symbols that a codeword survives."},
    {FEC("symbol_bits", symbol_bits), .initial = "10", RDR_PLAUSIBLE("8", NULL, "Assumed."),
     .least = "1", .most = "32", .help = "The bits in a symbol."},
    {FEC("codewords", codewords), .initial = "7", RDR_PLAUSIBLE("1", "16", "Assumed."),
     .least = "1", .most = "1e6",
     .help = "The codewords in a packet, which is sent again if any of them fails."},
    {0},
};

static const rdr_key stall_keys[] = {
    {RDR_KEY(CHOICE, "mode"), RDR_AT(photonics.stall.mode), .initial = "whole", .names = mode_name,
     .help = "`whole` stops a link when any ring is out; `partial` loses only those wavelengths; "
             "`graded` slows it by the packets that its bit errors cost."},
    {RDR_KEY(INTEGER, "levels"), RDR_AT(photonics.stall.levels), .initial = "8", .least = "1",
     .most = "32", .idle = in_whole_mode, .help = "The steps in which a link slows."},
    {RDR_SECTION("fec", fec_keys), .idle = without_code,
     .help = "The Reed-Solomon code of the graded mode, and of a budget of `fec`."},
    {0},
};

#define RECEIVER(member) RDR_AT(photonics.receiver.member)

static const rdr_key receiver_budget_forms[] = {
    [RDR_BUDGET_LINEWIDTH_FRACTION] = {RDR_QUANTITY("fraction", FRACTION), RECEIVER(budget.value),
                                       .above = "0 %", .most = "100 %"},
    [RDR_BUDGET_LENGTH] = {RDR_QUANTITY("length", LENGTH), RECEIVER(budget.value), .above = "0 pm",
                           .most = "100 nm"},
    {0},
};

static const rdr_key receiver_keys[] = {
    {RDR_QUANTITY("q", NONE), RECEIVER(q), .absent_word = "same", .least = "10", .most = "1e10",
     .help = "Their loaded Q."},
    {RDR_KEY(UNION, "budget"), RECEIVER(budget.kind), .fields = receiver_budget_forms,
     .pick = rdr_pick_share_or_length, .absent_word = "same",
     .help = "Their detuning budget, as a share of their linewidth or a length."},
    {RDR_KEY(NAME, "tuner"), RECEIVER(tuner), .absent_word = "same", .names = rdr_tuner_name,
     .help = "The kind of their tuner, whose other keys are under `photonics.tuner`."},
    {RDR_QUANTITY("rate", TEMPERATURE_RATE), RECEIVER(rate_k_per_s), .absent_word = "same",
     .above = "0 K/ms", .most = "1e9 K/ms", .idle = without_slew,
     .help = "The rate of their thermo-optic tuner."},
    {RDR_KEY(INTEGER, "bank"), RECEIVER(bank), .absent_word = "all", .least = "1", .most = "4096",
     .help = "Which of each GPU's ring banks holds them, counting from 1. The others then hold "
             "only sending rings."},
    {0},
};

const rdr_key rdr_photonics_keys[] = {
    {RDR_SECTION("ring", rdr_ring_keys), .help = "One microring."},
    {RDR_KEY(UNION, "budget"), RDR_AT(photonics.budget.kind), .fields = rdr_budget_forms,
     .pick = rdr_pick_budget_form, .initial = "10 %",
     .help =
         "How far a ring may be off its wavelength before its link stalls: a share of the "
         "linewidth, a length, what a bit error rate allows, or `fec` for what the code corrects."},
    {RDR_SECTION("link", rdr_optical_link_keys),
     .help = "One waveguide from laser to receiver, for the link budget and the energy per bit."},
    {RDR_SECTION("receiver", receiver_keys), .idle = without_rings,
     .help = "How the receiving rings differ from the sending ones."},
    {RDR_SECTION("tuner", tuner_keys), .idle = without_rings,
     .help = "The tuner of each ring bank."},
    {RDR_SECTION("population", population_keys), .idle = without_rings,
     .help = "How the rings at a link's end differ."},
    {RDR_SECTION("stall", stall_keys), .idle = without_rings,
     .help = "What detuning does to a link."},
    {RDR_KEY(PATH, "temperature_trace"), RDR_AT(photonics.temperature_trace),
     .help = "A table of time_s and Celsius per probe, linear between rows, for `stalls`."},
    {0},
};
