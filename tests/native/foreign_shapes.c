/* C functions of the shapes that the C library lacks, for the probes of the foreign API. */
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>

#define EXPORT __attribute__((visibility("default")))

typedef struct {
    double real;
    long whole;
} Mixed; /* In xmm0 and rax. */
typedef struct {
    long first, second;
} Longs;
typedef struct {
    double first, second;
} Doubles;
typedef struct {
    long values[5];
} Large; /* In memory. */
typedef struct {
    float a, b, c, d;
} FourFloats; /* On Arm, each member of these two has a register of its own. */
typedef struct {
    double a, b, c, d;
} FourDoubles;

/* For each struct: one that changes it, and one that has Java change it. */
#define PASS_ON(Type, name) \
    EXPORT Type name(Type (*change)(Type), Type value) { return change(value); }

EXPORT Mixed change_mixed(Mixed value) { return (Mixed){value.real + 1, value.whole + 2}; }
EXPORT Longs change_longs(Longs value) { return (Longs){value.second, value.first}; }
EXPORT Doubles change_doubles(Doubles value) { return (Doubles){value.second, value.first}; }
EXPORT Large change_large(Large value) {
    for (int i = 0; i < 5; i++) value.values[i] += i;
    return value;
}
EXPORT FourFloats change_four_floats(FourFloats value) { return (FourFloats){value.b, value.c, value.d, value.a}; }
EXPORT FourDoubles change_four_doubles(FourDoubles value) { return (FourDoubles){value.b, value.c, value.d, value.a}; }
PASS_ON(FourFloats, pass_four_floats)
PASS_ON(FourDoubles, pass_four_doubles)
PASS_ON(Mixed, pass_mixed)
PASS_ON(Longs, pass_longs)
PASS_ON(Doubles, pass_doubles)
PASS_ON(Large, pass_large)

#define MANY                                                                                                     \
    signed char a, double b, short c, float d, long e, int f, long g, long h, signed char i, double j, double k, \
        double l, double m, double n, double o, float p, int q

EXPORT double weigh(MANY) {
    double values[] = {a, b, c, d, (double)e, f, (double)g, (double)h, i, j, k, l, m, n, o, p, q}, sum = 0;
    for (unsigned index = 0; index < sizeof values / sizeof *values; index++) sum = 3 * sum + values[index];
    return sum;
}

EXPORT double pass_many(double (*callback)(MANY)) {
    return callback(-1, 2, -3, 4, 5, -6, 7, 8, -9, 10, 11, 12, 13, 14, 15, 16, -17);
}

EXPORT double add_doubles(int count, ...) {
    va_list values;
    va_start(values, count);
    double sum = 0;
    while (count--) sum += va_arg(values, double);
    va_end(values);
    return sum;
}

/* The struct does not fit into the registers that are left. */
EXPORT double add_late(double a, double b, double c, double d, double e, double f, double g, FourFloats late) {
    return a + b + c + d + e + f + g + 10 * late.a + 100 * late.b + 1000 * late.c + 10000 * late.d;
}

EXPORT long identity(long bits) { return bits; }

EXPORT Longs fail_with(int error) {
    errno = error;
    return (Longs){error, -error};
}

#ifdef __aarch64__
EXPORT void flush_subnormals(void) { __asm__ volatile("msr fpcr, %0" : : "r"(1ul << 24)); }
#else
EXPORT void flush_subnormals(void) { __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 1u << 15); }
#endif

EXPORT int call_with(int (*callback)(int), int value) { return callback(value); }

typedef struct {
    int (*callback)(int);
    int value;
} Job;

static void *run_job(void *argument) {
    Job *job = argument;
    job->value = job->callback(job->callback(job->value));
    return NULL;
}

EXPORT int call_twice_in_new_thread(int (*callback)(int), int value) {
    Job job = {callback, value};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_job, &job) != 0) return -1;
    pthread_join(thread, NULL);
    return job.value;
}
