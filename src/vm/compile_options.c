/* -XX:CompileCommand, -XX:CompileCommandFile and -XX:CompileOnly. As on HotSpot, a bad command is passed over. */
#include "base/flags.h"
#include "jit/compile_commands.h"
#include "vm/options.h"

#include <string.h>

#define SEPARATORS ", \t"

static const char option_names[][12] = {[COMPILE_EXCLUDE] = "exclude",
                                        [COMPILE_ONLY] = "compileonly",
                                        [COMPILE_INLINE] = "inline",
                                        [COMPILE_DONT_INLINE] = "dontinline",
                                        [COMPILE_BLACKHOLE] = "blackhole"};

/* These only steer HotSpot's compilers. */
static const char tuning_names[][32] = {"BackgroundCompilation",
                                        "BlockLayoutByFrequency",
                                        "CompileThresholdScaling",
                                        "ControlIntrinsic",
                                        "DisableIntrinsic",
                                        "IncrementalInlineForceCleanup",
                                        "MaxNodeLimit",
                                        "NoRTMLockEliding",
                                        "RepeatCompilation",
                                        "UseRTMLockEliding",
                                        "Vectorize"};

static bool is_quiet;

static const char *take_up_to(const char **rest, const char *ends) {
    const char *start = *rest;
    *rest += strcspn(start, ends);
    return arena_format(&options_arena, "%.*s", (int)(*rest - start), start);
}

static const char *take_word(const char **rest, const char *ends) {
    *rest += strspn(*rest, SEPARATORS);
    return take_up_to(rest, ends);
}

static const char *with_slashes(const char *name, size_t length) {
    char *copy = arena_format(&options_arena, "%.*s", (int)length, name);
    for (char *dot = copy; (dot = strchr(dot, '.'));) *dot = '/';
    return copy;
}

/* Takes apart Class::method or Class.method. The name is NULL if there is only a class. */
static void split_member(const char *member, CompileCommand *command) {
    const char *colons = strstr(member, "::"), *end = colons ?: strrchr(member, '.');
    command->holder = with_slashes(member, end ? (size_t)(end - member) : strlen(member));
    command->name = !end ? NULL : colons ? end + strlen("::") : end + 1;
}

static bool has_inner_star(const char *pattern) {
    const char *star = *pattern ? strchr(pattern + 1, '*') : NULL;
    return star && star[1];
}

/* Returns NULL, or what is wrong. */
static const char *check_pattern(const CompileCommand *command) {
    if (!*command->holder || !*command->name || strpbrk(command->name, ":/."))
        return "name a class and a method, as in java.lang.String::indexOf";
    if (has_inner_star(command->holder) || has_inner_star(command->name) || strchr(command->descriptor, '*'))
        return "a star may only start or end the name of the class or the method";
    return NULL;
}

static const char *take_pattern(const char **rest, CompileCommand *command) {
    split_member(take_word(rest, SEPARATORS "("), command);
    if (!command->name) command->name = take_word(rest, SEPARATORS "(");
    *rest += strspn(*rest, SEPARATORS);
    const char *descriptor = **rest == '(' ? take_up_to(rest, SEPARATORS) : "";
    command->descriptor = with_slashes(descriptor, strlen(descriptor));
    return check_pattern(command);
}

static bool is_tuning(const char *name) {
    for (size_t i = 0; i < COUNT_OF(tuning_names); i++)
        if (strcasecmp(name, tuning_names[i]) == 0) return true;
    return false;
}

static bool find_option(const char *name, CompileOption *option) {
    for (*option = 0; *option < COUNT_OF(option_names); ++*option)
        if (strcasecmp(name, option_names[*option]) == 0) return true;
    return false;
}

static void add_command(CompileCommand command) {
    compile_command_add(command);
    const char *name = option_names[command.option];
    if (!is_quiet)
        fprintf(vm_output(), "CompileCommand: %s %s.%s%s bool %s = %s\n", name, command.holder, command.name,
                command.descriptor, name, command.value ? "true" : "false");
}

/* The older form is option,PATTERN,NAME or option,PATTERN,TYPE,NAME,VALUE. */
static const char *take_name_after_pattern(const char **rest) {
    const char *word = take_word(rest, SEPARATORS);
    static const char types[][10] = {"bool", "intx", "uintx", "double", "ccstr", "ccstrlist"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcasecmp(word, types[i]) == 0) return take_word(rest, SEPARATORS);
    return word;
}

/* Returns NULL, or why the line has no effect. */
static const char *parse_command(const char *rest) {
    const char *name = take_word(&rest, SEPARATORS);
    if (!*name || *name == '#') return NULL;
    if (strcasecmp(name, "quiet") == 0) {
        is_quiet = true;
        return NULL;
    }
    CompileCommand command;
    const char *problem = take_pattern(&rest, &command);
    if (strcasecmp(name, "option") == 0) name = take_name_after_pattern(&rest);
    if (is_tuning(name)) return NULL;
    if (!find_option(name, &command.option))
        return "Tenure's commands are exclude, compileonly, inline, dontinline, blackhole and quiet";
    if (problem) return problem;
    const char *value = take_word(&rest, SEPARATORS);
    command.value = strcasecmp(value, "false") != 0;
    if (command.value && *value && *value != '#' && strcasecmp(value, "true") != 0)
        return "only a signature, true or false may follow the method";
    add_command(command);
    return NULL;
}

/* `path` is NULL for the lines of -XX:CompileCommand. */
static void parse_commands(const char *text, const char *path) {
    for (int number = 1; *text; number++) {
        const char *line = take_up_to(&text, "\r\n"), *problem = parse_command(line);
        text += *text == '\r';
        text += *text == '\n';
        if (!problem) continue;
        option_warn(path ? arena_format(&options_arena, "line %d of %s (%s)", number, path, line)
                         : arena_format(&options_arena, "-XX:CompileCommand=%s", line),
                    problem);
    }
}

/* Here the class or the method may be left out. */
static void parse_compile_only(const char *list) {
    while (*list) {
        const char *member = take_up_to(&list, SEPARATORS "\r\n");
        list += *list != '\0';
        if (!*member) continue;
        CompileCommand command = {.option = COMPILE_ONLY, .value = true, .descriptor = ""};
        split_member(member, &command);
        if (!*command.holder) command.holder = "*";
        if (!command.name || !*command.name) command.name = "*";
        const char *problem = check_pattern(&command);
        if (problem)
            option_warn(arena_format(&options_arena, "-XX:CompileOnly=%s", member), problem);
        else
            compile_command_add(command);
    }
}

void compile_flags_apply(void) {
    parse_commands(flags.CompileCommand, NULL);
    parse_compile_only(flags.CompileOnly);
    const char *path = flags.CompileCommandFile, *text;
    if (!path || !*path) return;
    const char *problem = option_file_read(path, &text);
    if (problem)
        option_warn(arena_format(&options_arena, "-XX:CompileCommandFile=%s", path), problem);
    else
        parse_commands(text, path);
}
