/* The archive: classes of the JDK, parsed by a training run and mapped in place by later ones. See docs/startup.md.
 *
 * - It lies below the method area, at one address in every process, and is never written to.
 * - Any class may be absent or damaged, and is then parsed from the JDK's image as usual.
 * - Once it is open, any thread may take classes from it. */
#pragma once

#include "base/file.h"
#include "classfile/jimage.h"

/* What an archive was made for. */
typedef struct {
    uint64_t identity;    /* Must be the same: the VM's build, and the size and date of the JDK's image. */
    uint64_t image_state; /* Where this differs, the image may be a copy or not: each class is compared with it. */
} ArchiveKey;

typedef enum { ARCHIVE_OPEN, ARCHIVE_STALE, ARCHIVE_DAMAGED, ARCHIVE_NO_ROOM } ArchiveStatus;

/* Before the first symbol is made. An open archive keeps the file. It reports later damage to base_hooks. */
ArchiveStatus archive_open(File file, ArchiveKey key);

typedef struct {
    const Jimage *image;
    Symbol *name;
    const char *module;
    ParseOptions options;
    JimageRange range; /* Where the class file lies in the image; zeros if the caller has not looked. */
} ArchiveQuery;

/* What classfile_parse would make of that class of the image, or NULL. */
const ClassFile *archive_take(const ArchiveQuery *query);
/* Does most of that work early, for the class whose name has this hash. It has no effect that a program could see. */
void archive_prepare(uint32_t name_hash);
bool archive_is_core(const ClassFile *file); /* A class that every run has, and that takes no work. */
bool archive_has(const Symbol *name);

/* A resource of the image, as it was when the archive was made. */
typedef struct {
    JimageRange range;
    uint64_t hash;
} ArchiveSource;

ArchiveSource archive_source(const Jimage *image, JimageRange range);
bool archive_source_holds(const Jimage *image, const ArchiveSource *source);

bool archive_is_of_this_image(void); /* Then every source holds. */

/* For a snapshot, which lies in the file after the archive, and uses its classes in place. */
uint64_t archive_checksum(void);               /* 0 if it is not open. */
const File *archive_appendix(uint64_t *start); /* NULL if it is not open. */
MetaRef archive_place_of(const Symbol *name);  /* 0 if it has no such class. */
/* Takes the classes at those places, whose symbols the snapshot has interned. False if one is damaged or out of date.
 */
bool archive_retake(const Jimage *image, const MetaRef *places, uint32_t count);

/* A copy of the saved module graph (archiver/module_graph.h), until it is released. `data` is NULL if there is none. */
Bytes archive_read_graph(void);
void archive_release_graph(Bytes graph);

uint32_t archive_taken_count(void);

typedef struct {
    const ClassFile *file;
    const char *module;
    ParseOptions options;
    ArchiveSource source;
} ArchiveItem;

typedef struct {
    ArchiveKey key;
    const ArchiveItem *items; /* In the order of their first use. */
    uint32_t count;
    uint32_t core_count; /* So many are needed by every run. */
    Bytes graph;
} ArchiveContent;

bool archive_write(int descriptor, const ArchiveContent *content);
