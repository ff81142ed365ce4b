/* The JDK's URLClassPath has a list of sources, one for each folder or jar that it has opened. The list only grows, and
 * its order is that of a search. The index covers the first so many of them.
 *
 * The directories of the jars are thought of as laid end to end, so one number tells both the jar and the entry. */
#include "link/class_path_index.h"

#include "base/ledger.h"
#include "base/os.h"
#include "base/probing.h"
#include "base/vector.h"
#include "runtime/classes.h"
#include "runtime/named_fields.h"
#include "runtime/string_layout.h"
#include "runtime/strings.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define SOURCE_CLASS(name) "jdk/internal/loader/URLClassPath$" name
#define VERSIONS "META-INF/versions/"
#define SUFFIX ".class"
#define FIRST_CAPACITY 1024
#define UNUSUAL ((uint32_t)1 << 31) /* In a position: the name is left to the loader. */

typedef struct {
    uint32_t hash;     /* Of the name. Names that share it also share the slot, and only the first is found. */
    uint32_t position; /* 0 in a free slot. */
} IndexSlot;

typedef struct Folder {
    struct Folder *next;
    uint32_t number;
    char path[];
} Folder;

static ClassPathLock lock; /* Guards all of these. A Folder is also read without it. */
static IndexSlot *slots;
static uint32_t count, capacity;
static VECTOR(uint32_t) starts; /* The position of each source's directory. */
static uint32_t next_start = 1;
static Folder *folders, **folders_end = &folders;
static bool is_ended; /* The next source cannot be indexed. */

static IndexSlot *slot_for(uint32_t hash) {
    FOR_EACH_PROBE (i, hash, capacity - 1)
        if (!slots[i].position || slots[i].hash == hash) return &slots[i];
}

static bool make_room(size_t more) {
    uint32_t old_capacity = capacity, wanted = MAX(capacity, FIRST_CAPACITY);
    while (wanted / 4 * 3 < count + more) wanted *= 2;
    if (wanted == capacity) return true;
    TRY(ledger_take(wanted * sizeof *slots, LINE_GROWTH));
    IndexSlot *old = slots;
    slots = TRY(os_map(AREA_INTERNAL, NULL, wanted * sizeof *slots));
    capacity = wanted;
    os_populate(slots, capacity * sizeof *slots);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].position) *slot_for(old[i].hash) = old[i];
    if (old) os_unmap(AREA_INTERNAL, old, old_capacity * sizeof *old);
    return true;
}

/* An entry may also answer for another name: a version of a class does, and so does a folder with a class's name. */
static void add_entry(const JarItem *item, uint32_t position) {
    const char *name = item->name, *end = name + item->name_length;
    if (end != name && end[-1] == '/') {
        end--;
        position |= UNUSUAL;
    }
    if ((size_t)(end - name) < strlen(SUFFIX) || memcmp(end - strlen(SUFFIX), SUFFIX, strlen(SUFFIX)) != 0) return;
    if ((size_t)(end - name) > strlen(VERSIONS) && memcmp(name, VERSIONS, strlen(VERSIONS)) == 0) {
        const char *slash = memchr(name + strlen(VERSIONS), '/', (size_t)(end - name) - strlen(VERSIONS));
        if (slash) name = slash + 1;
        position |= UNUSUAL;
    }
    uint32_t hash = text_hash(name, (size_t)(end - name));
    IndexSlot *slot = slot_for(hash);
    if (!slot->position) {
        *slot = (IndexSlot){hash, position};
        count++;
    } else if ((slot->position & ~UNUSUAL) >= next_start) { /* In the same jar. */
        slot->position |= UNUSUAL;
    }
}

/* A ZipFile.Source, or NULL if the jar has been closed. */
static Object *zip_of(const Object *source) {
    const Object *jar = TRY(BOUND_REF(source, JarLoader_jar));
    return BOUND_REF(BOUND_REF(jar, ZipFile_res), ZipResource_zsrc);
}

static Bytes directory_of(const Object *zip) {
    const Object *array = BOUND_REF(zip, ZipSource_cen);
    return array ? (Bytes){ARRAY_DATA(array, uint8_t), (uint32_t)array_length(array)} : (Bytes){0};
}

/* A jar with an INDEX.LIST answers for other jars too. The classes of a signed jar have to be checked. */
static bool add_jar(const Object *source) {
    TRY(!binding_exists(JarLoader_index) || !BOUND_REF(source, JarLoader_index));
    const Object *zip = TRY(zip_of(source));
    Bytes directory = directory_of(zip);
    uint32_t total = (uint32_t)BOUND_FIELD(zip, int32_t, ZipSource_total), place = 0;
    TRY(directory.length < UNUSUAL - next_start && make_room(total));
    uint32_t mark = BOUND_REF(zip, ZipSource_signatureMetaNames) ? UNUSUAL : 0;
    for (JarItem item; total--; place = item.next) {
        TRY(jar_item_at(directory, place, &item));
        add_entry(&item, (next_start + place) | mark);
    }
    next_start += directory.length;
    return true;
}

/* The JDK encodes a path as the locale says, on which only ASCII does not depend. */
static bool add_folder(const Object *source) {
    SCRATCH_ARENA(scratch);
    const char *path = string_to_utf8(&scratch, BOUND_REF(BOUND_REF(source, FileLoader_dir), File_path));
    size_t length = strlen(path);
    TRY(length < PATH_MAX && text_is_ascii(path, length));
    Folder *folder = os_allocate(sizeof *folder + length + 1);
    folder->number = starts.count;
    memcpy(folder->path, path, length);
    STORE_RELEASE(*folders_end, folder);
    folders_end = &folder->next;
    return true;
}

static void add_source(const Object *source) {
    const Symbol *name = object_class(source)->name;
    uint32_t start = next_start;
    is_ended = name == SYMBOL(SOURCE_CLASS("JarLoader"))    ? !add_jar(source)
               : name == SYMBOL(SOURCE_CLASS("FileLoader")) ? !add_folder(source)
                                                            : true;
    if (!is_ended) VECTOR_PUSH(&starts, start);
}

/* NULL if there is none yet. Another thread may be adding one. */
static Object *source_numbered(const Object *list, uint32_t number) {
    TRY(number < (uint32_t)LOAD_ACQUIRE(BOUND_FIELD(list, int32_t, ArrayList_size)));
    const Object *array = BOUND_REF(list, ArrayList_elementData);
    return number < (uint32_t)array_length(array) ? array_load_ref(array, (int32_t)number) : NULL;
}

/* The last source that starts at or before the position. */
static uint32_t number_at(uint32_t position) {
    uint32_t low = 0;
    for (uint32_t high = starts.count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        if (starts.items[middle] <= position)
            low = middle;
        else
            high = middle;
    }
    return low;
}

bool class_path_locate(Loader *loader, const char *resource, size_t length, ClassPlace *place) {
    const Object *path = TRY(BOUND_REF(loader_object(loader), BuiltinClassLoader_ucp));
    TRY(!BOUND_FIELD(path, bool, URLClassPath_closed));
    const Object *list = BOUND_REF(path, URLClassPath_loaders);
    LOCK_SCOPE(&lock);
    while (!is_ended && source_numbered(list, starts.count)) add_source(source_numbered(list, starts.count));
    uint32_t position = TRY(capacity ? slot_for(text_hash(resource, length))->position : 0);
    TRY(position < next_start); /* Else it is unusual, or from a jar that was given up half way. */
    uint32_t number = number_at(position);
    const Object *source = TRY(source_numbered(list, number)), *zip = TRY(zip_of(source));
    const Object *file = TRY(BOUND_REF(zip, ZipSource_zfile));
    JarItem item;
    TRY(jar_item_at(directory_of(zip), position - starts.items[number], &item));
    TRY(item.name_length == length && memcmp(item.name, resource, length) == 0);
    item.name = NULL;
    item.offset += (uint64_t)BOUND_FIELD(zip, int64_t, ZipSource_locpos);
    *place = (ClassPlace){number, BOUND_REF(source, JarLoader_csu),
                          BOUND_FIELD(BOUND_REF(file, RandomAccessFile_fd), int32_t, FileDescriptor_fd), item, folders};
    return true;
}

bool class_path_is_shadowed(const ClassPlace *place, const char *resource) {
    char path[PATH_MAX];
    for (const Folder *folder = place->folders; folder && folder->number < place->jar_number;
         folder = LOAD_ACQUIRE(folder->next)) {
        if (strlen(folder->path) + 1 + strlen(resource) >= sizeof path) return true;
        strcpy(stpcpy(stpcpy(path, folder->path), "/"), resource);
        if (access(path, F_OK) == 0 || errno != ENOENT) return true;
    }
    return false;
}
