/* Run-time modules and packages (JVMS 5.3.6): the VM's copy of what java.lang.Module knows, for access checks.
 * The records live as long as their loader. Nothing here collects. */
#pragma once

#include "model/class.h"

struct Module {
    Loader *loader;
    const char *name, *version, *location; /* Each may be NULL; an unnamed module has none. */
    Ref *object;                           /* The java.lang.Module; NULL until the JDK has made it. */
    Module *next;                          /* Among its loader's named modules. */
    Table grants; /* Modules that it reads and Packages exported to it by name, each with the module concerned. */
    bool is_open, reads_all_unnamed;
    bool reads_agents; /* See versions_let_module_read_agents. */
};

struct Package {
    Symbol *name; /* With slashes; empty for the unnamed package. */
    Module *module;
    const char
        *location; /* In the boot loader: the path of its first class, "" for the image. NULL until there is one. */
    bool is_exported, is_exported_to_unnamed;
};

extern Module *java_base_module;

/* An array class has its element's package; a primitive class has java.lang. */
static inline Module *class_module(const Class *type) { return type->package->module; }
static inline Object *module_object(const Module *module) {
    return module->object ? ref_decode(*module->object) : NULL;
}
Module *module_of(Object *module); /* The record of a java.lang.Module; NULL if it was never defined. */

/* "p.C is in module m of loader 'app'", for the tail of an error message. */
const char *class_describe_place(Arena *scratch, const Class *type);
/* The same, followed by ", parent loader 'app'" unless the loader is one of the JDK's. */
const char *class_describe_place_and_parent(Arena *scratch, const Class *type);
/* "p.C and q.D are in module m of loader 'app'" if that is so, else both descriptions with "; " between. */
const char *class_describe_places(Arena *scratch, const Class *first, const Class *second);
/* 'bootstrap', 'app', 'name' @1b6d3586 or p.Loader @1b6d3586. */
const char *loader_describe(Arena *scratch, const Loader *loader);
/* java.base@17.0.2; NULL for a class of an unnamed module. */
const char *class_module_label(Arena *scratch, const Class *type);
/* "interface", "abstract class" or "class". */
const char *class_describe_kind(const Class *type);

bool module_reads(const Module *reader, const Module *module);
bool package_is_exported_to(const Package *package, const Module *module);
void module_add_reads(Module *reader, Module *module); /* NULL stands for all unnamed modules. */
void package_export_to(Package *package, Module *module);

Package *package_find(Loader *loader, const Symbol *name);           /* NULL if the loader has none of that name. */
Package *package_of_class(Loader *loader, const Symbol *class_name); /* Made on demand, in the unnamed module. */

typedef struct {
    Object *object;
    const char *name, *version, *location;
    bool is_open;
    Symbol *const *packages;
    int package_count;
} ModuleDefinition;

/* NULL on success, else why the module cannot be defined. */
const char *module_define(Arena *scratch, Loader *loader, const ModuleDefinition *definition);
void module_bind(Module *module, Object *object);
/* At a safepoint, once lifetimes have been marked dead: the first for each living loader, the second for the dead. */
void modules_forget_dead(Loader *loader);
void modules_free(Loader *loader);
