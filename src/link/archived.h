/* Between the loaders and the archive of the JDK's classes (classfile/archive.h). */
#pragma once

#include "base/vector.h"
#include "classfile/archive.h"
#include "link/loading.h"

/* For a definition whose bytes are that very range of the JDK's image (zeros: whatever the image has under its name).
 * Spares it the parsing, if the archive can. */
void definition_use_archive(ClassDefinition *definition, JimageRange range);

/* Defines a class of one of the JDK's modules for the platform or the application loader, which then need not open the
 * JDK's image. NULL with nothing pending if the loader must do that itself. */
MAY_GC Class *archived_class_define(Thread *t, Loader *loader, Symbol *name);

typedef VECTOR(ArchiveItem) ArchiveItems;

/* The loaded classes that came from the JDK's image unchanged: each loader's in the order of their loading, the boot
 * loader's first. Never collects. */
ArchiveItems archive_items_loaded(Arena *scratch);

/* Writes all those, and `graph`. The core is the classes that were loaded first, as far as the open archive has them.
 */
bool archive_save(int descriptor, ArchiveKey key, Bytes graph);
