/* A snapshot is the VM's state before the first bytecode runs, once the classes that start-up needs are loaded and
 * linked and the module graph is built. See docs/startup.md.
 *
 * - It has the method area, the variables marked SAVED, the blocks of memory that those lead to, and the live objects.
 * - No class in it is initialized, and no Java code has run. So nothing in it depends on the environment.
 * - Saving knows nothing of the types of the VM's data. It finds pointers by their values, and refuses any that leads
 *   out of the snapshot. */
#pragma once

#include "base/file.h"
#include "model/thread.h"

/* Before the first class is loaded, in a VM whose method area starts at SNAPSHOT_START. */
void snapshot_begin(void);
/* `conditions` stands for all that the state depends on. Returns NULL, or why it cannot. The VM can only end then. */
const char *snapshot_save(int descriptor, uint64_t conditions);
/* Visits the bytes of the library's other variables that have changed since snapshot_begin, by their offsets in it. */
void snapshot_visit_unsaved(void (*visit)(size_t offset));

typedef enum {
    SNAPSHOT_RESTORED,
    SNAPSHOT_ABSENT,
    SNAPSHOT_DAMAGED,
    SNAPSHOT_OTHER_CONDITIONS,
    SNAPSHOT_TOO_LATE, /* A saved variable has been used already. */
    SNAPSHOT_NO_ROOM,
} SnapshotStatus;

/* In place of loading the first classes: restores the snapshot for these conditions, of those that follow the archive.
 * Unless it succeeds, all is left as it was. It never collects. */
SnapshotStatus snapshot_restore(uint64_t conditions);
