/* The functions of java.lang.Math that come from the C library. Both engines call these, and the compiler never folds
 * one, so a run has one result for each argument and stored code depends on no library.
 *
 * They are those that HotSpot also computes more exactly than StrictMath. For the others, such as cbrt and sinh, the C
 * library does not keep within the error that Java allows. */
#pragma once

#define UNARY_MATH_FUNCTIONS(X) X(sin) X(cos) X(tan) X(exp) X(log) X(log10)

#define DECLARE_MATH_FUNCTION(name) double math_##name(double x);
UNARY_MATH_FUNCTIONS(DECLARE_MATH_FUNCTION)
#undef DECLARE_MATH_FUNCTION

double math_pow(double x, double y);
