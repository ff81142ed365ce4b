#include "base/descriptor.h"

#include "base/standard_streams.h"
#include "base/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The VM marks its own descriptors by setting this as their signal for asynchronous input. The kernel keeps that number
 * with each opening of a file, and it has no other effect, since asynchronous input is never turned on. */
#define MARK 61

static bool is_starting;
static VECTOR(Descriptor) kept_by_start;

void descriptors_begin_start(void) { is_starting = true; }
void descriptors_end_start(void) { is_starting = false; }

void descriptors_undo_start(void) {
    descriptors_end_start();
    for (uint32_t i = 0; i < kept_by_start.count; i++) descriptor_close(&kept_by_start.items[i]);
    VECTOR_FREE(&kept_by_start);
}

Descriptor descriptor_keep(int number) {
    struct stat status;
    if (number < 0 || fstat(number, &status) != 0) return (Descriptor){0};
    Descriptor kept = {number, true, fcntl(number, F_SETSIG, MARK) == 0, status.st_dev, status.st_ino};
    if (is_starting) VECTOR_PUSH(&kept_by_start, kept);
    return kept;
}

static int no_number(void) {
    errno = EBADF;
    return -1;
}

static bool is_same_file(const Descriptor *descriptor, const struct stat *status) {
    return status->st_dev == descriptor->device && status->st_ino == descriptor->inode;
}

static int number_if_same_file(const Descriptor *descriptor) {
    struct stat status;
    bool is_same = descriptor->is_open && fstat(descriptor->number, &status) == 0 && is_same_file(descriptor, &status);
    return is_same ? descriptor->number : no_number();
}

int descriptor_number_to_read(const Descriptor *descriptor) {
    return is_starting && descriptor->is_open ? descriptor->number : number_if_same_file(descriptor);
}

int descriptor_number(const Descriptor *descriptor) {
    if (descriptor->is_marked && fcntl(descriptor->number, F_GETSIG) != MARK) return no_number();
    return number_if_same_file(descriptor);
}

void descriptor_close(Descriptor *descriptor) {
    int number = descriptor_number(descriptor);
    if (number >= 0) close(number);
    *descriptor = (Descriptor){0};
}

Descriptor descriptor_open_again(const Descriptor *lost, const char *path, int options) {
    struct stat status;
    if (!lost->is_open || !path || stat(path, &status) != 0 || !is_same_file(lost, &status)) return (Descriptor){0};
    Descriptor again = descriptor_keep(above_standard_streams(open(path, options | O_CLOEXEC | O_NOCTTY)));
    if (!descriptors_share_file(&again, lost)) descriptor_close(&again);
    return again;
}
