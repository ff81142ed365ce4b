/* Reading ahead in the JDK's archive. The application's cache lists the archived classes that an earlier run took, in
 * order. On a spare processor, a thread checks their pages and interns their symbols before the program asks for them.
 * It loads no class, so a list that no longer fits costs only that work. */
#pragma once

#include "base/symbol.h"

void read_ahead_start(void);
void read_ahead_note(const Symbol *class_name); /* This run has taken the class. */
