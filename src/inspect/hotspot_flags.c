#include "inspect/hotspot_flags.h"

#include "arch/cpu.h"
#include "heap/regions.h"

#include <ctype.h>
#include <string.h>

typedef union {
    bool truth;
    int64_t number;
    double fraction;
    const char *text;
} Value;

typedef struct {
    const char *name, *value;
} Setting;

static VECTOR(Setting) settings;

void hotspot_flag_note(const char *name, const char *value) { VECTOR_PUSH(&settings, ((Setting){name, value})); }

static void fill_in_fact(const Flag *flag, Value *value) {
    const struct {
        const char *name;
        size_t number;
    } facts[] = {
        {"G1HeapRegionSize", REGION_BYTES},
        {"MinHeapSize", flags.InitialHeapSize},
        {"SoftMaxHeapSize", flags.MaxHeapSize},
        {"MaxVectorSize", cpu.avx2 ? 32 : 16},
        {"UseAVX", cpu.avx2 ? 2 : 0},
        {"UseSSE", cpu.sse4_1 ? 4 : 2},
        {"UseFMA", cpu.fma},
        {"UseAES", cpu.aes},
        {"UseSHA", cpu.sha},
        {"UseCLMUL", cpu.pclmul},
        {"UsePopCountInstruction", cpu.popcnt},
        {"UseBMI1Instructions", cpu.bmi1},
        {"UseBMI2Instructions", cpu.bmi2},
        {"UseCountLeadingZerosInstruction", cpu.lzcnt},
        {"UseCountTrailingZerosInstruction", cpu.bmi1},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        if (strcmp(facts[i].name, flag->name) != 0) continue;
        *value =
            flag->kind == FLAG_BOOL ? (Value){.truth = facts[i].number} : (Value){.number = (int64_t)facts[i].number};
    }
}

static const char *name_in(const char *word) { return word + (*word == '+' || *word == '-'); }
static size_t name_length(const char *word) { return strcspn(name_in(word), "= "); }
static const char *first_word(const HotSpotFlagGroup *group) {
    return release_is_in(group->left_out_in) ? "" : group->words;
}
static const char *next_word(const char *word) { return strchr(word, ' ') + 1; }

static FlagKind kind_of_default(const char *text) {
    size_t size;
    if (*text != '-' && !isdigit((unsigned char)*text)) return FLAG_TEXT;
    if (strchr(text, '.')) return FLAG_DOUBLE;
    return parse_size(text, &size) && size > INT64_MAX ? FLAG_SIZE : FLAG_INT;
}

static Flag describe(Arena *arena, const HotSpotFlagGroup *group, const char *word) {
    Value *value = ARENA_NEW(arena, Value), *original = ARENA_NEW(arena, Value);
    const char *name = name_in(word), *end = name + name_length(word);
    const char *text = *word == '+' ? "true" : "false";
    if (*end == '=') text = arena_format(arena, "%.*s", (int)strcspn(end + 1, " "), end + 1);
    Flag flag = {.name = arena_format(arena, "%.*s", (int)(end - name), name),
                 .kind = *end == '=' ? kind_of_default(text) : FLAG_BOOL,
                 .least = INT32_MIN,
                 .most = INT64_MAX,
                 .value = value,
                 .default_value = original};
    ASSERT(flag_parse(&flag, text, original));
    if (group->is_fixed) fill_in_fact(&flag, original);
    *value = *original;
    for (uint32_t i = 0; !group->is_fixed && i < settings.count; i++)
        if (strcmp(settings.items[i].name, flag.name) == 0)
            flag.is_given = flag_parse(&flag, settings.items[i].value, value);
    return flag;
}

const HotSpotFlagGroup *hotspot_flag_find(Arena *arena, const char *name, size_t length, Flag *flag) {
    for (const HotSpotFlagGroup *group = hotspot_flag_groups; group->words; group++) {
        for (const char *word = first_word(group); *word; word = next_word(word)) {
            if (*name_in(word) != *name || name_length(word) != length || memcmp(name_in(word), name, length) != 0)
                continue;
            *flag = describe(arena, group, word);
            return group;
        }
    }
    return NULL;
}

void hotspot_flags_list(Arena *arena, FlagList *list) {
    for (const HotSpotFlagGroup *group = hotspot_flag_groups; group->words; group++)
        for (const char *word = first_word(group); *word; word = next_word(word))
            VECTOR_PUSH_IN(arena, list, describe(arena, group, word));
}
