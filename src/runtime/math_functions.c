#include "runtime/math_functions.h"

#include "model/object.h"

#include <float.h>
#include <math.h>

#define FRACTION_BITS (DBL_MANT_DIG - 1)

double math_sin(double x) { return sin(x); }
double math_cos(double x) { return cos(x); }
double math_tan(double x) { return tan(x); }
double math_exp(double x) { return exp(x); }
double math_log(double x) { return log(x); }

/* For x between the square roots of 1/2 and 2: ln x = 2 (s + s^3/3 + s^5/5 + ...), where s = (x - 1) / (x + 1). The
 * first term is 99% of the sum, so it alone needs more than a double's precision. */
static long double log_near_one(double x) {
    long double s = (x - 1) / (x + 1.0L);
    double z = (double)(s * s), z2 = z * z;
    double odd = 1. / 3 + z2 * (1. / 7 + z2 * (1. / 11 + z2 * (1. / 15 + z2 * (1. / 19 + z2 * (1. / 23)))));
    double even = 1. / 5 + z2 * (1. / 9 + z2 * (1. / 13 + z2 * (1. / 17 + z2 * (1. / 21))));
    return 2 * (s + s * (z * odd + z2 * even));
}

/* The library's log10 may be wrong by two units in the last place, and its log10l is slow. So x is split into a power
 * of two and a factor near 1. */
double math_log10(double x) {
    if (!isnormal(x) || x < 0) return (double)log10l(x);
    int64_t bits = (Slot){.d = x}.l, exponent = (bits - (Slot){.d = M_SQRT1_2}.l) >> FRACTION_BITS;
    double factor = (Slot){.l = bits - exponent * ((int64_t)1 << FRACTION_BITS)}.d;
    return (double)((exponent * M_LN2l + log_near_one(factor)) * M_LOG10El);
}

double math_pow(double x, double y) {
    if (y == 2) return x * x; /* The compiler does the same for a constant. */
    if (y == 0.5 && x > 0) return sqrt(x);
    if (y == 0) return 1;                         /* In C, not for a signalling NaN. */
    if (fabs(x) == 1 && !isfinite(y)) return NAN; /* In C, 1. */
    return pow(x, y);
}
