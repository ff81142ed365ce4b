/* An object's id is its reference, and a class's that of its mirror. A text's id is an address in the method area:
 * that of its symbol, or of the class or field for which it is made up. */
#include "inspect/heap_dump.h"

#include "base/file.h"
#include "base/flags.h"
#include "engine/contexts.h"
#include "gc/gc.h"
#include "heap/roots.h"
#include "inspect/hprof.h"
#include "link/loading.h"
#include "model/well_known.h"
#include "runtime/java_thread.h"
#include "runtime/virtual_thread.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"
#include "thread/threads.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EMPTY_TRACE 1 /* Where an object was allocated is not known. */
#define ID_BYTES sizeof(Ref)
#define NO_FRAME_NUMBER UINT32_MAX
enum { LINE_UNKNOWN = -1, LINE_NATIVE = -3 };

typedef struct {
    Thread *record; /* NULL if it is virtual. */
    Ref object;
} DumpedThread;

typedef struct {
    RefVisitor visitor;
    Hprof file;
    Arena scratch;
    Table texts;   /* The symbols that have been written. */
    Table serials; /* Of classes. */
    VECTOR(const Class *) classes;
    VECTOR(DumpedThread) threads;
    Arena view;        /* Of the parked thread that is being written. */
    VECTOR(Ref) found; /* By `visitor`. */
} Dump;

#define FOR_EACH_DECLARED(type, field) \
    for (const Field *field = (type)->fields; field != (type)->fields + (type)->field_count; field++)

static bool is_static(const Field *field) { return field->access & ACC_STATIC; }
static Ref class_id(const Class *type) { return type ? *type->mirror : 0; }
static Ref ref_at(const Object *object, uint32_t offset) { return FIELD(object, Ref, offset); }
static uint32_t thread_serial(uint32_t index) { return index + 1; }
static uint32_t trace_serial(uint32_t index) { return index + 1 + EMPTY_TRACE; }

/* What the VM holds for a lifetime's classes (they themselves, their constants and call sites) is shown as an array
 * that each of them refers to. Its id is that of no object, since it points into the middle of a mirror. */
static Ref held_array_id(const Lifetime *lifetime) { return class_id(lifetime->classes) + 1; }
static Symbol *held_array_name(void) { return SYMBOL("<resolved_references>"); }

/* The format has no place for a mirror's own fields, so those that hold references are shown as statics. */
static bool is_shown_as_static(const Field *field) { return !is_static(field) && field->type == 'L'; }

static void write_text(Dump *dump, MetaRef id, const char *text) {
    hprof_record(&dump->file, HPROF_STRING, ID_BYTES + strlen(text));
    HPROF_WORDS(&dump->file, id);
    hprof_values(&dump->file, text, strlen(text), 1);
}

static void write_symbol(Dump *dump, Symbol *symbol) {
    if (table_get(&dump->texts, symbol)) return;
    table_put(&dump->texts, symbol, symbol);
    write_text(dump, meta_ref(symbol), symbol->text);
}

static Symbol *source_file(const Class *type) {
    Bytes source = attribute_find(type->file->attributes, ATTRIBUTE_SourceFile);
    return source.data ? constant_utf8(&type->file->constants, read_u16(source.data)) : SYMBOL("Unknown Source");
}

/* Readers turn slashes into dots, so a hidden class's own slash is written as a plus. */
static void write_class_name(Dump *dump, const Class *type) {
    char *name = arena_format(&dump->scratch, "%s", class_external_name(&dump->scratch, type));
    for (char *c = name; *c; c++) *c = *c == '/' ? '+' : *c == '.' ? '/' : *c;
    write_text(dump, meta_ref(type), name);
}

/* It is good until the next call. */
static ExecutionContext context_at(Dump *dump, uint32_t index) {
    DumpedThread thread = dump->threads.items[index];
    if (thread.record) return context_of_platform_thread(thread.record);
    arena_free(&dump->view);
    ExecutionContext context = {0};
    context_find(&dump->view, ref_decode(thread.object), &context);
    return context;
}

static StackWalk walk_at(Dump *dump, uint32_t index) {
    ExecutionContext context = context_at(dump, index);
    return stack_walk_of(&context);
}

static void write_texts(Dump *dump) {
    write_symbol(dump, held_array_name());
    FOR_EACH_DECLARED (known.Class, field)
        if (is_shown_as_static(field))
            write_text(dump, meta_ref(field), arena_format(&dump->scratch, "<%s>", field->name->text));
    for (uint32_t i = 0; i < dump->classes.count; i++) {
        write_class_name(dump, dump->classes.items[i]);
        FOR_EACH_DECLARED (dump->classes.items[i], field) write_symbol(dump, field->name);
    }
    for (uint32_t i = 0; i < dump->threads.count; i++)
        for (StackWalk walk = walk_at(dump, i); stack_walk_next(&walk);) {
            write_symbol(dump, walk.method->name);
            write_symbol(dump, walk.method->descriptor);
            write_symbol(dump, source_file(walk.method->holder));
        }
}

static void write_traces(Dump *dump) {
    Hprof *file = &dump->file;
    uint32_t *first_frames = ARENA_ARRAY(&dump->scratch, uint32_t, dump->threads.count + 1), frames = 1;
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        first_frames[i] = frames;
        for (StackWalk walk = walk_at(dump, i); stack_walk_next(&walk); frames++) {
            const Method *method = walk.method;
            int line = walk.body ? MAX(bytecode_line(walk.body->bytecode, walk.bci), LINE_UNKNOWN) : LINE_NATIVE;
            uint32_t serial = (uint32_t)(uintptr_t)table_get(&dump->serials, method->holder);
            MetaRef source = meta_ref(source_file(method->holder));
            hprof_record(file, HPROF_FRAME, 6 * ID_BYTES);
            HPROF_WORDS(file, frames, meta_ref(method->name), meta_ref(method->descriptor), source, serial,
                        (uint32_t)line);
        }
        first_frames[i + 1] = frames;
    }
    hprof_record(file, HPROF_TRACE, 3 * ID_BYTES);
    HPROF_WORDS(file, EMPTY_TRACE, 0, 0);
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        uint32_t count = first_frames[i + 1] - first_frames[i];
        hprof_record(file, HPROF_TRACE, (3 + (size_t)count) * ID_BYTES);
        HPROF_WORDS(file, trace_serial(i), thread_serial(i), count);
        for (uint32_t frame = first_frames[i]; frame < first_frames[i + 1]; frame++) HPROF_WORDS(file, frame);
    }
}

static uint32_t instance_field_bytes(const Class *type) {
    size_t bytes = 0;
    for (; type; type = type->super)
        FOR_EACH_DECLARED (type, field) bytes += is_static(field) ? 0 : hprof_width(field->type);
    return (uint32_t)bytes;
}

typedef struct {
    MetaRef name;
    char type;
    const void *value;
} Static;

static void write_class(Dump *dump, const Class *type) {
    SCRATCH_ARENA(scratch);
    const Object *mirror = class_mirror(type);
    Ref held = held_array_id(type->lifetime);
    VECTOR(Static) statics = {0};
    uint16_t instance_fields = 0;
    FOR_EACH_DECLARED (type, field) {
        Static entry = {meta_ref(field->name), field->type, (const char *)mirror + field->offset};
        if (is_static(field)) VECTOR_PUSH_IN(&scratch, &statics, entry);
        instance_fields += !is_static(field);
    }
    VECTOR_PUSH_IN(&scratch, &statics, ((Static){meta_ref(held_array_name()), 'L', &held}));
    FOR_EACH_DECLARED (known.Class, field)
        if (is_shown_as_static(field) && ref_at(mirror, field->offset))
            VECTOR_PUSH_IN(&scratch, &statics, ((Static){meta_ref(field), 'L', &FIELD(mirror, Ref, field->offset)}));
    statics.count = MIN(statics.count, UINT16_MAX);

    Hprof *file = &dump->file;
    size_t bytes = 9 * ID_BYTES + 3 * sizeof(uint16_t) + (statics.count + (size_t)instance_fields) * (ID_BYTES + 1);
    for (uint32_t i = 0; i < statics.count; i++) bytes += hprof_width(statics.items[i].type);
    hprof_entry(file, HPROF_CLASS, bytes);
    HPROF_WORDS(file, class_id(type), EMPTY_TRACE, class_id(type->super), ref_encode(loader_object(type->loader)),
                ref_at(mirror, offsets.Class_vm_signers), ref_at(mirror, offsets.Class_vm_protection_domain), 0, 0,
                class_is_array(type) ? 0 : instance_field_bytes(type));
    hprof_u16(file, 0);
    hprof_u16(file, (uint16_t)statics.count);
    for (const Static *entry = statics.items; entry != statics.items + statics.count; entry++) {
        HPROF_WORDS(file, entry->name);
        hprof_u8(file, hprof_type(entry->type));
        hprof_values(file, entry->value, 1, hprof_width(entry->type));
    }
    hprof_u16(file, instance_fields);
    FOR_EACH_DECLARED (type, field) {
        if (is_static(field)) continue;
        HPROF_WORDS(file, meta_ref(field->name));
        hprof_u8(file, hprof_type(field->type));
    }
}

static void write_instance(Hprof *file, const Object *object) {
    const Class *type = object_class(object);
    uint32_t bytes = instance_field_bytes(type);
    hprof_entry(file, HPROF_INSTANCE, 4 * ID_BYTES + bytes);
    HPROF_WORDS(file, ref_encode(object), EMPTY_TRACE, class_id(type), bytes);
    for (; type; type = type->super)
        FOR_EACH_DECLARED (type, field)
            if (!is_static(field))
                hprof_values(file, (const char *)object + field->offset, 1, hprof_width(field->type));
}

/* One of more than 4 GB is cut short, as the format demands. */
static void write_array(Hprof *file, Ref id, const Class *type, const void *elements, size_t length) {
    char primitive = type->component->primitive;
    size_t width = (size_t)1 << type->element_shift, head = 3 * ID_BYTES + (primitive ? 1 : ID_BYTES);
    length = MIN(length, (HPROF_LARGEST_ENTRY - head) / width);
    hprof_entry(file, primitive ? HPROF_PRIMITIVE_ARRAY : HPROF_OBJECT_ARRAY, head + length * width);
    HPROF_WORDS(file, id, EMPTY_TRACE, (uint32_t)length);
    if (primitive)
        hprof_u8(file, hprof_type(primitive));
    else
        HPROF_WORDS(file, class_id(type));
    hprof_values(file, elements, length, width);
}

static void note_found(RefVisitor *visitor, Ref *slot) {
    if (*slot) VECTOR_PUSH(&((Dump *)visitor)->found, *slot);
}

static void write_held_arrays(Dump *dump) {
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next) {
        if (!lifetime->classes) continue;
        dump->found.count = 0;
        root_set_visit(&lifetime->roots, &dump->visitor);
        write_array(&dump->file, held_array_id(lifetime), known.Object->array_class, dump->found.items ?: &(Ref){0},
                    dump->found.count);
    }
}

static void write_frame_root(Dump *dump, Ref object, uint32_t thread, uint32_t frame) {
    hprof_entry(&dump->file, HPROF_ROOT_JAVA_FRAME, 3 * ID_BYTES);
    HPROF_WORDS(&dump->file, object, thread_serial(thread), frame);
}

/* Locals are given to their frames. Operands, handles and locks belong to the thread as a whole. */
static void write_thread_roots(Dump *dump, uint32_t index) {
    ExecutionContext context = context_at(dump, index);
    Table unplaced = {0};
    dump->found.count = 0;
    frames_visit(context.frame, context.base, &dump->visitor, NULL);
    for (HeldLock *held = context.locks; held < context.locks_top; held++) note_found(&dump->visitor, &held->object);
    note_found(&dump->visitor, &context.blocked_on);
    if (dump->threads.items[index].record) thread_visit_record(context.carrier, &dump->visitor);
    for (uint32_t i = 0; i < dump->found.count; i++) table_put(&unplaced, ref_decode(dump->found.items[i]), dump);
    table_put(&unplaced, ref_decode(context.thread), NULL);
    uint32_t frame = 0;
    for (StackWalk walk = stack_walk_of(&context); stack_walk_next(&walk); frame++) {
        write_frame_root(dump, class_id(walk.method->holder), index, frame);
        for (int i = 0; walk.body && i < walk.body->max_locals; i++) {
            const Object *local = stack_walk_local(&walk, i);
            if (!local || !table_get(&unplaced, local)) continue;
            table_put(&unplaced, local, NULL);
            write_frame_root(dump, ref_encode(local), index, frame);
        }
    }
    TABLE_FOR_EACH(&unplaced, entry)
    if (entry->value) write_frame_root(dump, ref_encode(entry->key), index, NO_FRAME_NUMBER);
    table_free(&unplaced);
}

static void write_roots(Dump *dump) {
    Hprof *file = &dump->file;
    for (uint32_t i = 0; i < dump->threads.count; i++) {
        hprof_entry(file, HPROF_ROOT_THREAD, 3 * ID_BYTES);
        HPROF_WORDS(file, dump->threads.items[i].object, thread_serial(i), trace_serial(i));
    }
    for (uint32_t i = 0; i < dump->threads.count; i++) write_thread_roots(dump, i);
    dump->found.count = 0;
    roots_visit_registered(ROOTS_STRONG, &dump->visitor);
    for (uint32_t i = 0; i < dump->found.count; i++) {
        hprof_entry(file, HPROF_ROOT_JNI_GLOBAL, 2 * ID_BYTES);
        HPROF_WORDS(file, dump->found.items[i], 0);
    }
    for (uint32_t i = 0; i < dump->classes.count; i++) {
        if (!dump->classes.items[i]->lifetime->is_permanent) continue;
        hprof_entry(file, HPROF_ROOT_STICKY_CLASS, ID_BYTES);
        HPROF_WORDS(file, class_id(dump->classes.items[i]));
    }
}

static void add_class(Dump *dump, const Class *type) {
    if (type->primitive || !type->mirror || table_get(&dump->serials, type)) return;
    VECTOR_PUSH_IN(&dump->scratch, &dump->classes, type);
    table_put(&dump->serials, type, (void *)(uintptr_t)dump->classes.count);
}

static void add_if_virtual(Object *object, void *context) {
    Dump *dump = context;
    arena_free(&dump->view);
    if (virtual_thread_continuation(object) && context_find(&dump->view, object, &(ExecutionContext){0}))
        VECTOR_PUSH_IN(&dump->scratch, &dump->threads, ((DumpedThread){.object = ref_encode(object)}));
}

/* Readers want the records of each kind together, and all of these before the objects. */
static void write_preamble(Dump *dump) {
    for (const Lifetime *lifetime = lifetimes; lifetime; lifetime = lifetime->next)
        for (const Class *type = lifetime->classes; type; type = type->next_in_lifetime) add_class(dump, type);
    for (Thread *thread = threads; thread; thread = thread->next)
        if (thread->object) VECTOR_PUSH_IN(&dump->scratch, &dump->threads, ((DumpedThread){thread, thread->object}));
    if (class_find_loaded(boot_loader, SYMBOL("java/lang/VirtualThread"))) gc_for_each_object(add_if_virtual, dump);
    write_texts(dump);
    for (uint32_t i = 0; i < dump->classes.count; i++) {
        hprof_record(&dump->file, HPROF_LOAD_CLASS, 4 * ID_BYTES);
        HPROF_WORDS(&dump->file, i + 1, class_id(dump->classes.items[i]), EMPTY_TRACE,
                    meta_ref(dump->classes.items[i]));
    }
    write_traces(dump);
    for (uint32_t i = 0; i < dump->classes.count; i++) write_class(dump, dump->classes.items[i]);
}

static void write_object(Object *object, void *context) {
    Dump *dump = context;
    const Class *type = object_class(object);
    if (dump->file.error) return;
    if (class_is_array(type))
        write_array(&dump->file, ref_encode(object), type, (char *)object + array_base(type->element_shift),
                    (size_t)array_length(object));
    else if (type != known.Class || !mirror_class(object) || !table_get(&dump->serials, mirror_class(object)))
        write_instance(&dump->file, object);
}

static MAY_GC int write_file(Thread *t, const char *path, bool of_live_only, uint64_t *bytes) {
    Dump dump = {.visitor = {note_found}};
    if (!hprof_open(&dump.file, path)) return dump.file.error;
    safepoint_begin(t);
    if (of_live_only) gc_collect_for_inspection();
    write_preamble(&dump);
    gc_for_each_object(write_object, &dump);
    write_held_arrays(&dump);
    write_roots(&dump);
    if (!hprof_close(&dump.file)) unlink(path); /* Before another thread can end the process. */
    safepoint_end(t);
    table_free(&dump.texts);
    table_free(&dump.serials);
    VECTOR_FREE(&dump.found);
    arena_free(&dump.view);
    arena_free(&dump.scratch);
    *bytes = dump.file.total;
    return dump.file.error;
}

int heap_dump_write(Thread *t, const char *path, bool of_live_only) {
    return write_file(t, path, of_live_only, &(uint64_t){0});
}

static MAY_GC bool write_and_report(Thread *t, const char *path, bool of_live_only, FILE *out) {
    fprintf(out, "Dumping heap to %s ...\n", path);
    fflush(out);
    int64_t start = os_nanos();
    uint64_t bytes = 0;
    int error = write_file(t, path, of_live_only, &bytes);
    int64_t millis = (os_nanos() - start) / NANOS_PER_MILLI;
    if (error)
        fprintf(out, "Unable to create %s: %s\n", path, strerror(error));
    else
        fprintf(out, "Heap dump file created [%" PRIu64 " bytes in %" PRId64 ".%03" PRId64 " secs]\n", bytes,
                millis / 1000, millis % 1000);
    fflush(out);
    return !error;
}

void heap_dump_on_error(Thread *t, const char *message) {
    SCRATCH_ARENA(scratch);
    const char *path = file_name_expand(&scratch, *flags.HeapDumpPath ? flags.HeapDumpPath : "java_pid%p.hprof");
    struct stat place;
    if (stat(path, &place) == 0 && S_ISDIR(place.st_mode))
        path = arena_format(&scratch, "%s/java_pid%d.hprof", path, getpid());
    fprintf(vm_output(), "java.lang.OutOfMemoryError: %s\n", message);
    write_and_report(t, path, true, vm_output());
}

#define NO_COMPRESSION "Tenure does not compress heap dumps. Leave out gz, and run gzip on the file."

bool command_heap_dump(const Request *request) {
    const char *path = NULL;
    for (int i = 0; i < request->word_count; i++) {
        Request option = {.out = request->out, .words = &request->words[i], .word_count = 1};
        const char *word = request->words[i];
        if (strncmp(word, "-gz", strlen("-gz")) == 0) return request_refuse(request, NO_COMPRESSION);
        if (*word != '-' && !path)
            path = strncmp(word, "filename=", strlen("filename=")) == 0 ? strchr(word, '=') + 1 : word;
        else
            TRY(request_allows_only(&option, (const char *[]){"-all", "-overwrite", NULL}));
    }
    if (!path) return request_refuse(request, "GC.heap_dump needs the name of a file.");
    struct stat old; /* A device or a link such as /dev/stdout is never removed. */
    if (request_has(request, "-overwrite") && lstat(path, &old) == 0 && S_ISREG(old.st_mode)) unlink(path);
    return write_and_report(request->thread, path, !request_has(request, "-all"), request->out);
}

/* Its arguments are the file, -live or -all, and the level of compression. */
bool operation_dump_heap(const Request *request) {
    if (*request->words[2]) return request_refuse(request, NO_COMPRESSION);
    return write_and_report(request->thread, request->words[0], !request_has(request, "-all"), request->out);
}
