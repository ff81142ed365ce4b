/* The invokedynamic sites that javac emits: lambdas, string concatenation, pattern switches and the methods of records.
 * Their bootstrap methods take tens of milliseconds to warm up and leave graphs of method handles behind, so the VM
 * links them itself, each to one method of plain bytecode that does what the bootstrap method's documentation says.
 *
 * A linker takes only a site that the JDK would accept. Else it returns false with nothing pending, and the JDK links
 * the site or words the error. */
#pragma once

#include "classfile/writer.h"
#include "link/dynamic.h"

typedef struct {
    Class *result, **parameters;
    int count;
} Signature;

typedef struct {
    Arena *scratch;
    ConstantPool *pool;
    Class *caller;
    int number; /* For the name of its class, which must be the same in every run. */
    const Constants *constants;
    Symbol *name, *descriptor;
    Signature type;
    const uint16_t *arguments; /* The static ones that have not been taken yet, up to `end`. */
    const uint16_t *end;
} CommonSite;

typedef MAY_GC bool CommonLinker(Thread *t, CommonSite *site, DynamicLink *link);
CommonLinker link_lambda, link_lambda_with_options, link_concatenation, link_record_method, link_type_switch,
    link_enum_switch;

MAY_GC bool link_common_site(Thread *t, ConstantPool *pool, int index, DynamicLink *link); /* hooks.link_common_site */

/* The next static argument's index; 0 if there is none or it has another tag. */
int site_take_argument(CommonSite *site, ConstantTag tag);
MAY_THROW bool site_load_signature(Thread *t, const CommonSite *site, const Symbol *descriptor, Signature *signature);
/* Drops the pending exception, unless it is one that the JDK would not meet again. Returns false. */
bool site_decline(Thread *t);
/* Starts a class whose name is the caller's with `suffix`. */
ClassWriter site_begin_class(const CommonSite *site, const char *suffix);
/* Defines it as a hidden member of the nest of the pool's class, which lasts as long as that version of the class,
 * and initializes it. Declines if it cannot be linked. */
MAY_GC Class *site_define_class(Thread *t, const ConstantPool *pool, ClassWriter *w);

static inline char class_type(const Class *type) { return type->primitive ?: 'L'; }
