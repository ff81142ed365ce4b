/* Reading ahead. The application's cache lists the classes that an earlier run took from the JDK's archive or from
 * jars, in order. On a spare processor, a thread prepares each of them shortly before the program asks for it: it
 * checks an archived class's pages and interns its symbols, or it parses the cache's copy of a class from a jar.
 *
 * That thread loads no class, and keeps only a little ahead. So a list that no longer fits costs only that much work.
 */
#pragma once

#include "link/parsed_ahead.h"

void read_ahead_start(void);
void read_ahead_note(const Symbol *class_name); /* This run has taken the archived class. */
/* This run needs the class whose record has that key (link/unpacked.h). If it has been parsed ahead, and is that
 * class file, the first caller gets it, with the references to its symbols. Else NULL. */
const ClassFile *read_ahead_take_parsed(uint64_t key, const ParseOptions *options, ClassMatch match);
