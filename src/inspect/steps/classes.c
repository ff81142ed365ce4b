/* The method area as a recording shows it: the program's classes, their constant pools, statics and code. */
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "classfile/slot_types.h"
#include "inspect/explain/paths.h"
#include "inspect/steps/numbers.h"
#include "inspect/steps/recording.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "runtime/fields.h"

#include <string.h>

#define MOST_CONSTANTS 120

typedef struct {
    const Class *type; /* NULL once it is unloaded. */
    Table methods;     /* From a MethodBody to its RecordedMethod. */
    uint32_t source;
    uint64_t fingerprint; /* Of what was last recorded; 0 until then. */
} RecordedClass;

static RecordedClass classes[MOST_CLASSES];
static uint32_t class_count, method_count;
static Table by_class;
static Arena kept;

void classes_add(const Class *type) {
    if (class_count == MOST_CLASSES) return;
    classes[class_count].type = type;
    table_put(&by_class, type, &classes[class_count++]);
}

void classes_remove(const Class *type) {
    RecordedClass *recorded = table_get(&by_class, type);
    if (recorded) recorded->type = NULL;
    table_remove(&by_class, type);
}

bool classes_have(const Class *type) { return table_get(&by_class, type) != NULL; }

const char *loader_text(Arena *arena, const Object *loader) {
    const char *name = loader ? type_text(arena, object_class(loader)) : "Bootstrap";
    for (const char *mark = strpbrk(name, ".$"); mark && mark[1] > '9'; mark = strpbrk(name, ".$")) name = mark + 1;
    return name;
}

static const char *real_text(Arena *arena, uint64_t bits, bool is_float) {
    Slot value = {.l = (int64_t)bits};
    char text[40];
    real_format(text, sizeof text, is_float ? value.f : value.d, is_float);
    return arena_format(arena, "%s", text);
}

/* A number needs no resolving, so it shows with its instruction and not in the pool. NULL for any other entry. */
static const char *number_describe(Arena *arena, const Constants *constants, int index) {
    switch (constant_tag(constants, index)) {
    case CONSTANT_Integer: return arena_format(arena, "%d", (int32_t)constants->words[index]);
    case CONSTANT_Long: return arena_format(arena, "%ld", (int64_t)constant_wide(constants, index));
    case CONSTANT_Float: return real_text(arena, constants->words[index], true);
    case CONSTANT_Double: return real_text(arena, constant_wide(constants, index), false);
    default: return NULL;
    }
}

/* NULL for an entry that only serves others. */
static const char *constant_describe(Arena *arena, const Constants *constants, int index) {
    switch (constant_tag(constants, index)) {
    case CONSTANT_Class: return name_with_dots(arena, constant_text(constants, index));
    case CONSTANT_String: return arena_format(arena, "\"%.60s\"", constant_text(constants, index)->text);
    case CONSTANT_Fieldref:
    case CONSTANT_Methodref:
    case CONSTANT_InterfaceMethodref: {
        const char *holder = constant_text(constants, constant_first(constants, index))->text,
                   *slash = strrchr(holder, '/');
        return arena_format(arena, "%s.%s%s", slash ? slash + 1 : holder, constant_member_name(constants, index)->text,
                            constant_tag(constants, index) == CONSTANT_Fieldref ? "" : "()");
    }
    default: return NULL;
    }
}

static void write_constants(Json *json, Arena *scratch, const ConstantPool *pool) {
    const Constants *constants = &pool->file->constants;
    json_open(json, "pool", '[');
    for (int index = 1, shown = 0; index < constants->count && shown < MOST_CONSTANTS; index++) {
        const char *text = constant_describe(scratch, constants, index);
        if (!text) continue;
        shown++;
        const void *resolved = meta_pointer(LOAD_ACQUIRE(pool->resolved[index]));
        json_open(json, NULL, '{');
        json_number(json, "index", index);
        json_text(json, "text", text);
        json_bool(json, "resolved", resolved);
        if (resolved && constants->tags[index] == CONSTANT_Class)
            json_text(json, "loader", loader_text(scratch, loader_object(((const Class *)resolved)->loader)));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_statics(Json *json, const Class *type) {
    json_open(json, "statics", '[');
    for (const Field *field = type->fields; field != type->fields + type->field_count; field++) {
        if (!(field->access & ACC_STATIC) || type->state == CLASS_LOADED) continue;
        json_open(json, NULL, '{');
        json_text(json, "name", field->name->text);
        value_write(json, "value", field->type, field_read(field, class_mirror(type)));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void record_class(RecordedClass *recorded, uint32_t number) {
    static const char *const states[] = {"loaded", "linked", "initializing", "failed", "initialized"};
    SCRATCH_ARENA(scratch);
    const Class *type = recorded->type;
    Json *json = entry_begin();
    json_text(json, "name", type_text(&scratch, type));
    json_text(json, "state", states[type->state]);
    json_open(json, "loaders", '['); /* Its own, then the parents. */
    const Object *loader = loader_object(type->loader);
    for (int i = 0; loader && i < 8; i++, loader = object_load_ref(loader, offsets.ClassLoader_parent))
        json_text(json, NULL, loader_text(&scratch, loader));
    json_text(json, NULL, loader_text(&scratch, NULL));
    json_close(json, ']');
    write_statics(json, type);
    write_constants(json, &scratch, type->pool);
    entry_end('c', number);
}

/* Changes whenever the class's entry would, which spares most steps the writing of it. */
static uint64_t fingerprint_of(const Class *type) {
    uint64_t print = type->state + 1u;
    for (int index = 1; index < type->pool->file->constants.count; index++) print += 8 * !!type->pool->resolved[index];
    for (const Field *field = type->fields; field != type->fields + type->field_count; field++)
        if (field->access & ACC_STATIC)
            print = fingerprint_add(print, (uint64_t)field_read(field, class_mirror(type)).l);
    return fingerprint_add(print, objects_epoch());
}

void classes_record(void) {
    for (uint32_t i = 0; i < class_count; i++) {
        RecordedClass *recorded = &classes[i];
        if (!recorded->type) entry_remove('c', i + 1);
        if (!recorded->type || recorded->fingerprint == fingerprint_of(recorded->type)) continue;
        recorded->fingerprint = fingerprint_of(recorded->type);
        record_class(recorded, i + 1);
    }
}

static const char *instruction_text(Arena *arena, const MethodBody *body, const Instruction *instruction) {
    Opcode written = body->bytecode->bytes[instruction->bci];
    const OpcodeInfo *info = &opcode_info[written == OP_wide ? instruction->opcode : written];
    const Constants *constants = &body->pool->file->constants;
    int index = instruction->index;
    if (written == OP_invokedynamic)
        return arena_format(arena, "%s #%d %s", info->name, index, constant_member_name(constants, index)->text);
    if (info->bytes == 1 || (info->effects & SWITCHES)) return info->name;
    if (info->effects & BRANCHES) return arena_format(arena, "%s %d", info->name, instruction->target);
    if (instruction->opcode == OP_iinc) return arena_format(arena, "%s %d, %d", info->name, index, instruction->value);
    if (info->effects & (LOADS | STORES)) return arena_format(arena, "%s %d", info->name, index);
    if (written == OP_newarray)
        return arena_format(arena, "%s %s", info->name, primitive_name("ZCFDBSIJ"[(instruction->value - 4) & 7]));
    if (written == OP_bipush || written == OP_sipush)
        return arena_format(arena, "%s %d", info->name, instruction->value);
    const char *operand = constant_describe(arena, constants, index) ?: number_describe(arena, constants, index);
    return arena_format(arena, "%s #%d %s", info->name, index, operand ?: "");
}

static void write_variables(Json *json, const MethodBody *body) {
    Bytes table = attribute_find(body->bytecode->attributes, ATTRIBUTE_LocalVariableTable);
    json_open(json, "variables", '[');
    for (uint32_t at = 2; at + VARIABLE_ENTRY_BYTES <= table.length; at += VARIABLE_ENTRY_BYTES) {
        const uint8_t *entry = table.data + at;
        json_open(json, NULL, '{');
        json_number(json, "start", read_u16(entry));
        json_number(json, "end", read_u16(entry) + read_u16(entry + 2));
        json_text(json, "name", constant_utf8(&body->pool->file->constants, read_u16(entry + 4))->text);
        json_text(json, "descriptor", constant_utf8(&body->pool->file->constants, read_u16(entry + 6))->text);
        json_number(json, "slot", read_u16(entry + 8));
        json_close(json, '}');
    }
    json_close(json, ']');
}

const RecordedMethod *method_record(const MethodBody *body) {
    RecordedClass *holder = table_get(&by_class, body->method->holder);
    RecordedMethod *method = table_get(&holder->methods, body);
    if (method) return method;
    if (!holder->methods.count) holder->source = source_record(holder->type);
    table_put(&holder->methods, body, method = ARENA_NEW(&kept, RecordedMethod));
    *method =
        (RecordedMethod){++method_count, slot_types(&kept, &body->pool->file->constants, body->bytecode,
                                                    body->method->descriptor->text, method_is_static(body->method))};

    SCRATCH_ARENA(scratch);
    Json *json = entry_begin();
    json_text(json, "name",
              arena_format(&scratch, "%s.%s", type_text(&scratch, holder->type), body->method->name->text));
    json_number(json, "source", holder->source);
    write_variables(json, body);
    json_open(json, "code", '[');
    for (int bci = 0; bci < body->bytecode->length;) {
        Instruction instruction = instruction_decode(body->bytecode, bci);
        json_open(json, NULL, '{');
        json_number(json, "bci", bci);
        json_number(json, "line", bytecode_line(body->bytecode, bci));
        json_text(json, "text", instruction_text(&scratch, body, &instruction));
        json_close(json, '}');
        bci = instruction.next;
    }
    json_close(json, ']');
    entry_end('m', method->number);
    return method;
}
