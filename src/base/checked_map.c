#include "base/checked_map.h"

#include "base/hash.h"
#include "base/os.h"

#include <string.h>
#include <sys/mman.h>

#define BYTES_READ_AT_ONCE (2 * CHECKED_BLOCK_BYTES)
/* When the page before is open already, so much more is opened too: the system call costs more than that. */
static const size_t bytes_ahead[] = {[PAGES_RESIDENT] = 8 * KB, [PAGES_UNTOUCHED] = 12 * KB};

uint32_t checked_map_checksum(const void *block) { return (uint32_t)hash_content(0, block, CHECKED_BLOCK_BYTES); }

bool checked_map_create(CheckedMap *map, File file, void *address, const uint32_t *checksums) {
    TRY(os_map(AREA_METASPACE, address, file.length));
    if (mmap(address, file.length, PROT_NONE, MAP_PRIVATE | MAP_FIXED, file.descriptor.number, 0) == MAP_FAILED) {
        os_unmap(AREA_METASPACE, address, file.length);
        return false;
    }
    *map = (CheckedMap){
        .file = file, .start = address, .checksums = checksums, .is_open = os_allocate(file.length / OS_PAGE_BYTES)};
    return true;
}

void checked_map_destroy(CheckedMap *map) {
    os_unmap(AREA_METASPACE, map->start, map->file.length);
    os_free(map->is_open);
    *map = (CheckedMap){0};
}

static size_t page_of(const CheckedMap *map, const void *address) {
    return (size_t)((const char *)address - map->start) / OS_PAGE_BYTES;
}

static bool are_sound(const CheckedMap *map, size_t offset, size_t bytes, const char *content) {
    for (size_t done = 0; done < bytes; done += CHECKED_BLOCK_BYTES)
        TRY(checked_map_checksum(content + done) == map->checksums[(offset + done) / CHECKED_BLOCK_BYTES]);
    return true;
}

static bool note_damage(CheckedMap *map) {
    STORE_WHOLE(map->is_damaged, true);
    return false;
}

static bool read_blocks(const CheckedMap *map, size_t offset, size_t bytes, void *buffer) {
    return file_read(&map->file, offset, buffer, bytes) && are_sound(map, offset, bytes, buffer);
}

static bool open_pages(CheckedMap *map, size_t first, size_t count, PageUse use) {
    size_t offset = first * OS_PAGE_BYTES, bytes = count * OS_PAGE_BYTES;
    char *start = map->start + offset, buffer[BYTES_READ_AT_ONCE];
    /* Where reading fails the mapping decides, since the program may have closed the descriptor. */
    bool is_checked = use == PAGES_UNTOUCHED;
    for (size_t done = 0; is_checked && done < bytes; done += BYTES_READ_AT_ONCE)
        is_checked = read_blocks(map, offset + done, MIN(bytes - done, BYTES_READ_AT_ONCE), buffer);
    TRY(mprotect(start, bytes, PROT_READ) == 0);
    if (!is_checked && !are_sound(map, offset, bytes, start)) return note_damage(map);
    for (size_t page = first; page < first + count; page++) STORE_RELEASE(map->is_open[page], true);
    return true;
}

bool checked_map_open(CheckedMap *map, const void *address, size_t bytes, PageUse use) {
    if (!bytes) return true;
    size_t page = page_of(map, address), end = page_of(map, (const char *)address + bytes - 1) + 1;
    while (page < end && LOAD_ACQUIRE(map->is_open[page])) page++;
    if (LIKELY(page == end)) return true;
    LOCK_SCOPE(&map->lock);
    for (size_t next; page < end; page = next + 1) {
        for (next = page; next < end && !map->is_open[next];) next++;
        if (next == page) continue;
        size_t most = MIN(next + bytes_ahead[use] / OS_PAGE_BYTES, map->file.length / OS_PAGE_BYTES), far = next;
        while (page && map->is_open[page - 1] && far < most && !map->is_open[far]) far++;
        TRY(open_pages(map, page, far - page, use));
    }
    return true;
}

bool checked_map_read(CheckedMap *map, const void *address, size_t bytes, void *buffer) {
    return read_blocks(map, (size_t)((const char *)address - map->start), bytes, buffer) || note_damage(map);
}
