/* Attributes (JVMS 4.7): one table says where each counts, how it is checked and whether it is kept. */
#include "classfile/descriptor.h"
#include "classfile/parser.h"

#include <string.h>

enum { IN_CLASS = 1, IN_FIELD = 2, IN_METHOD = 4, IN_CODE = 8, IN_COMPONENT = 16, IN_STATIC_FIELD = 32 };
#define IN_DECLARATION (IN_CLASS | IN_FIELD | IN_METHOD | IN_COMPONENT)

#define DROPPED (-1)

/* All the entries of a table that may come in several attributes, after room for their count. */
typedef struct {
    const uint8_t *data;
    uint32_t length, capacity; /* The capacity is 0 while the data is still the class file's own. */
} MergedTable;

/* The class, member or code whose attributes are being read. */
typedef struct {
    int place;
    MemberInfo *member;
    const Bytecode *code;
    uint32_t rows_seen;
    MergedTable lines, variables, variable_types;
    int kept_count;
    Attribute *kept;
} Owner;

typedef bool Check(Parser *p, Owner *owner, Bytes content);

static bool parse_attributes(Parser *p, Owner *owner, Attributes *result);

static bool is_table(Bytes content, size_t entry_bytes) {
    return content.length >= 2 && content.length == 2 + read_u16(content.data) * entry_bytes;
}

static bool has_kept(const Owner *owner, AttributeKind kind) {
    for (int i = 0; i < owner->kept_count; i++)
        if (owner->kept[i].kind == kind) return true;
    return false;
}

static bool check_empty(Parser *p, UNUSED Owner *owner, Bytes content) {
    REQUIRE(p, content.length == 0, "Invalid Synthetic or Deprecated attribute length %u", content.length);
    return true;
}

/* Before Java 5, this stood for the flag. */
static bool check_synthetic(Parser *p, Owner *owner, Bytes content) {
    if (owner->member) owner->member->access |= ACC_SYNTHETIC;
    return check_empty(p, owner, content);
}

static bool check_constant_value(Parser *p, Owner *owner, Bytes content) {
    REQUIRE(p, content.length == 2, "Invalid ConstantValue field attribute length %u", content.length);
    int index = read_u16(content.data);
    REQUIRE(p, index > 0 && index < p->file.constants.count, "Bad initial value index %d in ConstantValue attribute",
            index);
    const char *type = utf8_at(p, owner->member->descriptor)->text;
    REQUIRE(p, *type != '[', "Unable to set initial value %d", index);
    if (*type == 'L') {
        REQUIRE(p, has_tag(p, index, CONSTANT_String) && strcmp(type, "Ljava/lang/String;") == 0,
                "Bad string initial value");
        return true;
    }
    ConstantTag tag = *type == 'J'   ? CONSTANT_Long
                      : *type == 'F' ? CONSTANT_Float
                      : *type == 'D' ? CONSTANT_Double
                                     : CONSTANT_Integer;
    REQUIRE(p, has_tag(p, index, tag), "Inconsistent constant value type");
    return true;
}

static bool check_signature(Parser *p, UNUSED Owner *owner, Bytes content) {
    REQUIRE(p, content.length == 2, "Invalid Signature attribute length %u", content.length);
    REQUIRE(p, has_tag(p, read_u16(content.data), CONSTANT_Utf8),
            "Invalid Signature attribute at constant pool index %d", read_u16(content.data));
    return true;
}

static bool check_source_file(Parser *p, UNUSED Owner *owner, Bytes content) {
    REQUIRE(p, content.length == 2, "Wrong SourceFile attribute length");
    REQUIRE(p, has_tag(p, read_u16(content.data), CONSTANT_Utf8),
            "Invalid SourceFile attribute at constant pool index %d", read_u16(content.data));
    return true;
}

static bool check_annotations(Parser *p, Owner *owner, Bytes content) {
    uint16_t *bits = owner->member ? &owner->member->annotations : &p->file.annotations;
    if (p->options.privileged) *bits = parse_annotations(&p->file.constants, content);
    return true;
}

static bool check_parameters(Parser *p, UNUSED Owner *owner, Bytes content) {
    REQUIRE(p, content.length >= 1 && content.length == 1 + 4u * content.data[0],
            "Invalid MethodParameters method attribute length %u", content.length);
    return true;
}

/* The first entry of a list of classes that is none, or -1. */
static int first_non_class(const Parser *p, Bytes list) {
    for (uint32_t i = 2; i < list.length; i += 2)
        if (!has_tag(p, read_u16(list.data + i), CONSTANT_Class)) return read_u16(list.data + i);
    return -1;
}

static bool check_exceptions(Parser *p, UNUSED Owner *owner, Bytes content) {
    REQUIRE(p, is_table(content, 2), "Exceptions attribute has wrong length");
    int bad = first_non_class(p, content);
    REQUIRE(p, bad < 0, "Exception name has bad type at constant pool %d", bad);
    return true;
}

static bool check_nest_host(Parser *p, Owner *owner, Bytes content) {
    REQUIRE(p, !has_kept(owner, ATTRIBUTE_NestMembers), "Conflicting NestMembers and NestHost attributes");
    REQUIRE(p, content.length == 2, "Wrong NestHost attribute length");
    REQUIRE(p, has_tag(p, read_u16(content.data), CONSTANT_Class),
            "Nest-host class_info_index %d has bad constant type", read_u16(content.data));
    return true;
}

static bool check_nest_members(Parser *p, Owner *owner, Bytes content) {
    REQUIRE(p, !has_kept(owner, ATTRIBUTE_NestHost), "Conflicting NestHost and NestMembers attributes");
    REQUIRE(p, is_table(content, 2), "Wrong NestMembers attribute length");
    int bad = first_non_class(p, content);
    REQUIRE(p, bad < 0, "Nest member class_info_index %d has bad constant type", bad);
    return true;
}

static bool check_permitted(Parser *p, UNUSED Owner *owner, Bytes content) {
    if (p->file.access & ACC_FINAL)
        return parser_fail_with(p, CLASS_FORMAT_ERROR, "PermittedSubclasses attribute in final class file %s",
                                p->options.name);
    REQUIRE(p, is_table(content, 2), "Wrong PermittedSubclasses attribute length");
    int bad = first_non_class(p, content);
    REQUIRE(p, bad < 0, "Permitted subclass class_info_index %d has bad constant type", bad);
    return true;
}

static bool check_enclosing_method(Parser *p, UNUSED Owner *owner, Bytes content) {
    REQUIRE(p, content.length == 4, "Wrong EnclosingMethod attribute length %u", content.length);
    int type = read_u16(content.data), method = read_u16(content.data + 2);
    REQUIRE(p, type, "Invalid class index in EnclosingMethod attribute");
    REQUIRE(p, has_tag(p, type, CONSTANT_Class), "Invalid or out-of-range class index in EnclosingMethod attribute");
    REQUIRE(p, !method || has_tag(p, method, CONSTANT_NameAndType),
            "Invalid or out-of-range method index in EnclosingMethod attribute");
    return true;
}

static bool check_inner_classes(Parser *p, UNUSED Owner *owner, Bytes content) {
    bool is_modern = p->file.major >= JAVA_5;
    bool has_slack = !is_modern && content.length >= 2 && content.length >= 2 + 8u * read_u16(content.data);
    REQUIRE(p, has_slack || is_table(content, 8), "Wrong InnerClasses attribute length");
    if (skips_checks(p)) return true;
    int count = read_u16(content.data);
    KeySet seen = key_set_new(p->scratch, count);
    for (const uint8_t *entry = content.data + 2; count > 0; count--, entry += 8) {
        uint16_t inner = read_u16(entry), outer = read_u16(entry + 2), name = read_u16(entry + 4);
        uint16_t access = read_u16(entry + 6);
        REQUIRE(p, has_tag(p, inner, CONSTANT_Class), "inner_class_info_index %d has bad constant type", inner);
        REQUIRE(p, !outer || has_tag(p, outer, CONSTANT_Class), "outer_class_info_index %d has bad constant type",
                outer);
        REQUIRE(p, !outer || text_at(p, outer)->text[0] != '[',
                "Outer class is an array class in InnerClasses attribute");
        REQUIRE(p, !name || has_tag(p, name, CONSTANT_Utf8), "inner_name_index %d has bad constant type", name);
        REQUIRE(p, inner != outer, "Class is both outer and inner class");
        TRY(check_class_access(p, &access));
        REQUIRE(p, !is_modern || key_set_add(&seen, (uint64_t)read_u32(entry) << 32 | read_u32(entry + 4)),
                "Duplicate entry in InnerClasses attribute");
    }
    return true;
}

static bool is_loadable(ConstantTag tag) {
    return (tag >= CONSTANT_Integer && tag <= CONSTANT_String) ||
           (tag >= CONSTANT_MethodHandle && tag <= CONSTANT_Dynamic);
}

static bool parse_bootstraps(Parser *p, UNUSED Owner *owner, Bytes content) {
    REQUIRE(p, content.length >= 2, "Invalid BootstrapMethods attribute length %u", content.length);
    const uint8_t *at = content.data + 2, *end = content.data + content.length;
    uint16_t count = read_u16(content.data);
    REQUIRE(p, count >= p->bootstraps_needed && end - at >= 4 * count, "Short length on BootstrapMethods");
    BootstrapMethod *methods = ARENA_ARRAY(p->arena, BootstrapMethod, count);
    for (BootstrapMethod *method = methods; method < methods + count; method++) {
        REQUIRE(p, end - at >= 4, "Bad length on BootstrapMethods");
        *method = (BootstrapMethod){.method_handle = read_u16(at), .argument_count = read_u16(at + 2)};
        at += 4;
        REQUIRE(p, has_tag(p, method->method_handle, CONSTANT_MethodHandle),
                "bootstrap_method_index %d has bad constant type", method->method_handle);
        REQUIRE(p, end - at >= 2 * method->argument_count,
                "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
        uint16_t *arguments = arena_allocate_aligned(p->arena, 2 * (size_t)method->argument_count, 2);
        method->arguments = arguments;
        for (int i = 0; i < method->argument_count; i++, at += 2) {
            arguments[i] = read_u16(at);
            REQUIRE(p, is_loadable(constant_tag(&p->file.constants, arguments[i])),
                    "argument_index %d has bad constant type", arguments[i]);
        }
    }
    REQUIRE(p, at == end, "Bad length on BootstrapMethods");
    p->file.bootstraps = methods;
    p->file.bootstrap_count = count;
    return true;
}

static bool parse_record(Parser *p, UNUSED Owner *owner, Bytes content) {
    p->position = content.data;
    uint16_t count = take_u16(p);
    MemberInfo *components = ARENA_ARRAY(p->arena, MemberInfo, count);
    for (MemberInfo *component = components; component < components + count; component++) {
        component->name = take_u16(p);
        component->descriptor = take_u16(p);
        REQUIRE(p, has_tag(p, component->name, CONSTANT_Utf8),
                "Invalid constant pool index %d for name in Record attribute", component->name);
        REQUIRE(p, has_tag(p, component->descriptor, CONSTANT_Utf8),
                "Invalid constant pool index %d for descriptor in Record attribute", component->descriptor);
        TRY(check_field(p, utf8_at(p, component->name), utf8_at(p, component->descriptor)));
        TRY(parse_attributes(p, &(Owner){.place = IN_COMPONENT, .member = component}, &component->attributes));
    }
    REQUIRE(p, p->position == content.data + content.length, "Record attribute has wrong length");
    p->file.components = components;
    p->file.component_count = count;
    p->file.is_record = p->file.access & ACC_FINAL && p->file.super_class &&
                        strcmp(text_at(p, p->file.super_class)->text, "java/lang/Record") == 0;
    return true;
}

/* Entries beyond what one count can number are dropped. */
static void merge_table(Parser *p, MergedTable *table, Bytes more) {
    if (!table->data) {
        *table = (MergedTable){.data = more.data, .length = more.length};
        return;
    }
    int count = read_u16(table->data) + read_u16(more.data);
    if (count > UINT16_MAX) return;
    uint32_t length = table->length + more.length - 2;
    if (length > table->capacity) {
        table->capacity = 2 * length;
        table->data = memcpy(arena_allocate(p->scratch, table->capacity), table->data, table->length);
    }
    uint8_t *data = (uint8_t *)table->data;
    memcpy(data + table->length, more.data + 2, more.length - 2);
    data[0] = (uint8_t)(count >> 8);
    data[1] = (uint8_t)count;
    table->length = length;
}

static bool check_lines(Parser *p, Owner *owner, Bytes content) {
    REQUIRE(p, is_table(content, LINE_ENTRY_BYTES), "LineNumberTable attribute has wrong length");
    for (uint32_t i = 2; i < content.length && !skips_checks(p); i += LINE_ENTRY_BYTES)
        REQUIRE(p, read_u16(content.data + i) < owner->code->length, "Invalid pc in LineNumberTable");
    merge_table(p, &owner->lines, content);
    return true;
}

static bool check_variable(Parser *p, const Bytecode *code, const uint8_t *entry, const char *table, bool is_generic) {
    int start = read_u16(entry), length = read_u16(entry + 2), name = read_u16(entry + 4);
    int type = read_u16(entry + 6), slot = read_u16(entry + 8);
    REQUIRE(p, start < code->length, "Invalid start_pc %d in %s", start, table);
    REQUIRE(p, start + length <= code->length, "Invalid length %d in %s", length, table);
    REQUIRE(p, has_tag(p, name, CONSTANT_Utf8), "Name index %d in %s has bad constant type", name, table);
    REQUIRE(p, has_tag(p, type, CONSTANT_Utf8), "Signature index %d in %s has bad constant type", type, table);
    const Symbol *descriptor = is_generic ? SYMBOL("I") : utf8_at(p, type);
    TRY(check_field(p, utf8_at(p, name), descriptor));
    REQUIRE(p, slot + type_slots(descriptor->text[0]) <= code->max_locals, "Invalid index %d in %s", slot, table);
    return true;
}

static bool check_variable_table(Parser *p, Owner *owner, Bytes content, bool is_generic) {
    const char *table = is_generic ? "LocalVariableTypeTable" : "LocalVariableTable";
    REQUIRE(p, is_table(content, VARIABLE_ENTRY_BYTES), "%s has wrong length", table);
    for (uint32_t i = 2; i < content.length && !skips_checks(p); i += VARIABLE_ENTRY_BYTES)
        TRY(check_variable(p, owner->code, content.data + i, table, is_generic));
    merge_table(p, is_generic ? &owner->variable_types : &owner->variables, content);
    return true;
}

static bool check_variables(Parser *p, Owner *owner, Bytes content) {
    return check_variable_table(p, owner, content, false);
}

static bool check_variable_types(Parser *p, Owner *owner, Bytes content) {
    return check_variable_table(p, owner, content, true);
}

/* All but the type. */
static uint64_t variable_key(const uint8_t *entry) {
    return (uint64_t)read_u32(entry) << 32 | (uint32_t)read_u16(entry + 4) << 16 | read_u16(entry + 8);
}

static bool check_variables_agree(Parser *p, const MergedTable *variables, const MergedTable *types) {
    if (!variables->data || skips_checks(p) || p->file.major < JAVA_5) return true;
    KeySet declared = key_set_new(p->scratch, read_u16(variables->data));
    for (uint32_t i = 2; i < variables->length; i += VARIABLE_ENTRY_BYTES) {
        const uint8_t *entry = variables->data + i;
        REQUIRE(p, key_set_add(&declared, variable_key(entry)), "Duplicated LocalVariableTable attribute entry '%s'",
                utf8_at(p, read_u16(entry + 4))->text);
    }
    if (!types->data || variables->length == 2) return true;
    KeySet typed = key_set_new(p->scratch, read_u16(types->data));
    for (uint32_t i = 2; i < types->length; i += VARIABLE_ENTRY_BYTES) {
        const uint8_t *entry = types->data + i;
        const char *name = utf8_at(p, read_u16(entry + 4))->text;
        REQUIRE(p, *key_set_place(&declared, variable_key(entry)), "LVTT entry for '%s' does not match any LVT entry",
                name);
        REQUIRE(p, key_set_add(&typed, variable_key(entry)), "Duplicated LocalVariableTypeTable attribute entry '%s'",
                name);
    }
    return true;
}

static bool read_handlers(Parser *p, Bytecode *code, const uint8_t *entry) {
    Handler *handlers = (Handler *)bytecode_handlers(code);
    for (int i = 0; i < code->handler_count; i++, entry += sizeof(Handler)) {
        Handler handler = {read_u16(entry), read_u16(entry + 2), read_u16(entry + 4), read_u16(entry + 6)};
        REQUIRE(p, handler.start < handler.end && handler.end <= code->length, "Illegal exception table range");
        REQUIRE(p, handler.target < code->length, "Illegal exception table handler");
        REQUIRE(p, !handler.catch_type || has_tag(p, handler.catch_type, CONSTANT_Class),
                "Catch type in exception table has bad constant type");
        handlers[i] = handler;
    }
    return true;
}

static bool parse_code(Parser *p, Owner *owner, Bytes content) {
    MemberInfo *method = owner->member;
    REQUIRE(p, !(method->access & (ACC_NATIVE | ACC_ABSTRACT)), "Code attribute in native or abstract methods");
    p->position = content.data;
    Bytecode header = {.max_stack = take_u16(p)};
    header.max_locals = take_u16(p);
    uint32_t length = take_u32(p);
    if (!skips_checks(p)) {
        int slots = descriptor_parameter_slots(utf8_at(p, method->descriptor)->text) + !(method->access & ACC_STATIC);
        REQUIRE(p, slots <= header.max_locals, "Arguments can't fit into locals");
    }
    REQUIRE(p, length > 0 && length <= UINT16_MAX, "Invalid method Code length %u", length);
    const uint8_t *instructions = TRY(take_bytes(p, length));
    header.length = (uint16_t)length;
    header.handler_count = take_u16(p);
    const uint8_t *handlers = TRY(take_bytes(p, header.handler_count * sizeof(Handler)));

    Bytecode *code = bytecode_new(p->arena, &header);
    memcpy(code->bytes, instructions, length);
    TRY(read_handlers(p, code, handlers));
    Owner inner = {.place = IN_CODE, .code = code};
    TRY(parse_attributes(p, &inner, &code->attributes));
    REQUIRE(p, p->position == content.data + content.length, "Code segment has wrong length");
    method->bytecode = meta_ref(code);
    return check_variables_agree(p, &inner.variables, &inner.variable_types);
}

typedef struct {
    const char *name;
    Check *check;
    int8_t kept_as;
    uint8_t places, since;
    bool may_repeat;
} AttributeRow;

#define KEPT(name, places, since, check) \
    { #name, check, ATTRIBUTE_##name, places, since, false }
#define ONCE(name, places, since, check) \
    { #name, check, DROPPED, places, since, false }
#define MANY(name, places, since, check) \
    { #name, check, DROPPED, places, since, true }

static const AttributeRow rows[] = {
    ONCE(Code, IN_METHOD, JAVA_1, parse_code),
    MANY(LineNumberTable, IN_CODE, JAVA_1, check_lines),
    MANY(LocalVariableTable, IN_CODE, JAVA_1, check_variables),
    MANY(LocalVariableTypeTable, IN_CODE, JAVA_5, check_variable_types),
    KEPT(StackMapTable, IN_CODE, JAVA_6, NULL),
    KEPT(SourceFile, IN_CLASS, JAVA_1, check_source_file),
    KEPT(Signature, IN_DECLARATION, JAVA_5, check_signature),
    KEPT(InnerClasses, IN_CLASS, JAVA_1, check_inner_classes),
    {"Exceptions", check_exceptions, ATTRIBUTE_Exceptions, IN_METHOD, JAVA_1, true},
    KEPT(ConstantValue, IN_STATIC_FIELD, JAVA_1, check_constant_value),
    KEPT(NestHost, IN_CLASS, JAVA_11, check_nest_host),
    KEPT(NestMembers, IN_CLASS, JAVA_11, check_nest_members),
    KEPT(EnclosingMethod, IN_CLASS, JAVA_5, check_enclosing_method),
    ONCE(BootstrapMethods, IN_CLASS, JAVA_7, parse_bootstraps),
    KEPT(MethodParameters, IN_METHOD, JAVA_1, check_parameters),
    KEPT(RuntimeVisibleAnnotations, IN_DECLARATION, JAVA_5, check_annotations),
    KEPT(RuntimeVisibleTypeAnnotations, IN_DECLARATION, JAVA_5, NULL),
    KEPT(RuntimeVisibleParameterAnnotations, IN_METHOD, JAVA_5, NULL),
    ONCE(RuntimeInvisibleAnnotations, IN_DECLARATION, JAVA_5, NULL),
    ONCE(RuntimeInvisibleTypeAnnotations, IN_DECLARATION, JAVA_5, NULL),
    ONCE(RuntimeInvisibleParameterAnnotations, IN_METHOD, JAVA_5, NULL),
    KEPT(AnnotationDefault, IN_METHOD, JAVA_5, NULL),
    KEPT(SourceDebugExtension, IN_CLASS, JAVA_1, NULL),
    KEPT(PermittedSubclasses, IN_CLASS, JAVA_17, check_permitted),
    ONCE(Record, IN_CLASS, JAVA_16, parse_record),
    MANY(Deprecated, IN_CLASS | IN_FIELD | IN_METHOD, JAVA_1, check_empty),
    MANY(Synthetic, IN_CLASS | IN_FIELD | IN_METHOD, JAVA_1, check_synthetic),
    {.name = NULL}, /* Any other name. */
};
_Static_assert(COUNT_OF(rows) <= 32, "rows_seen has a bit for each");

static const AttributeRow *row_named(Parser *p, int index) {
    if (UNLIKELY(!p->attribute_rows[index])) {
        const char *name = utf8_at(p, index)->text;
        int i = 0;
        while (rows[i].name && (rows[i].name[0] != name[0] || strcmp(rows[i].name, name) != 0)) i++;
        p->attribute_rows[index] = (uint8_t)(i + 1);
    }
    return &rows[p->attribute_rows[index] - 1];
}

static bool bad_attribute_name(Parser *p, int place, int index) {
    if (place == IN_CLASS) return parser_fail(p, "Attribute name has bad constant pool index %d", index);
    if (place == IN_COMPONENT) return parser_fail(p, "Invalid Record attribute name at %d", index);
    if (place & IN_FIELD) return parser_fail(p, "Invalid field attribute index %d", index);
    return parser_fail(p, "Invalid %s attribute name index %d", place == IN_METHOD ? "method" : "code", index);
}

static bool repeated_attribute(Parser *p, int place, const AttributeRow *row) {
    if (row->kept_as == ATTRIBUTE_ConstantValue) return parser_fail(p, "Duplicate ConstantValue attribute");
    if (row->check == parse_code || place == IN_CODE) return parser_fail(p, "Multiple '%s' attributes", row->name);
    const char *owner = place == IN_CLASS       ? ""
                        : place == IN_METHOD    ? " for method"
                        : place == IN_COMPONENT ? " for Record component"
                                                : " for field";
    return parser_fail(p, "Multiple %s attributes%s", row->name, owner);
}

static void keep(Owner *owner, AttributeKind kind, Bytes content) {
    int i = 0;
    while (i < owner->kept_count && owner->kept[i].kind != kind) i++;
    owner->kept[i] = (Attribute){kind, content};
    owner->kept_count = MAX(owner->kept_count, i + 1);
}

static void keep_table(Owner *owner, AttributeKind kind, const MergedTable *table) {
    if (table->length > 2) keep(owner, kind, (Bytes){table->data, table->length});
}

static bool parse_attribute(Parser *p, Owner *owner) {
    int name = take_u16(p);
    Bytes content = {.length = take_u32(p)};
    if (!has_tag(p, name, CONSTANT_Utf8)) return bad_attribute_name(p, owner->place, name);
    content.data = TRY(take_bytes(p, content.length));
    const AttributeRow *row = row_named(p, name);
    if (!(row->places & owner->place) || p->file.major < row->since) return true;
    uint32_t bit = 1u << (row - rows);
    if (owner->rows_seen & bit && !row->may_repeat) return repeated_attribute(p, owner->place, row);
    owner->rows_seen |= bit;
    if (row->check) TRY(row->check(p, owner, content));
    bool is_needless = row->kept_as == ATTRIBUTE_StackMapTable && p->options.trusted;
    if (row->kept_as != DROPPED && !is_needless) keep(owner, row->kept_as, content);
    return true;
}

static bool parse_attributes(Parser *p, Owner *owner, Attributes *result) {
    Attribute kept[ATTRIBUTE_KINDS];
    owner->kept = kept;
    for (int count = take_u16(p); count > 0 && parse_attribute(p, owner);) count--;
    keep_table(owner, ATTRIBUTE_LineNumberTable, &owner->lines);
    keep_table(owner, ATTRIBUTE_LocalVariableTable, &owner->variables);
    if (p->options.keeps_variable_types) keep_table(owner, ATTRIBUTE_LocalVariableTypeTable, &owner->variable_types);
    *result = attributes_store(p->arena, kept, owner->kept_count);
    owner->kept = NULL;
    return parser_is_ok(p);
}

bool parse_class_attributes(Parser *p) {
    TRY(parse_attributes(p, &(Owner){.place = IN_CLASS}, &p->file.attributes));
    REQUIRE(p, p->file.bootstrap_count >= p->bootstraps_needed, "Missing BootstrapMethods attribute");
    return true;
}

bool parse_field_attributes(Parser *p, MemberInfo *field) {
    int place = field->access & ACC_STATIC ? IN_FIELD | IN_STATIC_FIELD : IN_FIELD;
    return parse_attributes(p, &(Owner){.place = place, .member = field}, &field->attributes);
}

bool parse_method_attributes(Parser *p, MemberInfo *method) {
    TRY(parse_attributes(p, &(Owner){.place = IN_METHOD, .member = method}, &method->attributes));
    REQUIRE(p, method->bytecode || method->access & (ACC_NATIVE | ACC_ABSTRACT),
            "Absent Code attribute in method that is not native or abstract");
    return true;
}
