/* A profile that has ended, made ready for a reader, and its three forms. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "inspect/profile/call_tree.h"

#include <stdio.h>

typedef struct {
    const char *method; /* With a line, where that is known. */
    const char *remark;
    int64_t self, total;
} Row;

typedef VECTOR(Row) Rows;

typedef struct {
    Arena arena;
    const CallTree *tree;
    uint32_t site_count, node_count;
    int64_t nanos;
    unsigned measures;   /* A bit for each that was taken. */
    uint8_t *measure_of; /* By node. */
    int64_t totals[MEASURE_COUNT];
    /* The heaviest first: the methods of each measure, and those that took CPU time in the interpreter. The rows for
     * MEASURE_TRAPS are sites, each with its reason. */
    Rows rows[MEASURE_COUNT], interpreted;
} Findings;

extern const char *const measure_words[MEASURE_COUNT], *const measure_titles[MEASURE_COUNT];

void findings_gather(Findings *findings, CallTree *tree, unsigned measures, int64_t nanos); /* It names the C code. */

void findings_write_table(Findings *findings, FILE *out);
void findings_write_collapsed(Findings *findings, FILE *out); /* Of the first measure. */
void findings_write_page(Findings *findings, FILE *out);
