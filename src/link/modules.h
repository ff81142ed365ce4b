/* Run-time modules and packages (JVMS 5.3.6): the VM's copy of what java.lang.Module knows, for access checks.
 * The records live as long as their loader. Nothing here collects. */
#pragma once

#include "model/module.h"
#include "runtime/describe.h"

extern Module *java_base_module;

Module *module_of(Object *module); /* The record of a java.lang.Module; NULL if it was never defined. */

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
bool modules_have_grants(const Loader *loader); /* Or may have. The caller holds linking_lock. */
void modules_free(Loader *loader);
