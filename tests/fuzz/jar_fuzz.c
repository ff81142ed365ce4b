/* Any bytes as a jar. A small one with an entry A.class makes a good seed. */
#include "../support/memory_file.h"
#include "classfile/jar.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *problem;
    Jar *jar = jar_open(memory_file(data, size), &problem);
    ASSERT(!jar != !problem);
    if (!jar) return 0;
    SCRATCH_ARENA(scratch);
    const char *const names[] = {"", "A.class", "META-INF/MANIFEST.MF"};
    for (size_t i = 0; i < COUNT_OF(names); i++) ASSERT(!jar_read(jar, &scratch, names[i], &problem).data || !problem);
    jar_close(jar);
    return 0;
}
