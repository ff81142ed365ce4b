/* The stacks of a profile, merged into trees of a fixed size. Adding takes no lock and allocates nothing, so a signal
 * handler may do it. Names are copied, so a class may be unloaded afterwards. */
#pragma once

#include "inspect/profile/capture.h"

#define MEASURES(X)                          \
    X(CPU, "cpu", "CPU time")                \
    X(WALL, "wall", "Wall time")             \
    X(ALLOCATION, "allocation", "Allocated") \
    X(LOCKS, "locks", "Blocked on locks")    \
    X(TRAPS, "", "Deoptimizations")

#define AS_MEASURE(name, ...) MEASURE_##name,
typedef enum { MEASURES(AS_MEASURE) MEASURE_COUNT } Measure;
#undef AS_MEASURE

#define IN_LABEL (IN_C + 1) /* No frame, but a remark such as the class of a lock. */

typedef struct {
    uint64_t key;
    const char *name; /* NULL for C code, until the profile is written. */
    const void *pc;   /* Of C code. */
    const char *why_interpreted;
    int32_t line;       /* -1 if unknown. */
    uint32_t line_site; /* If not 0, this is only a short cut from a bytecode to the site of its line. */
    uint8_t whereabouts;
    bool is_programs; /* A method of the program, and not of the JDK. */
} Site;

typedef struct {
    uint32_t parent, site;
    int64_t weight; /* Of the samples that end here. */
} TreeNode;

#define MOST_SITES (1 << 17)
#define MOST_NODES (1 << 19)
#define MOST_NAME_BYTES (4 * MB)

/* Node `m` is the root for measure `m`. A node comes after its parent. Site 0 is unused. */
typedef struct {
    uint32_t site_count, node_count, name_bytes; /* They may pass their limits. */
    int64_t samples[MEASURE_COUNT];
    Site sites[MOST_SITES];
    TreeNode nodes[MOST_NODES];
    uint32_t site_index[2 * MOST_SITES], node_index[2 * MOST_NODES];
    char names[MOST_NAME_BYTES];
} CallTree;

CallTree *call_tree_new(void); /* NULL if there is no memory. */
void call_tree_free(CallTree *tree);

uint32_t call_tree_site(CallTree *tree, const CapturedFrame *frame);
uint32_t call_tree_label(CallTree *tree, const char *prefix, const char *text);
/* `first` and `last` are sites to put before and after the frames, or 0. Returns the node, which has no weight yet. */
uint32_t call_tree_path(CallTree *tree, Measure measure, uint32_t first, const CapturedStack *stack, uint32_t last);
void call_tree_weigh(CallTree *tree, Measure measure, uint32_t node, int64_t weight);
