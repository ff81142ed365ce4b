/* The flags as tools see them. A few can be changed while the VM runs. */
#pragma once

#include "inspect/commands.h"
#include "inspect/hotspot_flags.h"

/* These two cover every flag that is accepted. */
bool flag_find(Arena *scratch, const char *name, Flag *flag);
FlagList flags_all(Arena *scratch); /* Tenure's own come first. */

bool flag_is_writable(const Flag *flag);
bool flag_was_changed(const Flag *flag); /* By a tool. */
/* Copies the text. Returns NULL, or why it cannot. */
const char *flag_change(Arena *scratch, const char *name, const char *text);

void flags_print_final(FILE *out);        /* -XX:+PrintFlagsFinal */
void flags_print_initial(FILE *out);      /* -XX:+PrintFlagsInitial */
void flags_print_command_line(FILE *out); /* -XX:+PrintCommandLineFlags */
/* The same for those that Tenure reads, without allocating. */
void flags_print_own(FILE *out);

bool command_flags(const Request *request);
bool command_set_flag(const Request *request); /* Also the operation. */
bool operation_print_flag(const Request *request);
