#include "vm/flag_lists.h"

#include "base/flags.h"

#include <stdio.h>

static void print_default(const Flag *flag) {
    char buffer[FLAG_TEXT_BYTES];
    size_t size = flag->kind == FLAG_SIZE ? *(const size_t *)flag->default_value : 0;
    if (flag->kind == FLAG_BOOL)
        printf("-XX:%c%s", *(const bool *)flag->default_value ? '+' : '-', flag->name);
    else if (flag->kind == FLAG_DOUBLE)
        printf("-XX:%s=%g", flag->name, *(const double *)flag->default_value);
    else if (size > 0 && size % MB == 0)
        printf("-XX:%s=%zum", flag->name, size / MB);
    else
        printf("-XX:%s=%s", flag->name, flag_text(flag, flag->default_value, buffer));
}

void flags_print_help(void) {
    puts("Tenure's own options:\n"
         "    --explain[=short|FILE.html|FILE.json]\n        At exit, say where the memory is and what holds it\n"
         "    --inspect[=FILE.html|FILE.json] PID\n        The same for a program that is running on Tenure\n"
         "    --steps=FILE.html\n        Record the program's own bytecode, and write a page that steps through it\n"
         "    --cache[=clear]\n        List or empty the start-up cache; TENURE_CACHE=DIR moves it, and =off turns it "
         "off\n"
         "    --home\n        Print a JAVA_HOME whose tools run on Tenure\n"
         "    --prepare\n        Make the JDK's part of the start-up cache for all users, as installing does\n");
    puts("Tenure's flags, with their defaults:");
    for (int i = 0; i < flag_count(); i++) {
        Flag flag = flag_at(i);
        printf("    ");
        print_default(&flag);
        printf("\n        %s\n", flag.meaning);
    }
}
