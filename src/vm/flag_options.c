/* Options that start with -XX: */
#include "base/flags.h"
#include "base/os.h"
#include "gc/sizing.h"
#include "inspect/live_flags.h"
#include "vm/options.h"
#include "vm/properties.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_STACK_KB 1024
#define SMALL_MEMORY_HEAP_BYTES (125 * MB) /* Where MinRAMPercentage hands over to MaxRAMPercentage. */
#define LONGEST_NAME 64

typedef struct {
    const char *option, *name;
    size_t length;
    char sign;         /* '+', '-' or 0 */
    const char *value; /* After the equals sign, or NULL. */
} Setting;

static bool is_named(const Setting *setting, const char *name, size_t length) {
    return setting->length == length && memcmp(setting->name, name, length) == 0;
}

static bool is_of_flight_recorder(const Setting *setting) {
    return is_named(setting, "StartFlightRecording", strlen("StartFlightRecording")) ||
           is_named(setting, "FlightRecorderOptions", strlen("FlightRecorderOptions"));
}

/* The flight recorder's options may also have their value after a colon, or have none. */
static Setting take_apart(const char *option) {
    Setting setting = {.option = option, .name = option + strlen("-XX:")};
    if (*setting.name == '+' || *setting.name == '-') setting.sign = *setting.name++;
    setting.length = strcspn(setting.name, "=:");
    if (is_of_flight_recorder(&setting))
        setting.value = *setting.name == 'S' ? "dumponexit=false" : "";
    else
        setting.length = strcspn(setting.name, "=");
    if (setting.name[setting.length]) setting.value = setting.name + setting.length + 1;
    return setting;
}

static bool has_form(const Setting *setting, bool takes_value) {
    if (takes_value ? setting->value && !setting->sign : setting->sign && !setting->value) return true;
    int length = (int)setting->length;
    if (takes_value)
        option_refuse("Improperly specified VM option %s. Write -XX:%.*s=VALUE.", setting->option, length,
                      setting->name);
    else
        option_refuse("Improperly specified VM option %s. Write -XX:+%.*s or -XX:-%.*s.", setting->option, length,
                      setting->name, length, setting->name);
    return false;
}

static const char *value_of(const Setting *setting) {
    return setting->value ?: setting->sign == '+' ? "true" : "false";
}

static OptionVerdict refuse_value(const Setting *setting, const Flag *flag) {
    if (flag->kind == FLAG_SIZE || (flag->kind == FLAG_INT && flag->most == INT64_MAX))
        return option_refuse("Invalid value in %s. Give a whole number with an optional k, m or g.", setting->option);
    if (flag->most == INT64_MAX) return option_refuse("Invalid value in %s. Give a number.", setting->option);
    return option_refuse("Invalid value in %s. Give a %snumber from %" PRId64 " to %" PRId64 ".", setting->option,
                         flag->kind == FLAG_INT ? "whole " : "", flag->least, flag->most);
}

static OptionVerdict set_declared(const Setting *setting, int index) {
    Flag flag = flag_at(index);
    if (!has_form(setting, flag.kind != FLAG_BOOL)) return OPTION_REFUSED;
    const char *value = value_of(setting), *earlier = flag.adds_lines ? *(const char **)flag.value : "";
    if (*earlier) value = arena_format(&options_arena, "%s\n%s", earlier, value);
    return flag_set(index, value) ? OPTION_TAKEN : refuse_value(setting, &flag);
}

static OptionVerdict set_alias(const Setting *setting, const char *name) {
    return set_declared(setting, flag_index(name, strlen(name)));
}

static OptionVerdict set_fraction(const Setting *setting, const char *name) {
    size_t denominator;
    if (!parse_size(setting->value, &denominator) || denominator == 0)
        return option_refuse("Invalid value in %s. Give a whole number from 1 up.", setting->option);
    flag_set(flag_index(name, strlen(name)), arena_format(&options_arena, "%f", 100.0 / (double)denominator));
    return OPTION_TAKEN;
}

static OptionVerdict set_property(const Setting *setting, const char *key) {
    property_set(key, setting->value);
    return OPTION_TAKEN;
}

static OptionVerdict stand_for(const Setting *setting, const char *option) {
    return setting->sign == '+' ? flag_option_parse(option) : OPTION_TAKEN;
}

/* Apart from AVX-512, Tenure uses all of the processor's extensions, or none. */
static OptionVerdict limit_instructions(const Setting *setting, const char *highest_used) {
    return atoi(setting->value) < atoi(highest_used) ? flag_option_parse("-XX:-UseCpuFeatures") : OPTION_TAKEN;
}

static OptionVerdict limit_avx(const Setting *setting, const char *highest_used) {
    return atoi(setting->value) == 2 ? flag_option_parse("-XX:-UseAVX512") : limit_instructions(setting, highest_used);
}

/* HotSpot's flags that stand for something else. */
static const struct {
    const char *name;
    OptionVerdict (*apply)(const Setting *setting, const char *detail);
    const char *detail;
} translations[] = {
    {"MaxPermSize", set_alias, "MaxMetaspaceSize"},
    {"PermSize", set_alias, "MetaspaceSize"},
    {"MinHeapSize", set_alias, "InitialHeapSize"},
    {"MaxRAMFraction", set_fraction, "MaxRAMPercentage"},
    {"DefaultMaxRAMFraction", set_fraction, "MaxRAMPercentage"},
    {"MinRAMFraction", set_fraction, "MinRAMPercentage"},
    {"InitialRAMFraction", set_fraction, "InitialRAMPercentage"},
    {"AlwaysTenure", stand_for, "-XX:MaxTenuringThreshold=0"},
    {"NeverTenure", stand_for, "-XX:MaxTenuringThreshold=16"},
    {"UseParallelOldGC", stand_for, "-XX:+UseParallelGC"},
    {"ParallelCMSThreads", set_alias, "ConcGCThreads"},
    {"ExplicitGCInvokesConcurrentAndUnloadsClasses", stand_for, "-XX:+ExplicitGCInvokesConcurrent"},
    {"VerifyBeforeGC", stand_for, "-XX:+VerifyHeap"},
    {"VerifyAfterGC", stand_for, "-XX:+VerifyHeap"},
    {"UseAVX", limit_avx, "2"},
    {"UseSSE", limit_instructions, "4"},
    {"CreateMinidumpOnCrash", set_alias, "CreateCoredumpOnCrash"},
    {"AutoBoxCacheMax", set_property, "java.lang.Integer.IntegerCache.high"},
};

OptionVerdict flag_option_parse(const char *option) {
    Setting setting = take_apart(option);
    int index = flag_index(setting.name, setting.length);
    if (index >= 0) return set_declared(&setting, index);
    Flag flag;
    const HotSpotFlagGroup *group = hotspot_flag_find(&options_arena, setting.name, setting.length, &flag);
    if (!group) return OPTION_UNKNOWN;
    if (!has_form(&setting, flag.kind != FLAG_BOOL)) return OPTION_REFUSED;
    if (!flag_parse(&flag, value_of(&setting), flag.value)) return refuse_value(&setting, &flag);
    hotspot_flag_note(flag.name, value_of(&setting));
    for (size_t i = 0; i < COUNT_OF(translations); i++)
        if (strcmp(translations[i].name, flag.name) == 0)
            return translations[i].apply(&setting, translations[i].detail);
    if (!group->objection) return option_ignore(option);
    return flag_has_default_value(&flag) ? OPTION_TAKEN : option_warn(option, group->objection);
}

/* Levenshtein's, without regard to case. `second` is at most LONGEST_NAME long. */
static size_t edit_distance(const char *first, size_t first_length, const char *second, size_t second_length) {
    size_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= second_length; j++) row[j] = j;
    for (size_t i = 0; i < first_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < second_length; j++) {
            size_t changed = diagonal + (tolower((unsigned char)first[i]) != tolower((unsigned char)second[j]));
            diagonal = row[j + 1];
            row[j + 1] = MIN(changed, MIN(row[j], diagonal) + 1);
        }
    }
    return row[second_length];
}

const char *flag_option_nearest(const char *option) {
    Setting given = take_apart(option);
    if (given.length > LONGEST_NAME) return NULL;
    SCRATCH_ARENA(scratch);
    FlagList all = flags_all(&scratch);
    const Flag *best = NULL;
    size_t least = given.length / 2 + 1;
    for (const Flag *flag = all.items; flag < all.items + all.count; flag++) {
        size_t distance = edit_distance(flag->name, strlen(flag->name), given.name, given.length);
        if (distance >= least) continue;
        least = distance;
        best = flag;
    }
    if (!best) return NULL;
    return best->kind == FLAG_BOOL ? arena_format(&options_arena, "%c%s", given.sign ?: '+', best->name)
                                   : arena_format(&options_arena, "%s=%s", best->name, given.value ?: "VALUE");
}

static size_t share_of_memory(double percentage) {
    return (size_t)((double)(flags.MaxRAM ?: os_memory_limit()) * percentage / 100);
}

void flags_derive(void) {
    if (flags.ThreadStackSize == 0) flags.ThreadStackSize = DEFAULT_STACK_KB;
    if (flags.MaxHeapSize == 0) {
        size_t small = share_of_memory(flags.MinRAMPercentage);
        flags.MaxHeapSize = small < SMALL_MEMORY_HEAP_BYTES ? small : 0;
    }
    if (!flags_given.InitialHeapSize && flags.InitialRAMPercentage > 0) {
        size_t largest = flags.MaxHeapSize ?: MIN(share_of_memory(flags.MaxRAMPercentage), sizing_most_derived_bytes());
        flags.InitialHeapSize = MIN(share_of_memory(flags.InitialRAMPercentage), largest);
        flags_given.InitialHeapSize = true;
    }
}
