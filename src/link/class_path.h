/* A short way to the classes in the jars of the class path, for the JDK's own application loader.
 *
 * That loader asks each jar in turn, and reads a class through several streams. The VM instead keeps one index of the
 * jars that the loader has opened so far, made from the loader's own copies of their directories, and reads the class
 * from the loader's own descriptor. Nothing of it is stored, so it serves a first run too, and no jar can be stale.
 *
 * The loader still defines the first class of each package and jar, which settles the package, its sealing and the
 * protection domain. It also gets whatever is unusual, and every class that fails, so that errors are its own. */
#pragma once

#include "link/loading.h"

/* For ClassLoader.findLoadedClass. NULL with nothing pending if the loader must look for the class itself. */
MAY_GC Class *class_path_define(Thread *t, Loader *loader, Symbol *name);
uint32_t class_path_defined_count(void);
