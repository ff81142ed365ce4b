#include "jit/passes/boxes.h"

#include "jit/passes/passes.h"

void box_add_fields(Graph *g, const Node *box, RemovedObject *object) {
    VECTOR_PUSH_IN(g->arena, &object->fields, box->access);
    VECTOR_PUSH_IN(g->arena, &object->fields, ((Access){.offset = BOX_CACHE_OFFSET, .letter = 'L'}));
}

void box_fill_contents(const Node *box, Node *contents) {
    contents->inputs[1] = node_current(box->inputs[BOX_VALUE]);
    contents->inputs[2] = box->inputs[BOX_CACHE];
}

static Node *append(Graph *g, Block *block, Node *node) {
    block_append(g, block, node);
    return node;
}

/* Its first operand is the value's index in the cache. */
static Test add_cache_test(Graph *g, Block *block, const Node *box, Node *value) {
    Node *bias = constant(g, value->type, -least_cached_box(box->access.letter));
    return (Test){TEST_BELOW, false, append(g, block, NODE(g, IR_ADD, value->type, value, bias)),
                  constant(g, value->type, box->inputs[BOX_CACHE_LENGTH]->bits)};
}

static Node *add_cache_load(Graph *g, Block *block, const Node *box, Node *index) {
    if (index->type == TYPE_LONG) index = append(g, block, NODE(g, IR_CONVERT, TYPE_INT, index));
    Node *load = NODE(g, IR_LOAD, TYPE_REF, box->inputs[BOX_CACHE], index);
    load->access = element_access('L');
    load->stamp = box->stamp;
    return append(g, block, load);
}

static Node *add_selection(Graph *g, Block *block, Test test, Node *if_true) {
    return append(g, block, node_with_test(g, IR_SELECT, if_true->type, test, if_true, constant(g, if_true->type, 0)));
}

Node *box_add_identity_test(Graph *g, Block *block, const Node *box, Node *value, Node *other) {
    Test is_cached = add_cache_test(g, block, box, value);
    Node *cached = add_cache_load(g, block, box, add_selection(g, block, is_cached, is_cached.a));
    Node *is_same = add_selection(g, block, (Test){TEST_EQ, false, cached, other}, constant_int(g, 1));
    return add_selection(g, block, is_cached, is_same);
}

static Node *add_new_box(Graph *g, Block *block, const Node *box) {
    Node *object = append(g, block, NODE(g, IR_NEW, TYPE_REF, box->inputs[BOX_CLASS]));
    object->stamp = box->stamp;
    object->state = box->state;
    object->on_exception = box->on_exception;
    append(g, block, NODE(g, IR_STORE, TYPE_VOID, object, constant_int(g, 0), box->inputs[BOX_VALUE]))->access =
        box->access;
    return object;
}

/* Returns the block that goes on after it, which takes over the end of `block`. */
static Block *expand(Graph *g, Block *block, Node *box) {
    Block *rest = block_new(g, block->frequency);
    block_set_end(rest, block->end);
    rest->successors = block->successors;
    FOR_EACH (successor, rest->successors)
        successor->predecessors.items[block_predecessor_index(successor, block)] = rest;
    block->successors = (Blocks){0};
    Test is_cached = add_cache_test(g, block, box, box->inputs[BOX_VALUE]);
    block_set_end(block, node_with_test(g, IR_IF, TYPE_VOID, is_cached, NULL, NULL));
    Block *ways[] = {block_new(g, block->frequency / 2), block_new(g, block->frequency / 2)};
    box->replacement =
        NODE(g, IR_PHI, TYPE_REF, add_cache_load(g, ways[0], box, is_cached.a), add_new_box(g, ways[1], box));
    box->replacement->stamp = box->stamp;
    block_add_phi(g, rest, box->replacement);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        block_link(g, block, ways[i]);
        block_goto(g, ways[i], rest);
    }
    return rest;
}

static void drop_checkpoints(Block *block) {
    uint32_t kept = 0;
    FOR_EACH (node, block->nodes)
        if (node->op != IR_CHECKPOINT) block->nodes.items[kept++] = node;
    block->nodes.count = kept;
}

static bool has_box(const Block *block) {
    FOR_EACH (node, block->nodes)
        if (node->op == IR_BOX) return true;
    return false;
}

/* Also drops the checkpoints, which are likewise there for escape analysis alone. */
void expand_boxes(Graph *g) {
    FOR_EACH (block, g->flow) drop_checkpoints(block);
    remove_dead_code(g);
    bool has_expanded = false;
    FOR_EACH (block, g->flow) {
        if (!has_box(block)) continue;
        Nodes nodes = block->nodes;
        block->nodes = (Nodes){0};
        FOR_EACH (node, nodes) {
            if (node->op == IR_BOX)
                block = expand(g, block, node);
            else
                block_append(g, block, node);
        }
        has_expanded = true;
    }
    if (!has_expanded) return;
    graph_order(g);
    graph_resolve(g);
}
