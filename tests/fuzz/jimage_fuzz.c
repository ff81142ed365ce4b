/* Any bytes as a module image, whose first resources are then looked up by their own names. */
#include "../support/memory_file.h"
#include "classfile/jimage.h"

#include <string.h>

#define MOST_RESOURCES 8

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *problem, *module, *name;
    Jimage *image = jimage_open(memory_file(data, size), &problem);
    ASSERT(!image != !problem);
    if (!image) return 0;
    SCRATCH_ARENA(scratch);
    for (uint32_t i = 0; i < MIN(jimage_resource_count(image), MOST_RESOURCES); i++) {
        if (!jimage_resource_name(image, &scratch, i, &module, &name)) continue;
        ASSERT(jimage_read(image, &scratch, module, name, &problem).length <= size);
        jimage_package_module(image, &scratch, name, strlen(name));
    }
    jimage_close(image);
    return 0;
}
