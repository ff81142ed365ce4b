#include "link/event_classes.h"

#include "base/hash.h"
#include "base/release.h"
#include "classfile/opcodes.h"

#include <string.h>

#define ADDED_FIELDS 3

static const struct {
    char name[16], descriptor[4];
} added_methods[] = {
    {"begin", "()V"}, {"end", "()V"}, {"commit", "()V"}, {"isEnabled", "()Z"}, {"shouldCommit", "()Z"}};

#define ADDED_CONSTANTS (2 * (ADDED_FIELDS + COUNT_OF(added_methods)) + 1)

typedef struct {
    ClassFile *file;
    uint8_t *tags;
    uint32_t *words;
    MemberInfo *fields, *methods;
} Copy;

static void *copy_with_room(Arena *arena, const void *items, size_t count, size_t more, size_t item_bytes) {
    void *copy = arena_allocate(arena, (count + more) * item_bytes);
    return count ? memcpy(copy, items, count * item_bytes) : copy;
}

static Copy copy_file(Arena *arena, const ClassFile *file) {
    const Constants *constants = &file->constants;
    Copy copy = {arena_copy(arena, file, sizeof *file),
                 copy_with_room(arena, constants->tags, constants->count, ADDED_CONSTANTS, sizeof(uint8_t)),
                 copy_with_room(arena, constants->words, constants->count, ADDED_CONSTANTS, sizeof(uint32_t)),
                 copy_with_room(arena, file->fields, file->field_count, ADDED_FIELDS, sizeof(MemberInfo)),
                 copy_with_room(arena, file->methods, file->method_count, COUNT_OF(added_methods), sizeof(MemberInfo))};
    copy.file->constants.tags = copy.tags;
    copy.file->constants.words = copy.words;
    copy.file->fields = copy.fields;
    copy.file->methods = copy.methods;
    copy.file->content_hash = hash_word(file->content_hash, ADDED_CONSTANTS);
    return copy;
}

static uint16_t add_text(Copy *copy, const char *text) {
    uint16_t index = copy->file->constants.count++;
    copy->tags[index] = CONSTANT_Utf8;
    copy->words[index] = meta_ref(symbol_permanent(text));
    return index;
}

static MemberInfo make_member(Copy *copy, uint16_t access, const char *name, const char *descriptor) {
    MemberInfo member = {.access = access | ACC_SYNTHETIC, .name = add_text(copy, name)};
    member.descriptor = add_text(copy, descriptor);
    return member;
}

static bool declares(const ClassFile *file, const char *name, const char *descriptor) {
    bool is_method = *descriptor == '(';
    const MemberInfo *members = is_method ? file->methods : file->fields;
    for (int i = 0; i < (is_method ? file->method_count : file->field_count); i++)
        if (strcmp(constant_utf8(&file->constants, members[i].name)->text, name) == 0 &&
            strcmp(constant_utf8(&file->constants, members[i].descriptor)->text, descriptor) == 0)
            return true;
    return false;
}

static void add_field(Copy *copy, uint16_t access, const char *name, const char *descriptor) {
    copy->fields[copy->file->field_count++] = make_member(copy, ACC_PRIVATE | access, name, descriptor);
}

static void add_idle_method(Arena *arena, Copy *copy, const char *name, const char *descriptor) {
    bool is_void = strcmp(descriptor, "()V") == 0;
    Bytecode *code = bytecode_new(arena, &(Bytecode){.max_stack = 1, .max_locals = 1, .length = is_void ? 1 : 2});
    code->bytes[0] = OP_iconst_0;
    code->bytes[code->length - 1] = is_void ? OP_return : OP_ireturn;
    MemberInfo method = make_member(copy, ACC_PUBLIC, name, descriptor);
    method.bytecode = meta_ref(code);
    copy->methods[copy->file->method_count++] = method;
}

/* Its methods are final so that no program overrides them, but the added ones must. */
static const ClassFile *open_methods(Arena *arena, const ClassFile *file) {
    Copy copy = copy_file(arena, file);
    for (int i = 0; i < file->method_count; i++) copy.methods[i].access &= ~ACC_FINAL;
    return copy.file;
}

static bool has_room(const ClassFile *file) {
    return MAX(file->constants.count, MAX(file->field_count, file->method_count)) <= UINT16_MAX - (int)ADDED_CONSTANTS;
}

/* java.base cannot name a class of jdk.jfr. */
static const char *settings_type(const Loader *loader) {
    return loader == boot_loader ? "Ljava/lang/Object;" : jdk_release.event_settings_type;
}

const ClassFile *event_class_complete(Arena *arena, const ClassFile *file, const Loader *loader) {
    if (loader == boot_loader && constant_text(&file->constants, file->this_class) == SYMBOL("jdk/jfr/Event"))
        return open_methods(arena, file);
    const char *settings = jdk_release.event_settings_field;
    if (file->access & ACC_ABSTRACT || !has_room(file) || declares(file, settings, settings_type(loader)) ||
        declares(file, "startTime", "J") || declares(file, "duration", "J"))
        return file;
    Copy copy = copy_file(arena, file);
    add_text(&copy, "Code"); /* For classfile_unparse. */
    add_field(&copy, ACC_STATIC, settings, settings_type(loader));
    add_field(&copy, ACC_TRANSIENT, "startTime", "J");
    add_field(&copy, ACC_TRANSIENT, "duration", "J");
    for (size_t i = 0; i < COUNT_OF(added_methods); i++)
        if (!declares(file, added_methods[i].name, added_methods[i].descriptor))
            add_idle_method(arena, &copy, added_methods[i].name, added_methods[i].descriptor);
    return copy.file;
}

const Field *event_class_settings(const Class *type) {
    TRY(class_is_event(type->super));
    const Field *field = class_declared_field(type, SYMBOL(jdk_release.event_settings_field), NULL);
    return field && field->access & ACC_STATIC && field->access & ACC_SYNTHETIC && field->type == 'L' ? field : NULL;
}
