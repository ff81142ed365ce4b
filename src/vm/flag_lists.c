#include "vm/flag_lists.h"

#include "base/command_help.h"
#include "base/flags.h"

#include <stdio.h>

static void print_default(const Flag *flag) {
    char buffer[FLAG_TEXT_BYTES];
    size_t size = flag->kind == FLAG_SIZE ? *(const size_t *)flag->default_value : 0;
    if (flag->kind == FLAG_BOOL)
        fprintf(console_output(), "-XX:%c%s", *(const bool *)flag->default_value ? '+' : '-', flag->name);
    else if (flag->kind == FLAG_DOUBLE)
        fprintf(console_output(), "-XX:%s=%g", flag->name, *(const double *)flag->default_value);
    else if (size > 0 && size % MB == 0)
        fprintf(console_output(), "-XX:%s=%zum", flag->name, size / MB);
    else
        fprintf(console_output(), "-XX:%s=%s", flag->name, flag_text(flag, flag->default_value, buffer));
}

void flags_print_help(void) {
    fputs(COMMAND_HELP "\n", console_output());
    fputs("Tenure's flags, with their defaults:\n", console_output());
    for (int i = 0; i < flag_count(); i++) {
        Flag flag = flag_at(i);
        fprintf(console_output(), "    ");
        print_default(&flag);
        fprintf(console_output(), "\n        %s\n", flag.meaning);
    }
}
