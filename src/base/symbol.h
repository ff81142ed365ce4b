/* Interned names in modified UTF-8: equal text means equal pointers. They live in the method area and are counted,
 * so that they go when the last class that uses them is unloaded. All functions are thread-safe. */
#pragma once

#include "base/base.h"

typedef struct Symbol {
    uint32_t hash;
    uint16_t references; /* Once it saturates, the symbol is permanent. */
    uint16_t length;
    char text[]; /* NUL-terminated; modified UTF-8 has no other NUL. */
} Symbol;

#define SYMBOL_MAX_LENGTH 65535

/* The caller owns one reference. */
Symbol *symbol_intern(const char *text, size_t length);
Symbol *symbol_permanent(const char *text);
/* NULL if no such symbol exists. The result is not counted: only compare it. */
Symbol *symbol_find(const char *text, size_t length);
void symbol_make_permanent(Symbol *symbol); /* Looking it up, retaining and releasing it then take no lock. */
Symbol *symbol_retain(Symbol *symbol);
void symbol_release(Symbol *symbol); /* Accepts NULL. */
size_t symbol_count(void);

typedef struct {
    const char *text;
    uint32_t length, hash;
    uint32_t *result; /* Gets the symbol's address. */
} SymbolRequest;

/* Interns a few dozen texts at the price of one lock, and of cache misses that overlap. It fills in `hash`. */
void symbol_intern_all(SymbolRequest *requests, int request_count);

/* Releases many symbols at the price of one lock. In between, call no other symbol function. */
void symbol_batch_begin(void);
void symbol_batch_release(Symbol *symbol);
void symbol_batch_end(void);
void symbols_trim(void); /* Gives back the memory of dead symbols, if many have died. */

uint32_t text_hash(const char *text, size_t length);

/* The symbol for a string literal, looked up once. */
#define SYMBOL(literal)                                              \
    ({                                                               \
        static Symbol *cached_;                                      \
        if (UNLIKELY(!cached_)) cached_ = symbol_permanent(literal); \
        cached_;                                                     \
    })

static inline void symbol_scope_end(Symbol **symbol) { symbol_release(*symbol); }
/* Declares a variable whose reference is released at the end of the block. */
#define SCOPED_SYMBOL __attribute__((cleanup(symbol_scope_end))) Symbol
