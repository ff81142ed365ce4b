/* How the compiler describes string concatenations to the rest of the VM, and recognizes those that it has linked. */
#pragma once

/* A method of indy/concat.c that joins its arguments has this prefix, and then a letter for each part: JOIN_TEXT for
 * the next string of the array that is its last argument, or else the type of its next argument. */
#define CONCATENATION_CLASS "java/lang/String$$Concatenation"
#define JOIN_PREFIX "join"
#define JOIN_TEXT 'T'

/* The length of a removed StringBuilder or StringBuffer whose fields are not its own, but the parts that have been
 * appended to it: see jit/intrinsics/append_chains.c. */
#define HOLDS_PARTS 1
