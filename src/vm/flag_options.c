/* Options that start with -XX: */
#include "base/flags.h"
#include "base/os.h"
#include "vm/hotspot_flags.h"
#include "vm/options.h"
#include "vm/properties.h"

#include <ctype.h>
#include <inttypes.h>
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
        setting.value = "";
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

static OptionVerdict set_declared(const Setting *setting, int index) {
    Flag flag = flag_at(index);
    if (!has_form(setting, flag.kind != FLAG_BOOL)) return OPTION_REFUSED;
    if (flag_set(index, setting->value ? setting->value : setting->sign == '+' ? "true" : "false")) return OPTION_TAKEN;
    if (flag.kind == FLAG_SIZE)
        return option_refuse("Invalid value in %s. Give a whole number with an optional k, m or g.", setting->option);
    return option_refuse("Invalid value in %s. Give a %snumber from %" PRId64 " to %" PRId64 ".", setting->option,
                         flag.kind == FLAG_INT ? "whole " : "", flag.least, flag.most);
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

static OptionVerdict warn_if_on(const Setting *setting, const char *reason) {
    return setting->sign == '-' ? OPTION_TAKEN : option_warn(setting->option, reason);
}

#define OTHER_COLLECTOR "Tenure's collectors are Serial, Parallel, CMS and G1"
#define NO_DUMPS "Tenure dumps the heap on request and on OutOfMemoryError only"

/* HotSpot's flags that are neither in our table nor without meaning. A name that ends in = takes a value. */
static const struct {
    const char *name;
    OptionVerdict (*apply)(const Setting *setting, const char *detail);
    const char *detail;
} translations[] = {
    {"MaxPermSize=", set_alias, "MaxMetaspaceSize"},
    {"PermSize=", set_alias, "MetaspaceSize"},
    {"MinHeapSize=", set_alias, "InitialHeapSize"},
    {"MaxRAMFraction=", set_fraction, "MaxRAMPercentage"},
    {"MinRAMFraction=", set_fraction, "MinRAMPercentage"},
    {"InitialRAMFraction=", set_fraction, "InitialRAMPercentage"},
    {"AlwaysTenure", stand_for, "-XX:MaxTenuringThreshold=0"},
    {"NeverTenure", stand_for, "-XX:MaxTenuringThreshold=16"},
    {"UseParallelOldGC", stand_for, "-XX:+UseParallelGC"},
    {"ParallelCMSThreads=", set_alias, "ConcGCThreads"},
    {"ExplicitGCInvokesConcurrentAndUnloadsClasses", stand_for, "-XX:+ExplicitGCInvokesConcurrent"},
    {"UseZGC", warn_if_on, OTHER_COLLECTOR},
    {"UseShenandoahGC", warn_if_on, OTHER_COLLECTOR},
    {"UseEpsilonGC", warn_if_on, OTHER_COLLECTOR},
    {"HeapDumpBeforeFullGC", warn_if_on, NO_DUMPS},
    {"HeapDumpAfterFullGC", warn_if_on, NO_DUMPS},
    {"AllowRedefinitionToAddDeleteMethods", warn_if_on, "a redefinition cannot add or delete methods on Tenure"},
    {"StartFlightRecording=", warn_if_on, "Tenure has no flight recorder"},
    {"AutoBoxCacheMax=", set_property, "java.lang.Integer.IntegerCache.high"},
    {"OnError=", warn_if_on, "Tenure runs no command after a crash"},
};

/* Goes through the names of all flags, each with = at its end if it takes a value, until `visit` returns true. */
typedef bool NameVisitor(const char *name, size_t length, bool takes_value, void *context);

static bool visit_words(const char *words, NameVisitor *visit, void *context) {
    while (*words) {
        size_t length = strcspn(words, "= ");
        if (visit(words, length, words[length] == '=', context)) return true;
        words += length + strspn(words + length, "= ");
    }
    return false;
}

typedef struct {
    const Setting *setting;
    bool takes_value;
} Match;

static bool matches(const char *name, size_t length, bool takes_value, void *context) {
    Match *match = context;
    match->takes_value = takes_value;
    return is_named(match->setting, name, length);
}

OptionVerdict flag_option_parse(const char *option) {
    Setting setting = take_apart(option);
    int index = flag_index(setting.name, setting.length);
    if (index >= 0) return set_declared(&setting, index);
    Match match = {.setting = &setting};
    for (size_t i = 0; i < COUNT_OF(translations); i++) {
        if (!visit_words(translations[i].name, matches, &match)) continue;
        if (!has_form(&setting, match.takes_value)) return OPTION_REFUSED;
        return translations[i].apply(&setting, translations[i].detail);
    }
    if (!visit_words(hotspot_tuning_flags, matches, &match)) return OPTION_UNKNOWN;
    return has_form(&setting, match.takes_value) ? option_ignore(option) : OPTION_REFUSED;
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

typedef struct {
    Setting setting;
    size_t distance;
    const char *best;
} Nearest;

static bool consider(const char *name, size_t length, bool takes_value, void *context) {
    Nearest *nearest = context;
    const Setting *given = &nearest->setting;
    size_t distance = edit_distance(name, length, given->name, given->length);
    if (distance >= nearest->distance) return false;
    nearest->distance = distance;
    nearest->best = takes_value ? arena_format(&options_arena, "%.*s=%s", (int)length, name, given->value ?: "VALUE")
                                : arena_format(&options_arena, "%c%.*s", given->sign ?: '+', (int)length, name);
    return false;
}

const char *flag_option_nearest(const char *option) {
    Nearest nearest = {.setting = take_apart(option)};
    if (nearest.setting.length > LONGEST_NAME) return NULL;
    nearest.distance = nearest.setting.length / 2 + 1;
    for (int i = 0; i < flag_count(); i++) {
        Flag flag = flag_at(i);
        consider(flag.name, strlen(flag.name), flag.kind != FLAG_BOOL, &nearest);
    }
    for (size_t i = 0; i < COUNT_OF(translations); i++) visit_words(translations[i].name, consider, &nearest);
    visit_words(hotspot_tuning_flags, consider, &nearest);
    return nearest.best;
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
        size_t largest = flags.MaxHeapSize ?: MIN(share_of_memory(flags.MaxRAMPercentage), 31 * GB);
        flags.InitialHeapSize = MIN(share_of_memory(flags.InitialRAMPercentage), largest);
        flags_given.InitialHeapSize = true;
    }
}
