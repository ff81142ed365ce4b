#include "inspect/live_flags.h"

#include <stdlib.h>
#include <string.h>

static struct {
    const void *value;
    bool was_changed;
} writable[] = {{.value = &flags.HeapDumpOnOutOfMemoryError},
                {.value = &flags.HeapDumpPath},
                {.value = &flags.PrintConcurrentLocks},
                {.value = &flags.ShowCodeDetailsInExceptionMessages}};

bool flag_find(Arena *scratch, const char *name, Flag *flag) {
    int index = flag_index(name, strlen(name));
    if (index < 0) return hotspot_flag_find(scratch, name, strlen(name), flag);
    *flag = flag_at(index);
    return true;
}

FlagList flags_all(Arena *scratch) {
    FlagList all = {0};
    for (int i = 0; i < flag_count(); i++) VECTOR_PUSH_IN(scratch, &all, flag_at(i));
    hotspot_flags_list(scratch, &all);
    return all;
}

/* NULL unless it is writable. */
static bool *change_mark(const Flag *flag) {
    for (size_t i = 0; i < COUNT_OF(writable); i++)
        if (writable[i].value == flag->value) return &writable[i].was_changed;
    return NULL;
}

bool flag_is_writable(const Flag *flag) { return change_mark(flag); }
bool flag_was_changed(const Flag *flag) { return *TRY(change_mark(flag)); }

const char *flag_change(Arena *scratch, const char *name, const char *text) {
    Flag flag;
    if (!flag_find(scratch, name, &flag)) return arena_format(scratch, "Tenure has no flag '%s'", name);
    bool *was_changed = change_mark(&flag);
    if (!was_changed) return arena_format(scratch, "flag '%s' cannot be changed", name);
    if (flag.kind == FLAG_BOOL) text = strcmp(text, "1") == 0 ? "true" : strcmp(text, "0") == 0 ? "false" : text;
    /* The old text is not freed, since another thread may be reading it. */
    if (flag.kind == FLAG_TEXT) text = memcpy(os_allocate(strlen(text) + 1), text, strlen(text));
    if (!flag_set(flag_index(name, strlen(name)), text))
        return arena_format(scratch, "'%s' is no value of flag '%s'", text, name);
    *was_changed = true;
    return NULL;
}

static int compare_names(const void *first, const void *second) {
    return strcmp(((const Flag *)first)->name, ((const Flag *)second)->name);
}

static void for_each_by_name(FILE *out, void (*print)(FILE *out, const Flag *flag)) {
    SCRATCH_ARENA(scratch);
    FlagList all = flags_all(&scratch);
    qsort(all.items, all.count, sizeof *all.items, compare_names);
    for (uint32_t i = 0; i < all.count; i++) print(out, &all.items[i]);
}

static void print_final(FILE *out, const Flag *flag) {
    static const char *const types[] = {"bool", "intx", "size_t", "double", "ccstr"};
    const char *origin = flag_was_changed(flag)         ? "management"
                         : flag->is_given               ? "command line"
                         : flag_has_default_value(flag) ? "default"
                                                        : "ergonomic";
    char buffer[FLAG_TEXT_BYTES];
    const char *line = flag_text(flag, flag->value, buffer);
    for (const char *sign = " ="; line; sign = "+=") {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "%9s %-40s%s %-30.*s %20s {%s}\n", types[flag->kind], flag->name, sign, length, line, "{product}",
                origin);
        line = line[length] ? line + length + 1 : NULL;
    }
}

void flags_print_final(FILE *out) {
    fputs("[Global flags]\n", out);
    for_each_by_name(out, print_final);
}

static void print_initial(FILE *out, const Flag *flag) {
    Flag initial = *flag;
    initial.value = (void *)flag->default_value;
    initial.is_given = false;
    print_final(out, &initial);
}

void flags_print_initial(FILE *out) {
    fputs("[Global flags]\n", out);
    for_each_by_name(out, print_initial);
}

static void print_as_option(FILE *out, const Flag *flag) {
    if (flag->kind == FLAG_BOOL) {
        fprintf(out, "-XX:%c%s", *(bool *)flag->value ? '+' : '-', flag->name);
        return;
    }
    char buffer[FLAG_TEXT_BYTES];
    const char *line = flag_text(flag, flag->value, buffer);
    for (const char *space = ""; line; space = " ") {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "%s-XX:%s=%.*s", space, flag->name, length, line);
        line = line[length] ? line + length + 1 : NULL;
    }
}

static void print_if_set(FILE *out, const Flag *flag) {
    if (!flag->is_given && flag_has_default_value(flag)) return;
    print_as_option(out, flag);
    fputc(' ', out);
}

void flags_print_command_line(FILE *out) {
    for_each_by_name(out, print_if_set);
    fputc('\n', out);
}

void flags_print_own(FILE *out) {
    for (int i = 0; i < flag_count(); i++) {
        Flag flag = flag_at(i);
        print_if_set(out, &flag);
    }
    fputc('\n', out);
}

bool command_flags(const Request *request) {
    TRY(request_allows_only(request, (const char *[]){"-all", NULL}));
    (request_has(request, "-all") ? flags_print_final : flags_print_command_line)(request->out);
    return true;
}

bool command_set_flag(const Request *request) {
    if (request->word_count < 2) return request_refuse(request, "VM.set_flag needs a name and a value.");
    const char *problem = flag_change(request->scratch, request->words[0], request->words[1]);
    return !problem || request_refuse(request, "%s", problem);
}

bool operation_print_flag(const Request *request) {
    const char *name = request->words[0];
    Flag flag;
    if (!flag_find(request->scratch, name, &flag)) {
        fprintf(request->out, "no such flag '%s'\n", name);
        return true;
    }
    print_as_option(request->out, &flag);
    fputc('\n', request->out);
    return true;
}
