/* Access control (JVMS 5.4.4). */
#pragma once

#include "model/thread.h"

static inline bool class_same_package(const Class *a, const Class *b) { return a->package == b->package; }

/* An array class is as accessible as its element. Never collects. */
bool class_can_access(const Class *accessor, const Class *type);
/* The same, but throws IllegalAccessError. */
MAY_THROW bool class_check_access(Thread *t, const Class *accessor, const Class *type);
/* What the module system has against the access; NULL if `type` is simply not public. */
const char *class_explain_module_denial(Arena *scratch, const Class *accessor, const Class *type);

/* Whether `accessor` may use a member of `holder` with the flags `access`, which it names through the class `named`.
 * Finding a nest host may load it: if that throws a VirtualMachineError, the result is false with the error pending. */
MAY_GC bool member_is_accessible(Thread *t, Class *accessor, Class *named, Class *holder, uint16_t access);

/* A class whose claim to a nest fails is its own host. Only a VirtualMachineError is thrown. */
MAY_THROW Class *class_nest_host(Thread *t, Class *type);
/* For the end of an error message: why either class is not in the nest that it claims; else "". */
MAY_GC const char *class_explain_nests(Thread *t, Arena *scratch, Class *a, Class *b);
/* False also if an error is pending, as above. */
MAY_GC bool class_are_nestmates(Thread *t, Class *a, Class *b);
