/* The compiler's graph: SSA values in basic blocks.
 *
 * - A node's place in its block is its place in time. Constants and removed objects belong to no block.
 * - There are no lists of uses. A pass replaces a node by pointing it at another, and graph_resolve then updates
 *   every input.
 * - A block with several successors is their only predecessor, so no edge is critical.
 * - What a node's Stamp says holds wherever the node is available. */
#pragma once

#include "base/vector.h"
#include "jit/vector_ops.h"
#include "model/code.h"

#include <stdio.h>

typedef struct Node Node;
typedef struct Block Block;
typedef struct Loop Loop;
typedef VECTOR(Node *) Nodes;
typedef VECTOR(Block *) Blocks;

/* An address in the method area is an int. */
typedef enum {
    TYPE_VOID,
    TYPE_INT,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_REF,
    TYPE_VECTOR128, /* What a vector's lanes are is up to each operation. */
    TYPE_VECTOR256,
    TYPE_VECTOR512,
} Type;

static inline Type type_of_letter(char letter) {
    switch (letter) {
    case 'V': return TYPE_VOID;
    case 'J': return TYPE_LONG;
    case 'F': return TYPE_FLOAT;
    case 'D': return TYPE_DOUBLE;
    case 'A':
    case 'L':
    case '[': return TYPE_REF;
    default: return TYPE_INT;
    }
}
static inline bool type_is_float(Type type) { return type == TYPE_FLOAT || type == TYPE_DOUBLE; }
static inline bool type_is_wide(Type type) { return type == TYPE_LONG || type == TYPE_DOUBLE; }
static inline bool type_is_vector(Type type) { return type >= TYPE_VECTOR128; }
static inline int type_bytes(Type type) {
    return type_is_vector(type) ? 16 << (type - TYPE_VECTOR128) : type_is_wide(type) ? 8 : 4;
}

enum {
    REMOVABLE = 1 << 0,        /* Needed only for its value. */
    PURE = 1 << 1 | REMOVABLE, /* ... which its inputs decide. */
    COMMUTES = 1 << 2,
    FLOATS = 1 << 3 | REMOVABLE, /* Belongs to no block. */
    CLOBBERS = 1 << 4,           /* Any memory may differ afterwards. */
    COLLECTS = 1 << 5,           /* Is a safepoint. */
    SPILLS = 1 << 6,             /* Keeps no register. */
    ENDS = 1 << 7,
};

/* Each row has an operation's name and its effects. Its comment gives the inputs and, after a semicolon, which other
 * members of the Node it uses. The order of the rows does not matter. */
#define IR_OPS(X)                                                                                                     \
    X(CONSTANT, FLOATS)  /* bits */                                                                                   \
    X(OBJECT, FLOATS)    /* object */                                                                                 \
    X(REMOVED, FLOATS)   /* locks held, field values; removed. Only states refer to it. */                            \
    X(PARAMETER, 0)      /* bits: its number */                                                                       \
    X(PHI, REMOVABLE)    /* one for each predecessor */                                                               \
    X(REFINE, REMOVABLE) /* value: the same, with what a branch has shown about it */                                 \
    X(THREAD, PURE)                                                                                                   \
    X(ADD, PURE | COMMUTES)                                                                                           \
    X(SUB, PURE)                                                                                                      \
    X(MUL, PURE | COMMUTES)                                                                                           \
    X(DIV, PURE) /* An integer divisor is not 0. */                                                                   \
    X(REM, PURE) /* Integers only. */                                                                                 \
    X(NEG, PURE)                                                                                                      \
    X(AND, PURE | COMMUTES)                                                                                           \
    X(OR, PURE | COMMUTES)                                                                                            \
    X(XOR, PURE | COMMUTES)                                                                                           \
    X(SHL, PURE)                                                                                                      \
    X(SHR, PURE)                                                                                                      \
    X(USHR, PURE)                                                                                                     \
    X(ROTATE, PURE) /* Leftwards. */                                                                                  \
    X(MULTIPLY_HIGH, PURE | COMMUTES)                                                                                 \
    X(ABS, PURE) /* This and the next five take floats only. */                                                       \
    X(MIN, PURE)                                                                                                      \
    X(MAX, PURE)                                                                                                      \
    X(SQRT, PURE)                                                                                                     \
    X(FMA, PURE)                                                                                                      \
    X(ROUND, PURE) /* bits: a Rounding */                                                                             \
    X(LEADING_ZEROS, PURE)                                                                                            \
    X(TRAILING_ZEROS, PURE)                                                                                           \
    X(BIT_COUNT, PURE)                                                                                                \
    X(COMPRESS_BITS, PURE) /* value, mask */                                                                          \
    X(EXPAND_BITS, PURE)   /* value, mask */                                                                          \
    X(CHECKED, 0)          /* Traps if it overflows; bits: the Op, which is ADD, SUB or MUL */                        \
    X(TO_HALF, PURE)       /* A float to the 16 bits of binary16. */                                                  \
    X(FROM_HALF, PURE)                                                                                                \
    X(REVERSE_BYTES, PURE)                                                                                            \
    X(CONVERT, PURE) /* As Java casts. */                                                                             \
    X(NARROW, PURE)  /* bits: the letter B, C or S */                                                                 \
    X(REINTERPRET, PURE)                                                                                              \
    X(COMPARE, PURE) /* Yields -1, 0 or 1; bits: what NaN yields */                                                   \
    X(SELECT, PURE)  /* a, b, if true, if false; test */                                                              \
    X(LENGTH, PURE)                                                                                                   \
    X(CLASS_OF, REMOVABLE)        /* Never shared: a class's address does not keep the class alive. */                \
    X(FIND_METHOD, 0)             /* receiver; method, of an interface. Traps if the receiver lacks it. */            \
    X(LOAD, REMOVABLE)            /* base, index; access */                                                           \
    X(STORE, 0)                   /* base, index, value; access */                                                    \
    X(COMPARE_EXCHANGE, CLOBBERS) /* base, index, value, expected; access. Yields what it found. */                   \
    X(EXCHANGE, CLOBBERS)         /* base, index, value; access */                                                    \
    X(FETCH_ADD, CLOBBERS)        /* base, index, value; access */                                                    \
    X(FENCE, CLOBBERS)            /* bits: a Fence */                                                                 \
    X(BARRIER, 0)                 /* base, index or only a value; access, barrier. See jit/barriers.h. */             \
    X(NEW, REMOVABLE | COLLECTS)  /* class */                                                                         \
    X(NEW_ARRAY, COLLECTS)        /* class, length; bits: log2 of an element's size */                                \
    X(BOX, REMOVABLE | COLLECTS)  /* See passes/boxes.h; access: to the value. */                                     \
    X(CHECKPOINT, 0)              /* Its state is one with which escape analysis may put an allocation after it. */   \
    X(MONITOR_ENTER, CLOBBERS | COLLECTS)                                                                             \
    X(MONITOR_EXIT, CLOBBERS) /* Traps if the thread is not the owner. */                                             \
    X(GUARD, 0)               /* a, b and maybe a value, which it then refines; test. Traps unless the test holds. */ \
    X(POLL, COLLECTS)         /* First in a loop's header, and runs on back edges; bits: a counter's address */       \
    X(CALL, CLOBBERS | COLLECTS | SPILLS)    /* arguments, Method */                                                  \
    X(CALL_VM, CLOBBERS | COLLECTS | SPILLS) /* two arguments; bits: a RuntimeCall */                                 \
    X(CALL_LEAF, 0)                          /* arguments; leaf */                                                    \
    X(VECTOR, PURE)                          /* up to three, some of which may be scalars; vector */                  \
    X(VECTOR_LOAD, REMOVABLE) /* base, index and maybe a mask; access. Lanes that the mask leaves out are 0. */       \
    X(VECTOR_STORE, 0)        /* base, index, value and maybe a mask; access */                                       \
    X(VECTOR_BOX, REMOVABLE | COLLECTS) /* vector; box. A new object of the Vector API, until expand_vector_boxes. */ \
    X(VECTOR_UNBOX, PURE)               /* such an object, whose stamp has its exact class; box */                    \
    X(DECODE, REMOVABLE) /* reference. Yields its address, a long that is valid until the next safepoint. */          \
    X(ENCODE, REMOVABLE) /* Such an address. Yields its reference. See passes/decode_references.c. */                 \
    X(EXCEPTION, 0)      /* Takes the pending one. */                                                                 \
    X(KEEP_ALIVE, 0)                                                                                                  \
    X(FREEZE, 0)         /* object. Its constructor ends here. Only on a weak processor, and until add_barriers. */   \
    X(COUNT, 0)          /* bits: a counter's address */                                                              \
    X(COUNT_RECEIVER, 0) /* receiver; bits: the address of a ReceiverCounts */                                        \
    X(GOTO, ENDS)                                                                                                     \
    X(IF, ENDS)     /* a, b; test. The first successor is for true. */                                                \
    X(SWITCH, ENDS) /* key; table. The first successor is the default. */                                             \
    X(CATCH, ENDS)  /* After a call. The second successor is for its exception. */                                    \
    X(RETURN, ENDS)                                                                                                   \
    X(UNWIND, ENDS) /* exception */                                                                                   \
    X(TRAP, ENDS)                                                                                                     \
    X(DEAD_END, ENDS) /* After a call that only throws. */

#define AS_OP(name, ...) IR_##name,
typedef enum { IR_OPS(AS_OP) IR_OP_COUNT } Op;
#undef AS_OP

extern const uint8_t op_effects[IR_OP_COUNT];
static inline bool op_has(Op op, int effects) { return (op_effects[op] & effects) == effects; }
static inline bool op_is_shift(Op op) { return op == IR_SHL || op == IR_SHR || op == IR_USHR; }
/* Whether it is one of Java's operators whose operands have the type of its result. */
static inline bool op_is_plain_operator(Op op) {
    return op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_DIV || op == IR_REM || op == IR_NEG ||
           op == IR_AND || op == IR_OR || op == IR_XOR;
}

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP } Rounding;
typedef enum {
    FENCE_COMPILER, /* Only the passes heed it. An access beside it has a MemoryOrder for the processor. */
    FENCE_ACQUIRE,  /* Earlier loads come before all later accesses. */
    FENCE_RELEASE,  /* All earlier accesses come before later stores. */
    FENCE_PUBLISH,  /* Earlier stores come before later stores. */
    FENCE_FULL,
    FENCE_PAUSE,
    FENCE_AFTER_STORE, /* As full, but only volatile loads depend on it: see passes/weaken_fences.c. */
} Fence;

/* None of the comparisons holds for NaN. */
#define TEST_KINDS(X)                                                                 \
    X(EQ)                                                                             \
    X(LT)                                                                             \
    X(LE)        /* Floats only. */                                                   \
    X(BELOW)     /* Unsigned. */                                                      \
    X(EXACT)     /* The class of a, which is not null, is b. */                       \
    X(INSTANCE)  /* a is an instance of the class b. */                               \
    X(CASTABLE)  /* ... or is null. */                                                \
    X(READY)     /* The class a is initialized, or this thread is initializing it. */ \
    X(COUNTDOWN) /* Decrements the counter at a, and holds while that is not negative. */

#define AS_TEST(name) TEST_##name,
typedef enum { TEST_KINDS(AS_TEST) } TestKind;
#undef AS_TEST

typedef struct {
    TestKind kind;
    bool negated;
    Node *a, *b;
} Test;

static inline Test test_not(Test test) { return (Test){test.kind, !test.negated, test.a, test.b}; }

/* Accesses with different aliases never overlap. Those of fields are hashed, and their offsets tell them apart. */
#define ALIAS_COUNT 64
#define ARRAY_ALIASES 8
enum { ALIAS_OFF_HEAP = ARRAY_ALIASES, FIRST_FIELD_ALIAS, ALIAS_IMMUTABLE = ALIAS_COUNT, ALIAS_UNKNOWN };
uint8_t alias_of_elements(char letter);
uint8_t alias_of_field(const Field *field);

typedef enum {
    BASE_OBJECT,  /* With Unsafe it may be null, and the index is then an address. */
    BASE_CLASS,   /* The class of the object. */
    BASE_ADDRESS, /* An int or a long. */
} BaseKind;

/* An atomic update is always sequential. */
typedef enum { ORDER_PLAIN, ORDER_ACQUIRE, ORDER_RELEASE, ORDER_SEQUENTIAL } MemoryOrder;

/* Reaches base + (index << shift) + offset. An int index is not negative. */
typedef struct {
    int32_t offset;
    uint8_t shift, alias, base_kind;
    char letter;
    uint8_t lanes;      /* Of a vector access: how many values of that letter it reaches. */
    uint8_t order;      /* A MemoryOrder. */
    const Field *field; /* If it is to one. */
} Access;

Access element_access(char letter);

typedef struct {
    Ref *slot;
    Lifetime *owner;             /* Has the slot among its roots. */
    Class *mirror_of;            /* If it is a java.lang.Class. */
    const struct VectorBox *box; /* If that class is the Vector API's; made on demand. */
    bool is_owned;               /* The slot was made for this compilation. */
    bool is_used;                /* The code or its states refer to it. */
    bool is_public;              /* What it holds comes from class files or the JDK, and is not the program's data. */
    uint8_t stable_rank;         /* For how many levels of array the non-zero elements never change. */
} ObjectConstant;

/* A leaf call: to a C function that never collects, throws or blocks, and so needs no safepoint. */
typedef struct {
    const void *function;
    uint64_t writes; /* A bit for each alias. */
} Leaf;

typedef struct {
    int32_t key;
    uint32_t successor;
} SwitchEntry;
typedef VECTOR(SwitchEntry) SwitchTable; /* By rising key. */

/* An object that scalar replacement has removed, elsewhere called a virtual object. Each REMOVED node is its contents
 * at some time. */
typedef struct {
    Class *type;
    int32_t length;
    VECTOR(Access) fields; /* Those that are ever stored. */
    uint32_t encoded;      /* Where its latest record starts in Code.data, plus 1. */
} RemovedObject;

/* What is known about a value: an int's range, or a reference's class and whether it can be null. */
typedef struct {
    union {
        struct {
            int32_t min, max; /* Of an int. */
        };
        Class *type; /* Of a reference: a supertype, or NULL. It is an interface only if a test has shown that. */
    };
    bool non_null, exact;
} Stamp;

/* An instruction, in a method that may be inlined. */
typedef struct Place {
    MethodBody *body;
    struct Place *caller;
    uint16_t bci;
    uint32_t number; /* Its index in Code.positions, plus 1, once it has one. */
} Place;

/* A frame state: the values of the locals and operands that the interpreter needs to take over at one instruction.
 * Each node that can trap or call has one. An inlined method's state points to its caller's, so a chain of states
 * describes as many interpreter frames as deoptimization must build. States share their callers. */
typedef struct State {
    struct State *caller;
    Place *place;
    uint8_t resumption;
    uint32_t operand_count, count;
    uint32_t *slots; /* Of each value: a local's index, or max_locals plus an operand's. */
    Node **values;   /* The first has no slot: it is what a synchronized method has locked, or null. */
    /* The locals that are live in the handler of an OutOfMemoryError, or NULL: at the instruction, and after a call. */
    const uint64_t *handler_locals[2];
    uint32_t visit;
    uint32_t encoded; /* Where its latest record starts in Code.data, plus 1. */
} State;

/* What a constant is the address of. Only these differ from one run to the next. */
typedef enum { NOT_AN_ADDRESS, ADDRESS_OF_CLASS, ADDRESS_OF_METHOD, ADDRESS_OF_OTHER } AddressKind;

struct Node {
    uint8_t op, type;
    uint8_t test, reason; /* A TestKind; the TrapReason of a node that traps. */
    uint8_t on_exception; /* The SafepointKind of a node that collects. */
    uint8_t null_reason;
    uint8_t address_kind;
    uint8_t barrier; /* A BarrierKind. */
    bool negated;
    bool checks_null; /* Its first input may be null, and it then traps for null_reason. */
    bool initializes; /* A store that fills an object which escape analysis has moved here. */
    /* Set by lowering: the first input of a test, an access or a barrier is not null. A DECODE with it need not yield 0
     * for null, but only an address at which an access faults. */
    bool tests_non_null;
    bool is_initialized_static; /* A load of a static field whose class is known to be initialized. */
    bool is_weak;               /* A load of a Reference's referent. */
    bool is_fleeting; /* The same without the barrier. Its one use comes before any safepoint, and must stay there. */
    uint32_t id, input_count;
    Node **inputs;
    Block *block;
    Node *replacement;
    State *state;
    Place *place; /* What a trap is blamed on; its state may be from earlier. */
    Stamp stamp;
    union {
        int64_t bits; /* An int is sign-extended; a float is in the low half. */
        Access access;
        ObjectConstant *object;
        RemovedObject *removed;
        Method *method;
        Leaf leaf;
        SwitchTable *table;
        VectorForm vector;
        const struct VectorBox *box;
    };
};

struct Block {
    uint32_t id;
    uint32_t number; /* Its index in Graph.blocks. */
    float frequency; /* Runs for each entry of the method. */
    bool is_cold;
    Nodes phis, nodes;
    Node *end;
    Blocks predecessors, successors;
    Block *dominator;
    uint32_t tree_first, tree_last; /* The numbers of its subtree, in a walk of the dominator tree. */
    Loop *loop;                     /* The innermost. */
};

/* The header's first predecessor is the only one outside the loop, and has no other successor. */
struct Loop {
    Block *header;
    Loop *parent;
    uint32_t number, depth;
    bool has_inner;
    Blocks blocks; /* In order, with those of inner loops. */
};

typedef struct {
    Arena *arena;
    Block *entry;
    Blocks blocks;         /* After graph_order: the reachable ones, each after its dominator, cold ones last. */
    Blocks flow;           /* The same, each after all its predecessors but those of back edges. */
    VECTOR(Loop *) loops;  /* Inner ones first. An irreducible graph has none. */
    bool is_irreducible;   /* The bytecode was, so a cycle may have several entries. Each still has a POLL. */
    bool has_vector_boxes; /* A VECTOR_BOX or a VECTOR_UNBOX has been made. */
    uint32_t node_count, block_count, visit;
    Node *constants[64]; /* A cache. */
    Nodes addresses;     /* The constants that are addresses, each once. */
} Graph;

/* ir.c */
Node *node_new(Graph *g, Op op, Type type, uint32_t input_count, Node *const *inputs);
#define NODE(g, op, type, ...) node_new(g, op, type, COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__})
Node *node_with_test(Graph *g, Op op, Type type, Test test, Node *third, Node *fourth); /* NULL ends the inputs. */
Node *node_copy(Graph *g, const Node *original);
void node_add_input(Graph *g, Node *phi, Node *input);
Node *constant(Graph *g, Type type, int64_t bits);
static inline Node *constant_int(Graph *g, int32_t value) { return constant(g, TYPE_INT, value); }
static inline Node *constant_null(Graph *g) { return constant(g, TYPE_REF, 0); }
/* An int whose stamp says only that it is positive, so that no folding makes a plain number of it. */
Node *constant_address(Graph *g, AddressKind kind, const void *address);
static inline Node *constant_class(Graph *g, const Class *type) { return constant_address(g, ADDRESS_OF_CLASS, type); }

static inline bool is_constant(const Node *node) { return node->op == IR_CONSTANT; }
static inline bool is_constant_equal(const Node *node, int64_t bits) { return is_constant(node) && node->bits == bits; }
static inline void *node_address(const Node *node) {
    return is_constant(node) ? meta_pointer((MetaRef)node->bits) : NULL;
}
static inline Test node_test(const Node *node) {
    return (Test){node->test, node->negated, node->inputs[0], node->inputs[1]};
}
static inline bool node_has_test(const Node *node) {
    return node->op == IR_IF || node->op == IR_GUARD || node->op == IR_SELECT;
}
static inline bool node_is_access(const Node *node) {
    Op op = node->op;
    return op == IR_LOAD || op == IR_STORE || op == IR_COMPARE_EXCHANGE || op == IR_EXCHANGE || op == IR_FETCH_ADD ||
           op == IR_VECTOR_LOAD || op == IR_VECTOR_STORE;
}
/* 0 unless the reference's stamp has an array class. */
static inline char element_letter(const Node *array) {
    const Class *component = array->stamp.type ? array->stamp.type->component : NULL;
    return !component ? 0 : component->primitive ? component->primitive : 'L';
}
/* The guard keeps its test, but no longer stands for a value. */
static inline void guard_drop_value(Node *guard) {
    guard->type = TYPE_VOID;
    guard->input_count = 2;
}
void node_set_test(Node *node, Test test);

static inline Node *node_current(Node *node) {
    while (node->replacement) node = node->replacement;
    return node;
}
/* The value that a REFINE or a GUARD stands for; NULL for other nodes. */
static inline Node *node_refined(const Node *node) {
    return node->op == IR_REFINE ? node->inputs[0] : node->op == IR_GUARD && node->type ? node->inputs[2] : NULL;
}
static inline Node *node_origin(Node *node) {
    node = node_current(node);
    while (node_refined(node)) node = node_current(node_refined(node));
    return node;
}
static inline bool node_same_value(Node *a, Node *b) {
    a = node_origin(a);
    b = node_origin(b);
    return a == b || (is_constant(a) && is_constant(b) && a->bits == b->bits && a->type == b->type &&
                      a->address_kind == b->address_kind);
}
bool node_is_removable(const Node *node);
uint64_t node_writes(const Node *node); /* A bit for each alias. */
void node_resolve_inputs(Node *node);

Block *block_new(Graph *g, float frequency);
void block_append(Graph *g, Block *block, Node *node);
void block_add_phi(Graph *g, Block *block, Node *phi);
void block_set_end(Block *block, Node *end);
void block_link(Graph *g, Block *from, Block *to);
void block_goto(Graph *g, Block *from, Block *to);
uint32_t block_predecessor_index(const Block *block, const Block *predecessor);
void block_remove_predecessor(Block *block, uint32_t index);
void block_keep_successor(Graph *g, Block *block, uint32_t index); /* Ends it with a GOTO instead. */
static inline bool block_dominates(const Block *a, const Block *b) {
    return a->tree_first <= b->tree_first && b->tree_first <= a->tree_last;
}
static inline Node *block_poll(const Block *block) {
    return block->nodes.count && block->nodes.items[0]->op == IR_POLL ? block->nodes.items[0] : NULL;
}
static inline bool loop_contains(const Loop *loop, const Block *block) {
    const Loop *inner = block ? block->loop : NULL;
    while (inner && inner->depth > loop->depth) inner = inner->parent;
    return inner == loop;
}

bool state_handler_needs(const State *state, uint32_t slot); /* See State.handler_locals. */
/* The state with `map` applied to each value, those in removed objects included. Unchanged parts are shared. */
State *state_map(Graph *g, State *state, Node *(*map)(void *context, Node *value), void *context);
/* Calls `visit` for each value, those in removed objects included, but skips frames that have the current
 * Graph.visit number, and gives it to the others. */
void state_visit(Graph *g, State *state, void (*visit)(void *context, Node **value), void *context);

void graph_resolve(Graph *g); /* Also drops replaced nodes from their blocks. */

/* order.c: drops unreachable blocks, and finds the order, the dominators and the loops. */
void graph_order(Graph *g);

/* ir_print.c, ir_verify.c */
extern const char *const op_names[], *const test_names[]; /* Each ends with NULL. */
void graph_print(const Graph *g, FILE *out);
const char *graph_verify(Graph *g); /* NULL, or what is wrong. */

/* The body may add items, and then sees them too. */
#define FOR_EACH(item, vector)                                                                                      \
    for (uint32_t item##_index = 0, item##_once = 0; !item##_once && item##_index < (vector).count; item##_index++) \
        for (__auto_type item = ({                                                                                  \
                 item##_once = 1;                                                                                   \
                 (vector).items[item##_index];                                                                      \
             });                                                                                                    \
             item##_once; item##_once = 0)
