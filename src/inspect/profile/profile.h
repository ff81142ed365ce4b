/* tenure --profile: where the time and the allocation go. One profile is taken at a time. */
#pragma once

#include "inspect/commands.h"

/* For --profile[=FILE], --by, --rate and --seconds. `value` may be NULL. Returns NULL, or what is wrong. */
const char *profile_take_option(const char *name, const char *value);
const char *profile_check_options(void); /* After the last option. */
MAY_THROW bool profile_start_at_launch(Thread *t);

MAY_GC bool command_profile(const Request *request);
