#include "link/parsed_ahead.h"

#include "base/flags.h"
#include "base/ledger.h"
#include "cache/records.h"
#include "link/loading.h"
#include "link/unpacked.h"

#define LEAST_BYTES_FOR_RECORD KB
#define MEMORY_SHARE 8

static Arena arena = {.in_metaspace = true};

uint64_t well_formed_key(uint64_t content_hash, uint32_t bytes, bool relaxed_names) {
    if (bytes < LEAST_BYTES_FOR_RECORD) return 0;
    return record_key(RECORD_WELL_FORMED, hash_word(content_hash, relaxed_names));
}

/* A program that bounds its classes' memory counts on getting all of it back when they are unloaded. */
static bool has_room(size_t bytes) {
    size_t most = MIN(LOAD_HINT(ledger_limit) ?: SIZE_MAX, metaspace_full_bytes()) / MEMORY_SHARE;
    return !flags.MaxMetaspaceSize && arena.bytes + bytes <= most &&
           (!ledger_is_kept() || ledger_take_sparing(bytes, LINE_GROWTH, most));
}

static bool is_well_formed(const Unpacked *record, bool relaxed_names) {
    uint64_t key = well_formed_key(record->content_hash, record->inflated.length, relaxed_names);
    return key && record_exists(key);
}

const ParsedAhead *parse_ahead(uint64_t key) {
    SCRATCH_ARENA(scratch);
    Unpacked record;
    TRY(has_room(0) && unpacked_read(&scratch, key, &record) && has_room(record.inflated.length));
    ParseOptions options = {.is_well_formed = is_well_formed(&record, false), .allow_preview = loading_allow_preview};
    if (!options.is_well_formed) options.is_well_formed = options.relaxed_names = is_well_formed(&record, true);
    ClassError error;
    ParsedAhead parsed = {.file = TRY(classfile_parse(&arena, record.inflated, &options, &error)),
                          .deflated_hash = record.deflated_hash,
                          .bytes = record.inflated.length,
                          .has_relaxed_names = options.relaxed_names};
    return arena_copy(&arena, &parsed, sizeof parsed);
}

void parsed_ahead_discard(const ParsedAhead *parsed) { classfile_release_symbols(parsed->file); }

bool parsing_ahead_serves(const ParseOptions *options) {
    return !options->trusted && !options->privileged && !options->keeps_variable_types;
}

bool parsed_ahead_is(const ParsedAhead *parsed, const ParseOptions *options, ClassMatch match) {
    TRY(parsed->bytes == match.bytes && (options->relaxed_names || !parsed->has_relaxed_names));
    return match.deflated.data ? parsed->deflated_hash == hash_content(0, match.deflated.data, match.deflated.length)
                               : parsed->file->content_hash == match.content_hash;
}
