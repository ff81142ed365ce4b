/* What the lower rooms must know of the snapshot of archiver/snapshot.h. */
#pragma once

#include "base/reservation.h"

/* Marks a variable that loading or linking a class changes, and that therefore belongs to the snapshot. It may lead to
 * the method area, to the library's constants and code, to other such variables, and to the start of a block from
 * os_allocate or os_map. A test fails if the mark is missing. */
#define SAVED __attribute__((section("saved_variables")))

/* It has the addresses after the archive's. The page before it is for the entry of its methods. */
#define SNAPSHOT_START (ARCHIVE_START + 48 * MB)
#define SNAPSHOT_ENTRY_PAGE (SNAPSHOT_START - LARGEST_PAGE_BYTES)

extern size_t snapshot_bytes; /* 0 unless one has been restored. */

/* Such memory is never used for anything else. */
static inline bool is_in_snapshot(const void *address) { return (uintptr_t)address - SNAPSHOT_START < snapshot_bytes; }

/* A block in the snapshot has its size in the word before it. */
static inline size_t saved_block_bytes(const void *block) { return ((const size_t *)block)[-1]; }
