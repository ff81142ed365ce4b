/* Verification by type checking (JVMS 4.10.1), for class files of version 50 and later. */
#pragma once

#include "classfile/classfile.h"

typedef struct Class Class;
typedef struct VerifierHost VerifierHost;

/* What the verifier asks about other classes. It asks only where names alone cannot decide. */
struct VerifierHost {
    /* The class that the verified one means by a name that is not an array's. NULL ends verification. */
    MAY_GC const Class *(*load)(VerifierHost *host, const char *name, size_t length);
    bool (*is_interface)(const Class *type);
    bool (*is_subclass)(const Class *type, const Class *super);
    /* Whether the field or method of a constant is a protected one that the verified class inherits from another
     * run-time package, through a superclass that the constant names (JVMS 4.10.1.8). */
    bool (*is_protected_elsewhere)(VerifierHost *host, const Symbol *holder, const Symbol *name,
                                   const Symbol *descriptor);
    /* What the class's own constant stands for. That of a hidden class is one that no descriptor can spell. */
    const Symbol *own_name;
};

typedef struct {
    const char *exception; /* VerifyError or ClassFormatError; NULL if it was the host that failed. */
    const char *message;
} VerifierError;

/* `file` was not parsed as trusted. The error's message is in `scratch`. */
MAY_GC bool classfile_verify(const ClassFile *file, VerifierHost *host, Arena *scratch, VerifierError *error);
