/* Native methods of boot classes that the VM implements itself (see Builtin in model/hooks.h). One is declared where
 * it is defined, and the linker gathers them:
 *
 *     BUILTIN(object_hash_code, "java/lang/Object", "hashCode", "()I") {
 *         return slot_int(object_identity_hash(t, argument_object(args, 0)));
 *     }
 *
 * - The descriptor is a string literal, and must match in full. So if a JDK changes a method's parameters, it gets an
 *   UnsatisfiedLinkError and not the wrong function. tests/unit/bindings_test.c looks up every row in each JDK.
 * - BUILTIN_IN and BUILTIN_ALIAS_IN first name the releases that have the method, if not all do.
 * - args[0] is the receiver, or a static method's first parameter; a long or double takes two slots.
 * - The caller opens no HANDLE_SCOPE, and ignores the result if an exception is pending.
 * - A builtin wins over a library's function and over RegisterNatives. */
#pragma once

#include "base/release.h"
#include "heap/handles.h"
#include "model/hooks.h"

typedef struct {
    const char *holder, *name, *descriptor;
    Builtin *function;
    Releases releases;
} BuiltinEntry;

extern const BuiltinEntry __start_builtins[], __stop_builtins[]; /* NOLINT: the linker's names for the section. */

#define BUILTIN_PASTE(a, b) a##b
#define BUILTIN_ENTRY_NAME(counter) BUILTIN_PASTE(builtin_entry_, counter)

/* Binds one more method to a function that is already declared. */
#define BUILTIN_ALIAS_IN(releases, function, holder, name, descriptor)                                   \
    __attribute__((used, section("builtins"), aligned(8))) static const BuiltinEntry BUILTIN_ENTRY_NAME( \
        __COUNTER__) = {holder, name, "" descriptor, function, releases}
#define BUILTIN_ALIAS(...) BUILTIN_ALIAS_IN(ALL_RELEASES, __VA_ARGS__)

/* Followed by the body, which has `t` and `args`. */
#define BUILTIN_IN(releases, function, holder, name, descriptor)    \
    static Builtin function;                                        \
    BUILTIN_ALIAS_IN(releases, function, holder, name, descriptor); \
    static Slot function(UNUSED Thread *t, UNUSED Slot *args)
#define BUILTIN(...) BUILTIN_IN(ALL_RELEASES, __VA_ARGS__)

#define NO_RESULT ((Slot){.l = 0}) /* Of a void method, and of one that has thrown. */

static inline Object *argument_object(const Slot *args, int index) { return ref_decode(args[index].ref); }
static inline Handle argument_handle(Slot *args, int index) { return (Handle){&args[index].ref}; }

Builtin builtin_nothing; /* For registerNatives and its like. */

Builtin *builtin_find(const Method *method); /* NULL if there is none. */
