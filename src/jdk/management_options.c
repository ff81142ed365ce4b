/* HotSpotDiagnosticMXBean's view of the flags. */
#include "inspect/live_flags.h"
#include "jdk/management.h"
#include "jdk/native.h"
#include "runtime/strings.h"

#include <string.h>

enum { TYPE_BOOLEAN = 1, TYPE_STRING, TYPE_LONG, TYPE_DOUBLE };
enum { ORIGIN_DEFAULT = 1, ORIGIN_COMMAND_LINE, ORIGIN_MANAGEMENT, ORIGIN_ERGONOMIC = 6 };

/* Libraries work out the sizes of objects from these flags of HotSpot's. Here they cannot vary. */
static bool yes = true;
static int64_t object_alignment = OBJECT_ALIGNMENT;
#define FACT(label, flag_kind, place) \
    { .name = label, .kind = flag_kind, .value = place, .default_value = place }
static const Flag facts[] = {
    FACT("UseCompressedOops", FLAG_BOOL, &yes),
    FACT("UseCompressedClassPointers", FLAG_BOOL, &yes),
    FACT("CompactStrings", FLAG_BOOL, &yes),
    FACT("ObjectAlignmentInBytes", FLAG_INT, &object_alignment),
};

jint management_option_count(void) { return flag_count() + (jint)COUNT_OF(facts); }

static Flag option_at(int index) { return index < flag_count() ? flag_at(index) : facts[index - flag_count()]; }

/* -1 if there is none. */
static int option_index(const Object *name) {
    SCRATCH_ARENA(scratch);
    const char *text = string_to_utf8(&scratch, name);
    for (int i = 0; i < management_option_count(); i++)
        if (strcmp(option_at(i).name, text) == 0) return i;
    return -1;
}

jobjectArray management_option_names(JNIEnv *env) {
    VM_ENTRY(env);
    jobjectArray names = jni_local(t, TRY(array_of(t, known.String, management_option_count())));
    for (int i = 0; i < management_option_count(); i++) {
        const Object *name = TRY(string_from_c(t, option_at(i).name));
        array_store_ref(jni_object(names), i, name);
    }
    return names;
}

static MAY_THROW bool describe(Thread *t, Flag flag, OptionRecord *record) {
    switch (flag.kind) {
    case FLAG_BOOL: *record = (OptionRecord){.type = TYPE_BOOLEAN, .value.z = *(bool *)flag.value}; break;
    case FLAG_INT:
    case FLAG_SIZE: *record = (OptionRecord){.type = TYPE_LONG, .value.j = *(int64_t *)flag.value}; break;
    case FLAG_DOUBLE: *record = (OptionRecord){.type = TYPE_DOUBLE, .value.d = *(double *)flag.value}; break;
    case FLAG_TEXT: {
        const char *text = *(const char **)flag.value;
        *record = (OptionRecord){.type = TYPE_STRING};
        if (text) record->value.l = jni_local(t, TRY(native_platform_string(t, text)));
    }
    }
    record->is_writable = flag_is_writable(&flag);
    record->origin = flag_was_changed(&flag)         ? ORIGIN_MANAGEMENT
                     : flag.is_given                 ? ORIGIN_COMMAND_LINE
                     : flag_has_default_value(&flag) ? ORIGIN_DEFAULT
                                                     : ORIGIN_ERGONOMIC;
    record->is_external = true;
    record->name = jni_local(t, TRY(string_from_c(t, flag.name)));
    return true;
}

/* Describes those named, or all, and returns how many exist. */
jint management_options(JNIEnv *env, jobjectArray names, OptionRecord *records, jint capacity) {
    VM_ENTRY(env);
    jint found = 0, count = names ? array_length(jni_object(names)) : management_option_count();
    for (jint i = 0; i < MIN(count, capacity); i++) {
        int index = names ? option_index(array_load_ref(jni_object(names), i)) : i;
        if (index < 0) continue;
        TRY(describe(t, option_at(index), &records[i]));
        found++;
    }
    return found;
}

/* The JDK has checked that the flag is writable, and that the value has its type. */
void management_set_option(JNIEnv *env, jstring name, jvalue value) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    Flag flag = option_at(option_index(jni_object(name)));
    const char *text = flag.kind == FLAG_TEXT ? native_platform_text(t, &scratch, jni_object(value.l))
                       : value.z              ? "true"
                                              : "false";
    const char *problem = text ? flag_change(&scratch, flag.name, text) : NULL;
    if (problem) throw_new(t, ILLEGAL_ARGUMENT, "%s", problem);
}
