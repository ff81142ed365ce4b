/* A file descriptor that the VM holds for longer than a moment. The program may close it, as a daemon closes all that
 * it has inherited, and its number then goes to one of the program's own files. So each use asks for the number anew.
 *
 * Zero-filled memory is a Descriptor that is not open. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int number;
    bool is_open, is_marked; /* The mark tells it from a descriptor that the program has opened on the same file. */
    dev_t device;
    ino_t inode;
} Descriptor;

Descriptor descriptor_keep(int number); /* Takes it over. For -1 the result is not open. */
/* These return -1, on which any system call fails, if it is not open or no longer the VM's. The second one is cheaper,
 * and accepts any descriptor of the same file, so it is only for reading at an offset. */
int descriptor_number(const Descriptor *descriptor);
int descriptor_number_to_read(const Descriptor *descriptor);
void descriptor_close(Descriptor *descriptor);

/* The first part of the VM's start has one thread and runs none of the program's code, so its reads need no check. */
void descriptors_begin_start(void);
void descriptors_end_start(void);
void descriptors_undo_start(void); /* The start has failed: closes what that part has kept. */

static inline bool descriptors_share_file(const Descriptor *a, const Descriptor *b) {
    return a->is_open && b->is_open && a->device == b->device && a->inode == b->inode;
}
/* Not open if `path` now leads to another file, or to none. */
Descriptor descriptor_open_again(const Descriptor *lost, const char *path, int options);
