/* Finding the code of a native method: a builtin, else a function with its JNI name in a library. */
#include "base/utf8.h"
#include "classfile/descriptor.h"
#include "jdk/builtins.h"
#include "jdk/jni/locals.h"
#include "jdk/jni/native.h"
#include "jdk/jni/output_tap.h"
#include "jdk/jvmti/agents.h"
#include "jdk/jvmti/jvmti.h"
#include "link/loading.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ESCAPE_BYTES 6 /* _0xxxx */

static const char *jdk_library_folder;
static void *libjava;

void *native_open_jdk_library(const char *name) {
    SCRATCH_ARENA(scratch);
    return dlopen(arena_format(&scratch, "%s/%s", jdk_library_folder, name), RTLD_LAZY);
}

const char *native_initialize(const char *library_folder) {
    jdk_library_folder = library_folder;
    libjava = native_open_jdk_library("libjava.so");
    return libjava ? NULL : dlerror();
}

Object *native_platform_string(Thread *t, const char *text) {
    const char *end = text;
    while (*end > 0) end++;
    if (!*end) return string_from_c(t, text);

    jstring (*decode)(JNIEnv *, const char *) = dlsym(libjava, "JNU_NewStringPlatform");
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    safe_region_enter(t);
    jstring decoded = decode(jni_env(t), text);
    safe_region_leave(t);
    Object *string = jni_object(decoded);
    local_frame_close(t, &frame);
    return string;
}

char *native_platform_text(Thread *t, Arena *scratch, Object *string) {
    char *(*encode)(JNIEnv *, jstring, jboolean *) = dlsym(libjava, "JNU_GetStringPlatformChars");
    LocalFrame frame;
    local_frame_open(t, &frame, false);
    jstring local = jni_local(t, string);
    safe_region_enter(t);
    char *encoded = encode(jni_env(t), local, NULL);
    safe_region_leave(t);
    local_frame_close(t, &frame);
    char *text = arena_format(scratch, "%s", TRY(encoded));
    free(encoded);
    return text;
}

Slot builtin_nothing(UNUSED Thread *t, UNUSED Slot *args) { return NO_RESULT; }

Builtin *builtin_find(const Method *method) {
    if (method->holder->loader != boot_loader) return NULL;
    for (const BuiltinEntry *entry = __start_builtins; entry != __stop_builtins; entry++) {
        if (entry->name[0] == method->name->text[0] && strcmp(entry->name, method->name->text) == 0 &&
            strcmp(entry->holder, method->holder->name->text) == 0 &&
            strcmp(entry->descriptor, method->descriptor->text) == 0 && release_is_in(entry->releases))
            return entry->function;
    }
    return NULL;
}

/* Appends a part of a JNI name ("Resolving Native Method Names"), and returns its end. NULL if the part has none,
 * because a digit would be read as an escape. */
static char *mangle(char *out, const char *text, const char *end) {
    bool follows_separator = true;
    while (text < end) {
        unsigned unit = (uint16_t)utf8_next(&text, end); /* Names are in the modified form. */
        if (follows_separator && unit >= '0' && unit <= '3') return NULL;
        follows_separator = unit == '/';
        if (unit - '0' < 10 || (unit | 0x20) - 'a' < 26)
            *out++ = (char)unit;
        else if (unit == '/')
            *out++ = '_';
        else if (unit == '_' || unit == ';' || unit == '[')
            out = stpcpy(out, unit == '_' ? "_1" : unit == ';' ? "_2" : "_3");
        else
            out += sprintf(out, "_0%04x", unit);
    }
    *out = '\0';
    return out;
}

/* Writes the short name and the long one, as far as they exist, and returns how many do. */
static int jni_names(Arena *scratch, const Method *method, const char *names[2]) {
    const Symbol *holder = method->holder->name, *name = method->name, *descriptor = method->descriptor;
    size_t most_bytes = sizeof "Java____" + ESCAPE_BYTES * ((size_t)holder->length + name->length + descriptor->length);
    char *text = arena_allocate(scratch, most_bytes);
    char *end = TRY(mangle(stpcpy(text, "Java_"), holder->text, holder->text + holder->length));
    end = TRY(mangle(stpcpy(end, "_"), name->text, name->text + name->length));
    names[0] = arena_format(scratch, "%s", text);
    names[1] = text;
    return mangle(stpcpy(end, "__"), descriptor->text + 1, descriptor_result(descriptor->text) - 1) ? 2 : 1;
}

/* The newer findNative also checks that the method's module has native access, and may warn or throw. */
static MAY_THROW bool find_in_loader(Thread *t, const Method *method, const char *name, void **function) {
    HANDLE_SCOPE(t);
    const Class *holder = method->holder;
    Handle entry = handle_new(t, TRY(string_from_c(t, name)));
    Slot address;
    if (binding_exists(ClassLoader_findNative)) {
        TRY(call_method(t, bound_method(known.ClassLoader, ClassLoader_findNative),
                        ARGS(slot_object(loader_object(holder->loader)), slot_handle(entry)), &address));
    } else {
        const Object *java_name = TRY(string_from_utf8(t, method->name->text, method->name->length));
        TRY(call_method(t, bound_method(known.ClassLoader, ClassLoader_findNativeFor),
                        ARGS(slot_object(loader_object(holder->loader)), slot_object(class_mirror(holder)),
                             slot_handle(entry), slot_object(java_name)),
                        &address));
    }
    *function = (void *)address.l;
    return true;
}

/* NULL with nothing pending if no library has it. */
MAY_GC static void *find_function(Thread *t, const Method *method) {
    SCRATCH_ARENA(scratch);
    const char *names[2];
    int count = jni_names(&scratch, method, names);
    const Loader *loader = method->holder->loader;
    void *function = NULL;
    if (loader == boot_loader) {
        NATIVE_SCOPE(t); /* dlsym waits while another thread runs a library's constructors. */
        for (int i = 0; i < count && !function; i++) function = dlsym(libjava, names[i]);
    }
    for (int i = 0; i < count && !function; i++) TRY(find_in_loader(t, method, names[i], &function));
    for (int i = 0; i < count && !function; i++) function = agents_find_symbol(t, names[i]);
    return function;
}

/* What an agent has left under the old name of a native method that it has renamed; NULL if there is none. */
static const Method *wrapper_of(const Method *native) {
    const char *name = jvmti_strip_native_prefixes(native->name->text);
    if (name == native->name->text) return NULL;
    const Method *wrapper =
        TRY(class_declared_method(native->holder, symbol_find(name, strlen(name)), native->descriptor));
    return wrapper->kind == METHOD_NATIVE ? NULL : wrapper;
}

Method *native_behind_wrapper(const Method *wrapper) {
    const Class *type = wrapper->holder;
    for (Method *method = type->methods; method != type->methods + type->method_count; method++)
        if (method->kind == METHOD_NATIVE && wrapper_of(method) == wrapper) return method;
    return NULL;
}

void *native_find_in_libraries(Thread *t, const Method *method) {
    const Method *wrapper = wrapper_of(method);
    void *function = find_function(t, method);
    if (!function && wrapper && !exception_is_pending(t)) function = find_function(t, wrapper);
    if (function || exception_is_pending(t)) return function;
    SCRATCH_ARENA(scratch);
    throw_new(t, "java/lang/UnsatisfiedLinkError", "'%s'", method_external_name(&scratch, method));
    return NULL;
}

void *native_bind_builtin(Method *method) {
    void *builtin = TRY(builtin_find(wrapper_of(method) ?: method) ?: output_tap_find(method));
    method->is_builtin = true;
    STORE_RELEASE(method->native, builtin);
    return builtin;
}

void *native_bind(Thread *t, Method *method) {
    void *function = native_bind_builtin(method);
    if (function) return function;
    function = jvmti_bind_native(t, method, TRY(native_find_in_libraries(t, method)));
    STORE_RELEASE(method->native, function);
    return function;
}

void native_register(Thread *t, Method *method, void *function) {
    if (!native_bind_builtin(method))
        STORE_RELEASE(method->native, function ? jvmti_bind_native(t, method, function) : NULL);
}
