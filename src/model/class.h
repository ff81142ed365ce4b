/* Classes, fields and run-time constant pools: what a run adds to a ClassFile. All of it is in the method area. */
#pragma once

#include "classfile/classfile.h"
#include "model/loader.h"

typedef struct Method Method;
typedef struct Thread Thread;

typedef struct Field {
    Class *holder;
    Symbol *name, *descriptor;
    uint32_t offset; /* In the instance or, if static, in the holder's mirror. */
    uint16_t access;
    char type;
    bool is_stable;
} Field;

/* Resolved entries by tag; 0 until resolved, then published by a release store and never changed:
 * Class: a Class. Fieldref: a Field. Methodref and InterfaceMethodref: the resolved Method, before selection.
 * String, MethodType, MethodHandle and Dynamic: a root slot (a Ref *) with the object; a primitive is boxed. */
typedef struct ConstantPool {
    Class *holder;
    const ClassFile *file;
    struct ResolutionFailure *failures;
    MetaRef keeper; /* See pool_keeper. */
    MetaRef resolved[];
} ConstantPool;

typedef enum {
    CLASS_LOADED,
    CLASS_LINKED, /* Verified and prepared. */
    CLASS_INITIALIZING,
    CLASS_FAILED,
    CLASS_INITIALIZED,
} ClassState;

/* How the collector finds an object's size and references. */
typedef enum {
    SHAPE_PLAIN,
    SHAPE_REFERENCE, /* A java.lang.ref.Reference: `referent` and `discovered` are left out of ref_offsets. */
    SHAPE_MIRROR,    /* A java.lang.Class, with static fields after its own: see model/well_known.h. */
    SHAPE_LOADER,    /* A ClassLoader, which keeps its Loader's lifetime alive. */
    SHAPE_REF_ARRAY,
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_PRIMITIVE, /* int.class and its kin: there are no instances. */
} Shape;

typedef enum { STRENGTH_STRONG, STRENGTH_SOFT, STRENGTH_WEAK, STRENGTH_FINAL, STRENGTH_PHANTOM } Strength;

/* See link/origin.h. */
typedef enum {
    ORIGIN_RUN_TIME, /* Generated, or changed by an agent. */
    ORIGIN_FILE,
    ORIGIN_CLAIMED, /* `source` is a Symbol with the URL of its code source, where nobody has looked yet. */
    ORIGIN_HOST,    /* `source` is the Class for whose call site the VM made it. */
} Origin;

#define DISPLAY_DEPTH 8
#define MODIFIERS_ARE_KNOWN 0x8000

/* A supertype that is not in the display. For an interface of a class, even an abstract one, `methods` is the
 * itable: a Method *[] with the selected method for each of the interface's table_index values. */
typedef struct {
    MetaRef type;
    MetaRef methods;
} Secondary;

/* A loaded class, which is HotSpot's Klass. Its mirror is the java.lang.Class object that stands for it in Java, and
 * that also holds its static fields. Its display lists its first superclasses by depth, so that most subtype tests
 * are one comparison. A virtual call indexes its vtable, and an interface call one of its itables (see Secondary). */
struct Class {
    uint32_t instance_bytes;
    uint8_t shape, state, strength;
    uint8_t element_shift; /* Of an array class. */
    uint32_t ref_count;
    /* This class's place in the displays of its subtypes, or DISPLAY_DEPTH if it is among their secondaries: an
     * interface, a deep class, or an array of either. */
    uint8_t depth;
    char primitive; /* The descriptor letter of a primitive class, else 0. */
    bool has_finalizer, is_hidden;
    const uint32_t *ref_offsets; /* Of all reference fields of an instance, rising. */
    Lifetime *lifetime;
    /* An open-addressed table of all secondary supertypes, the class itself included if it is one. A search for T
     * starts at T->hash & secondary_mask and goes up to the first empty entry; it never wraps. */
    const Secondary *secondaries;
    uint32_t secondary_mask, hash;
    Class *component; /* Of an array class. */
    Ref *mirror;
    MetaRef display[DISPLAY_DEPTH]; /* The supertype at each depth; 0 beyond the class's own. */

    Symbol *name; /* As in a class file, even if hidden: java/lang/String, [I; "int" for a primitive. */
    Loader *loader;
    Package *package;
    Class *super, **interfaces;
    Class *array_class, *nest_host; /* Both made on demand. */
    /* NULL for arrays and primitives. A redefinition replaces it, `pool` and each method's `info` and `body` at a
     * safepoint, so a constant's index is good only with the version that it came from: see pool_hold. */
    const ClassFile *file;
    ConstantPool *pool;
    Field *fields;   /* Declared ones, parallel to file->fields. */
    Method *methods; /* Declared ones, parallel to file->methods. */
    uint16_t interface_count, field_count, method_count, access;
    uint32_t vtable_length;
    uint32_t gaps[3];     /* The offset of a free 1, 2 and 4 bytes in an instance, or 0: a subclass may fill them. */
    MetaRef member_index; /* Of a class with many members: see class_index_members. */
    bool is_reflection_accessor; /* Extends MagicAccessorImpl, and so is neither verified nor checked for access. */
    bool has_final_methods;      /* Declares one that a subclass might try to override. */
    bool has_default_methods;    /* An interface that declares one. */
    uint8_t padding_bytes;       /* At an instance's end, for alignment: a subclass may fill them too. */
    uint8_t final_stores;        /* The compiler's: where its final fields are stored, once it has looked. */
    union {
        Thread *initializer; /* While CLASS_INITIALIZING. */
        Ref *failure;        /* Once CLASS_FAILED: a Throwable that says why, or NULL. */
    };
    Class *next_in_lifetime;
    /* The same in every run, and equal only for classes with equal layouts, members and bytecode. It covers the
     * supertypes as they were when the class was defined. A redefinition changes that of the class alone. */
    uint64_t fingerprint;
    MetaRef revisions; /* 0 unless an agent has changed the class: see link/versions.h. */
    MetaRef source;
    uint8_t origin;
    bool has_source_symbol, has_vm_annotations;
    bool has_loose_finals; /* The program may store into its static final fields: see engine_loosen_final. */
    uint16_t modifiers;    /* What class_modifiers has found, with MODIFIERS_ARE_KNOWN; 0 until then. */

    /* The hierarchy, for the compiler. Guarded by hierarchy_lock. */
    Class *first_subclass, *next_sibling;
    /* Of an interface: NULL if no class implements it, the interface itself if several do, else the one class that
     * every implementing class is or extends. It stays conservative when classes are unloaded. */
    Class *implementor;
    struct Dependent *dependents; /* Compiled code that assumes something about the subtypes. */

    Method *vtable[]; /* Filled when the class is defined. Array classes have Object's. No interface method is in it. */
};

extern HierarchyLock hierarchy_lock;

static inline bool class_is_interface(const Class *type) { return type->access & ACC_INTERFACE; }
static inline bool class_is_array(const Class *type) { return type->component != NULL; }
static inline bool class_is_initialized(const Class *type) { return LOAD_ACQUIRE(type->state) == CLASS_INITIALIZED; }
static inline Object *class_mirror(const Class *type) { return ref_decode(*type->mirror); }

/* The class whose lifetime has this version of the holder: the holder itself, unless an agent made the version. */
static inline Class *pool_keeper(const ConstantPool *pool) { return meta_pointer(pool->keeper); }
static inline Lifetime *pool_lifetime(const ConstantPool *pool) { return pool_keeper(pool)->lifetime; }

static inline const Secondary *class_find_secondary(const Class *type, const Class *super) {
    for (const Secondary *entry = &type->secondaries[super->hash & type->secondary_mask]; entry->type; entry++)
        if (entry->type == meta_ref(super)) return entry;
    return NULL;
}

static inline bool class_is_subtype(const Class *type, const Class *super) {
    if (super->depth < DISPLAY_DEPTH) return type->display[super->depth] == meta_ref(super);
    return class_find_secondary(type, super) != NULL;
}

static inline bool object_is_instance(const Object *object, const Class *type) {
    return object && class_is_subtype(object_class(object), type);
}

static inline const Class *class_element(const Class *type) {
    while (type->component) type = type->component;
    return type;
}

#define CLASS_FOR_EACH_SECONDARY(class, entry)                                            \
    for (const Secondary *entry = (class)->secondaries;                                   \
         entry->type || entry <= &(class)->secondaries[(class)->secondary_mask]; entry++) \
        if (entry->type)

/* Once the members are in place: if there are many, hashes them so that the next two need no search. */
void class_index_members(Class *type);
/* Declared members only; NULL if there is none. A NULL descriptor matches any. */
Field *class_declared_field(const Class *type, const Symbol *name, const Symbol *descriptor);
Method *class_declared_method(const Class *type, const Symbol *name, const Symbol *descriptor);

const char *name_with_dots(Arena *scratch, const Symbol *name);
/* As Class.getName() has it: java.lang.String, [I, Foo$$Lambda$1/0x0000000008001000. */
const char *class_external_name(Arena *scratch, const Class *type);
