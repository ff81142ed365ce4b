/* Saying where a class comes from, in the words of HotSpot's error messages. */
#pragma once

#include "model/class.h"

/* "p.C is in module m of loader 'app'", for the tail of an error message. */
const char *class_describe_place(Arena *scratch, const Class *type);
/* The same, followed by ", parent loader 'app'" unless the loader is one of the JDK's. */
const char *class_describe_place_and_parent(Arena *scratch, const Class *type);
/* "p.C and q.D are in module m of loader 'app'" if that is so, else both descriptions with "; " between. */
const char *class_describe_places(Arena *scratch, const Class *first, const Class *second);
/* 'bootstrap', 'app', 'name' @1b6d3586 or p.Loader @1b6d3586. */
const char *loader_describe(Arena *scratch, const Loader *loader);
/* java.base@17.0.2; NULL for a class of an unnamed module. */
const char *class_module_label(Arena *scratch, const Class *type);
/* "interface", "abstract class" or "class". */
const char *class_describe_kind(const Class *type);
