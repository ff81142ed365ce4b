/* Methods. A Method is an identity that lasts as long as its class; its MethodBody is one version of what it does. */
#pragma once

#include "classfile/flow.h"
#include "model/class.h"

typedef struct Code Code;

typedef enum {
    METHOD_BYTECODE,
    METHOD_NATIVE,
    METHOD_ABSTRACT,
    METHOD_UNSELECTABLE, /* Fills a table slot where selection fails: see link_throw_unselectable. */
    METHOD_DOWNCALL,     /* Calls C for the foreign API: see jdk/foreign/downcalls.c. Walks skip its frame. */
    /* The signature-polymorphic jumps, one Method for each erased signature. They leave no frame. */
    METHOD_INVOKE_BASIC,
    METHOD_LINK_TO_STATIC,
    METHOD_LINK_TO_SPECIAL,
    METHOD_LINK_TO_VIRTUAL,
    METHOD_LINK_TO_INTERFACE,
    METHOD_LINK_TO_NATIVE,
} MethodKind;

typedef enum {
    SITE_UNLINKED,
    SITE_DIRECT,    /* Calls `target` itself. There is a receiver to check for null unless it is static. */
    SITE_VIRTUAL,   /* Calls vtable[target->table_index]. */
    SITE_INTERFACE, /* Calls through the receiver's Secondary for target->holder. */
    SITE_ADAPTER,   /* invokedynamic, MethodHandle.invoke and their kin: pushes the appendix, if there is one, and
                       calls the static `target`. */
} SiteKind;

/* One invoke instruction. `kind` is published last, by a release store. */
typedef struct {
    uint16_t bci;
    uint8_t kind;
    bool is_megamorphic; /* It has seen a third receiver class. */
    MetaRef target;      /* A Method. */
    union {
        MetaRef receivers[2]; /* The inline cache: the first classes that dispatch saw. Unloading clears dead ones. */
        MetaRef appendix;     /* A root slot, or 0. */
    };
} CallSite;

/* Made when the method first runs or is compiled. */
typedef struct MethodBody {
    Method *method;
    ConstantPool *pool;
    const Bytecode *bytecode; /* Without subroutines; every bci refers to this. */
    CallSite *sites;          /* In the order of their instructions. */
    Code *compiled;           /* What method->entry leads to, or NULL. */
    /* Counted down by the interpreter, without atomics: each call, each backward branch. At 0 or below it calls the
     * engine's hook, which sets them again. */
    int32_t calls_left, loops_left;
    uint16_t site_count;
    uint16_t max_locals;            /* The bytecode's, one load nearer. */
    uint8_t early_lookups;          /* The engine's: how often it has looked for stored code. */
    uint8_t stored_versions;        /* What it has found. */
    uint8_t loaded_profile_parts;   /* The compiler's: a bit for each part of a stored profile that it has sought. */
    bool has_unpaired_monitors;     /* Or may have: see interp/monitors.c. */
    uint64_t handlers_entered;      /* Bit i % 64 is set when handler i first catches something. */
    const FrameMaps *frame_maps;    /* Made on demand. */
    struct CompileHistory *history; /* The engine's. */
    /* The interpreter's private copy, instruction for instruction. An invoke's first operand is its index in `sites`.
     * An instruction that refers to the constant pool keeps its original opcode until it has first been linked. */
    uint8_t quick[];
} MethodBody;

struct Method {
    /* Where compiled code calls it, with the Method in rax: its own machine code or, until then,
     * arch_enter_interpreter. It comes first so that the call is `call [rax]`. */
    const void *entry;
    Class *holder;
    Symbol *name, *descriptor;
    const MemberInfo *info; /* NULL if the VM made the method up. */
    union {
        MethodBody *body; /* METHOD_BYTECODE; NULL until method_body makes it. */
        void *native;     /* METHOD_NATIVE: the bound JNI function or, if is_builtin, a Builtin; NULL until bound. */
        const struct CallShape *shape; /* METHOD_DOWNCALL */
    };
    int32_t table_index; /* In the vtable or, for an interface's method, in Secondary.methods; -1 if in neither. */
    uint16_t access, annotations;
    uint16_t argument_slots; /* With the receiver. */
    uint8_t kind;
    char result_type;
    bool is_builtin;
    bool is_rewritten; /* An agent may have changed what it does, so no intrinsic may stand in for it. */
    bool has_breakpoints;
    bool takes_words; /* No parameter is a long, a float or a double. It may be false even so. */
};

static inline bool method_is_static(const Method *method) { return method->access & ACC_STATIC; }

/* Where a NativeEntryPoint has the MetaRef of its METHOD_DOWNCALL. It is set before a linkToNative can be linked. */
extern uint32_t downcall_offset;
extern int32_t calls_before_engine; /* A new body's calls_left. */

/* Thread-safe, and never collects. The holder is linked, or trusted. */
MethodBody *method_body_make(Method *method);
void method_body_start_counters(MethodBody *body);
size_t method_body_most_bytes(const Method *method);       /* That it takes of the method area, as a rule. */
size_t method_frame_maps_most_bytes(const Method *method); /* As much again is needed while they are computed. */
static inline MethodBody *method_body(Method *method) {
    MethodBody *body = LOAD_ACQUIRE(method->body);
    return LIKELY(body) ? body : method_body_make(method);
}
static inline const MemberInfo *method_body_info(const MethodBody *body) {
    return &body->pool->file->methods[body->method - body->method->holder->methods];
}
/* Its class has been redefined since: it serves only the frames that were running then. */
static inline bool method_body_is_obsolete(const MethodBody *body) { return body->method->body != body; }
CallSite *method_body_site(const MethodBody *body, int bci);
const FrameMaps *method_body_frame_maps(MethodBody *body); /* Thread-safe, and never collects. */

/* The method that a virtual or interface call of `resolved` runs on an instance of `type`; NULL if `type` does not
 * implement the interface. */
static inline Method *method_select(Method *resolved, const Class *type) {
    if (resolved->table_index < 0) return resolved;
    if (!class_is_interface(resolved->holder)) return type->vtable[resolved->table_index];
    const Secondary *entry = class_find_secondary(type, resolved->holder);
    return entry ? ((Method **)meta_pointer(entry->methods))[resolved->table_index] : NULL;
}

/* The interface that the receiver of an invokespecial in `body` must implement, which no verifier checks; or NULL. */
static inline Class *special_receiver_bound(const MethodBody *body, const Method *target) {
    Class *holder = body->method->holder;
    return class_is_interface(holder) && target->name != SYMBOL("<init>") ? holder : NULL;
}

/* As HotSpot's messages have it: void java.lang.Object.wait(long). `holder` may be NULL, and is then left out. */
const char *method_external_name(Arena *scratch, const Method *method);
const char *method_describe(Arena *scratch, const Class *holder, const Symbol *name, const Symbol *descriptor);
/* The type that `descriptor` starts with, as source code has it: java.lang.String[]. */
const char *descriptor_external_name(Arena *scratch, const char *descriptor);
