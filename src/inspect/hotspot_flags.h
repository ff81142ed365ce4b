/* The flags that Tenure accepts but does not read, in the form of those that it does. Each lies in the given arena. */
#pragma once

#include "base/flags.h"
#include "base/vector.h"
#include "inspect/hotspot_flag_groups.h"

typedef VECTOR(Flag) FlagList;

/* Returns the flag's group, or NULL if there is no such flag. */
const HotSpotFlagGroup *hotspot_flag_find(Arena *arena, const char *name, size_t length, Flag *flag);
void hotspot_flags_list(Arena *arena, FlagList *list); /* Adds them all. */
/* During start-up. Tools will see this value, unless the flag is fixed. Both texts must last. */
void hotspot_flag_note(const char *name, const char *value);
