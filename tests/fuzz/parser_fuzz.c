/* Any bytes as a class file. Real classes make good seeds. */
#include "../support/subject.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_class((Bytes){data, (uint32_t)size});
    return 0;
}
