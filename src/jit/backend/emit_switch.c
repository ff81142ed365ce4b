/* Switches: a binary search down to runs of keys that are dense enough for a table. */
#include "jit/backend/instructions.h"

#define LEAST_TABLE_CASES 4
#define MOST_SLOTS_FOR_A_CASE 4

typedef struct {
    Emitter *e;
    const Block *block;
    Register key;
} Switch;

static Label *case_label(const Switch *s, uint32_t successor) {
    return label_of(s->e, s->block->successors.items[successor]);
}

/* Each entry of the table is the distance from its own end to the target. */
static void emit_table(const Switch *s, const SwitchEntry *first, const SwitchEntry *last) {
    Assembler *a = s->e->a;
    Label table = {0};
    asm_load(a, DWORD, SCRATCH, in_register(s->key));
    if (first->key) asm_immediate(a, DWORD, X_SUB, in_register(SCRATCH), first->key);
    asm_immediate(a, DWORD, X_CMP, in_register(SCRATCH), last->key - first->key);
    asm_jump(a, CC_A, case_label(s, 0));
    asm_label_address(a, SECOND_SCRATCH, &table);
    asm_op(a, QWORD, X_LEA, SECOND_SCRATCH, at_indexed(SECOND_SCRATCH, SCRATCH, 2, sizeof(int32_t)));
    asm_op(a, QWORD, X_MOVSXD, SCRATCH, at(SECOND_SCRATCH, -(int32_t)sizeof(int32_t)));
    asm_op(a, QWORD, X_ADD, SCRATCH, in_register(SECOND_SCRATCH));
    asm_jump_indirect(a, in_register(SCRATCH));
    asm_align(a, sizeof(int32_t));
    asm_bind(a, &table);
    for (int64_t key = first->key; first <= last; key++)
        asm_label_distance(a, case_label(s, first->key == key ? first++->successor : 0));
}

static void test_key(const Switch *s, const SwitchEntry *entry) {
    asm_immediate(s->e->a, DWORD, X_CMP, in_register(s->key), entry->key);
    asm_jump(s->e->a, CC_E, case_label(s, entry->successor));
}

static const Block *target_of(const Switch *s, const SwitchEntry *entry) {
    return s->block->successors.items[entry->successor];
}

/* The likeliest key is tried first. If the block of one comes next, that key is tried last, and needs no jump. */
static void test_each_key(const Switch *s, const SwitchEntry *entries, uint32_t count, bool is_last) {
    const SwitchEntry *order[LEAST_TABLE_CASES];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t j = i;
        for (; j && target_of(s, order[j - 1])->frequency < target_of(s, &entries[i])->frequency; j--)
            order[j] = order[j - 1];
        order[j] = &entries[i];
    }
    const SwitchEntry *next = NULL;
    for (uint32_t i = 0; is_last && i < count; i++)
        if (comes_next(s->e, target_of(s, order[i]))) next = order[i];
    for (uint32_t i = 0; i < count; i++)
        if (order[i] != next) test_key(s, order[i]);
    if (next) {
        asm_immediate(s->e->a, DWORD, X_CMP, in_register(s->key), next->key);
        asm_jump(s->e->a, CC_NE, case_label(s, 0));
    } else if (!is_last || !comes_next(s->e, s->block->successors.items[0])) {
        asm_jump(s->e->a, CC_ALWAYS, case_label(s, 0));
    }
}

static void emit_search(const Switch *s, const SwitchEntry *entries, uint32_t count, bool is_last) {
    if (count < LEAST_TABLE_CASES) return test_each_key(s, entries, count, is_last);
    if ((int64_t)entries[count - 1].key - entries[0].key < (int64_t)count * MOST_SLOTS_FOR_A_CASE)
        return emit_table(s, entries, &entries[count - 1]);
    uint32_t middle = count / 2;
    Label above = {0};
    test_key(s, &entries[middle]);
    asm_jump(s->e->a, CC_G, &above);
    emit_search(s, entries, middle, false);
    asm_bind(s->e->a, &above);
    emit_search(s, entries + middle + 1, count - middle - 1, is_last);
}

/* A target that has one key and most of the calls is tried first. */
static void test_dominant_key(const Switch *s, const SwitchTable *table) {
    const SwitchEntry *dominant = NULL;
    for (uint32_t i = 0; i < table->count; i++) {
        if (s->block->successors.items[table->items[i].successor]->frequency <= 0.6f * s->block->frequency) continue;
        if (dominant) return;
        dominant = &table->items[i];
    }
    if (dominant && table->count >= LEAST_TABLE_CASES) test_key(s, dominant);
}

void emit_switch(Emitter *e, Node *node) {
    Switch s = {e, node->block, register_of(e, node->inputs[0])};
    test_dominant_key(&s, node->table);
    emit_search(&s, node->table->items, node->table->count, true);
}
