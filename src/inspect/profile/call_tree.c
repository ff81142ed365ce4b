#include "inspect/profile/call_tree.h"

#include "base/flags.h"
#include "base/hash.h"
#include "base/os.h"
#include "inspect/explain/sites.h"

#include <string.h>

#define LONGEST_NAME_PART 400
#define FUNCTION_ALIGNMENT 16
/* Once only so many nodes are free, a new stack keeps just its youngest frame. */
#define RESERVED_NODES (MOST_NODES / 4)

enum { SITE_NOT_KEPT = 1, SITE_OLDER_FRAMES };

CallTree *call_tree_new(void) {
    CallTree *tree = TRY(os_map(AREA_INTERNAL, NULL, sizeof *tree));
    tree->node_count = MEASURE_COUNT;
    tree->site_count = SITE_NOT_KEPT;
    call_tree_label(tree, "", "not kept: the profile is full");
    call_tree_label(tree, "", "older frames unknown");
    return tree;
}

void call_tree_free(CallTree *tree) { os_unmap(AREA_INTERNAL, tree, sizeof *tree); }

/* Returns the old count, or `limit` if that leaves no room. */
static uint32_t take(uint32_t *count, uint32_t amount, uint32_t limit) {
    if (LOAD_WHOLE(*count) + amount > limit) return limit;
    uint32_t first = __atomic_fetch_add(count, amount, RELAXED_WHOLE);
    return first + amount <= limit ? first : limit;
}

/* With dots for the slashes of a class's name. */
static const char *join_names(CallTree *tree, const char *first, const char *between, const char *second) {
    const char *parts[] = {first, between, second};
    size_t lengths[3], total = 1;
    for (int i = 0; i < 3; i++) {
        lengths[i] = strnlen(parts[i], LONGEST_NAME_PART);
        total += lengths[i];
    }
    uint32_t start = take(&tree->name_bytes, (uint32_t)total, MOST_NAME_BYTES);
    if (start == MOST_NAME_BYTES) return NULL;
    char *end = tree->names + start;
    for (int i = 0; i < 3; i++)
        for (size_t j = 0; j < lengths[i]; j++) *end++ = parts[i][j] == '/' ? '.' : parts[i][j];
    return tree->names + start;
}

static uint64_t mix(uint64_t a, uint64_t b) {
    uint64_t product = (a ^ b) * 0x9e3779b97f4a7c15u;
    return product ^ product >> 29;
}

/* The entry of the index that has the key, or the empty one where it belongs. */
static uint32_t *site_entry(CallTree *tree, uint64_t key) {
    for (uint64_t i = key;; i++) {
        uint32_t *entry = &tree->site_index[i % COUNT_OF(tree->site_index)], found = LOAD_ACQUIRE(*entry);
        if (!found || tree->sites[found].key == key) return entry;
    }
}

static uint32_t find_site(CallTree *tree, uint64_t key) {
    uint32_t found = LOAD_ACQUIRE(*site_entry(tree, key));
    return tree->sites[found].key == key ? found : 0;
}

/* Of two that race, the loser stays out of the index. That is harmless, as sites are merged by name in the end. */
static uint32_t add_site(CallTree *tree, Site site) {
    uint32_t number = site.name || site.pc ? take(&tree->site_count, 1, MOST_SITES) : MOST_SITES;
    if (number == MOST_SITES) return SITE_NOT_KEPT;
    tree->sites[number] = site;
    COMPARE_AND_SET(*site_entry(tree, site.key), 0, number);
    return number;
}

uint32_t call_tree_label(CallTree *tree, const char *prefix, const char *text) {
    uint64_t key = hash_text(hash_text(0, prefix), text);
    return find_site(tree, key)
               ?: add_site(tree, (Site){key, join_names(tree, prefix, "", text), .line = -1, .whereabouts = IN_LABEL});
}

static const char *why_interpreted(const MethodBody *body) {
    if (!flags.UseCompiler) return "the compiler is turned off";
    if (body->has_unpaired_monitors) return "its monitorenter and monitorexit may not pair up";
    if (body->method->has_breakpoints) return "it has a breakpoint";
    if (body->calls_left > MAX(flags.CompileThreshold, INT32_MAX / 2))
        return "it is excluded, or too large for the compiler";
    return LOAD_HINT(body->compiled) ? "it had been deoptimized, or had not yet left its loop"
                                     : "it had not been compiled yet";
}

uint32_t call_tree_site(CallTree *tree, const CapturedFrame *frame) {
    if (frame->whereabouts == IN_C) {
        const void *pc = (const void *)((uintptr_t)frame->pc / FUNCTION_ALIGNMENT * FUNCTION_ALIGNMENT);
        uint64_t key = mix((uintptr_t)pc, IN_C);
        return find_site(tree, key) ?: add_site(tree, (Site){key, .pc = frame->pc, .line = -1, .whereabouts = IN_C});
    }
    const Method *method = meta_pointer(frame->method);
    const MethodBody *body = meta_pointer(frame->body);
    const char *why = frame->whereabouts == IN_INTERPRETER ? why_interpreted(body) : NULL;
    uint64_t names = mix((uint64_t)method->holder->name->hash << 32 | method->name->hash, 0);
    uint64_t kind = mix(mix(names, (uint64_t)method->descriptor->hash << 8 | frame->whereabouts), (uintptr_t)why);
    uint64_t bci_key = mix(kind, frame->bci);
    uint32_t known = find_site(tree, bci_key);
    if (known) return tree->sites[known].line_site;
    int line = body ? bytecode_line(body->bytecode, frame->bci) : -1;
    uint64_t line_key = mix(kind, ~(uint64_t)(uint32_t)line);
    uint32_t line_site =
        find_site(tree, line_key)
            ?: add_site(tree, (Site){.key = line_key,
                                     .name = join_names(tree, method->holder->name->text, ".", method->name->text),
                                     .why_interpreted = why,
                                     .line = line,
                                     .whereabouts = frame->whereabouts,
                                     .is_programs = !class_is_of_jdk(method->holder) && !method->holder->is_hidden});
    add_site(tree, (Site){.key = bci_key, .name = "", .line_site = line_site});
    return line_site;
}

/* 0 if it is new and there is no room. */
static uint32_t child(CallTree *tree, uint32_t parent, uint32_t site, uint32_t limit) {
    for (uint64_t i = mix((uint64_t)parent << 32 | site, 0);; i++) {
        uint32_t *entry = &tree->node_index[i % COUNT_OF(tree->node_index)], node = LOAD_ACQUIRE(*entry);
        if (node && tree->nodes[node].parent == parent && tree->nodes[node].site == site) return node;
        if (node) continue;
        node = take(&tree->node_count, 1, limit);
        if (node == limit) return 0;
        tree->nodes[node] = (TreeNode){parent, site, 0};
        COMPARE_AND_SET(*entry, 0, node);
        return node;
    }
}

static uint32_t whole_path(CallTree *tree, uint32_t node, uint32_t first, const CapturedStack *stack, uint32_t last) {
    const uint32_t limit = MOST_NODES - RESERVED_NODES;
    if (first) node = TRY(child(tree, node, first, limit));
    if (stack->is_cut) node = TRY(child(tree, node, SITE_OLDER_FRAMES, limit));
    for (int i = stack->count - 1; i >= 0; i--)
        node = TRY(child(tree, node, call_tree_site(tree, &stack->frames[i]), limit));
    return last ? child(tree, node, last, limit) : node;
}

uint32_t call_tree_path(CallTree *tree, Measure measure, uint32_t first, const CapturedStack *stack, uint32_t last) {
    uint32_t node = whole_path(tree, measure, first, stack, last);
    if (node) return node;
    node = child(tree, measure, SITE_NOT_KEPT, MOST_NODES) ?: measure;
    return stack->count ? child(tree, node, call_tree_site(tree, stack->frames), MOST_NODES) ?: node : node;
}

void call_tree_weigh(CallTree *tree, Measure measure, uint32_t node, int64_t weight) {
    __atomic_add_fetch(&tree->nodes[node].weight, weight, RELAXED_COUNT);
    __atomic_add_fetch(&tree->samples[measure], 1, RELAXED_COUNT);
}
