/* Decompression by libdeflate, where that is installed, and by zlib. Each is loaded when it is first needed. */
#pragma once

#include "base/base.h"

typedef enum { DEFLATE_RAW, DEFLATE_WITH_HEADER } DeflateFormat; /* RFC 1951, RFC 1950 */

#define BEST_DEFLATE_RATIO 1032

/* Returns NULL, or the problem: `damaged` unless the result is exactly `bytes` long. Both sizes are below 2 GB. */
const char *inflate_whole(DeflateFormat format, uint8_t *packed, size_t packed_bytes, uint8_t *data, size_t bytes,
                          const char *damaged);

typedef struct {
    uint32_t read, written;
} InflateProgress;

/* A raw stream, and room for exactly what it holds. */
typedef struct {
    const uint8_t *packed;
    uint8_t *data;
    uint32_t packed_bytes, bytes;
} InflateJob;

/* Both inflate it, and return whether it is sound and has exactly those sizes. For each multiple of `step` below the
 * size of the output, the first notes how much zlib has read when it stops there. The second is the other way round. */
bool inflate_marking_input(const InflateJob *job, uint32_t step, uint32_t *read_at);
bool inflate_marking_output(const InflateJob *job, uint32_t step, uint32_t *written_at);
