#include "jit/compile_commands.h"

#include "base/hash.h"
#include "base/vector.h"

#include <string.h>

static VECTOR(CompileCommand) commands;
static bool has_compile_only;

void compile_command_add(CompileCommand command) {
    VECTOR_PUSH(&commands, command);
    has_compile_only |= command.option == COMPILE_ONLY;
}

static bool matches(const char *pattern, const Symbol *name) {
    bool has_any_start = *pattern == '*';
    pattern += has_any_start;
    size_t length = strcspn(pattern, "*");
    bool has_any_end = pattern[length] == '*';
    if (length > name->length) return false;
    if (has_any_start && has_any_end) return memmem(name->text, name->length, pattern, length);
    if (!has_any_start && !has_any_end && length != name->length) return false;
    return memcmp(name->text + (has_any_start ? name->length - length : 0), pattern, length) == 0;
}

bool method_has_option(const Method *method, CompileOption option) {
    for (uint32_t i = commands.count; i--;) {
        const CompileCommand *command = &commands.items[i];
        if (command->option == option && matches(command->name, method->name) &&
            matches(command->holder, method->holder->name) &&
            strncmp(method->descriptor->text, command->descriptor, strlen(command->descriptor)) == 0)
            return command->value;
    }
    return false;
}

bool compile_commands_allow(const Method *method) {
    return !method_has_option(method, COMPILE_EXCLUDE) &&
           (!has_compile_only || method_has_option(method, COMPILE_ONLY));
}

uint64_t compile_commands_hash(void) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < commands.count; i++) {
        const CompileCommand *command = &commands.items[i];
        hash = hash_word(hash, command->option * 2u + command->value);
        hash = hash_text(hash_text(hash_text(hash, command->holder), command->name), command->descriptor);
    }
    return hash;
}
