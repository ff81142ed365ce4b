/* What the snapshot barrier has seen: objects that were reachable when a concurrent marking began, and whose path
 * may be gone. Each thread fills a buffer of its own, and hands it over when it is full. */
#pragma once

#include "model/thread.h"

typedef struct SnapshotBuffer {
    struct SnapshotBuffer *next;
    uint32_t count;
    Ref refs[509];
} SnapshotBuffer;

void snapshot_flush(Thread *t);      /* By the thread itself, or at a safepoint. */
SnapshotBuffer *snapshot_take(void); /* One that was handed over, for the caller to free; or NULL. */
bool snapshot_was_refused(void);     /* Memory for a buffer. From then on objects are only in heap.recorded. */
void snapshot_discard(void);         /* At a safepoint, when a marking ends. */
