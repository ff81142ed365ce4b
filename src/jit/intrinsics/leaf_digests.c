/* MD5, SHA-1 and SHA-2, by libcrypto. Its low-level functions take a state as the JDK keeps it, and neither allocate
 * nor read any configuration. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include "base/optional_library.h"
#include "jit/intrinsics/leaf_crypto.h"

#include <openssl/md5.h>
#include <openssl/opensslv.h>
#include <openssl/sha.h>
#include <string.h>

#define LIBCRYPTO_FUNCTIONS(X) X(MD5_Update) X(SHA1_Update) X(SHA256_Update) X(SHA512_Update)
OPTIONAL_LIBRARY(libcrypto, "libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION), LIBCRYPTO_FUNCTIONS)

/* Each context starts with the state. With nothing left over from before, whole blocks go straight into that. */
#define DIGEST(name, Context, update, word, state_words, block_bytes)                                           \
    LeafResult name(Ref state, Ref bytes, int32_t from, int32_t last) {                                         \
        if (UNLIKELY(from < 0 || last < from || last - from > INT32_MAX - (block_bytes))) return LEAF_DECLINES; \
        int32_t count = ((last - from) / (block_bytes) + 1) * (block_bytes);                                    \
        const uint8_t *blocks = bytes_at(bytes, from, count);                                                   \
        void *words = ELEMENTS_IF(state, state_words, word);                                                    \
        if (UNLIKELY(!blocks || !words)) return LEAF_DECLINES;                                                  \
        if (leaf_is_long(CRYPTO_WORK(count))) return leaf_postpone(name, "LLII", state, bytes, from, last);     \
        Context context;                                                                                        \
        memcpy(&context, words, (state_words) * sizeof(word));                                                  \
        context.Nl = context.Nh = context.num = 0;                                                              \
        libcrypto.update(&context, blocks, (size_t)count);                                                      \
        memcpy(words, &context, (state_words) * sizeof(word));                                                  \
        return from + count;                                                                                    \
    }

DIGEST(leaf_md5, MD5_CTX, MD5_Update, uint32_t, 4, MD5_CBLOCK)
DIGEST(leaf_sha1, SHA_CTX, SHA1_Update, uint32_t, 5, SHA_CBLOCK)
DIGEST(leaf_sha256, SHA256_CTX, SHA256_Update, uint32_t, 8, SHA256_CBLOCK)
DIGEST(leaf_sha512, SHA512_CTX, SHA512_Update, uint64_t, 8, SHA512_CBLOCK)
