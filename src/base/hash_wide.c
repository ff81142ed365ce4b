/* XXH3 chooses its instructions when it is compiled, so this second copy has flags of its own in CMakeLists.txt. Both
 * give the same results. */
#include "base/hash_wide.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_with_wide_vectors(const void *data, size_t bytes) { return XXH3_64bits(data, bytes); }
