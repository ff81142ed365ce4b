#include "jdk/jni/jdk_demands.h"

#include "classfile/descriptor.h"
#include "heap/barrier.h"
#include "memory/native_blocks.h"
#include "model/bindings.h"
#include "runtime/strings.h"

#include <string.h>

#define WORTH_ASKING_BYTES (64 * KB)
#define MOST_BYTES_PER_CHAR 3
#define PRIVATE_MODE 2 /* Of map0. */
#define STRING_TYPE "Ljava/lang/String;"
#define FILE_TYPE "Ljava/io/File;"

typedef enum {
    COPIES_BYTES, /* The arguments from `slot` on are an array, an offset and a length. */
    MAPS,         /* They are a mode, a position and a length. */
    UNMAPS,       /* The first is an address. */
} Demand;

typedef struct {
    const char *holder, *name;
    Demand demand;
    int slot;
} Demander;

static const Demander demanders[] = {
    {"java/io/FileInputStream", "readBytes", COPIES_BYTES, 1},
    {"java/io/FileOutputStream", "writeBytes", COPIES_BYTES, 1},
    {"java/io/RandomAccessFile", "readBytes", COPIES_BYTES, 1},
    {"java/io/RandomAccessFile", "readBytes0", COPIES_BYTES, 1},
    {"java/io/RandomAccessFile", "writeBytes", COPIES_BYTES, 1},
    {"java/io/RandomAccessFile", "writeBytes0", COPIES_BYTES, 1},
    {"java/lang/ClassLoader", "defineClass0", COPIES_BYTES, 3},
    {"java/lang/ClassLoader", "defineClass1", COPIES_BYTES, 2},
    {"sun/nio/ch/FileChannelImpl", "map0", MAPS, 1},
    {"sun/nio/ch/FileChannelImpl", "unmap0", UNMAPS, 0},
    {"sun/nio/ch/UnixFileDispatcherImpl", "map0", MAPS, 1},
    {"sun/nio/ch/UnixFileDispatcherImpl", "unmap0", UNMAPS, 0},
};

/* This runs at each call under a limit, and the first letter rules out most rows. */
static const Demander *demander_of(const Method *method) {
    const char *name = method->name->text;
    for (const Demander *row = demanders; row < demanders + COUNT_OF(demanders); row++)
        if (*name == *row->name && strcmp(name, row->name) == 0 && strcmp(method->holder->name->text, row->holder) == 0)
            return row;
    return NULL;
}

bool jdk_may_demand(const Method *method) {
    const char *descriptor = method->descriptor->text;
    const char *text = strstr(descriptor, STRING_TYPE), *file = strstr(descriptor, FILE_TYPE);
    const char *result = descriptor_result(descriptor);
    return method->holder->loader == boot_loader &&
           (demander_of(method) || (text && text < result) || (file && file < result));
}

static bool is_type(const char *field, const char *type) { return strncmp(field, type, strlen(type)) == 0; }

/* The JDK's C code copies names and paths whole, before it looks at their length. */
static size_t text_bytes(const char *field, const Object *argument) {
    const Object *string = is_type(field, STRING_TYPE) ? argument : NULL;
    if (is_type(field, FILE_TYPE)) {
        const Class *file = object_class(argument); /* A subclass may have a field of the same name. */
        while (file->super->super) file = file->super;
        string = object_load_ref(argument, bound_field(file, File_path)->offset);
    }
    if (!string || (size_t)string_length(string) < WORTH_ASKING_BYTES / MOST_BYTES_PER_CHAR) return 0;
    return string_get_utf8(string, 0, string_length(string), NULL);
}

static size_t copied_text_bytes(const Method *method, const Slot *args) {
    size_t bytes = 0;
    const Slot *slot = args + !method_is_static(method);
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = descriptor_next(p)) {
        if (*p == 'L' && slot->ref) bytes += text_bytes(p, ref_decode(slot->ref));
        slot += type_slots(descriptor_type(p));
    }
    return bytes;
}

static size_t copied_array_bytes(const Slot *array) {
    int32_t length = array[2].i;
    return array->ref && length > 0 && length <= array_length(ref_decode(array->ref)) ? (size_t)length : 0;
}

/* A write to a private mapping makes a page that the kernel cannot drop, and the VM does not see the write. */
static size_t private_bytes(const Slot *mode) {
    return mode->i == PRIVATE_MODE ? align_up((size_t)mode[3].l, OS_PAGE_BYTES) : 0;
}

size_t jdk_demand_begins(const Method *method, const Slot *args) {
    if (method->holder->loader != boot_loader) return 0;
    const Demander *row = demander_of(method);
    size_t bytes = copied_text_bytes(method, args);
    if (row && row->demand == COPIES_BYTES) bytes += copied_array_bytes(args + row->slot);
    if (row && row->demand == MAPS) return private_bytes(args + row->slot);
    /* Afterwards the address may already be another block's. */
    if (row && row->demand == UNMAPS) native_block_disown((void *)args[row->slot].l);
    return bytes < WORTH_ASKING_BYTES ? 0 : bytes;
}

void jdk_demand_met(const Method *method, uint64_t result, Promise *promise) {
    const Demander *row = demander_of(method);
    if (row && row->demand == MAPS && (int64_t)result > 0) native_block_adopt((void *)result, promise->bytes, promise);
}
