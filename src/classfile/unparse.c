/* From a ClassFile back to bytes (JVMS 4.1). */
#include "classfile/put.h"
#include "classfile/revise.h"

enum { NAME_Code = ATTRIBUTE_KINDS, NAME_BootstrapMethods, NAME_Record, NAME_COUNT };

#define AS_TEXT(name) #name,
static const char *const attribute_names[NAME_COUNT] = {KEPT_ATTRIBUTES(AS_TEXT) "Code", "BootstrapMethods", "Record"};

typedef struct {
    ClassWriter writer;
    ByteList out;
    const ClassFile *file;
    uint16_t names[NAME_COUNT]; /* The pool has the name of each attribute that the file had. */
} Unparser;

static void add_u16(Unparser *u, uint16_t value) { put_u16(&u->writer, &u->out, value); }
static void add_u32(Unparser *u, uint32_t value) { put_u32(&u->writer, &u->out, value); }
static void add_bytes(Unparser *u, const void *data, size_t bytes) { put_bytes(&u->writer, &u->out, data, bytes); }

static void add_indices(Unparser *u, const uint16_t *indices, uint16_t count) {
    add_u16(u, count);
    for (int i = 0; i < count; i++) add_u16(u, indices[i]);
}

static void add_utf8(Unparser *u, int index) {
    const Symbol *text = constant_utf8(&u->file->constants, index);
    add_u16(u, text->length);
    add_bytes(u, text->text, text->length);
    for (int name = 0; name < NAME_COUNT; name++)
        if (strcmp(text->text, attribute_names[name]) == 0) u->names[name] = (uint16_t)index;
}

static void add_constant(Unparser *u, int index) {
    const Constants *constants = &u->file->constants;
    put_u8(&u->writer, &u->out, constants->tags[index]);
    switch (constants->tags[index]) {
    case CONSTANT_Utf8: return add_utf8(u, index);
    case CONSTANT_Long:
    case CONSTANT_Double: add_u32(u, constants->words[index + 1]); __attribute__((fallthrough));
    case CONSTANT_Integer:
    case CONSTANT_Float: return add_u32(u, constants->words[index]);
    case CONSTANT_Class:
    case CONSTANT_String:
    case CONSTANT_MethodType: return add_u16(u, constant_first(constants, index));
    case CONSTANT_MethodHandle: put_u8(&u->writer, &u->out, (uint8_t)constant_first(constants, index)); break;
    default: add_u16(u, constant_first(constants, index));
    }
    add_u16(u, constant_second(constants, index));
}

/* Returns where its content starts. */
static uint32_t begin_attribute(Unparser *u, int name) {
    add_u16(u, u->names[name]);
    add_u32(u, 0);
    return u->out.count;
}

static void end_attribute(Unparser *u, uint32_t start) {
    uint32_t length = __builtin_bswap32(u->out.count - start);
    memcpy(u->out.items + start - sizeof length, &length, sizeof length);
}

/* The caller adds `others` more. */
static void add_attributes(Unparser *u, Attributes attributes, int others) {
    int count = others;
    for (AttributeKind kind = 0; kind < ATTRIBUTE_KINDS; kind++) count += attribute_find(attributes, kind).data != NULL;
    add_u16(u, (uint16_t)count);
    for (AttributeKind kind = 0; kind < ATTRIBUTE_KINDS; kind++) {
        Bytes content = attribute_find(attributes, kind);
        if (!content.data) continue;
        uint32_t start = begin_attribute(u, kind);
        add_bytes(u, content.data, content.length);
        end_attribute(u, start);
    }
}

static void add_code(Unparser *u, const Bytecode *code) {
    uint32_t start = begin_attribute(u, NAME_Code);
    add_u16(u, code->max_stack);
    add_u16(u, code->max_locals);
    add_u32(u, code->length);
    add_bytes(u, code->bytes, code->length);
    add_u16(u, code->handler_count);
    for (int i = 0; i < code->handler_count; i++) {
        const Handler *handler = &bytecode_handlers(code)[i];
        add_u16(u, handler->start);
        add_u16(u, handler->end);
        add_u16(u, handler->target);
        add_u16(u, handler->catch_type);
    }
    add_attributes(u, code->attributes, 0);
    end_attribute(u, start);
}

static void add_members(Unparser *u, const MemberInfo *members, uint16_t count, bool have_access) {
    add_u16(u, count);
    for (int i = 0; i < count; i++) {
        const MemberInfo *member = &members[i];
        if (have_access) add_u16(u, member->access);
        add_u16(u, member->name);
        add_u16(u, member->descriptor);
        add_attributes(u, member->attributes, member->bytecode != 0);
        if (member->bytecode) add_code(u, meta_pointer(member->bytecode));
    }
}

static void add_class_attributes(Unparser *u) {
    const ClassFile *file = u->file;
    bool has_record = file->is_record || file->component_count;
    add_attributes(u, file->attributes, (file->bootstrap_count > 0) + has_record);
    if (file->bootstrap_count) {
        uint32_t start = begin_attribute(u, NAME_BootstrapMethods);
        add_u16(u, file->bootstrap_count);
        for (int i = 0; i < file->bootstrap_count; i++) {
            add_u16(u, file->bootstraps[i].method_handle);
            add_indices(u, file->bootstraps[i].arguments, file->bootstraps[i].argument_count);
        }
        end_attribute(u, start);
    }
    if (has_record) {
        uint32_t start = begin_attribute(u, NAME_Record);
        add_members(u, file->components, file->component_count, false);
        end_attribute(u, start);
    }
}

static void add_constants(Unparser *u) {
    for (int i = 1; i < u->file->constants.count; i++)
        if (u->file->constants.tags[i] != CONSTANT_Unusable) add_constant(u, i);
}

Bytes classfile_unparse_constants(Arena *scratch, const ClassFile *file) {
    Unparser u = {.writer.scratch = scratch, .file = file};
    add_constants(&u);
    return (Bytes){u.out.items, u.out.count};
}

Bytes classfile_unparse(Arena *scratch, const ClassFile *file) {
    Unparser u = {.writer.scratch = scratch, .file = file};
    add_u32(&u, MAGIC);
    add_u16(&u, file->minor);
    add_u16(&u, file->major);
    add_u16(&u, file->constants.count);
    add_constants(&u);
    add_u16(&u, file->access);
    add_u16(&u, file->this_class);
    add_u16(&u, file->super_class);
    add_indices(&u, file->interfaces, file->interface_count);
    add_members(&u, file->fields, file->field_count, true);
    add_members(&u, file->methods, file->method_count, true);
    add_class_attributes(&u);
    return (Bytes){u.out.items, u.out.count};
}
