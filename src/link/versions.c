#include "link/versions.h"

#include "link/build.h"
#include "link/errors.h"
#include "link/lifetime.h"
#include "link/modules.h"
#include "link/origin.h"
#include "link/verify.h"
#include "runtime/calls.h"
#include "runtime/named_fields.h"

/* Shared by the pools of all versions. It changes only at a safepoint. */
typedef struct {
    ConstantPool *first;
    const Constants *reflected;
    Bytes base; /* Without data if it is the first version. */
    const OldVersion *old;
    bool first_is_transformed; /* Known only of the boot loader's classes. */
} Revisions;

static Revisions *revisions_of(const Class *type) { return type->pool ? meta_pointer(type->pool->revisions) : NULL; }

static Revisions *revisions_make(Class *type) {
    if (revisions_of(type)) return revisions_of(type);
    Revisions *revisions = ARENA_NEW(&type->lifetime->arena, Revisions);
    *revisions = (Revisions){.first = type->pool, .reflected = &type->file->constants};
    type->pool->revisions = meta_ref(revisions);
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

static Bytes keep_bytes(const Class *type, Bytes bytes) {
    return (Bytes){arena_copy(&type->lifetime->arena, bytes.data, bytes.length), bytes.length};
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

bool version_make(Thread *t, const Transformation *transformation, NewVersion *version) {
    Class *type = transformation->redefined;
    Arena *arena = &type->lifetime->arena;
    TRY(lifetime_make_room(t, type->lifetime->is_permanent, transformation->bytes.length));
    const ClassFile *file = TRY(parse(t, type, transformation->bytes, arena));
    classfile_match_shape(type->file, file);
    version->reflected = classfile_renumber_annotations(arena, file, versions_reflected_constants(type));
    if (!version->reflected) {
        classfile_release_symbols(file);
        return throw_out_of_memory(t, "The annotations of a redefined class need too many constants");
    }
    version->pool = pool_make(type, file);
    version->base = transformation->is_retransformation
                        ? kept_base(type)
                        : keep_bytes(type, transformation->base.data ? transformation->base : transformation->bytes);
    return true;
}

void version_discard(const NewVersion *version) { classfile_release_symbols(version->pool->file); }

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

void version_install(const NewVersion *version) {
    Class *type = version->pool->holder;
    const ClassFile *file = version->pool->file;
    Revisions *revisions = revisions_make(type);
    OldVersion *old = arena_allocate(&type->lifetime->arena, sizeof *old + type->method_count * sizeof(MethodBody *));
    old->older = revisions->old;
    old->file = type->file;
    *revisions = (Revisions){revisions->first, version->reflected, version->base, old, revisions->first_is_transformed};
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
        old->bodies[i] = method->body;
        method->body = NULL;
        if (old->bodies[i]) method_body_make(method); /* A thread that has seen a body counts on there being one. */
    }
    count_redefinition(type);
}
