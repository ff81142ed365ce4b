/* Reads a graph from the text that graph_print writes, for tests of the compiler's passes.
 *
 * Classes: #Point, with the int fields x and y and the reference `next`, and #[I. A parameter or a load may be followed
 * by one of them, as its type, and by `non_null`. An access without a field's name is to an array's elements. */
#pragma once

#include "classfile/descriptor.h"
#include "jit/fold.h"
#include "unit.h"

#include <stdlib.h>

#define MOST_TEXT_VALUES 64

typedef struct {
    Graph *g;
    Block *blocks[MOST_TEXT_VALUES], *block;
    Node *values[MOST_TEXT_VALUES]; /* One that has not been defined yet is a placeholder. */
    char *rest;                     /* Of the line. */
} IrReader;

static inline Class *text_class(const char *name) {
    static Arena arena = {.in_metaspace = true};
    static Table classes;
    Symbol *symbol = symbol_permanent(name);
    Class *type = table_get(&classes, symbol);
    if (type) return type;
    type = arena_allocate_aligned(&arena, sizeof(Class), CLASS_ALIGNMENT);
    *type = (Class){.name = symbol, .depth = 1, .display = {[1] = meta_ref(type)}, .primitive = name[1] ? 0 : name[0]};
    if (name[0] == '[') type->component = text_class(name + 1), type->element_shift = (uint8_t)type_shift(name[1]);
    type->fields = ARENA_ARRAY(&arena, Field, 3);
    for (int i = 0; i < 3; i++)
        type->fields[i] = (Field){.holder = type, .name = symbol_permanent((const char *[]){"x", "y", "next"}[i])};
    table_put(&classes, symbol, type);
    return type;
}

static inline const char *next_word(IrReader *r) { return strtok_r(NULL, " ", &r->rest); }
static inline int number_in(const char *word) { return (int)strtol(word + 1, NULL, 10); }
static inline bool is_numbered(const char *word, const char *letters) {
    return strchr(letters, word[0]) && word[1] >= '0' && word[1] <= '9';
}
static inline Type type_named(char letter) { return (Type)(strchr("vijfda", letter) - "vijfda"); }

static inline int index_among(const char *const *names, const char *word) {
    for (int i = 0; names[i]; i++)
        if (!strcasecmp(names[i], word)) return i;
    fail_msg("unknown word %s", word);
    abort();
}

static inline Block *text_block(IrReader *r, const char *word) {
    Block **block = &r->blocks[number_in(word)];
    return *block ? *block : (*block = block_new(r->g, 1));
}

/* NULL if the word is not a value. */
static inline Node *text_value(IrReader *r, const char *word) {
    if (!strcmp(word, "null")) return constant_null(r->g);
    if (word[0] == '#') return constant_class(r->g, text_class(word + 1));
    if (word[0] == '-' || (word[0] >= '0' && word[0] <= '9'))
        return constant(r->g, strchr(word, 'J') ? TYPE_LONG : TYPE_INT, strtoll(word, NULL, 10));
    if (!is_numbered(word, "ijfda")) return NULL;
    Node **value = &r->values[number_in(word)];
    return *value ? *value : (*value = node_new(r->g, IR_PHI, type_named(word[0]), 0, NULL));
}

static inline State *read_state(IrReader *r) {
    State *state = ARENA_NEW(r->g->arena, State);
    state->values = ARENA_ARRAY(r->g->arena, Node *, MOST_TEXT_VALUES);
    state->values[state->count++] = constant_null(r->g);
    for (const char *word; *(word = next_word(r)) != ']';) state->values[state->count++] = text_value(r, word);
    return state;
}

static inline void read_detail(IrReader *r, Node *node, const char *word) {
    if (word[0] == '[') {
        node->state = read_state(r);
    } else if (is_numbered(word, "b")) {
        VECTOR_PUSH_IN(r->g->arena, &r->block->successors, text_block(r, word));
    } else if (word[1] == '+') {
        node->access = (Access){.letter = word[0],
                                .offset = number_in(word + 1),
                                .shift = (uint8_t)type_shift(word[0]),
                                .alias = alias_of_elements(word[0])};
    } else if (!strcmp(word, "non_null")) {
        node->stamp.non_null = true;
    } else if (word[0] == '#') {
        node->stamp.type = text_class(word + 1);
    } else {
        const Field *field = &text_class("Point")->fields[index_among((const char *[]){"x", "y", "next", NULL}, word)];
        node->access = (Access){.letter = node->access.letter,
                                .offset = node->access.offset,
                                .alias = alias_of_field(field),
                                .field = field};
    }
}

static inline void read_node(IrReader *r, const char *word) {
    const char *name = is_numbered(word, "ijfda") ? word : NULL;
    if (name) next_word(r), word = next_word(r);
    Node *node = node_new(r->g, index_among(op_names, word), name ? type_named(name[0]) : TYPE_VOID, 0, NULL), *input;
    if (node_has_test(node)) {
        word = next_word(r);
        node->negated = word[0] == '!';
        node->test = (uint8_t)index_among(test_names, word + node->negated);
    }
    for (word = next_word(r); word && node->op != IR_PARAMETER && (input = text_value(r, word)); word = next_word(r))
        node_add_input(r->g, node, input);
    for (; word; word = next_word(r)) read_detail(r, node, word);
    if (node->op == IR_GUARD && name)
        node->stamp = stamp_given(node_test(node), node->inputs[2], node->inputs[2]->stamp);
    if (node->op == IR_NEW)
        node->stamp = (Stamp){.type = node_address(node->inputs[0]), .non_null = true, .exact = true};
    if (node->type == TYPE_INT && op_has(node->op, PURE)) node->stamp = stamp_of_arithmetic(node);
    if (name && r->values[number_in(name)]) r->values[number_in(name)]->replacement = node;
    if (name) r->values[number_in(name)] = node;
    if (op_has(node->op, ENDS))
        block_set_end(r->block, node);
    else
        (node->op == IR_PHI ? block_add_phi : block_append)(r->g, r->block, node);
}

static inline void read_block_line(IrReader *r, const char *word) {
    r->block = text_block(r, word);
    while ((word = next_word(r))) {
        if (word[0] == 'b') VECTOR_PUSH_IN(r->g->arena, &r->block->predecessors, text_block(r, word));
        if (word[0] == 'x') r->block->frequency = strtof(word + 1, NULL);
    }
}

static inline void graph_read(Graph *g, const char *text) {
    IrReader r = {.g = g};
    char *lines = arena_copy(g->arena, text, strlen(text) + 1);
    for (char *line; (line = strtok_r(NULL, "\n", &lines));) {
        r.rest = line;
        (line[0] == 'b' ? read_block_line : read_node)(&r, next_word(&r));
    }
    for (Block **block = r.blocks; *block; block++)
        FOR_EACH (successor, (*block)->successors)
            if (!successor->predecessors.count) VECTOR_PUSH_IN(g->arena, &successor->predecessors, *block);
    g->entry = r.blocks[0];
    graph_order(g);
    graph_resolve(g);
}

/* A NULL `after` says that the pass changes nothing. */
static inline void assert_pass(void (*pass)(Graph *g), const char *before, const char *after) {
    SCRATCH_ARENA(arena);
    Graph g = {.arena = &arena};
    graph_read(&g, before);
    pass(&g);
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    graph_print(&g, out);
    fclose(out);
    const char *fault = graph_verify(&g), *expected = after ? after : before,
               *found = arena_copy(&arena, text, length + 1);
    free(text);
    if (!fault && !strcmp(found, expected)) return;
    fprintf(stderr, "%s\n%s", fault ? fault : "the pass gave", found); /* cmocka cuts a long message short. */
    fail();
}
