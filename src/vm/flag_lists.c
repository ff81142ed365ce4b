#include "vm/flag_lists.h"

#include "base/flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_names(const void *first, const void *second) {
    return strcmp(((const Flag *)first)->name, ((const Flag *)second)->name);
}

static void for_each_by_name(void (*print)(const Flag *flag, const char *value)) {
    Flag sorted[sizeof(FlagsGiven) / sizeof(bool)];
    for (int i = 0; i < flag_count(); i++) sorted[i] = flag_at(i);
    qsort(sorted, COUNT_OF(sorted), sizeof *sorted, compare_names);
    char buffer[FLAG_TEXT_BYTES];
    for (int i = 0; i < flag_count(); i++) print(&sorted[i], flag_text(&sorted[i], sorted[i].value, buffer));
}

static void print_final(const Flag *flag, const char *value) {
    static const char *const types[] = {"bool", "intx", "size_t", "double", "ccstr"};
    const char *origin = flag->is_given ? "command line" : flag_has_default_value(flag) ? "default" : "ergonomic";
    printf("%9s %-40s = %-30s %20s {%s}\n", types[flag->kind], flag->name, value, "{product}", origin);
}

void flags_print_final(void) {
    puts("[Global flags]");
    for_each_by_name(print_final);
}

static void print_as_option(const Flag *flag, const char *value) {
    if (!flag->is_given && flag_has_default_value(flag)) return;
    if (flag->kind == FLAG_BOOL)
        printf("-XX:%c%s ", *(bool *)flag->value ? '+' : '-', flag->name);
    else
        printf("-XX:%s=%s ", flag->name, value);
}

void flags_print_command_line(void) {
    for_each_by_name(print_as_option);
    putchar('\n');
}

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
    puts("Tenure's flags, with their defaults:");
    for (int i = 0; i < flag_count(); i++) {
        Flag flag = flag_at(i);
        printf("    ");
        print_default(&flag);
        printf("\n        %s\n", flag.meaning);
    }
}
