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

/* The library's log10 may be wrong by two units in the last place, and its log10l is slow. So x is split into a power
 * of two and a factor near 1. Unless that power is 1, the error of the factor's logarithm is small beside the result.
 */
double math_log10(double x) {
    if (!isnormal(x) || x < 0) return (double)log10l(x);
    int64_t bits = (Slot){.d = x}.l, exponent = (bits - (Slot){.d = M_SQRT1_2}.l) >> FRACTION_BITS;
    if (!exponent) return (double)log10l(x);
    double factor = (Slot){.l = bits - exponent * ((int64_t)1 << FRACTION_BITS)}.d;
    return (double)((exponent * M_LN2l + log(factor)) * M_LOG10El);
}

double math_pow(double x, double y) {
    if (y == 2) return x * x; /* The compiler does the same for a constant. */
    if (y == 0.5 && x > 0) return sqrt(x);
    if (y == 0) return 1;                         /* In C, not for a signalling NaN. */
    if (fabs(x) == 1 && !isfinite(y)) return NAN; /* In C, 1. */
    return pow(x, y);
}
