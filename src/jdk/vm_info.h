/* What the JDK asks about this run. Start-up fills it in before any bytecode runs. */
#pragma once

#include "base/vector.h"

#include <jni.h>

typedef struct {
    const char *key, *value;
} Property;

/* One -ea or -da with an argument. */
typedef struct {
    const char *name; /* With dots; a package's is without its trailing "...". */
    bool is_package, is_enabled;
} AssertionOption;

typedef struct {
    JavaVM *java_vm;
    VECTOR(Property) properties;        /* All that JVM_GetProperties returns. Of equal keys the last wins. */
    VECTOR(const char *) arguments;     /* RuntimeMXBean.getInputArguments. */
    VECTOR(AssertionOption) assertions; /* In the order given. */
    bool user_assertions, system_assertions;
    int64_t start_nanos; /* os_nanos at creation. */
    int64_t ready_nanos; /* os_nanos when start-up ended. */
} VmInfo;

extern VmInfo vm_info;

const char *vm_info_property(const char *key); /* NULL if it is not set. */
