import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileReader;
import java.io.FileWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.StringWriter;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Scanner;
import java.util.Set;
import java.util.Stack;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The parts of java.base that nearly every program uses. */
final class Library {
    private static final int WORDS = 400;

    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String value();
    }

    @Note("an item")
    record Item(String name, int count, double weight) {}

    private Library() {}

    static void run() throws Exception {
        List<String> words = new ArrayList<>();
        Random random = new Random(1);
        for (int i = 0; i < WORDS; i++) {
            words.add("word" + Integer.toString(random.nextInt(WORDS), Character.MAX_RADIX));
        }
        streams(words);
        text(words);
        collections(words);
        reflection();
        files(words);
        threads();
        handles();
        numbers();
    }

    private static void streams(List<String> words) {
        List<Item> items = words.stream().map(word -> new Item(word, word.length(), word.hashCode() / 8.0)).toList();
        items.stream().collect(Collectors.groupingBy(
                Item::count, TreeMap::new, Collectors.mapping(Item::name, Collectors.joining(", "))));
        items.stream().mapToDouble(Item::weight).filter(weight -> weight > 0).average();
        items.stream().sorted(Comparator.comparing(Item::name).thenComparingInt(Item::count).reversed())
                .distinct().limit(WORDS / 2).collect(Collectors.toList()).forEach(Item::toString);
        items.stream().collect(Collectors.toMap(Item::name, Item::count, Integer::sum));
        items.stream().flatMap(item -> Stream.of(item.name())).filter(name -> !name.isEmpty()).findFirst();
        Stream.concat(words.stream(), Arrays.stream(new String[] {"a"})).anyMatch(String::isBlank);
        words.stream().mapToInt(String::length).sum();
        words.stream().toArray(String[]::new);
        IntStream.range(0, WORDS).map(i -> i % 7).boxed().collect(Collectors.toSet());
        LongStream.rangeClosed(1, WORDS).mapToObj(Long::toString).count();
    }

    private static void text(List<String> words) {
        Pattern pattern = Pattern.compile("^(?:w|x)([a-z]+?)(\\d*)\\s*.{0,3}\\b$", Pattern.CASE_INSENSITIVE);
        StringBuilder all = new StringBuilder();
        for (String word : words) {
            all.append(String.format("%-8s %5d %6.2f%n", word, word.length(), word.length() / 3.0));
            Matcher matcher = pattern.matcher(word);
            all.append(matcher.find() ? matcher.group(1) : word.toUpperCase(Locale.ROOT)).append(' ');
            all.append(word.replace('o', '.').replace("w", "vv").substring(1).trim().toLowerCase()).append(7L);
            all.append(word.startsWith("wo") && word.endsWith("a") || word.equalsIgnoreCase("word"));
            all.append(word.indexOf('d') + word.lastIndexOf('o') + word.indexOf("rd") + word.compareTo("word"));
        }
        String text = all.toString();
        String.join("/", text.split("\\s+")).replaceAll("[0-9]+", "#").split("/");
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.US_ASCII, StandardCharsets.ISO_8859_1)) {
            charset.decode(charset.encode(new String((text + "é€").getBytes(charset), charset)));
        }
        StringWriter trace = new StringWriter();
        new IllegalStateException(new IllegalArgumentException()).printStackTrace(new PrintWriter(trace));
        new Scanner(trace.toString()).nextLine();
    }

    private static void collections(List<String> words) {
        List<Map<String, Integer>> maps = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
                new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>(), new Hashtable<>());
        for (Map<String, Integer> map : maps) {
            for (String word : words) {
                map.put(word, map.getOrDefault(word, 0) + map.computeIfAbsent(word, String::length));
            }
            Map.copyOf(new HashMap<>(Collections.unmodifiableMap(map))).keySet().forEach(map::get);
            Collections.synchronizedMap(map).values().iterator().next();
            map.keySet().iterator().next();
            words.forEach(map::remove);
        }
        List<Collection<String>> collections = List.of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(),
                new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(), new PriorityQueue<>(), new Stack<>(),
                new CopyOnWriteArrayList<>(), new ConcurrentLinkedQueue<>());
        for (Collection<String> collection : collections) {
            words.forEach(collection::add);
            Set.copyOf(collection).contains(collection.toString());
        }
        List<String> sorted = new ArrayList<>(words.subList(1, WORDS));
        Collections.sort(sorted);
        Arrays.sort(words.stream().mapToInt(String::hashCode).toArray());
        Arrays.asList(Collections.singletonList(1), Collections.singleton(Collections.singletonMap(1, 1))).toString();
        new EnumMap<>(Map.of(TimeUnit.DAYS, new BitSet())).toString();
    }

    private static void reflection() throws ReflectiveOperationException {
        for (Class<?> type : List.of(Item.class, ArrayList.class, HashMap.class, String.class)) {
            type.getAnnotation(Note.class);
            type.getGenericInterfaces();
            type.getConstructors();
            for (Method method : type.getMethods()) {
                method.getGenericParameterTypes();
                method.getAnnotations();
            }
        }
        for (int i = 0; i < WORDS; i++) {
            Object item = Item.class.getDeclaredConstructors()[0].newInstance("name", i, 1.0);
            Item.class.getMethod("name").invoke(item);
            for (Field field : Item.class.getDeclaredFields()) {
                field.setAccessible(true);
                field.get(item);
            }
        }
        Class<?>[] interfaces = {Runnable.class};
        ((Runnable) Proxy.newProxyInstance(Library.class.getClassLoader(), interfaces, (self, m, a) -> null)).run();
        StackWalker.getInstance().walk(Stream::findFirst);
    }

    private static void files(List<String> words) throws IOException {
        Path file = Files.createDirectories(Path.of("files")).resolve("words.txt");
        try (PrintWriter out = new PrintWriter(new FileWriter(file.toFile()))) {
            words.forEach(out::println);
        }
        try (BufferedReader in = new BufferedReader(new FileReader(file.toFile()))) {
            in.lines().count();
        }
        Files.write(file, Files.readAllLines(file));
        new Properties().load(new StringReader(Files.readString(file)));
        try (FileChannel channel = FileChannel.open(file.toRealPath())) {
            channel.read(ByteBuffer.allocate(WORDS));
            channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()).getInt();
        }
        try (Stream<Path> paths = Files.walk(file.getParent())) {
            paths.filter(Files::isRegularFile).map(Path::toUri).count();
        }
        Files.delete(file);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (String word : words) {
            out.writeUTF(word);
            out.writeInt(word.length());
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        while (in.available() > 0) {
            in.readUTF();
            in.readInt();
        }
    }

    private static void threads() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        ThreadLocal<LongAdder> sum = ThreadLocal.withInitial(LongAdder::new);
        CountDownLatch done = new CountDownLatch(1);
        pool.submit(() -> sum.get().increment()).get();
        CompletableFuture.supplyAsync(() -> 1, pool).thenRun(done::countDown).join();
        done.await();
        pool.shutdown();
        Executors.newScheduledThreadPool(1).shutdown();
        new ReentrantReadWriteLock().readLock().lock();
        new AtomicReference<>(new AtomicBoolean().compareAndSet(false, true)).compareAndSet(true, false);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {}));
    }

    private static void handles() throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType toText = MethodType.methodType(String.class);
        MethodHandle concat = lookup.findVirtual(String.class, "concat", toText.appendParameterTypes(String.class));
        MethodHandle valueOf = lookup.findStatic(String.class, "valueOf", toText.appendParameterTypes(int.class));
        MethodHandle label = MethodHandles.filterArguments(concat.bindTo("n"), 0, valueOf);
        MethodHandle make = lookup.unreflectConstructor(Item.class.getDeclaredConstructors()[0]);
        MethodHandle name = lookup.findGetter(Item.class, "name", String.class);
        try {
            name.invoke(make.invokeWithArguments((String) label.invokeExact(1), 2, 3.0));
            MethodHandles.dropArguments(MethodHandles.insertArguments(label, 0, 1), 0, Object.class).invoke("unused");
        } catch (Throwable failure) {
            throw new IllegalStateException(failure);
        }
        MethodHandles.arrayElementVarHandle(int[].class).setVolatile(new int[1], 0, 1);
    }

    private static void numbers() {
        for (int i = 1; i <= WORDS; i++) {
            BigDecimal power = new BigDecimal(BigInteger.valueOf(i).pow(20));
            BigDecimal third = power.divide(BigDecimal.valueOf(3), MathContext.DECIMAL64);
            Double.toString(Double.parseDouble(third.toString()) + Long.parseLong(Integer.toHexString(i), 16));
        }
    }
}
