#include "inspect/hprof.h"

#include "base/file.h"
#include "base/os.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BUFFER_BYTES MB
#define RECORD_HEAD_BYTES 9
#define SIGNATURE "JAVA PROFILE 1.0.2"

static const char letters[] = "??L?ZCFDBSIJ"; /* A type's index here is its code in the HPROF format. */
uint8_t hprof_type(char letter) { return (uint8_t)(strchr(letters, letter) - letters); }

size_t hprof_width(char letter) {
    switch (letter) {
    case 'Z':
    case 'B': return 1;
    case 'C':
    case 'S': return 2;
    case 'J':
    case 'D': return 8;
    default: return 4;
    }
}

static void flush(Hprof *hprof) {
    if (!hprof->error && !file_write(hprof->file, hprof->buffer, hprof->used)) hprof->error = errno;
    hprof->total += hprof->used;
    hprof->used = 0;
}

#define COPY_SWAPPED(Type, swap)                             \
    for (size_t i = 0; i < count; i++) {                     \
        Type value = swap(((const Type *)from)[i]);          \
        memcpy(to + i * sizeof value, &value, sizeof value); \
    }

static void copy_big_endian(uint8_t *to, const void *from, size_t count, size_t width) {
    switch (width) {
    case 2: COPY_SWAPPED(uint16_t, htobe16) break;
    case 4: COPY_SWAPPED(uint32_t, htobe32) break;
    case 8: COPY_SWAPPED(uint64_t, htobe64) break;
    default: memcpy(to, from, count);
    }
}

void hprof_values(Hprof *hprof, const void *values, size_t count, size_t width) {
    for (const char *from = values;;) {
        size_t room = BUFFER_BYTES - hprof->used, part = count * width <= room ? count : room / width;
        copy_big_endian(hprof->buffer + hprof->used, from, part, width);
        hprof->used += part * width;
        from += part * width;
        count -= part;
        if (count == 0) return;
        flush(hprof);
    }
}

static void close_segment(Hprof *hprof) {
    if (!hprof->segment_start) return;
    uint32_t length = htobe32((uint32_t)(hprof->used - hprof->segment_start));
    memcpy(hprof->buffer + hprof->segment_start - sizeof length, &length, sizeof length);
    hprof->segment_start = 0;
}

void hprof_record(Hprof *hprof, HprofRecord kind, size_t bytes) {
    close_segment(hprof);
    hprof_u8(hprof, kind);
    HPROF_WORDS(hprof, 0, (uint32_t)bytes);
}

/* A segment lies within the buffer, so that its length can be filled in, or else it holds just one entry. */
void hprof_entry(Hprof *hprof, HprofEntry kind, size_t bytes) {
    bytes++;
    if (!hprof->segment_start || hprof->used + bytes > BUFFER_BYTES) {
        close_segment(hprof);
        flush(hprof);
        hprof_record(hprof, HPROF_HEAP_SEGMENT, bytes);
        if (RECORD_HEAD_BYTES + bytes <= BUFFER_BYTES) hprof->segment_start = hprof->used;
    }
    hprof_u8(hprof, kind);
}

bool hprof_open(Hprof *hprof, const char *path) {
    *hprof = (Hprof){.buffer = os_map(AREA_INTERNAL, NULL, BUFFER_BYTES)};
    hprof->file = hprof->buffer ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (hprof->file < 0) {
        hprof->error = errno;
        if (hprof->buffer) os_unmap(AREA_INTERNAL, hprof->buffer, BUFFER_BYTES);
        return false;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t millis = now.tv_sec * 1000 + now.tv_nsec / NANOS_PER_MILLI;
    hprof_values(hprof, SIGNATURE, sizeof SIGNATURE, 1);
    HPROF_WORDS(hprof, sizeof(uint32_t));
    hprof_values(hprof, &millis, 1, sizeof millis);
    return true;
}

bool hprof_close(Hprof *hprof) {
    hprof_record(hprof, HPROF_HEAP_END, 0);
    flush(hprof);
    if (close(hprof->file) != 0 && !hprof->error) hprof->error = errno;
    os_unmap(AREA_INTERNAL, hprof->buffer, BUFFER_BYTES);
    return !hprof->error;
}
