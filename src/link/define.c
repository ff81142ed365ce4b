/* From bytes to a Class (JVMS 5.3.5). */
#include "arch/calls.h"
#include "cache/records.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "heap/roots.h"
#include "link/access.h"
#include "link/build.h"
#include "link/dictionary.h"
#include "link/errors.h"
#include "link/event_classes.h"
#include "link/fingerprints.h"
#include "link/hierarchy.h"
#include "link/lifetime.h"
#include "link/modules.h"
#include "link/origin.h"
#include "link/package_access.h"
#include "link/read_ahead.h"
#include "link/unpacked.h"
#include "link/versions.h"
#include "model/agent_notices.h"
#include "model/hooks.h"
#include "runtime/math_functions.h"

#include <string.h>

#define TOLERATED_WASTE_BYTES (64 * KB)

bool loading_has_transformers;
bool loading_allow_preview;
bool loading_allow_finalizers = true;

ParseOptions loader_parse_options(const Loader *loader) {
    return (ParseOptions){.trusted = loader_is_trusted(loader),
                          .relaxed_names = loader->lifetime->is_permanent && !flags.BytecodeVerificationLocal,
                          .privileged = loader->is_privileged,
                          .allow_preview = loading_allow_preview,
                          .keeps_variable_types = agent_needs.generic_locals};
}

/* A loader's own code has read it, and says from where. */
static bool is_from_program(const ClassDefinition *definition) {
    return definition->source && !definition->is_from_file && !definition->lookup;
}

const ClassFile *definition_parse(Thread *t, const ClassDefinition *definition, Arena *arena) {
    if (definition->parsed) return definition->parsed;
    ParseOptions options = loader_parse_options(definition->loader);
    options.privileged |= definition->has_vm_annotations;
    options.name = definition->name ? definition->name->text : NULL;
    SCRATCH_ARENA(scratch);
    uint64_t key = 0;
    if (!options.trusted && !definition->is_hidden && !has_security_manager()) {
        Bytes bytes = definition->bytes;
        ClassMatch match = {.content_hash = hash_content(0, bytes.data, bytes.length), .bytes = bytes.length};
        uint64_t stream = is_from_program(definition) ? unpacked_last_stream() : 0;
        const ClassFile *parsed = stream ? read_ahead_take_parsed(stream, &options, match) : NULL;
        if (parsed) return parsed;
        key = well_formed_key(match.content_hash, bytes.length, options.relaxed_names);
    }
    options.is_well_formed = definition->is_for_call_site || (key && record_read(&scratch, key).data);
    ClassError error;
    const ClassFile *file = classfile_parse(arena, definition->bytes, &options, &error);
    if (file && key && !options.is_well_formed && records_are_written()) record_write(key, (Bytes){0});
    return file ? file : THROW_NULL(t, error.exception, "%s", error.message);
}

static MAY_THROW Symbol *checked_name(Thread *t, const ClassDefinition *definition, const ClassFile *file) {
    Symbol *own = constant_text(&file->constants, file->this_class), *name = definition->name ? definition->name : own;
    if (name != own && !definition->is_hidden)
        return THROW_NULL(t, NO_CLASS_DEF_FOUND_ERROR, "%s (wrong name: %s)", name->text, own->text);
    if (definition->loader->is_privileged || strncmp(name->text, "java/", strlen("java/")) != 0) return name;
    SCRATCH_ARENA(scratch);
    return THROW_NULL(t, "java/lang/SecurityException",
                      "Class loader (instance of): %s tried to load prohibited package name: %.*s",
                      loader_describe(&scratch, definition->loader), (int)(strrchr(name->text, '/') - name->text),
                      name_with_dots(&scratch, name));
}

/* The VM treats these methods of Math as native. In bytecode, fma would go through BigDecimal and the rest through
 * StrictMath, whose sqrt is a loop in software from JDK 21 on. For StringPool see jdk/jfr/java_events.c. */
static bool is_replaced_by_builtin(const Class *draft, const Method *method) {
    if (draft->loader != boot_loader) return false;
    if (draft->name == SYMBOL("jdk/jfr/internal/StringPool")) return method->name == SYMBOL("addString");
    if (draft->name == SYMBOL("java/lang/StrictMath")) return method->name == SYMBOL("sqrt");
    if (draft->name != SYMBOL("java/lang/Math")) return false;
#define IS_NAMED(function) method->name == SYMBOL(#function) ||
    return UNARY_MATH_FUNCTIONS(IS_NAMED) method->name == SYMBOL("pow") || method->name == SYMBOL("fma");
#undef IS_NAMED
}

static void make_methods(Class *draft) {
    const ClassFile *file = draft->file;
    draft->method_count = file->method_count;
    if (file->method_count) draft->methods = ARENA_ARRAY(&draft->lifetime->arena, Method, file->method_count);
    for (int i = 0; i < file->method_count; i++) {
        const MemberInfo *info = &file->methods[i];
        Symbol *descriptor = constant_utf8(&file->constants, info->descriptor);
        int slots = !(info->access & ACC_STATIC);
        const char *p = descriptor->text + 1;
        bool takes_words = true;
        for (; *p != ')'; p = descriptor_next(p)) {
            slots += type_slots(*p);
            takes_words &= *p != 'J' && *p != 'F' && *p != 'D';
        }
        draft->methods[i] = (Method){.entry = arch_enter_interpreter,
                                     .holder = draft,
                                     .name = constant_utf8(&file->constants, info->name),
                                     .descriptor = descriptor,
                                     .info = info,
                                     .table_index = -1,
                                     .access = info->access,
                                     .annotations = info->annotations,
                                     .argument_slots = (uint16_t)slots,
                                     .kind = info->bytecode              ? METHOD_BYTECODE
                                             : info->access & ACC_NATIVE ? METHOD_NATIVE
                                                                         : METHOD_ABSTRACT,
                                     .result_type = descriptor_type(p + 1),
                                     .takes_words = takes_words};
        if ((info->access & (ACC_FINAL | ACC_PRIVATE | ACC_STATIC)) == ACC_FINAL) draft->has_final_methods = true;
        if (class_is_interface(draft) && !(info->access & (ACC_STATIC | ACC_ABSTRACT)))
            draft->has_default_methods = true;
        if (is_replaced_by_builtin(draft, &draft->methods[i])) draft->methods[i].kind = METHOD_NATIVE;
    }
}

/* A finalize() that does nothing needs no call (JLS 12.6). */
static bool has_finalizer(const Class *draft) {
    const Method *own = class_declared_method(draft, SYMBOL("finalize"), SYMBOL("()V"));
    if (!own || own->access & (ACC_STATIC | ACC_PRIVATE)) return draft->super && draft->super->has_finalizer;
    const Bytecode *code = meta_pointer(own->info->bytecode);
    return !code || code->length != 1 || code->bytes[0] != OP_return;
}

ConstantPool *pool_make(Class *type, const ClassFile *file, const Class *keeper) {
    size_t bytes = offsetof(ConstantPool, resolved) + file->constants.count * sizeof(MetaRef);
    ConstantPool *pool = arena_allocate(&keeper->lifetime->arena, bytes);
    pool->holder = type;
    pool->keeper = meta_ref(keeper);
    pool->file = file;
    /* No loader could answer for a hidden class. */
    pool->resolved[file->this_class] = meta_ref(type);
    return pool;
}

/* Makes the checks that can fail, and loads the supertypes. */
static MAY_THROW bool begin_draft(Thread *t, const ClassDefinition *definition, Lifetime *lifetime,
                                  const ClassFile *file, Class *draft) {
    *draft = (Class){.is_hidden = definition->is_hidden,
                     .has_vm_annotations = definition->has_vm_annotations,
                     .lifetime = lifetime,
                     .name = TRY(checked_name(t, definition, file)),
                     .loader = definition->loader,
                     .file = file,
                     .access = file->access};
    draft->package = package_of_class(draft->loader, draft->name);
    if (definition->is_nestmate) draft->nest_host = TRY(class_nest_host(t, definition->lookup));
    return supertypes_resolve(t, draft, definition->protection_domain);
}

/* The result has everything but a mirror, and nothing knows of it yet. */
static MAY_THROW Class *build(Thread *t, const ClassDefinition *definition, Lifetime *lifetime,
                              const ClassFile **file) {
    Class draft;
    TRY(begin_draft(t, definition, lifetime, *file, &draft));
    if (class_is_event(draft.super)) draft.file = *file = event_class_complete(&lifetime->arena, *file, draft.loader);
    make_methods(&draft);
    layout_instance(&draft);
    class_index_members(&draft);
    draft.has_finalizer = loading_allow_finalizers && has_finalizer(&draft);
    draft.fingerprint = class_fingerprint(&draft);
    Class *type = tables_finish_class(&draft);
    tables_add_supertypes(type);
    type->pool = pool_make(type, *file, type);
    if (definition->transformation) versions_note_transformation(type, definition->transformation);
    if (type->nest_host)
        lifetime_keep_class(lifetime, type->nest_host);
    else if (type->is_hidden)
        type->nest_host = type;
    return type;
}

/* Returns the class that has the name afterwards. */
static MAY_THROW Class *install(Thread *t, const ClassDefinition *definition, Class *type) {
    if (mirrors_can_be_made()) TRY(mirror_create(t, type, definition->protection_domain, definition->class_data));
    Class *named = type->is_hidden ? type : dictionary_reserve(t, type);
    if (named != type) {
        root_remove(&type->lifetime->roots, type->mirror);
        if (!named || type->loader == boot_loader) return named;
        dictionary_throw_duplicate(t, type->loader, named);
        return NULL;
    }
    symbol_retain(type->name);
    class_note_origin(type, definition);
    lifetime_add_class(type);
    fingerprints_add(type);
    hierarchy_add(t, type);
    if (!type->is_hidden) dictionary_publish(type);
    loading_note_loaded(type, definition->source);
    return type;
}

/* Tries the definition in an arena of its own. Its supertypes stay loaded, so no loader is asked twice. */
static MAY_THROW bool rehearse(Thread *t, const ClassDefinition *definition) {
    Lifetime trial = {.arena.in_metaspace = true};
    const ClassFile *file = definition_parse(t, definition, &trial.arena);
    Class draft;
    bool can_succeed = file && begin_draft(t, definition, &trial, file, &draft);
    if (can_succeed && !draft.is_hidden && draft.loader != boot_loader) {
        const Class *existing = dictionary_get(draft.loader, draft.name);
        if (existing) can_succeed = dictionary_throw_duplicate(t, draft.loader, existing);
    }
    if (file) classfile_release_symbols(file);
    arena_free(&trial.arena);
    return can_succeed;
}

/* What a failed definition has put in the arena stays there. So once a loader has wasted much, each of its
 * definitions is first tried in an arena that can be freed. */
static MAY_THROW Class *define_in(Thread *t, const ClassDefinition *definition, Lifetime *lifetime, bool *is_new) {
    size_t tolerated = TOLERATED_WASTE_BYTES + LOAD_HINT(lifetime->arena.bytes) / 16;
    if (!definition->parsed && LOAD_HINT(lifetime->wasted_bytes) > tolerated) TRY(rehearse(t, definition));
    const ClassFile *file = definition_parse(t, definition, &lifetime->arena);
    if (file && is_from_program(definition)) unpacked_note_class(file, definition->bytes.length, definition->source);
    Class *type = file ? build(t, definition, lifetime, &file) : NULL;
    if (type) type = install(t, definition, type);
    *is_new = type && type->file == file;
    if (*is_new) return type;
    if (file) classfile_release_symbols(file);
    __atomic_fetch_add(&lifetime->wasted_bytes, definition->bytes.length, RELAXED_COUNT);
    return type;
}

static MAY_THROW Class *define(Thread *t, const ClassDefinition *definition) {
    Loader *loader = definition->loader;
    bool dies_alone = definition->is_hidden && !definition->is_strong;
    if (mirrors_can_be_made())
        TRY(lifetime_make_room(t, loader->lifetime->is_permanent && !dies_alone, definition->bytes.length));
    Lifetime *lifetime = dies_alone ? lifetime_create(loader) : loader->lifetime;
    if (!definition->is_hidden) loader_lock(t, loader);
    bool is_new = false;
    Class *type = define_in(t, definition, lifetime, &is_new);
    if (!definition->is_hidden) loader_unlock(t, loader);
    if (is_new) NOTIFY(t, CLASS_LOAD, .type = type);
    if (dies_alone) lifetime_change_holds(lifetime, -1);
    return type;
}

static MAY_THROW Class *define_transformed(Thread *t, ClassDefinition definition) {
    SCRATCH_ARENA(scratch);
    Transformation transformation = {.scratch = &scratch,
                                     .name = definition.name,
                                     .loader = definition.loader,
                                     .protection_domain = definition.protection_domain,
                                     .bytes = definition.bytes};
    hooks.transform_class(t, &transformation);
    if (!transformation.is_changed) return define(t, &definition);
    definition.bytes = transformation.bytes;
    definition.parsed = NULL;
    definition.transformation = &transformation;
    Class *type = TRY(define(t, &definition));
    versions_let_module_read_agents(t, type);
    return type;
}

Class *class_define(Thread *t, const ClassDefinition *definition) {
    HANDLE_SCOPE(t);
    handle_new(t, loader_object(definition->loader));
    bool has_bytes = definition->bytes.data || !definition->parsed;
    if (UNLIKELY(LOAD_ACQUIRE(loading_has_transformers)) && !definition->is_hidden && has_bytes)
        return define_transformed(t, *definition);
    return define(t, definition);
}
