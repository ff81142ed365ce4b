/* The flags of HotSpot's that base/flags.h does not declare. A flag that guards, limits, changes what a program sees or
 * asks for a file belongs there, or else in a group with an objection. */
#pragma once

#include "base/base.h"
#include "base/release.h"

typedef struct {
    /* Each is +Name, -Name or Name=DEFAULT, and ends with a space. The default's form gives the flag's type. */
    const char *words;
    bool is_fixed;         /* The default is what Tenure does, whatever is given. Else it is HotSpot's default. */
    const char *objection; /* The warning for another value; NULL if the flags only tune. */
    Releases left_out_in;  /* For a flag whose type depends on the release. */
} HotSpotFlagGroup;

extern const HotSpotFlagGroup hotspot_flag_groups[]; /* The last has no words. */
