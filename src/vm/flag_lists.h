/* The table of flags, printed on standard output. */
#pragma once

void flags_print_final(void);        /* In the format of HotSpot's -XX:+PrintFlagsFinal. */
void flags_print_command_line(void); /* Those that differ from their defaults, as options on one line. */
void flags_print_help(void);
