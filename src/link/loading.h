/* Loading (JVMS 5.3): from a name or from bytes to a Class that has its layout, tables and mirror. */
#pragma once

#include "heap/handles.h"
#include "runtime/classes.h"

/* The record of a ClassLoader object, made on demand; the boot loader for NULL. Never collects. The caller keeps the
 * object reachable for as long as it uses the record. */
Loader *loader_of(Object *class_loader);

/* `name` may be an array's. Throws NoClassDefFoundError if there is no such class. */
MAY_THROW Class *class_load(Thread *t, Loader *loader, Symbol *name);
/* As Class.forName needs it: a loader's ClassNotFoundException stays pending as it is, and a miss of the boot loader
 * returns NULL with nothing pending. */
MAY_GC Class *class_find(Thread *t, Loader *loader, Symbol *name);
/* Only what the loader has already defined or initiated. Never collects; any thread may call it, in any state. */
Class *class_find_loaded(Loader *loader, const Symbol *name);
/* The class for the field descriptor (or V) that `descriptor` starts with. */
MAY_THROW Class *class_load_descriptor(Thread *t, Loader *loader, const char *descriptor);
/* The name of a class or package with slashes for its dots. The caller owns a reference. NULL if it is too long. */
Symbol *string_to_internal_name(const Object *string);

typedef struct {
    Symbol *name; /* NULL takes the name in the bytes. */
    Bytes bytes;  /* Outside the heap. */
    /* NULL, or what the archive has for those bytes. The boot loader then gives none. */
    const ClassFile *parsed;
    Loader *loader;
    Handle protection_domain, class_data; /* Their slots may be NULL. */
    const char *source;                   /* For logs; may be NULL. */
    Class *lookup;                        /* Of JVM_LookupDefineClass, with its four flags: */
    bool is_nestmate, is_hidden, is_strong, has_vm_annotations;
    bool is_from_file;     /* The VM has read the bytes itself, from the JDK's image or the boot path. */
    bool is_for_call_site; /* The VM has made them, of nothing but the constants of `lookup`. */
    const struct Transformation *transformation; /* class_define's own: how agents made `bytes`, if they did. */
} ClassDefinition;

/* If the boot loader has a class of that name already, that is the result; any other loader throws LinkageError. */
MAY_THROW Class *class_define(Thread *t, const ClassDefinition *definition);

/* `type` will not be unloaded before `lifetime` is. Whatever a loader has found is kept already. Never collects. */
void lifetime_keep_class(Lifetime *lifetime, const Class *type);

/* Visits the classes and array classes that are loaded, or those that `loader` has defined or initiated. The thread is
 * running; `visit` does not collect, and takes no lock. */
void classes_visit_loaded(void (*visit)(Class *type, void *context), void *context);
void classes_visit_initiated(Loader *loader, void (*visit)(Class *type, void *context), void *context);

typedef struct {
    uint64_t loaded, unloaded; /* Since the start, without array and primitive classes. */
} ClassCounts;
ClassCounts class_counts(void);

extern bool loading_allow_preview; /* --enable-preview */
extern bool loading_allow_finalizers;
extern bool loading_has_transformers; /* An agent has asked to see class files. It is never cleared. */
extern bool loading_verbose;          /* Emit an event, with the source, for each class that is loaded. */

/* Loads the well-known, primitive and primitive array classes with their mirrors.
 * The heap and `t` exist, and the JDK's image is open; no bytecode has run. Returns NULL, or why it cannot. */
MAY_GC const char *loading_bootstrap(Thread *t);
/* -Xbootclasspath/a and --patch-module. A path list is separated by colons. */
void boot_path_append(const char *paths);
void boot_path_append_one(const char *path); /* At any time. */
void boot_path_patch_module(const char *module, const char *paths);

/* Between these calls the memory of unloaded classes is kept, so that a thread in a safe region, such as the
 * compiler's, can go on reading them. A new pause waits until what is already dead has been freed, so that
 * overlapping ones cannot put that off for ever. */
MAY_GC void unloading_pause_freeing(Thread *t);
MAY_GC void unloading_resume_freeing(Thread *t);

MAY_THROW Class *array_class_make(Thread *t, Class *component); /* hooks.make_array_class */
bool unloading_survey_step(bool is_first);                      /* hooks.prepare_unloading */
void unloading_unload_unreached(void);                          /* hooks.unload_classes */
bool unloading_finish_step(void);                               /* hooks.finish_unloading */
