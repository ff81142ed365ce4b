/* The shell commands that flags name. */
#pragma once

#include "base/arena.h"

const char *command_expand(Arena *arena, const char *command); /* %p stands for the process id. */
