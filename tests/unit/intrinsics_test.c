/* The rows of the tables of intrinsics, and the methods that the JDK offers as candidates for one. */
#include "../support/later_updates.h"
#include "../support/unit.h"
#include "classfile/classfile.h"
#include "classfile/jimage.h"
#include "intrinsic_candidates.h"
#include "jit/intrinsics/intrinsics.h"

#include <fnmatch.h>

static Jimage *image;
static Arena metadata = {.in_metaspace = true};

static bool is_in_jdk(const Intrinsic *row) {
    SCRATCH_ARENA(scratch);
    const char *problem;
    Bytes bytes = jimage_read(image, &scratch, "java.base", arena_format(&scratch, "%s.class", row->holder), &problem);
    if (!bytes.data) return false;
    ClassError error;
    const ClassFile *file = classfile_parse(&metadata, bytes, &(ParseOptions){0}, &error);
    assert_non_null(file);
    for (int i = 0; i < file->method_count; i++) {
        const MemberInfo *method = &file->methods[i];
        if (strcmp(constant_utf8(&file->constants, method->name)->text, row->name) == 0 &&
            strcmp(constant_utf8(&file->constants, method->descriptor)->text, row->descriptor) == 0)
            return true;
    }
    return false;
}

TEST(a_row_without_its_whole_descriptor_is_refused) {
    const char *const partial[] = {NULL, "", "(II", "(II)", "I"};
    for (size_t i = 0; i < COUNT_OF(partial); i++)
        assert_false(intrinsic_has_full_descriptor(&(Intrinsic){.descriptor = partial[i]}));
}

TEST(each_row_has_its_whole_descriptor) {
    for (size_t i = 0; intrinsic_tables[i]; i++)
        for (const Intrinsic *row = intrinsic_tables[i]; row->name; row++)
            assert_true(intrinsic_has_full_descriptor(row));
}

/* A row for other releases may match here too, since a method can keep its name and change its contract. */
TEST(each_row_of_this_release_names_a_method) {
    for (size_t i = 0; intrinsic_tables[i]; i++)
        for (const Intrinsic *row = intrinsic_tables[i]; row->name; row++)
            if (intrinsic_is_in_release(row) && !is_in_jdk(row) && !is_only_in_later_updates(row->holder, row->name))
                fail_msg("JDK %d has no %s.%s%s", jdk_release.number, row->holder, row->name, row->descriptor);
}

TEST(a_wrong_row_is_found) {
    assert_true(is_in_jdk(&(Intrinsic)ROW("java/lang/Math", "sqrt", "(D)D", NULL, 0)));
    const Intrinsic wrong[] = {
        ROW("java/lang/Math", "sqrt", "(F)F", NULL, 0),
        ROW("java/lang/Math", "sqr", "(D)D", NULL, 0),
        ROW("java/lang/Maths", "sqrt", "(D)D", NULL, 0),
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) assert_false(is_in_jdk(&wrong[i]));
}

static bool has_row(Symbol *holder, Symbol *name, Symbol *descriptor) {
    for (size_t i = 0; intrinsic_tables[i]; i++)
        for (const Intrinsic *row = intrinsic_tables[i]; row->name; row++)
            if (intrinsic_is_in_release(row) && !strcmp(row->holder, holder->text) && !strcmp(row->name, name->text) &&
                !strcmp(row->descriptor, descriptor->text))
                return true;
    Class type = {.name = holder, .loader = boot_loader};
    return is_unsafe_accessor(&(Method){.holder = &type, .name = name, .descriptor = descriptor});
}

static bool is_listed(const char *method) {
    SCRATCH_ARENA(scratch);
    for (size_t i = 0; i < COUNT_OF(candidates_without_rows); i++) {
        char *patterns = arena_format(&scratch, "%s", candidates_without_rows[i].patterns), *rest;
        for (char *pattern = strtok_r(patterns, " ", &rest); pattern; pattern = strtok_r(NULL, " ", &rest))
            if (fnmatch(pattern, method, FNM_EXTMATCH) == 0) return true;
    }
    return false;
}

typedef struct {
    int all, unaccounted;
} CandidateCounts;

static void count_candidates(Bytes bytes, CandidateCounts *counts) {
    SCRATCH_ARENA(scratch);
    ClassError error;
    const ClassFile *file = classfile_parse(&metadata, bytes, &(ParseOptions){.privileged = true}, &error);
    assert_non_null(file);
    Symbol *holder = constant_text(&file->constants, file->this_class);
    for (const MemberInfo *method = file->methods; method < file->methods + file->method_count; method++) {
        if (!(method->annotations & ANNOTATION_INTRINSIC_CANDIDATE) || method->access & ACC_SYNTHETIC) continue;
        Symbol *name = constant_utf8(&file->constants, method->name);
        Symbol *descriptor = constant_utf8(&file->constants, method->descriptor);
        const char *short_holder = strrchr(holder->text, '/') + 1;
        counts->all++;
        if (has_row(holder, name, descriptor) || is_listed(arena_format(&scratch, "%s.%s", short_holder, name->text)))
            continue;
        print_error("no row and no reason: %s.%s%s\n", holder->text, name->text, descriptor->text);
        counts->unaccounted++;
    }
}

TEST(each_candidate_has_a_row_or_a_reason) {
    static const char annotation[] = "/IntrinsicCandidate;";
    CandidateCounts counts = {0};
    for (uint32_t i = 0; i < jimage_resource_count(image); i++) {
        SCRATCH_ARENA(scratch);
        const char *module, *name, *problem;
        if (!jimage_resource_name(image, &scratch, i, &module, &name) || fnmatch("*.class", name, 0) != 0) continue;
        Bytes bytes = jimage_read(image, &scratch, module, name, &problem);
        if (bytes.data && memmem(bytes.data, bytes.length, annotation, strlen(annotation)))
            count_candidates(bytes, &counts);
    }
    assert_true(counts.all > 300);
    assert_int_equal(counts.unaccounted, 0);
}

int main(void) {
    const char *home = getenv("JAVA_HOME") ?: JDK_HOME, *problem = release_learn(home);
    if (!problem) image = jimage_open(arena_format(&metadata, "%s/lib/modules", home), &problem);
    if (!image) fatal("%s", problem);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_without_its_whole_descriptor_is_refused),
        cmocka_unit_test(each_row_has_its_whole_descriptor),
        cmocka_unit_test(each_row_of_this_release_names_a_method),
        cmocka_unit_test(a_wrong_row_is_found),
        cmocka_unit_test(each_candidate_has_a_row_or_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
