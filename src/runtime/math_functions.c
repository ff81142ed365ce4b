#include "runtime/math_functions.h"

#include <math.h>

double math_sin(double x) { return sin(x); }
double math_cos(double x) { return cos(x); }
double math_tan(double x) { return tan(x); }
double math_exp(double x) { return exp(x); }
double math_log(double x) { return log(x); }

/* The library's log10 of a double may be wrong by two units in the last place. */
double math_log10(double x) { return (double)log10l(x); }

double math_pow(double x, double y) {
    if (y == 2) return x * x; /* The compiler does the same for a constant. */
    if (y == 0.5 && x > 0) return sqrt(x);
    if (y == 0) return 1;                         /* In C, not for a signalling NaN. */
    if (fabs(x) == 1 && !isfinite(y)) return NAN; /* In C, 1. */
    return pow(x, y);
}
