#include "inspect/explain/sites.h"

#include "base/events.h"
#include "engine/parked_frames.h"
#include "gc/gc.h"
#include "gc/slots.h"
#include "heap/roots.h"
#include "heap/sampling.h"
#include "inspect/thread_dump.h"

#include <string.h>

/* The mean distance between samples starts small, so that a short program has enough of them, and then doubles. */
#define FIRST_MEAN_BYTES (16 * KB)
#define LAST_MEAN_BYTES (256 * KB)
#define SAMPLES_AT_EACH_MEAN 1024
#define LONGEST_SITE 256
#define MOST_FRAMES_SEARCHED 64
#define FIRST_PRUNING 256

typedef struct {
    Ref *slot;
    SampledSite site;
} Sample;

static AllocationSitesLock lock; /* Guards these. */
static RootSet slots = {.is_weak = true};
static VECTOR(Sample) samples;
static uint32_t next_pruning = FIRST_PRUNING, samples_at_this_mean;
static Table blocks;  /* To a SampledSite from malloc. */
static Table loaders; /* To the name of a site. */

static size_t mean_bytes; /* 0 without --explain. */

/* The youngest frame that is the application's, else a library's, else outside `java.lang`. */
static StackWalk choose_frame(StackWalk walk, bool skips_loaders) {
    StackWalk chosen = {0};
    bool is_librarys = false;
    for (int depth = 0; depth < MOST_FRAMES_SEARCHED && stack_walk_next(&walk); depth++) {
        const Class *holder = walk.method->holder;
        if (skips_loaders && holder->shape == SHAPE_LOADER) continue;
        if (class_is_of_application(holder)) return walk;
        if (is_librarys || holder->is_hidden) continue;
        is_librarys = !class_is_of_jdk(holder);
        if (is_librarys || (!chosen.method && strncmp(holder->name->text, "java/lang/", strlen("java/lang/")) != 0))
            chosen = walk;
    }
    return chosen;
}

StackWalk site_of_parked_stack(const Object *continuation) {
    SCRATCH_ARENA(scratch);
    ExecutionContext parked;
    if (!parked_stack_view(&scratch, continuation, &parked)) return (StackWalk){0};
    StackWalk walk = choose_frame(stack_walk_of(&parked), false);
    if (walk.method) return walk;
    walk = stack_walk_of(&parked);
    stack_walk_next(&walk);
    return walk;
}

static const char *current_site(const Thread *t, bool skips_loaders) {
    StackWalk chosen = choose_frame(stack_walk_begin(t), skips_loaders);
    if (!chosen.method) return "unknown";
    char text[LONGEST_SITE];
    frame_describe(&chosen, text, sizeof text);
    return symbol_permanent(text)->text;
}

static void drop_dead_samples(void) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < samples.count; i++) {
        if (LOAD_REF(*samples.items[i].slot))
            samples.items[kept++] = samples.items[i];
        else
            root_remove(&slots, samples.items[i].slot);
    }
    samples.count = kept;
    next_pruning = MAX(2 * kept, FIRST_PRUNING);
}

static void set_mean(size_t bytes) {
    STORE_HINT(mean_bytes, bytes);
    samples_at_this_mean = 0;
    allocation_sampling_ask(SAMPLES_FOR_REPORT, bytes);
}

static void count_sample(void) {
    if (mean_bytes < LAST_MEAN_BYTES && ++samples_at_this_mean == SAMPLES_AT_EACH_MEAN) set_mean(2 * mean_bytes);
}

static void note_object(const AllocationSample *sample) {
    SampledSite site = {current_site(current_thread, false), sample->weight};
    LOCK_SCOPE(&lock);
    if (samples.count >= next_pruning) drop_dead_samples();
    if (VECTOR_TRY_RESERVE(&samples)) VECTOR_PUSH(&samples, ((Sample){root_add(&slots, sample->object), site}));
    count_sample();
}

static void note_class(const Class *type) {
    if (type->loader->lifetime->is_permanent || !current_thread) return;
    const char *site = current_site(current_thread, true);
    LOCK_SCOPE(&lock);
    if (!table_get(&loaders, type->loader)) table_put(&loaders, type->loader, (void *)site);
}

static void forget_class(const Class *type) {
    LOCK_SCOPE(&lock);
    if (type->lifetime == type->loader->lifetime) table_remove(&loaders, type->loader);
}

static void read_event(const Event *event) {
    if (event->kind == EVENT_ALLOCATION_SAMPLE) note_object(&event->allocation);
    if (event->kind == EVENT_CLASS_LOADED) note_class(event->loaded.type);
    if (event->kind == EVENT_CLASS_UNLOADED) forget_class(event->unloaded.type);
}

void sites_start_sampling(void) {
    static EventReader reader = {.read = read_event};
    gc_count_in_pauses(); /* Else no count could free a sampled object. */
    root_set_register(&slots);
    events_subscribe(&reader);
    set_mean(FIRST_MEAN_BYTES);
}

void sites_note_block(const Thread *t, const void *block, size_t bytes) {
    size_t mean = LOAD_HINT(mean_bytes), weight = block && mean ? allocation_sampling_draw(t, bytes, mean) : 0;
    if (!weight) return;
    SampledSite *site = os_allocate(sizeof *site);
    *site = (SampledSite){current_site(t, false), weight};
    LOCK_SCOPE(&lock);
    os_free(table_get(&blocks, block)); /* Native code may have freed a block that was here. */
    table_put(&blocks, block, site);
    count_sample();
}

void sites_forget_block(const void *block) {
    if (!block || !LOAD_RECHECKED_BY(lock, blocks.count)) return;
    LOCK_SCOPE(&lock);
    os_free(table_get(&blocks, block));
    table_remove(&blocks, block);
}

void sites_for_each(void (*visit)(const Object *object, SampledSite site, void *context), void *context) {
    for (const Sample *entry = samples.items; entry != samples.items + samples.count; entry++)
        if (peek_weak(entry->slot)) visit(ref_decode(*entry->slot), entry->site, context);
}

void sites_for_each_block(void (*visit)(SampledSite site, void *context), void *context) {
    TABLE_FOR_EACH(&blocks, entry) visit(*(const SampledSite *)entry->value, context);
}

SampledSite site_of_block(const void *block) {
    const SampledSite *site = block ? table_get(&blocks, block) : NULL;
    return site ? *site : (SampledSite){0};
}

const char *site_of_loader(const Loader *loader) { return table_get(&loaders, loader); }
