/* HotSpotDiagnosticMXBean's view of the flags. */
#include "inspect/live_flags.h"
#include "jdk/jni/native.h"
#include "jdk/management/management.h"
#include "runtime/strings.h"

enum { TYPE_BOOLEAN = 1, TYPE_STRING, TYPE_LONG, TYPE_DOUBLE };
enum { ORIGIN_DEFAULT = 1, ORIGIN_COMMAND_LINE, ORIGIN_MANAGEMENT, ORIGIN_ERGONOMIC = 6 };

jint management_option_count(void) {
    SCRATCH_ARENA(scratch);
    return (jint)flags_all(&scratch).count;
}

jobjectArray management_option_names(JNIEnv *env) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    FlagList all = flags_all(&scratch);
    jobjectArray names = jni_local(t, TRY(array_of(t, known.String, (int32_t)all.count)));
    for (int32_t i = 0; i < (int32_t)all.count; i++) {
        const Object *name = TRY(string_from_c(t, all.items[i].name));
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
    SCRATCH_ARENA(scratch);
    FlagList all = names ? (FlagList){0} : flags_all(&scratch);
    jint found = 0, count = names ? array_length(jni_object(names)) : (jint)all.count;
    for (jint i = 0; i < MIN(count, capacity); i++) {
        Flag flag = names ? (Flag){0} : all.items[i];
        if (names && !flag_find(&scratch, string_to_utf8(&scratch, array_load_ref(jni_object(names), i)), &flag))
            continue;
        TRY(describe(t, flag, &records[i]));
        found++;
    }
    return found;
}

/* The JDK has checked that the flag is writable, and that the value has its type. */
void management_set_option(JNIEnv *env, jstring name, jvalue value) {
    VM_ENTRY(env);
    SCRATCH_ARENA(scratch);
    Flag flag;
    ASSERT(flag_find(&scratch, string_to_utf8(&scratch, jni_object(name)), &flag));
    const char *text = flag.kind == FLAG_TEXT ? native_platform_text(t, &scratch, jni_object(value.l))
                       : value.z              ? "true"
                                              : "false";
    const char *problem = text ? flag_change(&scratch, flag.name, text) : NULL;
    if (problem) throw_new(t, ILLEGAL_ARGUMENT, "%s", problem);
}
