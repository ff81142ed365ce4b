/* What transcript.c and store.c share. */
#pragma once

#include "jit/stored/format.h"
#include "jit/stored/transcript.h"

typedef struct {
    const Class *type;
    bool has_state_read, has_version_read;
} NamedClass;

typedef struct Transcript {
    Arena *arena;
    Numbers out; /* The premises, and then the code. */
    VECTOR(NamedClass) classes;
    Table class_numbers; /* Plus 1. */
    Table transcribed;   /* The instructions, by their address in quick[]. */
    uint32_t object_count;
    bool has_nameless; /* It has met something that a later run could not find. */
} Transcript;

static inline void put(Transcript *w, uint64_t number) { put_number(w->arena, &w->out, number); }
uint32_t number_class(Transcript *w, const Class *type);
void put_method(Transcript *w, const Method *method);
void put_body(Compilation *c, const MethodBody *body);
