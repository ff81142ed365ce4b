/* What a class is made of, and where it came from: the two things that the start-up cache asks about it. */
#pragma once

#include "link/loading.h"

/* Once the class has its file and its supertypes. */
uint64_t class_fingerprint(const Class *type);
void class_note_origin(Class *type, const ClassDefinition *definition);
void class_forget_origin(const Class *type); /* When it is unloaded. */

/* Whether the cache may hold the class's content: its very bytes are in the JDK's image, or in the jar or folder that
 * its definition names; or it is a lambda form, or the VM made it for a call site of such a class.
 * The first call for a class may read that file. Any thread may call it while the class cannot be freed. */
bool class_is_from_file(const Class *type);
