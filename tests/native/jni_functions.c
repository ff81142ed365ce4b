/* The native half of the probe JniFunctions: it calls every function of the JNI and invocation tables. */
#include <jni.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define UNUSED __attribute__((unused))
#define NATIVE(Type, name, ...) \
    JNIEXPORT Type Java_JniFunctions_##name(UNUSED JNIEnv *env, UNUSED jclass self, ##__VA_ARGS__)
#define CHECK(condition) check(env, condition, #condition, __LINE__)
#define STRING "Ljava/lang/String;"

static JavaVM *loaded_by;
static jclass base, derived;

static void check(JNIEnv *env, int holds, const char *text, int line) {
    if (holds && !JNI(ExceptionCheck)) return;
    JNI(ExceptionDescribe);
    fprintf(stderr, "jni_functions.c:%d: %s\n", line, text);
    exit(1);
}

/* Clears the pending exception, and says whether it was of that class. */
static int threw(JNIEnv *env, const char *class_name) {
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    return exception && JNI(IsInstanceOf, exception, JNI(FindClass, class_name));
}

static int text_is(JNIEnv *env, jstring string, const char *expected) {
    const char *text = JNI(GetStringUTFChars, string, NULL);
    int is_equal = strcmp(text, expected) == 0;
    JNI(ReleaseStringUTFChars, string, text);
    return is_equal;
}

static void collect(JNIEnv *env) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, UNUSED void *reserved) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK) return JNI_ERR;
    loaded_by = vm;
    base = JNI(NewGlobalRef, JNI(FindClass, "JniFunctions$Base"));
    derived = JNI(NewGlobalRef, JNI(FindClass, "JniFunctions$Derived"));
    return JNI_VERSION_10;
}

NATIVE(void, classes, jobject loader, jbyteArray bytes) {
    JavaVM *vm;
    CHECK(JNI(GetVersion) >= JNI_VERSION_10);
    CHECK(JNI(GetJavaVM, &vm) == JNI_OK && vm == loaded_by);
    CHECK(JNI(IsSameObject, JNI(GetSuperclass, derived), base));
    CHECK(!JNI(GetSuperclass, JNI(FindClass, "java/lang/Runnable")));
    CHECK(JNI(IsAssignableFrom, derived, base) && !JNI(IsAssignableFrom, base, derived));
    CHECK(JNI(IsAssignableFrom, JNI(FindClass, "[[I"), JNI(FindClass, "[Ljava/lang/Cloneable;")));
    CHECK(JNI(IsInstanceOf, JNI(GetModule, base), JNI(FindClass, "java/lang/Module")));
    CHECK(!JNI(FindClass, "no/Such") && threw(env, "java/lang/NoClassDefFoundError"));
    CHECK(!JNI(FindClass, "java.lang.String") && threw(env, "java/lang/NoClassDefFoundError"));
    CHECK(!JNI(GetMethodID, base, "absent", "()V") && threw(env, "java/lang/NoSuchMethodError"));
    CHECK(!JNI(GetStaticMethodID, base, "toString", "()" STRING) && threw(env, "java/lang/NoSuchMethodError"));
    CHECK(!JNI(GetFieldID, base, "sharedInt", "I") && threw(env, "java/lang/NoSuchFieldError"));

    jsize length = JNI(GetArrayLength, bytes);
    jbyte *code = JNI(GetByteArrayElements, bytes, NULL);
    CHECK(!JNI(DefineClass, "JniFunctions$Base", loader, code, 20) && threw(env, "java/lang/ClassFormatError"));
    jclass twin = JNI(DefineClass, "JniFunctions$Base", loader, code, length);
    CHECK(twin && !JNI(IsSameObject, twin, base));
    CHECK(!JNI(DefineClass, NULL, loader, code, length) && threw(env, "java/lang/LinkageError"));
    JNI(ReleaseByteArrayElements, bytes, code, JNI_ABORT);

    jmethodID method = JNI(GetMethodID, derived, "echo", "(I)I"), constructor = JNI(GetMethodID, base, "<init>", "()V");
    jfieldID field = JNI(GetFieldID, base, "ownInt", "I");
    jobject reflected = JNI(ToReflectedMethod, base, constructor, JNI_FALSE);
    CHECK(JNI(IsInstanceOf, reflected, JNI(FindClass, "java/lang/reflect/Constructor")));
    CHECK(JNI(FromReflectedMethod, reflected) == constructor);
    CHECK(JNI(FromReflectedMethod, JNI(ToReflectedMethod, derived, method, JNI_FALSE)) == method);
    CHECK(JNI(FromReflectedField, JNI(ToReflectedField, base, field, JNI_FALSE)) == field);
}

static jobject new_from_list(JNIEnv *env, jclass type, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    jobject object = JNI(NewObjectV, type, id, list);
    va_end(list);
    return object;
}

static jobject new_derived(JNIEnv *env) { return JNI(NewObject, derived, JNI(GetMethodID, derived, "<init>", "()V")); }

NATIVE(void, objects) {
    jmethodID constructor = JNI(GetMethodID, base, "<init>", "(JI)V");
    jfieldID field = JNI(GetFieldID, base, "ownInt", "I");
    CHECK(JNI(GetIntField, JNI(NewObject, base, constructor, (jlong)1, 2), field) == 3);
    CHECK(JNI(GetIntField, new_from_list(env, base, constructor, (jlong)3, 4), field) == 7);
    CHECK(JNI(GetIntField, JNI(NewObjectA, base, constructor, (jvalue[]){{.j = 5}, {.i = 6}}), field) == 11);
    jobject blank = JNI(AllocObject, derived);
    CHECK(JNI(GetIntField, blank, field) == 0 && JNI(IsSameObject, JNI(GetObjectClass, blank), derived));
    CHECK(!JNI(AllocObject, JNI(FindClass, "java/lang/Number")) && threw(env, "java/lang/InstantiationException"));
    CHECK(JNI(IsInstanceOf, NULL, base) && !JNI(IsInstanceOf, self, base));

    jmethodID greet = JNI(GetMethodID, JNI(FindClass, "JniFunctions$Greeter"), "greet", "()" STRING);
    CHECK(text_is(env, JNI(CallObjectMethod, blank, greet), "hello"));
    CHECK(text_is(env, JNI(CallObjectMethod, blank, JNI(GetMethodID, derived, "greet", "()" STRING)), "hello"));

    jclass thread = JNI(FindClass, "java/lang/Thread");
    jmethodID holds_lock = JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    CHECK(JNI(MonitorEnter, blank) == JNI_OK && JNI(MonitorEnter, blank) == JNI_OK);
    CHECK(JNI(MonitorExit, blank) == JNI_OK && JNI(CallStaticBooleanMethod, thread, holds_lock, blank));
    CHECK(JNI(MonitorExit, blank) == JNI_OK && !JNI(CallStaticBooleanMethod, thread, holds_lock, blank));
    CHECK(JNI(MonitorExit, blank) != JNI_OK && threw(env, "java/lang/IllegalMonitorStateException"));
}

/* Each `echo` notes in Base.lastCall which class's it was, and returns its argument. */
enum { IN_BASE = 1, IN_DERIVED, IN_STATIC };

static int ran(JNIEnv *env, int where) {
    jfieldID field = JNI(GetStaticFieldID, base, "lastCall", "I");
    int last = JNI(GetStaticIntField, base, field);
    JNI(SetStaticIntField, base, field, 0);
    return last == where;
}

/* `IS(call)` makes the call and says whether it returned `value`. */
#define CALLS(Type, descriptor, member, IS)                                                                          \
    static void list_calls_##Type(JNIEnv *env, jobject object, jvalue value, ...) {                                  \
        jmethodID echo = JNI(GetMethodID, base, "echo", descriptor);                                                 \
        jmethodID shared = JNI(GetStaticMethodID, base, "sharedEcho", descriptor);                                   \
        va_list lists[3];                                                                                            \
        for (int i = 0; i < 3; i++) va_start(lists[i], value);                                                       \
        CHECK(IS(JNI(Call##Type##MethodV, object, echo, lists[0]), member) && ran(env, IN_DERIVED));                 \
        CHECK(IS(JNI(CallNonvirtual##Type##MethodV, object, base, echo, lists[1]), member) && ran(env, IN_BASE));    \
        CHECK(IS(JNI(CallStatic##Type##MethodV, base, shared, lists[2]), member) && ran(env, IN_STATIC));            \
        for (int i = 0; i < 3; i++) va_end(lists[i]);                                                                \
    }                                                                                                                \
    static void calls_##Type(JNIEnv *env, jobject object, jvalue value) {                                            \
        jmethodID echo = JNI(GetMethodID, base, "echo", descriptor);                                                 \
        jmethodID shared = JNI(GetStaticMethodID, base, "sharedEcho", descriptor);                                   \
        CHECK(IS(JNI(Call##Type##Method, object, echo, value.member), member) && ran(env, IN_DERIVED));              \
        CHECK(IS(JNI(Call##Type##MethodA, object, echo, &value), member) && ran(env, IN_DERIVED));                   \
        CHECK(IS(JNI(CallNonvirtual##Type##Method, object, base, echo, value.member), member) && ran(env, IN_BASE)); \
        CHECK(IS(JNI(CallNonvirtual##Type##MethodA, object, base, echo, &value), member) && ran(env, IN_BASE));      \
        CHECK(IS(JNI(CallStatic##Type##Method, base, shared, value.member), member) && ran(env, IN_STATIC));         \
        CHECK(IS(JNI(CallStatic##Type##MethodA, base, shared, &value), member) && ran(env, IN_STATIC));              \
        list_calls_##Type(env, object, value, value.member);                                                         \
    }

#define FIELDS(Type, descriptor, member, IS)                                          \
    static void fields_##Type(JNIEnv *env, jobject object, jvalue value) {            \
        jfieldID own = JNI(GetFieldID, derived, "own" #Type, descriptor);             \
        jfieldID shared = JNI(GetStaticFieldID, derived, "shared" #Type, descriptor); \
        JNI(Set##Type##Field, object, own, value.member);                             \
        JNI(SetStatic##Type##Field, derived, shared, value.member);                   \
        CHECK(IS(JNI(Get##Type##Field, object, own), member));                        \
        CHECK(IS(JNI(GetStatic##Type##Field, derived, shared), member));              \
    }

#define ARRAYS(Type, CType, member)                                                \
    static void arrays_##Type(JNIEnv *env, jvalue value) {                         \
        jarray array = JNI(New##Type##Array, 3);                                   \
        CType seen[3];                                                             \
        JNI(Set##Type##ArrayRegion, array, 2, 1, &value.member);                   \
        CType *elements = JNI(Get##Type##ArrayElements, array, NULL);              \
        CHECK(elements[0] == 0 && elements[2] == value.member);                    \
        elements[0] = value.member;                                                \
        JNI(Release##Type##ArrayElements, array, elements, JNI_COMMIT);            \
        JNI(Release##Type##ArrayElements, array, elements, JNI_ABORT);             \
        JNI(Get##Type##ArrayRegion, array, 0, 3, seen);                            \
        CHECK(seen[0] == value.member && seen[1] == 0 && seen[2] == value.member); \
        JNI(Get##Type##ArrayRegion, array, 2, 2, seen);                            \
        CHECK(threw(env, "java/lang/ArrayIndexOutOfBoundsException"));             \
        JNI(Set##Type##ArrayRegion, array, -1, 1, seen);                           \
        CHECK(threw(env, "java/lang/ArrayIndexOutOfBoundsException"));             \
    }

#define IS_EQUAL(call, member) ((call) == value.member)
#define IS_SAME(call, member) JNI(IsSameObject, call, value.member)
#define IS_DONE(call, member) ((call), 1)

#define PRIMITIVES(X)                   \
    X(Boolean, jboolean, "Z", z, 1)     \
    X(Byte, jbyte, "B", b, -100)        \
    X(Char, jchar, "C", c, 0xfffe)      \
    X(Short, jshort, "S", s, -30000)    \
    X(Int, jint, "I", i, -2000000000)   \
    X(Long, jlong, "J", j, -(1L << 60)) \
    X(Float, jfloat, "F", f, -1.5f)     \
    X(Double, jdouble, "D", d, 1e300)

#define DEFINE(Type, CType, letter, member, sample)      \
    CALLS(Type, "(" letter ")" letter, member, IS_EQUAL) \
    FIELDS(Type, letter, member, IS_EQUAL)               \
    ARRAYS(Type, CType, member)
PRIMITIVES(DEFINE)
CALLS(Object, "(" STRING ")" STRING, l, IS_SAME)
FIELDS(Object, STRING, l, IS_SAME)
CALLS(Void, "()V", i, IS_DONE)

/* Returns the object whose fields it has set, for Java to read. */
NATIVE(jobject, values) {
    jobject object = new_derived(env);
#define RUN(Type, CType, letter, member, sample)            \
    calls_##Type(env, object, (jvalue){.member = sample});  \
    fields_##Type(env, object, (jvalue){.member = sample}); \
    arrays_##Type(env, (jvalue){.member = sample});
    PRIMITIVES(RUN)
    jvalue text = {.l = JNI(NewStringUTF, "text")};
    calls_Object(env, object, text);
    fields_Object(env, object, text);
    calls_Void(env, object, text);
    return object;
}

NATIVE(void, arrays) {
    jstring text = JNI(NewStringUTF, "x");
    jobjectArray strings = JNI(NewObjectArray, 2, JNI(GetObjectClass, text), text);
    JNI(SetObjectArrayElement, strings, 0, NULL);
    CHECK(!JNI(GetObjectArrayElement, strings, 0) && JNI(IsSameObject, JNI(GetObjectArrayElement, strings, 1), text));
    JNI(SetObjectArrayElement, strings, 0, self);
    CHECK(threw(env, "java/lang/ArrayStoreException"));
    CHECK(!JNI(GetObjectArrayElement, strings, 2) && threw(env, "java/lang/ArrayIndexOutOfBoundsException"));
    CHECK(!JNI(NewIntArray, -1) && threw(env, "java/lang/NegativeArraySizeException"));

    static char memory[16];
    jobject buffer = JNI(NewDirectByteBuffer, memory, sizeof memory);
    CHECK(JNI(GetDirectBufferAddress, buffer) == memory && JNI(GetDirectBufferCapacity, buffer) == sizeof memory);
    CHECK(!JNI(GetDirectBufferAddress, text) && JNI(GetDirectBufferCapacity, text) == -1);
}

NATIVE(void, incrementInPlace, jintArray array) {
    jsize length = JNI(GetArrayLength, array);
    jint *elements = JNI(GetPrimitiveArrayCritical, array, NULL);
    for (jsize i = 0; i < length; i++) elements[i]++;
    JNI(ReleasePrimitiveArrayCritical, array, elements, 0);
}

NATIVE(void, strings) {
    static const jchar chars[] = {'a', 0, 0xe9, 0x4e2d, 0xd83d, 0xde00};
    static const char modified[] = "a\xc0\x80\xc3\xa9\xe4\xb8\xad\xed\xa0\xbd\xed\xb8\x80";
    jstring string = JNI(NewString, chars, 6), decoded = JNI(NewStringUTF, modified);
    CHECK(JNI(GetStringLength, decoded) == 6 && JNI(GetStringUTFLength, string) == sizeof modified - 1);
    CHECK(text_is(env, string, modified));

    const jchar *seen = JNI(GetStringChars, decoded, NULL);
    CHECK(memcmp(seen, chars, sizeof chars) == 0);
    JNI(ReleaseStringChars, decoded, seen);
    seen = JNI(GetStringCritical, decoded, NULL);
    int is_equal = memcmp(seen, chars, sizeof chars) == 0;
    JNI(ReleaseStringCritical, decoded, seen);
    CHECK(is_equal);

    jchar part[2];
    char text[8] = "";
    JNI(GetStringRegion, string, 2, 2, part);
    JNI(GetStringUTFRegion, string, 2, 2, text);
    CHECK(part[0] == 0xe9 && part[1] == 0x4e2d && strcmp(text, "\xc3\xa9\xe4\xb8\xad") == 0);
    JNI(GetStringRegion, string, 5, 2, part);
    CHECK(threw(env, "java/lang/StringIndexOutOfBoundsException"));

    jmethodID equals = JNI(GetMethodID, JNI(GetObjectClass, string), "equals", "(Ljava/lang/Object;)Z");
    CHECK(JNI(CallBooleanMethod, JNI(NewString, chars + 2, 1), equals, JNI(NewStringUTF, "\xc3\xa9")));
}

NATIVE(void, references, jobject argument) {
    CHECK(JNI(EnsureLocalCapacity, 100) == JNI_OK);
    jobject local = JNI(NewStringUTF, "kept"), global = JNI(NewGlobalRef, local), weak = JNI(NewWeakGlobalRef, local);
    CHECK(JNI(GetObjectRefType, local) == JNILocalRefType && JNI(GetObjectRefType, argument) == JNILocalRefType);
    CHECK(JNI(GetObjectRefType, global) == JNIGlobalRefType && JNI(GetObjectRefType, weak) == JNIWeakGlobalRefType);
    JNI(DeleteLocalRef, local);
    collect(env);
    local = JNI(NewLocalRef, weak);
    CHECK(text_is(env, local, "kept") && text_is(env, argument, "argument"));
    JNI(DeleteGlobalRef, global);
    collect(env);
    CHECK(JNI(IsSameObject, weak, local));
    JNI(DeleteLocalRef, local);
    collect(env);
    CHECK(JNI(IsSameObject, weak, NULL) && !JNI(NewLocalRef, weak) && !JNI(NewGlobalRef, weak));
    JNI(DeleteWeakGlobalRef, weak);

    CHECK(JNI(PushLocalFrame, 5000) == JNI_OK);
    jobject first = JNI(NewStringUTF, "first");
    for (int i = 0; i < 4000; i++) weak = JNI(NewStringUTF, "dropped");
    weak = JNI(NewWeakGlobalRef, weak);
    first = JNI(PopLocalFrame, first);
    collect(env);
    CHECK(text_is(env, first, "first") && JNI(IsSameObject, weak, NULL));
    JNI(DeleteWeakGlobalRef, weak);

    /* Several times the heap. */
    for (int i = 0; i < 2000; i++) JNI(DeleteLocalRef, JNI(NewByteArray, 50000));
    CHECK(text_is(env, first, "first"));
}

NATIVE(void, rethrow) {
    CHECK(JNI(ThrowNew, JNI(FindClass, "java/io/IOException"), "described") == JNI_OK &&
          threw(env, "java/io/IOException"));
    JNI(CallStaticVoidMethod, base, JNI(GetStaticMethodID, base, "fail", "()V"));
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionDescribe);
    CHECK(exception != NULL);
    JNI(Throw, exception);
}

NATIVE(void, die) { JNI(FatalError, "the library gives up"); }

/* More of each kind than the registers hold. */
NATIVE(jdouble, weigh, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jstring text, jfloat f1, jdouble d1,
       jfloat f2, jdouble d2, jfloat f3, jdouble d3, jfloat f4, jdouble d4, jfloat f5, jdouble d5, jobject none) {
    jdouble values[] = {z,  b,  c,  s,  i,  (jdouble)j, JNI(GetStringLength, text), f1, d1, f2, d2, f3,
                        d3, f4, d4, f5, d5, !none};
    jdouble sum = 0;
    for (size_t k = 0; k < sizeof values / sizeof *values; k++) sum = 2 * sum + values[k];
    return sum;
}

NATIVE(jbyte, narrow__I, jint value) { return (jbyte)value; }
NATIVE(jchar, narrow___3JLjava_lang_String_2, UNUSED jlongArray array, UNUSED jstring text) { return 0xffff; }
NATIVE(jfloat, half_1of_04e2d, jfloat value) { return value / 2; }

static jint forty_two(UNUSED JNIEnv *env, UNUSED jclass type) { return 42; }

NATIVE(void, bind, jboolean binds) {
    JNINativeMethod methods[] = {{"late", "()I", forty_two}, {"absent", "()I", forty_two}};
    CHECK(JNI(RegisterNatives, base, methods + 1, 1) != JNI_OK && threw(env, "java/lang/NoSuchMethodError"));
    CHECK((binds ? JNI(RegisterNatives, base, methods, 1) : JNI(UnregisterNatives, base)) == JNI_OK);
}

/* Goes back to Java with a large buffer on the stack, as the JDK's own libraries have. */
NATIVE(jint, descend, jint depth) {
    volatile char buffer[32 * 1024];
    for (size_t i = 0; i < sizeof buffer; i += 1024) buffer[i] = 1;
    return JNI(CallStaticIntMethod, self, JNI(GetStaticMethodID, self, "descend", "(I)I"), depth + 1) + buffer[0];
}

static void *visit(void *is_daemon) {
    JavaVM *vm = loaded_by;
    JNIEnv *env, *again;
    JavaVMAttachArgs arguments = {JNI_VERSION_10, "visitor", NULL};
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_EDETACHED) exit(1);
    if ((is_daemon ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(vm, (void **)&env, &arguments))
        exit(1);
    CHECK((*vm)->GetEnv(vm, (void **)&again, JNI_VERSION_1_2) == JNI_OK && again == env);
    jclass type = JNI(FindClass, "JniFunctions");
    JNI(CallStaticVoidMethod, type, JNI(GetStaticMethodID, type, "visited", "()V"));
    CHECK(JNI(MonitorEnter, type) == JNI_OK); /* Detaching releases it. */
    if ((*vm)->DetachCurrentThread(vm) != JNI_OK) exit(1);
    return NULL;
}

NATIVE(void, visitFromNativeThread, jboolean is_daemon) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, visit, (void *)(intptr_t)is_daemon) == 0 && pthread_join(thread, NULL) == 0);
}
