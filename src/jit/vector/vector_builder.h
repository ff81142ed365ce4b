/* Adds vector code to a block, for the vectorizer and for the Vector API. Each function takes any lane type and size.
 * Where the processor lacks an operation, it is built from those that it has. */
#pragma once

#include "classfile/descriptor.h"
#include "jit/ir.h"

typedef struct {
    char lane;
    int lanes; /* A power of two. */
} VectorShape;

static inline int lane_bits(char lane) { return 8 << type_shift(lane); }
static inline bool lane_is_float(char lane) { return lane == 'F' || lane == 'D'; }
static inline char integer_lane(char lane) { return "BSIJ"[type_shift(lane)]; }
static inline int shape_bytes(VectorShape s) { return s.lanes << type_shift(s.lane); }
static inline VectorShape shape_with_lane(VectorShape s, char lane) { return (VectorShape){lane, s.lanes}; }
static inline Type shape_type(VectorShape s) {
    return shape_bytes(s) <= 16 ? TYPE_VECTOR128 : shape_bytes(s) == 32 ? TYPE_VECTOR256 : TYPE_VECTOR512;
}
/* The whole register that holds such a vector, seen as other lanes. */
static inline VectorShape shape_of_register(VectorShape s, char lane) {
    return (VectorShape){lane, type_bytes(shape_type(s)) >> type_shift(lane)};
}
static inline int64_t bit_for_each_lane(VectorShape s) { return (int64_t)(UINT64_MAX >> (64 - s.lanes)); }

typedef struct {
    Graph *g;
    Block *block;
    bool is_lane_by_lane; /* Some operation had no vector form, and is done for one lane after another. */
    /* If there is a preheader, it gets each node whose inputs are there or older than `first_varying`, once. */
    Block *preheader;
    uint32_t first_varying;
    Nodes hoisted;
} VectorBuilder;

/* vector_builder.c */
Node *vector_add_node(VectorBuilder *v, Node *node); /* Returns what it folds to. */
#define SCALAR(v, op, type, ...) vector_add_node(v, NODE((v)->g, op, type, __VA_ARGS__))
bool vector_has(VectorOp op, VectorShape s);
/* One operation that the processor has. NULL ends the inputs. */
Node *vector_form(VectorBuilder *v, VectorForm form, Type type, Node *a, Node *b, Node *c);
Node *vector_primitive(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *b);
Node *vector_with_immediate(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, int32_t immediate);
static inline bool is_vector_op(const Node *node, VectorOp op) {
    return node->op == IR_VECTOR && node->vector.op == op;
}
Node *vector_constant(VectorBuilder *v, VectorShape s, int64_t bits); /* In each lane. */
Node *vector_broadcast(VectorBuilder *v, VectorShape s, Node *scalar);
Node *vector_iota(VectorBuilder *v, VectorShape s); /* 0, 1, 2 and so on, as integers. */
/* `mask` is NULL, or what target_masking asks for. `value` is NULL for a load. */
Node *vector_access(VectorBuilder *v, VectorShape s, Access access, Node *base, Node *index, Node *value, Node *mask);

/* lane_arithmetic.c */
Node *vector_unary(VectorBuilder *v, VectorOp op, VectorShape s, Node *a);
Node *vector_binary(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *b);
Node *vector_fma(VectorBuilder *v, VectorShape s, Node *a, Node *b, Node *addend);
/* SHL, SHR, USHR or ROTATE by one int for all lanes. It is taken modulo a lane's bits. */
Node *vector_shift(VectorBuilder *v, VectorOp op, VectorShape s, Node *a, Node *count);
int64_t vector_identity(VectorOp op, char lane); /* The bits of the operand that leaves the other as it is. */
/* Combines the lanes in any order, and yields a scalar. */
Node *vector_reduce(VectorBuilder *v, VectorOp op, VectorShape s, Node *a);

/* lane_masks.c */
Node *vector_not(VectorBuilder *v, VectorShape s, Node *a);
Node *vector_compare(VectorBuilder *v, TestKind kind, VectorShape s, Node *a, Node *b); /* EQ, LT, LE or BELOW. */
Node *vector_blend(VectorBuilder *v, VectorShape s, Node *mask, Node *yes, Node *no);
Node *vector_first_lanes(VectorBuilder *v, VectorShape s, Node *count); /* The int is from 0 to the lanes. */
Node *vector_mask_convert(VectorBuilder *v, VectorShape from, char lane, Node *mask);
Node *vector_mask_bits(VectorBuilder *v, VectorShape s, Node *mask); /* A long. */
Node *vector_mask_of_bits(VectorBuilder *v, VectorShape s, Node *bits);
Node *vector_mask_for_access(VectorBuilder *v, VectorShape s, Node *mask);

/* lane_movement.c */
Node *vector_convert(VectorBuilder *v, VectorShape from, char lane, Node *a); /* As Java casts. */
Node *vector_zero_extend(VectorBuilder *v, VectorShape from, char lane, Node *a);
Node *vector_resize(VectorBuilder *v, VectorShape to, Node *a); /* Bytes that it gains hold anything. */
Node *vector_upper_half(VectorBuilder *v, VectorShape s, Node *a);
Node *vector_lane(VectorBuilder *v, VectorShape s, Node *a, int index);
Node *vector_of_scalars(VectorBuilder *v, VectorShape s, Node *const *scalars);
Node *vector_permute(VectorBuilder *v, VectorShape s, Node *a, Node *indices);
/* A scalar operation for each lane. `b` may be NULL. */
Node *vector_lane_by_lane(VectorBuilder *v, Op op, VectorShape from, char lane, Node *a, Node *b);

#define MOST_LANES 64
