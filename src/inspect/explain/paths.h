/* Classes, links and places, in the words of source code. */
#pragma once

#include "inspect/explain/heap_graph.h"

const char *type_text(Arena *arena, const Class *type); /* java.util.HashMap$Node[] */
const char *link_text(Arena *arena, const Link *link);  /* static Shop.users */
/* The links that lead from `top` down to the place: static Shop.users -> User.cart. Empty if there are none. */
const char *path_text(Arena *arena, const HeapGraph *graph, PlaceId top, PlaceId place);
/* From a root to the place, and on over a link, which may be NULL. */
const char *path_over(Arena *arena, const HeapGraph *graph, PlaceId place, const Link *link);
const char *path_join(Arena *arena, const char *first, const char *second);
