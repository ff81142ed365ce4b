/* The table that code_locate reads: which bytecode each stretch of machine code comes from. */
#include "jit/backend/emitter.h"

#define POSITIONS_SEARCHED 16

static bool is_same_scope(const Place *a, const Place *b) { return a->body == b->body && a->caller == b->caller; }

static uint16_t any_position_in_scope(Emitter *e, Place *place) {
    uint16_t caller = position_of(e, place->caller);
    for (uint32_t i = e->positions.count; !place->number && i && e->positions.count - i < POSITIONS_SEARCHED; i--) {
        Position position = e->positions.items[i - 1];
        if (position.body == meta_ref(place->body) && position.caller == caller) return (uint16_t)(i - 1);
    }
    return position_of(e, place);
}

void note_location(Emitter *e, const Node *node, uint32_t start) {
    Place *place = node->place ? node->place : node->state ? node->state->place : NULL;
    const Place *last = e->located ? e->located : &(Place){.body = e->c->task.body};
    if (e->is_trial || !place || start == e->a->size) return;
    bool changes_scope = !is_same_scope(place, last);
    if (!changes_scope && place->bci == last->bci) return;
    Arena *arena = e->g->arena;
    put_number(arena, &e->locations, (start - e->located_pc) * 2ull + changes_scope);
    if (changes_scope) put_number(arena, &e->locations, any_position_in_scope(e, place));
    put_number(arena, &e->locations, place->bci);
    e->located = place;
    e->located_pc = start;
}

void write_locations(Emitter *e) {
    uint32_t start = e->data.count;
    FOR_EACH (byte, e->locations) VECTOR_PUSH_IN(e->g->arena, &e->data, byte);
    for (size_t i = 0; i < sizeof start; i++) VECTOR_PUSH_IN(e->g->arena, &e->data, ((uint8_t *)&start)[i]);
}
