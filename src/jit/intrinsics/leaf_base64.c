/* The inner loops of java.util.Base64. */
#include "jit/intrinsics/leaf_crypto.h"
#include "jit/intrinsics/leaf_wide.h"

LeafResult leaf_base64_encode(Ref in, int32_t from, int32_t end, Ref out, int32_t out_index, int32_t is_url) {
    if (UNLIKELY(from < 0 || end < from || (end - from) % 3 || (end - from) / 3 > INT32_MAX / 4 || in == out))
        return LEAF_DECLINES;
    int32_t triples = (end - from) / 3;
    const uint8_t *bytes = bytes_at(in, from, 3 * triples);
    uint8_t *text = bytes_at(out, out_index, 4 * triples);
    if (UNLIKELY(!bytes || !text)) return LEAF_DECLINES;
    if (leaf_is_long(end - from))
        return leaf_postpone(leaf_base64_encode, "LIILII", in, from, end, out, out_index, is_url);
    wide_kernels()->base64_encode(bytes, text, (size_t)triples, is_url);
    return 0;
}

/* The output has no room for padding or line breaks. The caller goes on wherever this stops. */
LeafResult leaf_base64_decode(Ref in, int32_t from, int32_t end, Ref out, int32_t out_index, int32_t is_url,
                              UNUSED int32_t is_mime) {
    if (UNLIKELY(from < 0 || end < from || (in == out && out_index > from))) return LEAF_DECLINES;
    const uint8_t *text = bytes_at(in, from, end - from);
    uint8_t *bytes = bytes_at(out, out_index, 0);
    if (UNLIKELY(!text || !bytes)) return LEAF_DECLINES;
    int32_t groups = MIN((end - from) / 4, (array_length(ref_decode(out)) - out_index) / 3);
    if (UNLIKELY(groups > (int32_t)(LONG_WORK_BYTES / 4))) groups = LONG_WORK_BYTES / 4;
    return 3 * (int32_t)wide_kernels()->base64_decode(text, bytes, (size_t)groups, is_url);
}
