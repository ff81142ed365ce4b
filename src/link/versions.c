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
#include "link/build.h"
#include "link/errors.h"
#include "link/lifetime.h"
#include "link/modules.h"
#include "link/origin.h"
#include "link/verify.h"
#include "runtime/calls.h"
#include "runtime/named_fields.h"

#include <string.h>

#define MOST_COMPARED 64 /* Of the latest versions, and of the latest bases. */

typedef struct KeptBytes {
    const struct KeptBytes *older;
    Bytes bytes;
} KeptBytes;

/* Shared by the pools of all versions. Only the thread that redefines the class changes it: `kept` at any
 * time, the rest at a safepoint. */
typedef struct {
    ConstantPool *first;
    const Constants *reflected;
    Bytes base; /* Without data if it is the first version. */
    OldVersion *old;
    const KeptBytes *kept;     /* All bases. */
    bool first_is_transformed; /* Known only of the boot loader's classes. */
} Revisions;

static Revisions *revisions_of(const Class *type) { return type->pool ? meta_pointer(type->pool->revisions) : NULL; }

static Revisions *revisions_make(Class *type) {
    if (revisions_of(type)) return revisions_of(type);
    Revisions *revisions = ARENA_NEW(&type->lifetime->arena, Revisions);
    *revisions = (Revisions){.first = type->pool, .reflected = &type->file->constants};
    STORE_RELEASE(type->pool->revisions, meta_ref(revisions));
    return revisions;
}

const OldVersion *versions_old(const Class *type) { return TRY(revisions_of(type))->old; }

ConstantPool *versions_first_pool(const Class *type) {
    return revisions_of(type) ? revisions_of(type)->first : type->pool;
}

const Constants *versions_reflected_constants(const Class *type) {
    return revisions_of(type) ? revisions_of(type)->reflected : &type->file->constants;
}

static Bytes kept_base(const Class *type) { return revisions_of(type) ? revisions_of(type)->base : (Bytes){0}; }

Bytes versions_base(Arena *scratch, const Class *type) {
    return kept_base(type).data ? kept_base(type) : classfile_unparse(scratch, versions_first_pool(type)->file);
}

static bool bytes_equal(Bytes a, Bytes b) { return a.length == b.length && memcmp(a.data, b.data, a.length) == 0; }

static Bytes keep_bytes(Class *type, Bytes bytes) {
    Revisions *revisions = revisions_make(type);
    const KeptBytes *kept = revisions->kept;
    for (int i = 0; kept && i < MOST_COMPARED; i++, kept = kept->older)
        if (bytes_equal(kept->bytes, bytes)) return kept->bytes;
    Arena *arena = &type->lifetime->arena;
    KeptBytes added = {revisions->kept, {arena_copy(arena, bytes.data, bytes.length), bytes.length}};
    revisions->kept = arena_copy(arena, &added, sizeof added);
    return added.bytes;
}

void versions_note_transformation(Class *type, const Transformation *transformation) {
    if (transformation->base.data) revisions_make(type)->base = keep_bytes(type, transformation->base);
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
    if (!modules || !call_static(t, modules, "transformedByAgent", "(Ljava/lang/Module;)V",
                                 ARGS(slot_object(module_object(module))), NULL))
        exception_take(t);
}

static MAY_THROW const ClassFile *parse(Thread *t, const Class *type, Bytes bytes, Arena *arena) {
    return definition_parse(t, &(ClassDefinition){.name = type->name, .bytes = bytes, .loader = type->loader}, arena);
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

static ConstantPool *find_reusable(const Class *type, Bytes bytes) {
    uint64_t content_hash = hash_content(0, bytes.data, bytes.length);
    if (is_reusable_for(type->pool, content_hash)) return type->pool;
    const OldVersion *old = versions_old(type);
    for (int i = 0; old && i < MOST_COMPARED; i++, old = old->older)
        if (is_reusable_for(old->pool, content_hash)) return old->pool;
    return NULL;
}

static MAY_THROW bool make_new(Thread *t, Class *type, Bytes bytes, NewVersion *version) {
    Arena *arena = &type->lifetime->arena;
    TRY(lifetime_make_room(t, type->lifetime->is_permanent, bytes.length));
    const ClassFile *file = TRY(parse(t, type, bytes, arena));
    classfile_match_shape(type->file, file);
    version->reflected = classfile_renumber_annotations(arena, file, versions_reflected_constants(type));
    if (!version->reflected) {
        classfile_release_symbols(file);
        return throw_out_of_memory(t, "The annotations of a redefined class need too many constants");
    }
    version->pool = pool_make(type, file);
    return true;
}

bool version_make(Thread *t, const Transformation *transformation, NewVersion *version) {
    Class *type = transformation->redefined;
    Bytes bytes = transformation->bytes;
    ConstantPool *same = find_reusable(type, bytes);
    *version = (NewVersion){same, versions_reflected_constants(type), .is_reused = same != NULL};
    if (!same) TRY(make_new(t, type, bytes, version));
    version->base = transformation->is_retransformation
                        ? kept_base(type)
                        : keep_bytes(type, transformation->base.data ? transformation->base : bytes);
    return true;
}

void version_discard(const NewVersion *version) {
    if (!version->is_reused) classfile_release_symbols(version->pool->file);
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
        NAMED_FIELD(class_mirror(type), int32_t, "classRedefinedCount")++;
        if (type->first_subclass) {
            type = type->first_subclass;
            continue;
        }
        while (type != root && !type->next_sibling) type = type->super;
        type = type == root ? NULL : type->next_sibling;
    }
}

/* A record to keep the outgoing version in. If the incoming version is an old one, its record is used again, and
 * still has that version's bodies. */
static OldVersion *take_record(Revisions *revisions, const NewVersion *version) {
    const Class *type = version->pool->holder;
    if (!version->is_reused)
        return arena_allocate(&type->lifetime->arena, sizeof(OldVersion) + type->method_count * sizeof(MethodBody *));
    OldVersion **link = &revisions->old;
    while ((*link)->pool != version->pool) link = &(*link)->older;
    OldVersion *record = *link;
    *link = record->older;
    return record;
}

void version_install(const NewVersion *version) {
    Class *type = version->pool->holder;
    const ClassFile *file = version->pool->file;
    Revisions *revisions = revisions_make(type);
    revisions->base = version->base;
    if (version_is_current(version)) return;
    OldVersion *old = take_record(revisions, version);
    old->older = revisions->old;
    old->pool = type->pool;
    revisions->old = old;
    revisions->reflected = version->reflected;
    version->pool->revisions = meta_ref(revisions);
    type->pool = version->pool;
    type->file = file;
    type->fingerprint = class_fingerprint(type);
    STORE_RELAXED(type->origin, ORIGIN_RUN_TIME);

    for (int i = 0; i < type->method_count; i++) {
        Method *method = &type->methods[i];
        method->info = &file->methods[i];
        method->annotations = method->info->annotations;
        if (method->kind != METHOD_BYTECODE) continue;
        method->is_rewritten = is_rewritten(revisions, type, i);
        MethodBody *going = method->body;
        method->body = old->bodies[i];
        old->bodies[i] = going;
        if (going) method_body(method); /* A thread that has seen a body counts on there being one. */
    }
    count_redefinition(type);
}
