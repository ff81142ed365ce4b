/* Where objects are allocated: about one sample for every 256 KB, which lasts as long as its object. */
#pragma once

#include "thread/stack_walk.h"

void sites_start_sampling(void);
/* At a safepoint. A sample stands for `bytes` of allocation. `site` is kept for good. */
void sites_for_each(void (*visit)(const Object *object, const char *site, size_t bytes, void *context), void *context);

bool class_is_of_jdk(const Class *type);
/* The walk's youngest frame outside the JDK or, if it has none, outside `java.lang`. Else its method is NULL. */
StackWalk site_choose(StackWalk walk);
