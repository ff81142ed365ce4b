/* JVMTI: methods and fields.
 *
 * A redefinition keeps each Method, and so its ID. A frame that still runs other code than the Method now has gets the
 * ID of a stand-in: a copy of the Method that describes the old code, and which nothing calls. */
#include "base/events.h"
#include "classfile/descriptor.h"
#include "classfile/revise.h"
#include "heap/roots.h"
#include "jdk/jvmti/functions.h"

#include <string.h>

/* jvmti_lock guards these two. */
static Table stand_ins; /* From an obsolete MethodBody. */
static Table unloaded;  /* The IDs whose classes are gone, until their addresses serve other methods. */

static void forget_stand_ins(const Class *type) {
    VECTOR(const void *) bodies = {0};
    TABLE_FOR_EACH(&stand_ins, entry) {
        if (((const Method *)entry->value)->holder != type) continue;
        table_put(&unloaded, entry->value, &unloaded);
        VECTOR_PUSH(&bodies, entry->key);
    }
    for (uint32_t i = 0; i < bodies.count; i++) table_remove(&stand_ins, bodies.items[i]);
    VECTOR_FREE(&bodies);
}

static void follow_classes(const Event *event) {
    if (event->kind == EVENT_CLASS_LOADED && LOAD_RECHECKED_BY(jvmti_lock, unloaded.count)) {
        LOCK_SCOPE(&jvmti_lock);
        const Class *type = event->loaded.type;
        for (int i = 0; i < type->method_count; i++) table_remove(&unloaded, &type->methods[i]);
    } else if (event->kind == EVENT_CLASS_UNLOADED) {
        LOCK_SCOPE(&jvmti_lock);
        const Class *type = event->unloaded.type;
        for (int i = 0; i < type->method_count; i++) table_put(&unloaded, &type->methods[i], &unloaded);
        forget_stand_ins(type);
    }
}

void jvmti_track_methods(void) {
    static EventReader reader = {.read = follow_classes};
    static bool is_tracking;
    if (!LOAD_GUESS(is_tracking) && COMPARE_AND_SET(is_tracking, false, true)) events_subscribe(&reader);
}

bool jvmti_method_is_valid(const Method *method) {
    if (!method || (uintptr_t)method > INT32_MAX) return false;
    LOCK_SCOPE(&jvmti_lock);
    return !table_get(&unloaded, method);
}

bool jvmti_body_is_current(const MethodBody *body) {
    const Class *holder = body->method->holder;
    return !method_body_is_obsolete(body) ||
           classfile_same_code(body->pool->file, holder->file, (int)(body->method - holder->methods));
}

/* The old version then lasts as long as the class, since the agent may keep the ID. */
static Method *stand_in_for(MethodBody *body) {
    LOCK_SCOPE(&jvmti_lock);
    Method *method = table_get(&stand_ins, body);
    if (method) return method;
    Lifetime *lifetime = body->method->holder->lifetime;
    root_add(&lifetime->roots, class_mirror(pool_keeper(body->pool)));
    method = arena_copy(&lifetime->arena, body->method, sizeof *method);
    method->info = method_body_info(body);
    method->body = body;
    table_put(&stand_ins, body, method);
    table_remove(&unloaded, method);
    return method;
}

jmethodID jvmti_frame_method(Method *method, MethodBody *body) {
    jvmti_track_methods();
    return (jmethodID)(!body || jvmti_body_is_current(body) ? method : stand_in_for(body));
}

static bool is_stand_in(const Method *method) {
    return method->kind == METHOD_BYTECODE && method->body && method->body->method != method;
}

static const ClassFile *file_of(const Method *method) {
    return is_stand_in(method) ? method->body->pool->file : method->holder->file;
}

/* Frames run an old class's code with its subroutines inlined. */
const Bytecode *jvmti_method_code(Method *method) {
    bool is_rewritten = method->kind == METHOD_BYTECODE && file_of(method)->major < JAVA_7 &&
                        LOAD_ACQUIRE(method->holder->state) != CLASS_LOADED;
    return is_rewritten ? method_body(method)->bytecode : meta_pointer(TRY(method->info)->bytecode);
}

static bool has_name(const Class *type, const char *name, size_t length) {
    return type && type->name->length == length && memcmp(type->name->text, name, length) == 0;
}

bool jvmti_is_named(const Class *type, const char *name, size_t length) {
    for (int depth = 0; depth < DISPLAY_DEPTH; depth++)
        if (has_name(meta_pointer(type->display[depth]), name, length)) return true;
    CLASS_FOR_EACH_SECONDARY(type, entry) {
        if (has_name(meta_pointer(entry->type), name, length)) return true;
    }
    return false;
}

bool jvmti_fits_descriptor(const Object *object, const char *descriptor) {
    if (!object) return true;
    size_t length = (size_t)(descriptor_next(descriptor) - descriptor), trim = *descriptor == 'L';
    return jvmti_is_named(object_class(object), descriptor + trim, length - 2 * trim);
}

/* Methods. */

/* Declares `method`. */
#define METHOD_ENTRY(env, id)          \
    JVMTI_ENTRY_IN(env, WHEN_STARTED); \
    Method *method = jni_method(id);   \
    JVMTI_REQUIRE(jvmti_method_is_valid(method), INVALID_METHODID)

#define REQUIRE_NOT_NATIVE(method) JVMTI_REQUIRE(!((method)->access & ACC_NATIVE), NATIVE_METHOD)

MAY_GC static jvmtiError get_method_name(jvmtiEnv *env, jmethodID id, char **name, char **signature, char **generic) {
    METHOD_ENTRY(env, id);
    JVMTI_TRY(jvmti_give_text(name, method->name->text));
    JVMTI_TRY(jvmti_give_text(signature, method->descriptor->text));
    Attributes attributes = method->info ? method->info->attributes : 0;
    return jvmti_give_text(generic, jvmti_attribute_text(file_of(method), attributes, ATTRIBUTE_Signature));
}

/* Defines a function that checks `requirement` and then stores one value. */
#define METHOD_FUNCTION(name, Type, requirement, value)                        \
    MAY_GC static jvmtiError name(jvmtiEnv *env, jmethodID id, Type *result) { \
        METHOD_ENTRY(env, id);                                                 \
        requirement;                                                           \
        JVMTI_REQUIRE(result, NULL_POINTER);                                   \
        *result = (value);                                                     \
        return JVMTI_ERROR_NONE;                                               \
    }

static int max_locals_of(Method *method) {
    const Bytecode *code = jvmti_method_code(method);
    return code ? code->max_locals : 0;
}

METHOD_FUNCTION(get_method_class, jclass, (void)0, jni_local_class(t, method->holder))
METHOD_FUNCTION(get_method_modifiers, jint, (void)0, method->access)
METHOD_FUNCTION(get_max_locals, jint, REQUIRE_NOT_NATIVE(method), max_locals_of(method))
METHOD_FUNCTION(get_arguments_size, jint, REQUIRE_NOT_NATIVE(method), method->argument_slots)
METHOD_FUNCTION(is_native, jboolean, (void)0, (method->access & ACC_NATIVE) != 0)
METHOD_FUNCTION(is_synthetic, jboolean, JVMTI_NEEDS(env, can_get_synthetic_attribute),
                (method->access & ACC_SYNTHETIC) != 0)
METHOD_FUNCTION(is_obsolete, jboolean, (void)0, is_stand_in(method))

MAY_GC static jvmtiError get_location(jvmtiEnv *env, jmethodID id, jlocation *start, jlocation *end) {
    METHOD_ENTRY(env, id);
    REQUIRE_NOT_NATIVE(method);
    JVMTI_REQUIRE(start && end, NULL_POINTER);
    const Bytecode *code = jvmti_method_code(method);
    *start = code ? 0 : -1;
    *end = code ? code->length - 1 : -1;
    return JVMTI_ERROR_NONE;
}

MAY_GC static jvmtiError get_bytecodes(jvmtiEnv *env, jmethodID id, jint *count, unsigned char **bytes) {
    METHOD_ENTRY(env, id);
    JVMTI_NEEDS(env, can_get_bytecodes);
    REQUIRE_NOT_NATIVE(method);
    JVMTI_REQUIRE(count && bytes, NULL_POINTER);
    const Bytecode *code = jvmti_method_code(method);
    *count = code ? code->length : 0;
    return jvmti_give(bytes, code ? code->bytes : NULL, (size_t)*count);
}

static Bytes code_table(Method *method, AttributeKind kind) {
    const Bytecode *code = jvmti_method_code(method);
    return code ? attribute_find(code->attributes, kind) : (Bytes){0};
}

MAY_GC static jvmtiError get_lines(jvmtiEnv *env, jmethodID id, jint *count, jvmtiLineNumberEntry **result) {
    METHOD_ENTRY(env, id);
    JVMTI_NEEDS(env, can_get_line_numbers);
    REQUIRE_NOT_NATIVE(method);
    JVMTI_REQUIRE(count && result, NULL_POINTER);
    Bytes table = code_table(method, ATTRIBUTE_LineNumberTable);
    JVMTI_REQUIRE(table.data, ABSENT_INFORMATION);
    VECTOR(jvmtiLineNumberEntry) lines = {0};
    for (uint32_t at = 2; at < table.length; at += LINE_ENTRY_BYTES)
        VECTOR_PUSH(&lines, ((jvmtiLineNumberEntry){read_u16(table.data + at), read_u16(table.data + at + 2)}));
    return JVMTI_GIVE_VECTOR(count, result, &lines);
}

/* The entry that has the same scope and slot, or NULL. */
static const uint8_t *generic_entry(Bytes types, const uint8_t *variable) {
    for (uint32_t at = 2; at < types.length; at += VARIABLE_ENTRY_BYTES) {
        const uint8_t *entry = types.data + at;
        if (read_u32(entry) == read_u32(variable) && read_u16(entry + 8) == read_u16(variable + 8)) return entry;
    }
    return NULL;
}

/* javac writes no table for a method that has no variables. */
static bool names_variables(const Class *type) {
    for (int i = 0; i < type->method_count; i++)
        if (code_table(&type->methods[i], ATTRIBUTE_LocalVariableTable).data) return true;
    return false;
}

MAY_GC static jvmtiError get_variables(jvmtiEnv *env, jmethodID id, jint *count, jvmtiLocalVariableEntry **result) {
    METHOD_ENTRY(env, id);
    JVMTI_NEEDS(env, can_access_local_variables);
    REQUIRE_NOT_NATIVE(method);
    JVMTI_REQUIRE(count && result, NULL_POINTER);
    Bytes table = code_table(method, ATTRIBUTE_LocalVariableTable);
    Bytes types = code_table(method, ATTRIBUTE_LocalVariableTypeTable);
    JVMTI_REQUIRE(table.data || names_variables(method->holder), ABSENT_INFORMATION);
    const Constants *constants = &file_of(method)->constants;
    SCRATCH_ARENA(scratch);
    *count = table.data ? read_u16(table.data) : 0;
    jvmtiLocalVariableEntry *variables = ARENA_ARRAY(&scratch, jvmtiLocalVariableEntry, *count);
    for (int i = 0; i < *count; i++) {
        const uint8_t *entry = table.data + 2 + i * VARIABLE_ENTRY_BYTES, *generic = generic_entry(types, entry);
        jvmtiLocalVariableEntry *variable = &variables[i];
        *variable = (jvmtiLocalVariableEntry){read_u16(entry), read_u16(entry + 2), .slot = read_u16(entry + 8)};
        JVMTI_TRY(jvmti_give_text(&variable->name, constant_utf8(constants, read_u16(entry + 4))->text));
        JVMTI_TRY(jvmti_give_text(&variable->signature, constant_utf8(constants, read_u16(entry + 6))->text));
        if (generic)
            JVMTI_TRY(
                jvmti_give_text(&variable->generic_signature, constant_utf8(constants, read_u16(generic + 6))->text));
    }
    return jvmti_give(result, variables, (size_t)*count * sizeof *variables);
}

/* Fields. */

/* Declares `field`. */
#define FIELD_ENTRY(env, type, id)                   \
    JVMTI_ENTRY_IN(env, WHEN_STARTED);               \
    JVMTI_REQUIRE(jvmti_class(type), INVALID_CLASS); \
    const Field *field = jni_field(id);              \
    JVMTI_REQUIRE(field && (uintptr_t)field <= INT32_MAX, INVALID_FIELDID)

MAY_GC static jvmtiError get_field_name(jvmtiEnv *env, jclass type, jfieldID id, char **name, char **signature,
                                        char **generic) {
    FIELD_ENTRY(env, type, id);
    JVMTI_TRY(jvmti_give_text(name, field->name->text));
    JVMTI_TRY(jvmti_give_text(signature, field->descriptor->text));
    const ClassFile *file = field->holder->file;
    Attributes attributes = file->fields[field - field->holder->fields].attributes;
    return jvmti_give_text(generic, jvmti_attribute_text(file, attributes, ATTRIBUTE_Signature));
}

#define FIELD_FUNCTION(name, Type, requirement, value)                                     \
    MAY_GC static jvmtiError name(jvmtiEnv *env, jclass type, jfieldID id, Type *result) { \
        FIELD_ENTRY(env, type, id);                                                        \
        requirement;                                                                       \
        JVMTI_REQUIRE(result, NULL_POINTER);                                               \
        *result = (value);                                                                 \
        return JVMTI_ERROR_NONE;                                                           \
    }

FIELD_FUNCTION(get_field_class, jclass, (void)0, jni_local_class(t, field->holder))
FIELD_FUNCTION(get_field_modifiers, jint, (void)0, field->access)
FIELD_FUNCTION(is_field_synthetic, jboolean, JVMTI_NEEDS(env, can_get_synthetic_attribute),
               (field->access & ACC_SYNTHETIC) != 0)

void jvmti_add_member_functions(jvmtiInterface_1 *functions) {
    functions->GetMethodName = get_method_name;
    functions->GetMethodDeclaringClass = get_method_class;
    functions->GetMethodModifiers = get_method_modifiers;
    functions->GetMaxLocals = get_max_locals;
    functions->GetArgumentsSize = get_arguments_size;
    functions->IsMethodNative = is_native;
    functions->IsMethodSynthetic = is_synthetic;
    functions->IsMethodObsolete = is_obsolete;
    functions->GetMethodLocation = get_location;
    functions->GetBytecodes = get_bytecodes;
    functions->GetLineNumberTable = get_lines;
    functions->GetLocalVariableTable = get_variables;
    functions->GetFieldName = get_field_name;
    functions->GetFieldDeclaringClass = get_field_class;
    functions->GetFieldModifiers = get_field_modifiers;
    functions->IsFieldSynthetic = is_field_synthetic;
}
