/* A record of stored code. All is LEB128 numbers, but for what is called raw.
 *
 *   record:   machine, n, n * class, n, n * (class, method index), premises, PREMISE_END, code
 *   machine:  the two words of its MachineReads
 *   class:    dimensions * 2 + whether it must be initialized, the raw fingerprint of its element
 *   code:     mode, has_countdown, lacks_program_numbers, work, frame bytes, n, n * assumption, n, n * referent,
 *             n, n * position, n, n raw Safepoints, n, n raw bytes of data, n, n raw bytes of instructions,
 *             n, n * (end, referent)
 *
 * Classes, bodies (the second list) and objects are named by their numbers, and a method by its class and its index.
 * An object is numbered by the premise that first yields it. A value is a primitive's bits, 0 for null, or an object's
 * number plus 1; a new object's is followed by its class, and then by the class that it mirrors plus 1, or 0. */
#pragma once

#include "model/code.h"

/* What the compiler has read from the VM, and what it found. */
typedef enum {
    PREMISE_END,
    PREMISE_LINK,        /* body, bci, the class that the instruction names */
    PREMISE_POOL_CLASS,  /* body, index, class */
    PREMISE_NAME,        /* a class, a class that its loader knows by name */
    PREMISE_MIRROR,      /* class, value */
    PREMISE_POOL_OBJECT, /* body, index, value */
    PREMISE_ADAPTER,     /* body, bci, method, whether there is an appendix, and its value */
    PREMISE_READ,        /* object, offset, type letter, value */
    PREMISE_ELEMENT,     /* array, index, value */
    PREMISE_TARGET,      /* object, method: see target_of_object */
    PREMISE_VERSION,     /* a class whose methods are inlined, and which is not redefined */
} PremiseKind;

/* A referent is one of these, and then what the comment says. */
typedef enum {
    REFERENT_CLASS,      /* class */
    REFERENT_CLASS_HASH, /* class */
    REFERENT_METHOD,     /* method */
    REFERENT_ROOT,       /* object */
    REFERENT_COUNTDOWN,
    REFERENT_STUB,     /* its number */
    REFERENT_FUNCTION, /* its offset in the VM's library */
} ReferentKind;

/* The linker's: the ends of the library's instructions. */
extern const char library_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char library_text_end[] __asm__("__etext") __attribute__((visibility("hidden")));

uint64_t stored_key(const MethodBody *body, int32_t osr_bci, int version);
const void *stub_numbered(uint32_t number); /* NULL past the last. */

static inline char element_letter_of(const Class *array) { return array->component->primitive ?: 'L'; }
