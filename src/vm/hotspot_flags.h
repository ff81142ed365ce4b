#pragma once

/* The names of HotSpot's flags that tune or trace machinery which Tenure does not have, or ask for what it always
 * does. They are separated by spaces; a name that ends in = takes a value. */
extern const char hotspot_tuning_flags[];
