/* The compiler interface: the only way in which the compiler reads the state of the running VM.
 *
 * Machine code is stored for later runs (jit/stored/stored.h). It is right in such a run only if everything that the
 * compiler read has the same value there. So each function here records its answer in the compilation's transcript,
 * and its caller need do nothing. The few that record nothing give hints, which may affect only the code's speed.
 *
 * Outside this folder the compiler may read directly only what a class's fingerprint or the key of stored code
 * decides, such as bytecode and field offsets. scripts/check-compiler-reads has that list, and refuses all else. */
#pragma once

#include "classfile/opcodes.h"
#include "jit/compilation.h"

/* linkage.c: the constant pool, call sites and the states of classes. */

/* Whether an instruction that names a class or a member can be compiled. If so, the next three tell what it names. */
bool query_is_linked(Compilation *c, MethodBody *body, const Instruction *instruction);
Class *query_linked_class(Compilation *c, MethodBody *body, const Instruction *instruction);
const Field *query_linked_field(Compilation *c, MethodBody *body, const Instruction *instruction);

/* A hint: the receiver classes that the interpreter has seen at a call. */
typedef struct {
    Class *types[2];     /* NULL where unused. */
    bool is_megamorphic; /* There were more. */
} InlineCache;

typedef struct {
    SiteKind kind;
    Method *target;
    Node *appendix;   /* An adapter's extra argument, or NULL. */
    Class *interface; /* What the instruction requires its receiver to implement, or NULL. */
    InlineCache cache;
} LinkedCall;

MAY_GC LinkedCall query_linked_call(Compilation *c, MethodBody *body, const Instruction *instruction);

Class *query_pool_class(Compilation *c, MethodBody *body, int index); /* NULL if the entry is not resolved. */
bool query_is_boot_class(const Class *type);                          /* Its fingerprint covers this. */
bool query_is_initialized(Compilation *c, Class *type);
Class *query_array_class(Compilation *c, const Class *component);     /* NULL if it has not been made. */
const void *query_jni_function(Compilation *c, const Method *method); /* NULL unless one is bound. */
bool query_library(Compilation *c, bool (*load)(void));               /* Loads an optional library. */
uint32_t query_downcall_offset(void); /* The JDK decides it, so the key of stored code covers it. */
/* Before a body is parsed, as the compiled method or an inlined one. It loads the method's stored profile. */
void query_use_body(Compilation *c, MethodBody *body);

/* Hints about what has run so far. */
MethodBody *hint_body(const Method *method); /* Of a method that has bytecode; NULL if it has never run. */
bool hint_handler_was_entered(const MethodBody *body, int handler);
typedef enum { HAS_NEVER_RUN, MAY_HAVE_RUN, HAS_RUN } Evidence;
Evidence hint_has_run(const MethodBody *body, int start_bci, int end_bci); /* Of a basic block. */

/* agents.c: what debuggers need. */

bool query_agents_read_locals(void);
bool query_agents_follow_virtual_threads(void);
bool query_is_watched(const MethodBody *body, int bci); /* The interpreter must run the instruction. */
bool query_agents_watch_throws(void);                   /* They may do so later. */

/* assumptions.c: class hierarchy analysis (CHA), and other facts that hold until the code is invalidated. */

void mention_class(Compilation *c, Class *type); /* The code is dropped when the class is unloaded. */
Class *hint_implementor(const Class *interface); /* What all classes that implement it so far extend, or NULL. */
/* Each of these four either makes the code depend on its answer, or returns NULL or false. */
Method *assume_single_target(Compilation *c, Class *type, Method *method);
bool assume_no_subclass(Compilation *c, Class *type);
bool assume_no_finalizer(Compilation *c, Class *type);
bool assume_finals(Compilation *c, Class *type);  /* Its static finals keep their values. */
void assume_version(Compilation *c, Class *type); /* The code does the work of one of its methods. */
/* What the verifier guarantees of a value declared by this field descriptor in `context`. */
Stamp stamp_of_descriptor(Compilation *c, Class *context, const char *descriptor);

/* constants.c: objects in the heap. A Node that these return is an OBJECT or a CONSTANT. */

/* What ldc pushes for an entry that is not a plain number; NULL if the entry is not resolved. */
MAY_GC Node *constant_in_pool(Compilation *c, MethodBody *body, int index);
MAY_GC Node *constant_appendix(Compilation *c, MethodBody *body, const CallSite *site); /* NULL for none. */
MAY_GC Node *constant_mirror(Compilation *c, Class *type);
/* These return NULL if the value may still change, or is the program's data and the code is not optimized. `object` is
 * any node. */
MAY_GC Node *constant_field(Compilation *c, Node *object, const Field *field);
MAY_GC Node *constant_element(Compilation *c, Node *array, Node *index, char letter);
/* An element of a concatenation's appendix, whose strings come from the class file and never change. */
MAY_GC Node *constant_literal(Compilation *c, Node *texts, int index);
MAY_GC Node *constant_length(Compilation *c, Node *array);
/* What the field holds now, or NULL unless `object` is an OBJECT. It may change, and the code is not stored. */
MAY_GC Node *hint_field(Compilation *c, Node *object, const Field *field);
/* What invokeBasic calls for a MethodHandle, and what a MemberName names. NULL unless the node is an OBJECT. */
MAY_GC Method *constant_handle_entry(Compilation *c, Node *handle);
MAY_GC Method *constant_member_method(Compilation *c, Node *member_name);
