/* Decompression by zlib, which is loaded only when it is first needed. */
#pragma once

#include "base/base.h"

typedef enum { DEFLATE_RAW, DEFLATE_WITH_HEADER } DeflateFormat; /* RFC 1951, RFC 1950 */

#define BEST_DEFLATE_RATIO 1032

/* Returns NULL, or the problem: `damaged` unless the result is exactly `bytes` long. Both sizes are below 2 GB. */
const char *inflate_whole(DeflateFormat format, uint8_t *packed, size_t packed_bytes, uint8_t *data, size_t bytes,
                          const char *damaged);
