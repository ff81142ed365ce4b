/* Whose code a class is: the JDK's, a library's, or the application's own. docs/explain.md has the rules. */
#pragma once

#include "model/class.h"

/* At launch. `command` is the main class or jar, with the program's arguments. Each may be NULL. */
void application_start(const char *command, const char *class_path);

/* At a safepoint. From now on, other jars count too where their packages begin like those that are known. */
void application_learn_packages(void);

/* These neither collect nor lock. */
bool class_is_of_jdk(const Class *type);
bool class_is_of_application(const Class *type);
const Object *class_location(const Class *type); /* The URL of its jar or folder, or NULL. */
char *url_decode(Arena *arena, const char *text);
