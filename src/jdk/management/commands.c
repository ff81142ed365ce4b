/* HotSpotDiagnosticMXBean.dumpHeap, and the DiagnosticCommand MBean, which offers jcmd's commands that only report. */
#include "base/text_stream.h"
#include "inspect/heap_dump.h"
#include "jdk/jni/native.h"
#include "jdk/management/management.h"
#include "runtime/strings.h"

#include <stdlib.h>
#include <string.h>

jint management_dump_heap(JNIEnv *env, jstring path, jboolean of_live_only) {
    VM_ENTRY(env);
    if (!path) return throw_null_pointer(t);
    SCRATCH_ARENA(scratch);
    int error = heap_dump_write(t, TRY(native_platform_text(t, &scratch, jni_object(path))), of_live_only);
    if (error) throw_new(t, "java/io/IOException", "%s", strerror(error));
    return error ? -1 : 0;
}

static bool is_offered(const Command *command) {
    return command && !(command->traits & (COMMAND_IS_OPERATION | COMMAND_IS_NOT_FOR_JMX));
}

jobjectArray management_command_names(JNIEnv *env) {
    VM_ENTRY(env);
    int32_t count = 0;
    for (size_t i = 0; command_at(i); i++) count += is_offered(command_at(i));
    jobjectArray names = jni_local(t, TRY(array_of(t, known.String, count)));
    for (size_t i = 0, next = 0; command_at(i); i++) {
        if (!is_offered(command_at(i))) continue;
        const Object *name = TRY(string_from_c(t, command_at(i)->name));
        array_store_ref(jni_object(names), (int32_t)next++, name);
    }
    return names;
}

/* `line` starts with its name. */
static MAY_THROW const Command *offered_command(Thread *t, const Object *line) {
    SCRATCH_ARENA(scratch);
    char *text = line ? string_to_utf8(&scratch, line) : arena_allocate(&scratch, 1);
    const Command *command = command_find(strsep(&text, " "), false);
    if (is_offered(command)) return command;
    throw_new(t, ILLEGAL_ARGUMENT, "Unknown diagnostic command");
    return NULL;
}

void management_describe_commands(JNIEnv *env, jobjectArray names, CommandRecord *records) {
    VM_ENTRY(env);
    for (int32_t i = 0; i < array_length(jni_object(names)); i++) {
        const Command *command = offered_command(t, array_load_ref(jni_object(names), i));
        if (!command) return;
        records[i] = (CommandRecord){.name = command->name,
                                     .summary = command->summary,
                                     .impact = "",
                                     .permission_class = "java.lang.management.ManagementPermission",
                                     .permission_name = "control",
                                     .argument_count = command->usage != NULL,
                                     .is_enabled = true};
    }
}

/* One record stands for all of a command's words. */
void management_describe_arguments(JNIEnv *env, jstring name, ArgumentRecord *records) {
    VM_ENTRY(env);
    const Command *command = offered_command(t, jni_object(name));
    if (command && command->usage)
        *records =
            (ArgumentRecord){.name = "arguments", .meaning = command->usage, .type = "STRING SET", .is_repeated = true};
}

jstring management_run_command(JNIEnv *env, jstring line) {
    VM_ENTRY(env);
    TRY(offered_command(t, jni_object(line)));
    SCRATCH_ARENA(scratch);
    GatheredText output;
    FILE *out = text_stream_open(&output);
    bool succeeded = out && command_run_line(t, string_to_utf8(&scratch, jni_object(line)), out);
    if (out) fclose(out);
    jstring result = succeeded ? jni_local(t, string_from_utf8(t, output.text, output.length)) : NULL;
    if (!output.text)
        throw_out_of_memory(t, "Out of native memory for a command's output");
    else if (!succeeded)
        throw_new(t, ILLEGAL_ARGUMENT, "%s", output.text);
    free(output.text);
    return result;
}

/* The set of commands never changes. */
void management_notify_of_commands(UNUSED JNIEnv *env, UNUSED jboolean is_wanted) {}
