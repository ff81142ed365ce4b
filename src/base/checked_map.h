/* A file that is mapped at a fixed address, and whose pages become readable only once their checksums have been
 * compared. So a run pays for no more of the file than it uses: the kernel maps the neighbours of a page that is
 * touched, but not those that are still closed. All functions but the first are thread-safe. */
#pragma once

#include "base/file.h"

#define CHECKED_BLOCK_BYTES LEAST_PAGE_BYTES /* A page has a whole number of them. */

typedef struct {
    File file;
    char *start;
    const uint32_t *checksums; /* One for each block. */
    CheckedMapLock lock;       /* Guards the rest. */
    uint8_t *is_open;          /* For each page. */
    bool is_damaged;
} CheckedMap;

uint32_t checked_map_checksum(const void *block);

/* The file is whole pages. It and the checksums stay with the map. False if the address is taken. */
bool checked_map_create(CheckedMap *map, File file, void *address, const uint32_t *checksums);
void checked_map_destroy(CheckedMap *map);

typedef enum { PAGES_RESIDENT, PAGES_UNTOUCHED } PageUse; /* What they are once opened. */

/* False if the range is damaged, and is then not to be read. */
bool checked_map_open(CheckedMap *map, const void *address, size_t bytes, PageUse use);
/* Copies whole blocks out, and leaves their pages closed. */
bool checked_map_read(CheckedMap *map, const void *address, size_t bytes, void *buffer);
