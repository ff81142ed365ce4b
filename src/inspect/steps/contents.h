/* What the JDK's collections and other common objects hold, as their users think of it, read without running Java. */
#pragma once

#include "model/class.h"

#define MOST_ELEMENTS 100
#define MOST_CHARACTERS 100
#define SIZE_UNKNOWN (-1)

typedef struct {
    enum { CONTENTS_NONE, CONTENTS_ITEMS, CONTENTS_PAIRS } form;
    int32_t size;  /* All of its items or pairs; SIZE_UNKNOWN if it does not count them, and has more than are here. */
    int32_t count; /* Of `refs`, in which a pair is a key and then a value. */
    Ref refs[2 * (MOST_ELEMENTS + 1)];
    const char *text; /* Its characters, name or message; may be NULL. */
    bool is_text_cut;
    bool is_constant; /* The text is an enum constant's name, or a number. */
} Contents;

typedef struct ContentsReader ContentsReader;

const ContentsReader *contents_reader(const Class *type); /* NULL if it has none. */
/* A thread may have been stopped in the middle of a change, or of the constructor. The result is then incomplete. */
void contents_read(Arena *scratch, const ContentsReader *reader, const Object *object, Contents *contents);

bool class_shows_fields(const Class *type); /* It is the program's, or one of the JDK's whose fields say it all. */
const char *exception_message(Arena *scratch, const Object *exception); /* NULL if it has none. */
