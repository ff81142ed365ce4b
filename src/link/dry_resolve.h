/* Dry runs of resolution. Each tells whether something can be resolved ahead of its first use without the program
 * noticing: with no code run, nothing allocated or thrown, and no new loader constraint. None has an effect itself. */
#pragma once

#include "model/thread.h"

Class *dry_resolve_class(const ConstantPool *pool, int index); /* What it would resolve to, or NULL. */
bool dry_resolve_constant(const ConstantPool *pool, int index);
/* `named` is the class that the instruction names. It has been linked before, between classes of these fingerprints. */
MAY_GC bool dry_resolve_link(Thread *t, const MethodBody *body, int bci, Class *named);
