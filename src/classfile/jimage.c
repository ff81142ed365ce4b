/* An image is a header, a perfect hash (a table of redirections, then one of offsets), the locations that those
 * offsets lead to, their strings, and the resources. Tables are in the host's byte order. */
#include "classfile/jimage.h"

#include "base/file.h"
#include "base/inflate.h"
#include "base/os.h"
#include "base/table.h"

#include <string.h>

#define MAGIC 0xcafedada
#define COMPRESSION_MAGIC 0xcafefafa
#define VERSION 0x00010000
#define HASH_PRIME 0x01000193

typedef struct {
    uint32_t magic, version, flags, resource_count, table_length, locations_bytes, strings_bytes;
} Header;

/* The names of modules, folders and extensions, which many resources share, as they have been read. */
typedef struct {
    JimageLock lock;
    Table texts; /* From offset to text. */
    Arena arena;
} SharedNames;

struct Jimage {
    SharedNames *shared;
    File file;
    uint32_t table_length;
    uint64_t offsets, locations, strings, resources; /* Where each part starts. */
};

enum { END, MODULE, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_BYTES, BYTES, PROPERTY_COUNT };

typedef struct {
    uint64_t properties[PROPERTY_COUNT];
} Location;

static const char *read_header(Jimage *image) {
    Header header;
    if (!file_read(&image->file, 0, &header, sizeof header) || header.magic != MAGIC) return "not a JDK module image";
    if (header.version != VERSION) return "unsupported version of the module image format";
    image->table_length = header.table_length;
    image->offsets = sizeof header + sizeof(uint32_t) * header.table_length;
    image->locations = image->offsets + sizeof(uint32_t) * header.table_length;
    image->strings = image->locations + header.locations_bytes;
    image->resources = image->strings + header.strings_bytes;
    return header.table_length && image->resources <= image->file.length ? NULL : "the module image is truncated";
}

Jimage *jimage_open(const char *path, const char **problem) {
    Jimage image;
    *problem = "cannot open the module image";
    if (!file_open(&image.file, path)) return NULL;
    *problem = read_header(&image);
    if (*problem) {
        file_close(&image.file);
        return NULL;
    }
    image.shared = os_allocate(sizeof *image.shared);
    return memcpy(os_allocate(sizeof image), &image, sizeof image);
}

void jimage_close(Jimage *image) {
    file_close(&image->file);
    table_free(&image->shared->texts);
    arena_free(&image->shared->arena);
    os_free(image->shared);
    os_free(image);
}

/* Reads as much of `bytes` as lies before `end`, and says how much that was. */
static size_t read_up_to(const Jimage *image, uint64_t offset, uint64_t end, void *buffer, size_t bytes) {
    if (offset >= end) return 0;
    bytes = MIN(bytes, end - offset);
    return file_read(&image->file, offset, buffer, bytes) ? bytes : 0;
}

static const char *read_string(const Jimage *image, Arena *scratch, uint64_t offset) {
    if (offset == 0) return "";
    if (offset > UINT32_MAX) return NULL;
    for (size_t room = 128; room <= 128 * KB; room *= 32) {
        char *text = arena_allocate(scratch, room);
        if (memchr(text, 0, read_up_to(image, image->strings + offset, image->resources, text, room))) return text;
    }
    return NULL;
}

static const char *read_shared_string(const Jimage *image, Arena *scratch, uint64_t offset) {
    if (offset == 0) return "";
    SharedNames *shared = image->shared;
    LOCK_SCOPE(&shared->lock);
    const char *text = table_get(&shared->texts, (const void *)offset);
    if (text) return text;
    text = TRY(read_string(image, scratch, offset));
    table_put(&shared->texts, (const void *)offset, arena_copy(&shared->arena, text, strlen(text) + 1));
    return text;
}

/* Each property is a byte with its kind and width, then a big-endian value. */
static bool read_location(const Jimage *image, uint32_t index, Location *location) {
    uint32_t offset;
    if (index >= image->table_length) return false;
    if (!file_read(&image->file, image->offsets + sizeof offset * index, &offset, sizeof offset)) return false;
    uint8_t bytes[PROPERTY_COUNT * (1 + sizeof(uint64_t))];
    size_t length = read_up_to(image, image->locations + offset, image->strings, bytes, sizeof bytes);
    *location = (Location){0};
    for (size_t i = 0; i < length;) {
        size_t kind = bytes[i] >> 3, width = (bytes[i] & 7) + 1;
        if (kind == END) return true;
        if (kind >= PROPERTY_COUNT || ++i + width > length) return false;
        while (width--) location->properties[kind] = location->properties[kind] << 8 | bytes[i++];
    }
    return false;
}

static bool name_location(const Jimage *image, Arena *scratch, const Location *location, const char **module,
                          const char **name) {
    const char *parts[EXTENSION + 1];
    for (int i = MODULE; i <= EXTENSION; i++)
        parts[i] = TRY((i == BASE ? read_string : read_shared_string)(image, scratch, location->properties[i]));
    *module = parts[MODULE];
    char *end =
        arena_allocate(scratch, strlen(parts[PARENT]) + strlen(parts[BASE]) + strlen(parts[EXTENSION]) + sizeof "/.");
    *name = end;
    if (*parts[PARENT]) end = stpcpy(stpcpy(end, parts[PARENT]), "/");
    end = stpcpy(end, parts[BASE]);
    if (*parts[EXTENSION]) stpcpy(stpcpy(end, "."), parts[EXTENSION]);
    return true;
}

/* The hash of "/module/name". */
static uint32_t table_index(const Jimage *image, const char *module, const char *name, uint32_t seed) {
    const char *parts[] = {"/", module, "/", name};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const char *p = parts[i]; *p; p++) seed = seed * HASH_PRIME ^ (uint8_t)*p;
    return (seed & INT32_MAX) % image->table_length;
}

static bool find(const Jimage *image, Arena *scratch, const char *module, const char *name, Location *location) {
    int32_t redirection;
    uint64_t place = sizeof(Header) + sizeof redirection * table_index(image, module, name, HASH_PRIME);
    if (!file_read(&image->file, place, &redirection, sizeof redirection) || redirection == 0) return false;
    uint32_t index = redirection < 0 ? ~(uint32_t)redirection : table_index(image, module, name, (uint32_t)redirection);
    const char *found_module, *found_name;
    return read_location(image, index, location) &&
           name_location(image, scratch, location, &found_module, &found_name) && strcmp(module, found_module) == 0 &&
           strcmp(name, found_name) == 0;
}

/* What stands before the bytes of a resource that jlink has compressed. */
typedef struct __attribute__((packed)) {
    uint32_t magic;
    uint64_t packed_bytes, bytes;
    uint32_t method, settings; /* Offsets of strings. */
    uint8_t is_last;
} CompressionHeader;

static const char *decompress(const Jimage *image, Arena *scratch, uint64_t bytes, Bytes *resource) {
    static const char damaged[] = "a compressed resource of the module image is damaged";
    CompressionHeader header;
    if (resource->length < sizeof header) return damaged;
    memcpy(&header, resource->data, sizeof header);
    const char *method = read_shared_string(image, scratch, header.method);
    size_t packed_bytes = resource->length - sizeof header;
    if (header.magic != COMPRESSION_MAGIC || !method) return damaged;
    if (strcmp(method, "zip") != 0 || header.bytes != bytes)
        return "of jlink's ways to compress a module image, only --compress=2 is supported";
    if (bytes > INT32_MAX || bytes > packed_bytes * BEST_DEFLATE_RATIO) return damaged;
    uint8_t *packed = (uint8_t *)resource->data + sizeof header, *data = arena_allocate(scratch, bytes);
    *resource = (Bytes){data, (uint32_t)bytes};
    return inflate_whole(DEFLATE_WITH_HEADER, packed, packed_bytes, data, bytes, damaged);
}

static JimageRange range_of(const Jimage *image, const Location *location) {
    return (JimageRange){image->resources + location->properties[OFFSET],
                         location->properties[COMPRESSED_BYTES] ?: location->properties[BYTES]};
}

JimageRange jimage_locate(const Jimage *image, Arena *scratch, const char *module, const char *name) {
    Location location;
    return find(image, scratch, module, name, &location) ? range_of(image, &location) : (JimageRange){0};
}

Bytes jimage_read_range(const Jimage *image, Arena *scratch, JimageRange range) {
    if (range.bytes > INT32_MAX || !file_has_range(&image->file, range.offset, range.bytes)) return (Bytes){0};
    uint8_t *data = arena_allocate(scratch, range.bytes);
    return file_read(&image->file, range.offset, data, range.bytes) ? (Bytes){data, (uint32_t)range.bytes} : (Bytes){0};
}

Bytes jimage_read(const Jimage *image, Arena *scratch, const char *module, const char *name, const char **problem) {
    Location location;
    *problem = NULL;
    if (!find(image, scratch, module, name, &location)) return (Bytes){0};
    Bytes resource = jimage_read_range(image, scratch, range_of(image, &location));
    if (!resource.data)
        *problem = "the module image is truncated";
    else if (location.properties[COMPRESSED_BYTES])
        *problem = decompress(image, scratch, location.properties[BYTES], &resource);
    return *problem ? (Bytes){0} : resource;
}

/* The resource /packages/java.lang lists the modules that have such a folder, and whether theirs is empty. */
const char *jimage_package_module(const Jimage *image, Arena *scratch, const char *package, size_t length) {
    char *dotted = arena_allocate(scratch, length + 1);
    for (size_t i = 0; i < length; i++) dotted[i] = package[i] == '/' ? '.' : package[i];
    const char *problem;
    Bytes list = jimage_read(image, scratch, "packages", dotted, &problem);
    const struct { uint32_t is_empty, module; } *entries = (const void *)list.data;
    for (size_t i = 0; i < list.length / sizeof *entries; i++)
        if (!entries[i].is_empty) return read_string(image, scratch, entries[i].module);
    return NULL;
}

uint32_t jimage_resource_count(const Jimage *image) { return image->table_length; }

bool jimage_resource_name(const Jimage *image, Arena *scratch, uint32_t index, const char **module, const char **name) {
    Location location;
    return read_location(image, index, &location) && name_location(image, scratch, &location, module, name);
}
