/* The shape of the graph: which blocks are reachable, their dominators and loops, and the order of their code. */
#include "jit/ir.h"

#define COLD_SHARE 0.02f

typedef struct {
    Block *block;
    uint32_t next;
} Visit;

/* Numbers the blocks in reverse postorder, which it returns. */
static Blocks reverse_postorder(Graph *g) {
    bool *seen = ARENA_ARRAY(g->arena, bool, g->block_count);
    Visit *stack = ARENA_ARRAY(g->arena, Visit, g->block_count);
    Block **end = ARENA_ARRAY(g->arena, Block *, g->block_count) + g->block_count, **first = end;
    uint32_t depth = 0;
    stack[depth++] = (Visit){g->entry, 0};
    seen[g->entry->id] = true;
    while (depth) {
        Visit *top = &stack[depth - 1];
        if (top->next == top->block->successors.count) {
            *--first = stack[--depth].block;
            continue;
        }
        Block *successor = top->block->successors.items[top->next++];
        if (!seen[successor->id]) stack[depth++] = (Visit){successor, 0};
        seen[successor->id] = true;
    }
    Blocks order = {first, (uint32_t)(end - first), (uint32_t)(end - first)};
    FOR_EACH (block, order) {
        block->number = block_index;
        block->dominator = NULL;
        block->loop = NULL;
        for (uint32_t i = block->predecessors.count; i--;)
            if (!seen[block->predecessors.items[i]->id]) block_remove_predecessor(block, i);
    }
    return order;
}

static Block *common_dominator(Block *a, Block *b) {
    while (a != b) {
        while (a->number > b->number) a = a->dominator;
        while (b->number > a->number) b = b->dominator;
    }
    return a;
}

static bool improve_dominators(Blocks order) {
    bool changed = false;
    for (uint32_t i = 1; i < order.count; i++) {
        Block *block = order.items[i], *found = NULL;
        FOR_EACH (predecessor, block->predecessors)
            if (predecessor->dominator || !predecessor->number)
                found = found ? common_dominator(found, predecessor) : predecessor;
        changed |= found != block->dominator;
        block->dominator = found;
    }
    return changed;
}

static void number_dominator_tree(Graph *g, Blocks order) {
    uint32_t *sizes = ARENA_ARRAY(g->arena, uint32_t, order.count);
    for (uint32_t i = order.count; --i;) sizes[order.items[i]->dominator->number] += ++sizes[i];
    /* tree_last grows as children take their ranges. */
    g->entry->tree_first = g->entry->tree_last = 0;
    for (uint32_t i = 1; i < order.count; i++) {
        Block *block = order.items[i];
        block->tree_first = block->tree_last = block->dominator->tree_last + 1;
        block->dominator->tree_last += sizes[i];
    }
}

static bool is_back_edge(const Block *from, const Block *to) { return from->number >= to->number; }

/* Inner loops have been found, as their headers come later. */
static void find_loop(Graph *g, Block *header, Blocks *work) {
    FOR_EACH (predecessor, header->predecessors)
        if (is_back_edge(predecessor, header)) VECTOR_PUSH_IN(g->arena, work, predecessor);
    if (!work->count) return;
    Loop *loop = header->loop = ARENA_NEW(g->arena, Loop);
    *loop = (Loop){.header = header, .number = g->loops.count};
    VECTOR_PUSH_IN(g->arena, &g->loops, loop);
    while (work->count) {
        Block *block = work->items[--work->count];
        Loop *outermost = block->loop;
        while (outermost && outermost->parent) outermost = outermost->parent;
        if (outermost == loop) continue;
        if (outermost) {
            outermost->parent = loop;
            loop->has_inner = true;
            block = outermost->header;
        } else {
            block->loop = loop;
        }
        FOR_EACH (predecessor, block->predecessors) VECTOR_PUSH_IN(g->arena, work, predecessor);
    }
}

static bool is_header(const Block *block) { return block->loop && block->loop->header == block; }

/* The loop within which this block is placed. A header stands for its whole loop, so it is placed in the parent. */
static Loop *enclosing_loop(const Block *block) { return is_header(block) ? block->loop->parent : block->loop; }

typedef struct {
    Graph *g;
    uint32_t *waiting; /* For each block, its forward predecessors that are not placed yet. */
    Blocks *ready;     /* For each loop and, last, for what is in none. */
    Blocks placed;
} Layout;

static Blocks *ready_in(Layout *l, const Loop *loop) { return &l->ready[loop ? loop->number : l->g->loops.count]; }

static void release(Layout *l, const Block *from, Block *to) {
    if (!is_back_edge(from, to) && !--l->waiting[to->number])
        VECTOR_PUSH_IN(l->g->arena, ready_in(l, enclosing_loop(to)), to);
}

/* The likeliest successor is released last, and so comes next. */
static void place(Layout *l, Block *block) {
    VECTOR_PUSH_IN(l->g->arena, &l->placed, block);
    Block *likeliest = NULL;
    FOR_EACH (successor, block->successors)
        if (!likeliest || successor->frequency > likeliest->frequency) likeliest = successor;
    for (uint32_t i = block->successors.count; i--;)
        if (block->successors.items[i] != likeliest) release(l, block, block->successors.items[i]);
    if (likeliest) release(l, block, likeliest);
}

/* Keeps each loop's blocks together. */
static Blocks lay_out(Graph *g, Blocks order) {
    Layout l = {g,
                ARENA_ARRAY(g->arena, uint32_t, order.count),
                ARENA_ARRAY(g->arena, Blocks, g->loops.count + 1),
                {ARENA_ARRAY(g->arena, Block *, order.count), 0, order.count}};
    FOR_EACH (block, order)
        FOR_EACH (predecessor, block->predecessors) l.waiting[block->number] += !is_back_edge(predecessor, block);
    place(&l, g->entry);
    for (Loop *loop = NULL; l.placed.count < order.count;) {
        Blocks *ready = ready_in(&l, loop);
        if (!ready->count) {
            ASSERT(loop);
            loop = loop->parent;
            continue;
        }
        Block *block = ready->items[--ready->count];
        loop = block->loop;
        place(&l, block);
    }
    return l.placed;
}

/* A block is warm only if a forward edge reaches it from a warm block. So a warm block's dominator is warm too, and
 * still comes before it when the cold blocks are moved to the end. */
static bool is_cold(const Block *block) {
    bool has_warm_source = false;
    FOR_EACH (predecessor, block->predecessors)
        has_warm_source |= !is_back_edge(predecessor, block) && !predecessor->is_cold;
    if (!has_warm_source || block->end->op == IR_TRAP) return true;
    const Block *source = block->predecessors.items[0];
    if (source->successors.count < 2) return false;
    /* Leaving a loop is rare for each turn, but not for each time that the loop runs. */
    float usual = source->frequency;
    for (const Loop *loop = source->loop; loop && !loop_contains(loop, block); loop = loop->parent)
        usual = loop->header->predecessors.items[0]->frequency;
    return block->frequency < COLD_SHARE * usual / (float)(source->successors.count - 1);
}

static void move_cold_blocks_last(Graph *g, Blocks placed) {
    for (uint32_t i = 1; i < placed.count; i++) placed.items[i]->is_cold = is_cold(placed.items[i]);
    g->blocks = (Blocks){ARENA_ARRAY(g->arena, Block *, placed.count), 0, placed.count};
    for (int cold = 0; cold < 2; cold++)
        FOR_EACH (block, placed)
            if (block->is_cold == cold) g->blocks.items[g->blocks.count++] = block;
    FOR_EACH (block, g->blocks) block->number = block_index;
}

void graph_order(Graph *g) {
    Blocks order = reverse_postorder(g), work = {0};
    /* One round is exact unless an edge enters a cycle from the side. */
    while (improve_dominators(order) && g->is_irreducible) continue;
    number_dominator_tree(g, order);
    g->loops.count = 0;
    for (uint32_t i = order.count; !g->is_irreducible && i--;) find_loop(g, order.items[i], &work);
    for (uint32_t i = g->loops.count; i--;) {
        Loop *loop = g->loops.items[i];
        loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
    }
    Blocks placed = lay_out(g, order);
    FOR_EACH (block, placed)
        for (Loop *loop = block->loop; loop; loop = loop->parent) VECTOR_PUSH_IN(g->arena, &loop->blocks, block);
    g->flow = placed;
    move_cold_blocks_last(g, placed);
}
