/* The method area: addresses below 2 GB, so that an address in it fits an object header, a 32-bit table entry and
 * an instruction's immediate. It is handed out in chunks, mostly to arenas. */
#pragma once

#include "base/base.h"

typedef uint32_t MetaRef; /* An address in the method area, or 0. */

static inline void *meta_pointer(MetaRef ref) { return (void *)(uintptr_t)ref; }
static inline MetaRef meta_ref(const void *pointer) { return (MetaRef)(uintptr_t)pointer; }

bool metaspace_reserve(void);        /* Maps the range, unless its first use has. False if there is no room. */
void metaspace_expect(size_t bytes); /* So much will probably be used, and may as well be in huge pages. */
size_t metaspace_expected_bytes(void);

/* A snapshot's part of the method area has a range of its own. The run that saves one has only that range, and learns
 * how far it is used. A run that has restored one counts it in, and never uses its memory for anything else. */
bool metaspace_reserve_for_snapshot(void);
size_t metaspace_extent(void);
void metaspace_count_snapshot(size_t bytes, size_t used);

#define METASPACE_SMALLEST_CHUNK 256

/* The smallest chunk that holds `bytes`. */
size_t metaspace_chunk_bytes(size_t bytes);
/* Zeroed and aligned to MIN(bytes, 4 KB). `bytes` is a power of two from 256 to 4 KB, or a multiple of 4 KB.
 * Thread-safe. The range is mapped on first use; it cannot fail, so link/lifetime.h checks the limits first. */
void *metaspace_take(size_t bytes);
void metaspace_give_back(void *chunk, size_t bytes);
void metaspace_use_huge_pages(void);
/* For a chunk that is here only for its low address: out of the used bytes once taken, and back in before it is freed.
 */
void metaspace_count_out(size_t bytes);
void metaspace_count_in(size_t bytes);
size_t metaspace_used_bytes(void);
size_t metaspace_peak_bytes(void);
void metaspace_reset_peak(void);
size_t metaspace_committed_bytes(void);
size_t metaspace_reserved_bytes(void);
/* The rest of the range is a margin: a thread that takes from it has to make room at its next call. */
size_t metaspace_full_bytes(void);
