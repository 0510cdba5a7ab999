/* The mathematics that WAMR hands to compiled code. Each is one Arm instruction. */
#ifndef WATZ_TA_MATH_H
#define WATZ_TA_MATH_H

#define NAN __builtin_nanf("")
#define INFINITY __builtin_inff()
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)

#define WATZ_UNARY_MATH(X)                                                                         \
    X(sqrt, "fsqrt") X(ceil, "frintp") X(floor, "frintm") X(trunc, "frintz") X(rint, "frintx")
#define WATZ_BINARY_MATH(X) X(fmin, "fminnm") X(fmax, "fmaxnm")

#define WATZ_DECLARE_UNARY(name, instruction)                                                      \
    double name(double x);                                                                         \
    float name##f(float x);
#define WATZ_DECLARE_BINARY(name, instruction)                                                     \
    double name(double x, double y);                                                               \
    float name##f(float x, float y);

WATZ_UNARY_MATH(WATZ_DECLARE_UNARY)
WATZ_BINARY_MATH(WATZ_DECLARE_BINARY)

#endif
