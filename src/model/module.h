/* The records of run-time modules and packages (JVMS 5.3.6). link/modules.h makes and changes them. */
#pragma once

#include "model/class.h"

struct Module {
    Loader *loader;
    const char *name, *version, *location; /* Each may be NULL; an unnamed module has none. */
    Ref *object;                           /* The java.lang.Module; NULL until the JDK has made it. */
    Ref *domain;                           /* That of its classes, once link/archived.c has needed it. */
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

/* An array class has its element's package; a primitive class has java.lang. */
static inline Module *class_module(const Class *type) { return type->package->module; }
static inline Object *module_object(const Module *module) {
    return module->object ? ref_decode(*module->object) : NULL;
}
