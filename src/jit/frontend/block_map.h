/* The basic blocks of a method's bytecode, with its loops and the liveness of its locals. */
#pragma once

#include "classfile/opcodes.h"
#include "jit/ir.h"

typedef struct BytecodeBlock BytecodeBlock;
typedef VECTOR(BytecodeBlock *) BytecodeBlocks;

/* Sets of locals have BlockMap.words words. */
struct BytecodeBlock {
    int start, end;
    uint32_t order; /* Its index in BlockMap.blocks. */
    uint16_t loop_depth;
    bool is_header, ends_in_throw;
    BytecodeBlocks successors, predecessors;
    uint32_t handler_count; /* So many of the successors, at the end, catch its exceptions. */
    uint64_t *live_in;
    uint64_t *assigned; /* By the loop of a header. */
    uint32_t first_access, access_count;
    const BytecodeBlock *mark;
};

typedef struct {
    BytecodeBlock **starting_at; /* By bci. */
    BytecodeBlocks blocks;       /* Those that the entry reaches, in reverse postorder. */
    bool *is_dead_after;         /* By the bci of a load or a store: nothing reads the local afterwards. */
    uint32_t words;
    bool has_loops, is_irreducible;
} BlockMap;

BlockMap *block_map_new(Arena *arena, const Bytecode *code, int entry_bci);

/* The type that the local, which is live at the entry, is read as. TYPE_VOID if only a debugger reads it. */
Type block_map_entry_type(Arena *arena, const BlockMap *map, const Bytecode *code, int local);

static inline bool set_has(const uint64_t *set, uint32_t i) { return set[i / 64] >> i % 64 & 1; }
static inline void set_add(uint64_t *set, uint32_t i) { set[i / 64] |= (uint64_t)1 << i % 64; }
static inline void set_remove(uint64_t *set, uint32_t i) { set[i / 64] &= ~((uint64_t)1 << i % 64); }
