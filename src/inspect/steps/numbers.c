#include "inspect/steps/numbers.h"

#include "runtime/named_fields.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_REAL_DIGITS 17
#define MOST_WORDS 20 /* Of a BigInteger: about 190 digits. */
#define DIGITS_PER_WORD 10
#define LEAST_PLAIN_EXPONENT (-6) /* Of a BigDecimal. */

void real_format(char *text, size_t capacity, double number, bool is_float) {
    if (!__builtin_isfinite(number)) {
        snprintf(text, capacity, "%s", number > 0 ? "Infinity" : number < 0 ? "-Infinity" : "NaN");
        return;
    }
    int places = 1;
    for (;; places++) {
        snprintf(text, capacity, "%.*e", places, number);
        if (places == MOST_REAL_DIGITS - 1 || (is_float ? strtof(text, NULL) : strtod(text, NULL)) == number) break;
    }
    char *mark = strchr(text, 'e');
    int exponent = (int)strtol(mark + 1, NULL, 10);
    if (exponent >= -3 && exponent < 7)
        snprintf(text, capacity, "%.*f", MAX(places - (mark[-1] == '0') - exponent, 1), number);
    else
        snprintf(mark, capacity - (size_t)(mark - text), "E%d", exponent);
    char *comma = strchr(text, ','); /* From the locale. */
    if (comma) *comma = '.';
}

const char *big_integer_text(Arena *arena, const Object *number) {
    const Object *magnitude = TRY(BOUND_REF(number, BigInteger_mag));
    int32_t count = array_length(magnitude);
    if (count > MOST_WORDS) return NULL;
    uint32_t words[MOST_WORDS]; /* The highest first. */
    memcpy(words, ARRAY_DATA(magnitude, uint32_t), (size_t)count * sizeof *words);
    char digits[MOST_WORDS * DIGITS_PER_WORD + 1] = "", *first = digits + sizeof digits - 1;
    for (bool has_more = true; has_more;) {
        uint64_t rest = 0;
        has_more = false;
        for (int32_t i = 0; i < count; i++) {
            rest = rest << 32 | words[i];
            words[i] = (uint32_t)(rest / 10);
            rest %= 10;
            has_more |= words[i] != 0;
        }
        *--first = (char)('0' + rest);
    }
    return arena_format(arena, "%s%s", BOUND_FIELD(number, int32_t, BigInteger_signum) < 0 ? "-" : "", first);
}

const char *big_decimal_text(Arena *arena, const Object *number) {
    const Object *large = BOUND_REF(number, BigDecimal_intVal);
    const char *unscaled = large ? TRY(big_integer_text(arena, large))
                                 : arena_format(arena, "%" PRId64, BOUND_FIELD(number, int64_t, BigDecimal_intCompact));
    int32_t scale = BOUND_FIELD(number, int32_t, BigDecimal_scale);
    if (!scale) return unscaled;
    const char *sign = *unscaled == '-' ? "-" : "", *digits = unscaled + strlen(sign);
    int64_t whole = (int64_t)strlen(digits) - scale; /* The digits before the point. */
    if (scale < 0 || whole - 1 < LEAST_PLAIN_EXPONENT)
        return arena_format(arena, "%s%c%s%sE%+" PRId64, sign, *digits, digits[1] ? "." : "", digits + 1, whole - 1);
    if (whole > 0) return arena_format(arena, "%s%.*s.%s", sign, (int)whole, digits, digits + whole);
    return arena_format(arena, "%s0.%.*s%s", sign, (int)-whole, "00000", digits);
}
