#include "core/number.h"

#include "core/runtime.h"
#include "core/spaces.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LENGTH = 400 };

/* A number's digits and marks, without its sign, its exponent and any blank-like grouping. */
typedef struct {
    char body[MAX_LENGTH];
    size_t length;
    bool negative;
    const char *exponent;
    size_t exponent_length;
} spelling;

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static size_t digit_run(const char *text) {
    size_t length = 0;
    while (is_digit(text[length]))
        length++;
    return length;
}

/* A space, no-break space, thin space, apostrophe or underscore. */
static size_t blank_length(const char *text) {
    if (*text == ' ' || *text == '\'' || *text == '_') return 1;
    return rdr_odd_space_length(text);
}

static bool spell(const char *text, spelling *out) {
    out->length = out->exponent_length = 0;
    const bool typographic_minus = *text == "\u2212"[0] && strncmp(text, "\u2212", 3) == 0;
    out->negative = *text == '-' || typographic_minus;
    text += typographic_minus ? 3 : *text == '-' || *text == '+';
    size_t digits = 0, group = 0;
    bool marked = false;
    while (out->length + 1 < MAX_LENGTH) {
        if (is_digit(*text) || *text == '.' || (*text == ',' && is_digit(text[1]))) {
            marked |= !is_digit(*text);
            digits += is_digit(*text);
            group++;
            out->body[out->length++] = *text++;
            continue;
        }
        const size_t blank = *text ? blank_length(text) : 0;
        if (!blank || marked || group < 1 || group > 3 || digit_run(text + blank) != 3) break;
        text += blank;
        group = 0;
    }
    out->body[out->length] = '\0';
    out->exponent = text;
    if (*text == 'e' || *text == 'E') {
        const size_t sign = text[1] == '-' || text[1] == '+', run = digit_run(text + 1 + sign);
        if (run > 0 && run < 6) out->exponent_length = 1 + sign + run;
    }
    return digits > 0 && out->length + 1 < MAX_LENGTH;
}

/* Whether `separator` splits the whole part of `body` into thousands. */
static bool groups_thousands(const char *body, char separator) {
    const size_t lead = digit_run(body);
    if (lead < 1 || lead > 3 || body[0] == '0' || body[lead] != separator) return false;
    for (body += lead; *body == separator; body += 4)
        if (digit_run(body + 1) != 3) return false;
    return !*body || body[1 + digit_run(body + 1)] == '\0';
}

static bool reads_with(const spelling *number, char decimal) {
    const char grouping = decimal == '.' ? ',' : '.';
    if (strchr(number->body, grouping))
        return !number->exponent_length && groups_thousands(number->body, grouping);
    return strchr(number->body, decimal) == strrchr(number->body, decimal);
}

rdr_decimal_mark rdr_number_mark(const char *text) {
    spelling number;
    if (!spell(text, &number) || number.exponent[number.exponent_length]) return RDR_MARK_UNKNOWN;
    const bool point = reads_with(&number, '.'), comma = reads_with(&number, ',');
    return point == comma ? RDR_MARK_UNKNOWN : point ? RDR_MARK_POINT : RDR_MARK_COMMA;
}

static long double evaluate(const spelling *number, char decimal) {
    char plain[MAX_LENGTH + 16];
    size_t length = 0;
    for (size_t i = 0; i < number->length; i++) {
        if (is_digit(number->body[i])) plain[length++] = number->body[i];
        if (number->body[i] == decimal) plain[length++] = '.';
    }
    memcpy(plain + length, number->exponent, number->exponent_length);
    plain[length + number->exponent_length] = '\0';
    const locale_t host = rdr_use_c_locale();
    long double value = strtold(plain, NULL);
    /* Rounding twice can miss the nearest double, which must read back exactly as printed. */
    const double nearest = strtod(plain, NULL);
    if (value <= DBL_MAX && (double)value != nearest) value = nearest;
    uselocale(host);
    return number->negative ? -value : value;
}

enum { SHORT_DIGITS = 15 };
static const double powers_of_ten[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

/* Most cells are a few digits and a point. Both parts of their quotient are exact, so it is too. */
static inline const char *split_short(const char *text, double *whole, double *scale) {
    const char *first = text + (*text == '-'), *at = first, *point = NULL;
    uint64_t digits = 0;
    for (; is_digit(*at); at++)
        digits = 10 * digits + (uint64_t)(*at - '0');
    if (*at == '.')
        for (point = at++; is_digit(*at); at++)
            digits = 10 * digits + (uint64_t)(*at - '0');
    const ptrdiff_t count = at - first - (point != NULL);
    if (*at || count == 0 || count > SHORT_DIGITS) return NULL;
    *whole = *text == '-' ? -(double)(int64_t)digits : (double)(int64_t)digits;
    *scale = powers_of_ten[point ? at - point - 1 : 0];
    return at;
}

bool rdr_number_scan_short(const char *text, double *value) {
    double whole = 0, scale = 1;
    if (!split_short(text, &whole, &scale)) return false;
    *value = whole / scale;
    return true;
}

static bool scan_short(const char *text, long double *value, const char **rest) {
    double whole = 0, scale = 1;
    const char *end = split_short(text, &whole, &scale);
    if (!end) return false;
    *value = (long double)whole / scale;
    if ((double)*value != whole / scale) *value = whole / scale;
    *rest = end;
    return true;
}

/* The eight digits of a number below 1e8, one to a byte, the first in the lowest. Each step halves
 * all the groups at once, dividing by a multiplication. */
static inline uint64_t spread_digits(uint64_t number) {
    const uint64_t fours = number / 10000 | number % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f;
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
}

static void put_digits(uint64_t spread, char text[8]) {
    spread |= 0x3030303030303030;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    spread = __builtin_bswap64(spread);
#endif
    memcpy(text, &spread, sizeof spread);
}

/* A size below 1e8, in millionths. Its length takes no branch to find. */
static char *print_millionths(uint64_t millionths, char *text) {
    const uint64_t whole = spread_digits(millionths / 1000000), part = millionths % 1000000;
    const int leading_zeros = __builtin_ctzll(whole | UINT64_C(1) << 56) / 8;
    put_digits(whole >> 8 * leading_zeros, text);
    text += 8 - leading_zeros;
    if (part == 0) return text;
    const uint64_t decimals = spread_digits(part * 100);
    *text++ = '.';
    put_digits(decimals, text);
    return text + 8 - __builtin_clzll(decimals) / 8;
}

static char *print_any_decimals(double size, char *text) {
    int decimals = 0;
    uint64_t digits = 0;
    for (;; decimals += decimals < 6 ? 3 : 1) {
        if (decimals > 18 || !(size * powers_of_ten[decimals] < 1e15)) return NULL;
        digits = (uint64_t)llrint(size * powers_of_ten[decimals]);
        if ((double)digits / powers_of_ten[decimals] == size) break;
    }
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char backwards[32];
    size_t length = 0;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0) backwards[length++] = '.';
        backwards[length++] = (char)('0' + digits % 10);
    }
    while (length > 0)
        *text++ = backwards[--length];
    return text;
}

size_t rdr_number_print_short(double value, char text[32]) {
    const double size = fabs(value);
    if (!(size < 1e15) || (size < 1e-4 && (size != 0 || signbit(value)))) return 0;
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): checked below
    const int64_t millionths = size < 1e8 ? (int64_t)(size * 1e6 + 0.5) : 0;
    *text = '-';
    char *first = text + (value < 0);
    char *end = (double)millionths / 1e6 == size ? print_millionths((uint64_t)millionths, first)
                                                 : print_any_decimals(size, first);
    if (!end) return 0;
    *end = '\0';
    return (size_t)(end - text);
}

rdr_number_status rdr_number_scan(const char *text, rdr_decimal_mark mark, long double *value,
                                  const char **rest) {
    if (mark != RDR_MARK_COMMA && scan_short(text, value, rest)) return RDR_NUMBER_OK;
    spelling number;
    while (*text == ' ' || *text == '\t')
        text++;
    if (!spell(text, &number)) return RDR_NUMBER_NONE;
    const bool point = reads_with(&number, '.'), comma = reads_with(&number, ',');
    if (!point && !comma) return RDR_NUMBER_NONE;
    char decimal = point ? '.' : ',';
    if (point && comma && strchr(number.body, ',')) {
        if (mark == RDR_MARK_UNKNOWN) return RDR_NUMBER_AMBIGUOUS;
        decimal = mark == RDR_MARK_COMMA ? ',' : '.';
    } else if (point && comma && strchr(number.body, '.') && mark == RDR_MARK_COMMA) {
        return RDR_NUMBER_AMBIGUOUS;
    }
    *value = evaluate(&number, decimal);
    if (!(fabsl(*value) <= DBL_MAX)) return RDR_NUMBER_NONE;
    text = number.exponent + number.exponent_length;
    while (*text == '\t' || (*text && *text != '\'' && *text != '_' && blank_length(text)))
        text += *text == '\t' ? 1 : blank_length(text);
    *rest = text;
    return RDR_NUMBER_OK;
}
