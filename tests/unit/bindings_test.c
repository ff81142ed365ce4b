/* Each binding and builtin of a release names a member that its JDK has, with the exact descriptor. The JDK
 * is that of JAVA_HOME, else the build's. */
#include "../support/later_updates.h"
#include "../support/unit.h"
#include "classfile/classfile.h"
#include "classfile/jimage.h"
#include "jdk/builtins.h"
#include "model/well_known.h"

static Jimage *image;
static Arena metadata = {.in_metaspace = true};

/* NULL if the JDK has no such member. */
static const MemberInfo *member_of(const char *holder, const char *name, const char *descriptor) {
    static const char *const modules[] = {
        "java.base",    "java.management",       "jdk.management", "jdk.management.agent",
        "jdk.compiler", "jdk.incubator.foreign", "jdk.jfr",        "jdk.jlink"};
    SCRATCH_ARENA(scratch);
    const char *problem;
    Bytes bytes = {0};
    for (size_t i = 0; i < COUNT_OF(modules) && !bytes.data; i++)
        bytes = jimage_read(image, &scratch, modules[i], arena_format(&scratch, "%s.class", holder), &problem);
    if (!bytes.data) return NULL;
    ClassError error;
    const ClassFile *file = classfile_parse(&metadata, bytes, &(ParseOptions){.allow_preview = true}, &error);
    assert_non_null(file);
    bool is_method = descriptor[0] == '(';
    for (int i = 0; i < (is_method ? file->method_count : file->field_count); i++) {
        const MemberInfo *member = is_method ? &file->methods[i] : &file->fields[i];
        if (strcmp(constant_utf8(&file->constants, member->name)->text, name) == 0 &&
            strcmp(constant_utf8(&file->constants, member->descriptor)->text, descriptor) == 0)
            return member;
    }
    return NULL;
}

static bool is_native(const char *holder, const char *name, const char *descriptor) {
    const MemberInfo *method = member_of(holder, name, descriptor);
    /* See is_replaced_by_builtin in link/define.c. */
    bool is_made_native = strcmp(holder, "java/lang/Math") == 0 || strcmp(holder, "java/lang/StrictMath") == 0 ||
                          strcmp(holder, JFR_CLASS("StringPool")) == 0;
    return method && (is_made_native || method->access & ACC_NATIVE);
}

static int report_missing(const char *holder, const char *name, const char *descriptor) {
    print_error("JDK %d has no %s.%s %s\n", jdk_release.number, holder, name, descriptor);
    return 1;
}

static int count_if_missing(Releases releases, const char *holder, const char *name, const char *descriptor) {
    return release_is_in(releases) && !member_of(holder, name, descriptor) ? report_missing(holder, name, descriptor)
                                                                           : 0;
}

TEST(each_binding_names_a_member) {
    int missing = 0;
    for (Binding binding = 0; binding < BINDING_COUNT; binding++) {
        const BindingRow *row = binding_row(binding);
        assert_int_equal(row != NULL, binding_exists(binding));
        if (row) missing += count_if_missing(row->releases, row->holder, row->name, row->descriptor);
    }
#define AS_PATH(name, path) UNUSED const char *const path_of_##name = path;
    KNOWN_CLASSES(AS_PATH)
#define AS_CHECK(releases, holder, name, descriptor, ...) \
    missing += count_if_missing(releases, path_of_##holder, #name, descriptor);
    BOOT_FIELDS(AS_CHECK)
    DECLARED_IN_PLACE(AS_CHECK)
    assert_int_equal(missing, 0);
}

static bool has_builtin(const char *name) {
    for (const BuiltinEntry *row = __start_builtins; row != __stop_builtins; row++)
        if (strcmp(row->name, name) == 0) return true;
    return false;
}

TEST(each_builtin_names_a_native_method) {
    assert_true(has_builtin("arraycopy") && has_builtin("getLongVolatile") && has_builtin("newArray"));
    int missing = 0;
    for (const BuiltinEntry *row = __start_builtins; row != __stop_builtins; row++)
        if (release_is_in(row->releases) && !is_native(row->holder, row->name, row->descriptor) &&
            !is_only_in_later_updates(row->holder, row->name))
            missing += report_missing(row->holder, row->name, row->descriptor);
    assert_int_equal(missing, 0);
}

TEST(a_wrong_row_is_found) {
    assert_true(is_native("java/lang/Object", "hashCode", "()I"));
    assert_false(is_native("java/lang/Object", "hashCode", "()J"));
    assert_false(is_native("java/lang/Object", "hashCode", ""));
    assert_false(is_native("java/lang/Object", "hashcode", "()I"));
    assert_false(is_native("java/lang/Objekt", "hashCode", "()I"));
    assert_false(is_native("java/lang/String", "hashCode", "()I")); /* It has bytecode. */
}

int main(void) {
    SCRATCH_ARENA(scratch);
    const char *home = getenv("JAVA_HOME") ?: JDK_HOME, *problem = release_learn(home);
    if (!problem) image = jimage_open(arena_format(&scratch, "%s/lib/modules", home), &problem);
    if (!image) fatal("%s", problem);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_binding_names_a_member),
        cmocka_unit_test(each_builtin_names_a_native_method),
        cmocka_unit_test(a_wrong_row_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
