/* hierarchy_lock guards every list here, and each Code's state. */
#include "engine/installed.h"

#include "arch/calls.h"
#include "base/events.h"
#include "engine/code_reuse.h"
#include "engine/frame_shapes.h"
#include "engine/log.h"
#include "engine/tiering.h"
#include "heap/roots.h"
#include "jit/backend/direct_calls.h"
#include "jit/compiler.h"
#include "jit/history.h"
#include "runtime/objects.h"
#include "thread/compiled_frame.h"
#include "thread/safepoint.h"

#define CALL_SITE_LISTS 1024

static Code *all_code;
static Dependent *call_site_dependents[CALL_SITE_LISTS]; /* By the site's identity hash. */
static size_t retired_bytes;
static uint32_t optimized_since_sweep;
static RootSet keepers = {.is_weak = true};

#define LIST_PUSH(head, item)                                 \
    do {                                                      \
        (item)->link = (head);                                \
        (item)->next = *(item)->link;                         \
        if ((item)->next) (item)->next->link = &(item)->next; \
        *(item)->link = (item);                               \
    } while (0)
#define LIST_REMOVE(item)                                    \
    do {                                                     \
        *(item)->link = (item)->next;                        \
        if ((item)->next) (item)->next->link = (item)->link; \
    } while (0)

static Code **osr_link(const MethodBody *body, int bci) {
    Code **link = &body->history->osr_code;
    while (*link && (*link)->osr_bci != bci) link = &(*link)->next_osr;
    return link;
}

Code *code_for_loop(const MethodBody *body, int bci) {
    if (!body->history || !LOAD_RECHECKED_BY(hierarchy_lock, body->history->osr_code)) return NULL;
    LOCK_SCOPE(&hierarchy_lock);
    return *osr_link(body, bci);
}

bool code_any_has_old_profile(void) {
    LOCK_SCOPE(&hierarchy_lock);
    for (const Code *code = all_code; code; code = code->next)
        if (code->has_old_profile && code->state == CODE_INSTALLED) return true;
    return false;
}

void code_for_each(void (*visit)(const Code *code, void *context), void *context) {
    LOCK_SCOPE(&hierarchy_lock);
    for (const Code *code = all_code; code; code = code->next)
        if (code->state != CODE_INVALID) visit(code, context); /* An invalid one's class may be gone. */
}

static void stop_using(Code *code, CodeState state, const char *why) {
    bool was_installed = code->state == CODE_INSTALLED;
    code->state = MAX(code->state, state);
    if (!was_installed) return;
    retired_bytes += code->bytes + code->metadata_bytes;
    log_retirement(code, why);
    EMIT(CODE, .code = {code->body->method, why, code});
    MethodBody *body = code->body;
    if (code->osr_bci != NO_OSR) {
        *osr_link(body, code->osr_bci) = code->next_osr;
    } else if (body->compiled == code) {
        STORE_RELEASE(body->compiled, NULL);
        if (!method_body_is_obsolete(body)) STORE_RELEASE(body->method->entry, arch_enter_interpreter);
    }
    if (code->has_linked_callers) forward_calls(code->start);
}

void code_retire(Code *code, const char *why) {
    LOCK_SCOPE(&hierarchy_lock);
    stop_using(code, CODE_RETIRED, why);
}

static void note_lost_call_site(const Code *code) {
    uint8_t *count = &code->body->history->lost_call_sites;
    *count += *count < MOST_LOST_CALL_SITES;
}

static bool assumptions_hold(const Code *code) {
    for (uint32_t i = 0; i < code->dependent_count; i++) {
        const Dependent *dependent = &code->dependents[i];
        bool is_call_site = dependent->kind == ASSUMES_CALL_SITE;
        if (is_call_site ? call_site_assumption_holds(dependent) : assumption_holds(dependent)) continue;
        if (is_call_site) note_lost_call_site(code);
        return false;
    }
    return true;
}

static Dependent **dependents_of(Object *call_site) {
    return &call_site_dependents[(uint32_t)object_identity_hash(current_thread, call_site) % CALL_SITE_LISTS];
}

/* Calls are linked only to optimized code, as any other is soon replaced. No thread may be running the caller. */
static void link_calls(Code *code, bool is_new) {
    if (code->mode != MODE_OPTIMIZED || code->state == CODE_INVALID) return;
    for (const Safepoint *call = code->safepoints; call < code->safepoints + code->safepoint_count; call++) {
        if (!call->is_linkable) continue;
        const Method *method = linkable_call_method(code->start + call->pc);
        bool is_recursive = is_new && code->osr_bci == NO_OSR && method->body == code->body;
        Code *callee = is_recursive ? code : code_find(LOAD_ORDERED_BY(hierarchy_lock, method->entry));
        bool links = callee && callee->mode == MODE_OPTIMIZED;
        if (links) callee->has_linked_callers = true;
        link_call(code->start + call->pc, links ? callee->start : NULL);
    }
}

bool code_install(Code *code) {
    LOCK_SCOPE(&hierarchy_lock);
    if (!assumptions_hold(code)) {
        code_free(code);
        return false;
    }
    for (Dependent *dependent = code->dependents; dependent < code->dependents + code->dependent_count; dependent++) {
        dependent->code = code;
        LIST_PUSH(dependent->kind == ASSUMES_CALL_SITE ? dependents_of(root_get(dependent->site))
                                                       : &dependent->type->dependents,
                  dependent);
    }
    LIST_PUSH(&all_code, code);
    link_calls(code, true);
    optimized_since_sweep += code->mode == MODE_OPTIMIZED;
    MethodBody *body = code->body;
    Code *old = code->osr_bci == NO_OSR ? body->compiled : *osr_link(body, code->osr_bci);
    if (code->osr_bci == NO_OSR) {
        if (!method_body_is_obsolete(body)) STORE_RELEASE(body->method->entry, code->start);
        STORE_RELEASE(body->compiled, code);
    }
    if (old) stop_using(old, CODE_RETIRED, "replaced");
    EMIT(CODE, .code = {code->body->method, "installed", code});
    if (code->osr_bci != NO_OSR) *osr_link(body, code->osr_bci) = code;
    return true;
}

static void forget_assumptions(Code *code) {
    for (uint32_t i = 0; i < code->dependent_count; i++) LIST_REMOVE(&code->dependents[i]);
    code->dependent_count = 0;
}

/* At a safepoint: notes which code has frames, and has those of invalid code deoptimized. */
static void visit_stacks(void) {
    for (const Thread *thread = threads; thread; thread = thread->next)
        for (const Frame *run = thread->frame; run; run = run->caller) {
            CompiledFrame frame;
            for (bool more = run->kind == FRAME_COMPILED && compiled_frame_first(run, &frame); more;
                 more = compiled_frame_next(&frame)) {
                frame.code->is_on_stack = true;
                if (frame.code->state == CODE_INVALID) compiled_frame_deoptimize_later(&frame);
            }
        }
}

typedef VECTOR(Code *) CodeList;

static void find_broken_by_class(const Class *supertype, const void *type, CodeList *broken) {
    for (const Dependent *dependent = supertype->dependents; dependent; dependent = dependent->next)
        if (!assumption_allows(dependent, type)) VECTOR_PUSH(broken, dependent->code);
}

/* Assumptions about subtypes are only ever made of classes, not of interfaces. */
static void broken_by_class(const void *type, CodeList *broken) {
    for (const Class *super = ((const Class *)type)->super; super; super = super->super)
        find_broken_by_class(super, type, broken);
}

static void broken_by_loose_finals(const void *type, CodeList *broken) {
    for (const Dependent *dependent = ((const Class *)type)->dependents; dependent; dependent = dependent->next)
        if (dependent->kind == ASSUMES_FINALS) VECTOR_PUSH(broken, dependent->code);
}

static void broken_by_call_sites(const void *list, CodeList *broken) {
    for (const Dependent *dependent = *(Dependent *const *)list; dependent; dependent = dependent->next)
        if (!call_site_assumption_holds(dependent)) VECTOR_PUSH(broken, dependent->code);
}

/* The assumptions stay listed until the safepoint, so that another thread that breaks one waits for it too. */
MAY_GC static void invalidate(Thread *t, void (*find)(const void *cause, CodeList *broken), const void *cause) {
    CodeList broken = {0};
    lock_acquire(&hierarchy_lock);
    find(cause, &broken);
    lock_release(&hierarchy_lock);
    if (!broken.count) return;
    safepoint_begin(t);
    lock_acquire(&hierarchy_lock);
    broken.count = 0;
    find(cause, &broken);
    for (uint32_t i = 0; i < broken.count; i++) {
        if (broken.items[i]->state == CODE_INSTALLED) {
            tiering_back_off(broken.items[i]->body);
            if (find == broken_by_call_sites) note_lost_call_site(broken.items[i]);
        }
        stop_using(broken.items[i], CODE_INVALID, "an assumption failed");
        forget_assumptions(broken.items[i]);
    }
    lock_release(&hierarchy_lock);
    visit_stacks();
    safepoint_end(t);
    VECTOR_FREE(&broken);
}

void invalidate_for_class(Thread *t, Class *type) { invalidate(t, broken_by_class, type); }
void invalidate_for_loose_finals(Thread *t, Class *type) { invalidate(t, broken_by_loose_finals, type); }
void invalidate_for_call_site(Thread *t, Object *call_site) {
    invalidate(t, broken_by_call_sites, dependents_of(call_site));
}

static bool has_code_of(const Code *code, const Table *classes) {
    if (table_get(classes, code->body->method->holder)) return true;
    for (const Dependent *dependent = code->dependents; dependent < code->dependents + code->dependent_count;
         dependent++)
        if (dependent->kind == ASSUMES_VERSION && table_get(classes, dependent->type)) return true;
    return false;
}

/* Most runs redefine nothing, so code does not list the classes that it inlines until the first redefinition. That
 * one therefore invalidates all code; later ones invalidate only the code that has the redefined methods in it. */
static void invalidate_code_of(const Table *classes, const char *why) {
    lock_acquire(&hierarchy_lock);
    for (Code *code = all_code; code; code = code->next) {
        if (classes && compiler_lists_inlined_classes && !has_code_of(code, classes)) continue;
        if (code->state == CODE_INSTALLED) reuse_start_over(code->body);
        stop_using(code, CODE_INVALID, why);
        forget_assumptions(code);
    }
    compiler_lists_inlined_classes = true;
    lock_release(&hierarchy_lock);
    visit_stacks();
}

void invalidate_for_redefinition(const Table *classes) { invalidate_code_of(classes, "a class was redefined"); }

void invalidate_for_agent(Class *type) {
    Table classes = {0};
    if (type) table_put(&classes, type, type);
    invalidate_code_of(type ? &classes : NULL, "an agent watches it");
    table_free(&classes);
}

Object *code_make_keeper(Thread *t, Code *code) {
    Object *keeper = code_keeper(code);
    if (keeper) return keeper;
    keeper = TRY(array_try_new(t, known.Object->array_class, (int32_t)code->class_count));
    for (uint32_t i = 0; i < code->class_count; i++)
        array_store_ref(keeper, (int32_t)i, root_get(((Class *)meta_pointer(code->classes[i]))->mirror));
    LOCK_SCOPE(&hierarchy_lock);
    if (!keepers.is_registered) root_set_register(&keepers);
    if (!code->keeper) STORE_RELEASE(code->keeper, root_add(&keepers, NULL));
    if (!code_keeper(code)) root_store(code->keeper, keeper);
    return code_keeper(code);
}

static bool is_cold(Code *code) {
    if (!code->has_countdown || code->mode == MODE_OPTIMIZED) return false;
    int32_t before = code->countdown_at_sweep;
    code->countdown_at_sweep = code->body->history->countdown[code->mode];
    return before == code->countdown_at_sweep;
}

static void sweep(Eviction eviction) {
    LOCK_SCOPE(&hierarchy_lock);
    for (Code *code = all_code; code; code = code->next) code->is_on_stack = code->keeper && *code->keeper;
    visit_stacks();
    for (Code *code = all_code, *next; code; code = next) {
        next = code->next;
        if (code->is_on_stack) continue;
        if (code->state == CODE_INSTALLED && (eviction == EVICT_ALL || (eviction == EVICT_COLD && is_cold(code)))) {
            stop_using(code, CODE_RETIRED, eviction == EVICT_ALL ? "evicted for room" : "evicted as cold");
            tiering_start_over(code->body);
        }
        if (code->state == CODE_INSTALLED) continue;
        forget_assumptions(code);
        LIST_REMOVE(code);
        if (code->keeper) root_remove(&keepers, code->keeper);
        frame_shapes_free(code);
        code_free(code);
    }
    for (Code *code = all_code; code; code = code->next) link_calls(code, false);
    retired_bytes = optimized_since_sweep = 0;
}

void code_sweep(Thread *t, Eviction eviction) {
    safepoint_begin(t);
    sweep(eviction);
    safepoint_end(t);
}

size_t code_retired_bytes(void) { return LOAD_HINT(retired_bytes); }
uint32_t code_optimized_since_sweep(void) { return LOAD_HINT(optimized_since_sweep); }

static bool is_dead(const Lifetime *lifetime) { return lifetime->is_dead; }

/* Code can be on a stack although a class that only its guards mention has died. It must not refer to that later. */
static bool forget_dead_classes(Code *code) {
    uint32_t classes = 0, roots = 0;
    for (uint32_t i = 0; i < code->class_count; i++)
        if (!is_dead(((Class *)meta_pointer(code->classes[i]))->lifetime)) code->classes[classes++] = code->classes[i];
    if (classes == code->class_count) return false;
    for (uint32_t i = 0; i < code->root_count; i++) {
        const char *set = (const char *)root_set_of(meta_pointer(code->roots[i]));
        if (!is_dead((const Lifetime *)(set - offsetof(Lifetime, roots)))) code->roots[roots++] = code->roots[i];
    }
    code->class_count = classes;
    code->root_count = roots;
    return true;
}

/* The roots of invalid code may be all that is left of a call site's former target. */
void drop_invalid_code(void) {
    bool has_dropped = false;
    lock_acquire(&hierarchy_lock);
    for (Code *code = all_code; code; code = code->next) {
        has_dropped |= code->state == CODE_INVALID && code->root_count;
        if (!forget_dead_classes(code)) continue;
        stop_using(code, CODE_INVALID, "a class was unloaded");
        forget_assumptions(code);
        has_dropped = true;
    }
    lock_release(&hierarchy_lock);
    if (has_dropped) sweep(EVICT_NOTHING);
}
