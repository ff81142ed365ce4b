/* Each builtin names a native method of the JDK, with its exact descriptor. */
#include "../support/unit.h"
#include "classfile/classfile.h"
#include "classfile/jimage.h"
#include "jdk/builtins.h"

static Jimage *image;
static Arena metadata = {.in_metaspace = true};

static bool is_native_in_jdk(const BuiltinEntry *row) {
    SCRATCH_ARENA(scratch);
    const char *problem;
    Bytes bytes = jimage_read(image, &scratch, "java.base", arena_format(&scratch, "%s.class", row->holder), &problem);
    if (!bytes.data) return false;
    ClassError error;
    const ClassFile *file = classfile_parse(&metadata, bytes, &(ParseOptions){0}, &error);
    assert_non_null(file);
    bool is_made_native = strcmp(row->holder, "java/lang/Math") == 0; /* See runtime/math_functions.h. */
    for (int i = 0; i < file->method_count; i++) {
        const MemberInfo *method = &file->methods[i];
        if (strcmp(constant_utf8(&file->constants, method->name)->text, row->name) == 0 &&
            strcmp(constant_utf8(&file->constants, method->descriptor)->text, row->descriptor) == 0)
            return is_made_native || method->access & ACC_NATIVE;
    }
    return false;
}

static bool has_row(const char *name) {
    for (const BuiltinEntry *row = __start_builtins; row != __stop_builtins; row++)
        if (strcmp(row->name, name) == 0) return true;
    return false;
}

TEST(each_row_names_a_native_method) {
    assert_true(has_row("arraycopy") && has_row("getLongVolatile") && has_row("newArray"));
    for (const BuiltinEntry *row = __start_builtins; row != __stop_builtins; row++)
        if (release_is_in(row->releases) && !is_native_in_jdk(row))
            fail_msg("the JDK has no native %s.%s%s", row->holder, row->name, row->descriptor);
}

TEST(a_wrong_row_is_found) {
    assert_true(is_native_in_jdk(&(BuiltinEntry){"java/lang/Object", "hashCode", "()I", NULL, ALL_RELEASES}));
    const BuiltinEntry wrong[] = {
        {"java/lang/Object", "hashCode", "()J", NULL, ALL_RELEASES},
        {"java/lang/Object", "hashCode", "", NULL, ALL_RELEASES},
        {"java/lang/Object", "hashcode", "()I", NULL, ALL_RELEASES},
        {"java/lang/Objekt", "hashCode", "()I", NULL, ALL_RELEASES},
        {"java/lang/String", "hashCode", "()I", NULL, ALL_RELEASES}, /* It has bytecode. */
    };
    for (size_t i = 0; i < COUNT_OF(wrong); i++) assert_false(is_native_in_jdk(&wrong[i]));
}

int main(void) {
    const char *problem;
    image = jimage_open(JDK_HOME "/lib/modules", &problem);
    if (!image) fatal("%s", problem);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_names_a_native_method),
        cmocka_unit_test(a_wrong_row_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
