/* The operations of IR_VECTOR nodes. They are the same for every processor. target_has_vector_form says which of them
 * a processor has, and vectors.h builds the others from those.
 *
 * A lane is named by the letter of its Java type: B, S, I, J, F or D. A mask is a vector in which each lane has all
 * its bits set or none. A vector may use only the first lanes of its register, and the others then hold anything. */
#pragma once

#include "base/base.h"

/* The inputs are vectors of the node's own shape unless the comment says otherwise. */
#define VECTOR_OPS(X)                                                                                \
    X(BROADCAST) /* a scalar */                                                                      \
    X(FILL)      /* No input. Every bit is `immediate`. */                                           \
    X(ADD)                                                                                           \
    X(SUB)                                                                                           \
    X(MUL)                                                                                           \
    X(MUL_HALVES) /* The whole product of the unsigned low halves of the lanes. */                   \
    X(DIV)                                                                                           \
    X(MIN) /* As in java.lang.Math. */                                                               \
    X(MAX)                                                                                           \
    X(LESSER)  /* Of floats: a < b ? a : b */                                                        \
    X(GREATER) /* ... a > b ? a : b */                                                               \
    X(UNSIGNED_MIN)                                                                                  \
    X(UNSIGNED_MAX)                                                                                  \
    X(SATURATING_ADD)                                                                                \
    X(SATURATING_SUB)                                                                                \
    X(UNSIGNED_SATURATING_ADD)                                                                       \
    X(UNSIGNED_SATURATING_SUB)                                                                       \
    X(AND)                                                                                           \
    X(OR)                                                                                            \
    X(XOR)                                                                                           \
    X(NEG)                                                                                           \
    X(ABS)                                                                                           \
    X(SQRT)                                                                                          \
    X(FMA)                                                                                           \
    X(ROUND) /* immediate: a Rounding */                                                             \
    X(BIT_COUNT)                                                                                     \
    X(LEADING_ZEROS)                                                                                 \
    X(TRAILING_ZEROS)                                                                                \
    X(REVERSE_BITS)                                                                                  \
    X(REVERSE_BYTES)                                                                                 \
    X(SHL) /* These four take a count for each lane, which is less than a lane's bits. */            \
    X(SHR)                                                                                           \
    X(USHR)                                                                                          \
    X(ROTATE) /* Leftwards. */                                                                       \
    X(SHL_BY) /* These three take one vector, and shift by `immediate`. */                           \
    X(SHR_BY)                                                                                        \
    X(USHR_BY)                                                                                       \
    X(EQ) /* These three yield masks, and none holds for NaN. */                                     \
    X(LT)                                                                                            \
    X(LE)                                                                                            \
    X(BLEND)         /* mask, where it is set, where it is not */                                    \
    X(MASK_BITS)     /* Yields a long with a bit for each lane of the mask's register. */            \
    X(COMPARE_BITS)  /* The same for the comparison `immediate` of two vectors. */                   \
    X(MASK_OF_BITS)  /* a long */                                                                    \
    X(CONVERT)       /* a vector of `from` lanes. See also target_saturates_floats. */               \
    X(ZERO_EXTEND)   /* a vector of `from` lanes */                                                  \
    X(PACK)          /* two 128-bit vectors of lanes twice as wide, whose values fit unsigned */     \
    X(RESIZE)        /* a vector of another size. Its first bytes stay. */                           \
    X(UPPER_HALF)    /* a vector of twice the size */                                                \
    X(JOIN)          /* the lower half, the upper half */                                            \
    X(INSERT)        /* a 128-bit vector, an int or a long for its lane `immediate` */               \
    X(REPEAT_HALF)   /* Both halves become the input's half number `immediate`. */                   \
    X(SKIP_BYTES)    /* Moves a 128-bit vector down by `immediate` bytes. */                         \
    X(FIRST_LANE)    /* Yields a scalar. One that is narrower than an int has anything above it. */  \
    X(PERMUTE)       /* values, the index of each lane's source, which is in range */                \
    X(SHUFFLE_BYTES) /* The same for bytes, but within each 128 bits, by the indices' low 4 bits. */ \
    X(COMPRESS)      /* values, a long with a bit for each lane. The other lanes become 0. */        \
    X(EXPAND)

#define AS_VECTOR_OP(name) LANES_##name,
typedef enum { VECTOR_OPS(AS_VECTOR_OP) LANES_OP_COUNT } VectorOp;
#undef AS_VECTOR_OP

/* It has no padding, so that value numbering can compare it as a node's bits. */
typedef struct {
    uint8_t op;
    char lane, from;
    uint8_t lanes;
    int32_t immediate;
} VectorForm;

/* How an IR_VECTOR_LOAD or IR_VECTOR_STORE can be told to leave out lanes. */
typedef enum { MASKING_NONE, MASKING_BY_VECTOR, MASKING_BY_BITS } Masking;

/* The back end has these. */
int target_vector_bytes(void); /* Of the widest vector, or 0 if there are none. */
bool target_has_vector_form(VectorForm form);
/* Whether LANES_CONVERT makes an integer of a float as Java does. If not, NaN and what is out of range become the
 * least. */
bool target_saturates_floats(void);
Masking target_masking(char lane);
/* A leaf function such as "sin" on whole vectors, or NULL. Its library must have been loaded. */
bool target_load_vector_math(void);
const void *target_vector_math(const char *function, char lane, int bytes);
