#include "vm/options.h"

#include "base/console.h"
#include "base/flags.h"
#include "base/hooks.h"
#include "base/release.h"
#include "inspect/explain/explain.h"
#include "inspect/profile/profile.h"
#include "inspect/steps/steps.h"
#include "jdk/jvmti/agents.h"
#include "jdk/vm_info.h"
#include "link/loading.h"
#include "runtime/shutdown.h"
#include "vm/bundling.h"
#include "vm/properties.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_STACK_KB 136 /* HotSpot's. The launcher gives the main thread exactly what -Xss says. */
#define WIDEST_PADDING 8192
#define OPTIONS_FILE "-XX:VMOptionsFile="
#define FLAGS_FILE "-XX:Flags="

Arena options_arena;
Options options;

static VECTOR(const char *) ignored;

OptionVerdict option_refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(console_errors(), format, arguments);
    va_end(arguments);
    fputc('\n', console_errors());
    return OPTION_REFUSED;
}

OptionVerdict option_warn(const char *option, const char *reason) {
    if (flags.PrintWarnings) fprintf(console_errors(), "Tenure warning: %s has no effect: %s\n", option, reason);
    return OPTION_TAKEN;
}

OptionVerdict option_ignore(const char *option) {
    VECTOR_PUSH(&ignored, option);
    return OPTION_TAKEN;
}

/* What follows the prefix; NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix) {
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static const char *text_between(const char *start, const char *end) {
    return arena_format(&options_arena, "%.*s", (int)(end - start), start);
}

#define SET_FLAG(name, value)    \
    do {                         \
        flags.name = (value);    \
        flags_given.name = true; \
    } while (0)

static OptionVerdict parse_property(UNUSED const char *option, const char *text) {
    const char *end = strchrnul(text, '=');
    property_set(text_between(text, end), *end ? end + 1 : "");
    if (after(text, "com.sun.management")) SET_FLAG(ManagementServer, true);
    return OPTION_TAKEN;
}

static OptionVerdict parse_heap_size(const char *option, const char *text) {
    char which = option[strlen("-Xm")];
    size_t bytes;
    if (!parse_size(text, &bytes) || (bytes == 0 && which != 's'))
        return option_refuse("Invalid %s size: %s. Give a whole number with an optional k, m or g, as in %.4s512m.",
                             which == 'x'   ? "maximum heap"
                             : which == 's' ? "initial heap"
                                            : "young generation",
                             option, option);
    if (which == 'x') SET_FLAG(MaxHeapSize, bytes);
    if (which == 's') SET_FLAG(InitialHeapSize, bytes);
    if (which == 'n') {
        SET_FLAG(NewSize, bytes);
        SET_FLAG(MaxNewSize, bytes);
    }
    return OPTION_TAKEN;
}

static OptionVerdict parse_stack_size(const char *option, const char *text) {
    size_t bytes;
    if (!parse_size(text, &bytes) || bytes > GB || (bytes > 0 && bytes < SMALLEST_STACK_KB * KB))
        return option_refuse("Invalid thread stack size: %s. Give a size from %dk to 1g.", option, SMALLEST_STACK_KB);
    SET_FLAG(ThreadStackSize, (int64_t)(align_up(bytes, KB) / KB));
    return OPTION_TAKEN;
}

static OptionVerdict parse_assertions(const char *option, const char *name) {
    bool is_enabled = option[1] == 'e';
    if (*name && *name != ':') return OPTION_UNKNOWN;
    if (!*name || !*++name) {
        vm_info.user_assertions = is_enabled;
        return OPTION_TAKEN;
    }
    size_t length = strlen(name);
    bool is_package = length >= 3 && strcmp(name + length - 3, "...") == 0;
    AssertionOption assertion = {text_between(name, name + length - 3 * is_package), is_package, is_enabled};
    VECTOR_PUSH(&vm_info.assertions, assertion);
    return OPTION_TAKEN;
}

static OptionVerdict parse_system_assertions(const char *option, UNUSED const char *rest) {
    vm_info.system_assertions = option[1] == 'e';
    return OPTION_TAKEN;
}

static OptionVerdict parse_patch_module(const char *option, const char *text) {
    const char *equals = strchr(text, '=');
    if (!equals || equals == text) return option_refuse("Invalid option %s: give --patch-module MODULE=PATH.", option);
    boot_path_patch_module(text_between(text, equals), equals + 1);
    property_add_numbered("jdk.module.patch", text);
    return OPTION_TAKEN;
}

static OptionVerdict parse_boot_path(UNUSED const char *option, const char *paths) {
    const char *key = "jdk.boot.class.path.append", *earlier = vm_info_property(key);
    boot_path_append(paths);
    property_set(key, earlier ? arena_format(&options_arena, "%s:%s", earlier, paths) : paths);
    return OPTION_TAKEN;
}

static OptionVerdict parse_mode(const char *option, UNUSED const char *rest) {
    SET_FLAG(UseCompiler, strcmp(option, "-Xint") != 0);
    SET_FLAG(CompileAtOnce, strcmp(option, "-Xcomp") == 0);
    return OPTION_TAKEN;
}

static OptionVerdict parse_verify(UNUSED const char *option, const char *scope) {
    bool all = !*scope || strcmp(scope, ":all") == 0, none = strcmp(scope, ":none") == 0;
    if (!all && !none && strcmp(scope, ":remote") != 0) return OPTION_UNKNOWN;
    SET_FLAG(BytecodeVerificationLocal, all);
    SET_FLAG(BytecodeVerificationRemote, !none);
    return OPTION_TAKEN;
}

static OptionVerdict parse_verbose(const char *option, const char *subject) {
    if (!*subject || strcmp(subject, ":class") == 0) return log_option_parse("-Xlog:class+load,class+unload");
    if (strcmp(subject, ":gc") == 0) return log_option_parse("-Xlog:gc");
    if (strcmp(subject, ":jni") == 0 || strcmp(subject, ":module") == 0)
        return option_warn(option, "Tenure has no such log");
    return OPTION_UNKNOWN;
}

static OptionVerdict ask_for_version(UNUSED const char *option, UNUSED const char *rest) {
    options.prints_version = true;
    return OPTION_TAKEN;
}

static OptionVerdict enable_preview(UNUSED const char *option, UNUSED const char *rest) {
    loading_allow_preview = true;
    return OPTION_TAKEN;
}

static OptionVerdict parse_finalization(const char *option, const char *state) {
    loading_allow_finalizers = strcmp(state, "enabled") == 0;
    if (loading_allow_finalizers || strcmp(state, "disabled") == 0) return OPTION_TAKEN;
    return option_refuse("Invalid option %s: give enabled or disabled.", option);
}

static OptionVerdict add_agent(const char *library, bool is_path, const char *argument) {
    agents_request(library, is_path, argument);
    if (strcmp(library, AGENT_FOR_JAVA) == 0) property_add_numbered("jdk.module.addmods", "java.instrument");
    return OPTION_TAKEN;
}

static OptionVerdict parse_java_agent(UNUSED const char *option, const char *rest) {
    return add_agent(AGENT_FOR_JAVA, false, rest);
}

static OptionVerdict parse_native_agent(const char *option, const char *rest) {
    const char *end = strchrnul(rest, after(option, "-Xrun") ? ':' : '=');
    return add_agent(text_between(rest, end), after(option, "-agentpath"), *end ? end + 1 : NULL);
}

static OptionVerdict parse_old_agent(const char *option, const char *rest) {
    if (after(rest, "jdwp")) return parse_native_agent(option, rest);
    return option_refuse("Tenure has no -Xrun; give -agentlib in place of %s", option);
}

static OptionVerdict parse_explain(const char *option, const char *file) {
    const char *problem = explain_request(strchr(option, '=') ? file : NULL);
    return problem ? option_refuse("Cannot write the file of %s: %s", option, problem) : OPTION_TAKEN;
}

static OptionVerdict parse_profile(const char *option, const char *value) {
    const char *name = option + strlen("--"), *end = strchrnul(name, '=');
    const char *problem =
        profile_take_option(arena_format(&options_arena, "%.*s", (int)(end - name), name), *end ? value : NULL);
    return problem ? option_refuse("Cannot take %s: %s.", option, problem) : OPTION_TAKEN;
}

static OptionVerdict parse_steps(const char *option, const char *file) {
    const char *problem = steps_request(file);
    return problem ? option_refuse("Cannot write the file of %s: %s. Give --steps=FILE.html.", option, problem)
                   : OPTION_TAKEN;
}

static OptionVerdict refuse_late_bundle(const char *option, UNUSED const char *rest) {
    return option_refuse("%s must be the first word after tenure, and --replace the second.", option);
}

static OptionVerdict parse_code_size(UNUSED const char *option, const char *size) {
    return flag_option_parse(arena_format(&options_arena, "-XX:ReservedCodeCacheSize=%s", size));
}

static OptionVerdict parse_flag(const char *option, UNUSED const char *rest) { return flag_option_parse(option); }
static OptionVerdict parse_log(const char *option, UNUSED const char *rest) { return log_option_parse(option); }
static OptionVerdict ignore(const char *option, UNUSED const char *rest) { return option_ignore(option); }
static OptionVerdict take(UNUSED const char *option, UNUSED const char *rest) { return OPTION_TAKEN; }

static OptionVerdict parse_illegal_access(const char *option, const char *mode) {
    return strcmp(mode, "deny") == 0 ? OPTION_TAKEN
                                     : option_warn(option, "Java 17 and later always deny it; give --add-opens");
}

/* A pattern that ends in * is a prefix. Each row has one of the next four fields. */
static const struct {
    const char *pattern;
    OptionVerdict (*parse)(const char *option, const char *rest);
    const char *same_as;
    const char *warning;
    const char *property; /* If it ends in a dot, the option may repeat, and the JDK expects the values numbered. */
    Releases absent_in;
} known_options[] = {
    {"-D*", .parse = parse_property},
    {FLAGS_FILE "*", .parse = take},
    {"-XX:*", .parse = parse_flag},
    {"-Xmx*", .parse = parse_heap_size},
    {"-Xms*", .parse = parse_heap_size},
    {"-Xmn*", .parse = parse_heap_size},
    {"-Xss*", .parse = parse_stack_size},
    {"-Xmaxjitcodesize*", .parse = parse_code_size},
    {"-Xint", .parse = parse_mode},
    {"-Xcomp", .parse = parse_mode},
    {"-Xmixed", .parse = parse_mode},
    {"-Xbatch", .same_as = "-XX:-BackgroundCompilation"},
    {"-Xrs", .same_as = "-XX:+ReduceSignalUsage"},
    {"-Xverify*", .parse = parse_verify},
    {"-Xfuture", .same_as = "-Xverify:all"},
    {"-Xbootclasspath/a:*", .parse = parse_boot_path},
    {"-Xlog*", .parse = parse_log},
    {"-verbose*", .parse = parse_verbose},
    {"-ea*", .parse = parse_assertions},
    {"-da*", .parse = parse_assertions},
    {"-enableassertions*", .parse = parse_assertions},
    {"-disableassertions*", .parse = parse_assertions},
    {"-esa", .parse = parse_system_assertions},
    {"-dsa", .parse = parse_system_assertions},
    {"-enablesystemassertions", .parse = parse_system_assertions},
    {"-disablesystemassertions", .parse = parse_system_assertions},
    {"--add-modules=*", .property = "jdk.module.addmods."},
    {"--add-reads=*", .property = "jdk.module.addreads."},
    {"--add-exports=*", .property = "jdk.module.addexports."},
    {"--add-opens=*", .property = "jdk.module.addopens."},
    {"--enable-native-access=*", .property = "jdk.module.enable.native.access."},
    {"--illegal-native-access=*", .property = "jdk.module.illegal.native.access", .absent_in = UNTIL_21},
    {"--sun-misc-unsafe-memory-access=*", .property = "sun.misc.unsafe.memory.access", .absent_in = UNTIL_21},
    {"--finalization=*", .parse = parse_finalization, .absent_in = ONLY_17},
    {"--module-path=*", .property = "jdk.module.path"},
    {"--upgrade-module-path=*", .property = "jdk.module.upgrade.path"},
    {"--limit-modules=*", .property = "jdk.module.limitmods"},
    {"--patch-module=*", .parse = parse_patch_module},
    {"--explain", .parse = parse_explain},
    {"--explain=*", .parse = parse_explain},
    {"--profile", .parse = parse_profile},
    {"--profile=*", .parse = parse_profile},
    {"--by=*", .parse = parse_profile},
    {"--rate=*", .parse = parse_profile},
    {"--seconds=*", .parse = parse_profile},
    {"--steps", .parse = parse_steps},
    {"--steps=*", .parse = parse_steps},
    {"--bundle=*", .parse = refuse_late_bundle},
    {"--enable-preview", .parse = enable_preview},
    {"-javaagent:*", .parse = parse_java_agent},
    {"-agentlib:*", .parse = parse_native_agent},
    {"-agentpath:*", .parse = parse_native_agent},
    {"-Xrun*", .parse = parse_old_agent},
    {"--illegal-access=*", .parse = parse_illegal_access},
    {"-Xshare:off", .same_as = "-XX:-UseSharedSpaces"},
    {"-Xshare:auto", .same_as = "-XX:+UseSharedSpaces"},
    {"-Xshare:on", .warning = "Tenure uses its start-up cache if there is one, and else starts without it"},
    {"-Xshare:dump", .same_as = "-XX:+DumpSharedSpaces"},
    {"-Xinternalversion", .parse = ask_for_version},
    {"-Xprof", .warning = "Java no longer has that profiler"},
    {"-Xcheck:jni", .same_as = "-XX:+CheckJNICalls"},
    {"-Xnoclassgc", .same_as = "-XX:-ClassUnloading"},
    {"-Xdebug", .parse = ignore},
    {"-Xnoagent", .parse = ignore},
    {"-Xmaxf*", .parse = ignore},
    {"-Xminf*", .parse = ignore},
};

static OptionVerdict parse_known(const char *option) {
    for (size_t i = 0; i < COUNT_OF(known_options); i++) {
        const char *pattern = known_options[i].pattern, *property = known_options[i].property;
        size_t length = strcspn(pattern, "*");
        if (strncmp(option, pattern, length) != 0 || (option[length] && !pattern[length])) continue;
        if (release_is_in(known_options[i].absent_in)) continue;
        if (known_options[i].parse) return known_options[i].parse(option, option + length);
        if (known_options[i].same_as) return parse_known(known_options[i].same_as);
        if (known_options[i].warning) return option_warn(option, known_options[i].warning);
        const char *last = property + strlen(property) - 1;
        if (*last == '.')
            property_add_numbered(text_between(property, last), option + length);
        else
            property_set(property, option + length);
        return OPTION_TAKEN;
    }
    return OPTION_UNKNOWN;
}

static bool add_variable(OptionList *list, const char *name) {
    const char *text = secure_getenv(name);
    if (!text) return true;
    fprintf(console_errors(), "Picked up %s: %s\n", name, text);
    return option_text_split(list, text, name);
}

static bool take_hook(const JavaVMOption *option) {
    if (strcmp(option->optionString, "exit") == 0)
        base_hooks.host_exit = option->extraInfo;
    else if (strcmp(option->optionString, "abort") == 0)
        base_hooks.host_abort = option->extraInfo;
    else if (strcmp(option->optionString, "vfprintf") == 0)
        base_hooks.host_print = option->extraInfo;
    else
        return false;
    return true;
}

void options_take_hooks(const JavaVMInitArgs *arguments) {
    for (int i = 0; i < arguments->nOptions; i++) take_hook(&arguments->options[i]);
}

static bool gather(OptionList *all, const JavaVMInitArgs *arguments) {
    OptionList given = {0};
    bool is_good = bundling_add_image_options(&given, arguments) && add_variable(&given, "JAVA_TOOL_OPTIONS");
    for (int i = 0; i < arguments->nOptions; i++) {
        const JavaVMOption *option = &arguments->options[i];
        if (!take_hook(option)) VECTOR_PUSH(&given, arena_format(&options_arena, "%s", option->optionString));
    }
    is_good = is_good && add_variable(&given, "_JAVA_OPTIONS");
    for (uint32_t i = 0; is_good && i < given.count; i++) {
        const char *path = after(given.items[i], OPTIONS_FILE);
        if (path)
            is_good = option_file_split(all, path);
        else
            VECTOR_PUSH(all, given.items[i]);
    }
    VECTOR_FREE(&given);
    return is_good;
}

/* The flags of the last -XX:Flags come before all other options. They are written without -XX:. */
static bool put_flags_file_first(OptionList *all) {
    const char *path = NULL;
    for (uint32_t i = 0; i < all->count; i++) path = after(all->items[i], FLAGS_FILE) ?: path;
    if (!path) return true;
    OptionList joined = {0};
    bool is_good = option_file_split(&joined, path);
    for (uint32_t i = 0; i < joined.count; i++)
        if (!after(joined.items[i], "-XX:")) joined.items[i] = arena_format(&options_arena, "-XX:%s", joined.items[i]);
    for (uint32_t i = 0; i < all->count; i++) VECTOR_PUSH(&joined, all->items[i]);
    VECTOR_FREE(all);
    *all = joined;
    return is_good;
}

/* These flags cover the options before them, too. */
static void parse_if_early(const char *option) {
    const char *name = after(option, "-XX:+") ?: after(option, "-XX:-");
    if (name && (strcmp(name, "IgnoreUnrecognizedVMOptions") == 0 || strcmp(name, "PrintWarnings") == 0))
        flag_option_parse(option);
}

/* The launcher passes these as options, but the user did not give them. */
static bool is_from_launcher(const char *option) {
    return after(option, "-Djava.class.path=") || after(option, "-Dsun.java.command=") ||
           after(option, "-Dsun.java.launcher") || after(option, "-XX:BundleRecords=") ||
           after(option, "-XX:WriteBundleRecords=") || after(option, "-XX:WriteLaunch=");
}

static bool parse_option(const char *option, bool may_be_unknown) {
    if (!is_from_launcher(option)) VECTOR_PUSH(&vm_info.arguments, option);
    OptionVerdict verdict = parse_known(option);
    if (verdict != OPTION_UNKNOWN) return verdict == OPTION_TAKEN;
    if (flags.IgnoreUnrecognizedVMOptions || may_be_unknown) return option_ignore(option) == OPTION_TAKEN;

    options.has_unknown = true;
    const char *flag = after(option, "-XX:"), *nearest = flag ? flag_option_nearest(option) : NULL;
    if (nearest)
        option_refuse("Unrecognized VM option '%s'. Did you mean '%s'?", flag, nearest);
    else if (flag)
        option_refuse("Unrecognized VM option '%s'. tenure --help lists the flags.", flag);
    else
        option_refuse("Unrecognized option: %s", option);
    return false;
}

static bool has_valid_padding(void) {
    if (flags.ContendedPaddingWidth <= WIDEST_PADDING && flags.ContendedPaddingWidth % 8 == 0) return true;
    option_refuse("Invalid value of -XX:ContendedPaddingWidth. Give a multiple of 8 from 0 to %d.", WIDEST_PADDING);
    return false;
}

static bool has_valid_alignment(void) {
    int64_t bytes = flags.ObjectAlignmentInBytes;
    if (bytes >= LEAST_OBJECT_ALIGNMENT && bytes <= MOST_OBJECT_ALIGNMENT && !(bytes & (bytes - 1))) return true;
    option_refuse("Invalid value of -XX:ObjectAlignmentInBytes. Give 8, 16, 32 or 64.");
    return false;
}

static bool has_valid_profile(void) {
    const char *problem = profile_check_options();
    if (problem) option_refuse("%s", problem);
    return !problem;
}

bool options_parse(const JavaVMInitArgs *arguments) {
    OptionList all = {0};
    bool is_good = gather(&all, arguments) && put_flags_file_first(&all);
    for (uint32_t i = 0; i < all.count; i++) parse_if_early(all.items[i]);
    for (uint32_t i = 0; is_good && i < all.count; i++)
        is_good = parse_option(all.items[i], arguments->ignoreUnrecognized);
    for (uint32_t i = 0; is_good && flags.PrintIgnoredFlags && i < ignored.count; i++)
        fprintf(vm_output(), "Ignored: %s\n", ignored.items[i]);
    for (uint32_t i = 0; is_good && flags.PrintVMOptions && i < all.count; i++)
        if (after(all.items[i], "-XX:")) fprintf(vm_output(), "VM option '%s'\n", after(all.items[i], "-XX:"));
    if (flags.ManagementServer) property_add_numbered("jdk.module.addmods", "jdk.management.agent");
    VECTOR_FREE(&all);
    VECTOR_FREE(&ignored);
    return is_good && has_valid_padding() && has_valid_alignment() && has_valid_profile();
}
