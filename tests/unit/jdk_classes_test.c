/* The image reader, the parser, the verifier and the analyses of flow, on the JDK's own classes. */
#include "../support/random.h"
#include "../support/subject.h"
#include "../support/unit.h"
#include "base/release.h"
#include "base/table.h"
#include "classfile/jimage.h"

#define SAMPLE_STRIDE 16

static Jimage *image;
static Arena metadata = {.in_metaspace = true};

typedef struct {
    Class class;
    const ClassFile *file;
} JdkClass;

static Bytes read_class(Arena *scratch, const char *name, size_t length) {
    const char *problem, *slash = memrchr(name, '/', length);
    const char *module = jimage_package_module(image, scratch, name, (size_t)(slash - name));
    assert_non_null(module);
    return jimage_read(image, scratch, module, arena_format(scratch, "%.*s.class", (int)length, name), &problem);
}

static const Class *load(VerifierHost *host, const char *name, size_t length) {
    static Table loaded;
    const Symbol *symbol = symbol_intern(name, length);
    JdkClass *type = table_get(&loaded, symbol);
    if (type) return &type->class;
    SCRATCH_ARENA(scratch);
    ClassError error;
    const ClassFile *file = classfile_parse(&metadata, read_class(&scratch, name, length), &(ParseOptions){0}, &error);
    if (!file) fail_msg("%s: %s", symbol->text, error.message);
    const Symbol *super = file->super_class ? constant_text(&file->constants, file->super_class) : NULL;
    type = ARENA_NEW(&metadata, JdkClass);
    *type = (JdkClass){
        {symbol->text, super ? load(host, super->text, super->length) : NULL, file->access & ACC_INTERFACE}, file};
    table_put(&loaded, symbol, type);
    return &type->class;
}

static bool nothing_is_protected(UNUSED VerifierHost *host, UNUSED const Symbol *holder, UNUSED const Symbol *name,
                                 UNUSED const Symbol *descriptor) {
    return false;
}

TEST(the_image_finds_what_it_has_and_nothing_else) {
    SCRATCH_ARENA(scratch);
    const char *problem;
    assert_string_equal(jimage_package_module(image, &scratch, "java/lang", strlen("java/lang")), "java.base");
    assert_null(jimage_package_module(image, &scratch, "java", strlen("java")));
    assert_non_null(jimage_read(image, &scratch, "java.base", "java/lang/Object.class", &problem).data);
    assert_null(jimage_read(image, &scratch, "java.sql", "java/lang/Object.class", &problem).data);
    assert_null(problem);
    assert_null(jimage_open(JDK_HOME "/release", &problem));
    assert_contains(problem, "not a JDK module image");
}

TEST(a_sample_of_all_classes_verifies_and_has_sound_frame_maps) {
    int count = 0;
    for (uint32_t i = 0; i < jimage_resource_count(image); i += SAMPLE_STRIDE) {
        SCRATCH_ARENA(scratch);
        const char *module, *name;
        assert_true(jimage_resource_name(image, &scratch, i, &module, &name));
        const char *extension = strstr(name, ".class");
        if (!extension || !strchr(name, '/') || !strchr(module, '.')) continue;
        const ClassFile *file = ((const JdkClass *)load(NULL, name, (size_t)(extension - name)))->file;
        VerifierHost host = made_up_host(file);
        host.load = load;
        host.is_protected_elsewhere = nothing_is_protected;
        VerifierError error;
        if (!classfile_verify(file, &host, &scratch, &error)) fail_msg("%s", error.message);
        check_all_frame_maps(file);
        for (const MemberInfo *method = file->methods; method < file->methods + file->method_count; method++)
            if (method->bytecode) assert_true(monitors_pair_up(&file->constants, meta_pointer(method->bytecode)));
        count++;
    }
    assert_true(count > 5000 / SAMPLE_STRIDE);
}

static const char *const small_classes[] = {"java/lang/ref/ReferenceQueue", "java/util/function/Predicate",
                                            "java/lang/annotation/ElementType"};

TEST(every_truncation_is_refused) {
    SCRATCH_ARENA(scratch);
    Bytes whole = read_class(&scratch, small_classes[1], strlen(small_classes[1]));
    for (uint32_t length = 0; length < whole.length; length++) assert_false(try_class((Bytes){whole.data, length}));
}

TEST(damaged_classes_do_no_harm_and_leave_nothing_behind) {
    Random random = random_seeded(2);
    int refused = 0, attempts = 0;
    for (size_t i = 0; i < COUNT_OF(small_classes); i++) {
        SCRATCH_ARENA(scratch);
        Bytes whole = read_class(&scratch, small_classes[i], strlen(small_classes[i]));
        uint8_t *copy = arena_allocate(&scratch, whole.length);
        size_t symbols = symbol_count(), used = metaspace_used_bytes();
        for (int end = attempts + 2000; attempts < end; attempts++) {
            random_damage(&random, memcpy(copy, whole.data, whole.length), whole.length);
            refused += !try_class((Bytes){copy, whole.length});
        }
        /* The first use of a name that the verifier knows makes a symbol for good. */
        assert_in_range(symbol_count(), symbols, symbols + 8);
        assert_in_range(metaspace_used_bytes(), used, used + 64 * KB);
    }
    assert_in_range(refused, attempts / 4, attempts - 1);
}

int main(void) {
    const char *problem = release_learn(JDK_HOME);
    if (!problem) image = jimage_open(JDK_HOME "/lib/modules", &problem);
    if (!image) fatal("%s", problem);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_image_finds_what_it_has_and_nothing_else),
        cmocka_unit_test(a_sample_of_all_classes_verifies_and_has_sound_frame_maps),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(damaged_classes_do_no_harm_and_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
