/* What an agent's change of a loaded class needs from class files. */
#pragma once

#include "classfile/classfile.h"

/* A class file that parses to the same ClassFile, with the same constant indices. It lacks the attributes that the
 * parser drops, which a run cannot observe. */
Bytes classfile_unparse(Arena *scratch, const ClassFile *file);
Bytes classfile_unparse_constants(Arena *scratch, const ClassFile *file); /* The entries of its pool alone. */

/* The first difference that a redefinition may not make. */
typedef enum {
    SHAPE_IS_SAME,
    CHANGES_NAME,
    CHANGES_SUPERTYPES,
    CHANGES_CLASS_MODIFIERS,
    CHANGES_CLASS_ATTRIBUTE, /* The nest, the record's components or the permitted subclasses. */
    CHANGES_FIELDS,
    ADDS_METHOD,
    DELETES_METHOD,
    CHANGES_METHOD_MODIFIERS,
} ShapeChange;

/* `revised` is newly parsed. If it has the shape of `old`, this also puts its methods in the same order. */
ShapeChange classfile_match_shape(const ClassFile *old, const ClassFile *revised);

/* Of two files of one shape, the first with good code. True only if the method does the same in both. */
bool classfile_same_code(const ClassFile *first, const ClassFile *second, int method);

/* Rewrites the annotations of the newly parsed `revised` to refer to `known`, which is returned, or to a longer copy of
 * it in `arena`. NULL if that would pass the limit of a constant pool. `is_copy` says that `known` is the latest result
 * of this kind, whose arrays have room to grow. */
const Constants *classfile_renumber_annotations(Arena *arena, const ClassFile *revised, const Constants *known,
                                                bool is_copy);
