/* The one program in a bundle's bin/, under three names. As `java` and `tenure` it takes the command line of java.
 * Under the application's name it takes that from conf/NAME.options, and passes all its arguments on.
 *
 * It runs the JDK's launcher library in this process. The JDK's own bin/java would need /proc to find that library. */
#include "launcher/bundled/options_file.h"
#include "launcher/launcher.h"

#include "base/release.h"

#include <dlfcn.h>
#include <errno.h>
#include <jni.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define UTF8_LOCALE "C.UTF-8"

static void *library;

static void *function_named(const char *name) {
    void *function = dlsym(library, name);
    if (!function) fail("%s", dlerror());
    return function;
}

static char *own_path(void) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the name as a number. */
    char *path = realpath((const char *)getauxval(AT_EXECFN), NULL) ?: realpath("/proc/self/exe", NULL);
    if (!path) fail("cannot find its own folder: %s", strerror(errno));
    return path;
}

static bool is_ascii(const char *word) {
    while (*word && (unsigned char)*word <= '~') word++;
    return !*word;
}

/* The JDK decodes paths by the locale, and in the C locale it finds no file whose name is not ASCII. */
static void make_paths_decodable(const char *bundle, const Words *words) {
    bool is_needed = false;
    for (unsigned long i = 0; i < words->count; i++) is_needed |= !is_ascii(words->items[i]);
    if (!is_needed || (setlocale(LC_ALL, "") && strcmp(nl_langinfo(CODESET), "ANSI_X3.4-1968") != 0)) return;
    if (setlocale(LC_ALL, UTF8_LOCALE))
        setenv("LC_ALL", UTF8_LOCALE, true);
    else if (!is_ascii(bundle))
        fail("the path %s is not ASCII, and this system lacks the locale " UTF8_LOCALE ". Move the folder.", bundle);
}

static void add_all(Words *words, char **items, unsigned long count) {
    for (unsigned long i = 0; i < count; i++) words_add(words, items[i]);
}

/* The library keeps track of where the options end, so it must see the words in order, from the program's name on. */
static void add_expanded(Words *words, char *word) {
    Words *(*expand)(const char *, jboolean) = function_named("JLI_PreprocessArg");
    const Words *expanded = expand(word, JNI_TRUE);
    if (expanded)
        add_all(words, expanded->items, expanded->count);
    else
        words_add(words, word);
}

static void add_options_of_environment(Words *words) {
    void (*begin)(jboolean, jboolean) = function_named("JLI_InitArgProcessing");
    jboolean (*add_variable)(Words *, const char *) = function_named("JLI_AddArgsFromEnvVar");
    begin(JNI_FALSE, JNI_FALSE);
    add_variable(words, "JDK_JAVA_OPTIONS");
}

static int launch(const char *bundle, Words *words) {
    int (*run)(int, char **, int, const char **, int, const char **, const char *, const char *, const char *,
               const char *, jboolean, jboolean, jboolean, jint) = function_named("JLI_Launch");
    char version[VERSION_TEXT_BYTES] = "";
    release_read_version(text("%s/release", bundle), version);
    unsetenv("JDK_ALTERNATE_VM");
    words_add(words, NULL);
    return run((int)words->count - 1, words->items, 0, NULL, 0, NULL, version, "0.0", "java", "openjdk", JNI_FALSE,
               JNI_TRUE, JNI_FALSE, 0);
}

int main(int argc, char **argv) {
    char *self = own_path(), *bundle = parent_of(self, 2), *name = basename(self);
    if (strcmp(name, "tenure") == 0 && argc > 1 && is_option(argv[1], "--inspect")) return inspect_process(argc, argv);
    if (strcmp(name, "tenure") == 0 && asks_to_profile_process(argv)) return profile_process(argv);
    if (strchr(bundle, ':')) fail("Java cannot run from %s, because that path has a colon. Move the folder.", bundle);
    library = dlopen(text("%s/lib/libjli.so", bundle), RTLD_LAZY | RTLD_GLOBAL);
    if (!library) fail("%s. A bundle's programs run only from its bin/, but a link may lead there.", dlerror());

    static Words words, program;
    words_add(&words, self);
    char *records = text("-XX:BundleRecords=%s/" BUNDLE_RECORDS, bundle);
    if (argc > 1 && strcmp(argv[1], records) == 0) {
        add_all(&words, argv + 1,
                (unsigned long)argc - 1); /* The library has changed LD_LIBRARY_PATH and run this again. */
    } else if (strcmp(name, "java") == 0 || strcmp(name, "tenure") == 0) {
        make_paths_decodable(bundle, &words);
        add_options_of_environment(&words);
        for (int i = 1; i < argc; i++) add_expanded(&words, argv[i]);
    } else {
        const char *path = text("%s/conf/%s.options", bundle, name);
        words_add(&words, records);
        if (!options_file_read(path, bundle, &words, &program)) fail("there is no %s to say what it runs.", path);
        add_options_of_environment(&words);
        add_all(&words, program.items, program.count);
        make_paths_decodable(bundle, &words);
        add_all(&words, argv + 1, (unsigned long)argc - 1);
    }
    return launch(bundle, &words);
}
