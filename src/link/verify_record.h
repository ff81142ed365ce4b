/* Records of verified classes. Either verifier's verdict depends only on the class and on the classes that it loads,
 * so a later run that loads the same ones, in the same order, need not run it. */
#pragma once

#include "link/loading.h"

#define MOST_VERIFIER_LOADS 128

/* The distinct classes that a verifier has loaded, in order. Its loader keeps them alive. */
typedef struct {
    MetaRef classes[MOST_VERIFIER_LOADS];
    int count; /* Goes past the limit if there were too many. */
} VerifierLoads;

void verifier_loads_add(VerifierLoads *loads, const Class *loaded);

typedef MAY_THROW Class *VerifierLoader(Thread *t, const Class *type, Symbol *name);

uint64_t verify_record_key(const Class *type); /* 0 if a record would not pay. */
/* Whether a record shows that the class passes. If not, an exception is pending only if `load` has failed, as it would
 * have for the verifier. */
MAY_GC bool verify_record_replay(Thread *t, const Class *type, const ClassFile *file, uint64_t key,
                                 VerifierLoader *load);
void verify_record_write(const Class *type, const ClassFile *file, uint64_t key, const VerifierLoads *loads);
