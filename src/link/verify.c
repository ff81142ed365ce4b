#include "link/verify.h"

#include "classfile/verifier.h"
#include "heap/barrier.h"
#include "link/access.h"
#include "link/loading.h"
#include "link/package_access.h"
#include "link/verify_record.h"
#include "link/versions.h"
#include "model/hooks.h"
#include "model/well_known.h"
#include "runtime/exceptions.h"

#include <string.h>

typedef struct {
    VerifierHost host;
    Thread *t;
    const Class *type;
} Host;

/* Of the class that this thread is verifying; NULL if no record is made. */
static __thread VerifierLoads *current_loads;

static MAY_THROW Class *load_for_checking(Thread *t, const Class *type, Symbol *name) {
    Class *loaded = TRY(class_load(t, type->loader, name));
    if (current_loads) verifier_loads_add(current_loads, loaded);
    /* This counts as a use, which a later manager is not asked about. */
    if (!has_security_manager())
        TRY(class_check_package_access(t, type->loader, loaded, class_protection_domain(type)));
    return loaded;
}

Class *verify_load_for_inference(Thread *t, const Class *type, Symbol *name) {
    Class *loaded = TRY(load_for_checking(t, type, name));
    return class_check_package_access(t, type->loader, loaded, class_protection_domain(type)) ? loaded : NULL;
}

MAY_GC static const Class *load(VerifierHost *verifier_host, const char *name, size_t length) {
    const Host *host = (Host *)verifier_host;
    const Symbol *own_name = verifier_host->own_name;
    if (length == own_name->length && memcmp(name, own_name->text, length) == 0) return host->type;
    SCOPED_SYMBOL *symbol = symbol_intern(name, length);
    return load_for_checking(host->t, host->type, symbol);
}

/* Whether the member that a search from `named` finds is protected, and in another package than `accessor`. */
static bool finds_foreign_protected(const Class *accessor, const Class *named, const Symbol *name,
                                    const Symbol *descriptor) {
    bool is_method = descriptor->text[0] == '(';
    for (const Class *holder = named; holder; holder = holder->super) {
        const Method *method = is_method ? class_declared_method(holder, name, descriptor) : NULL;
        const Field *field = is_method ? NULL : class_declared_field(holder, name, descriptor);
        if (method || field)
            return (method ? method->access : field->access) & ACC_PROTECTED && !class_same_package(accessor, holder);
    }
    return false;
}

/* Superclasses of several loaders may share a name. Trying them all spares asking the loader which one it means. */
static bool is_protected_elsewhere(VerifierHost *verifier_host, const Symbol *holder, const Symbol *name,
                                   const Symbol *descriptor) {
    const Class *type = ((Host *)verifier_host)->type;
    for (const Class *super = type->super; super; super = super->super)
        if (super->name == holder && finds_foreign_protected(type, super, name, descriptor)) return true;
    return false;
}

/* The dot keeps it apart from the name of every class that a loader can find. */
Symbol *verify_hidden_name(const Class *type) {
    if (!type->is_hidden) return NULL;
    SCRATCH_ARENA(scratch);
    const char *text = arena_format(&scratch, "%.1000s.%#x", type->name->text, meta_ref(type));
    return symbol_intern(text, strlen(text));
}

static MAY_THROW bool run_verifier(Thread *t, Class *type, const ClassFile *file) {
    SCOPED_SYMBOL *hidden = verify_hidden_name(type);
    if (file->major < JAVA_6) return hooks.verify_by_inference(t, type, file);
    SCRATCH_ARENA(scratch);
    Host host = {{load, class_is_interface, class_is_subtype, is_protected_elsewhere, hidden ?: type->name}, t, type};
    VerifierError error;
    if (classfile_verify(file, &host.host, &scratch, &error)) return true;
    if (!error.exception) return false;
    /* Tools for Java 6 often rewrote code without updating its stack maps, so JVMS 4.10 lets such a class fall back
     * to verification by type inference. */
    if (file->major > JAVA_6) return throw_new(t, error.exception, "%s", error.message);
    current_loads = NULL; /* A record replays one verifier's loads. */
    return hooks.verify_by_inference(t, type, file);
}

static MAY_THROW bool verify_with_record(Thread *t, Class *type, const ClassFile *file, uint64_t key) {
    if (verify_record_replay(t, type, file, key, file->major < JAVA_6 ? verify_load_for_inference : load_for_checking))
        return true;
    TRY(!exception_is_pending(t));
    SCRATCH_ARENA(scratch);
    current_loads = ARENA_NEW(&scratch, VerifierLoads);
    TRY(run_verifier(t, type, file));
    if (current_loads) verify_record_write(type, file, key, current_loads);
    return true;
}

/* A loader's code may link other classes in the middle of this. A sandboxed class might forge its fingerprint. */
bool class_verify(Thread *t, Class *type, const ClassFile *file) {
    HANDLE_SCOPE(t);
    pool_hold(t, type->pool);
    VerifierLoads *outer = current_loads;
    current_loads = NULL;
    uint64_t key = file == versions_first_pool(type)->file && !has_security_manager() ? verify_record_key(type) : 0;
    bool passes = key ? verify_with_record(t, type, file, key) : run_verifier(t, type, file);
    current_loads = outer;
    return passes;
}
