/* How a record file stays sound without locks or syncing.
 *
 * A writer appends its new records, then a whole new index of the records that it knows, and last overwrites the header
 * to name that index. A reader reads the header and the index once. Nothing that an index names is ever overwritten, so
 * the reader's view stays good however many writers follow. If a writer dies early, the header still names the old
 * index. If two commit at once, the later header wins, and the other's new records are lost, which a cache can afford.
 * If the machine stops with only some pages on the disk, a checksum fails, and that record or the whole file counts as
 * absent. Old indices and replaced records are waste, until compaction.c copies what is live to a new file. */
#include "cache/record_file.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/os.h"
#include "cache/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    uint64_t identity, salt, index_checksum;
    uint32_t index_offset, capacity, count, unused;
    uint64_t checksum;
} Header;

static const char damaged[] = "the file is damaged";

static uint64_t header_checksum(const Header *header) { return hash_content(0, header, offsetof(Header, checksum)); }

static uint64_t index_checksum(const RecordIndex *index) {
    return hash_content(0, index->slots, record_index_bytes(index));
}

/* Over pages of the cache's area, so that they are counted there. They stay until the process ends. */
static bool map_index(const File *file, const Header *header, RecordIndex *index) {
    size_t skipped = header->index_offset % OS_PAGE_BYTES, bytes = skipped + header->capacity * sizeof(RecordEntry);
    char *pages = TRY(os_map(AREA_CACHE, NULL, bytes));
    off_t start = (off_t)(header->index_offset - skipped);
    *index = (RecordIndex){(RecordEntry *)(pages + skipped), header->capacity, 0};
    if (mmap(pages, bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, file->descriptor.number, start) != MAP_FAILED &&
        index_checksum(index) == header->index_checksum)
        return true;
    os_unmap(AREA_CACHE, pages, bytes);
    *index = (RecordIndex){0};
    return false;
}

static bool copy_index(const File *file, const Header *header, RecordIndex *index) {
    TRY(record_index_allocate(index, header->capacity));
    if (file_read(file, header->index_offset, index->slots, record_index_bytes(index)) &&
        index_checksum(index) == header->index_checksum)
        return true;
    record_index_free(index);
    return false;
}

static const char *read_file(RecordFile *result, RecordIndex *index, uint64_t identity, IndexAccess access) {
    struct stat status;
    if (fstat(result->descriptor.number, &status) != 0 || !S_ISREG(status.st_mode)) return "it is not a file";
    if (!cache_can_trust(&status)) return "another user could have written the file";
    Header header;
    File file = {result->descriptor, (uint64_t)status.st_size, NULL};
    if (!file_read(&file, 0, &header, sizeof header) || header.checksum != header_checksum(&header)) return damaged;
    if (header.identity != identity) return "the file is for another VM or JDK";
    file.length = (uint64_t)MAX(lseek(file.descriptor.number, 0, SEEK_END), 0); /* It may have grown since fstat. */
    if (!file_has_range(&file, header.index_offset, header.capacity * sizeof(RecordEntry))) return damaged;
    if (!(access == INDEX_MAPPED ? map_index : copy_index)(&file, &header, index)) return damaged;
    index->count = header.count;
    result->salt = header.salt;
    return NULL;
}

const char *record_file_open(RecordFile *file, RecordIndex *index, int folder, const char *name, uint64_t identity,
                             IndexAccess access) {
    *file = (RecordFile){.descriptor = descriptor_keep(cache_open(folder, name, O_RDONLY))};
    if (!file->descriptor.is_open) return errno == ENOENT ? "there is no file yet" : "the file cannot be opened";
    const char *problem = read_file(file, index, identity, access);
    if (problem) descriptor_close(&file->descriptor);
    return problem;
}

static uint64_t record_checksum(uint64_t salt, uint64_t key, Bytes content) {
    return hash_content(salt ^ key, content.data, content.length);
}

void record_store(uint8_t *to, uint64_t salt, uint64_t key, Bytes content) {
    uint64_t checksum = record_checksum(salt, key, content);
    if (content.length) memcpy(to, content.data, content.length);
    memcpy(to + content.length, &checksum, sizeof checksum);
}

Bytes record_file_read(const RecordFile *file, Arena *arena, RecordEntry entry) {
    size_t bytes = record_stored_bytes(entry.length);
    uint8_t *data = arena_allocate(arena, bytes);
    if (!entry.length) return (Bytes){data, 0}; /* An empty record has no content to read or check. */
    /* If the program has given the descriptor's number to a file of its own, the checksum fails. */
    if (!file->descriptor.is_open || pread(file->descriptor.number, data, bytes, entry.offset) != (ssize_t)bytes)
        return (Bytes){0};
    Bytes content = {data, entry.length};
    uint64_t checksum = record_checksum(file->salt, entry.key, content);
    return memcmp(data + entry.length, &checksum, sizeof checksum) == 0 ? content : (Bytes){0};
}

bool record_file_begin(const Descriptor *file) {
    return file_write(descriptor_number(file), &(Header){0}, sizeof(Header));
}

/* One call, so that another process's bytes cannot come in between. */
uint32_t record_file_append(const Descriptor *file, const void *data, size_t bytes) {
    int descriptor = descriptor_number(file);
    if (fcntl(descriptor, F_SETFL, O_APPEND) != 0 || write(descriptor, data, bytes) != (ssize_t)bytes) return 0;
    off_t end = lseek(descriptor, 0, SEEK_CUR);
    return end > (off_t)bytes && end <= LONGEST_RECORD_FILE ? (uint32_t)(end - bytes) : 0;
}

bool record_file_commit(const Descriptor *file, uint64_t identity, uint64_t salt, const RecordIndex *index) {
    Header header = {.identity = identity,
                     .salt = salt,
                     .index_checksum = index_checksum(index),
                     .index_offset = TRY(record_file_append(file, index->slots, record_index_bytes(index))),
                     .capacity = index->capacity,
                     .count = index->count};
    header.checksum = header_checksum(&header);
    int descriptor = descriptor_number(file);
    /* With O_APPEND, Linux would ignore the offset. */
    return fcntl(descriptor, F_SETFL, 0) == 0 && pwrite(descriptor, &header, sizeof header, 0) == sizeof header;
}
