/* Binding and calling native methods. */
#pragma once

#include "model/hooks.h"

/* Opens libjava from the JDK's folder of libraries, before any bytecode runs. The text must last.
 * Returns NULL, or why it cannot. */
const char *native_initialize(const char *library_folder);

/* Opens another library of that folder, such as "libverify.so". NULL if it cannot, and then dlerror says why. */
void *native_open_jdk_library(const char *name);

MAY_THROW bool old_verifier_run(Thread *t, Class *type, const ClassFile *file); /* hooks.verify_by_inference */

MAY_GC Slot native_call(Thread *t, Method *method, Slot *args); /* hooks.call_native */
/* For a builtin that leaves some calls to the library's function for its method, which it keeps in `function`. */
MAY_GC Slot native_call_library(Thread *t, void **function, Slot *args);

MAY_THROW void *native_find_in_libraries(Thread *t, const Method *method);
void *native_bind_builtin(Method *method); /* NULL if it has none. */
/* Finds the method's builtin or JNI function, and publishes it in the Method. */
MAY_THROW void *native_bind(Thread *t, Method *method);
/* The native method that an agent has put behind `wrapper`, under a name with its prefixes; NULL if there is none. */
Method *native_behind_wrapper(const Method *wrapper);
/* RegisterNatives for one method; NULL unbinds it. */
MAY_GC void native_register(Thread *t, Method *method, void *function);

/* Decodes text from the command line or the system as the JDK does, by the locale. */
MAY_THROW Object *native_platform_string(Thread *t, const char *text);
/* The reverse, for the name of a file. */
MAY_THROW char *native_platform_text(Thread *t, Arena *scratch, Object *string);
