/* Where memory was allocated, under --explain. A sample lasts as long as its object, its block or its loader. */
#pragma once

#include "inspect/explain/application.h"
#include "thread/stack_walk.h"

typedef struct {
    const char *name; /* Main.run(Main.java:12), kept for good. NULL for none. */
    size_t bytes;     /* Of allocation that the sample stands for. */
} SampledSite;

void sites_start_sampling(void);

/* For the blocks that Java code takes from malloc, which include those of direct buffers and arenas. */
void sites_note_block(const Thread *t, const void *block, size_t bytes);
void sites_forget_block(const void *block);

/* These four are for a safepoint. */
void sites_for_each(void (*visit)(const Object *object, SampledSite site, void *context), void *context);
void sites_for_each_block(void (*visit)(SampledSite site, void *context), void *context);
SampledSite site_of_block(const void *block);
const char *site_of_loader(const Loader *loader); /* Where it defined its first class, or NULL. */

/* Where it waits, if possible in the application. Only the method, body and bci may be used, and the method is NULL if
 * the continuation is running. */
StackWalk site_of_parked_stack(const Object *continuation);
