/* Record layouts are those of PKWARE's APPNOTE.TXT, section 4.3. Only the central directory stays in memory. */
#include "classfile/jar.h"

#include "base/file.h"
#include "base/inflate.h"
#include "base/os.h"
#include "base/probing.h"

#include <string.h>
#include <unistd.h>

#define PACKED __attribute__((packed))
#define USUAL_EXTRA_BYTES 64 /* At most, in a local header. */

typedef struct PACKED {
    uint32_t signature;
    uint16_t disk, directory_disk, entries_here, entries;
    uint32_t directory_bytes, directory_offset;
    uint16_t comment_length;
} End;

typedef struct PACKED {
    uint32_t signature, disk;
    uint64_t end_offset;
    uint32_t disks;
} Locator64;

typedef struct PACKED {
    uint32_t signature;
    uint64_t record_bytes;
    uint16_t made_by, needs;
    uint32_t disk, directory_disk;
    uint64_t entries_here, entries, directory_bytes, directory_offset;
} End64;

typedef struct PACKED {
    uint32_t signature;
    uint16_t made_by, needs, flags, method, time, date;
    uint32_t crc, packed_bytes, bytes;
    uint16_t name_length, extra_length, comment_length, disk, internal_attributes;
    uint32_t external_attributes, offset;
    char name[];
} Entry;

typedef struct PACKED {
    uint32_t signature;
    uint16_t needs, flags, method, time, date;
    uint32_t crc, packed_bytes, bytes;
    uint16_t name_length, extra_length;
} LocalHeader;

enum {
    LOCAL_SIGNATURE = 0x04034b50,
    ENTRY_SIGNATURE = 0x02014b50,
    END_SIGNATURE = 0x06054b50,
    END64_SIGNATURE = 0x06064b50,
    LOCATOR64_SIGNATURE = 0x07064b50,
    EXTRA_ZIP64 = 1,
    FLAG_ENCRYPTED = 1,
    STORED = 0,
    DEFLATED = 8,
};

struct Jar {
    File file;
    uint64_t prefix_bytes; /* What offsets do not count. */
    char *directory;
    uint32_t *index; /* Open-addressed by name: an entry's place in the directory, plus 1. */
    uint32_t index_mask, directory_bytes;
};

static const char damaged[] = "the jar is damaged";

static size_t entry_bytes(const Entry *entry) {
    return sizeof *entry + entry->name_length + entry->extra_length + entry->comment_length;
}

static bool is_whole_entry(const Entry *entry, size_t room) {
    return room >= sizeof *entry && entry->signature == ENTRY_SIGNATURE && room >= entry_bytes(entry);
}

static size_t header_bytes(const LocalHeader *header) {
    return sizeof *header + header->name_length + header->extra_length;
}

static const Entry *entry_at(const Jar *jar, size_t place) { return (const Entry *)(jar->directory + place); }

static uint32_t *index_slot(const Jar *jar, const char *name, size_t length) {
    FOR_EACH_PROBE (i, text_hash(name, length), jar->index_mask) {
        uint32_t *slot = &jar->index[i];
        if (!*slot) return slot;
        const Entry *entry = entry_at(jar, *slot - 1);
        if (entry->name_length == length && memcmp(entry->name, name, length) == 0) return slot;
    }
}

static const Entry *entry_named(const Jar *jar, const char *name) {
    uint32_t slot = *index_slot(jar, name, strlen(name));
    return slot ? entry_at(jar, slot - 1) : NULL;
}

static bool index_directory(Jar *jar, size_t bytes) {
    size_t count = 0, capacity = 1;
    for (size_t place = 0; place < bytes; place += entry_bytes(entry_at(jar, place)), count++)
        TRY(is_whole_entry(entry_at(jar, place), bytes - place));
    while (capacity <= 2 * count) capacity *= 2;
    jar->index = os_allocate(capacity * sizeof *jar->index);
    jar->index_mask = (uint32_t)capacity - 1;
    jar->directory_bytes = (uint32_t)bytes;
    for (size_t place = 0; place < bytes; place += entry_bytes(entry_at(jar, place)))
        *index_slot(jar, entry_at(jar, place)->name, entry_at(jar, place)->name_length) = (uint32_t)place + 1;
    return true;
}

/* A prefix makes the locator's offset wrong, so the usual place, just before the locator, is tried too. */
static bool find_end64(const Jar *jar, uint64_t *position, End64 *end) {
    Locator64 locator;
    uint64_t place = *position - sizeof locator;
    if (!file_read(&jar->file, place, &locator, sizeof locator) || locator.signature != LOCATOR64_SIGNATURE)
        return false;
    uint64_t candidates[] = {place - sizeof *end, locator.end_offset};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (file_read(&jar->file, candidates[i], end, sizeof *end) && end->signature == END64_SIGNATURE) {
            *position = candidates[i];
            return true;
        }
    return false;
}

/* Whether the end record at `position` has a directory in front of it; if so, reads that. */
static bool read_directory(Jar *jar, const End *end, uint64_t position, size_t *directory_bytes) {
    End64 end64;
    bool is_zip64 = find_end64(jar, &position, &end64);
    uint64_t bytes = is_zip64 ? end64.directory_bytes : end->directory_bytes;
    uint64_t offset = is_zip64 ? end64.directory_offset : end->directory_offset;
    if (bytes > position || bytes > INT32_MAX || offset > position - bytes) return false;
    uint32_t signature = ENTRY_SIGNATURE;
    if (bytes && !file_read(&jar->file, position - bytes, &signature, sizeof signature)) return false;
    if (signature != ENTRY_SIGNATURE) return false;
    jar->prefix_bytes = position - bytes - offset;
    jar->directory = os_reallocate(jar->directory, bytes);
    *directory_bytes = bytes;
    return file_read(&jar->file, position - bytes, jar->directory, bytes);
}

static const char *read_index(Jar *jar) {
    SCRATCH_ARENA(scratch);
    size_t length = MIN(jar->file.length, sizeof(End) + UINT16_MAX), directory_bytes;
    uint64_t start = jar->file.length - length;
    char *tail = arena_allocate(&scratch, length);
    if (!file_read(&jar->file, start, tail, length)) return "cannot read the jar";
    for (ptrdiff_t i = (ptrdiff_t)length - (ptrdiff_t)sizeof(End); i >= 0; i--) {
        const End *end = (const End *)(tail + i);
        if (end->signature != END_SIGNATURE || end->comment_length > length - i - sizeof *end) continue;
        if (read_directory(jar, end, start + i, &directory_bytes))
            return index_directory(jar, directory_bytes) ? NULL : damaged;
    }
    return "not a jar: it has no zip directory";
}

Jar *jar_open(const char *path, const char **problem) {
    File file;
    *problem = "cannot open the jar";
    if (!file_open(&file, path)) return NULL;
    Jar *jar = os_allocate(sizeof *jar);
    jar->file = file;
    *problem = read_index(jar);
    if (!*problem) return jar;
    jar_close(jar);
    return NULL;
}

void jar_suspend(Jar *jar) { file_close(&jar->file); }

bool jar_resume(Jar *jar, const char *path) {
    File file;
    TRY(file_open(&file, path));
    file.length = jar->file.length; /* That of a nested jar ends before the file does. */
    jar->file = file;
    return true;
}

size_t jar_memory_bytes(const Jar *jar) { return jar->directory_bytes + (jar->index_mask + 1ul) * sizeof *jar->index; }

void jar_close(Jar *jar) {
    jar_suspend(jar);
    os_free(jar->directory);
    os_free(jar->index);
    os_free(jar);
}

/* A value of 0xffffffff means that the true one is in the zip64 extra field, which has them in this order. */
static void widen(const Entry *entry, uint64_t *const values[3]) {
    const char *p = entry->name + entry->name_length, *end = p + entry->extra_length;
    struct {
        uint16_t tag, length;
    } field;
    for (; end - p >= (ptrdiff_t)sizeof field; p += field.length) {
        memcpy(&field, p, sizeof field);
        p += sizeof field;
        if (field.length > end - p) return;
        if (field.tag != EXTRA_ZIP64) continue;
        for (size_t i = 0, used = 0; i < 3 && used + sizeof(uint64_t) <= field.length; i++)
            if (*values[i] == UINT32_MAX) {
                memcpy(values[i], p + used, sizeof(uint64_t));
                used += sizeof(uint64_t);
            }
        return;
    }
}

/* Takes the offset of an entry's local header. Returns that of its content, or 0. */
static uint64_t content_offset(const Jar *jar, uint64_t offset, uint64_t packed_bytes) {
    LocalHeader header;
    offset += jar->prefix_bytes;
    if (!file_read(&jar->file, offset, &header, sizeof header) || header.signature != LOCAL_SIGNATURE) return 0;
    offset += header_bytes(&header);
    return file_has_range(&jar->file, offset, packed_bytes) ? offset : 0;
}

/* Whatever comes before the inner jar is a prefix like any other. */
Jar *jar_enter(Jar *jar, const char *name) {
    const Entry *entry = entry_named(jar, name);
    uint64_t start = entry && entry->method == STORED ? content_offset(jar, entry->offset, entry->bytes) : 0;
    if (start) {
        jar->file.length = start + entry->bytes;
        os_free(jar->index);
        jar->index = NULL;
        if (!read_index(jar)) return jar;
    }
    jar_close(jar);
    return NULL;
}

static JarItem item_of(const Entry *entry) {
    bool is_plain = !(entry->flags & FLAG_ENCRYPTED);
    JarItem item = {.name = entry->name,
                    .name_length = entry->name_length,
                    .is_deflated = is_plain && entry->method == DEFLATED,
                    .is_stored = is_plain && entry->method == STORED,
                    .offset = entry->offset,
                    .packed_bytes = entry->packed_bytes,
                    .bytes = entry->bytes};
    if (item.bytes == UINT32_MAX || item.packed_bytes == UINT32_MAX || item.offset == UINT32_MAX)
        widen(entry, (uint64_t *const[]){&item.bytes, &item.packed_bytes, &item.offset});
    return item;
}

bool jar_item_at(Bytes directory, uint32_t place, JarItem *item) {
    TRY(place < directory.length && is_whole_entry((const Entry *)(directory.data + place), directory.length - place));
    const Entry *entry = (const Entry *)(directory.data + place);
    *item = item_of(entry);
    item->next = place + (uint32_t)entry_bytes(entry);
    return true;
}

static const char *item_problem(const JarItem *item) {
    if (!item->is_stored && !item->is_deflated) return "the jar entry has an unknown compression method";
    if (item->bytes > INT32_MAX || item->packed_bytes > INT32_MAX) return "the jar entry is too large";
    bool fits =
        item->is_stored ? item->bytes == item->packed_bytes : item->bytes <= item->packed_bytes * BEST_DEFLATE_RATIO;
    return fits ? NULL : damaged;
}

Bytes jar_item_read(int descriptor, Arena *scratch, const JarItem *item) {
    if (item_problem(item) || item->offset > INT64_MAX) return (Bytes){0};
    size_t room = sizeof(LocalHeader) + item->name_length + USUAL_EXTRA_BYTES + item->packed_bytes;
    for (int tries = 2; tries--;) {
        const LocalHeader *header = arena_allocate(scratch, room);
        ssize_t got = pread(descriptor, (void *)header, room, (off_t)item->offset);
        if (got < (ssize_t)sizeof *header || header->signature != LOCAL_SIGNATURE) break;
        room = header_bytes(header) + item->packed_bytes;
        if ((size_t)got >= room)
            return (Bytes){(const uint8_t *)header + header_bytes(header), (uint32_t)item->packed_bytes};
    }
    return (Bytes){0};
}

/* `packed` gets the bytes as the jar has them. */
static const char *read_packed(const Jar *jar, Arena *scratch, const Entry *entry, Bytes *packed, uint64_t *bytes) {
    if (entry->flags & FLAG_ENCRYPTED) return "the jar entry is encrypted";
    JarItem item = item_of(entry);
    if (item_problem(&item)) return item_problem(&item);
    uint64_t offset = content_offset(jar, item.offset, item.packed_bytes);
    if (!offset) return damaged;
    uint8_t *data = arena_allocate(scratch, item.packed_bytes);
    if (!file_read(&jar->file, offset, data, item.packed_bytes)) return damaged;
    *packed = (Bytes){data, (uint32_t)item.packed_bytes};
    *bytes = item.bytes;
    return NULL;
}

Bytes jar_read_deflated(const Jar *jar, Arena *scratch, const char *name) {
    const Entry *entry = entry_named(jar, name);
    Bytes packed = {0};
    uint64_t bytes;
    if (entry && entry->method == DEFLATED) read_packed(jar, scratch, entry, &packed, &bytes);
    return packed;
}

Bytes jar_read(const Jar *jar, Arena *scratch, const char *name, const char **problem) {
    const Entry *entry = entry_named(jar, name);
    Bytes packed = {0};
    uint64_t bytes = 0;
    *problem = entry ? read_packed(jar, scratch, entry, &packed, &bytes) : NULL;
    if (!packed.data || entry->method == STORED) return packed;
    uint8_t *data = arena_allocate(scratch, bytes);
    *problem = inflate_whole(DEFLATE_RAW, (uint8_t *)packed.data, packed.length, data, bytes, damaged);
    return *problem ? (Bytes){0} : (Bytes){data, (uint32_t)bytes};
}
