/* Verification of bytecode (JVMS 4.10). */
#pragma once

#include "model/thread.h"

/* Checks the methods in `file`, which is a version of the class. The caller decides whether the class needs it:
 * one that was parsed as `trusted` has no stack maps, and must not come here. May load classes, so the caller holds no
 * lock. Throws VerifyError, ClassFormatError, or what loading threw. */
MAY_THROW bool class_verify(Thread *t, Class *type, const ClassFile *file);

/* The name under which a hidden class is verified, and NULL for any other class. The caller owns one reference, and
 * class_verify holds another while it runs. */
Symbol *verify_hidden_name(const Class *type);
/* How the old verifier loads a class that `type` names. */
MAY_THROW Class *verify_load_for_inference(Thread *t, const Class *type, Symbol *name);
