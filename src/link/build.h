/* The steps that make a Class of a ClassFile, once its supertypes are loaded. */
#pragma once

#include "base/flags.h"
#include "classfile/jimage.h"
#include "link/loader_lock.h"
#include "link/loading.h"
#include "model/well_known.h"

/* define.c: parses the definition's bytes as its loader requires. */
MAY_THROW const ClassFile *definition_parse(Thread *t, const ClassDefinition *definition, Arena *arena);
ParseOptions loader_parse_options(const Loader *loader);
ConstantPool *pool_make(Class *type, const ClassFile *file, const Class *keeper);

/* layout.c: makes `fields`, and sets the shape, size and reference map of an instance. */
void layout_instance(Class *type);
/* Gives the static fields their offsets. Returns the size of the mirror. */
uint32_t layout_statics(Class *type, uint32_t *ref_count);

/* tables.c: `draft` has its members and supertypes. Returns a copy of it in the method area, with its vtable. */
Class *tables_finish_class(const Class *draft);
/* For the record of a class. A run writes to those, so a snapshot keeps them apart from what it only reads. */
Class *class_record_allocate(Lifetime *lifetime, size_t vtable_length);
extern Arena *class_records_apart; /* NULL but in the run that saves one. */
/* Fills the display and the secondaries, with the methods that interface calls select. */
void tables_add_supertypes(Class *type);
/* The same for an array class, once every supertype of its component has an array class. */
void tables_add_array_supertypes(Class *array);
/* JVMS 5.4.3.3: the non-abstract ones among the maximally specific superinterface methods. Stores at most `capacity`,
 * and returns how many there are. */
int find_default_methods(const Class *type, const Symbol *name, const Symbol *descriptor, Method **found, int capacity);
/* The METHOD_UNSELECTABLE that stands for the conflicting defaults which `type` inherits for `method`. */
Method *conflict_stand_in(Class *type, const Method *method);

/* mirror.c. The two handles may be without a slot. The class's lifetime is held or reachable. */
MAY_THROW bool mirror_create(Thread *t, Class *type, Handle protection_domain, Handle class_data);

/* supertypes.c: loads and checks the direct supertypes of `draft`, which has its members (JVMS 5.3.5). */
MAY_THROW bool supertypes_resolve(Thread *t, Class *draft, Handle protection_domain);
/* Throws ClassCircularityError if this thread is in the middle of that for the class. */
MAY_THROW bool supertypes_check_circularity(Thread *t, const Loader *loader, const Symbol *name);

/* arrays.c: these have no mirror yet. */
Class *primitive_class_build(char letter);
Class *array_class_build(Class *component);

/* boot_loader.c. Opening returns NULL, or why it cannot. */
const char *boot_loader_open(const char *java_home);
const Jimage *boot_loader_image(void);
/* The named module that a class of the loader would be in, or NULL. */
const char *loader_module_name_for(Loader *loader, const Symbol *class_name);
Module *loader_module_for(Loader *loader, const Symbol *class_name); /* NULL if it knows no such package. */
bool module_is_patched(const Module *module);
/* NULL with nothing pending if the boot loader has no such class. */
MAY_GC Class *boot_loader_load(Thread *t, Symbol *name);

/* overriding.c: the loader constraints that overriding and implementing impose (JVMS 5.4.2). */
MAY_THROW bool overriding_constrain_loaders(Thread *t, const Class *type);

/* loading.c: the loader through which this one's classes resolve names. */
Loader *loader_for_resolving(Loader *loader);

/* Its classes are neither verified nor checked for their names and flags. */
static inline bool loader_is_trusted(const Loader *loader) {
    return loader->is_for_reflection ||
           !(loader == boot_loader ? flags.BytecodeVerificationLocal : flags.BytecodeVerificationRemote);
}

/* False only while the first classes are loaded, before java.lang.Class has a layout. */
static inline bool mirrors_can_be_made(void) { return offsets.Class_vm_class && primitive_classes['V' - 'A']; }
