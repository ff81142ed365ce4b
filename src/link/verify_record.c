#include "link/verify_record.h"

#include "base/vector.h"
#include "cache/records.h"

#include <string.h>

#define LEAST_CODE_BYTES 32 /* Less is checked as fast as a record is found. */

/* The name is given as a part of a constant, so that a record holds no text of a class that was made at run time. */
typedef struct __attribute__((packed)) {
    uint64_t answer;
    uint16_t constant; /* If 0, `start` is a place in implied_names. */
    uint16_t start, length;
} Load;

/* What instructions mean without naming it. */
static const char *const implied_names[] = {
    "java/lang/Object",
    "java/lang/Throwable",
    "java/lang/String",
    "java/lang/Class",
    "java/lang/Cloneable",
    "java/io/Serializable",
    "java/lang/invoke/MethodType",
    "java/lang/invoke/MethodHandle",
};

/* Loaders are numbered in the order in which they turn up, which is the same in every run. */
typedef struct {
    Arena *scratch;
    VECTOR(const Loader *) loaders;
} Numbering;

static uint32_t loader_number(Numbering *numbering, const Loader *loader) {
    for (uint32_t i = 0; i < numbering->loaders.count; i++)
        if (numbering->loaders.items[i] == loader) return i;
    VECTOR_PUSH_IN(numbering->scratch, &numbering->loaders, loader);
    return numbering->loaders.count - 1;
}

/* All that a verifier can learn of a class: its members and superclasses, and which of those are the same classes,
 * or in the same run-time packages, as others that it has met. */
static uint64_t answer_for(Numbering *numbering, const Class *type) {
    uint64_t answer = type->fingerprint;
    for (type = class_element(type); type; type = type->super)
        answer = hash_word(answer, loader_number(numbering, type->loader));
    return answer;
}

void verifier_loads_add(VerifierLoads *loads, const Class *loaded) {
    if (loads->count > MOST_VERIFIER_LOADS) return;
    for (int i = 0; i < loads->count; i++)
        if (loads->classes[i] == meta_ref(loaded)) return;
    if (loads->count < MOST_VERIFIER_LOADS) loads->classes[loads->count] = meta_ref(loaded);
    loads->count++;
}

static bool is_worth_a_record(const ClassFile *file) {
    size_t bytes = 0;
    for (int i = 0; i < file->method_count && bytes < LEAST_CODE_BYTES; i++) {
        const Bytecode *code = meta_pointer(file->methods[i].bytecode);
        if (code) bytes += code->length;
    }
    return bytes >= LEAST_CODE_BYTES || file->major < JAVA_6; /* The old verifier is a library to be loaded. */
}

uint64_t verify_record_key(const Class *type) {
    TRY(!type->is_hidden && is_worth_a_record(type->file));
    SCRATCH_ARENA(scratch);
    return record_key(RECORD_VERIFIED, answer_for(&(Numbering){.scratch = &scratch}, type));
}

static bool find_name(const Constants *constants, const Symbol *name, Load *load) {
    load->length = name->length;
    for (load->constant = 1; load->constant < constants->count; load->constant++)
        if (constants->tags[load->constant] == CONSTANT_Utf8 && constant_utf8(constants, load->constant) == name)
            return true;
    for (load->constant = 1; load->constant < constants->count; load->constant++) {
        if (constants->tags[load->constant] != CONSTANT_Utf8) continue;
        const Symbol *text = constant_utf8(constants, load->constant);
        const char *place = text->length > name->length && strchr("([L", text->text[0])
                                ? memmem(text->text, text->length, name->text, name->length)
                                : NULL;
        if (!place) continue;
        load->start = (uint16_t)(place - text->text);
        return true;
    }
    for (load->constant = 0; load->start < COUNT_OF(implied_names); load->start++)
        if (strcmp(implied_names[load->start], name->text) == 0) return true;
    return false;
}

/* The caller owns a reference. NULL if the record does not fit the class. */
static Symbol *name_of(const Constants *constants, const Load *load) {
    if (!load->constant)
        return load->start < COUNT_OF(implied_names) ? symbol_permanent(implied_names[load->start]) : NULL;
    TRY(constant_tag(constants, load->constant) == CONSTANT_Utf8);
    Symbol *text = constant_utf8(constants, load->constant);
    TRY(load->start + load->length <= text->length);
    return load->length == text->length ? symbol_retain(text) : symbol_intern(text->text + load->start, load->length);
}

void verify_record_write(const Class *type, const ClassFile *file, uint64_t key, const VerifierLoads *loads) {
    if (!records_are_written() || loads->count > MOST_VERIFIER_LOADS) return;
    SCRATCH_ARENA(scratch);
    Numbering numbering = {.scratch = &scratch};
    answer_for(&numbering, type);
    Load *record = ARENA_ARRAY(&scratch, Load, loads->count);
    for (int i = 0; i < loads->count; i++) {
        const Class *loaded = meta_pointer(loads->classes[i]);
        record[i].answer = answer_for(&numbering, loaded);
        if (!find_name(&file->constants, loaded->name, &record[i])) return;
    }
    record_write(key, (Bytes){(const uint8_t *)record, (uint32_t)(loads->count * sizeof *record)});
}

/* Up to the first answer that differs, the verifier would have made the same loads. */
bool verify_record_replay(Thread *t, const Class *type, const ClassFile *file, uint64_t key, VerifierLoader *load) {
    SCRATCH_ARENA(scratch);
    Bytes record = record_read(&scratch, key);
    TRY(record.data);
    Numbering numbering = {.scratch = &scratch};
    if (record.length) answer_for(&numbering, type);
    const Load *loads = (const Load *)record.data;
    for (size_t i = 0; i < record.length / sizeof *loads; i++) {
        SCOPED_SYMBOL *name = name_of(&file->constants, &loads[i]);
        const Class *loaded = name ? load(t, type, name) : NULL;
        if (loaded && answer_for(&numbering, loaded) == loads[i].answer) continue;
        record_refuse(key);
        return false;
    }
    return true;
}
