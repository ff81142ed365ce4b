#include "jdk/foreign/call_shape.h"

#include "classfile/descriptor.h"
#include "link/dynamic.h"
#include "model/code_cache.h"

#include <stdio.h>

#define KEY_BYTES_PER_MOVE 24

static CallShapesLock lock; /* Guards the table, and the making of stubs. */
static Table methods;       /* From key_of. */

static Symbol *key_of(const CallShape *shape, const Symbol *descriptor, bool is_static) {
    SCRATCH_ARENA(scratch);
    char *moves = arena_allocate(&scratch, shape->move_count * KEY_BYTES_PER_MOVE + 1), *end = moves;
    for (const Move *move = shape->moves; move < shape->moves + shape->move_count; move++)
        end += sprintf(end, " %x%x%x.%x.%x", move->source, move->target, move->type, move->slot, (unsigned)move->place);
    return symbol_permanent(arena_format(&scratch, "%s %d%c%d%d%d%d%d %d %d %d%s", descriptor->text, is_static,
                                         shape->result_type, shape->is_jni, shape->is_builtin, shape->is_critical,
                                         shape->may_allocate, shape->may_copy, shape->buffered_count,
                                         shape->buffered[0], shape->buffered[1], moves));
}

static Method *method_new(const CallShape *shape, Symbol *descriptor, bool is_static) {
    Arena *arena = &boot_loader->lifetime->arena;
    CallShape *copy = arena_copy(arena, shape, sizeof *shape);
    if (shape->move_count) copy->moves = arena_copy(arena, shape->moves, shape->move_count * sizeof(Move));
    Method *method = ARENA_NEW(arena, Method);
    *method = (Method){
        .entry = arch_enter_interpreter,
        .holder = known.MethodHandle,
        .name = SYMBOL("linkToNative"),
        .descriptor = descriptor,
        .shape = copy,
        .table_index = -1,
        .access = (is_static ? ACC_STATIC : 0) | ACC_NATIVE | ACC_FINAL | ACC_SYNTHETIC,
        .annotations = ANNOTATION_HIDDEN,
        .argument_slots = descriptor_parameter_slots(descriptor->text) + !is_static,
        .kind = METHOD_DOWNCALL,
        .result_type = shape->result_type,
    };
    return method;
}

Method *call_shape_method(const CallShape *shape, const char *descriptor, bool is_static) {
    Symbol *erased = dynamic_erase(descriptor), *key = key_of(shape, erased, is_static);
    LOCK_SCOPE(&lock);
    Method *method = table_get(&methods, key);
    if (!method) {
        method = method_new(shape, erased, is_static);
        table_put(&methods, key, method);
    }
    return method;
}

const void *call_shape_stub(Method *method) {
    LOCK_SCOPE(&lock);
    if (method->entry != arch_enter_interpreter) return method->entry;
    SCRATCH_ARENA(scratch);
    Assembler a = {.arena = &scratch};
    stub_generate(&a, method);
    uint8_t *stub = code_cache_allocate(NULL, a.size);
    if (stub) assembler_copy_to(&a, stub);
    STORE_RELEASE(method->entry, stub ?: arch_interpreter_stub);
    return method->entry;
}
