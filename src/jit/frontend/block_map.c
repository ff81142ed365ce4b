#include "jit/frontend/block_map.h"
#include "jit/queries/queries.h"

#include <string.h>

typedef struct {
    uint16_t bci, local;
    uint8_t effects;
} LocalAccess;

typedef struct {
    Arena *arena;
    const Bytecode *code;
    BlockMap *map;
    VECTOR(LocalAccess) accesses;
    VECTOR(Instruction) jumps; /* Those that end a block other than by falling out of it. */
    uint32_t block_count;
} Mapper;

static void start_block(Mapper *m, int bci) {
    if (bci >= m->code->length || m->map->starting_at[bci]) return;
    m->map->starting_at[bci] = ARENA_NEW(m->arena, BytecodeBlock);
    m->map->starting_at[bci]->start = bci;
    m->block_count++;
}

/* The builder can repeat such an instruction for each way that an inlined method returns. */
static bool decides_on_result(const Bytecode *code, int bci) {
    Opcode opcode = bci < code->length ? code->bytes[bci] : OP_nop;
    return opcode == OP_ifeq || opcode == OP_ifne || opcode == OP_ireturn || opcode_info[opcode].effects & SWITCHES;
}

static void scan_instructions(Mapper *m) {
    for (int bci = 0; bci < m->code->length;) {
        const OpcodeInfo *info = &opcode_info[m->code->bytes[bci]];
        if (info->bytes && !(info->effects & (BRANCHES | STOPS | LOADS | STORES))) {
            bci += info->bytes;
            if (info->effects & INVOKES && decides_on_result(m->code, bci)) start_block(m, bci);
            continue;
        }
        Instruction instruction = instruction_decode(m->code, bci);
        uint8_t effects = opcode_info[instruction.opcode].effects;
        if (effects & (LOADS | STORES))
            VECTOR_PUSH_IN(m->arena, &m->accesses,
                           ((LocalAccess){(uint16_t)bci, (uint16_t)instruction.index, effects}));
        bci = instruction.next;
        if (!(effects & (BRANCHES | STOPS))) continue;
        VECTOR_PUSH_IN(m->arena, &m->jumps, instruction);
        start_block(m, bci);
        for (int i = 0; i < instruction_target_count(&instruction); i++)
            start_block(m, instruction_target(&instruction, i));
    }
}

static void add_successor(Mapper *m, BytecodeBlock *block, int bci) {
    if (bci < m->code->length) VECTOR_PUSH_IN(m->arena, &block->successors, m->map->starting_at[bci]);
}

static void connect_blocks(Mapper *m) {
    const Handler *handlers = bytecode_handlers(m->code);
    uint32_t jump = 0, access = 0;
    for (int bci = 0; bci < m->code->length;) {
        BytecodeBlock *block = m->map->starting_at[bci];
        while (++bci < m->code->length && !m->map->starting_at[bci]) continue;
        block->end = bci;
        block->first_access = access;
        while (access < m->accesses.count && m->accesses.items[access].bci < bci) access++;
        block->access_count = access - block->first_access;

        const Instruction *last =
            jump < m->jumps.count && m->jumps.items[jump].bci < bci ? &m->jumps.items[jump++] : NULL;
        block->ends_in_throw = last && last->opcode == OP_athrow;
        for (int i = 0; last && i < instruction_target_count(last); i++)
            add_successor(m, block, instruction_target(last, i));
        if (!last || !(opcode_info[last->opcode].effects & STOPS)) add_successor(m, block, bci);
        for (int i = 0; i < m->code->handler_count; i++) {
            if (block->start < handlers[i].start || block->start >= handlers[i].end) continue;
            add_successor(m, block, handlers[i].target);
            block->handler_count++;
        }
    }
}

static void order_blocks(Mapper *m, BytecodeBlock *entry) {
    struct {
        BytecodeBlock *block;
        uint32_t next;
    } *stack = arena_allocate(m->arena, m->block_count * sizeof *stack);
    BytecodeBlock **end = ARENA_ARRAY(m->arena, BytecodeBlock *, m->block_count) + m->block_count, **first = end;
    uint32_t depth = 1;
    stack[0].block = entry;
    entry->mark = entry;
    while (depth) {
        BytecodeBlock *block = stack[depth - 1].block;
        if (stack[depth - 1].next == block->successors.count) {
            *--first = block;
            depth--;
            continue;
        }
        BytecodeBlock *successor = block->successors.items[stack[depth - 1].next++];
        VECTOR_PUSH_IN(m->arena, &successor->predecessors, block);
        if (successor->mark) continue;
        successor->mark = successor;
        stack[depth].block = successor;
        stack[depth++].next = 0;
    }
    m->map->blocks = (BytecodeBlocks){first, (uint32_t)(end - first), (uint32_t)(end - first)};
    FOR_EACH (block, m->map->blocks) {
        block->order = block_index;
        block->mark = NULL;
    }
}

static uint64_t *set_new(const Mapper *m) { return ARENA_ARRAY(m->arena, uint64_t, m->map->words); }

static void join_loop(Mapper *m, BytecodeBlock *header, BytecodeBlock *block, BytecodeBlocks *work) {
    if (block->mark == header) return;
    block->mark = header;
    block->loop_depth++;
    for (uint32_t i = 0; i < block->access_count; i++) {
        const LocalAccess *access = &m->accesses.items[block->first_access + i];
        if (access->effects & STORES) set_add(header->assigned, access->local);
    }
    if (block != header) VECTOR_PUSH_IN(m->arena, work, block);
}

/* Returns false if the loop can also be entered from the side. */
static bool find_loop(Mapper *m, BytecodeBlock *header, BytecodeBlocks *work) {
    FOR_EACH (latch, header->predecessors) {
        if (latch->order < header->order) continue;
        if (!header->is_header) header->assigned = set_new(m);
        header->is_header = m->map->has_loops = true;
        join_loop(m, header, header, work);
        join_loop(m, header, latch, work);
    }
    bool is_reducible = true;
    while (work->count) {
        const BytecodeBlock *block = work->items[--work->count];
        FOR_EACH (predecessor, block->predecessors) {
            is_reducible &= predecessor->order >= header->order;
            if (predecessor->order >= header->order) join_loop(m, header, predecessor, work);
        }
    }
    return is_reducible;
}

static void find_loops(Mapper *m) {
    BytecodeBlocks work = {0};
    FOR_EACH (block, m->map->blocks) m->map->is_irreducible |= !find_loop(m, block, &work);
    FOR_EACH (block, m->map->blocks)
        if (block->is_header && m->map->is_irreducible) memset(block->assigned, 0xff, m->map->words * sizeof(uint64_t));
}

/* What a handler reads is live throughout the block. Returns whether live_in has grown. */
static bool flow_backwards(Mapper *m, BytecodeBlock *block, uint64_t *live, uint64_t *caught) {
    size_t bytes = m->map->words * sizeof(uint64_t);
    memset(live, 0, bytes);
    memset(caught, 0, bytes);
    FOR_EACH (successor, block->successors)
        for (uint32_t i = 0; i < m->map->words; i++) {
            live[i] |= successor->live_in[i];
            if (successor_index >= block->successors.count - block->handler_count) caught[i] |= successor->live_in[i];
        }
    for (uint32_t i = block->access_count; i--;) {
        const LocalAccess *access = &m->accesses.items[block->first_access + i];
        m->map->is_dead_after[access->bci] = !set_has(live, access->local);
        if (access->effects & LOADS)
            set_add(live, access->local);
        else if (!set_has(caught, access->local))
            set_remove(live, access->local);
    }
    bool has_grown = memcmp(block->live_in, live, bytes) != 0;
    memcpy(block->live_in, live, bytes);
    return has_grown;
}

static void find_liveness(Mapper *m) {
    uint64_t *live = set_new(m), *caught = set_new(m);
    FOR_EACH (block, m->map->blocks) block->live_in = set_new(m);
    for (bool again = true; again; again &= m->map->has_loops) {
        again = false;
        for (uint32_t i = m->map->blocks.count; i--;) again |= flow_backwards(m, m->map->blocks.items[i], live, caught);
    }
}

static void keep_variable(const Mapper *m, uint32_t local, int start, int end) {
    FOR_EACH (block, m->map->blocks)
        if (block->start >= start && block->start < end) set_add(block->live_in, local);
    FOR_EACH (access, m->accesses) {
        int next = access.local == local ? instruction_decode(m->code, access.bci).next : -1;
        if (next >= start && next < end) m->map->is_dead_after[access.bci] = false;
    }
}

/* A debugger may read any variable that is in scope. Where the class file gives no scopes, it may read any local. */
static void keep_variables(const Mapper *m) {
    Bytes table = attribute_find(m->code->attributes, ATTRIBUTE_LocalVariableTable);
    for (uint32_t at = 2; at < table.length; at += VARIABLE_ENTRY_BYTES) {
        const uint8_t *entry = table.data + at;
        keep_variable(m, read_u16(entry + 8), read_u16(entry), read_u16(entry) + read_u16(entry + 2));
    }
    if (table.data) return;
    memset(m->map->is_dead_after, false, m->code->length);
    FOR_EACH (block, m->map->blocks) memset(block->live_in, 0xff, m->map->words * sizeof(uint64_t));
}

BlockMap *block_map_new(Arena *arena, const Bytecode *code, int entry_bci) {
    BlockMap *map = ARENA_NEW(arena, BlockMap);
    map->starting_at = ARENA_ARRAY(arena, BytecodeBlock *, code->length + 1);
    map->is_dead_after = ARENA_ARRAY(arena, bool, code->length);
    map->words = code->max_locals / 64u + 1;
    Mapper m = {.arena = arena, .code = code, .map = map};
    start_block(&m, 0);
    start_block(&m, entry_bci);
    for (int i = 0; i < code->handler_count; i++) {
        const Handler *handler = &bytecode_handlers(code)[i];
        start_block(&m, handler->start);
        start_block(&m, handler->end);
        start_block(&m, handler->target);
    }
    scan_instructions(&m);
    connect_blocks(&m);
    order_blocks(&m, map->starting_at[entry_bci]);
    find_loops(&m);
    find_liveness(&m);
    if (query_agents_read_locals()) keep_variables(&m);
    return map;
}

Type block_map_entry_type(Arena *arena, const BlockMap *map, const Bytecode *code, int local) {
    bool *seen = ARENA_ARRAY(arena, bool, map->blocks.count);
    BytecodeBlocks work = {0};
    VECTOR_PUSH_IN(arena, &work, map->blocks.items[0]);
    FOR_EACH (block, work) {
        uint32_t first_successor = 0;
        for (int bci = block->start; bci < block->end;) {
            Instruction instruction = instruction_decode(code, bci);
            const OpcodeInfo *info = &opcode_info[instruction.opcode];
            bci = instruction.next;
            if (!(info->effects & (LOADS | STORES)) || instruction.index != local) continue;
            if (info->effects & LOADS)
                return instruction.opcode == OP_iinc ? TYPE_INT : type_of_letter(info->pushes[0]);
            first_successor = block->successors.count - block->handler_count; /* Only a handler sees the old value. */
            break;
        }
        for (uint32_t i = first_successor; i < block->successors.count; i++) {
            BytecodeBlock *successor = block->successors.items[i];
            if (seen[successor->order] || !set_has(successor->live_in, (uint32_t)local)) continue;
            seen[successor->order] = true;
            VECTOR_PUSH_IN(arena, &work, successor);
        }
    }
    return TYPE_VOID;
}
