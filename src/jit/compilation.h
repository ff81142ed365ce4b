/* One run of the compiler, and what it may know about the rest of the VM. */
#pragma once

#include "base/ledger.h"
#include "jit/compiler.h"
#include "jit/ir.h"
#include "jit/numbers.h"

/* A field of machine code whose value is of this run alone. */
typedef enum {
    FIXUP_CLASS,
    FIXUP_CLASS_HASH,
    FIXUP_METHOD,
    FIXUP_DATA,     /* An address below 2 GB: of a root slot, a counter or a card. */
    FIXUP_STUB,     /* The distance to it. */
    FIXUP_FUNCTION, /* 64 bits. */
} FixupKind;

typedef struct {
    uint32_t end;
    FixupKind kind;
    const void *target;
} Fixup;

typedef struct {
    CompileTask task;
    Thread *thread;
    Arena arena;
    Graph graph;
    VECTOR(Dependent) assumptions;
    VECTOR(Class *) classes; /* One of each lifetime that the code mentions and that can end. */
    Nodes objects;           /* Every OBJECT node; no two have the same object. */
    bool has_failed;         /* A class died meanwhile. What is read from the heap is null from then on. */
    bool is_over_budget;     /* The graph may be incomplete, and no code is made. */
    bool lacks_memory;       /* It is over budget only because the ledger has refused. */
    Promise work_space;      /* What it may take before it next asks. */
    int64_t deadline;        /* In the thread's processor time; set once the compilation is large. */
    bool has_old_profile;
    VECTOR(MethodBody *) bodies; /* The method's, and then each that is inlined. */
    VECTOR(Fixup) fixups, referents;
    struct Transcript *transcript; /* NULL unless the code is to be stored. */
} Compilation;

/* budget.c: the steps ask as they go, and stop early. */
#define UNBUDGETED_BYTES MB
bool promise_work_space(Compilation *c);
bool check_budget(Compilation *c);
static inline bool is_over_budget(Compilation *c) {
    return UNLIKELY(c->arena.bytes > UNBUDGETED_BYTES) && check_budget(c);
}

/* assumptions.c */
void mention_class(Compilation *c, Class *type); /* The code is dropped when the class is unloaded. */
/* Each of these four either makes the code depend on its answer, or returns NULL or false. */
Method *assume_single_target(Compilation *c, Class *type, Method *method);
bool assume_no_subclass(Compilation *c, Class *type);
bool assume_no_finalizer(Compilation *c, Class *type);
bool assume_finals(Compilation *c, Class *type);  /* Its static finals keep their values. */
void assume_version(Compilation *c, Class *type); /* The code does the work of one of its methods. */
/* What the verifier guarantees of a value declared by this field descriptor in `context`. */
Stamp stamp_of_descriptor(Compilation *c, Class *context, const char *descriptor);

/* constants.c. These return an OBJECT or a CONSTANT. */
MAY_GC Node *constant_in_pool(Compilation *c, MethodBody *body, int index); /* A resolved entry that holds an object. */
MAY_GC Node *constant_appendix(Compilation *c, MethodBody *body,
                               const CallSite *site); /* Of an adapter; NULL for none. */
MAY_GC Node *constant_mirror(Compilation *c, Class *type);
/* These return NULL if the value may still change, or is the program's data and the code is not optimized. `object` is
 * any node. */
MAY_GC Node *constant_field(Compilation *c, Node *object, const Field *field);
MAY_GC Node *constant_element(Compilation *c, Node *array, Node *index, char letter);
MAY_GC Node *constant_length(Compilation *c, Node *array);
MAY_GC Node *constant_unboxed(Compilation *c, Ref *slot, Class *owner, char letter);
/* What invokeBasic calls for a MethodHandle, and what a MemberName names. NULL unless the node is an OBJECT. */
MAY_GC Method *constant_handle_entry(Compilation *c, Node *handle);
MAY_GC Method *constant_member_method(Compilation *c, Node *member_name);
Method *target_of_object(const Object *object);     /* The same, of either kind of object, by a running thread. */
MAY_GC Compilation *resume_running(Compilation *c); /* Leaves the safe region, and updates has_failed. */
/* By the running thread: gives back the root slots that the compilation made; those in use only if `all`. */
void constants_release(Compilation *c, bool all);

/* The steps, in order. */
MAY_GC void build_graph(Compilation *c);
void optimize(Compilation *c);
Code *generate_code(Compilation *c);
