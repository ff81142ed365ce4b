/* Java code reads resources from lib/modules through a mapping that it asks libjimage for. That library would bring
 * the C++ runtime with it, over a megabyte, so the VM stands in for it. */
#include "jdk/image_map.h"

#include "base/file.h"
#include "jdk/builtins.h"
#include "jdk/jni/functions.h"
#include "jdk/vm_info.h"
#include "runtime/strings.h"

#include <string.h>
#include <sys/mman.h>

/* The JDK takes a library whose JNI_OnLoad_ function is in the process for one that is linked in. */
VM_EXPORT jint JNI_OnLoad_jimage(UNUSED JavaVM *vm, UNUSED void *reserved) { return JNI_VERSION_1_8; }

static ImageMapLock map_lock; /* Guards the mapping, which lasts as long as the process. */
static void *map;
static size_t map_bytes;

static bool map_image(const char *path) {
    LOCK_SCOPE(&map_lock);
    if (map) return true;
    File file;
    TRY(file_open(&file, path));
    map_bytes = file.length;
    void *start =
        map_bytes <= INT32_MAX ? mmap(NULL, map_bytes, PROT_READ, MAP_SHARED, file.descriptor.number, 0) : MAP_FAILED;
    file_close(&file);
    if (start != MAP_FAILED) map = start;
    return map != NULL;
}

JimageRange image_map_range(Bytes bytes) {
    LOCK_SCOPE(&map_lock);
    uint64_t offset = (uintptr_t)bytes.data - (uintptr_t)map;
    return map && offset < map_bytes ? (JimageRange){offset, bytes.length} : (JimageRange){0};
}

/* On null, Java code opens the file itself. */
BUILTIN(get_native_map, "jdk/internal/jimage/NativeImageBuffer", "getNativeMap",
        "(Ljava/lang/String;)Ljava/nio/ByteBuffer;") {
    SCRATCH_ARENA(scratch);
    const char *own = arena_format(&scratch, "%s/lib/modules", vm_info_property("java.home"));
    if (strcmp(string_to_utf8(&scratch, argument_object(args, 0)), own) != 0 || !map_image(own)) return NO_RESULT;
    return slot_object(jni_direct_buffer(t, map, (int32_t)map_bytes));
}
