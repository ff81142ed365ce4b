/* Redefining a class.
 *
 * A redefinition may change the code of methods, but not the fields, the methods' signatures or the supertypes. So
 * the Class and its Methods stay where they are, and objects, vtables and linked call sites stay valid. A version is
 * only a ClassFile, its constant pool and the bodies of its methods.
 *
 * engine/redefine.c has each new version checked (version_check) and built (version_make) while the program runs. If
 * all of them are good, it stops the world, discards the compiled code that holds the old methods, and swaps the
 * versions (version_install). A frame refers to its body, so a call in progress ends in the old code, and the next
 * call runs the new. */
#include "link/versions.h"

#include "base/hash.h"
#include "classfile/writer.h"
#include "heap/roots.h"
#include "link/build.h"
#include "link/errors.h"
#include "link/event_classes.h"
#include "link/lifetime.h"
#include "link/modules.h"
#include "link/origin.h"
#include "link/verify.h"
#include "runtime/calls.h"
#include "runtime/named_fields.h"

#include <string.h>

#define MOST_COMPARED 64 /* Of the latest versions. */
#define KEEPER_NAME "java/lang/Class$$Version"

/* Only the thread that redefines the class changes this, and the unloading of its old versions. */
typedef struct {
    ConstantPool *first;
    Version *versions;
    Ref *keeper; /* A root slot with the mirror of the current version's. */
    const Constants *reflected;
    Bytes base;                /* Without data if it is the first version. */
    Arena base_arena;          /* Holds `base` once the class has been redefined. */
    bool first_is_transformed; /* Known only of the boot loader's classes. */
} Revisions;

static Revisions *revisions_of(const Class *type) { return meta_pointer(LOAD_ACQUIRE(type->revisions)); }

static Version *record_make(ConstantPool *pool) {
    size_t bytes = sizeof(Version) + pool->holder->method_count * sizeof(MethodBody *);
    Version *record = arena_allocate(&pool_lifetime(pool)->arena, bytes);
    record->pool = pool;
    return record;
}

static Revisions *revisions_make(Class *type) {
    if (revisions_of(type)) return revisions_of(type);
    Revisions *revisions = ARENA_NEW(&type->lifetime->arena, Revisions);
    *revisions =
        (Revisions){.first = type->pool, .versions = record_make(type->pool), .reflected = &type->file->constants};
    STORE_RELEASE(type->revisions, meta_ref(revisions));
    return revisions;
}

const Version *versions_of(const Class *type) { return TRY(revisions_of(type))->versions; }

void versions_forget_dead(Class *type) {
    if (!revisions_of(type)) return;
    for (Version **link = &revisions_of(type)->versions; *link;) {
        if (pool_lifetime((*link)->pool)->is_dead)
            *link = (*link)->older;
        else
            link = &(*link)->older;
    }
}

void versions_release(const Class *type) {
    const ClassFile *first = versions_first_pool(type)->file;
    classfile_release_symbols(first);
    Revisions *revisions = revisions_of(type);
    if (!revisions) return;
    const Constants *reflected = revisions->reflected;
    for (int i = first->constants.count; i < reflected->count; i++)
        if (reflected->tags[i] == CONSTANT_Utf8) symbol_release(constant_utf8(reflected, i));
    arena_free(&revisions->base_arena);
}

ConstantPool *versions_first_pool(const Class *type) {
    return revisions_of(type) ? revisions_of(type)->first : type->pool;
}

const Constants *versions_reflected_constants(const Class *type) {
    return revisions_of(type) ? LOAD_ACQUIRE(revisions_of(type)->reflected) : &type->file->constants;
}

static Bytes copy_bytes(Arena *arena, Bytes bytes) {
    return (Bytes){arena_copy(arena, bytes.data, bytes.length), bytes.length};
}

/* A copy, because a transformer may itself redefine the class. */
Bytes versions_base(Arena *scratch, const Class *type) {
    const Revisions *revisions = revisions_of(type);
    return revisions && revisions->base.data ? copy_bytes(scratch, revisions->base)
                                             : classfile_unparse(scratch, versions_first_pool(type)->file);
}

void versions_note_transformation(Class *type, const Transformation *transformation) {
    if (transformation->base.data)
        revisions_make(type)->base = copy_bytes(&type->lifetime->arena, transformation->base);
    if (type->loader != boot_loader) return;
    revisions_make(type)->first_is_transformed = true;
    for (int i = 0; i < type->method_count; i++)
        type->methods[i].is_rewritten = type->methods[i].kind == METHOD_BYTECODE;
}

void versions_let_module_read_agents(Thread *t, const Class *type) {
    Module *module = class_module(type);
    if (!module->name || module->reads_agents) return;
    module->reads_agents = true; /* First, because the call may load classes of that module. */
    Class *modules = boot_class(t, "jdk/internal/module/Modules");
    if (!modules || !call_bound(t, modules, Modules_transformedByAgent, ARGS(slot_object(module_object(module))), NULL))
        exception_take(t);
}

static MAY_THROW const ClassFile *parse(Thread *t, const Class *type, Bytes bytes, Arena *arena) {
    ClassDefinition definition = {.name = type->name, .bytes = bytes, .loader = type->loader};
    const ClassFile *file = TRY(definition_parse(t, &definition, arena));
    return class_is_event(type->super) ? event_class_complete(arena, file, type->loader) : file;
}

bool version_check(Thread *t, Class *type, Bytes bytes, ShapeChange *change) {
    __attribute__((cleanup(arena_free))) Arena trial = {.in_metaspace = true};
    TRY(lifetime_make_room(t, true, bytes.length));
    const ClassFile *file = TRY(parse(t, type, bytes, &trial));
    *change = classfile_match_shape(type->file, file);
    bool is_exempt = *change != SHAPE_IS_SAME || loader_is_trusted(type->loader) || type->is_reflection_accessor;
    bool is_good = is_exempt || class_verify(t, type, file);
    classfile_release_symbols(file);
    return is_good;
}

/* A new version resolves its constants again. A program can notice that if a resolution had failed, or if one runs
 * its own bootstrap methods. Then the old version cannot stand in for a new one. */
static bool links_the_same_again(const ConstantPool *pool) {
    const Constants *constants = &pool->file->constants;
    for (int i = 0; i < pool->file->bootstrap_count; i++) {
        int member = constant_second(constants, pool->file->bootstraps[i].method_handle);
        const Symbol *holder = constant_text(constants, constant_first(constants, member));
        if (holder != SYMBOL("java/lang/invoke/LambdaMetafactory") &&
            holder != SYMBOL("java/lang/invoke/StringConcatFactory") &&
            holder != SYMBOL("java/lang/runtime/ObjectMethods"))
            return false;
    }
    return !LOAD_ACQUIRE(pool->failures);
}

static bool is_reusable_for(const ConstantPool *pool, uint64_t content_hash) {
    return pool->file->content_hash == content_hash && links_the_same_again(pool);
}

static Version *find_reusable(const Revisions *revisions, Bytes bytes) {
    uint64_t content_hash = hash_content(0, bytes.data, bytes.length);
    Version *version = revisions->versions;
    for (int i = 0; version && i <= MOST_COMPARED; i++, version = version->older)
        if (is_reusable_for(version->pool, content_hash)) return version;
    return NULL;
}

static MAY_THROW Class *keeper_define(Thread *t, const Class *type) {
    SCRATCH_ARENA(scratch);
    ClassWriter w = writer_begin(&scratch, KEEPER_NAME);
    ClassDefinition definition = {.bytes = writer_finish(&w, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC),
                                  .loader = boot_loader,
                                  .source = class_external_name(&scratch, type),
                                  .is_hidden = true};
    Class *keeper = TRY(class_define(t, &definition));
    root_add(&keeper->lifetime->roots, class_mirror(type));
    return keeper;
}

/* The constants that this adds outlast the version. Those of a version that is then discarded do no harm. */
static bool reflect_annotations(Class *type, const ClassFile *file) {
    Revisions *revisions = revisions_of(type);
    const Constants *before = revisions->reflected;
    bool is_copy = before != &revisions->first->file->constants;
    const Constants *after = TRY(classfile_renumber_annotations(&type->lifetime->arena, file, before, is_copy));
    for (int i = before->count; i < after->count; i++)
        if (after->tags[i] == CONSTANT_Utf8) symbol_retain(constant_utf8(after, i));
    STORE_RELEASE(revisions->reflected, after);
    return true;
}

/* After a failure nothing refers to the keeper, so it is unloaded with what it has. */
static MAY_THROW Version *make_new(Thread *t, Class *type, Bytes bytes) {
    HANDLE_SCOPE(t);
    TRY(lifetime_make_room(t, false, bytes.length));
    Class *keeper = TRY(keeper_define(t, type));
    handle_new(t, class_mirror(keeper));
    const ClassFile *file = TRY(parse(t, type, bytes, &keeper->lifetime->arena));
    keeper->lifetime->version = file;
    classfile_match_shape(type->file, file);
    if (!reflect_annotations(type, file))
        TRY(throw_out_of_memory(t, "The annotations of a redefined class need too many constants"));
    return record_make(pool_make(type, file, keeper));
}

bool version_make(Thread *t, const Transformation *transformation, NewVersion *version) {
    Class *type = transformation->redefined;
    Bytes bytes = transformation->bytes;
    Version *record = find_reusable(revisions_make(type), bytes);
    if (!record) record = TRY(make_new(t, type, bytes));
    lifetime_change_holds(pool_lifetime(record->pool), 1);
    *version = (NewVersion){record, record->pool, .base_arena.in_metaspace = true};
    if (!transformation->is_retransformation)
        version->base = copy_bytes(&version->base_arena, transformation->base.data ? transformation->base : bytes);
    return true;
}

void version_discard(NewVersion *version) {
    lifetime_change_holds(pool_lifetime(version->pool), -1);
    arena_free(&version->base_arena);
}

/* Intrinsics stand for the JDK's own code, so they come back when an agent undoes its change. */
static bool is_rewritten(const Revisions *revisions, const Class *type, int method) {
    return type->loader == boot_loader &&
           (revisions->first_is_transformed || !classfile_same_code(revisions->first->file, type->file, method));
}

/* Class compares this count to tell whether the members and annotations that it has cached, some inherited, are stale.
 */
static void count_redefinition(const Class *root) {
    for (const Class *type = root; type;) {
        BOUND_FIELD(class_mirror(type), int32_t, Class_classRedefinedCount)++;
        if (type->first_subclass) {
            type = type->first_subclass;
            continue;
        }
        while (type != root && !type->next_sibling) type = type->super;
        type = type == root ? NULL : type->next_sibling;
    }
}

static void move_to_front(Revisions *revisions, Version *record) {
    Version **link = &revisions->versions;
    while (*link && *link != record) link = &(*link)->older;
    if (*link) *link = record->older;
    record->older = revisions->versions;
    revisions->versions = record;
}

static void make_current(Revisions *revisions, Version *coming) {
    Class *type = coming->pool->holder;
    const ClassFile *file = coming->pool->file;
    Version *old = revisions->versions;
    move_to_front(revisions, coming);
    if (!revisions->keeper) revisions->keeper = root_add(&type->lifetime->roots, NULL);
    root_store(revisions->keeper, class_mirror(pool_keeper(coming->pool)));
    type->pool = coming->pool;
    type->file = file;
    STORE_ORDERED_BY(safepoint_end, type->origin, ORIGIN_RUN_TIME);

    for (int i = 0; i < type->method_count; i++) {
        Method *method = &type->methods[i];
        method->info = &file->methods[i];
        method->annotations = method->info->annotations;
        if (method->kind != METHOD_BYTECODE) continue;
        method->is_rewritten = is_rewritten(revisions, type, i);
        MethodBody *going = method->body;
        method->body = coming->bodies[i];
        coming->bodies[i] = NULL;
        old->bodies[i] = going;
        if (going) method_body(method); /* A thread that has seen a body counts on there being one. */
    }
    count_redefinition(type);
}

void version_install(NewVersion *version) {
    Revisions *revisions = revisions_of(version->pool->holder);
    if (!version_is_current(version)) make_current(revisions, version->record);
    if (version->base.data) {
        Arena replaced = revisions->base_arena;
        revisions->base = version->base;
        revisions->base_arena = version->base_arena;
        version->base_arena = replaced;
    }
    version_discard(version);
}
