/* A call of one of the methods of VectorSupport, through which the Vector API does all its work. Their parameters
 * differ between releases, so each row names the role of each parameter by a letter:
 *
 *   V, n     the class of the vectors, and their number of lanes
 *   W, k     the same for a result or an operand of another class
 *   M        the class of the masks
 *   o        the operator, one of VectorSupport's constants
 *   a, b, c  the operands
 *   m        a mask, or null
 *   p, f     the object and the offset of a memory access
 *   x, y, z  scalars */
#pragma once

#include "jit/intrinsics/intrinsics.h"
#include "jit/vector/boxes.h"

typedef struct {
    Builder *b;
    Call call;
    const char *roles;
    VectorBuilder v;
    const VectorBox *box; /* Of V. */
    VectorShape shape;
    Node *mask; /* The vector of m, or NULL. */
} VectorCall;

/* Returns false if the call is to be made after all. Otherwise it has ended with one of the two functions below. */
typedef bool VectorIntrinsic(VectorCall *c);
bool yield_boxed(VectorCall *c, const VectorBox *box, Node *vector);
bool yield_scalar(VectorCall *c, Node *value); /* NULL for none. A number becomes the bits that the method returns. */

/* The builder of each row, whose `leaf` is a VectorIntrinsic. */
bool build_vector_call(Builder *b, Call call, const Intrinsic *row);

Node *vector_argument(const VectorCall *c, char role); /* NULL if the method has none. */
int constant_argument(const VectorCall *c, char role); /* -1 unless it is a constant. */
/* These two return NULL if too little is known. */
const VectorBox *box_argument(VectorCall *c, char class_role, int lanes);
Node *unbox_argument(VectorCall *c, char role, const VectorBox *box);
Node *lane_of_bits(VectorCall *c, Node *bits); /* From the long in which the API passes any scalar. */
