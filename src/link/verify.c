#include "link/verify.h"

#include "classfile/verifier.h"
#include "link/access.h"
#include "link/loading.h"
#include "model/hooks.h"
#include "runtime/exceptions.h"

#include <string.h>

typedef struct {
    VerifierHost host;
    Thread *t;
    const Class *type;
} Host;

static const Class *load(VerifierHost *verifier_host, const char *name, size_t length) {
    const Host *host = (Host *)verifier_host;
    const Symbol *own_name = verifier_host->own_name;
    if (length == own_name->length && memcmp(name, own_name->text, length) == 0) return host->type;
    SCOPED_SYMBOL *symbol = symbol_intern(name, length);
    return class_load(host->t, host->type->loader, symbol);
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

bool class_verify(Thread *t, Class *type, const ClassFile *file) {
    SCOPED_SYMBOL *hidden = verify_hidden_name(type);
    if (file->major < JAVA_6) return hooks.verify_by_inference(t, type, file);
    SCRATCH_ARENA(scratch);
    Host host = {{load, class_is_interface, class_is_subtype, is_protected_elsewhere, hidden ?: type->name}, t, type};
    VerifierError error;
    if (classfile_verify(file, &host.host, &scratch, &error)) return true;
    if (!error.exception) return false;
    /* Tools of that time rewrote code without its stack maps, and JVMS 4.10 lets such a class try the old way. */
    if (file->major == JAVA_6) return hooks.verify_by_inference(t, type, file);
    return throw_new(t, error.exception, "%s", error.message);
}
