/* Classes that are parsed from the cache's copies before any loader asks for them: see link/read_ahead.h.
 *
 * Such a class is used only in place of the very bytes that it was parsed from. It lies in an arena that is never
 * freed, even if it goes to a loader that is, so all of them together get only a small share of the memory. */
#pragma once

#include "classfile/classfile.h"

typedef struct {
    const ClassFile *file;
    uint64_t deflated_hash;
    uint32_t bytes;
    bool has_relaxed_names; /* Only so is it known to pass the parser's checks. */
} ParsedAhead;

/* Takes the key of an inflated class. NULL if there is no such record or no room, or if the class is malformed. */
const ParsedAhead *parse_ahead(uint64_t key);
void parsed_ahead_discard(const ParsedAhead *parsed);

/* A class file, told by its compressed form or, where `deflated.data` is NULL, by its hash. */
typedef struct {
    Bytes deflated;
    uint64_t content_hash, bytes;
} ClassMatch;

bool parsing_ahead_serves(const ParseOptions *options);
/* Whether it is what the parser would make of that class file, with options that are served. */
bool parsed_ahead_is(const ParsedAhead *parsed, const ParseOptions *options, ClassMatch match);

/* Of the empty record which says that a class file passes the parser's checks; 0 if a record would not pay. */
uint64_t well_formed_key(uint64_t content_hash, uint32_t bytes, bool relaxed_names);
