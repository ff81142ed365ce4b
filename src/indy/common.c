#include "indy/common.h"

#include "base/flags.h"
#include "classfile/descriptor.h"
#include "heap/roots.h"
#include "link/initialize.h"
#include "link/loading.h"
#include "link/resolve.h"
#include "runtime/exceptions.h"
#include "runtime/objects.h"

#include <string.h>

#define OBJECTS "[Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define INVOKE(name) "Ljava/lang/invoke/" name ";"
#define LOOKUP_AND_NAME "(" INVOKE("MethodHandles$Lookup") STRING
#define BOOTSTRAP(parameters) LOOKUP_AND_NAME INVOKE("MethodType") parameters ")" INVOKE("CallSite")

#define LONGEST_CALLER_NAME (SYMBOL_MAX_LENGTH - 64) /* Leaves room for a suffix. */

static const struct {
    const char *holder, *name, *descriptor;
    CommonLinker *link;
    Releases absent_in; /* Or a preview with other rules. */
} linkers[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory",
     BOOTSTRAP(INVOKE("MethodType") INVOKE("MethodHandle") INVOKE("MethodType")), .link = link_lambda},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory", BOOTSTRAP(OBJECTS), .link = link_lambda_with_options},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants", BOOTSTRAP(STRING OBJECTS),
     .link = link_concatenation},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     LOOKUP_AND_NAME INVOKE("TypeDescriptor") "Ljava/lang/Class;" STRING
                                              "[" INVOKE("MethodHandle") ")Ljava/lang/Object;",
     .link = link_record_method},
    {"java/lang/runtime/SwitchBootstraps", "typeSwitch", BOOTSTRAP(OBJECTS), link_type_switch, .absent_in = ONLY_17},
    {"java/lang/runtime/SwitchBootstraps", "enumSwitch", BOOTSTRAP(OBJECTS), link_enum_switch, .absent_in = ONLY_17},
};

/* NULL also if the bootstrap method is not a common one. */
MAY_GC static CommonLinker *find_linker(Thread *t, ConstantPool *pool, int handle) {
    const Constants *constants = &pool->file->constants;
    int member = constant_second(constants, handle), holder = constant_first(constants, member);
    if (constant_first(constants, handle) != REF_invokeStatic || constants->tags[member] != CONSTANT_Methodref)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(linkers); i++) {
        if (!release_is_in(linkers[i].absent_in) &&
            strcmp(constant_member_name(constants, member)->text, linkers[i].name) == 0 &&
            strcmp(constant_text(constants, holder)->text, linkers[i].holder) == 0 &&
            strcmp(constant_member_descriptor(constants, member)->text, linkers[i].descriptor) == 0)
            return TRY(resolve_class(t, pool, holder))->loader == boot_loader ? linkers[i].link : NULL;
    }
    return NULL;
}

bool link_common_site(Thread *t, ConstantPool *pool, int index, DynamicLink *link) {
    if (!flags.LinkCommonCallSites || pool->holder->name->length > LONGEST_CALLER_NAME) return false;
    const Constants *constants = &pool->file->constants;
    const BootstrapMethod *bootstrap = &pool->file->bootstraps[constant_first(constants, index)];
    CommonLinker *linker = TRY(find_linker(t, pool, bootstrap->method_handle));
    SCRATCH_ARENA(scratch);
    CommonSite site = {.scratch = &scratch,
                       .pool = pool,
                       .caller = pool->holder,
                       .number = constant_first(constants, index) + 1,
                       .constants = constants,
                       .name = constant_member_name(constants, index),
                       .descriptor = constant_member_descriptor(constants, index),
                       .arguments = bootstrap->arguments,
                       .end = bootstrap->arguments + bootstrap->argument_count};
    return site_load_signature(t, &site, site.descriptor, &site.type) && linker(t, &site, link);
}

int site_take_argument(CommonSite *site, ConstantTag tag) {
    return site->arguments != site->end && site->constants->tags[*site->arguments] == tag ? *site->arguments++ : 0;
}

bool site_load_signature(Thread *t, const CommonSite *site, const Symbol *descriptor, Signature *signature) {
    *signature =
        (Signature){.parameters = ARENA_ARRAY(site->scratch, Class *, descriptor_parameter_slots(descriptor->text))};
    const char *p = descriptor->text + 1;
    for (; *p != ')'; p = descriptor_next(p))
        signature->parameters[signature->count++] = TRY(dynamic_load_type(t, site->caller, p, true));
    signature->result = TRY(dynamic_load_type(t, site->caller, p + 1, true));
    return true;
}

bool site_decline(Thread *t) {
    if (exception_pending_is(t, "java/lang/LinkageError")) exception_take(t);
    return false;
}

ClassWriter site_begin_class(const CommonSite *site, const char *suffix) {
    return writer_begin(site->scratch,
                        arena_format(site->scratch, "%s$$%s$%d", site->caller->name->text, suffix, site->number));
}

Class *site_define_class(Thread *t, const ConstantPool *pool, ClassWriter *w) {
    Class *host = pool->holder;
    HANDLE_SCOPE(t);
    SCRATCH_ARENA(scratch);
    ClassDefinition definition = {
        .bytes = writer_finish(w, ACC_FINAL | ACC_SUPER | ACC_SYNTHETIC),
        .loader = host->loader,
        .protection_domain = handle_new(t, object_load_ref(class_mirror(host), offsets.Class_vm_protection_domain)),
        .source = class_external_name(&scratch, host),
        .lookup = host,
        .is_nestmate = true,
        .is_hidden = true,
        .is_strong = pool_keeper(pool) == host,
        .is_for_call_site = true,
    };
    Class *type = class_define(t, &definition);
    if (type && !definition.is_strong) root_add(&pool_lifetime(pool)->roots, class_mirror(type));
    if (!type || !class_link(t, type)) {
        site_decline(t);
        return NULL;
    }
    TRY(class_initialize(t, type));
    return type;
}
