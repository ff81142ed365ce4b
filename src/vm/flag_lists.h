/* The table of flags, printed on standard output. */
#pragma once

void flags_print_help(void);
