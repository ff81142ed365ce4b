/* The executable memory that holds stubs and compiled methods. */
#pragma once

#include "model/code.h"

#define CODE_ALIGNMENT 32

bool code_cache_initialize(size_t bytes);

/* Aligned memory for `owner`, which is NULL for stubs. Returns NULL if the cache is full. Thread-safe. */
uint8_t *code_cache_allocate(Code *owner, size_t bytes);
void code_cache_free(uint8_t *start, size_t bytes);
void code_cache_use_huge_pages(void);
size_t code_cache_used_bytes(void);
size_t code_cache_peak_bytes(void);
void code_cache_reset_peak(void);
size_t code_cache_committed_bytes(void);

typedef struct {
    const uint8_t *start;
    size_t bytes;
} CodeRange;

CodeRange code_cache_stub(uint32_t index); /* In the order of their making. Past the last, it has no start. */

const uint8_t *code_cache_start(void);
bool code_cache_contains(const void *pc);
/* The method whose code `pc` is in or ends at; NULL for a stub or an address outside the cache. It takes no lock. */
Code *code_find(const void *pc);

/* The return address given to a frame that awaits deoptimization. */
extern const void *code_lazy_deoptimization_pc;
