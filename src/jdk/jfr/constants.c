#include "jdk/jfr/constants.h"

#include "base/hash.h"
#include "base/os.h"
#include "link/inner_classes.h"
#include "model/module.h"
#include "model/well_known.h"
#include "runtime/classes.h"
#include "runtime/java_thread.h"
#include "runtime/named_fields.h"
#include "runtime/strings.h"
#include "thread/stack_walk.h"

#include <string.h>
#include <sys/prctl.h>

#define MOST_STACK_DEPTH 2048
#define NATIVE_NAME_BYTES 16

static int stack_depth = 64;
static uint64_t unloadings; /* In the key of whatever is known by an address that may be used again. */
static bool is_unloading;

typedef struct {
    Buffer bytes;
    ConstantList parts;
} Draft;

static void draft_free(Draft *draft) {
    VECTOR_FREE(&draft->bytes);
    VECTOR_FREE(&draft->parts);
}

#define DRAFT(name) __attribute__((cleanup(draft_free))) Draft name = {0}

static void add_reference(Draft *draft, Constant *constant) {
    buffer_add_number(&draft->bytes, constant_id(constant));
    if (constant) VECTOR_PUSH(&draft->parts, constant);
}

static void add_int(Draft *draft, int64_t value) { buffer_add_number(&draft->bytes, (uint32_t)value); }

/* A symbol, or a name such as that of a collection's cause. */
static Constant *constant_of_text(const RecordType *type, const char *text) {
    uint64_t key = hash_text((uint64_t)type->id, text);
    Constant *found = store_find_constant(key);
    if (found) return found;
    DRAFT(draft);
    buffer_add_text(&draft.bytes, text);
    return store_add_constant(key, type, &draft.bytes, &draft.parts);
}

static void add_fields(Draft *draft, const RecordType *type, int first, const FieldValue *values);

static void add_field(Draft *draft, const RecordField *field, const FieldValue *values) {
    const FieldValue *value = values;
    while (value->name && strcmp(value->name, field->name) != 0) value++;
    const char *type = field->type_name;
    if (field->is_array) {
        add_int(draft, 0);
    } else if (field->is_constant) {
        add_reference(draft, value->text ? constant_of_text(field->type, value->text) : value->constant);
    } else if (strcmp(type, "long") == 0) {
        buffer_add_number(&draft->bytes, (uint64_t)(value->name ? value->number : INT64_MIN));
    } else if (strcmp(type, "int") == 0) {
        add_int(draft, value->name ? value->number : INT32_MIN);
    } else if (strcmp(type, "short") == 0) {
        add_int(draft, (uint16_t)value->number);
    } else if (strcmp(type, "boolean") == 0 || strcmp(type, "byte") == 0) {
        buffer_add_byte(&draft->bytes, (uint8_t)value->number);
    } else if (strcmp(type, "java.lang.String") == 0) {
        buffer_add_text(&draft->bytes, value->text);
    } else if (strcmp(type, "float") == 0) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)value->real}, sizeof bits);
        buffer_add(&draft->bytes, &(uint32_t){__builtin_bswap32(bits)}, sizeof bits);
    } else {
        ASSERT(field->type->field_count > 0);
        add_fields(draft, field->type, 0, values);
    }
}

static void add_fields(Draft *draft, const RecordType *type, int first, const FieldValue *values) {
    for (int i = first; i < type->field_count; i++) add_field(draft, &type->fields[i], values);
}

void record_event(const RecordType *type, int64_t start_nanos, int64_t end_nanos, const FieldValue *values) {
    DRAFT(draft);
    buffer_begin_record(&draft.bytes, type->id);
    buffer_add_number(&draft.bytes, (uint64_t)store_ticks(start_nanos));
    bool has_duration = type->field_count > 1 && strcmp(type->fields[1].name, "duration") == 0;
    if (has_duration) buffer_add_number(&draft.bytes, (uint64_t)(end_nanos - start_nanos));
    add_fields(&draft, type, 1 + has_duration, values);
    buffer_end_record(&draft.bytes, 0);
    store_add_event(draft.bytes.items, draft.bytes.count);
}

static Constant *make(uint64_t key, const RecordType *type, const FieldValue *values) {
    DRAFT(draft);
    add_fields(&draft, type, 0, values);
    return store_add_constant(key, type, &draft.bytes, &draft.parts);
}

/* The values are computed only if the constant is new. */
#define CONSTANT_OF(key, type_name, ...) \
    (store_find_constant(key) ?: make(key, RECORD_TYPE(type_name), FIELD_VALUES(__VA_ARGS__)))

/* A lifetime may start with its loader's record, so the address alone is not enough. */
static uint64_t key_of(char kind, const void *record, const Lifetime *lifetime) {
    return hash_word((lifetime->is_permanent ? 0 : unloadings + 1) << 8 | (uint8_t)kind, (uintptr_t)record);
}

static const char *text_of(Arena *scratch, const Object *string) {
    return string ? string_to_utf8(scratch, string) : NULL;
}

static uint64_t hash_string(uint64_t seed, const Object *string) {
    if (!string) return seed;
    const Object *value = object_load_ref(string, offsets.String_value);
    return hash_content(seed, ARRAY_DATA(value, char), (size_t)array_length(value));
}

static Constant *constant_of_group(const Object *group) {
    TRY(group);
    SCRATCH_ARENA(scratch);
    Constant *parent = constant_of_group(BOUND_REF(group, ThreadGroup_parent));
    const Object *name = BOUND_REF(group, ThreadGroup_name);
    uint64_t key = hash_string(hash_word('G', constant_id(parent)), name);
    return CONSTANT_OF(key, "jdk.types.ThreadGroup", {"parent", .constant = parent},
                       {"name", .text = text_of(&scratch, name)});
}

static Constant *constant_of_virtual_group(void) {
    return CONSTANT_OF(hash_word('V', 0), "jdk.types.ThreadGroup", {"name", .text = "VirtualThreads"});
}

static Constant *make_thread(uint64_t key, const Object *thread) {
    SCRATCH_ARENA(scratch);
    bool is_virtual = java_thread_is_virtual(thread);
    const Thread *record = is_virtual ? NULL : java_thread_record(thread);
    const char *name = text_of(&scratch, java_thread_name(thread));
    Constant *group = is_virtual ? constant_of_virtual_group() : constant_of_group(java_thread_group(thread));
    return make(key, RECORD_TYPE("java.lang.Thread"),
                FIELD_VALUES({"osName", .text = is_virtual ? NULL : name},
                             {"osThreadId", .number = record ? record->native_id : 0}, {"javaName", .text = name},
                             {"javaThreadId", .number = java_thread_id(thread)}, {"group", .constant = group},
                             {"virtual", .number = is_virtual}));
}

/* A thread that gets another name, or its id in the kernel, becomes another constant. */
Constant *constant_of_thread(const Object *thread) {
    TRY(thread);
    const Thread *record = java_thread_is_virtual(thread) ? NULL : java_thread_record(thread);
    uint64_t seed = hash_word(record && record->native_id ? 'T' : 't', (uint64_t)java_thread_id(thread));
    uint64_t key = hash_string(seed, java_thread_name(thread));
    return store_find_constant(key) ?: make_thread(key, thread);
}

Constant *constant_of_current_thread(void) {
    const Thread *t = TRY(current_thread);
    if (t->current) return constant_of_thread(ref_decode(t->current));
    char name[NATIVE_NAME_BYTES + 1] = "";
    prctl(PR_GET_NAME, name);
    uint64_t key = hash_text(hash_word('N', (uint64_t)t->native_id), name);
    return CONSTANT_OF(key, "java.lang.Thread", {"osName", .text = name}, {"osThreadId", .number = t->native_id},
                       {"javaThreadId", .number = 0});
}

Constant *constant_of_loader(const Loader *loader) {
    TRY(loader);
    uint64_t key = key_of('L', loader, loader->lifetime);
    if (loader == boot_loader) return CONSTANT_OF(key, "jdk.types.ClassLoader", {"name", .text = "bootstrap"});
    if (is_unloading && !loader->lifetime->is_permanent) return store_find_constant(key);
    SCRATCH_ARENA(scratch);
    const Object *object = loader_object(loader);
    return CONSTANT_OF(key, "jdk.types.ClassLoader", {"type", .constant = constant_of_class(object_class(object))},
                       {"name", .text = text_of(&scratch, BOUND_REF(object, ClassLoader_name))});
}

static Constant *constant_of_module(const Module *module) {
    uint64_t key = key_of('M', module, module->loader->lifetime);
    return CONSTANT_OF(key, "jdk.types.Module", {"name", .text = module->name}, {"version", .text = module->version},
                       {"location", .text = module->location},
                       {"classLoader", .constant = constant_of_loader(module->loader)});
}

static Constant *constant_of_package(const Package *package) {
    TRY(package && package->name->length);
    const Module *module = package->module;
    uint64_t key = key_of('P', package, module->loader->lifetime);
    return CONSTANT_OF(key, "jdk.types.Package", {"name", .text = package->name->text},
                       {"module", .constant = constant_of_module(module)},
                       {"exported", .number = package->is_exported || module->is_open || !module->name});
}

static const char *name_of(Arena *scratch, const Class *type) {
    return type->is_hidden ? class_external_name(scratch, type) : type->name->text;
}

Constant *constant_of_class(const Class *type) {
    TRY(type);
    SCRATCH_ARENA(scratch);
    uint64_t key = key_of('C', type, type->lifetime);
    return CONSTANT_OF(key, "java.lang.Class", {"classLoader", .constant = constant_of_loader(type->loader)},
                       {"name", .text = name_of(&scratch, type)},
                       {"package", .constant = constant_of_package(type->package)},
                       {"modifiers", .number = class_modifiers((Class *)type)}, {"hidden", .number = type->is_hidden});
}

Constant *constant_of_method(const Method *method) {
    TRY(method);
    uint64_t key = key_of('m', method, method->holder->lifetime);
    return CONSTANT_OF(key, "jdk.types.Method", {"type", .constant = constant_of_class(method->holder)},
                       {"name", .text = method->name->text}, {"descriptor", .text = method->descriptor->text},
                       {"modifiers", .number = method->access},
                       {"hidden", .number = method->holder->is_hidden || method->annotations & ANNOTATION_HIDDEN});
}

static void add_frame(Draft *draft, const CapturedFrame *frame) {
    static const char kinds[][16] = {[IN_INTERPRETER] = "Interpreted",
                                     [IN_BASELINE_CODE] = "JIT compiled",
                                     [IN_OPTIMIZED_CODE] = "JIT compiled",
                                     [IN_INLINED_CODE] = "Inlined",
                                     [IN_NATIVE_METHOD] = "Native"};
    const MethodBody *body = meta_pointer(frame->body);
    add_reference(draft, constant_of_method(meta_pointer(frame->method)));
    add_int(draft, body ? bytecode_line(body->bytecode, frame->bci) : -1);
    add_int(draft, frame->bci);
    add_reference(draft, constant_of_text(RECORD_TYPE("jdk.types.FrameType"), kinds[frame->whereabouts]));
}

Constant *constant_of_stack(const CapturedStack *stack) {
    TRY(stack->count);
    uint64_t key = hash_word(unloadings << 8 | 'S', stack->is_cut);
    for (const CapturedFrame *frame = stack->frames; frame < stack->frames + stack->count; frame++)
        key = hash_word(key, (uint64_t)(frame->body ?: frame->method) << 32 | frame->bci << 8 | frame->whereabouts);
    Constant *found = store_find_constant(key);
    if (found) return found;
    DRAFT(draft);
    buffer_add_byte(&draft.bytes, stack->is_cut);
    add_int(&draft, stack->count);
    for (int i = 0; i < stack->count; i++) add_frame(&draft, &stack->frames[i]);
    return store_add_constant(key, RECORD_TYPE("jdk.types.StackTrace"), &draft.bytes, &draft.parts);
}

Constant *constant_of_own_stack(const Thread *t, int skipped, FrameTest *is_skipped, const void *context) {
    enum { MOST_SKIPPED = 32 };
    static CapturedFrame frames[MOST_STACK_DEPTH + MOST_SKIPPED];
    int depth = constants_stack_depth();
    skipped = MIN(MAX(skipped, 0), MOST_SKIPPED);
    CapturedStack stack = {.frames = frames, .capacity = depth + (is_skipped ? MOST_SKIPPED : skipped)};
    capture_stopped(t, &stack);
    while (is_skipped && skipped < MIN(stack.count, MOST_SKIPPED) &&
           is_skipped(meta_pointer(frames[skipped].method), context))
        skipped++;
    int count = MAX(stack.count - skipped, 0);
    return constant_of_stack(
        &(CapturedStack){frames + skipped, MIN(count, depth), depth, stack.is_cut || count > depth});
}

void constants_set_stack_depth(int frames) { STORE_WHOLE(stack_depth, MIN(MAX(frames, 1), MOST_STACK_DEPTH)); }
int constants_stack_depth(void) { return LOAD_WHOLE(stack_depth); }

void constants_begin_unloading(void) { is_unloading = true; }

void constants_end_unloading(void) {
    unloadings += is_unloading;
    is_unloading = false;
}
